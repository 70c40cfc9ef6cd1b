from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import h5py
import numpy as np
import pytest

import gwradius as gr
from gwradius.inference.banks import cached_bank
from gwradius.io.eos_priors import load_eos_prior, parse_eos_prior


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GWRADIUS_CACHE", str(tmp_path))
    return tmp_path / "banks"


def get(prior=None, size=100):
    """A bank, and whether it had to be drawn."""
    said = []
    return cached_bank(prior or load_eos_prior("polytrope"), size, 1, said.append), bool(said)


def test_a_bank_is_drawn_once(cache):
    (first, drawn), (second, again) = get(), get()
    assert (drawn, again) == (True, False)
    np.testing.assert_array_equal(first.radius, second.radius)
    np.testing.assert_array_equal(first.unit, second.unit)


def test_whatever_defines_a_bank_is_in_its_key(cache, monkeypatch):
    prior = load_eos_prior("polytrope")
    part = prior.components[0]
    crust = replace(part.crust, energy=part.crust.energy * 1.001)
    get()
    assert get(size=101)[1]
    assert get(parse_eos_prior("radius_1p4 = [10, 13]\n" + prior.text, name=prior.name))[1]
    assert get(replace(prior, components=(replace(part, crust=crust),)))[1]
    monkeypatch.setattr("gwradius.tov.draws.SOLVER_VERSION", -1)
    assert get()[1]


@pytest.mark.parametrize("damage", ["empty", "truncated", "one number"])
def test_a_damaged_bank_is_rebuilt(cache, damage):
    good, _ = get()
    (path,) = cache.iterdir()
    if damage == "one number":
        with h5py.File(path, "r+") as file:
            file[file.visit(lambda name: name if name.endswith("radius") else None)][7] += 0.01
    else:
        path.write_bytes(path.read_bytes()[: 5000 * (damage == "truncated")])
    rebuilt, drawn = get()
    assert drawn
    np.testing.assert_array_equal(rebuilt.radius, good.radius)
    assert not get()[1]


def test_runs_that_start_together_agree(cache):
    with ThreadPoolExecutor(4) as pool:
        banks = [bank for bank, _ in pool.map(lambda _: get(), range(4))]
    assert all(np.array_equal(bank.mass, banks[0].mass) for bank in banks)
    assert len(list(cache.iterdir())) == 1
    assert not get()[1]


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(cache):
    cache.write_text("a file where the folder should be")
    with pytest.warns(gr.GwradiusWarning, match="GWRADIUS_CACHE"):
        assert len(get()[0]) == 100
