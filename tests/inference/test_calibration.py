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
def test_a_pp_test_of_200_events(calibration):
    values = calibration.ranks(200, seed=2)["radius_1p4"]
    assert stats.kstest(values, "uniform").pvalue > 0.01
    assert np.mean(np.abs(values - 0.5) < 0.45) == pytest.approx(0.9, abs=0.055)


@pytest.mark.slow
def test_100_events_recover_the_radius(calibration):
    truth = eos_curve("SLy4")
    result = gr.infer(calibration.observe(truth, np.random.default_rng(1), 100))
    low, high = np.quantile(result["radius_1p4"], [0.05, 0.95])
    assert low < truth.radius_1p4 < high < low + 0.5
    assert result.effective_size >= 1000
