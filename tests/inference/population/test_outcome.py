"""Catalogues through `gwradius.infer`."""

from dataclasses import replace

import numpy as np
import pytest

import gwradius as gr
from gwradius import binary
from gwradius.inference.population import outcome
from gwradius.inference.population.choice import Choice

pytestmark = pytest.mark.filterwarnings("ignore:The effective size")
GAUSSIAN = "gaussian:low=1,high=2,pairing=0"
QUICK = {"samples": 200, "named_eos": (), "disk": False}


def holds(result, name, truth):
    low, high = np.quantile(result[name], [0.005, 0.995])
    return low < truth < high


@pytest.fixture(scope="module")
def curves(bank):
    return bank.select(np.flatnonzero((bank.radius_1p4 > 10.5) & (bank.radius_1p4 < 13))[:300])


@pytest.fixture(scope="module")
def result(survey, curves):
    return gr.infer(survey[:16], eos_prior=curves, population=GAUSSIAN, samples=600, disk=False)


def test_the_curve_and_the_population_are_found(result, survey):
    assert holds(result, "lambda_1p4", survey.curve.lambda_1p4)
    assert holds(result, "mean_mass", 1.4)
    assert holds(result, "mass_spread", 0.12)
    assert np.std(result["mean_mass"]) < 0.04


def test_each_event_gains_from_the_population(result, survey):
    truth = survey.truths["mass_1_source"][:16]
    alone = [np.median(post["mass_1_source"]) for post in survey[:16]]
    together = result.event_table()["mass_1_source"]
    assert np.std(together - truth) < 0.8 * np.std(alone - truth)
    event = result[0]
    np.testing.assert_allclose(
        event["radius_2"][:5], np.diag(result.radius(event["mass_2_source"][:5])), rtol=1e-3
    )


def test_the_summary_is_short_and_names_the_population(result):
    text = str(result)
    assert len(text.splitlines()) < 70
    assert all(words in text for words in ("Population: gaussian", "mean_mass", "Monte Carlo"))


def test_named_and_own_curves_are_still_ranked(result):
    factors = {each.eos: each.ln_bayes_factor for each in result.inference_record().bayes_factors}
    assert max(factors, key=factors.get) in ("SLy4", "APR")
    assert factors["NL3"] < -10
    assert result.ranking["probability"].sum() == pytest.approx(1)
    assert result.ranking["probability"] @ result.ranking["radius_1p4"] == pytest.approx(
        np.mean(result["radius_1p4"]), abs=0.02
    )


def test_a_saved_result_keeps_its_population(result, tmp_path):
    gr.write(result, tmp_path / "result.h5")
    saved = gr.read_all(tmp_path / "result.h5")
    assert saved[0].inference_record().population == result.inference_record().population
    np.testing.assert_array_equal(saved[3]["mean_mass"], result["mean_mass"])
    axes = gr.plot.mass_distribution(tmp_path / "result.h5").axes[0]
    mass, median = axes.lines[0].get_data()
    assert np.sum(np.gradient(mass) * median) == pytest.approx(1, abs=0.1)
    assert mass[np.argmax(median)] == pytest.approx(1.4, abs=0.08)


def test_black_holes_do_not_move_the_stars_masses(survey, curves):
    """Three runs that fixed the hole's Lambda to zero, and three that did not know of it."""
    shape, rng = "gaussian:mean=1.4,sigma=0.12", np.random.default_rng(0)
    known = gr.simulate("SLy4", 3, black_holes=1, population=shape, snr=150, samples=500, seed=4)
    unknown = []
    for masses in ((3.8, 1.3), (4.5, 1.4), (5.2, 1.5)):
        columns = [
            *rng.normal(masses, (0.2, 0.05), (40_000, 2)).T,
            *rng.uniform(0, 3000, (2, 40_000)),
        ]
        kept = rng.random(40_000) < np.exp(-0.5 * (binary.lambda_tilde(*columns) / 150) ** 2)
        names = ("mass_1_source", "mass_2_source", "lambda_1", "lambda_2")
        unknown.append({name: values[kept] for name, values in zip(names, columns, strict=True)})
    found = gr.infer(
        [*survey[:6], *known, *unknown],
        eos_prior=curves,
        population=GAUSSIAN,
        sampling_prior=[None] * 9 + ["flat"] * 3,
        **QUICK,
    )
    assert holds(found, "mean_mass", 1.4)
    assert np.median(found["mass_spread"]) < 0.2
    assert holds(found, "hole_fraction", 3 / 9)
    assert all(np.isnan(found[place]["radius_1"]).all() for place in range(6, 12))


@pytest.mark.parametrize(("error", "is_withheld"), [(0.6, False), (1.5, True)])
def test_too_few_samples_are_reported(survey, curves, monkeypatch, error, is_withheld):
    real = outcome.Review.of
    monkeypatch.setattr(
        outcome.Review, "of", lambda *given: replace(real(*given), sampling_error=error)
    )
    with pytest.warns(gr.GwradiusWarning, match="too few samples"):
        found = gr.infer(survey[:2], eos_prior=curves, population=GAUSSIAN, **QUICK)
    assert bool(found.inference_record().withheld) == is_withheld


def test_the_monte_carlo_error_grows_with_the_events(result, survey, curves):
    few = gr.infer(survey[:4], eos_prior=curves, population=GAUSSIAN, **QUICK)
    small, large = (each.inference_record().population for each in (few, result))
    assert large.log_likelihood_error / small.log_likelihood_error == pytest.approx(2, rel=0.35)


def test_a_few_events_or_none_keep_their_own_priors(survey, curves):
    for events, population in ((survey[:4], "auto"), (survey[:6], "none")):
        found = gr.infer(events, eos_prior=curves, population=population, **QUICK)
        assert found.inference_record().population is None
    with pytest.raises(gr.GwradiusError, match="has no population"):
        gr.plot.mass_distribution(found)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("normal", "auto", 0), "needs one of"),
        (("gaussian:centre=1.4", "auto", 0), "takes mean, sigma"),
        (("gaussian:sigma=-1", "auto", 0), "sigma"),
        (("none", "auto", 2.7), "has none"),
        (("auto", "missing.h5", 0), "neither a file"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(gr.GwradiusError, match=cause):
        Choice.of(*options)


@pytest.mark.slow
def test_the_defaults_hold_the_truth_of_a_pooled_catalogue():
    survey = gr.simulate("BSk21", 150, detector="ET", population="two-gaussians", samples=500)
    found = gr.infer(list(survey), samples=1000, disk=False)
    assert found.inference_record().population.shape == "flexible"
    assert not found.inference_record().withheld
    assert holds(found, "radius_1p4", survey.curve.radius_1p4)
    assert holds(found, "lambda_1p4", survey.curve.lambda_1p4)
