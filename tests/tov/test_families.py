"""Each family, rebuilt from its definition and solved by the independent solver."""

import numpy as np
import pytest

from gwradius.io.eos_priors import load_eos_prior
from gwradius.io.eos_tables import eos_curve
from gwradius.io.eos_tables.installed import named_table
from gwradius.tov import status
from gwradius.tov.families import PAPER_TESTS, POLYTROPE, SPECTRAL, SPECTRAL_SPAN
from gwradius.tov.solver import solve
from gwradius.tov.units import DYN_PER_CM2, MEV_PER_FM3, PER_M2


class Matter:
    """Layers piled on a crust, keeping track of the top."""

    def __init__(self, layers, crust, density=None, pressure=None):
        self.n, self.p = density, pressure or float(np.exp(crust.log_pressure_at(density)))
        self.layers = [layer for layer in layers if layer[0] < self.p]
        self.e = self.layers[-1][1](self.p)[0]

    def polytrope(self, gamma, density):
        p0, rest = self.p, self.e - self.p / (gamma - 1)

        def matter(p):
            e = rest * (p / p0) ** (1 / gamma) + p / (gamma - 1)
            return e, (e + p) / (gamma * p)

        self.layers.append((p0, matter))
        self.p, self.n = p0 * (density / self.n) ** gamma, density
        self.e = matter(self.p)[0]

    def jump(self, size):
        self.e, self.n = (self.e + self.p) * (1 + size) - self.p, self.n * (1 + size)

    def sound(self, first, last, end):
        p0, e0, slope = self.p, self.e, (last - first) / (end - self.e)

        def matter(p):
            speed = np.sqrt(max(first**2 + 2 * slope * (p - p0), 1e-9))
            return e0 + 2 * (p - p0) / (first + speed), 1 / speed

        self.layers.append((p0, matter))
        self.p, self.e = p0 + (first + last) / 2 * (end - e0), end


def polytropes(layers, crust, v):
    matter = Matter(layers, crust, v["density_1"])
    matter.polytrope(v["gamma_1"], v["density_2"])
    matter.jump(v["jump_2"])
    matter.polytrope(v["gamma_2"], v["density_3"])
    matter.jump(v["jump_3"])
    matter.polytrope(v["gamma_3"], 10)
    return matter.layers


def sound_speed(layers, crust, v):
    matter = Matter(layers, crust, v["crust_density"])
    matter.polytrope(v["band_gamma"], v["band_density"])
    speed, start = 1 / matter.layers[-1][1](matter.p)[1], matter.e
    for k, place in enumerate(sorted(v[f"knot_{k}"] for k in range(1, 6)), 1):
        end = start + place * (2000 * MEV_PER_FM3 - start)
        matter.sound(speed, speed := v[f"sound_speed_{k}"] ** 2, end)
    matter.sound(speed, speed, 1)
    return matter.layers


def hybrid(layers, crust, v):
    matter = Matter(layers, crust, v["crust_density"])
    matter.polytrope(v["band_gamma"], v["band_density"])
    matter.polytrope(v["gamma"], v["transition_density"])
    matter.jump(v["jump"])
    matter.sound(v["quark_sound_speed"] ** 2, v["quark_sound_speed"] ** 2, 1)
    return matter.layers


def spectral(layers, crust, v):
    from scipy.integrate import solve_ivp

    matter = Matter(layers, crust, pressure=4.43784199e-13 * PER_M2)
    p0, log_index = matter.p, np.polynomial.Polynomial([v[f"gamma_{k}"] for k in range(4)])

    def rise(x, e):
        return (e + p0 * np.exp(x)) * np.exp(-log_index(x))

    options = {"method": "DOP853", "rtol": 1e-11, "atol": 0, "dense_output": True}
    energy = solve_ivp(rise, (0, SPECTRAL_SPAN), [matter.e], **options).sol

    def core(p):
        e = energy(np.log(p / p0))[0]
        return e, rise(np.log(p / p0), e) / p

    return [*matter.layers, (p0, core)]


REBUILT = {
    "polytrope": polytropes,
    "spectral": spectral,
    "sound-speed": sound_speed,
    "hybrid": hybrid,
}


