import numpy as np
import pytest
from scipy import stats

import gwradius as gr
from gwradius.inference.constraints.pulsars import mass_and_error, max_mass_limit, pulsar_mass
from gwradius.inference.likelihood.xray import fit_xray
from gwradius.io.xray import read_xray


def test_a_pulsar_mass_is_the_chance_of_lying_below_the_maximum(bank):
    expected = stats.norm(2.2, 0.07).logcdf(bank.max_mass)
    np.testing.assert_allclose(pulsar_mass(2.2, 0.07).log_likelihood(bank), expected, atol=1e-12)
    below = max_mass_limit(2.2, 0.07).log_likelihood(bank)
    np.testing.assert_allclose(np.exp(below), 1 - np.exp(expected), atol=1e-12)


@pytest.mark.parametrize("pair", [(2.0, 0), (2.0, -0.1), (0.07, 2.08), (np.nan, 0.1), (20, 1)])
def test_an_impossible_pulsar_is_refused(pair):
    with pytest.raises(gr.GwradiusError, match="pulsars="):
        mass_and_error("pulsars", pair, (2.08, 0.07))


def along_curves(density, bank):
    mass = np.linspace(0.9, 2.7, 181)
    radius = bank.at_mass(mass)[0]
    points = np.stack(np.broadcast_arrays(mass, np.nan_to_num(radius)), axis=-1)
    return np.log(density(points).sum(axis=1) + 1e-300)


@pytest.mark.parametrize("mass", [1.4, 2.1])
@pytest.mark.parametrize("weighted", [False, True])
def test_xray_samples_match_the_exact_integral(bank, mass, weighted):
    truth = stats.multivariate_normal([mass, 12.5], [[0.01, 0.06], [0.06, 0.6]])
    source = stats.multivariate_normal(truth.mean, truth.cov * (3 if weighted else 1))
    points = source.rvs(20000, random_state=1)
    weights = truth.pdf(points) / source.pdf(points) if weighted else None
    exact = along_curves(truth.pdf, bank)
    error = fit_xray(*points.T, weights).log_likelihood(bank.star_table) - exact
    assert error[exact > exact.max() - 3].std() < 0.06


@pytest.mark.filterwarnings("ignore:The effective size is only")
def test_a_light_star_is_used_above_the_start_of_the_curves(bank):
    mass, radius = np.random.default_rng(0).normal([0.77, 12], [0.16, 0.5], (20000, 2)).T
    result = gr.infer(xray={"mass": np.abs(mass), "radius": radius}, eos_prior=bank, named_eos=())
    assert "of the samples of pulsar lie below 0.50 Msun" in str(result)
    assert np.median(result.radius(0.8)) == pytest.approx(12.1, abs=0.2)


@pytest.mark.parametrize(
    "name", ["J0030_Riley2019", pytest.param("J0740_amsterdam", marks=pytest.mark.slow)]
)
def test_real_pulsars_agree_with_a_kernel_estimate(data, bank, name):
    samples, few = read_xray(data / "nicer" / f"{name}.npz"), bank.select(slice(80))
    kde = stats.gaussian_kde([samples.mass[::8], samples.radius[::8]], bw_method=0.12)
    theirs = along_curves(lambda x: kde(x.reshape(-1, 2).T).reshape(x.shape[:2]), few)
    ours = fit_xray(samples.mass, samples.radius).log_likelihood(few.star_table)
    means = [np.average(few.radius_1p4, weights=np.exp(each)) for each in (ours, theirs)]
    assert means[0] == pytest.approx(means[1], abs=0.06)
