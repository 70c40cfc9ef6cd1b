"""Many Metropolis chains that move together, at one power of the likelihood."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Protocol

import numpy as np
from scipy.special import ndtr, ndtri

from gwradius._support.types import Array, Mask
from gwradius._support.workers import run_threads
from gwradius.inference.proposal import Indices, Proposal, flatten
from gwradius.inference.shear import Level
from gwradius.stats.intervals import effective_size, resample

CHAINS = 1024
_BLOCK = 256
"""Chains in one task. Each block has its own random stream, so threads change nothing."""
_ACCEPTANCE = 0.15
"""Low, since on a thin posterior long steps gain more than they lose to rejection."""
_OWN_ACCEPTANCE = 0.25
"""Of the moves that leave the curve as it is."""
_JUMPS = 0.3
"""The part of the moves that are independent draws, whatever the size of the others."""
_MOST_PER_GROUP = 30
"""No group counts for more independent values than this: few groups cannot show their scatter."""
_FEWEST_JUMPS = 0.04
"""If fewer of those are accepted, the fitted Gaussian is a poor guide and steps by axis join."""


class Target(Protocol):
    """What is sampled. Points are rows of the unit cube, on which the prior is uniform."""

    @property
    def discrete(self) -> int:
        """How many of the first coordinates pick among alternatives, such as crusts."""

    @property
    def own(self) -> int:
        """How many of the last coordinates, such as a population's, move apart from the others."""

    def evaluate(self, unit: Array) -> tuple[Array, Array]:
        """Give ln L, which is -inf outside the prior, and the numbers whose mixing is watched."""

    def groups(self, unit: Array) -> Indices:
        """Label the regions, such as families, in which the coordinates mean different things."""

    def level(self, watched: Array) -> Level | None:
        """Give a cheap function for the best-measured number, from posterior rows of `watched`."""


