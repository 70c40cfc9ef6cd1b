"""The inner loop of a population analysis: each merger's integral over its masses, in numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array
from gwradius.tov.jit import bare
from gwradius.tov.star_table import Single

LOG_FIRST, LOG_STEP, POINTS = np.log(0.5), 0.01, 196
MASSES = np.exp(LOG_FIRST + LOG_STEP * np.arange(POINTS))
"""The grid on which curves and populations are read. Above its end nothing changes."""

VALUES, FRACTIONS, FRACTION_STEP = 40, 4, 0.25
"""The rows and columns of a table of ln L, and the spacing of the columns."""

_CURVES = 128
"""At a time: their grids then stay in the processor's cache."""


class Packed(NamedTuple):
    """Mergers as flat arrays. `Member` describes the numbers."""

    cell_start: NDArray[np.intp]
    step_start: NDArray[np.intp]
    """Where each merger's cells and steps begin, and where the last one's end."""
    scalars: Array
    """For each merger: tilt, 1 / spacing, and the body that is a known black hole, or 0."""
    cells: Array
    """For each cell: the places of both masses on the grid, the factors on both scaled Lambdas,
    origin, |ln q|, weight, and the weight under the run's prior."""
    steps: Array
    """For each step: the move on the grid, the factor on Lambda, and the same two weights."""
    table: Single
    """For each cell, flattened."""


class Tables(NamedTuple):
    """Curves with a population each: rows on the grid `MASSES`."""

    lambda_1: Array
    lambda_2: Array
    """Lambda m^6 of each body. The two differ only where a curve has twins."""
    star: Array
    hole: Array
    """The densities of neutron-star and of black-hole masses."""
    scalars: Array
    """The pairing power; the factors on two stars, one star and a hole, and two holes; and the
    factor on the star beside a known hole."""


@bare
def _rows_at(grid: Array, place: float) -> tuple[Array, Array, float]:
    """Give the two rows of a grid around a place, and how far it lies between them."""
    place = min(max(place, 0.0), POINTS - 1.000001)
    return grid[int(place)], grid[int(place) + 1], place - int(place)


@bare
def _locate(
    tables: Tables, scalars: Array, cell: Array, step: Array, row: Array, column: Array
) -> int:
    """Find where each curve lies on a cell's table, and count those that are on it."""
    low_1, high_1, up_1 = _rows_at(tables.lambda_1, cell[0] + step[0])
    low_2, high_2, up_2 = _rows_at(tables.lambda_2, cell[1] + step[0])
    a, b, origin = cell[2] * step[1], cell[3] * step[1], cell[4]
    tilt, scale, count = scalars[0], scalars[1], 0
    for c in range(len(row)):
        first = a * (low_1[c] + up_1 * (high_1[c] - low_1[c]))
        value = first + b * (low_2[c] + up_2 * (high_2[c] - low_2[c]))
        fraction = (first + 1e-20) / (value + 2e-20)
        row[c] = (value - origin - tilt * (fraction - 0.5)) * scale
        column[c] = min(fraction / FRACTION_STEP, FRACTIONS - 1.000001)
        count += (row[c] > -1) & (row[c] < VALUES)
    return count


@bare
def _likelihood(table: Single, row: Array, column: Array, found: Array) -> None:
    """Interpolate ln L, continue it in a straight line past the table, and give L."""
    for c in range(len(row)):
        low, left = np.int32(min(max(row[c], 0.0), VALUES - 2.0)), np.int32(column[c])
        corner, across = np.uint32(low * FRACTIONS + left), column[c] - left
        below = table[corner] + across * (table[corner + 1] - table[corner])
        above = table[corner + FRACTIONS]
        above += across * (table[corner + FRACTIONS + 1] - above)
        found[c] = below + (row[c] - low) * (above - below)
    for c in range(len(row)):
        # exp(x) as a 64th power, which runs on whole vectors. It is good to 1e-4 above x = -10,
        # and far below that it falls as a power, so it never underflows.
        y = min(-found[c] / 64, 6.0)
        root = 1 / (1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y / 24))))
        for _ in range(6):
            root *= root
        found[c] = root


