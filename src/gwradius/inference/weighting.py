"""The posterior of the equation of state: an EOS prior and constraints, put through the sampler."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gwradius._support.types import Array, Mask
from gwradius._support.workers import run_threads
from gwradius.errors import GwradiusError, option
from gwradius.inference import sampler
from gwradius.inference.banks import EosModel
from gwradius.inference.chains import Points
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.proposal import Indices
from gwradius.inference.sampler import Report, Run
from gwradius.inference.shear import Level
from gwradius.stats.intervals import resample
from gwradius.tov.bank import Bank
from gwradius.tov.draws import FULL, Resolution, masses_at_lambda

WANTED_SIZE = 1000
"""With this effective size, the ends of a 90% interval are known to 2% of its width."""

_WANTED_WITH_MANY = 300
"""With this one they are known to 4%."""
_MANY = 4
"""Parameters of the constraints, as a population has."""
BLOCK = 1024
"""Curves at a time: their tables then stay in the processor's cache."""
_PIVOTS = np.array([1.4, 1.2, 1.6])
"""Masses at which the level of a curve may be taken. The data pick the best measured."""
_QUICK_STARS, _QUICK_STRIDE = 24, 0.18


@dataclass(frozen=True)
class EosPosterior:
    """Equally weighted rows of the posterior, as indices into distinct curves."""

    curves: Bank
    """With their matter where it is known, their parameters and the part of the rows on each."""
    rows: Indices
    run: Run


