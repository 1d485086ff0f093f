"""Evaluating a population: playing it, or reading what others have played."""
