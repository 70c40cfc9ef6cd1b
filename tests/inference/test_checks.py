"""A family that does not fit is caught, and one that fits is not."""

import numpy as np
import pytest

import gwradius as gr
from gwradius.inference.checks import disagreement
from gwradius.inference.constraints.constraint import measured
from gwradius.inference.events.catalogue import each_event
from gwradius.record import Settings
from gwradius.tov.bank import Bank


def constraints(curve, count, snr):
    population = "flat:low=1.2,high=1.8"
    events = gr.simulate(curve, count, snr=snr, population=population, mass_error=0, samples=1000)
    return [measured(e.label, e.likelihood) for e in each_event(list(events), Settings())]


def test_a_smooth_curve_is_refused_by_twin_stars_and_the_true_one_is_not():
    events = constraints("test3", 10, 150)
    true, smooth = (Bank.from_curves([gr.eos_curve(n)]).star_table for n in ("test3", "BSk21"))
    assert disagreement(events, true, "mine") is None
    found = disagreement(events, smooth, "mine")
    assert "sigma smaller" in found
    assert "step near 1.5" in found or "step near 1.6" in found


@pytest.mark.slow
def test_forty_loud_twin_events_get_no_interval_under_the_spectral_prior():
    events = list(gr.simulate("test3", 40, snr=(100, 300), samples=1000))
    with pytest.warns(gr.GwradiusWarning, match="do not fit the data"):
        result = gr.infer(events, eos_prior="spectral", bank_size=5000, disk=False)
    assert "No interval is quoted" in str(result)


def test_the_measurement_in_conflict_is_named_and_no_interval_is_given(toy):
    events = {
        "soft": toy(300, 25).samples(500, top=2000),
        "stiff": toy(800, 150).samples(500, top=3000, seed=1),
        "stiffer": toy(900, 100).samples(500, top=3000, seed=2),
    }
    posts = [gr.Posterior(samples, label) for label, samples in events.items()]
    with pytest.warns(gr.GwradiusWarning, match=r"stiffer \(\d.\d sigma larger\)"):
        result = gr.infer(posts, eos_prior="spectral", bank_size=2000, allow_duplicates=True)
    text = str(result)
    assert "No interval is quoted" in text
    assert "posterior" not in text
    assert "ln evidence" in text
    assert np.isnan(result.summary().intervals["radius_1p4"].median)
    assert np.isnan(gr.summarize(result[0]).intervals["radius_1"].median)
    with pytest.raises(gr.GwradiusError, match="no band"):
        gr.plot.mass_radius_band(result)
