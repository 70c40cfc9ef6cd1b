"""The sampler on posteriors that are known in closed form."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtri

from gwradius.inference.chains import Points, independent_size
from gwradius.inference.sampler import sample, weigh


class Sheet:
    """With z standard normal, the data measure z1 + 0.3 z2^2 to be 1, to within `width`.

    With `tilt`, z3 is measured too. With `two`, the first coordinate picks a second family, whose
    level has the other sign.
    """

    def __init__(self, width, *, shear=True, tilt=np.inf, two=False, own=0):
        self.own = own
        self.width, self.shear, self.tilt, self.discrete = width, shear, tilt, int(two)

    def height(self, unit):
        z = ndtri(unit)
        return z[:, 1] + np.where(self.groups(unit), -0.3, 0.3) * z[:, 2] ** 2

    def evaluate(self, unit):
        z = ndtri(unit)
        miss = ((self.height(unit) - 1) / self.width) ** 2 + (z[:, 3] / self.tilt) ** 2
        return -0.5 * miss, np.column_stack([z[:, 1:5], self.groups(unit)])

    def groups(self, unit):
        return (unit[:, 0] > 0.5).astype(int) * self.discrete

    def level(self, watched):
        return self.height if self.shear else None

    def exact(self, sign=1):
        """The evidence and the mean of z1, by quadrature over z2."""
        z = np.linspace(-6, 6, 4001)
        mass = stats.norm.pdf(z) * stats.norm.pdf(1 - sign * 0.3 * z**2)
        evidence = mass.sum() * (z[1] - z[0]) * np.sqrt(2 * np.pi) * self.width
        return evidence / np.hypot(1, 1 / self.tilt), np.average(
            1 - sign * 0.3 * z**2, weights=mass
        )


def run(target, seed=0, *, draws=5000, dimensions=20, jobs=1):
    rng = np.random.default_rng(seed)
    unit, index = rng.random((draws, dimensions)), np.arange(draws)
    start = Points(unit, *target.evaluate(unit), index, index)
    return sample(target, start, wanted=1000, rng=rng, jobs=jobs, report=lambda _: None)


@pytest.mark.parametrize(
    "target",
    [
        Sheet(0.01),
        Sheet(1e-4),
        Sheet(0.1, shear=False),
        Sheet(0.01, tilt=0.01),
        Sheet(0.01, tilt=0.01, own=17),
    ],
    ids=["thin", "very thin", "no shear", "two directions", "two blocks"],
)
def test_evidence_and_mean_are_right(target):
    found, (evidence, mean) = run(target), target.exact()
    assert found.effective_size >= 1000
    assert found.log_evidence == pytest.approx(np.log(evidence), abs=3 * found.log_evidence_error)
    assert found.log_evidence_error < 0.2
    assert found.weights @ found.points.watched[:, 0] == pytest.approx(mean, abs=0.04)
    assert np.std(found.points.watched[:, 3]) == pytest.approx(1, abs=0.07)
    assert np.std(target.height(found.points.unit)) == pytest.approx(target.width, rel=0.08)


@pytest.mark.parametrize("own", [0, 10])
def test_families_get_their_part_of_the_evidence(own):
    target = Sheet(0.005, two=True, own=own)
    found, (first, _), (second, _) = run(target), target.exact(), target.exact(-1)
    part = found.weights @ target.groups(found.points.unit)
    assert part == pytest.approx(second / (first + second), abs=0.04)


def test_the_stated_errors_are_those_seen_between_runs():
    target = Sheet(0.003)
    runs = [run(target, seed, dimensions=8) for seed in range(30)]
    means = [found.weights @ found.points.watched[:, 1] for found in runs]
    stated = np.mean([np.var(f.points.watched[:, 1]) / f.effective_size for f in runs])
    assert np.std(means) < 1.3 * np.sqrt(stated)
    errors = np.mean([found.log_evidence_error for found in runs])
    assert np.std([found.log_evidence for found in runs]) == pytest.approx(errors, rel=0.35)


def test_threads_change_nothing():
    one, two = (run(Sheet(0.01), jobs=jobs) for jobs in (1, 3))
    np.testing.assert_array_equal(one.points.unit, two.points.unit)


def test_a_wide_likelihood_needs_no_chains_and_counts_its_bits():
    index = np.arange(4000)
    quarter = Points(np.zeros((4000, 1)), np.where(index % 4, -np.inf, 3.0), index, index, index)
    found = weigh(quarter, np.ones(4000))
    assert (found.information_bits, found.effective_size) == pytest.approx((2, 1000))
    assert found.log_evidence == pytest.approx(3 - np.log(4))
    assert run(Sheet(1.0)).moves == 0


def test_copies_count_once():
    values, groups = np.repeat(np.random.default_rng(0).normal(size=(2, 400)), 10, axis=1)
    assert independent_size(values, np.arange(4000) // 10) == pytest.approx(399)
    assert independent_size(values + 100 * groups, np.zeros(4000, int)) == pytest.approx(
        0, abs=1e-6
    )
