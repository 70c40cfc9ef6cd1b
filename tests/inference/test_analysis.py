from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gwradius as gr
from gwradius import binary
from gwradius.io.eos_tables.installed import named_table
from gwradius.io.posteriors.objects import as_posterior
from gwradius.io.xray import XraySamples
from gwradius.record import Prior
from gwradius.stats.intervals import quantiles

LEVELS = [0.05, 0.5, 0.95]
pytestmark = pytest.mark.filterwarnings(
    "ignore:The effective size is only", "ignore:.*same chirp mass"
)


@pytest.fixture
def infer(bank):
    return lambda events, **options: gr.infer(
        events, **{"eos_prior": bank, "named_eos": (), "samples": 2000} | options
    )


def detector(samples, redshift):
    masses = {f"mass_{i}": samples[f"mass_{i}_source"] * (1 + redshift) for i in (1, 2)}
    return masses | {name: samples[name] for name in ("lambda_1", "lambda_2")}


def test_the_result_follows_the_exact_posterior(infer, toy, bank):
    truth = toy(700, 200)
    result = infer(truth.samples(top=4000), samples=5000)
    exact = quantiles(bank.radius_1p4, LEVELS, np.exp(truth.exact(bank)))
    np.testing.assert_allclose(np.quantile(result["radius_1p4"], LEVELS), exact, atol=0.06)
    assert result[0].weights is None
    assert np.isfinite(result["disk_mass"]).all()


def test_each_row_lies_on_one_curve_shared_by_all_events(infer, toy, wide, bank):
    result = infer([wide, toy(600, 400).samples(1000, top=5000)], allow_duplicates=True)
    assert [event.label for event in result] == ["posterior_1", "posterior_2"]
    order = np.argsort(bank.radius_1p4)
    curves = bank.select(order[np.searchsorted(bank.radius_1p4[order], result["radius_1p4"])])
    for event in result:
        np.testing.assert_array_equal(event["max_mass"], curves.max_mass)
        for star in (1, 2):
            radius, tidal = curves.at_mass(event[f"mass_{star}_source"][:, None])
            np.testing.assert_allclose(event[f"radius_{star}"], radius[:, 0])
            np.testing.assert_allclose(event[f"lambda_{star}"], tidal[:, 0])
    assert result["posterior_2"] is result[1]
    with pytest.raises(gr.GwradiusError, match="its own radius_1"):
        result["radius_1"]


def test_masses_follow_a_tilted_likelihood(infer, toy):
    result = infer(toy(900, 15, slope=2500).samples(top=2500))
    ratio = result["mass_2_source"] / result["mass_1_source"]
    assert np.std(result["lambda_tilde"] - 2500 * ratio) < 25 < 100 < np.std(2500 * ratio)


def test_raw_converted_and_reweighted_samples_agree(infer, wide):
    raw = detector(wide, 0.05)
    expected = infer(pd.DataFrame(raw), redshift=0.05)["radius_1"]
    for options in ({}, {"flat_radius_prior": True}):
        converted = gr.convert(raw, redshift=0.05, **options)
        np.testing.assert_allclose(infer([converted])["radius_1"], expected)


def test_only_the_seed_changes_the_draws(wide):
    options = {"bank_size": 500, "named_eos": (), "samples": 500}
    one, two = (gr.infer(wide, jobs=jobs, **options)[0] for jobs in (1, 2))
    for name in one.columns:
        np.testing.assert_array_equal(one[name], two[name])
    assert not np.array_equal(gr.infer(wide, seed=1, **options)["radius_1"], one["radius_1"])


