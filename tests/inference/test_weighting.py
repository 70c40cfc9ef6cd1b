"""Sampling real families, against plain weighting of a large bank."""

import numpy as np
import pytest
from scipy import stats

import gwradius as gr
from gwradius.stats.intervals import quantiles

LEVELS = [0.05, 0.5, 0.95]
QUICK = {"named_eos": (), "samples": 3000}


def tides(width):
    def log_likelihood(bank):
        return -0.5 * (np.log(bank.lambda_1p4 / 400) / width) ** 2

    return gr.Constraint("tides", log_likelihood, lightest=1.4, uses_matter=False)


@pytest.mark.parametrize(
    "name", ["flexible", *(pytest.param(n, marks=pytest.mark.slow) for n in ("spectral", "mixed"))]
)
def test_chains_give_the_answer_of_a_large_bank(name):
    large = gr.draw_bank(gr.load_eos_prior(name), 8000, seed=2, min_max_mass=1.97, jobs=2)
    weights = np.exp(tides(0.1).log_likelihood(large))
    result = gr.infer(constraints=tides(0.1), eos_prior=name, bank_size=2000, **QUICK)
    assert result.inference_record().curves > 2000
    assert result.effective_size >= 1000
    assert result.log_evidence == pytest.approx(np.log(weights.mean()), abs=0.2)
    for column, tolerance in (("radius_1p4", 0.07), ("max_mass", 0.05)):
        theirs = quantiles(getattr(large, column), LEVELS, weights)
        np.testing.assert_allclose(np.quantile(result[column], LEVELS), theirs, atol=tolerance)


def test_a_posterior_that_the_bank_barely_touches_is_resolved():
    result = gr.infer(constraints=tides(0.005), eos_prior="spectral", bank_size=2000, **QUICK)
    assert result.effective_size >= 1000
    points = np.log(np.quantile(result["lambda_1p4"], LEVELS) / 400) / 0.005
    np.testing.assert_allclose(points, [-1.645, 0, 1.645], atol=0.2)


def test_a_constraints_own_parameter_is_sampled_with_the_curves(bank):
    def log_likelihood(curves):
        return -0.5 * ((curves.radius_1p4 + curves.parameters["shift"] - 12) / 0.05) ** 2

    constraint = gr.Constraint("shifted", log_likelihood, parameters={"shift": (-0.5, 1.0)})
    result = gr.infer(constraints=constraint, eos_prior=bank, **QUICK)
    inside = bank.radius_1p4[(bank.radius_1p4 > 11) & (bank.radius_1p4 < 12.5)]
    assert stats.ks_2samp(result["radius_1p4"], inside).statistic < 0.06
    assert np.std(result["radius_1p4"] + result["shift"]) == pytest.approx(0.05, rel=0.1)
    assert "shift" in str(result)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda bank: 0.0, "one log-likelihood for each curve"),
        (lambda bank: bank.max_mass > 2, "bool values"),
        (lambda bank: bank.at_mass(2.3)[0][:, 0], "NaN or"),
        (lambda bank: np.full(len(bank), -np.inf), "rule out all"),
    ],
)
def test_a_faulty_function_is_named(bank, function, message):
    with pytest.raises(gr.GwradiusError, match=message):
        gr.infer(constraints=function, eos_prior=bank, **QUICK)
