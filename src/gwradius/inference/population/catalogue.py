"""Many mergers in flat arrays, and their likelihoods on curves that each have a population."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gwradius import binary
from gwradius._support.types import Array, Mask
from gwradius._support.workers import run_threads
from gwradius.inference.likelihood.tidal import STEEPNESS
from gwradius.inference.population.kernel import (
    LOG_FIRST,
    LOG_STEP,
    MASSES,
    Packed,
    Tables,
    integrate,
)
from gwradius.inference.population.member import Member
from gwradius.inference.population.selection import Selection
from gwradius.inference.proposal import Indices
from gwradius.tov.curve import TWINS
from gwradius.tov.star_table import StarTable

_NO_DRAWS = np.zeros((0, 0))
_EVENTS_AT_ONCE = 256


class Lambdas(NamedTuple):
    """Lambda m^6 of curves on the grid, for the first and for the last of any twins."""

    first: Array
    last: Array

    @staticmethod
    def of(stars: StarTable) -> "Lambdas":
        """Read a table. Below a curve's lightest star, Lambda m^6 keeps its value there."""
        both = np.array([stars.lambdas(MASSES, twin, MASSES**STEEPNESS).T for twin in TWINS], float)
        lightest = np.take_along_axis(both, np.isfinite(both).argmax(axis=2)[..., None], axis=2)
        return Lambdas(*np.where(np.isnan(both), lightest, both))


class Draws(NamedTuple):
    """For each merger (rows) on each curve: one term of its integral, and that integral's error."""

    cell: NDArray[np.int32]
    step: NDArray[np.int32]
    is_last_twin: Mask
    """With a leading axis for the two bodies."""
    log_likelihood: Array
    variance: Array
    """Of that, for the merger's finite number of samples."""


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The mergers of one analysis."""

    members: Sequence[Member]
    packed: Packed

    @staticmethod
    def of(members: Sequence[Member], selection: Selection, rate_evolution: float) -> "Catalogue":
        """Pack mergers whose rate grows as (1 + z) to the power `rate_evolution`."""
        cells = list(map(_cells, members))
        steps = [_steps(each, selection, rate_evolution) for each in members]
        starts = [np.cumsum([0, *map(len, parts)]) for parts in (cells, steps)]
        scalars = [(m.tilt, 1 / m.spacing, m.coordinates.black_hole or 0) for m in members]
        table = np.concatenate([each.table for each in members]).reshape(starts[0][-1], -1)
        packed = Packed(*starts, np.array(scalars), np.vstack(cells), np.vstack(steps), table)  # type: ignore[call-arg]
        return Catalogue(members, packed)

    def __len__(self) -> int:
        return len(self.members)

    def log_likelihoods(
        self, events: Indices, tables: Tables, last: Array | None = None, jobs: int = 1
    ) -> Array:
        """Give ln L of `events` (rows) on each of the `tables`.

        `last` is their Lambda m^6 for the last of any twins. Each twin is then as likely.
        """

        def block(start: int) -> Array:
            some, total = events[start : start + _EVENTS_AT_ONCE], None
            for curves, own, _, chance in _choices(tables, last):
                part = chance * integrate(self.packed, some, own, _NO_DRAWS)[0]
                if total is None:
                    total = part
                else:
                    total[:, curves] += part
            return np.asarray(np.log(np.maximum(total, 1e-300)))  # type: ignore[arg-type]

        return np.vstack(
            list(run_threads(block, range(0, len(events), _EVENTS_AT_ONCE), jobs=jobs))
        )

    def draw(self, events: Indices, tables: Tables, last: Array, rng: np.random.Generator) -> Draws:
        """Draw the masses of `events` on each of the `tables`."""
        shape = (len(events), len(last))
        total, squares = np.zeros((2, *shape))
        drawn, is_last = np.zeros((2, *shape), np.int32), np.zeros((2, *shape), bool)
        drawn[0], drawn[1] = (starts[events, None] for starts in self.packed[:2])
        for curves, own, twins, chance in _choices(tables, last):
            numbers = rng.random((2, len(events), len(own.star)))
            part, part_squares, picks = integrate(self.packed, events, own, numbers[0])
            total[:, curves] += chance * part
            squares[:, curves] += chance * part_squares
            taken = numbers[1] * total[:, curves] < chance * part
            drawn[..., curves] = np.where(taken, picks, drawn[..., curves])
            is_last[..., curves] = np.where(
                taken, np.reshape(twins, (2, 1, 1)), is_last[..., curves]
            )
        sizes = np.array([self.members[event].size for event in events])[:, None]
        variance = np.maximum(squares / np.maximum(total**2, 1e-300), 1) / sizes
        return Draws(drawn[0], drawn[1], is_last, np.log(np.maximum(total, 1e-300)), variance)


def _choices(
    tables: Tables, last: Array | None
) -> Iterator[tuple[Any, Tables, tuple[bool, bool], Array | float]]:
    """Yield each choice of twins: the curves that have it, their tables and its chance."""
    twinned = np.zeros(len(tables.star), bool) if last is None else (last != tables.lambda_1).any(1)
    yield slice(None), tables, (False, False), np.where(twinned, 0.25, 1.0)
    if last is not None and twinned.any():
        own = Tables(*(values[twinned] for values in tables))
        both = (own.lambda_1, last[twinned])
        for one, two in list(product((False, True), repeat=2))[1:]:
            yield twinned, own._replace(lambda_1=both[one], lambda_2=both[two]), (one, two), 0.25


def _cells(member: Member) -> Array:
    masses = np.array(binary.component_masses(np.exp(member.log_chirp), np.exp(member.log_ratio)))
    factors = member.coordinates.coefficients(*masses) / masses**STEEPNESS
    places = (np.log(masses) - LOG_FIRST) / LOG_STEP
    own, flat = member.cell_weight
    return np.column_stack([*places, *factors, member.origin, np.abs(member.log_ratio), flat, own])


def _steps(member: Member, selection: Selection, rate_evolution: float) -> Array:
    steps, (own, flat) = member.steps, member.step_weight
    # At a given detector-frame mass, 1 + z falls as the source-frame mass rises.
    flat = flat * np.exp(-rate_evolution * steps)
    if selection.is_inside:
        flat = flat * selection.at(np.exp(member.cell_weight[0] @ member.log_chirp + steps))
    # The floor lets a curve that passes no sample still be told from one further away.
    flat, own = (np.maximum(weights, 1e-6 / len(steps)) for weights in (flat, own))
    return np.column_stack([steps / LOG_STEP, np.exp(-STEEPNESS * steps), flat, own])