def test_each_event_has_its_own_redshift(infer, toy, wide):
    other = toy(600, 400).samples(1000, top=5000, seed=5)
    result = infer([detector(wide, 0.1), detector(other, 0.3)], redshift=[0.1, 0.3])
    for event in result:
        np.testing.assert_allclose(
            binary.chirp_mass(event["mass_1_source"], event["mass_2_source"]), 1.2
        )
    far = detector(other, 0.3) | {"redshift": np.full(1000, 0.3)}
    with pytest.raises(gr.GwradiusError, match="would apply to every event"):
        infer([detector(wide, 0.1), far], redshift=0.1)
    with pytest.raises(gr.GwradiusError, match="2 events but 3 values"):
        infer([wide, far], redshift=[None, None, 0.1])


def test_further_constraints_act(infer, wide):
    assert infer(wide, min_max_mass=2.2)["max_mass"].min() >= 2.2
    heavy = infer(wide, pulsars=[(2.3, 0.02)])["max_mass"]
    assert 2.25 < np.quantile(heavy, 0.01) < 2.35
    rng = np.random.default_rng(0)
    star = XraySamples("star", rng.normal(1.4, 0.02, 3000), rng.normal(13, 0.2, 3000))
    radius = infer(wide, xray=[star])["radius_1p4"]
    assert (radius.mean(), radius.std()) == pytest.approx((13, 0.2), abs=0.05)


def test_a_small_bank_of_the_users_is_warned_of_or_gets_no_interval(infer, wide, bank):
    with pytest.warns(gr.GwradiusWarning, match="too few for an interval"):
        assert "No interval is quoted" in str(infer(wide, eos_prior=bank.select(slice(20))))
    with pytest.warns(gr.GwradiusWarning, match="effective size is only"):
        infer(wide, eos_prior=bank.select(slice(800)))


def test_a_prior_that_cut_the_samples_off_is_not_extrapolated_far(infer, toy):
    cut = dict.fromkeys(("lambda_1", "lambda_2"), Prior("Uniform", {"minimum": 0, "maximum": 500}))
    with pytest.raises(gr.GwradiusError, match="beyond the sampling prior"):
        infer(replace(as_posterior(toy(900, 400).samples(top=500)), priors=cut))


def test_refusals(infer, wide):
    def scaled(factor):
        return {name: values * factor ** ("mass" in name) for name, values in wide.items()}

    cases = [
        ("no event", [], {"eos_prior": "spectral"}),
        ("counted twice", [wide, dict(wide)], {}),
        ("already a common-EOS", infer(wide), {}),
        ("lighter than the curves", scaled(0.3), {}),
        ("no neutron star", scaled(5), {}),
        ("min_max_mass=", wide, {"min_max_mass": np.nan}),
        ("samples=", wide, {"samples": 0}),
        ("pairs of mass and error", wide, {"pulsars": (2.08, 0.07)}),
        ("Did you mean spectral", wide, {"eos_prior": "spectrl"}),
        ("flat-tilde", wide, {"sampling_prior": "flatt"}),
    ]
    for message, events, options in cases:
        with pytest.raises(gr.GwradiusError, match=message):
            infer(events, **options)


def test_the_bilby_example_is_recovered_and_much_narrower(example):
    post = gr.read(example)
    result, alone = gr.infer([post], bank_size=2000), gr.convert(post)
    assert result.effective_size >= 1000
    for name in ("radius_1", "radius_2"):
        low, high = np.quantile(result[name], [0.05, 0.95])
        assert low < 12 < high
        assert 3 * (high - low) < np.ptp(np.nanquantile(alone[name], [0.05, 0.95]))


@pytest.mark.parametrize(
    ("name", "label"),
    [("GW170817_GWTC-1.hdf5", "lowSpin"), ("low_spin_PhenomPNRT_posterior_samples.dat", None)],
)
def test_gw170817_matches_the_collaboration(data, name, label):
    result = gr.infer(
        gr.read(data / "posteriors" / name, label), redshift=0.0099, eos_prior="spectral"
    )
    # Abbott et al. (2018) give 1.8 / 3.5 / 6.2 times 1e34 dyn/cm^2 at twice 2.8e14 g/cm^3.
    pressure = np.quantile(result.pressure(2 * 2.8e14 / 1.66e15), LEVELS) * 0.1602
    assert pressure == pytest.approx([1.8, 3.5, 6.2], rel=0.1)
    path = data / "p1800115" / "Parametrized-EoS_maxmass_posterior_samples.dat"
    theirs = np.loadtxt(path, skiprows=1, usecols=(4, 5))
    ours = np.transpose([result["radius_1"], result["radius_2"]])
    assert result.effective_size >= 1000
    np.testing.assert_allclose(
        np.nanquantile(ours, LEVELS, axis=0), np.quantile(theirs, LEVELS, axis=0), atol=0.2
    )


