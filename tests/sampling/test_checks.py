"""A prior that no file states is taken for flat only if the samples bear that out."""

from dataclasses import replace

import numpy as np
import pytest

import gwradius as gr
from gwradius import binary

MASSES = ("mass_1_source", "mass_2_source")


def prior_of(samples, **options):
    return gr.convert(samples, disk=False, **options).record.sampling_prior


def posterior(draw, centre=350, width=200, size=3000):
    """Sample a likelihood in Lambda-tilde by rejection, from a prior given as a map of (0, 1)."""
    rng = np.random.default_rng(0)
    masses = binary.component_masses(1.186, rng.uniform(0.7, 1, 400_000))
    tides = np.broadcast_arrays(*draw(*rng.random((2, 400_000))))
    tilde = binary.lambda_tilde(*masses, *tides)
    rows = np.flatnonzero(rng.random(400_000) < np.exp(-0.5 * ((tilde - centre) / width) ** 2))
    columns = zip((*MASSES, "lambda_1", "lambda_2"), (*masses, *tides), strict=True)
    return {name: values[rows[:size]] for name, values in columns}


def both(function):
    return lambda one, two: (function(one), function(two))


FLAT = both(lambda u: 5000 * u)


@pytest.mark.parametrize(
    ("draw", "sign"),
    [
        (both(lambda u: 5000**u), "not flat"),
        (both(lambda u: 10 * 500**u), "not flat"),
        (both(lambda u: 100 * 50**u), "abruptly|not flat"),
        (both(lambda u: 40 * (1 + u) ** 6), "abruptly|not flat"),  # Flat in radius.
        (both(lambda u: 2000 * u**0.5), "not flat"),  # Rising as Lambda_1 Lambda_2.
        (lambda one, two: (5000 * one, 5000**two), "not flat"),
        (lambda one, two: (0.0, 5000**two), "crowd towards zero"),
        (lambda one, two: (0.0, 10 * 500**two), "crowd towards zero"),
        (both(lambda u: 200 + 4800 * u), "begin abruptly at a Lambda of 200"),
        (both(lambda u: 600 * u), "end abruptly at a Lambda of 600"),
    ],
)
def test_other_priors_are_noticed(draw, sign):
    samples = posterior(draw)
    assert gr.summarize(samples).verdict is None
    with pytest.raises(gr.GwradiusError, match=f"({sign}).*'flat'.*'flat-tilde'.*FILE"):
        gr.convert(samples, flat_radius_prior=True)
    assert prior_of(samples, sampling_prior="flat").source == "stated"


def test_a_stated_prior_gives_the_answer_of_the_flat_run(tmp_path):
    lines = [f"lambda_{star} = LogUniform(minimum=1, maximum=5000)\n" for star in "12"]
    (tmp_path / "run.prior").write_text("".join(lines))
    logarithmic = posterior(both(lambda u: 5000**u), 500, 150, 20_000)
    stated = gr.summarize(gr.convert(logarithmic, sampling_prior=tmp_path / "run.prior"))
    flat = gr.summarize(posterior(FLAT, 500, 150, 20_000))
    name = "radius_common"
    assert stated.intervals[name].median == pytest.approx(flat.intervals[name].median, abs=0.06)


@pytest.mark.parametrize("top", [1500, 3000])
def test_an_edge_that_hides_nothing_is_taken_for_the_end_of_the_prior(top):
    prior = prior_of(posterior(both(lambda u: top * u), top / 2.5, top / 12))
    assert prior.source == "assumed"
    assert prior.priors["lambda_2"].arguments["maximum"] == pytest.approx(top, rel=0.01)


def test_lambda_tilde_alone_cannot_show_its_prior(run, tmp_path):
    samples = posterior(FLAT)
    tilde = {name: samples[name] for name in MASSES}
    tilde["lambda_tilde"] = binary.lambda_tilde(*samples.values())
    gr.write(tilde, tmp_path / "a.csv")
    assert "No result can be stated" in run("convert", tmp_path / "a.csv").stdout
    assert "--sampling-prior flat-tilde" in run("infer", tmp_path / "a.csv", status=2).stderr
    assert gr.summarize(gr.convert(tilde, sampling_prior="flat")).verdict == "upper limit"


@pytest.mark.parametrize("name", ["log_prior", "logPrior", "lnprior"])
def test_a_column_of_the_prior_shows_what_the_samples_cannot(name):
    samples = posterior(both(lambda u: -400 * np.log(u)))
    rest = np.random.default_rng(1).normal(0, 1, 3000) + 5 * samples["mass_1_source"]
    assert prior_of(samples | {name: rest}).source == "assumed"
    of_tides = -(samples["lambda_1"] + samples["lambda_2"]) / 400
    assert "ln(prior)" in prior_of(samples | {name: rest + of_tides}).doubt


@pytest.mark.parametrize(("power", "source"), [(1, "draws"), (2, "unknown")])
def test_so_do_the_file_s_draws_from_it(power, source):
    draws = {"lambda_2": 5000 * np.random.default_rng(2).random(1000) ** power}
    assert prior_of(gr.Posterior(posterior(FLAT), prior_samples=draws)).source == source


@pytest.mark.parametrize("snr", [(8, 30), (30, 300), (300, 2000)])
@pytest.mark.parametrize("size", [300, 5000])
def test_simulated_events_pass_without_their_stored_priors(snr, size):
    events = gr.simulate("SLy4", 25, snr=snr, black_holes=0.3, samples=size, seed=size)
    assert {prior_of(replace(post, priors={})).source for post in events} == {"assumed"}


@pytest.mark.parametrize(
    "name",
    [
        "GW170817_GWTC-1.hdf5",
        "GW190425_lowspin.npz",
        "GW230529_nsbh.npz",
        "lalinference_GW170817.dat",
        "low_spin_PhenomPNRT_posterior_samples.dat",
    ],
)
def test_the_collaborations_files_pass(data, name):
    for post in gr.read_all(data / "posteriors" / name):
        assert prior_of(replace(post, prior_samples={})).source == "assumed"