@dataclass(frozen=True)
class Problem:
    """What the sampler sees. Its cube holds the model's coordinates, then the constraints' own."""

    model: EosModel
    constraints: Sequence[Constraint]
    in_turn: bool = False
    """Whether the curve and many parameters of the constraints move in turn, and not together."""

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The constraints' own parameters."""
        return {name: ends for each in self.constraints for name, ends in each.parameters.items()}

    @cached_property
    def _quick(self) -> Resolution:
        """While the chains move, only the stars that a constraint reads are solved."""
        lightest = min([_PIVOTS.min(), *(each.lightest for each in self.constraints)])
        if lightest < 0.7:
            return replace(FULL, stars=40, stride=_QUICK_STRIDE)
        return Resolution(_QUICK_STARS, 0.94 * lightest, _QUICK_STRIDE)

    def _described(self, curves: Bank, unit: Array, *, matter: bool) -> Bank:
        own = {
            name: low + (high - low) * column
            for (name, (low, high)), column in zip(
                self.ranges.items(), unit.T[self.model.dimensions :], strict=True
            )
        }
        curves = self.model.described(curves, matter=matter)
        return replace(curves, parameters={**curves.parameters, **own})

    def _score(self, curves: Bank, unit: Array) -> tuple[Array, Array]:
        """Give ln L of some curves, and the numbers whose mixing the sampler watches."""
        matter = any(each.uses_matter for each in self.constraints)
        curves = self._described(curves, unit, matter=matter)
        total = sum((each.log_likelihood(curves) for each in self.constraints), np.zeros(len(unit)))
        radius, tidal = curves.at_mass(np.minimum([*_PIVOTS, 2.0], curves.max_mass[:, None]))
        stars = [tidal[:, :-1], radius[:, [0, -1]], curves.max_mass]
        watched = np.column_stack([*stars, self.groups(unit), unit[:, self.model.dimensions :]])
        return total, np.nan_to_num(watched)

    def solve(self, unit: Array, resolution: Resolution) -> tuple[Bank, Mask]:
        """Give the curves at those points of the cube that the prior accepts, and the points."""
        return self.model.solve(unit[:, : self.model.dimensions], resolution)

    @property
    def discrete(self) -> int:
        return int(self.model.prior is None or len(self.model.prior.components) > 1)

    @property
    def own(self) -> int:
        return len(self.ranges) if self.in_turn and len(self.ranges) >= _MANY else 0

    @property
    def wanted_size(self) -> int:
        """The effective size to reach. With many more parameters, each step costs more."""
        return _WANTED_WITH_MANY if len(self.ranges) >= _MANY else WANTED_SIZE

    def evaluate(self, unit: Array) -> tuple[Array, Array]:
        curves, accepted = self.solve(unit, self._quick)
        total = np.full(len(unit), -np.inf)
        watched = np.zeros((len(unit), len(_PIVOTS) + 4 + len(self.ranges)))
        if len(curves):
            total[accepted], watched[accepted] = self._score(curves, unit[accepted])
        return total, watched

    def groups(self, unit: Array) -> Indices:
        prior = self.model.prior
        return prior.family_index(unit) if prior else np.zeros(len(unit), np.intp)

    def level(self, watched: Array) -> Level | None:
        """Give ln of the mass at which a curve has the best-measured Lambda."""
        prior = self.model.prior
        if prior is None:
            return None
        low, median, high = np.quantile(watched[:, : len(_PIVOTS)], [0.16, 0.5, 0.84], axis=0)
        tidal = float(median[np.argmin(high / low)])
        return lambda unit: np.log(masses_at_lambda(prior, unit[:, : prior.dimensions], tidal))

    def prior(self, size: int, rng: np.random.Generator, jobs: int) -> Bank:
        """Draw equally weighted curves of the prior, with their matter and parameters."""
        bank = self.model.bank
        rows = resample(np.ones(len(bank)) if bank.weights is None else bank.weights, size, rng)
        unit = rng.random((size, self.model.dimensions + len(self.ranges)))

        def block(start: int) -> Bank:
            own = slice(start, start + BLOCK // 2)
            return self._described(bank.select(rows[own]), unit[own], matter=True)

        return Bank.concatenate(list(run_threads(block, range(0, size, BLOCK // 2), jobs=jobs)))

    def start(self, rng: np.random.Generator, jobs: int) -> Points:
        """Score the model's bank, with prior draws of the constraints' own parameters."""
        curves, unit = self.model.draws(rng) if self.ranges else self.model.members()
        unit = np.hstack([unit, rng.random((len(unit), len(self.ranges)))])

        def block(first: int) -> tuple[Array, Array]:
            rows = slice(first, first + BLOCK)
            return self._score(curves.select(rows), unit[rows])

        totals, watched = zip(
            *run_threads(block, range(0, len(unit), BLOCK), jobs=jobs), strict=True
        )
        index = np.arange(len(unit))
        return Points(unit, np.concatenate(totals), np.vstack(watched), index, index)

    def run(self, rng: np.random.Generator, jobs: int, report: Report) -> Run:
        """Sample the posterior. A user's own curves are only weighted, never added to."""
        start, bank = self.start(rng, jobs), self.model.bank
        if self.model.prior or self.ranges:
            run = sampler.sample(
                self, start, wanted=self.wanted_size, rng=rng, jobs=jobs, report=report
            )
        else:
            run = sampler.weigh(start, np.ones(len(bank)) if bank.weights is None else bank.weights)
        if not run.weights.any():
            raise GwradiusError(
                f"The constraints rule out all {len(bank)} curves of {self.model.name}. Leave one "
                f"out, or give another {option('eos_prior')}."
            )
        return run

    def posterior(self, run: Run, size: int, rng: np.random.Generator, jobs: int) -> EosPosterior:
        """Draw `size` equally weighted rows, and solve their curves in full."""
        picks = resample(run.weights, size, rng)
        # A chain repeats its state when a move is rejected. The sum tells states apart.
        _, first, rows = np.unique(
            run.points.unit[picks].sum(axis=1), return_index=True, return_inverse=True
        )
        distinct = picks[first]

        def block(start: int) -> tuple[Bank, Mask]:
            chosen = distinct[start : start + BLOCK // 2]
            unit = run.points.unit[chosen]
            if run.moves or self.ranges:
                curves, kept = self.solve(unit, FULL)
            else:
                curves, kept = self.model.bank.select(chosen), np.ones(len(chosen), bool)
            return self._described(curves, unit[kept], matter=True), kept

        starts = range(0, len(distinct), BLOCK // 2)
        banks, masks = zip(*run_threads(block, starts, jobs=jobs), strict=True)
        # At full resolution a rare curve falls just outside a cut. Other rows take its place.
        kept = np.concatenate(masks)
        rows = np.resize((np.cumsum(kept) - 1)[rows[kept[rows]]], size)
        curves = replace(Bank.concatenate(banks), weights=np.bincount(rows) / size)
        return EosPosterior(curves, rows, run)
