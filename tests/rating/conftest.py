import json
from pathlib import Path

import numpy as np
import pytest

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


@pytest.fixture
def public_table():
    """Load a published table by name, as (win rates, expected values)."""
    if not DATA.is_dir():
        pytest.skip(f"the public payoff tables are not part of the project, and {DATA} is absent")

    def load(name):
        win_rates = np.genfromtxt(DATA / f"{name}.csv", delimiter=",", skip_header=1)[:, 1:]
        return win_rates, json.loads((DATA / f"{name}.json").read_text())

    return load
