from itertools import permutations

import numpy as np
import pytest

from arena.rating.cycles import cyclic_share, strongest_cycles


def test_the_share_runs_from_a_ladder_to_a_pure_cycle():
    assert cyclic_share(np.subtract.outer([0.0, 1, 3], [0.0, 1, 3])) == pytest.approx(0)
    assert cyclic_share(np.array([[0.0, 1, -1], [-1, 0, 1], [1, -1, 0]])) == 1
    assert cyclic_share(np.zeros((3, 3))) == 0


@pytest.mark.parametrize("seed", range(5))
def test_the_strongest_cycles_are_those_of_a_full_search(seed):
    rng = np.random.default_rng(seed)
    lead = np.triu(np.where(rng.random((12, 12)) < 0.2, np.nan, rng.uniform(-0.5, 0.5, (12, 12))), k=1)
    rates = 0.5 + lead - lead.T

    def narrowest(cycle):
        return rates[cycle, np.roll(cycle, -1)].min()

    leads = [narrowest(each) for each in permutations(range(12), 3) if each[0] == min(each) and narrowest(each) > 0.5]
    assert [narrowest(cycle) for cycle in strongest_cycles(rates, 5)] == sorted(leads, reverse=True)[:5]
