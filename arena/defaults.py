"""Defaults that the command line shows, kept where it can read them without loading anything else."""

GAMES = 32  # in a match
HANG_SECONDS = 60.0  # for one call into an agent that a worker runs
