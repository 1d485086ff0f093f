"""The built-in racing pilots. They see and act as any competitor does.

On each tick `briefing` or `sight` brings the gates in a pilot's mind up to date, `planner` keeps a fastest path through
them, and `steering` follows it.
"""

from arena.scenarios.racing.house.pilots import CAMERA_PILOTS, PILOTS

__all__ = ["CAMERA_PILOTS", "PILOTS"]
