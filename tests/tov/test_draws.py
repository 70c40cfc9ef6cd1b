import numpy as np
import pytest

from gwradius.errors import GwradiusError
from gwradius.io.eos_priors import eos_prior_names, load_eos_prior, parse_eos_prior
from gwradius.tov.bank import TRAINING, VALIDATION, Bank
from gwradius.tov.draws import draw_bank, solve_unit
from gwradius.tov.selection import RADIUS_EDGES, paper_selection


@pytest.mark.parametrize("name", eos_prior_names())
def test_every_prior_gives_sound_curves(name):
    prior = load_eos_prior(name)
    bank = draw_bank(prior, 300, seed=3)
    assert bank.mass.shape == (300 * 50,)
    assert np.all((bank.mass[::50] > 0.48) & (bank.mass[::50] <= 0.5))
    assert np.all(bank.max_mass >= prior.min_max_mass)
    assert np.all((bank.k2 > 0.005) & (bank.k2 < 0.25))
    assert np.all(np.diff(bank.lambda_.reshape(-1, 50)) < 0)
    assert bank.recipe["draws"] == 300 + sum(bank.recipe["rejections"].values())
    assert "the solver failed" not in bank.recipe["rejections"]

    # A curve does not depend on the others that are solved with it.
    again, accepted = solve_unit(prior, bank.unit[::-37])
    assert accepted.all()
    assert np.array_equal(again.radius, bank.select(slice(None, None, -37)).radius)


def test_mixed_holds_every_family_from_9_to_15_km():
    bank = draw_bank(load_eos_prior("mixed"), 1500, seed=1)
    names, counts = np.unique(bank.family, return_counts=True)
    assert names.tolist() == ["hybrid", "polytrope", "sound-speed", "spectral"]
    assert counts.min() > 0.18 * len(bank)
    assert 9 <= bank.radius_1p4.min() < 9.5
    assert 14.5 < bank.radius_1p4.max() <= 15


def test_a_larger_bank_extends_a_smaller_on_any_number_of_threads():
    prior, seen = load_eos_prior("polytrope"), []
    small = draw_bank(prior, 1900, seed=5, min_max_mass=2)
    large = draw_bank(prior, 2500, seed=5, min_max_mass=2, jobs=2, progress=seen.append)
    assert np.array_equal(large.lambda_[: 1900 * 50], small.lambda_)
    assert sum(seen) == 2500
    assert small.max_mass.min() >= 2
    assert draw_bank(prior, 1, seed=6).max_mass[0] != small.max_mass[0]


def test_points_outside_the_cube_are_rejected():
    prior = load_eos_prior("mixed")
    bank, accepted = solve_unit(prior, np.full((3, prior.dimensions), [[-0.1], [np.nan], [1.1]]))
    assert (len(bank), accepted.any()) == (0, False)
    with pytest.raises(GwradiusError, match="needs points of shape"):
        solve_unit(prior, np.zeros((3, 2)))


def test_an_impossible_prior_stops_and_says_why():
    text = load_eos_prior("polytrope").text.replace("[0.10, 0.22]", "[0.5, 0.6]")
    with pytest.raises(GwradiusError, match=r"accepted 0 of .* out of order"):
        draw_bank(parse_eos_prior(text, name="mine"), 10, seed=1)


def test_paper_selection_fills_training_first_in_each_bin():
    bank = draw_bank(load_eos_prior("polytrope"), 5000, seed=2)
    chosen = paper_selection(bank, seed=1)
    available = np.histogram(bank.radius_1p4[bank.max_mass > 1.9], RADIUS_EDGES)[0]
    training, validation = (
        np.histogram(chosen.radius_1p4[chosen.split == code], RADIUS_EDGES)[0]
        for code in (TRAINING, VALIDATION)
    )
    assert np.array_equal(training, np.minimum(available, 250))
    assert np.array_equal(validation, np.clip(available - 250, 0, 100))
    assert validation.max() == 100
    assert len(np.unique(chosen.unit, axis=0)) == len(chosen) == sum(training + validation)


def test_spectral_prior_matches_draws_solved_by_lal(data):
    from scipy.stats import ks_2samp

    with np.load(data / "eos/curves/spectral.npz") as file:
        theirs = Bank.from_stars(file["eos"], file["mass"], file["radius"], file["lambda_"])
    ours = draw_bank(load_eos_prior("spectral"), 1000, seed=1, min_max_mass=1.9)
    assert ks_2samp(ours.radius_1p4, theirs.radius_1p4).pvalue > 0.01
    assert ks_2samp(ours.max_mass, theirs.max_mass).pvalue > 0.01
