"""For the authors of sports: the tests that every scenario must pass. They need pytest."""

import pytest

pytest.register_assert_rewrite("arena.testing.suite")

from arena.testing.suite import ScenarioSuite  # noqa: E402

__all__ = ["ScenarioSuite"]
