"""Serving a site over HTTP."""

import asyncio
import logging
import mimetypes
import threading
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from os import PathLike
from pathlib import Path

import anyio
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from arena.errors import ArenaError
from arena.web.address import listener, url_of
from arena.web.documents import HOME, STATIC, MissingError, Site
from arena.web.sites import open_site

log = logging.getLogger(__name__)

_THREADS = 4  # more would only queue for the interpreter
_MAX_CONNECTIONS = 900  # within the usual limit on open files
_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}


@contextmanager
def serve_site(path: str | PathLike[str], site: str | None = None, *, reveal: bool = False) -> Iterator[str]:
    """Serve a league's folder, an evaluation's or a replay from a thread, and yield the URL.

    `site` is HOST:PORT, by default a free port on loopback. `reveal` shows what a league withholds from its teams.
    """
    with listener(site) as listening:
        server = http_server(open_site(Path(path), reveal=reveal), is_published=site is not None)
        thread = threading.Thread(target=server.run, args=([listening.dup()],), daemon=True)
        thread.start()
        try:
            yield url_of(listening)
        finally:
            server.should_exit = True
            thread.join()


def http_server(site: Site, *, is_published: bool) -> uvicorn.Server:
    threads = anyio.CapacityLimiter(_THREADS)

    async def answer(request: Request) -> Response:
        path, known = request.path_params["path"] or HOME, request.headers.get("If-None-Match")
        return await anyio.to_thread.run_sync(_respond, site, path, known, limiter=threads)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as tasks:
            following = tasks.create_task(site.keep_fresh())
            yield
            following.cancel()

    # Or a page elsewhere could read a private site, through a name of its own that it points at loopback.
    hosts = ["*"] if is_published else ["127.0.0.1", "localhost"]
    app = Starlette(
        routes=[Mount("/static", StaticFiles(directory=STATIC)), Route("/{path:path}", answer)],
        middleware=[Middleware(TrustedHostMiddleware, hosts), Middleware(GZipMiddleware, compresslevel=1)],
        lifespan=lifespan,
    )
    config = uvicorn.Config(
        app,
        loop="asyncio",
        ws="none",
        log_config=None,
        log_level=logging.ERROR,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        headers=list(_HEADERS.items()),
        limit_concurrency=_MAX_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def _respond(site: Site, path: str, known_tag: str | None) -> Response:
    try:
        content = site.get(path).content
    except ArenaError as error:
        if not isinstance(error, MissingError):
            log.warning("The site cannot show %s: %s", path, error)
        status, cause = (404, str(error)) if isinstance(error, MissingError) else (503, "That cannot be read now.")
        if path.startswith("api/"):
            return Response(cause, status, media_type="text/plain")
        return Response(site.not_found(path, cause).content, status, media_type="text/html")
    if isinstance(content, Path):
        return FileResponse(content, filename=content.name, media_type="application/octet-stream")
    tag = {"ETag": f'W/"{len(content)}-{zlib.crc32(content)}"'}
    if tag["ETag"] == known_tag:
        return Response(status_code=304, headers=tag)
    return Response(content, headers=tag, media_type=mimetypes.guess_type(path)[0])
