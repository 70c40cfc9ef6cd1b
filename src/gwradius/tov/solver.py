"""The one way from equations of state to stars."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gwradius import binary
from gwradius._support.types import Array, Mask
from gwradius._support.workers import run_threads
from gwradius.errors import GwradiusError
from gwradius.tov.bank import Bank
from gwradius.tov.curve import Curve
from gwradius.tov.eos import Eos, stack
from gwradius.tov.matter import Matter
from gwradius.tov.sequence import solve_sequences
from gwradius.tov.status import NO_MAXIMUM, REASONS, SOLVED
from gwradius.tov.structure import CENTRAL_PRESSURE, ENTHALPY, LOVE, MASS, MOST_STARS, RADIUS
from gwradius.tov.tabulated import Table
from gwradius.tov.units import MEV_PER_FM3

STARS = 50
"""Stars on each curve of a bank."""

STRIDE = 0.08
"""The step size that gives the accuracy stated in the manual."""

LIGHTEST = 0.495
"""Mass aimed at for the first star, so that a curve covers 0.5 solar masses."""

_FEWEST_STARS = 20
_FEWEST_WITH_UNSTABLE = 40
_PLACED_STARS = 8
_BLOCK = 128


@dataclass(frozen=True, eq=False)
class Solution:
    """Stars in order of central density, one row an equation of state. NaN where it failed."""

    mass: Array
    radius: Array
    k2: Array
    central_pressure: Array
    """In km^-2."""
    branch: NDArray[np.int8]
    status: NDArray[np.int8]
    """One of `gwradius.tov.status` for each row."""
    sound_speed: Array
    """The highest in any of a row's stars, in units of c."""

    @property
    def has_stars(self) -> Mask:
        """Which rows hold a curve, even one that ends before its maximum mass."""
        return self.status <= NO_MAXIMUM

    def bank(self, rows: Mask, family: str) -> Bank:
        """Make a bank of some rows of a solution without unstable stars."""
        mass, radius, k2 = (values[rows].ravel() for values in (self.mass, self.radius, self.k2))
        offsets = np.arange(0, mass.size + 1, self.mass.shape[1])
        tidal = binary.lambda_from_k2(mass, radius, k2)
        bank = Bank.assemble(mass, radius, k2, tidal, self.branch[rows].ravel(), offsets, family)
        return replace(bank, central_pressure=self.central_pressure[rows].ravel() / MEV_PER_FM3)


def solve(
    eos: Eos,
    *,
    stars: int = STARS,
    lightest: float = LIGHTEST,
    twins: bool = True,
    unstable: bool = False,
    stride: float = STRIDE,
    jobs: int = 1,
) -> Solution:
    """Solve the stars of many equations of state. One that fails only marks its own row.

    Parameters
    ----------
    stars
        Stars on each curve, from about `lightest` solar masses to the last mass maximum.
    twins
        Whether to go on past the first maximum to any further stable branch.
    unstable
        Whether to place stars on the unstable stretches between branches too.
    stride
        The step size. Errors go as its fourth power.
    jobs
        Threads.
    """
    fewest = _FEWEST_WITH_UNSTABLE if unstable else _FEWEST_STARS
    if not fewest <= stars <= MOST_STARS:
        raise GwradiusError(f"A curve takes {fewest} to {MOST_STARS} stars, not {stars}.")
    size = len(eos)
    log_pressure, energy = (np.ascontiguousarray(a, float) for a in (eos.log_pressure, eos.energy))
    found = np.empty((size, 5, stars))
    branch = np.zeros((size, stars), np.int8)
    status = np.empty(size, np.int8)
    sound_speed = np.full(size, np.nan)

    def solve_block(start: int) -> None:
        rows = slice(start, start + _BLOCK)
        solve_sequences(
            *(log_pressure[rows], energy[rows], float(lightest), twins, unstable, stride),
            *(found[rows], branch[rows], status[rows], sound_speed[rows], False),
        )

    for _ in run_threads(solve_block, range(0, size, _BLOCK), jobs=jobs):
        pass
    found[status > NO_MAXIMUM] = np.nan
    mass, radius, k2, pressure = (found[:, row] for row in (MASS, RADIUS, LOVE, CENTRAL_PRESSURE))
    return Solution(mass, radius, k2, pressure, branch, status, sound_speed)


