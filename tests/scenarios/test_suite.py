from arena.testing import ScenarioSuite


class TestVolleyball(ScenarioSuite):
    name = "volleyball"


class TestRacing(ScenarioSuite):
    name = "racing"


class TestFormation(ScenarioSuite):
    name = "formation"
