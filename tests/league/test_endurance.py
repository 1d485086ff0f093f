"""Short runs of the benchmarks that kill a league, fill its disk and load it. They make most of the checks."""

import random
import shutil
import subprocess

import pytest

from benchmarks import durability
from benchmarks.soak import soak


def test_kills_leave_a_seeded_ladder_swiss_and_knockout_as_they_would_have_been(tmp_path):
    assert durability.kill_seeded(tmp_path, 3, random.Random(1), entrants=6, ladder=8).total() == 3


def test_every_result_that_a_competitor_was_told_outlasts_a_kill(tmp_path):
    matches, _ = durability.kill_connected(tmp_path, 3, random.Random(1))
    assert matches > 0


def test_a_full_disk_stops_the_league_and_it_resumes_whole(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*durability.ON_A_SMALL_DISK, "true"]).returncode:
        pytest.skip("A small disk needs Linux's user namespaces")
    matches, _ = durability.fill_disk(tmp_path, 700, ladder=8)
    assert matches > 0


def test_under_load_everyone_plays_and_nobody_forfeits(tmp_path):
    run = soak(tmp_path, 20, 10, 3, agent="house:idle", processes=1)
    assert max(sample["arena_matches_in_play"] for sample in run.samples) == 10
    assert run.forfeits == 0
    assert run.fewest_matches > 0
