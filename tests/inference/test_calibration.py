"""Simulated mergers with a known equation of state; see examples/infer_calibration.py."""

import numpy as np
import pytest
from scipy import stats

import gwradius as gr
from gwradius.io.eos_tables import eos_curve


def test_a_small_pp_test(calibration):
    for values in calibration.ranks(20, snr=(10, 40), eos_prior="spectral").values():
        assert stats.kstest(values, "uniform").pvalue > 0.01


@pytest.mark.slow
def test_a_pp_test_of_400_events(calibration):
    values = np.array([calibration.ranks(200, seed=seed)["radius_1p4"] for seed in (2, 3)])
    assert all(stats.kstest(half, "uniform").pvalue > 0.01 for half in values)
    assert np.mean(np.abs(values - 0.5) < 0.45) == pytest.approx(0.9, abs=0.039)


@pytest.mark.slow
@pytest.mark.parametrize(("population", "size"), [("none", 1000), ("auto", 300)])
def test_100_events_recover_the_radius(calibration, population, size):
    truth = eos_curve("SLy4")
    events = calibration.observe(truth, np.random.default_rng(1), 100)
    result = gr.infer(events, population=population)
    low, high = np.quantile(result["radius_1p4"], [0.05, 0.95])
    assert low < truth.radius_1p4 < high < low + 0.5
    assert result.effective_size >= size
