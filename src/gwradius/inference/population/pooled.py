"""The summed likelihood of very many mergers, at a cost that does not grow with their number.

Mergers see a curve only through Lambda(m), and a population only through p(m) and three numbers.
About the best such functions, merger i changes as ln L = u - u^2 / 2, with u = score_i . change.
The sum over mergers is then one vector and one matrix. The few mergers that would each move the
result, or that mark the ends of the masses, are left out of that sum and integrated in full.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from gwradius._support.types import Array
from gwradius.inference.population.catalogue import Catalogue
from gwradius.inference.population.guide import Guide
from gwradius.inference.population.kernel import MASSES, POINTS, Tables
from gwradius.inference.population.model import PREFIX, Model
from gwradius.inference.proposal import Indices

_LOG_MASS = np.log(MASSES / 1.4)
_TYPICAL = 400 * 1.4**6 * np.exp(-0.3 * _LOG_MASS - 3 * _LOG_MASS**2)
"""Lambda m^6 of an ordinary curve, from which the search starts."""
_BENDS = np.exp(-0.5 * ((_LOG_MASS - np.linspace(-0.45, 0.65, 8)[:, None]) / 0.16) ** 2)
_SHAPES = np.vstack([np.ones(POINTS), _LOG_MASS, 0.15 * _BENDS])
"""In that search, ln Lambda changes by these, each times a standard normal number."""

_FEW, _MOST_STEPS, _NUDGE = 500, 40, 1e-4
_LENGTHS = np.array([1.5, 1, 0.6, 0.3, 0.1, 0.03, 0.01])
_INFLUENTIAL, _HEAVIEST, _LIGHTEST = 20, 8, 4
_WIDER, _EDGES_WIDER = 1.5, 3
"""The guide is this much wider than the peak, and more so along the long tails of the edges."""
_EDGES = (f"{PREFIX}low", f"{PREFIX}high")
_BOX = 3
"""Lambda(m) is followed in boxes of this many points of the grid."""


class State(NamedTuple):
    """What mergers see of curves and their populations: the arguments of `Model.tables`."""

    lambdas: Array
    star: Array
    pairing: Array
    holes: Array
    max_mass: Array

    def mean(self) -> "State":
        """Give the average, as a state of one row."""
        return State(*(values.mean(axis=0, keepdims=True) for values in self))


@dataclass(frozen=True, eq=False)
class Pool:
    """The expansion of the summed ln L of `events` about `centre`."""

    events: Indices
    centre: State
    value: float
    gradient: Array
    root: Array
    """A square root of the sum of the scores' outer products."""

    @staticmethod
    def about(
        centre: State, events: Indices, catalogue: Catalogue, model: Model, jobs: int
    ) -> "Pool":
        """Find the scores by nudging each number that `_changes` gives."""
        boxes = np.arange(POINTS) // _BOX
        count = boxes[-1] + 1
        nudges = _NUDGE * np.vstack([np.zeros(count + POINTS + 3), np.eye(count + POINTS + 3)])
        nudged = State(
            centre.lambdas * (1 + nudges[:, boxes]),
            centre.star + nudges[:, count:-3],
            centre.pairing + nudges[:, -3],
            centre.holes + 1e-3 * nudges[:, -2],
            centre.max_mass + nudges[:, -1],
        )
        terms = catalogue.log_likelihoods(events, model.tables(*nudged), jobs=jobs)
        scores = np.expm1(terms[:, 1:] - terms[:, :1]) / _NUDGE
        squares, axes = np.linalg.eigh(scores.T @ scores)
        root = axes * np.sqrt(np.maximum(squares, 0))
        return Pool(events, centre, float(terms[:, 0].sum()), scores.sum(axis=0), root)

    def _changes(self, state: State) -> Array:
        centre, starts = self.centre, np.arange(0, POINTS, _BOX)
        # The root keeps a change bounded where a curve ends, and its Lambda drops to zero.
        tides = 2 * np.sqrt((state.lambdas + 1) / (centre.lambdas + 1)) - 2
        in_boxes = np.add.reduceat(tides, starts, axis=1) / np.diff(starts, append=POINTS)
        holes = 1e3 * (state.holes - centre.holes)
        numbers = (state.pairing - centre.pairing, holes, state.max_mass - centre.max_mass)
        return np.column_stack([in_boxes, state.star - centre.star, *numbers])

    def log_likelihood(self, state: State) -> Array:
        """Give the sum for each row."""
        changes = self._changes(state)
        squares = np.sum((changes @ self.root) ** 2, axis=1)
        return np.asarray(self.value + changes @ self.gradient - squares / 2)


