"""Each rule on a constructed position, from both seats."""

import numpy as np
import pytest

from tests.support.rally import Rally


@pytest.fixture(params=[0, 1], ids=["seat 0", "seat 1"])
def us(request):
    return request.param


@pytest.fixture
def rally(us):
    return Rally(us)


def tilted(degrees):
    """About y, so that the racket leans toward the net."""
    return np.cos(np.radians(degrees) / 2), 0, -np.sin(np.radians(degrees) / 2), 0


@pytest.mark.parametrize("spot", [(1, 0), (6, 2), (4.5, 3), (6, -3)])
def test_a_ball_that_lands_in_or_on_a_line_loses_for_that_half(rally, spot):
    assert rally.ball((*spot, 1)).play() == ("them", "ball_in")


@pytest.mark.parametrize("spot", [(6.01, 2), (4.5, 3.01), (4.5, -3.01)])
def test_a_ball_that_lands_out_loses_for_the_last_team_to_touch_it(us, spot):
    assert Rally(us).ball((*spot, 1)).play() == ("us", "ball_out")
    assert Rally(us).touched_by(0).ball((*spot, 1)).play() == ("them", "ball_out")


@pytest.mark.parametrize(("team_size", "end_line", "sideline"), [(1, 3, 1.5), (3, 6, 3), (6, 9, 4.5)])
def test_each_team_size_has_its_own_court(team_size, end_line, sideline):
    for x, y, ending in ((0, 0, "ball_in"), (0.01, 0, "ball_out"), (0, 0.01, "ball_out")):
        assert Rally(0, team_size).ball((end_line + x, sideline + y, 1)).play()[1] == ending


def test_a_ball_over_the_net_changes_possession_and_lands_on_the_other_half(rally):
    assert rally.touched_by(0).ball((0.5, 0, 3), (-2, 0, 1)).play() == ("us", "ball_in")
    assert rally.kinds == ["crossing", "ruling"]
    assert rally.events[0]["time"] == pytest.approx(0.25, abs=1e-4)
    assert (rally.see("possession"), rally.see("touches"), rally.see("crossings")) == (0, 0, 2)


@pytest.mark.parametrize(("height", "kinds"), [(1, ["ruling"]), (2.52, ["ruling"]), (2.55, ["crossing", "ruling"])])
def test_the_ball_must_clear_the_net_by_its_radius(rally, height, kinds):
    result = rally.touched_by(0).ball((0.15, 0, height), (-7, 0, 0)).play()
    assert rally.kinds == kinds
    assert result == (("them", "net") if len(kinds) == 1 else ("us", "ball_in"))


def test_a_ball_that_drops_onto_the_net_after_crossing_is_still_the_senders_fault(rally):
    assert rally.touched_by(0).ball((0.02, 0, 3.5), (-0.15, 0, 0)).play() == ("them", "net")
    assert rally.kinds == ["crossing", "ruling"]


@pytest.mark.parametrize("height", [1, 4])
def test_crossing_outside_the_sidelines_loses_even_if_the_ball_would_land_in(rally, height):
    assert rally.touched_by(0).ball((0.3, 3.4, height), (-5, -2, 0)).play() == ("them", "outside_posts")


def test_a_ball_sent_above_12_m_is_the_senders_fault_on_either_half(us):
    assert Rally(us).touched_by(0).ball((1, 0, 4), (0, 0, 12.6)).play() == ("them", "ball_too_high")
    assert Rally(us).touched_by(0).ball((0.2, 0, 4), (-0.5, 0, 12.6)).play() == ("them", "ball_too_high")
    assert Rally(us).touched_by(0).ball((1, 0, 4), (0, 0, 12.4)).play() == ("them", "ball_in")


@pytest.mark.parametrize("spot", [(5, 0), (7, 0)])
def test_a_serve_never_struck_loses_wherever_it_lands(us, spot):
    assert Rally(us, serve=True).ball((*spot, 4)).play() == ("them", "missed_serve")


def test_only_the_server_may_touch_the_serve(us):
    assert Rally(us, serve=True).ball((3, 1.5, 3)).play() == ("them", "wrong_server")
    assert Rally(us, serve=True).touched_by(2).ball((3, 1.5, 3)).play() == ("them", "wrong_server")


def test_the_server_has_one_touch(us):
    rally = Rally(us, serve=True).ball((6, 0, 3))
    assert rally.play() == ("them", "double_touch")
    assert rally.kinds == ["serve", "ruling"]


