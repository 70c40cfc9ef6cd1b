import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from gwradius.constants import SOLAR_MASS_KM
from gwradius.errors import GwradiusError
from gwradius.io.eos_priors import load_eos_prior
from gwradius.io.eos_tables.installed import named_table
from gwradius.tov import status
from gwradius.tov.eos import Eos
from gwradius.tov.families import PAPER_TESTS, POLYTROPE
from gwradius.tov.solver import solve, solve_curve
from gwradius.tov.tabulated import Table
from gwradius.tov.units import MEV_PER_FM3, PASCAL, PER_M2


def drawn(name, size, seed=0):
    part = load_eos_prior(name).components[0]
    values, allowed = part.parameters(np.random.default_rng(seed).random((size, len(part.free))))
    return part.family.build(part.crust, {key: v[allowed] for key, v in values.items()})


def test_constant_density_star_matches_schwarzschild(love):
    density = 500 * MEV_PER_FM3
    found = solve(Table(np.linspace(0, 5 * density, 6), np.full(6, density)).eos)
    assert found.status[0] == status.NO_MAXIMUM
    ratio = found.central_pressure[0] / density
    compactness = (1 - ((1 + ratio) / (1 + 3 * ratio)) ** 2) / 2
    radius = np.sqrt(3 * compactness / (4 * np.pi * density))
    assert found.radius[0] == pytest.approx(radius, rel=1e-5)
    assert found.mass[0] == pytest.approx(compactness * radius / SOLAR_MASS_KM, rel=1e-5)

    def riccati(x, y, c):
        inner, outer = np.sqrt(1 - 2 * c * x**2), np.sqrt(1 - 2 * c)
        e, p = 3 * c * x**2, 3 * c * x**2 * (inner - outer) / (3 * outer - inner)
        source = (5 * e + 9 * p - 6) / inner**2 - (2 * (e / 3 + p) / inner**2) ** 2
        return -(y**2 + y * (1 + p - e) / inner**2 + source) / x

    for star in (0, 20, 40, 49):
        c = compactness[star]
        inside = solve_ivp(riccati, (1e-5, 1), [2], args=(c,), rtol=1e-10, atol=1e-12).y[0, -1]
        assert found.k2[0, star] == pytest.approx(love(c, inside - 3), rel=5e-5)


def test_self_bound_quark_star(agrees):
    bag = 60 * MEV_PER_FM3
    pressure = np.linspace(0, 40 * bag, 30)
    found = solve(Table(pressure, 3 * pressure + 4 * bag).eos)
    agrees(found, [(1e-14, lambda p: (3 * p + 4 * bag, 3))], [0, 17, 33, 49])
    # Witten (1984): M_max = 0.0258 / sqrt(B) and R = 0.095 / sqrt(B).
    assert found.mass[0, -1] * SOLAR_MASS_KM * np.sqrt(bag) == pytest.approx(0.0258, abs=1e-4)
    assert found.radius[0, -1] * np.sqrt(bag) == pytest.approx(0.095, abs=5e-4)


@pytest.mark.parametrize("name", ["SLY4", "WFF1", "ALF2"])
def test_installed_tables(name, agrees, layers_of):
    table = named_table(name)
    agrees(solve(table.eos), layers_of(table), [0, 28, 49])


def test_dense_table_matches_lal(tmp_path):
    lal, simulation = pytest.importorskip("lal"), pytest.importorskip("lalsimulation")
    pressure = np.geomspace(1e-24, 1e-2, 20_000)
    energy = 0.02 * pressure**0.4 + 0.03 * pressure**0.55 + pressure
    np.savetxt(tmp_path / "eos.dat", np.column_stack([pressure, energy]) / PER_M2)
    theirs = simulation.SimNeutronStarEOSFromFile(str(tmp_path / "eos.dat"))
    found = solve(Table(pressure, energy).eos)
    for star in range(0, 50, 7):
        radius, mass, k2 = simulation.SimNeutronStarTOVODEIntegrateWithTolerance(
            found.central_pressure[0, star] / PASCAL, theirs, 1e-10
        )
        assert found.mass[0, star] == pytest.approx(mass / lal.MSUN_SI, rel=1e-5)
        assert found.radius[0, star] == pytest.approx(radius / 1e3, rel=1e-5)
        assert found.k2[0, star] == pytest.approx(k2, rel=5e-5)


