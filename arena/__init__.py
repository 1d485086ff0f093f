"""Drone Arena."""
