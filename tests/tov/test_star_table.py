import numpy as np
import pytest

from gwradius.io.eos_tables import eos_curve
from gwradius.tov.bank import Bank


@pytest.fixture(scope="module")
def bank():
    return Bank.from_curves([eos_curve(name) for name in ("SLy4", "test3", "NL3")])


@pytest.mark.parametrize("twin", ["first", "last"])
def test_the_table_gives_the_stars_of_the_curves_on_either_branch(bank, twin):
    mass = np.append(np.linspace(0.51, 3, 500), [0.3, 9])
    radius, tidal = bank.at_mass(mass, twin)
    tidal[mass > bank.max_mass[:, None]] = 0
    table = bank.star_table
    # Only within a step of a turning point, where the slope is infinite, is the error larger.
    for found, expected in ((table.radii(mass, twin), radius), (table.lambdas(mass, twin), tidal)):
        np.testing.assert_allclose(found.T, expected, rtol=0.15)
        assert np.nanquantile(np.abs(found.T - expected) / (expected + 1e-9), 0.8) < 3e-4


def test_twins_are_found_only_where_branches_overlap(bank):
    found = [
        bank.star_table.has_twins(np.array(ends))[1] for ends in ([1, 1.5], [1.5, 1.55], [1.7])
    ]
    assert found == [False, True, False]
    assert bank.star_table.select([1]).has_twins(np.array([1.57])).tolist() == [True]