@pytest.mark.parametrize("name", ["polytrope", "spectral", "sound-speed", "hybrid"])
def test_default_steps_find_the_maximum_and_every_branch(name):
    eos = drawn(name, 150)
    twins = name != "spectral"
    usual, fine = solve(eos, twins=twins), solve(eos, twins=twins, stars=300, stride=0.03)
    assert not np.any(usual.status == status.FAILED)
    assert np.array_equal(usual.status, fine.status)
    rows = usual.status == status.SOLVED
    assert usual.mass[rows].max(axis=1) == pytest.approx(fine.mass[rows].max(axis=1), rel=1e-5)
    assert np.mean(usual.branch[rows, -1] == fine.branch[rows, -1]) > 0.99
    same_branch = np.diff(usual.branch[rows]) == 0
    assert np.all(np.diff(usual.mass[rows])[same_branch] > 0)


def test_maximum_is_where_the_independent_mass_peaks(layers_of, independent_star):
    table = named_table("SLY4")
    found = solve(table.eos)
    scales = np.array([0.99, 1, 1.01])
    centres = found.central_pressure[0, -1] * scales
    masses = [independent_star(layers_of(table), centre)[0] for centre in centres]
    assert max(masses) == pytest.approx(found.mass[0, -1], rel=1e-5)
    assert np.argmax(masses) == 1


def test_twins_can_be_left_out():
    eos = POLYTROPE.build(named_table("SLY4"), PAPER_TESTS["test3"])
    assert set(solve(eos).branch[0]) == {0, 1}
    assert set(solve(eos, unstable=True).branch[0]) == {-1, 0, 1}
    first = solve(eos, twins=False)
    assert set(first.branch[0]) == {0}
    assert first.mass[0, -1] == pytest.approx(1.601, abs=1e-3)


def test_a_bad_row_spoils_only_itself_on_any_number_of_threads():
    eos = drawn("polytrope", 400)
    clean = solve(eos)
    energy = eos.energy.copy()
    energy[3, 400], energy[200] = np.nan, energy[200, ::-1]
    found = solve(Eos(eos.log_pressure, energy), jobs=2)
    bad = np.isin(np.arange(len(eos)), [3, 200])
    assert np.all(found.status[bad] == status.UNPHYSICAL)
    assert np.isnan(found.mass[bad]).all()
    assert np.array_equal(found.mass[~bad], clean.mass[~bad])


STEPS = st.sampled_from([0, 1e-12, 1e-6, 0.01, 0.3, 1, 3, 10])


@given(
    st.floats(-40, -5),
    st.floats(-25, -3),
    st.lists(st.tuples(STEPS, STEPS), min_size=2, max_size=40),
)
def test_any_rising_table_ends_with_a_verdict(log_pressure, log_energy, steps):
    pressure, energy = np.exp(np.cumsum([(log_pressure, log_energy), *steps], axis=0)).T
    found = solve(Table(pressure, energy).eos)
    if found.has_stars[0]:
        assert np.all(found.mass * SOLAR_MASS_KM / found.radius < 4 / 9)
        assert np.all(found.k2 > 0)
    else:
        assert found.status[0] in status.REASONS
        assert np.isnan(found.mass).all()


def test_a_single_curve_reports_its_trouble():
    table = named_table("SLY4")
    with pytest.raises(GwradiusError, match="no stable star is heavy enough"):
        solve_curve(Table(table.pressure[:72], table.energy[:72]).eos, name="short")
    cut = solve_curve(Table(table.pressure[:80], table.energy[:80]).eos, name="short")
    assert "still rises" in cut.notes[0]
    with pytest.raises(GwradiusError, match="20 to 1000 stars"):
        solve(table.eos, stars=5)


@pytest.mark.slow
def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "module.py").write_text(
        "from gwradius.tov.jit import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
    )
    blocked = str(tmp_path / "__pycache__" / "cache")
    for cache in (blocked, str(tmp_path / "user")):
        environment = os.environ | {"XDG_CACHE_HOME": cache, "HOME": cache, "NUMBA_CACHE_DIR": ""}
        code = "import module; assert module.twice(2) == 4"
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    assert list((tmp_path / "user").rglob("*.nbc"))
