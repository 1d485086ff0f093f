from arena.testing import ScenarioSuite


class TestTug(ScenarioSuite):
    name = "tug"
