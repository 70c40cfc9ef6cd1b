import numpy as np
import pytest

from gwradius.errors import GwradiusError
from gwradius.io.bank import read_bank
from gwradius.io.bank.building import build_bank
from gwradius.io.eos_priors import load_eos_prior
from gwradius.tov.draws import draw_bank
from gwradius.tov.selection import paper_selection

SIZE = 4000


@pytest.fixture(scope="module")
def prior():
    return load_eos_prior("polytrope")


@pytest.fixture(scope="module")
def expected(prior):
    return draw_bank(prior, SIZE, seed=1)


def interrupt(prior, path, seed):
    done = []

    def count(curves):
        done.append(curves)
        if len(done) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_bank(prior, SIZE, path, seed=seed, progress=count)
    assert not path.exists()
    return done


def test_an_interrupted_run_resumes_past_a_torn_batch(prior, expected, tmp_path):
    path = tmp_path / "bank.h5"
    done = interrupt(prior, path, seed=1)
    (torn,) = tmp_path.glob("bank.h5.partial/*-1.npz")
    torn.write_bytes(torn.read_bytes()[:100_000])
    assert build_bank(prior, SIZE, path, seed=1).resumed == done[0]
    bank = read_bank(path)
    assert np.array_equal(bank.lambda_, expected.lambda_)
    assert bank.recipe == expected.recipe
    assert list(tmp_path.iterdir()) == [path]


def test_work_for_another_seed_is_not_reused(prior, expected, tmp_path):
    interrupt(prior, tmp_path / "bank.h5", seed=2)
    assert build_bank(prior, 100, tmp_path / "bank.h5", seed=1).resumed == 0
    assert np.array_equal(read_bank(tmp_path / "bank.h5").max_mass, expected.max_mass[:100])


def test_selection_on_disk_is_that_in_memory(prior, expected, tmp_path):
    build_bank(prior, SIZE, tmp_path / "bank.h5", seed=1, paper_selection=True)
    bank, chosen = read_bank(tmp_path / "bank.h5"), paper_selection(expected, seed=1)
    assert np.array_equal(bank.radius, chosen.radius)
    assert np.array_equal(bank.split, chosen.split)


def test_a_second_run_on_one_output_is_turned_away(prior, tmp_path):
    def meanwhile(_):
        with pytest.raises(GwradiusError, match="Another run"):
            build_bank(prior, 10, tmp_path / "bank.h5", seed=2)

    build_bank(prior, 10, tmp_path / "bank.h5", seed=1, progress=meanwhile)
    assert read_bank(tmp_path / "bank.h5").recipe["seed"] == 1