def _state(points: Array, model: Model) -> State:
    """Turn rows of standard normal numbers into smooth curves and populations."""
    count = len(model.ranges)
    parameters = model.parameters(points[:, :count])
    max_mass = 2.2 * np.exp(0.1 * points[:, count])
    values = model.values(parameters, max_mass)
    return State(
        _TYPICAL * np.exp(points[:, count + 1 :] @ _SHAPES),
        model.density(values),
        values["pairing"],
        np.exp(values["log_holes"]),
        np.maximum(max_mass, values["high"]),
    )


def _start(catalogue: Catalogue, model: Model) -> Array:
    """Begin with ends that hold nearly all of the neutron stars."""
    masses = np.array([each.masses for each in catalogue.members]).min(axis=1)
    point = np.zeros(len(model.ranges) + 1 + len(_SHAPES))
    guesses = {"low": np.quantile(masses, 0.02), "high": 1.15 * np.quantile(masses, 0.95)}
    for place, (name, (low, high)) in enumerate(model.ranges.items()):
        if (guess := guesses.get(name.removeprefix(PREFIX))) is not None:
            point[place] = ndtri(np.clip((guess - low) / (high - low), 0.05, 0.9))
    return point


def best_state(catalogue: Catalogue, model: Model, jobs: int) -> tuple[State, Guide, Indices]:
    """Find the most probable smooth curve and population.

    With them come a Gaussian about that population, and the mergers to integrate in full.
    Fisher's method of scoring runs first on a few hundred mergers, and then on all.
    """

    def terms(events: Indices, points: Array) -> Array:
        tables: Tables = model.tables(*_state(points, model))
        return catalogue.log_likelihoods(events, tables, jobs=jobs)

    point, everyone = _start(catalogue, model), np.arange(len(catalogue))
    unit = np.eye(len(point))
    for events in (everyone[:: max(len(everyone) // _FEW, 1)], everyone):
        for _ in range(_MOST_STEPS):
            found = terms(events, np.vstack([point, point + _NUDGE * unit]))
            scores = (found[:, 1:] - found[:, :1]) / _NUDGE
            covariance = np.linalg.inv(scores.T @ scores + unit)
            trials = point + _LENGTHS[:, None] * (covariance @ (scores.sum(axis=0) - point))
            gains = terms(events, trials).sum(axis=0) - found[:, 0].sum()
            gains -= (np.sum(trials**2, axis=1) - point @ point) / 2
            if gains.max() > 0:
                point = trials[gains.argmax()]
            if gains.max() < 0.1:
                break

    influence = np.sum(scores @ covariance * scores, axis=1)
    masses = np.sort([each.masses for each in catalogue.members])
    of_star = np.where(catalogue.packed.scalars[:, 2] > 0, masses[:, 0], masses[:, 1])
    chosen = [
        np.argsort(-influence)[:_INFLUENTIAL],
        np.argsort(-np.where(of_star < MASSES[-1], of_star, 0))[:_HEAVIEST],
        np.argsort(masses[:, 0])[:_LIGHTEST],
    ]
    own = slice(len(model.ranges))
    scores[:, own] /= [_EDGES_WIDER if name in _EDGES else 1 for name in model.ranges]
    wide = np.linalg.inv(scores.T @ scores / _WIDER**2 + unit)[own, own]
    guide = Guide(model, point[own], np.linalg.cholesky(wide))
    return _state(point[None], model), guide, np.unique(np.concatenate(chosen))
