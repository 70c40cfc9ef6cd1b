"""Drawing banks of curves from a prior.

A seed fixes one endless stream of points in the unit cube, and a bank is its first accepted
points. So it does not depend on how the work is divided, and a larger bank extends a smaller.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gwradius._support.checks import count_option, number_option
from gwradius._support.types import Array, Mask
from gwradius._support.workers import run_threads
from gwradius.constants import DEFAULT_SEED
from gwradius.errors import GwradiusError
from gwradius.tov import status as verdicts
from gwradius.tov.bank import NO_CURVES, SOLVER_VERSION, Bank
from gwradius.tov.families import Values
from gwradius.tov.prior import Component, EosPrior, blocks
from gwradius.tov.solver import LIGHTEST, STARS, STRIDE, mass_at_lambda, solve

MOST_CURVES = 20_000_000
BATCH = 2048
"""Draws in one task."""

_PATIENCE, _LEAST_ACCEPTANCE = 50_000, 1e-4

Status = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive draws: the verdict on each, and the curves of those accepted."""

    bank: Bank
    status: Status


@dataclass(frozen=True)
class Resolution:
    """How finely curves are solved: see `gwradius.tov.solver.solve`."""

    stars: int = STARS
    lightest: float = LIGHTEST
    stride: float = STRIDE


FULL = Resolution()


def _solve_block(
    prior: EosPrior, part: Component, values: Values, min_max_mass: float, resolution: Resolution
) -> tuple[Bank, Status]:
    solution = solve(part.build(values), twins=part.family.twins, **asdict(resolution))
    status = solution.status
    # Rounding must not reject matter whose sound speed is exactly at the limit.
    acausal = solution.sound_speed > part.max_sound_speed * 1.001
    status[acausal] = verdicts.ACAUSAL
    light = solution.mass.max(axis=1) < min_max_mass
    status[light & (status == verdicts.SOLVED)] = verdicts.LOW_MAXIMUM
    solved = status == verdicts.SOLVED
    bank = solution.bank(solved, part.family.name)
    if prior.radius_1p4:
        low, high = prior.radius_1p4
        inside = (bank.radius_1p4 >= low) & (bank.radius_1p4 <= high)
        status[np.flatnonzero(solved)[~inside]] = verdicts.RADIUS_OUTSIDE
        bank = bank.select(inside)
    return bank, status


def _solve_points(
    prior: EosPrior, unit: Array, min_max_mass: float | None, resolution: Resolution = FULL
) -> Batch:
    floor = max(prior.min_max_mass, min_max_mass or 0)
    status = np.full(len(unit), verdicts.OUTSIDE_PRIOR, np.int8)
    in_cube = np.all((unit >= 0) & (unit <= 1), axis=1)
    picks, columns = prior.split(unit)
    banks, origins = [NO_CURVES], [np.empty(0, np.intp)]
    for index, part in enumerate(prior.components):
        rows = np.flatnonzero((picks == index) & in_cube)
        values, allowed = part.parameters(columns[rows])
        for block in blocks(np.flatnonzero(allowed)):
            chosen = {name: value[block] for name, value in values.items()}
            bank, status[rows[block]] = _solve_block(prior, part, chosen, floor, resolution)
            banks.append(bank)
            origins.append(rows[block][status[rows[block]] == verdicts.SOLVED])
    bank = Bank.concatenate(banks)
    if len(prior.components) > 1:
        bank = bank.select(np.argsort(np.concatenate(origins)))
    return Batch(replace(bank, unit=unit[status == verdicts.SOLVED]), status)


def solve_unit(
    prior: EosPrior,
    unit: Array,
    *,
    min_max_mass: float | None = None,
    resolution: Resolution = FULL,
) -> tuple[Bank, Mask]:
    """Solve the curves at the accepted points of the prior's unit cube, and say which those are."""
    unit = np.asarray(unit, dtype=float)
    if unit.ndim != 2 or unit.shape[1] != prior.dimensions:
        raise GwradiusError(
            f"The prior {prior.name} needs points of shape (n, {prior.dimensions}), "
            f"not {unit.shape}."
        )
    batch = _solve_points(prior, unit, min_max_mass, resolution)
    return batch.bank, batch.status == verdicts.SOLVED


