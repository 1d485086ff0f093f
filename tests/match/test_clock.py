from hypothesis import given
from hypothesis import strategies as st

from arena.match.clock import Clock, TimeControl

CONTROL = TimeControl(tick_seconds=0.25, bank_seconds=2, ready_seconds=10)


def ready_clock():
    clock = Clock(CONTROL, now=0)
    clock.stop(9)
    return clock


def test_getting_ready_has_its_own_limit_and_costs_nothing_from_the_bank():
    assert not Clock(CONTROL, 0).expired(10)
    assert Clock(CONTROL, 0).expired(10.01)
    assert ready_clock().bank == 2


def test_only_time_beyond_the_ticks_allowance_is_paid_and_none_is_saved_up():
    clock = ready_clock()
    for began, took, bank in ((10, 0, 2), (11, 0.25, 2), (12, 0.75, 1.5)):
        clock.start(began)
        clock.stop(began + took)
        assert (clock.bank, clock.latency) == (bank, took)


def test_a_stopped_clock_never_expires():
    assert not ready_clock().expired(1e9)


@given(st.lists(st.integers(0, 12).map(lambda eighths: eighths / 8), max_size=12))
def test_a_clock_expires_exactly_when_the_overruns_exceed_the_bank(waits):
    clock, now, overrun = ready_clock(), 10, 0
    for wait in waits:
        clock.start(now)
        now, overrun = now + wait, overrun + max(0, wait - 0.25)
        assert clock.expired(now) == (overrun > 2)
        if overrun > 2:
            break
        clock.stop(now)
