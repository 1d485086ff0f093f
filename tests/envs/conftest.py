import pytest
from arena_tug import Tug

from arena.scenarios import BUILT_IN, find_scenario, load_scenario

VARIANTS = [(name, settings) for name in BUILT_IN for settings in find_scenario(name).variants]


@pytest.fixture(params=[*VARIANTS, None], ids=lambda variant: str(variant or "tug"))
def scenario(request):
    """Every variant of every sport, and a sport from outside."""
    return load_scenario(*request.param) if request.param else Tug()


@pytest.fixture(params=["racing", "formation"])
def side_by_side(request):
    """A sport with stops."""
    return load_scenario(request.param)
