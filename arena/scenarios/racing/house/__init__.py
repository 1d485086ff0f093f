"""The built-in racing pilots. They see and act as any competitor does."""

from arena.scenarios.racing.house.pilots import CAMERA_PILOTS, PILOTS

__all__ = ["CAMERA_PILOTS", "PILOTS"]
