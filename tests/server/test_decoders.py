"""Whatever bytes arrive, a decoder gives a value, a Fault or a ProtocolError."""

from contextlib import suppress

import numpy as np
import pytest
from arena_tug import Tug
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.outcome import Fault, Forfeit
from arena.server.table import serialize_tick
from arena.spec import Observation
from arena.v1 import match_pb2, scenario_pb2
from arena.v1.match_pb2 import PlayRequest, PlayResponse
from arena.wire import messages, ticks
from tests.support.matches import make_terms

SPEC, SHAPE = Tug().spec, (3, 1, 2)


def observation(rows, seed=0):
    draw = np.random.default_rng(seed)
    games, state = np.arange(rows, dtype=np.int32), draw.random((rows, 1), np.float32)
    return Observation(SPEC, games, games + 1, state, {"camera": draw.integers(256, size=(rows, 4, 4, 3), dtype="u1")})


def damaged(*originals):
    """Random bytes seldom get past a decoder's first check, so most of these are real messages with a part replaced."""

    def splice(original, start, length, patch):
        start %= len(original)
        return original[:start] + patch + original[start + length :]

    spliced = st.builds(
        splice, st.sampled_from(originals), st.integers(0, 999), st.integers(0, 3), st.binary(max_size=3)
    )
    return st.binary() | spliced | st.builds(lambda data, end: data[:end], spliced, st.integers(0, 300))


REPLIES = np.zeros(SHAPE, np.float32), Fault(Forfeit.CRASH, "a bug")


@settings(max_examples=300)
@given(damaged(*(messages.encode_reply(each, 1).SerializeToString() for each in REPLIES)))
def test_any_request_is_actions_of_the_right_shape_or_a_printable_fault(data):
    request = messages.decode_request(PlayRequest, data)
    for reply in messages.decode_actions(request.actions, 1, SHAPE), messages.decode_resignation(request.resignation):
        assert str(reply).isprintable() if isinstance(reply, Fault) else (reply.shape, reply.dtype) == (SHAPE, "<f4")


@settings(max_examples=300)
@given(damaged(serialize_tick(observation(3), 1, 30, 0)))
def test_any_tick_is_an_observation_that_fits_the_spec_or_an_error(data):
    with suppress(messages.ProtocolError):
        _, seen = ticks.decode_tick(data, SPEC)
        rows = len(seen)
        assert (seen.tick.shape, seen.state.shape, seen["camera"].shape) == ((rows,), (rows, 1), (rows, 4, 4, 3))


@settings(max_examples=200)
@given(damaged(messages.encode_briefing(make_terms(scenario=Tug()).info(0), {})))
def test_any_briefing_is_a_match_or_an_error(data):
    with suppress(messages.ProtocolError):
        assert isinstance(messages.decode_briefing(messages.decode_response(data).briefing).settings, dict)


@given(st.integers(1, 400), st.integers(0, 99), st.integers(1, 2**64 - 1), st.floats(0, 1e9))
def test_a_tick_reads_the_same_through_protobuf_and_through_our_decoder(rows, seed, sequence, bank):
    sent = observation(rows, seed)
    data = serialize_tick(sent, sequence, bank, 0)
    (tick, seen), plain = ticks.decode_tick(data, SPEC), PlayResponse.FromString(data).tick
    assert (tick.sequence, tick.bank_seconds) == (plain.sequence, plain.bank_seconds) == (sequence, bank)
    assert seen.state.tobytes() == plain.state == sent.state.tobytes()
    assert np.array_equal(seen["camera"], sent["camera"])


def test_an_image_that_unpacks_beyond_its_shape_and_settings_that_nest_too_deep_are_errors():
    lone = observation(1)
    bomb = Observation(SPEC, lone.games, lone.tick, lone.state, {"camera": np.zeros(10_000_000, np.uint8)})
    with pytest.raises(messages.ProtocolError, match="does not fit"):
        ticks.decode_tick(serialize_tick(bomb, 1, 0, 0), SPEC)
    with pytest.raises(messages.ProtocolError, match="not a JSON object"):
        messages.decode_briefing(match_pb2.Briefing(scenario=scenario_pb2.Scenario(settings_json="[" * 100_000)))
