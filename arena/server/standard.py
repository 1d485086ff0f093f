"""gRPC's own services, health and reflection. They need no token, so they get the same limits as our calls do."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from arena.server.accounts import Allowance, Places
from arena.server.call import Call
from arena.server.listener import Services
from arena.wire.messages import decode_request

_HEALTH_SERVICE = "grpc.health.v1.Health"
_OPEN_CALLS = 64  # of each method, on each port


class _Serializing:
    """A call as the stock servicers expect their context."""

    def __init__(self, call: Call) -> None:
        self._call, self.abort = call, call.context.abort

    async def write(self, response: Any) -> None:
        await self._call.write(response.SerializeToString())


def health_service(servicer: Any) -> Services:
    places = Places()

    async def check(call: Call) -> None:
        request, context = await call.opening(health_pb2.HealthCheckRequest), _Serializing(call)
        with places.take("health checks", _OPEN_CALLS):
            await context.write(await servicer.Check(request, context))

    async def watch(call: Call) -> None:
        request = await call.opening(health_pb2.HealthCheckRequest)
        with places.take("health watches", _OPEN_CALLS):
            await servicer.Watch(request, _Serializing(call))

    return {_HEALTH_SERVICE: {"Check": check, "Watch": watch}}


def reflection_service(names: Sequence[str]) -> Services:
    places, servicer = Places(), reflection.aio.ReflectionServicer([*names, reflection.SERVICE_NAME])
    kind = reflection_pb2.ServerReflectionRequest

    async def requests(call: Call, first: Any) -> AsyncIterator[Any]:
        allowance = Allowance(per_second=10, burst=200)
        yield first
        while isinstance(data := await call.context.read(), bytes):
            allowance.spend()
            yield decode_request(kind, data)

    async def reflect(call: Call) -> None:
        first, context = await call.opening(kind), _Serializing(call)
        with places.take("reflection streams", _OPEN_CALLS):
            async for response in servicer.ServerReflectionInfo(requests(call, first), context):
                await context.write(response)

    return {reflection.SERVICE_NAME: {"ServerReflectionInfo": reflect}}