def mass_at_lambda(eos: Eos, tidal: float) -> Array:
    """Estimate the mass of the star with this Lambda, stable or not; NaN where that fails.

    It takes a twentieth of the time of `solve`, since Lambda nearly fixes the central enthalpy.
    """
    size, log_tidal = len(eos), np.log(tidal)
    # Yagi & Yunes (2017) give the compactness, and the central enthalpy is of the same order.
    compactness = 0.360 - 0.0355 * log_tidal + 0.000705 * log_tidal**2
    stars, status = np.ones((size, 5, _PLACED_STARS)), np.empty(size, np.int8)
    stars[:, ENTHALPY] = compactness * np.geomspace(0.6, 2.2, _PLACED_STARS)
    solve_sequences(
        np.ascontiguousarray(eos.log_pressure),
        np.ascontiguousarray(eos.energy),
        lightest=0.0,
        twins=False,
        unstable=False,
        stride=0.25,
        stars=stars,
        branch=np.zeros((size, 0), np.int8),
        status=status,
        sound_speed=np.empty(0),
        placed=True,
    )
    stars[status != SOLVED] = np.nan
    with np.errstate(all="ignore"):
        x = np.log(binary.lambda_from_k2(stars[:, MASS], stars[:, RADIUS], stars[:, LOVE]))
        first = np.clip(np.sum(x > log_tidal, axis=1, keepdims=True) - 1, 0, _PLACED_STARS - 3)
        x0, x1, x2 = np.take_along_axis(x, first + np.arange(3), axis=1).T
        y0, y1, y2 = np.log(np.take_along_axis(stars[:, MASS], first + np.arange(3), axis=1)).T
        slope = (y1 - y0) / (x1 - x0)
        bend = ((y2 - y1) / (x2 - x1) - slope) / (x2 - x0)
        mass = np.exp(y0 + (log_tidal - x0) * (slope + (log_tidal - x1) * bend))
    return np.where((mass > 0.1) & (mass < 10), mass, np.nan)


def solve_tables(
    tables: Sequence[Table], *, family: str, jobs: int = 1
) -> tuple[Bank, NDArray[np.int8]]:
    """Solve many tables, keeping their matter.

    Returns the bank of those that have stars, and the status of every table: those up to
    `gwradius.tov.status.NO_MAXIMUM` are in the bank, in order.
    """

    def solve_block(start: int) -> tuple[Bank, NDArray[np.int8]]:
        block = tables[start : start + _BLOCK]
        eos = Eos(
            stack([table.eos.log_pressure[0] for table in block]),
            stack([table.eos.energy[0] for table in block]),
        )
        solution = solve(eos)
        matter = Matter.from_eos(eos, stack([table.point_density for table in block]))
        rows = solution.has_stars
        return replace(solution.bank(rows, family), matter=matter.select(rows)), solution.status

    blocks = list(run_threads(solve_block, range(0, len(tables), _BLOCK), jobs=jobs))
    banks, statuses = zip(*blocks, strict=True)
    return Bank.concatenate(banks), np.concatenate(statuses)


def solve_curve(eos: Eos, *, name: str, stars: int = 200, notes: tuple[str, ...] = ()) -> Curve:
    """Solve the curve of a single equation of state, unstable stretches included."""
    solution = solve(eos, stars=stars, unstable=True)
    status = int(solution.status[0])
    if status > NO_MAXIMUM:
        raise GwradiusError(
            f"{name} gives no neutron stars: {REASONS[status]}. Check its units and columns."
        )
    if status == NO_MAXIMUM:
        notes += (
            "The mass still rises at the highest density given, so the last stable branch is "
            "cut short and the true maximum mass may be higher.",
        )
    if solution.sound_speed[0] > 1.005:
        notes += (f"Sound reaches {solution.sound_speed[0]:.2f} c in the densest stars.",)
    mass, radius, k2 = solution.mass[0], solution.radius[0], solution.k2[0]
    tidal = binary.lambda_from_k2(mass, radius, k2)
    return Curve(mass, radius, k2, tidal, solution.branch[0], name, notes)
