"""The estimated likelihood against exact ones."""

from dataclasses import replace

import numpy as np
import pytest

import gwradius as gr
from gwradius import binary
from gwradius.inference.events.catalogue import each_event
from gwradius.io.posteriors.objects import as_posterior
from gwradius.record import Prior, Settings
from gwradius.tov.bank import Bank


def fit(samples, stated=None):
    return each_event(samples, Settings(), None, stated)[0]


def mismatch(event, bank, exact):
    """The scatter of ln(estimate / truth) over the curves that matter."""
    error = (event.likelihood.log_likelihood(bank.star_table) - exact)[exact > exact.max() - 3]
    assert len(error) > 30
    return error.std()


def uniform(low, high):
    return Prior("Uniform", {"minimum": low, "maximum": high})


@pytest.mark.parametrize(
    ("shape", "top"),
    [
        ({}, 2500),
        ({"centre": 500, "width": 12}, 1400),
        ({"centre": 500, "width": 12, "slope": 900}, 1400),
        ({"centre": 0, "width": 250}, 2500),
        ({"centre": 250, "width": 70, "second_peak": 650}, 2500),
        ({"centre": 900, "width": 900}, 2500),
    ],
    ids=["plain", "thin", "thin and tilted", "peak at zero", "two peaks", "cut by the prior"],
)
def test_matches_the_exact_likelihood(toy, bank, shape, top):
    truth = toy(**shape)
    assert mismatch(fit(truth.samples(top=top)), bank, truth.exact(bank)) < 0.13


def test_a_thin_likelihood_is_not_widened(toy, bank):
    truth = toy(500, 12)
    estimate, exact = (
        fit(truth.samples(top=1400)).likelihood.log_likelihood(bank.star_table),
        truth.exact(bank),
    )
    near = exact > exact.max() - 4
    assert np.polyfit(exact[near], estimate[near], 1)[0] == pytest.approx(1, abs=0.05)


def test_a_stored_prior_is_divided_out(toy, bank):
    truth = toy(400, 200)
    post = as_posterior(truth.samples(power=2))
    root = Prior("PowerLaw", {"alpha": -0.5, "minimum": 1e-9, "maximum": 2500})
    stored = replace(post, priors={"lambda_1": root, "lambda_2": root})
    exact = truth.exact(bank)
    assert (
        mismatch(fit(stored), bank, exact) < 0.1 < 0.25 < mismatch(fit(post, "flat"), bank, exact)
    )
    with pytest.raises(gr.GwradiusError, match="the Lambdas are not flat"):
        fit(post)


def test_a_stated_prior_file_overrides_the_stored_one(toy, bank, tmp_path):
    truth, path = toy(400, 200), tmp_path / "run.prior"
    path.write_text("\n".join(f"lambda_{i} = PowerLaw(-0.5, 1e-9, 2500)" for i in (1, 2)))
    wrong = dict.fromkeys(("lambda_1", "lambda_2"), uniform(0, 2500))
    event = fit(replace(as_posterior(truth.samples(power=2)), priors=wrong), path)
    assert mismatch(event, bank, truth.exact(bank)) < 0.1
    assert "the one that was stated" in event.notes[0]


def test_weights_are_honoured(toy, bank):
    samples = toy(500, 300).samples(20000)
    tilde = binary.lambda_tilde(*samples.values())
    weights = np.exp(-0.5 * ((tilde - 500) / 100) ** 2 + 0.5 * ((tilde - 500) / 300) ** 2)
    assert mismatch(fit(samples | {"weights": weights}), bank, toy(500, 100).exact(bank)) < 0.1


def test_lambda_tilde_alone(toy, bank):
    truth = toy(400, 200)
    samples = truth.samples(20000, top=5000)
    alone = {name: samples[name] for name in ("mass_1_source", "mass_2_source")}
    alone["lambda_tilde"] = tilde = binary.lambda_tilde(*samples.values())
    assert mismatch(fit(alone, "flat"), bank, truth.exact(bank)) < 0.1
    a, b = binary.tilde_weights(samples["mass_1_source"], samples["mass_2_source"])
    flat_in_tilde = fit(alone | {"weights": a * b / tilde}, "flat-tilde")
    assert mismatch(flat_in_tilde, bank, truth.exact(bank)) < 0.1
    with pytest.raises(gr.GwradiusError, match="Lambda-tilde alone cannot show it"):
        fit(alone)


def test_either_star_may_come_first(toy, bank):
    truth = toy()
    rows = np.array(list((samples := truth.samples()).values()))
    rows[:, ::2] = rows[[1, 0, 3, 2], ::2]
    assert mismatch(fit(dict(zip(samples, rows, strict=True))), bank, truth.exact(bank)) < 0.1


def test_a_wide_chirp_mass_is_integrated_over(toy, bank):
    truth = toy(500, 12)
    samples = truth.samples(top=1400)
    stretch = np.exp(0.03 * np.random.default_rng(1).standard_normal(5000))
    samples |= {name: samples[name] * stretch for name in ("mass_1_source", "mass_2_source")}
    few, grid = bank.select(slice(400)), np.linspace(-4, 4, 81)
    terms = [truth.exact(replace(few, mass=few.mass / np.exp(0.03 * x))) - x * x / 2 for x in grid]
    assert mismatch(fit(samples), few, np.logaddexp.reduce(terms)) < 0.13