@bare
def _weigh(
    tables: Tables, known_hole: float, cell: Array, step: Array, paired: Array, terms: Array
) -> None:
    """Multiply terms by the weight of their masses under each population."""
    one, two, weight = cell[0] + step[0], cell[1] + step[0], cell[6] * step[2]
    low_1, high_1, up_1 = _rows_at(tables.star, one)
    low_2, high_2, up_2 = _rows_at(tables.star, two)
    if known_hole:
        low, high, up = (low_2, high_2, up_2) if known_hole == 1 else (low_1, high_1, up_1)
        single = tables.scalars[4]
        for c in range(len(terms)):
            terms[c] *= weight * single[c] * (low[c] + up * (high[c] - low[c]))
        return
    below_1, above_1, _ = _rows_at(tables.hole, one)
    below_2, above_2, _ = _rows_at(tables.hole, two)
    mixed, both = tables.scalars[2], tables.scalars[3]
    for c in range(len(terms)):
        star_1 = low_1[c] + up_1 * (high_1[c] - low_1[c])
        star_2 = low_2[c] + up_2 * (high_2[c] - low_2[c])
        hole_1 = below_1[c] + up_1 * (above_1[c] - below_1[c])
        hole_2 = below_2[c] + up_2 * (above_2[c] - below_2[c])
        with_star = star_1 * (paired[c] * star_2 + mixed[c] * hole_2)
        terms[c] *= weight * (with_star + hole_1 * (mixed[c] * star_2 + both[c] * hole_2))


@bare
def _integrate(
    packed: Packed,
    events: NDArray[np.intp],
    tables: Tables,
    chance: Array,
    sums: Array,
    drawn: NDArray[np.int32],
    work: Array,
) -> None:
    row, column, terms, paired = work[0], work[1], work[2], work[3]
    for i, event in enumerate(events):
        scalars, total = packed.scalars[event], sums[0, i]
        first, last = packed.step_start[event], packed.step_start[event + 1] - 1
        for k in range(packed.cell_start[event], packed.cell_start[event + 1]):
            cell = packed.cells[k]
            for c in range(len(row)):
                paired[c] = tables.scalars[1, c] * np.exp(-tables.scalars[0, c] * cell[5])
            for j in range(first, last + 1):
                step = packed.steps[j]
                # The ends always count, so that a curve that misses the table still has a term.
                if not _locate(tables, scalars, cell, step, row, column) and first < j < last:
                    continue
                _likelihood(packed.table[k], row, column, terms)
                _weigh(tables, scalars[2], cell, step, paired, terms)
                for c in range(len(row)):
                    total[c] += terms[c]
                if chance.size:
                    _draw(terms, total, cell[7] * step[3], chance[i], sums[1, i], drawn[:, i], k, j)


@bare
def _draw(
    terms: Array,
    total: Array,
    own: float,
    luck: Array,
    squares: Array,
    drawn: NDArray[np.int32],
    k: int,
    j: int,
) -> None:
    """Keep each term with its part of the sum so far, and rescale the random number for reuse."""
    for c in range(len(terms)):
        part = terms[c] / (total[c] + 1e-300)
        squares[c] += terms[c] * terms[c] / own
        if luck[c] < part:
            luck[c] /= part
            drawn[0, c], drawn[1, c] = k, j
        else:
            luck[c] = (luck[c] - part) / (1 - part + 1e-300)


def integrate(
    packed: Packed, events: NDArray[np.intp], tables: Tables, chance: Array
) -> tuple[Array, Array, NDArray[np.int32]]:
    """Sum the terms of each of `events` (rows) on each of the `tables` (columns).

    Given a uniform number for each pair in `chance`, also give the sum of the squared terms over
    their weights under the run's prior, and draw one term: its cell and its step.
    """
    sums, drawn = (
        np.zeros((2, len(events), len(tables.star))),
        np.zeros((2, *chance.shape), np.int32),
    )
    for start in range(0, len(tables.star), _CURVES):
        own = slice(start, start + _CURVES)
        # The loops run across the curves, so those go side by side.
        across = Tables(*(np.ascontiguousarray(values[own].T) for values in tables))
        part, picks = sums[..., own].copy(), drawn[..., own].copy()
        work = np.empty((4, part.shape[2]))
        _integrate(packed, events, across, chance[:, own].copy(), part, picks, work)
        sums[..., own], drawn[..., own] = part, picks
    return sums[0], sums[1], drawn