@pytest.mark.parametrize(
    "name",
    [
        "posteriors/bilby_bns_binary_love_result.hdf5",
        "posteriors/pycbc_GW170817_common_eos.hdf",
        "posteriors/nmma_GW190425.dat",
        "p1800115/EoS-insensitive_posterior_samples.dat",
    ],
)
def test_real_tied_samples_are_refused(data, infer, name):
    with pytest.raises(gr.GwradiusError, match="tied together"):
        infer(gr.read(data / name), redshift=0.0099 if "pycbc" in name else None)


def test_two_analyses_of_one_event_are_refused(data, infer):
    with pytest.raises(gr.GwradiusError, match="counted twice"):
        infer(gr.read_all(data / "posteriors" / "GW170817_GWTC-1.hdf5"), redshift=0.0099)


def test_two_analyses_in_separate_files_are_refused_unless_allowed(infer, toy, wide):
    events = [wide, toy(700, 350).samples(2000, top=5000, seed=1)]
    with pytest.raises(gr.GwradiusError, match=r"beyond chance.*allow_duplicates=True"):
        infer(events)
    assert len(infer(events, allow_duplicates=True)) == 2


def test_the_same_xray_samples_twice_are_refused(infer, wide):
    mass, radius = np.random.default_rng(0).normal([1.4, 12.5], [0.1, 1], (2000, 2)).T
    twice = [XraySamples("a", mass, radius), XraySamples("b", mass[::-1], radius[::-1])]
    with pytest.raises(gr.GwradiusError, match="a and b have the same mass and error"):
        infer(wide, xray=twice)


def test_a_prior_of_one_eos_is_refused(infer, wide, tmp_path):
    path = tmp_path / "fixed.toml"
    path.write_text(
        "[spectral]\nmax_sound_speed = 1.2\n"
        "gamma_0 = 0.8651\ngamma_1 = 0.1548\ngamma_2 = -0.0151\ngamma_3 = -0.0002\n"
    )
    with pytest.raises(gr.GwradiusError, match="fixes every parameter"):
        infer(wide, eos_prior=path, bank_size=100)


def test_a_star_that_is_nearly_always_a_black_hole_gets_no_radius_interval(infer, bank):
    rng = np.random.default_rng(0)
    samples = {
        "mass_1_source": rng.normal(np.quantile(bank.max_mass, 0.98), 0.01, 3000),
        "mass_2_source": rng.normal(1.4, 0.01, 3000),
        "lambda_1": rng.uniform(0, 5000, 3000),
        "lambda_2": rng.uniform(0, 5000, 3000),
    }
    result = infer(samples)
    assert 0 < np.isfinite(result["radius_1"]).sum() < 100
    (estimates,) = result.summary().events.values()
    assert np.isnan(estimates["radius_1"].posterior.median)
    assert estimates["radius_2"].posterior.median > 10
    assert "too few for an interval" in " ".join(str(result).split())


def test_a_crust_attached_to_a_users_table_is_said(infer, wide, tmp_path):
    core = named_table("SLY4")
    rows = np.column_stack([core.pressure, core.energy])[60:]
    np.savetxt(tmp_path / "core.txt", rows, header="pressure[1/km^2] energy_density[1/km^2]")
    text = str(infer(wide, named_eos=["NL3", tmp_path / "core.txt"]))
    assert text.count("crust was attached") == 1
    assert "core.txt: The table starts at" in text
