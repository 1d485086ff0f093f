"""dm_env_rpc between two processes over loopback: each step moves one seat's batch, and nothing is simulated.

The client uses `Connection` and `SpecManager` directly, which spares it the work of `DmEnvAdaptor`.
"""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

import grpc
import numpy as np
from dm_env_rpc.v1 import connection, dm_env_rpc_pb2_grpc, spec_manager, tensor_utils
from dm_env_rpc.v1 import dm_env_rpc_pb2 as messages
from numpy.typing import NDArray

from benchmarks.peers import answer

SECONDS = 0.5
UNLIMITED = [("grpc.max_send_message_length", -1), ("grpc.max_receive_message_length", -1)]


class Environment:
    """One world, whose observations never change but are packed afresh for each step, as a simulation's would be."""

    def __init__(self, observations: NDArray[Any], actions: NDArray[Any]) -> None:
        self._observations, self._specs = observations, messages.ActionObservationSpecs()
        for specs, name, batch in (
            (self._specs.observations, "state", observations),
            (self._specs.actions, "action", actions),
        ):
            dtype = tensor_utils.np_type_to_data_type(batch.dtype)
            specs[1].CopyFrom(messages.TensorSpec(name=name, shape=batch.shape, dtype=dtype))

    def Process(self, requests: Iterator[Any], context: object) -> Iterator[Any]:  # noqa: N802
        actions = spec_manager.SpecManager(self._specs.actions)
        for request in requests:
            response = messages.EnvironmentResponse()
            match request.WhichOneof("payload"):
                case "create_world":
                    response.create_world.world_name = "batch"
                case "join_world":
                    response.join_world.specs.CopyFrom(self._specs)
                case "step":
                    actions.unpack(request.step.actions)
                    response.step.state = messages.EnvironmentStateType.RUNNING
                    for uid in request.step.requested_observations:
                        response.step.observations[uid].CopyFrom(tensor_utils.pack_tensor(self._observations))
            yield response


def serve(client: Connection, observations: NDArray[Any], actions: NDArray[Any]) -> None:
    """Until the client's process ends."""
    server = grpc.server(ThreadPoolExecutor(1), options=UNLIMITED)
    dm_env_rpc_pb2_grpc.add_EnvironmentServicer_to_server(Environment(observations, actions), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    client.send(port)
    client.poll(None)
    server.stop(0)


def prepare(games: int, observation_floats: int, action_floats: int, as_bytes: bool = False) -> Callable[[], float]:
    """Game-ticks a second. With `as_bytes` the floats pass as tensors of uint8: faster, but the specs say nothing."""
    rng, dtype = np.random.default_rng(0), np.uint8 if as_bytes else np.float32
    batches = [rng.random((games, size), np.float32).view(dtype) for size in (observation_floats, action_floats)]
    context = multiprocessing.get_context("spawn")
    server, client = context.Pipe()
    context.Process(target=serve, args=(client, *batches), daemon=True).start()
    client.close()
    link = connection.Connection(grpc.insecure_channel(f"127.0.0.1:{server.recv()}", UNLIMITED))
    world = link.send(messages.CreateWorldRequest()).world_name
    specs = link.send(messages.JoinWorldRequest(world_name=world)).specs
    observations, actions = spec_manager.SpecManager(specs.observations), spec_manager.SpecManager(specs.actions)
    wanted = [observations.name_to_uid("state")]

    def run() -> float:
        assert not server.poll(), "the server has ended"
        began, steps = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - began) < SECONDS:
            request = messages.StepRequest(actions=actions.pack({"action": batches[1]}), requested_observations=wanted)
            observations.unpack(link.send(request).observations)
            steps += 1
        return games * steps / elapsed

    run()  # warms the connection
    return run


if __name__ == "__main__":
    answer(prepare)