@pytest.mark.parametrize("curves", [2, pytest.param(25, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", REBUILT)
def test_random_members_match_the_independent_solver(name, curves, agrees, layers_of):
    part = load_eos_prior(name).components[0]
    rng = np.random.default_rng(curves)
    values, allowed = part.parameters(rng.random((600, len(part.free))))
    values = {key: column[allowed] for key, column in values.items()}
    found = solve(part.family.build(part.crust, values), twins=part.family.twins)
    rows = np.flatnonzero((found.status == status.SOLVED) & (found.mass.max(axis=1) > 1.4))
    assert len(rows) >= curves
    for row in rows[:curves]:
        member = {key: column[row] for key, column in values.items()}
        layers = REBUILT[name](layers_of(part.crust), part.crust, member)
        after_gaps = np.flatnonzero(np.diff(found.branch[row])) + 1
        agrees(found, layers, [0, rng.integers(1, 49), 49, *after_gaps], row)


def test_stars_on_both_sides_of_the_papers_jump(agrees, layers_of):
    crust, values = named_table("SLY4"), PAPER_TESTS["test3"]
    found = solve(POLYTROPE.build(crust, values), unstable=True)
    layers = polytropes(layers_of(crust), crust, {key: v[0] for key, v in values.items()})
    first = np.argmax(found.branch[0] == -1)
    agrees(found, layers, [first - 2, first, first + 2, 49])


def test_baryon_density_is_that_of_douchin_and_haensel():
    pressure = np.exp(named_table("SLY4").log_pressure_at([0.1, 0.2, 0.3])) / DYN_PER_CM2
    assert pressure == pytest.approx([9.9148e32, 6.9586e33, 2.3758e34], rel=2e-3)


@pytest.mark.parametrize("name", ["test1", "test2"])
def test_the_papers_first_two_tests(name, agrees, layers_of):
    crust, values = named_table("SLY4"), PAPER_TESTS[name]
    layers = polytropes(layers_of(crust), crust, {key: v[0] for key, v in values.items()})
    agrees(solve(POLYTROPE.build(crust, values)), layers, [12, 49])


def test_as_defined_the_first_two_tests_do_not_cross():
    # The paper has their Lambda(M) cross at 0.837 solar masses; docs/eos.md has the details.
    mass = np.linspace(0.5, 2.3, 100)
    assert np.all(eos_curve("test1").at_mass(mass)[1] > 1.5 * eos_curve("test2").at_mass(mass)[1])


def test_the_papers_third_test_has_an_unstable_branch():
    curve = eos_curve("test3")
    assert np.all(np.diff(curve.mass[curve.branch == -1]) < 0)
    assert np.sum(curve.branch == -1) >= 4
    assert curve.at_mass(1.57, "first")[0] > curve.at_mass(1.57, "last")[0] + 1


def test_spectral_form_and_bounds_are_lals():
    simulation = pytest.importorskip("lalsimulation")
    part = load_eos_prior("spectral").components[0]
    values, allowed = part.parameters(np.random.default_rng(1).random((200, 4)))
    gammas = np.column_stack(list(values.values()))
    in_bounds = SPECTRAL.allows(values)
    theirs = [lal_allows(simulation, row) for row in gammas]
    assert np.mean(in_bounds == theirs) > 0.98  # LAL stops one grid point short of the end.
    eos = SPECTRAL.build(part.crust, {key: v[allowed][:5] for key, v in values.items()})
    for row, log_pressure, energy in zip(
        gammas[allowed], eos.log_pressure, eos.energy, strict=False
    ):
        table = simulation.SimNeutronStarEOS4ParameterSpectralDecomposition(*row)
        expected = [
            simulation.SimNeutronStarEOSEnergyDensityOfPressureGeometerized(p, table) * PER_M2
            for p in np.exp(log_pressure[-240:-40:8]) / PER_M2
        ]
        # Beyond these densities, which no star reaches, LAL's ten-point quadrature drifts.
        assert energy[-240:-40:8] == pytest.approx(expected, rel=1e-4)


def lal_allows(simulation, gammas):
    try:
        return simulation.SimNeutronStarEOS4ParamSDGammaCheck(*gammas) == 0
    except RuntimeError:
        return False


def test_spectral_draws_are_uniform_on_the_allowed_part_of_the_box():
    from scipy.stats import ks_2samp

    part, rng = load_eos_prior("spectral").components[0], np.random.default_rng(2)
    plain = {key: rng.uniform(*ends, 400_000) for key, ends in part.ranges.items()}
    kept = SPECTRAL.allows(plain)
    values, allowed = part.parameters(rng.random((5000, 4)))
    for key in plain:
        assert ks_2samp(plain[key][kept], values[key][allowed]).pvalue > 0.01
