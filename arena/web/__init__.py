"""The read-only site of a league, an evaluation or a replay."""