def masses_at_lambda(prior: EosPrior, unit: Array, tidal: float) -> Array:
    """Estimate the mass with this Lambda at points of the cube, whatever the prior's cuts."""
    mass = np.empty(len(unit))
    for rows, eos in prior.build(unit):
        mass[rows] = mass_at_lambda(eos, tidal)
    return mass


def draw_batch(prior: EosPrior, seed: int, min_max_mass: float | None, index: int) -> Batch:
    """Solve one stretch of the seed's stream."""
    unit = np.random.default_rng([seed, index]).random((BATCH, prior.dimensions))
    return _solve_points(prior, unit, min_max_mass)


def recipe(prior: EosPrior, seed: int, min_max_mass: float | None) -> dict[str, Any]:
    """List everything that fixes a stream of curves."""
    return {
        "prior": prior.name,
        "prior_text": prior.text,
        "seed": int(seed),
        "min_max_mass": max(prior.min_max_mass, min_max_mass or 0),
        "solver_version": SOLVER_VERSION,
    }


def take(batches: Iterable[Batch], size: int, tally: dict[str, Any]) -> Iterator[Bank]:
    """Yield the first `size` curves of a stream, counting draws and rejections in `tally`."""
    if not 1 <= size <= MOST_CURVES:
        raise GwradiusError(f"A bank holds 1 to {MOST_CURVES:,} curves, not {size:,}.")
    rejected: Counter[str] = Counter()
    accepted = draws = 0
    for batch in batches:
        bank, status = batch.bank, batch.status
        if accepted + len(bank) >= size:
            bank = bank.select(slice(size - accepted))
            status = status[: np.flatnonzero(status == verdicts.SOLVED)[len(bank) - 1] + 1]
        accepted, draws = accepted + len(bank), draws + len(status)
        counts = enumerate(np.bincount(status).tolist())
        rejected.update({verdicts.REASONS[code]: n for code, n in counts if code and n})
        tally.update(draws=draws, rejections=dict(rejected.most_common()))
        yield bank
        if accepted == size:
            return
        if draws > _PATIENCE and accepted < _LEAST_ACCEPTANCE * draws:
            reasons = "; ".join(f"{reason}: {n:,}" for reason, n in rejected.most_common())
            raise GwradiusError(
                f"The EOS prior accepted {accepted} of {draws:,} draws ({reasons}). "
                "Widen its ranges or lower the required maximum mass."
            )


def draw_bank(
    prior: EosPrior,
    size: int,
    *,
    seed: int = DEFAULT_SEED,
    min_max_mass: float | None = None,
    jobs: int = 1,
    progress: Callable[[float], None] | None = None,
) -> Bank:
    """Draw equations of state from a prior, and solve the stars of each.

    Parameters
    ----------
    prior
        From `gwradius.load_eos_prior`.
    size
        How many accepted curves to give. They are held in memory, at 2 kB each.
    seed
        The same seed gives the same curves, and a larger bank starts with those of a smaller.
    min_max_mass
        Reject curves whose heaviest star is lighter, in solar masses. The prior's own cut stays.
    jobs
        Threads. The result does not depend on them.
    progress
        Called with the number of curves just added.

    Returns
    -------
    Bank
        50 stars on each curve, from 0.5 solar masses to the maximum mass, with radii in km.

    Examples
    --------
    >>> import gwradius as gr
    >>> bank = gr.draw_bank(gr.load_eos_prior("hybrid"), 100, seed=1, min_max_mass=2.0)
    >>> bank
    <Bank of 100 curves: hybrid>
    >>> radius, tidal = bank.at_mass([1.2, 1.4])
    >>> radius.shape
    (100, 2)
    """
    if not isinstance(prior, EosPrior):
        raise GwradiusError(f"The prior is {prior!r}. Load it first, with gr.load_eos_prior.")
    size, jobs = count_option("size", size, 1, MOST_CURVES), count_option("jobs", jobs, 1, 1024)
    seed = count_option("seed", seed, 0, 2**63)
    if min_max_mass is not None:
        min_max_mass = number_option("min_max_mass", min_max_mass, 0, 5, "Msun")
    record = recipe(prior, seed, min_max_mass)
    batches = run_threads(partial(draw_batch, prior, seed, min_max_mass), count(), jobs=jobs)
    banks = []
    for bank in take(batches, size, record):
        banks.append(bank)
        if progress:
            progress(len(bank))
    return replace(Bank.concatenate(banks), recipe=record)
