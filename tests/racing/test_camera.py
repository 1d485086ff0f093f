import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import arena
from arena.scenarios.racing.lens import COLOURS, Ink
from tests.support.heat import Heat, own_track, started

TILT = np.radians(20)


def mask(image, ink):
    return (image == COLOURS[ink]).all(axis=-1)


def ray_cast(state, width):
    """What seat 0 sees, by testing each pixel's ray against each bar."""
    drone, height = state["drones"][0], width * 9 // 16
    right, down = np.meshgrid(np.arange(width) + 0.5 - width / 2, np.arange(height) + 0.5 - height / 2)
    axes = np.array([(0, -1, 0), (np.sin(TILT), 0, -np.cos(TILT)), (np.cos(TILT), 0, np.sin(TILT))])
    rays = np.stack([right, down, np.full_like(right, width / 2)], axis=-1).reshape(-1, 3) / (width / 2) @ axes
    rays = Rotation.from_quat(np.roll(drone["attitude"], -1)).apply(rays)
    inks, depth = np.where(rays[:, 2] > 0, Ink.SKY, Ink.GROUND), np.full(len(rays), np.inf)
    for index, gate in enumerate(state["gates"]):
        (cos, sin), floor = gate["heading"], max(-1.35, -gate["position"][2])
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        origin, local = (drone["position"] - gate["position"]) @ turn, rays @ turn
        bars = (0.75, 1.35, floor, 1.35), (-1.35, -0.75, floor, 1.35), (-1, 1, 0.75, 1.35), (-1, 1, floor, -0.75)
        for y0, y1, z0, z1 in bars:
            ends = (np.array([(-0.13, y0, z0), (0.13, y1, z1)])[:, None] - origin) / local
            enter, leave = ends.min(axis=0).max(axis=1), ends.max(axis=0).min(axis=1)
            hit = (enter <= leave) & (enter > 0.05) & (enter < depth)
            inks[hit], depth[hit] = Ink.NEXT_GATE if index == state["runs"]["next_gate"][0] else Ink.GATE, enter[hit]
    return np.array([COLOURS[ink] for ink in Ink], np.uint8)[inks].reshape(height, width, 3)


@pytest.mark.parametrize(("track", "width"), [("split_s", 160), ("random_10", 64)])
def test_the_picture_is_what_a_ray_through_each_pixel_meets(track, width):
    rng, rows = np.random.default_rng(3), np.arange(24)
    _, games = started(len(rows), track=track, camera=True, image_width=width)
    states = games.states(rows)
    drone, gates = states["drones"][:, 0], rng.integers(7, size=len(rows))
    states["runs"]["next_gate"][:, 0] = gates
    gate = states["gates"][rows, gates]
    back = rng.choice([0, 0.4, 2, 5], (len(rows), 1)) * np.c_[gate["heading"], 0 * rows]  # even inside the gate
    drone["position"] = gate["position"] - back + rng.uniform(-0.35, 0.35, (len(rows), 3))
    yaw = Rotation.from_euler("z", np.arctan2(*gate["heading"].T[::-1])[:, None])
    drone["attitude"] = np.roll((yaw * Rotation.from_rotvec(rng.normal(0, 0.6, (len(rows), 3)))).as_quat(), 1, axis=1)
    games.restore(rows, states)
    images = games.observe(0)[1]["camera"]
    wrong = (images != [ray_cast(state, width) for state in states]).any(axis=-1)
    assert wrong.mean() < 1e-4  # a centre that lies on an edge
    assert all(mask(images, ink).mean() > 0.003 for ink in (Ink.SKY, Ink.GROUND, Ink.NEXT_GATE, Ink.GATE))


def test_a_point_level_and_dead_ahead_lands_below_the_middle():
    heat = Heat(track=own_track((40, 0, 5, 0)), camera=True, image_width=640).put((0, 0, 5)).play(0)
    rows, columns = np.nonzero(mask(heat.see("camera"), Ink.NEXT_GATE))
    assert heat.see("camera").shape == (360, 640, 3)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx((320, 296.5), abs=0.7)


def test_a_new_picture_is_taken_on_every_second_tick():
    heat = Heat(camera=True).put((5, 0, 5), (20, 0, 0))
    frames = [(heat.play(ticks).see("camera"), heat.see("frame_age")) for ticks in (0, 1, 1, 1)]
    assert [age for _, age in frames] == pytest.approx([0, 0.02, 0, 0.02])
    assert [np.array_equal(frames[i][0], frames[i + 1][0]) for i in range(3)] == [True, False, True]


@pytest.mark.parametrize("contact", [True, False])
def test_a_rival_shows_only_in_contact_mode(contact):
    heat = Heat(camera=True, contact=contact).put((0, 0, 5)).put((2, 0, 5.5), theirs=True).play(0)
    assert mask(heat.see("camera"), Ink.RIVAL).any() == contact


def test_a_camera_pilot_is_told_nothing_of_the_track_and_plays_eight_games():
    told = []

    class Listener:
        def __init__(self, info):
            told.append(info)

        def __call__(self, obs):
            return np.full((len(obs), 4), -1)

    for track in ("split_s", own_track((10, 0, 5, 0))):
        result = arena.play_match("racing", Listener, Listener, seed=1, settings={"camera": True, "track": track})
        assert (result.games, result.forfeits) == (8, (0, 0))
    assert told[0] == told[2]
    assert not {"position", "next_gate", "gate_offset", "gates_left"} & told[0].spec.shapes.keys()


def test_pictures_cross_grpc_without_loss():
    settings = {"camera": True, "track": "slalom_3", "time_limit": 3}
    here, remote = (
        arena.play_match("racing", "house:vision", "house:pro", seed=1, settings=settings, remote=remote)
        for remote in (False, True)
    )
    assert (remote.digest, remote.forfeits) == (here.digest, (0, 0))
    assert here.metrics[0]["gates_passed"] > 1
