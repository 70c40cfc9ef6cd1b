"""The Gaussian-process family, and the metamodel."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import gwradius as gr
from gwradius.io.eos_tables.installed import named_table
from gwradius.tov import eos, metamodel
from gwradius.tov.draws import masses_at_lambda
from gwradius.tov.matter import DENSITIES, Matter
from gwradius.tov.solver import solve


@pytest.fixture(scope="module")
def prior():
    return gr.load_eos_prior("flexible")


@pytest.fixture(scope="module")
def bank(prior):
    return gr.draw_bank(prior, 2000, seed=4, min_max_mass=1.97)


def test_a_profile_of_the_sound_speed_matches_scipy():
    def speed(density):
        return 0.01 + 0.8 * np.sin(density) ** 2

    crust, ends = named_table("SLY4").coarse_crust(0.08, 1), np.geomspace(0.08, 1.2, 61)[None]
    speeds = speed(ends[:, :-1]), speed(np.sqrt(ends[:, 1:] * ends[:, :-1])), speed(ends[:, 1:])
    piece = eos.sound_speed_profile(crust, ends, speeds)
    start = [np.exp(crust.log_pressure[0, -1]), crust.energy[0, -1]]
    expected = solve_ivp(
        lambda n, y: y.sum() / n * np.array([speed(n), 1]), (0.08, 1.2), start, rtol=1e-10, atol=0
    ).y[:, -1]
    assert [np.exp(piece.log_pressure[0, -1]), piece.energy[0, -1]] == pytest.approx(expected, 1e-6)


def test_the_coarse_crust_gives_the_radius_of_the_table():
    table = named_table("SLY4")
    coarse = table.coarse_crust(0.076, 1)
    radii = [
        solve(eos.join(crust, eos.polytrope(crust, 3.0, -5.0))).radius[0, 20]
        for crust in (coarse, table.below(coarse.top[0][0]))
    ]
    assert radii[0] == pytest.approx(radii[1], abs=0.005)


def test_the_radius_is_about_flat(bank):
    counts = np.histogram(bank.radius_1p4, np.arange(9, 17))[0] / len(bank) * 7
    assert counts[0] > 0.3
    assert np.all((counts[1:] > 0.7) & (counts[1:] < 1.35))
    assert 0.05 < bank.has_twins.mean() < 0.2


def test_matter_is_causal_and_jumps_at_the_stated_pressure(prior, bank):
    matter, values = prior.matter(bank.unit), prior.parameters(bank.unit)
    speed = matter.sound_speed_squared(np.geomspace(0.02, 1.9, 200))
    assert -1e-4 < speed.min() < speed.max() < 1.001
    rows = np.flatnonzero((values["transition_pressure"] < 200) & (values["jump"] > 0.2))
    low, high = (
        matter.at_pressure(values["transition_pressure"][rows] * factor, rows)[0]
        for factor in (0.99, 1.01)
    )
    assert np.median(np.abs(high / low / (1 + values["jump"][rows]) - 1)) < 0.025


def test_the_quick_mass_at_a_lambda_is_that_of_the_curve(prior, bank):
    few = bank.select(np.flatnonzero(~bank.has_twins)[:200])
    mass = masses_at_lambda(prior, few.unit, 400)
    assert np.quantile(np.abs(few.at_mass(mass[:, None])[1] / 400 - 1), 0.9) < 0.01


def test_nuclear_matter_has_the_sound_speed_of_its_energy():
    """The energy is written as in the paper, and differentiated numerically."""
    values = {"E_sat": -16, "K_sat": 230, "Q_sat": 300, "Z_sat": -500}
    values |= {"E_sym": 32, "L_sym": 60, "K_sym": -100, "Q_sym": 100, "Z_sym": -500}
    hbar_c, mass = 197.327, 938.9188
    t, c = 0.3 * hbar_c**2 / mass * (1.5 * np.pi**2 * 0.16) ** (2 / 3), np.array([1, 2, -2, 8, -56])
    a = np.array([-16, 0, 230, 300, -500]) - t * c
    s = np.array([32, 60, -100, 100, -500]) - t * (2 ** (2 / 3) - 1) * c

    def per_nucleon(n, d):
        k, x = np.arange(5), (n - 0.16) / 0.48
        u = 1 - (-3 * x) ** (5 - k) * np.exp(-(17 + 25 * d * d) * n / 0.16)
        kinetic = t / 2 * (n / 0.16) ** (2 / 3) * ((1 + d) ** (5 / 3) + (1 - d) ** (5 / 3))
        return kinetic + np.sum((a + s * d * d) * u * x**k / [1, 1, 2, 6, 24])

    for n in (0.12, 0.2, 0.32):
        symmetry, fermi = per_nucleon(n, 1) - per_nucleon(n, 0), hbar_c * np.cbrt(3 * np.pi**2 * n)
        protons = np.roots([8 * symmetry, 0, fermi, -4 * symmetry - 1.2933])[-1].real ** 3
        below, here, above = (
            m * (mass + per_nucleon(m, 1 - 2 * protons))
            + 0.75 * hbar_c * np.cbrt(3 * np.pi**2) * (protons * m) ** (4 / 3)
            for m in (n - 1e-4, n, n + 1e-4)
        )
        expected = n * (below - 2 * here + above) / 1e-8 / ((above - below) / 2e-4)
        assert metamodel.nuclear_sound_speed(values, np.array([[n]])) == pytest.approx(
            expected, 1e-4
        )


def test_the_metamodel_gives_jesters_forty_tables(data):
    with np.load(data / "nuclear" / "jester_mmcse_fine_40.npz") as file:
        theirs = {name: file[name] for name in ("n", "p", "mass")}
        values = dict(zip(file["parameter_names"].tolist(), file["parameters"].T, strict=True))
    values |= {"E_sat": np.full(40, -16.0), "n_break": values["nbreak"]}
    values |= {f"node_{k + 1}": values[f"n_CSE_{k}_u"] for k in range(8)}
    values |= {f"cs2_{k + 1}": values[f"cs2_CSE_{k}"] for k in range(9)}
    built, density = metamodel.build(named_table("SLY4"), values), DENSITIES[DENSITIES > 0.16][:120]
    expected = [np.interp(density, n, p) for n, p in zip(theirs["n"], theirs["p"], strict=True)]
    assert Matter.from_eos(built).pressure(density) == pytest.approx(np.array(expected), rel=0.01)
    assert solve(built).mass.max(axis=1) == pytest.approx(np.nanmax(theirs["mass"], 1), abs=0.005)