@pytest.mark.parametrize(
    ("position", "velocity"),
    [((3.21, 1.5, 2.5), (0, 0, 0)), ((3, 1.5, 1.5), (0, 0, 6)), ((3.6, 1.5, 2), (-8, 0, 0))],
    ids=["top, beside the racket", "underside", "rim"],
)
def test_any_contact_but_the_rackets_is_a_fault(rally, position, velocity):
    assert rally.ball(position, velocity).play() == ("them", "body_contact")
    assert rally.events[-1]["drone"] == 1


def test_the_edge_of_the_racket_is_a_touch(rally):
    assert rally.ball((3.19, 1.5, 2.5)).play(20) is None
    assert rally.kinds == ["touch"]
    assert (rally.events[0]["seat"], rally.events[0]["drone"]) == (rally.us, 1)


def test_a_ball_that_passes_close_by_is_no_contact(rally):
    assert rally.ball((3.44, 1.5, 2.5)).play() == ("them", "ball_in")
    assert rally.kinds == ["ruling"]


def test_a_drone_has_one_touch_in_a_possession_even_after_a_teammates(rally):
    assert rally.at_time(1, 1).touched_by(1, 0).ball((3, 1.5, 2.3)).play() == ("them", "double_touch")


@pytest.mark.parametrize(("since", "result"), [(0.055, None), (0.061, ("them", "double_touch"))])
def test_contacts_within_60_ms_of_the_first_are_one_touch(rally, since, result):
    assert rally.at_time(1, 1).touched_by(1, at=1 - since).ball((3, 1.5, 2.16), (0, 0, -5)).play(2) == result
    assert rally.see("touches") == 1
    assert "touch" not in rally.kinds


def test_a_possession_has_at_most_three_touches(us):
    assert Rally(us, 6).touched_by(0, 1).ball((3, 3, 2.5)).play(20) is None
    assert Rally(us, 6).touched_by(0, 1, 3).ball((3, 3, 2.5)).play(20) == ("them", "four_touches")


def test_touches_start_afresh_when_the_ball_crosses(rally):
    rally.at_time(1, 1).touched_by(0, 1, 2).drone(0, (1, 0, 2), theirs=True).ball((0.1, 0, 3.4), (-2.2, 0, 0))
    assert rally.play(30) is None
    assert rally.kinds == ["crossing", "touch"]
    assert rally.metrics()["three_touch_attacks"] == 1


def test_a_touch_over_the_other_half_is_a_fault(rally):
    rally.drone(0, (0.05, 0, 3), theirs=True).ball((0.1, 0, 3.3))
    assert rally.play() == ("us", "wrong_side")


@pytest.mark.parametrize(("height", "result"), [(4.33, None), (4.36, ("them", "touch_too_high"))])
def test_a_touch_with_the_ball_above_4_5_m_is_a_fault(rally, height, result):
    assert rally.drone(0, (3, -1.5, height)).ball((3, -1.5, 5)).play(25) == result


def test_a_possession_may_last_8_s(rally):
    assert rally.at_time(10, held_for=7.5).play() == ("them", "slow_possession")
    assert rally.events[-1]["time"] == pytest.approx(10.5, abs=1e-4)


@pytest.mark.parametrize(
    ("position", "velocity", "ending"),
    [
        ((3, 0, 0.35), (0, 0, -1), "drone_too_low"),
        ((0.05, 0, 2), (-1, 0, 0), "drone_at_net"),
        ((0.05, 5, 8), (-1, 0, 0), "drone_at_net"),
        ((9.95, 0, 2), (1, 0, 0), "drone_strayed"),
        ((3, 6.95, 2), (0, 1, 0), "drone_strayed"),
        ((3, -6.95, 2), (0, -1, 0), "drone_strayed"),
        ((3, 0, 11.95), (0, 0, 1), "drone_strayed"),
        ((3, 0.95, 2), (0, 1, 0), "drones_too_close"),
    ],
)
@pytest.mark.parametrize("theirs", [False, True])
def test_a_drone_out_of_place_loses_for_its_team(rally, position, velocity, ending, theirs):
    assert rally.drone(0, position, theirs, velocity=velocity).play() == ("us" if theirs else "them", ending)
    assert rally.events[-1]["time"] == pytest.approx(0.05, abs=1e-3)
    assert rally.events[-1]["drone"] == 0


def test_teammates_cannot_pass_through_each_other_between_substeps(rally):
    assert rally.drone(0, (2.85, 1.01, 2), velocity=(60, 0, 0)).play(1) == ("them", "drones_too_close")


@pytest.mark.parametrize(("height", "result"), [(0.301, ("us", "drone_too_low")), (0.303, ("them", "ball_in"))])
def test_the_earlier_of_two_events_in_one_substep_decides(rally, height, result):
    rally.ball((1, 0, 0.102), (0, 0, -1)).drone(0, (3, 0, height), theirs=True, velocity=(0, 0, -1))
    assert rally.play(1) == result


