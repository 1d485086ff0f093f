"""A league: its file, its formats, the log of its matches, and what derives from that log."""