@pytest.mark.filterwarnings("ignore:The effective size is only")
@pytest.mark.parametrize("hole", [1, 2])
def test_a_black_hole_with_a_neutron_star(bank, hole):
    rng, star = np.random.default_rng(2), 3 - hole
    samples = {
        f"mass_{hole}_source": rng.normal(5, 0.1, 4000),
        f"mass_{star}_source": np.full(4000, 1.4),
        f"lambda_{hole}": rng.normal(0, 1e-13, 4000),
        f"lambda_{star}": rng.normal(600, 100, 4000),
    }
    assert mismatch(fit(samples), bank, -0.5 * ((bank.lambda_1p4 - 600) / 100) ** 2) < 0.1
    result = gr.infer(samples, eos_prior=bank, named_eos=(), bh_spin=0.9)
    assert np.isnan(result[f"radius_{hole}"]).all()
    assert (result["radius_flags"] == hole).all()
    np.testing.assert_allclose(result[f"radius_{star}"], result["radius_1p4"])
    assert np.isfinite(result["disk_mass"]).all()


def ending_at(mass, tidal=400.0):
    masses = np.linspace(0.5, mass, 20)
    return masses, np.full(20, 12.0), tidal * (1.4 / masses) ** 6


def test_a_star_above_the_maximum_mass_is_a_black_hole():
    rng = np.random.default_rng(3)
    samples = {
        "mass_1_source": rng.normal(1.8, 0.01, 5000),
        "mass_2_source": rng.normal(1.3, 0.01, 5000),
    }
    tides = {"lambda_tilde": rng.normal(200, 40, 5000)}
    stars = np.hstack([ending_at(1.7), ending_at(2.2)])
    found = fit(samples | tides, "flat-tilde").likelihood.log_likelihood(
        Bank.from_stars(np.repeat([0, 1], 20), *stars).star_table
    )
    light = 400 * (1.4 / samples["mass_2_source"]) ** 6
    exact = [
        np.exp(-0.5 * ((binary.lambda_tilde(*samples.values(), heavy, light) - 200) / 40) ** 2)
        for heavy in (0, 400 * (1.4 / samples["mass_1_source"]) ** 6)
    ]
    assert found[0] - found[1] == pytest.approx(np.log(exact[0].sum() / exact[1].sum()), abs=0.15)


def test_twin_stars_are_equally_likely():
    rng = np.random.default_rng(4)
    event = fit(
        {
            "mass_1_source": np.full(3000, 6.0),
            "mass_2_source": rng.normal(1.5, 0.005, 3000),
            "lambda_1": np.zeros(3000),
            "lambda_2": rng.normal(150, 15, 3000),
        }
    )
    first = [[1.0, 1.3, 1.5, 1.55], [13] * 4, [3000, 800, 400, 300]]
    second = [[1.45, 1.5, 1.8, 2.1], [11] * 4, [190, 150, 40, 10]]
    bank = Bank.from_stars([0] * 8 + [1] * 4, *np.hstack([first, second, second]))
    both, compact = event.likelihood.log_likelihood(bank.star_table)
    assert both - compact == pytest.approx(np.log(0.5), abs=0.02)


def test_unusable_rows_are_counted(wide):
    tilde = binary.lambda_tilde(*wide.values())
    tilde[:3], tilde[3:8] = np.nan, -20
    masses = {k: v for k, v in wide.items() if "mass" in k}
    notes = fit(masses | {"lambda_tilde": tilde}, "flat-tilde").notes
    assert notes[1].startswith("3 of 2000 rows lack")
    assert notes[2].startswith("5 of 2000 rows have Lambda-tilde < 0")


def test_refuses_what_has_no_likelihood(wide):
    ratio = wide["mass_2_source"] / wide["mass_1_source"]
    post = as_posterior(wide)
    cases = {
        "tied together: their ratio": wide | {"lambda_2": wide["lambda_1"] / ratio**6},
        "hardly varies": wide | {"lambda_2": wide["lambda_1"] * 1.0},
        "binary Love": replace(post, priors={"lambda_symmetric": uniform(0, 5000)}),
        "exactly 0 in 50%": wide | {"lambda_1": wide["lambda_1"] * (np.arange(2000) % 2)},
        "two black holes": wide | {"lambda_1": 0 * ratio, "lambda_2": 0 * ratio},
        "fixed at 300": wide | {"lambda_1": 300 + 0 * ratio},
        "worth 50 distinct": {name: np.tile(values[:50], 40) for name, values in wide.items()},
        "0 usable rows": wide | {"lambda_1": np.nan * ratio},
        "outside the stored one": replace(
            post, priors=dict.fromkeys(("lambda_1", "lambda_2"), uniform(0, 500))
        ),
        "not flat in lambda_1": replace(post, prior_samples={"lambda_1": wide["lambda_1"]}),
    }
    for message, samples in cases.items():
        with pytest.raises(gr.GwradiusError, match=message):
            fit(samples)


def test_tied_samples_are_used_through_lambda_tilde_if_its_prior_is_known(bank):
    rng = np.random.default_rng(5)
    ratio, tilde = rng.uniform(0.8, 1, 4000), rng.normal(500, 80, 4000)
    heavy, light = binary.component_masses(1.2, ratio)
    first = tilde / binary.lambda_tilde(heavy, light, 1, ratio**-5)
    post = as_posterior(
        {"mass_1_source": heavy, "mass_2_source": light, "lambda_1": first}
        | {"lambda_2": first / ratio**5}
    )
    predicted = binary.lambda_tilde(
        heavy[:300], light[:300], bank.at_mass(heavy[:300])[1], bank.at_mass(light[:300])[1]
    )
    exact = np.logaddexp.reduce(-0.5 * ((predicted - 500) / 80) ** 2, axis=1)
    stored = replace(post, priors={"lambda_tilde": uniform(0, 5000)})
    assert mismatch(fit(stored), bank, exact) < 0.1
    assert mismatch(fit(post, "flat-tilde"), bank, exact) < 0.1
    with pytest.raises(gr.GwradiusError, match="tied together"):
        fit(post, "flat")
