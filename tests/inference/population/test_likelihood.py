"""The summed likelihood, against quadrature of events whose likelihood is known."""

from dataclasses import replace

import numpy as np
import pytest

import gwradius as gr
from gwradius import binary
from gwradius.inference.population.catalogue import Catalogue
from gwradius.inference.population.guide import Guide
from gwradius.inference.population.kernel import MASSES
from gwradius.inference.population.likelihood import PopulationLikelihood
from gwradius.inference.population.model import Model, of_all_stars
from gwradius.inference.population.pooled import Pool, best_state
from gwradius.inference.population.selection import Selection, by_loudness, no_selection

pytestmark = pytest.mark.filterwarnings("ignore::gwradius.GwradiusWarning")


def known_likelihood(mass_1, mass_2, tilde):
    chirp = np.log(binary.chirp_mass(mass_1, mass_2) / 1.2) / 0.06
    return np.exp(
        -0.5 * (chirp**2 + ((1 - mass_2 / mass_1) / 0.1) ** 2 + ((tilde - 500) / 150) ** 2)
    )


def known_samples():
    """Drawn by rejection, under a prior that is flat in both masses and both Lambdas."""
    rng = np.random.default_rng(0)
    mass_2, mass_1 = np.sort(rng.uniform(0.95, 2.0, (2, 1_500_000)), axis=0)
    tides = rng.uniform(0, 2500, (2, len(mass_1)))
    chance = known_likelihood(mass_1, mass_2, binary.lambda_tilde(mass_1, mass_2, *tides))
    columns = np.array([mass_1, mass_2, *tides])[:, rng.random(len(chance)) < chance]
    return dict(
        zip(("mass_1_source", "mass_2_source", "lambda_1", "lambda_2"), columns, strict=True)
    )


def by_quadrature(curve, mean, sigma, pairing, power):
    grid = np.linspace(1.0, 1.9, 181)
    lighter, heavier = np.array(np.meshgrid(grid, grid)).reshape(2, -1)
    density = np.exp(-0.5 * ((heavier - mean) ** 2 + (lighter - mean) ** 2) / sigma**2)
    density *= (lighter / heavier) ** pairing * np.heaviside(heavier - lighter, 0.5)
    tides = np.meshgrid(*[curve.at_mass(grid)[1][0]] * 2)
    tilde = binary.lambda_tilde(heavier, lighter, tides[1].ravel(), tides[0].ravel())
    detected = density @ binary.chirp_mass(heavier, lighter) ** power
    return np.log(density @ known_likelihood(heavier, lighter, tilde) / detected)


@pytest.mark.parametrize("power", [0, 2.5])
def test_an_event_matches_quadrature_on_any_curve_and_population(fit, bank, power):
    rng = np.random.default_rng(1)
    curves = bank.select(np.flatnonzero((bank.lambda_1p4 > 250) & (bank.lambda_1p4 < 900))[:25])
    drawn = {
        "mean": rng.uniform(1.25, 1.55, 25),
        "sigma": rng.uniform(0.07, 0.3, 25),
        "pairing": rng.uniform(0, 6, 25),
    }
    flat = no_selection().log_volume
    selection = Selection(power * np.linspace(np.log(0.4), np.log(12.0), len(flat)), "a power")
    model = Model("gaussian", {"low": 1.0, "high": 1.9}, 0.8, selection)
    catalogue = Catalogue.of(fit(known_samples(), sampling_prior="flat"), selection, 0)
    parameters = {f"population_{name}": values for name, values in drawn.items()}
    parameters["population_log_holes"] = np.full(25, -20.0)

    found = PopulationLikelihood.of(catalogue, model, 1)(replace(curves, parameters=parameters))
    exact = [
        by_quadrature(curves.select([i]), *values, power)
        for i, values in enumerate(zip(*drawn.values(), strict=True))
    ]
    assert np.ptp(exact) > 1.5
    assert np.ptp(found - exact) < 0.15


def test_pairing_reshapes_the_masses_of_all_stars():
    rng = np.random.default_rng(2)
    light, heavy = np.sort(np.exp(rng.uniform(0, np.log(2), (2, 400_000))), axis=0)
    weights = (light / heavy) ** 6
    star = ((MASSES > 1) & (MASSES < 2)) / MASSES
    density = of_all_stars(star[None], np.array([6.0]))[0]
    spread = np.sqrt(np.cov(np.append(light, heavy), aweights=np.tile(weights, 2)))
    assert np.sqrt(np.cov(MASSES, aweights=density * MASSES, ddof=0)) == pytest.approx(
        spread, rel=0.02
    )


@pytest.fixture(scope="module")
def fitted(members):
    selection = by_loudness(members, 0)
    catalogue, model = Catalogue.of(members, selection, 0), Model("flexible", {}, 0.8, selection)
    return catalogue, model, *best_state(catalogue, model, 1)[:2]


def test_the_search_finds_the_true_curve(fitted):
    found = np.interp(1.4, MASSES, fitted[2].lambdas[0]) / 1.4**6
    assert found == pytest.approx(gr.eos_curve("SLy4").lambda_1p4, rel=0.25)


def test_the_pooled_sum_follows_the_full_one(fitted):
    catalogue, model, centre, _ = fitted
    events = np.arange(len(catalogue))
    pool = Pool.about(centre, events, catalogue, model, 1)
    # Out to two standard deviations.
    factors = np.array([0.93, 0.97, 1, 1.03, 1.07])[:, None]
    same = centre._make(np.repeat(values, len(factors), axis=0) for values in centre)
    states = same._replace(lambdas=same.lambdas * factors)
    full = catalogue.log_likelihoods(events, model.tables(*states)).sum(axis=0)
    assert np.ptp(full) > 1
    # The curvature comes from the scatter of 40 scores, which is good to about a fifth.
    assert np.ptp(pool.log_likelihood(states) - full) < 0.4 * np.ptp(full)
    assert pool.log_likelihood(centre)[0] == pytest.approx(full[2], abs=0.001)


def test_the_guide_leaves_the_prior_as_it_is(bank):
    """Draws from it, weighted with its ratio, are flat."""
    model, rng = (
        Model("flat", {"low": 1.0, "high": 2.0}, 0.8, no_selection()),
        np.random.default_rng(3),
    )
    guide = Guide(model, np.array([0.4, -0.3]), np.array([[1.3, 0], [0.5, 1.2]]))
    drawn = model.parameters(rng.standard_normal((40_000, 2)))
    placed, log_ratio = guide.placed(replace(bank.select(np.zeros(40_000, int)), parameters=drawn))
    pairing = placed.parameters["population_pairing"]
    assert np.exp(log_ratio).mean() == pytest.approx(1, abs=0.02)
    assert np.average(pairing < 2, weights=np.exp(log_ratio)) == pytest.approx(0.25, abs=0.01)
    assert np.mean(pairing < 2) < 0.22
