import numpy as np
import pytest

from gwradius.inference.constraints.constraint import measured
from gwradius.inference.events.catalogue import each_event
from gwradius.inference.evidence import bayes_factors
from gwradius.io.eos_tables import eos_curve
from gwradius.record import Settings
from gwradius.tov.bank import Bank


@pytest.fixture(scope="module")
def curves():
    return [eos_curve(name) for name in ("APR", "SLy4", "BSk21", "NL3")]


def factors(curves, samples):
    event = each_event(samples, Settings(), None, None)[0]
    return {entry.eos: entry for entry in bayes_factors(curves, [measured("", event.likelihood)])}


def test_factors_and_their_errors_match_the_truth(toy, curves):
    truth = toy(420, 100)
    exact = truth.exact(Bank.from_curves(curves))
    pulls = []
    for seed in range(60):
        found = factors(curves, truth.samples(1000, seed=seed, top=2000))
        assert found["SLy4"].ln_bayes_factor == 0
        entry = found["BSk21"]
        pulls.append((entry.ln_bayes_factor - exact[2] + exact[1]) / entry.error)
    assert abs(np.mean(pulls)) < 0.6
    assert 0.7 < np.std(pulls) < 1.3


def test_a_tail_without_samples_gives_only_a_limit(toy, curves):
    entry = factors(curves, toy(420, 100).samples(1000))["NL3"]
    assert entry.upper_limit
    assert entry.error is None
    # The true value is near -60, which 1000 samples cannot know.
    assert -np.log(1000) < entry.ln_bayes_factor < -4


def test_no_factor_is_given_between_two_empty_tails(toy, curves):
    found = factors(curves, toy(1000, 20).samples(1000))
    assert [entry.ln_bayes_factor for entry in found.values()] == [None] * 4
