"""Defaults that the command line shows, kept where it can read them without loading anything else."""

GAMES = 32  # in a match
HANG_SECONDS = 60.0  # for one call into an agent that a worker runs
REPLAY_GAMES = 4  # of each match in an evaluation
GATE_ALPHA = 0.05
GATE_GAMES = 10_000