@dataclass(frozen=True)
class Points:
    """States of the sampler, one in a row."""

    unit: Array
    log_likelihood: Array
    watched: Array
    ancestor: Indices
    """The prior draw that each descends from."""
    chain: Indices

    def __len__(self) -> int:
        return len(self.unit)

    def select(self, rows: Any) -> "Points":
        """Pick rows by indices, a mask or a slice."""
        return Points(*(getattr(self, field.name)[rows] for field in fields(self)))

    @staticmethod
    def concatenate(parts: list["Points"]) -> "Points":
        """Put several sets of points one after another."""
        names = [field.name for field in fields(Points)]
        return Points(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


@dataclass
class Tuning:
    """The sizes of the steps, which each stage hands to the next."""

    fitted: float = 1.0
    """Of steps in the fitted Gaussian."""
    own: float = 1.0
    """Of those that move only the target's `own` coordinates."""
    reach: Array | None = None
    """How far each coordinate can move by itself. None until steps by axis are needed."""
    by_axis: float = 0.3
    """The factor on that when all move together."""


def independent_size(values: Array, groups: Indices, weights: Array | None = None) -> float:
    """Give the number of independent values whose mean would be as good as that of these.

    Values of one group may be correlated in any way, and those of different groups are not.
    """
    weights = np.full(len(values), 1 / len(values)) if weights is None else weights
    terms = weights * (values - weights @ values)
    between = np.sum(np.bincount(groups, terms) ** 2)
    # The scatter between few groups is too small, since the mean is taken from them.
    count = effective_size(np.bincount(groups, weights))
    size = (1 - 1 / count) * (terms @ (values - weights @ values)) / between if between else np.inf
    return float(min(size, len(values), _MOST_PER_GROUP * (count - 1)))


class Chains:
    """Chains that start from weighted points, with proposals that are fitted to those."""

    def __init__(
        self,
        target: Target,
        points: Points,
        weights: Array,
        *,
        power: float,
        tuning: Tuning,
        rng: np.random.Generator,
        jobs: int,
    ) -> None:
        self.target, self.power, self.tuning, self.jobs = target, power, tuning, jobs
        self.steps = 0
        picks = resample(weights, CHAINS, rng)
        # Relatives are put side by side, so that a block has few of them in the others.
        kin = rng.permutation(points.ancestor.max() + 1)[points.ancestor[picks]]
        picks = picks[np.lexsort([points.chain[picks], kin])]
        self.state = replace(points.select(picks), chain=np.arange(CHAINS))
        self._streams = rng.spawn(CHAINS // _BLOCK)
        self._axis_chance = 0.0

        sizes = [independent_size(column, points.ancestor, weights) for column in points.unit.T]
        # Descendants of a few points may not yet span the posterior, and nor would their Gaussian.
        self._is_inbred = np.median(sizes) < 2 * len(sizes)
        size = min(effective_size(np.bincount(points.chain, weights)), CHAINS)
        level = target.level(self.state.watched)
        shears, places = flatten(
            ndtri(np.clip(self.state.unit, 1e-15, 1 - 1e-15)),
            target.groups(self.state.unit),
            float(size),
            (lambda points: level(ndtr(points))) if level else None,
            target.discrete,
            self._in_blocks,
            rng,
        )
        blocks = [np.arange(CHAINS) // _BLOCK == block for block in range(len(self._streams))]
        self._places = [places.select(own) for own in blocks]
        self._proposals = [Proposal.fit(places, ~own, size, shears) for own in blocks]

    def _in_blocks(self, function: Callable[[Array], Array], rows: Array) -> Array:
        parts = np.array_split(rows, -(-len(rows) // _BLOCK))
        return np.concatenate(list(run_threads(function, parts, jobs=self.jobs)))

    def step(self) -> None:
        """Move every chain once, and tune the sizes of the steps."""
        tuning, rng = self.tuning, self._streams[0]
        dimensions, own = self.state.unit.shape[1], self.target.own
        of_own = rng.random(CHAINS) < 0.5 if own else np.zeros(CHAINS, bool)
        by_axis = ~of_own & (rng.random(CHAINS) < self._axis_chance)
        jumps = ~of_own & ~by_axis & (rng.random(CHAINS) < _JUMPS)
        scatter = np.exp(0.5 * rng.standard_normal(CHAINS))
        size = np.where(
            jumps, 1, np.minimum(np.where(of_own, tuning.own, tuning.fitted) * scatter, 1)
        )
        is_own = np.arange(dimensions) >= dimensions - own
        sizes = np.where((of_own[:, None] == is_own) & ~by_axis[:, None], size[:, None], 0)
        reach = np.zeros(dimensions) if tuning.reach is None else tuning.reach
        taken, _ = self._move_all(sizes, np.minimum(tuning.by_axis * scatter[:, None] * reach, 1))

        tuning.fitted = min(tuning.fitted * _nudge(taken[~of_own & ~by_axis & ~jumps]), 1.0)
        if own:
            tuning.own = min(tuning.own * _nudge(taken[of_own], _OWN_ACCEPTANCE), 2.0)
        elif by_axis.any():
            tuning.by_axis *= _nudge(taken[by_axis])
        elif self._is_inbred or taken[jumps].mean() < _FEWEST_JUMPS:
            self._measure_reach()
            self._axis_chance = 0.5

    def _measure_reach(self) -> None:
        """Move each chain along one coordinate, and see how much the likelihood minds."""
        dimensions = self.state.unit.shape[1]
        axis = np.arange(CHAINS) % dimensions
        for _ in range(2 if self.tuning.reach is None else 1):
            reach = np.ones(dimensions) if self.tuning.reach is None else self.tuning.reach
            tried = np.minimum(reach, 1)
            _, change = self._move_all(
                np.zeros((CHAINS, dimensions)), (tried * np.eye(dimensions))[axis]
            )
            change = np.clip(np.abs(change), 0.03, 30)
            typical = [np.quantile(change[axis == each], 0.7) for each in range(dimensions)]
            self.tuning.reach = tried / np.where(np.greater(typical, 1), np.sqrt(typical), typical)

    def _move_all(self, sizes: Array, by_axis: Array) -> tuple[Mask, Array]:
        """Try one move of every chain. Tell which were taken, and how each would change ln L."""

        def move(block: int) -> tuple[Points, Mask, Array]:
            rows = slice(block * _BLOCK, (block + 1) * _BLOCK)
            rng, places, old = self._streams[block], self._places[block], self.state.select(rows)
            proposed = self._proposals[block].move(places, sizes[rows], by_axis[rows], rng)
            unit = ndtr(proposed.points)
            new = Points(unit, *self.target.evaluate(unit), old.ancestor, old.chain)
            change = self.power * (new.log_likelihood - old.log_likelihood)
            taken = -rng.standard_exponential(_BLOCK) < change + proposed.log_ratio
            taken &= self.target.groups(unit) == proposed.places.group
            self._places[block] = places.where(taken, proposed.places)
            both = Points.concatenate([old, new])
            return both.select(np.arange(_BLOCK) + _BLOCK * taken), taken, change

        blocks = run_threads(move, range(len(self._streams)), jobs=self.jobs)
        states, taken, changes = zip(*blocks, strict=True)
        self.state = Points.concatenate(list(states))
        self.steps += 1
        return np.concatenate(taken), np.concatenate(changes)


def _nudge(taken: Mask, wanted: float = _ACCEPTANCE) -> float:
    return float(np.exp(3 * (taken.mean() - wanted)))
