"""Tempered sequential Monte Carlo, for a prior that is uniform on a unit cube.

Independent draws from the prior are weighted with the likelihood. If too few count, the likelihood
is brought in by powers: at each, chains start from resampled points, and the states that they
visit are all kept (Dau & Chopin 2022, J. R. Stat. Soc. B 84, 114). At the full likelihood the
chains run until the effective size is reached.

That size is measured, not assumed. The points are grouped by the prior draw that they descend
from, and the scatter between groups gives the variance of any mean (Chan & Lai 2013, Ann. Stat.
41, 2877). Chains that have not forgotten their common ancestor therefore count as one.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gwradius._support.types import Array
from gwradius.inference.chains import CHAINS, Chains, Points, Target, Tuning, independent_size
from gwradius.stats.intervals import effective_size

_LEFT = 0.3
"""The part of the chains that a rise in the power must leave with weight."""
_MOVED = 0.75
"""The part of them that must have moved before the power rises again."""
_MOST_STAGE_STEPS = 30
_MOST_STEPS = 200
_KEPT_STEPS = 32
_CHAIN_MEMORY = 1.5

Report = Callable[[str], None]


@dataclass(frozen=True)
class Run:
    """Weighted points of the posterior."""

    points: Points
    weights: Array
    """They sum to 1."""
    log_evidence: float
    log_evidence_error: float
    effective_size: float
    moves: int = 0
    """How many points the chains proposed. With none, the points are the prior draws."""

    @property
    def information_bits(self) -> float:
        """The Kullback-Leibler divergence of the posterior from the prior."""
        some = self.weights > 0
        mean = self.weights[some] @ self.points.log_likelihood[some]
        return max(float((mean - self.log_evidence) / np.log(2)), 0.0)


def weigh(start: Points, prior_weights: Array) -> Run:
    """Weight the prior draws with the likelihood, which is plain importance sampling."""
    before = prior_weights / prior_weights.sum()
    weights, log_evidence = _reweigh(before, start.log_likelihood, 1.0)
    error = float(np.linalg.norm(weights - before))
    return Run(start, weights, log_evidence, error, effective_size(weights))


def sample(
    target: Target,
    start: Points,
    *,
    wanted: float,
    rng: np.random.Generator,
    jobs: int,
    report: Report,
) -> Run:
    """Sample the posterior to an effective size of `wanted`, from equally weighted prior draws."""
    plain = weigh(start, np.ones(len(start)))
    if plain.effective_size >= wanted or plain.effective_size == 0:
        return plain

    points, power, tuning, moves = start, 0.0, Tuning(), 0
    log_evidence, influence = 0.0, np.zeros(len(start))
    while power < 1:
        before = np.full(len(points), 1 / len(points))
        raised = _next_power(points, power)
        weights, gain = _reweigh(before, points.log_likelihood, raised - power)
        power, log_evidence = raised, log_evidence + gain
        influence += np.bincount(points.ancestor, weights - before, len(start))
        report(f"Sampling with the likelihood to the power {power:.2g}")
        chains = Chains(target, points, weights, power=power, tuning=tuning, rng=rng, jobs=jobs)
        points = _spread(chains) if power < 1 else _converge(chains, wanted, report)
        moves += chains.steps * CHAINS
    weights = np.full(len(points), 1 / len(points))
    error = float(np.linalg.norm(influence))
    return Run(points, weights, log_evidence, error, _measured_size(points), moves)


def _reweigh(weights: Array, log_likelihood: Array, power: float) -> tuple[Array, float]:
    """Multiply weights by a power of the likelihood. Give them normalised, and ln of their sum."""
    peak = log_likelihood[weights > 0].max()
    if peak == -np.inf:
        return np.zeros_like(weights), -np.inf
    product = weights * np.exp(np.minimum(power * (log_likelihood - peak), 0))
    return product / product.sum(), float(np.log(product.sum()) + power * peak)


def _next_power(points: Points, power: float) -> float:
    """Find about the highest power that leaves enough independent chains with weight."""

    def left(rise: float) -> float:
        weights, _ = _reweigh(np.ones(len(points)), points.log_likelihood, rise)
        return effective_size(np.bincount(points.chain, weights))

    needed = min(_LEFT * CHAINS, left(1e-300) / 2)
    rise = 1 - power
    if left(rise) >= needed:
        return 1.0
    while left(rise) < needed:
        rise *= 0.8
    return power + rise


def _spread(chains: Chains) -> Points:
    """Run until most chains have left their start, and give the states that they visited."""
    first, visited = chains.state, []
    while chains.steps < _MOST_STAGE_STEPS:
        chains.step()
        visited.append(chains.state)
        has_moved = np.any(first.unit != chains.state.unit, axis=1).mean() > _MOVED
        if has_moved and _measured_size(Points.concatenate(visited)) > _LEFT * CHAINS:
            break
    return Points.concatenate(visited)


def _converge(chains: Chains, wanted: float, report: Report) -> Points:
    """Run until the states visited, less the first fifth, have the wanted effective size."""
    visited, every = [], 1
    while True:
        for _ in range(every):
            chains.step()
        visited.append(chains.state)
        points = Points.concatenate(visited[len(visited) // 5 :])
        size = _measured_size(points)
        if size >= wanted or chains.steps >= _MOST_STEPS:
            return points
        if len(visited) % (_KEPT_STEPS // 4) == 0:
            report(f"The effective size is {size:.0f}, and {wanted:.0f} is wanted")
        if len(visited) == _KEPT_STEPS:
            visited, every = visited[1::2], 2 * every


def _measured_size(points: Points) -> float:
    """Give the number of independent points that would be as good, for the worst watched number.

    Each number is replaced by its decile, since it is quantiles that a result quotes. Chains that
    are each worth several points have forgotten their ancestors, however few those are.
    """
    sizes = []
    for values in points.watched.T:
        deciles = np.quantile(values[::7], np.linspace(0.05, 0.95, 10))
        ranks = np.searchsorted(deciles, values).astype(float)
        by_chain = independent_size(ranks, points.chain)
        by_ancestor = min(independent_size(ranks, points.ancestor), by_chain)
        sizes.append(max(by_ancestor, by_chain - _CHAIN_MEMORY * CHAINS))
    return min(sizes)
