"""Learning from replays: a game as a GIF, matches as trajectories, and an agent's actions against the recorded ones."""
