"""Replay files: one for each match, laid out as proto/arena/v1/replay.proto describes."""
