import astropy.units as u
import numpy as np
import pytest

from gwradius.errors import GwradiusError
from gwradius.io.eos_tables.installed import installed_tables, named_table
from gwradius.tov.bank import Bank
from gwradius.tov.families import PAPER_TESTS, POLYTROPE
from gwradius.tov.matter import Matter
from gwradius.tov.solver import solve, solve_tables
from gwradius.tov.tabulated import Table
from gwradius.tov.units import DYN_PER_CM2, MEV_PER_FM3


@pytest.fixture(scope="module")
def twin():
    """gamma = 3.75 from 0.2 to 0.425 fm^-3, a jump to 0.74375, then gamma = 4.5."""
    return Matter.from_eos(POLYTROPE.build(named_table("SLY4"), PAPER_TESTS["test3"]))


def test_a_polytrope_with_a_jump(twin):
    start, end, inside, above = twin.pressure([0.21, 0.41, 0.6, 0.9])[0]
    assert end / start == pytest.approx((0.41 / 0.21) ** 3.75, rel=1e-3)
    assert inside / start == pytest.approx((0.425 / 0.21) ** 3.75, rel=5e-3)
    assert above / inside == pytest.approx((0.9 / 0.74375) ** 4.5, rel=5e-3)
    p, e = twin.pressure(0.3), twin.energy_density(0.3)
    assert twin.sound_speed_squared(0.3) == pytest.approx(3.75 * p / (e + p), rel=1e-3)
    assert twin.sound_speed_squared(0.6) == pytest.approx([0], abs=1e-9)


def test_the_first_law_holds(twin):
    density = np.array([0.1, 0.3, 0.5, 0.9])
    slope = (twin.energy_density(density * 1.03) - twin.energy_density(density * 0.97)) / 0.06
    assert slope == pytest.approx(twin.energy_density(density) + twin.pressure(density), rel=3e-3)


def test_density_at_a_pressure(twin):
    for density in (0.01, 0.3, 1.0):
        found = twin.at_pressure(twin.pressure(density), [0])
        assert np.ravel(found) == pytest.approx([density, *twin.energy_density(density)], rel=1e-5)
    assert twin.at_pressure(twin.pressure(0.6), [0])[0] == pytest.approx(0.425, rel=0.02)
    assert np.isnan(twin.at_pressure(np.array([np.nan]), [0])).all()


def test_shapes_units_and_ends(twin):
    assert twin.pressure(0.3).shape == (1,)
    assert twin.sound_speed_squared(np.full((2, 3), 0.3)).shape == (1, 2, 3)
    assert twin.pressure(3e38 / u.cm**3) == pytest.approx(twin.pressure(0.3))
    assert np.isnan(twin.pressure([3.9, 20, np.nan])).all()
    with pytest.raises(GwradiusError, match=r"in fm\^-3"):
        twin.pressure(2.8e14)


def test_the_derived_density_is_that_of_a_published_table():
    rows = np.loadtxt(installed_tables()["BSK24"])
    rows = rows[(rows[:, 1] > 0.01) & (rows[:, 1] < 1)]
    bank, _ = solve_tables([named_table("BSK24")], family="")
    expected = rows[:, 3] * DYN_PER_CM2 / MEV_PER_FM3
    assert bank.matter.pressure(rows[:, 1])[0] == pytest.approx(expected, rel=0.01)


def test_a_stated_density_comes_first():
    table = named_table("SLY4")
    derived = np.interp(table.energy, table.eos.energy[0], table.point_density)
    stated = Table(table.pressure[40:], table.energy[40:], 1.05 * derived[40:]).on_crust(table)
    bank, _ = solve_tables([table, stated], family="")
    pressure = bank.matter.pressure([0.4, 0.42])
    assert pressure[1, 1] == pytest.approx(pressure[0, 0], rel=1e-3)


def test_tables_of_unequal_length_are_solved_as_alone():
    sly = named_table("SLY4")
    tables = [sly, Table(sly.pressure[:60], sly.energy[:60]), named_table("MPA1")]
    bank, status = solve_tables(tables, family="mine")
    assert (status > 1).tolist() == [False, True, False]
    assert np.array_equal(bank[1].radius, solve(tables[2].eos).radius[0])
    again = Bank.concatenate([bank.select([1]), bank.select([0])])
    assert np.array_equal(again.matter.pressure(0.5), bank.matter.pressure(0.5)[::-1])
    assert np.array_equal(again.central_pressure[50:], bank.central_pressure[:50])
    assert repr(again) == "<Bank of 2 curves: mine, with matter>"
