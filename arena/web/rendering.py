"""Filling templates. Every link is relative, so that the site works under any path."""

import math
from datetime import datetime
from functools import cache

import jinja2

from arena.outcome import FORFEITS
from arena.report.view import counted
from arena.web.documents import Document

_MISSING = "–"
_SHADES = 5  # on each side of an even result


def render(template: str, path: str, **values: object) -> Document:
    """The page at `path`. Its template calls `link` with each path that it leads to."""
    root, links = "../" * path.count("/"), []

    def link(*parts: object) -> str:
        links.append("".join(map(str, parts)))
        return root + links[-1]

    page = _environment().get_template(template).render(values, root=root, link=link, path=path)
    return Document(page.encode(), links)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        each.__name__: each for each in (figure, measured, words, ending_words, shade, moment, counted)
    }
    return environment


def figure(value: float | None, form: str = ",") -> str:
    return _MISSING if value is None or math.isnan(value) else format(value, form).replace("-", "−")


def measured(value: float) -> str:
    """To about three digits."""
    return figure(value, "z,.0f" if abs(value) >= 100 else "z.1f" if abs(value) >= 10 else "z.2f")


def words(name: str) -> str:
    return (name[:1].upper() + name[1:]).replace("_", " ")


def ending_words(ending: str) -> str:
    """A policy's crash is not to be taken for a drone's."""
    return words(f"forfeit: {ending}" if ending in FORFEITS else ending)


def shade(win_rate: float) -> str:
    """A class of the heatmap's."""
    return f"{'win' if win_rate >= 0.5 else 'loss'}{round(2 * _SHADES * abs(win_rate - 0.5))}"


def moment(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"
