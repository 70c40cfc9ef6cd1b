"""From an engine's raw trees to a vetted Pareto front, and the choice of one formula."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat

import numpy as np
from scipy.optimize import leastsq

from gwradius._support.types import Array
from gwradius._support.workers import Progress, silent
from gwradius.radii.expression import Formula, Tree, nodes, size
from gwradius.train.algebra import constants, lengthened, shortened, tidy, with_leaves
from gwradius.train.tasks import Task
from gwradius.vetting import Verdict, vet

_SCREENING_ROWS = 1024
_FITTING_ROWS = 1 << 15
_KEPT_A_SIZE = 4
_WORTH_A_NODE = 0.004
"""The least fall in ln(loss) for which a formula may grow by a node."""


@dataclass(frozen=True)
class Candidate:
    """A formula on the Pareto front."""

    tree: Tree
    nodes: int
    loss: float
    """Mean squared residual on the training data."""
    verdict: Verdict


def refit(task: Task, tree: Tree) -> Tree:
    """Give the tree with least-squares constants, to seven digits. Engines see only a few rows."""
    start = constants(tree)
    if not 0 < len(start) < len(task.target) or not all(map(math.isfinite, start)):
        return tree
    names = [f"c{index}" for index in range(len(start))]
    formula = Formula([*task.form.features, *names], {"result": with_leaves(tree, iter(names))})
    features = task.features()

    def residuals(values: Array) -> Array:
        found = task.residuals(formula(*features, *values))
        return np.where(np.abs(found) < 1e6, found, 1e6)

    with np.errstate(all="ignore"):
        best = leastsq(residuals, start, full_output=True, ftol=1e-6, maxfev=30 * len(start))[0]
    return _rounded(tidy(with_leaves(tree, iter(best.tolist()))))


def _rounded(tree: Tree) -> Tree:
    return with_leaves(tree, (float(f"{value:.7g}") for value in constants(tree)))


def _shape(tree: Tree) -> Tree:
    return with_leaves(tree, repeat(0.0))


def _allowed(task: Task, tree: Tree) -> bool:
    parts = list(nodes(tree))
    powers = [part for part in parts if isinstance(part, tuple) and part[0] == "^"]
    return (
        len(parts) <= task.form.max_nodes
        and any(isinstance(part, str) for part in parts)
        and all(map(math.isfinite, constants(tree)))
        and all(size(power[2]) == 1 for power in powers)
    )


def shortlist(task: Task, trees: Iterable[Tree], seed: int) -> list[Tree]:
    """Keep the best few trees of each size, also trying each with a term dropped or added."""
    task = task.sample(_SCREENING_ROWS, seed)
    best: dict[Tree, tuple[float, Tree]] = {}

    def add(tree: Tree) -> tuple[float, Tree]:
        tree = refit(task, tidy(tree))
        entry = task.loss(tree), tree
        if entry[0] < best.get(_shape(tree), (np.inf,))[0]:
            best[_shape(tree)] = entry
        return entry

    for found in trees:
        _, tree = add(found)
        while shorter := [add(less) for less in shortened(tree) if size(less) < size(tree)]:
            _, less = min(shorter, key=lambda entry: entry[0])
            if size(less) >= size(tree):
                break
            tree = less
    # A term that helps only once all constants move with it is hard for an engine to find.
    for tree in _leaders(task, best.values()):
        for more in lengthened(tree, task.form.features):
            add(more)
    return _leaders(task, best.values())


def _leaders(task: Task, scored: Iterable[tuple[float, Tree]]) -> list[Tree]:
    by_size: dict[int, list[Tree]] = {}
    for _, tree in sorted(scored, key=lambda entry: entry[0]):
        if _allowed(task, tree):
            by_size.setdefault(size(tree), []).append(tree)
    return [tree for alike in by_size.values() for tree in alike[:_KEPT_A_SIZE]]


def vetted_front(
    task: Task, trees: Iterable[Tree], *, seed: int, everywhere: bool, progress: Progress = silent
) -> list[Candidate]:
    """Give the candidates and their verdicts by size, but none that a smaller sound one beats.

    A formula that fails vetting hides no other. Unless `everywhere`, a formula is judged only on
    the range of the training data.
    """
    chosen, sample = shortlist(task, trees, seed), task.sample(_FITTING_ROWS, seed)
    ranked = []
    with progress("Refitting constants", len(chosen)) as advance:
        for tree in chosen:
            tree = refit(sample, tree)
            ranked.append((size(tree), task.loss(tree), tree))
            advance(1)
    front: list[Candidate] = []
    to_beat = task.loss(float(np.average(task.target, weights=task.weight**2)))
    for length, loss, tree in sorted(ranked, key=lambda entry: entry[:2]):
        if loss < to_beat * (1 - 1e-4) and _allowed(task, tree):
            fit = task.fit(tree)
            verdict = vet(fit, within=None if everywhere else fit.ranges)
            if verdict.passed:
                to_beat = loss
            elif any(
                c.loss < loss * (1 + 1e-4) and c.verdict.kinds == verdict.kinds for c in front
            ):
                continue  # It fails as a better one did.
            front.append(Candidate(tree, length, loss, verdict))
    return front


def best_for_its_size(sound: Sequence[Candidate], observations: int) -> Candidate:
    """Pick the least ln(loss) plus a price a node, which is half of Schwarz's for a constant."""
    price = max(_WORTH_A_NODE, math.log(observations) / (2 * observations))
    return min(sound, key=lambda c: math.log(c.loss + 1e-14) + price * c.nodes)


def steepest_gain(sound: Sequence[Candidate]) -> Candidate:
    """Pick as PySR does: the largest fall in ln(loss) a node, within 1.5 times the least loss."""
    gains = [0.0] + [
        math.log(before.loss / (after.loss + 1e-30)) / (after.nodes - before.nodes)
        for before, after in pairwise(sound)
    ]
    near = [index for index, c in enumerate(sound) if c.loss <= 1.5 * sound[-1].loss]
    return sound[max(near, key=gains.__getitem__)]