def test_an_exact_tie_is_a_draw(rally):
    for theirs in (False, True):
        rally.drone(0, (3, 0, 0.35), theirs, velocity=(0, 0, -1))
    assert rally.play() == ("draw", "simultaneous")


@pytest.mark.parametrize(
    ("time", "speed", "result"),
    [(29.7, 2, ("us", "ball_in")), (29.8, 2, ("draw", "time_limit")), (30, 12, ("them", "ball_out"))],
)
def test_a_good_ball_that_crosses_after_30_s_is_a_draw(rally, time, speed, result):
    assert rally.at_time(time).touched_by(0).ball((0.5, 0.7, 3), (-speed, 0, 1)).play() == result


@pytest.mark.parametrize(
    ("position", "velocity", "ending"),
    [((0.05, 0, 4.6), (-1.5, 0, 14), "ball_too_high"), ((0.01, 0, 3.2), (-0.1, 0, 0), "net")],
)
def test_a_bad_ball_that_crosses_after_30_s_still_loses(rally, position, velocity, ending):
    assert rally.at_time(31).touched_by(0).ball(position, velocity).play() == ("them", ending)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("touches", 4, "0 to 3 touches"),
        ("holder", 2, "a seat"),
        ("ball_velocity", np.nan, "finite"),
        ("winner", 0, "over"),
    ],
)
def test_a_state_that_the_rules_cannot_go_on_from_is_refused(rally, field, value, message):
    rally.rally[field] = value
    with pytest.raises(ValueError, match=message):
        rally.play()


def test_a_ball_cannot_be_put_over_the_other_half_without_its_possession(rally):
    with pytest.raises(ValueError, match="holder's half"):
        rally.ball((-2, 0, 3)).play()


def test_the_ball_falls_on_the_exact_parabola(rally):
    rally.ball((1, 0, 5), (0.5, -1, 3)).play(50)
    assert rally.see("ball_position") == pytest.approx([1.5, -1, 8 - 9.81 / 2], abs=1e-4)
    assert rally.see("ball_velocity") == pytest.approx([0.5, -1, 3 - 9.81], abs=1e-4)


def test_a_bounce_returns_0_8_of_the_speed(rally):
    rally.ball((3, 1.5, 2.155 + 1.5)).play(40)
    assert rally.events[0]["time"] == pytest.approx(np.sqrt(2 * 1.5 / 9.81), abs=1e-4)
    assert rally.events[0]["speed"] == pytest.approx(0.8 * np.sqrt(2 * 9.81 * 1.5), abs=1e-3)
    assert rally.see("ball_position")[2] + rally.see("ball_velocity")[2] ** 2 / (2 * 9.81) == pytest.approx(
        2.155 + 0.8**2 * 1.5, abs=1e-3
    )


def test_a_moving_tilted_racket_reflects_the_relative_velocity_about_its_normal(rally):
    normal, racket, incoming = np.array([-0.5, 0, np.sqrt(0.75)]), np.array([-1, 0, 2]), np.array([2, 1, -6])
    rally.drone(0, (3, 0, 2), attitude=tilted(30), velocity=racket).ball([3, 0, 2] + 0.156 * normal, incoming).play(1)
    outgoing = incoming - 1.8 * np.dot(incoming - racket, normal) * normal
    assert rally.see("ball_velocity") == pytest.approx(outgoing - [0, 0, 9.81 * 0.02], abs=0.06)


def test_a_turning_racket_adds_its_own_speed_at_the_point_of_contact(rally):
    rally.drone(0, (3, 0, 2), body_rates=(3, 0, 0)).ball((3, 0.15, 2.156), (0, 0, -5)).play(1)
    assert rally.events[0]["speed"] == pytest.approx(0.8 * 5 + 1.8 * 3 * 0.15, abs=0.02)


@pytest.mark.parametrize("speed", [40, 100])
def test_a_fast_ball_tunnels_through_nothing(speed):
    for phase in np.linspace(0, speed * 0.02, 23):
        racket = Rally().ball((3, 1.5, 2.2 + phase), (0, 0, -speed))
        racket.play(2)
        assert racket.kinds[0] == "touch"
        assert Rally().ball((3.42, 1.5, 2.2 + phase), (0, 0, -speed)).play(2) == ("them", "body_contact")
        assert Rally().touched_by(0).ball((0.2 + phase, 0, 2.5), (-speed, 0, 0)).play(2) == ("them", "net")
        assert Rally().ball((1, 0, 0.2 + phase), (0, 0, -speed)).play(2) == ("them", "ball_in")
