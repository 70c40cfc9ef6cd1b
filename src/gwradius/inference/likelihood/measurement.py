"""What events and X-ray samples have in common: a likelihood integrated along each curve."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from gwradius._support.types import Array
from gwradius.inference.likelihood.surface import IMPOSSIBLE, Surface
from gwradius.tov.curve import TWINS, Twin
from gwradius.tov.star_table import Single, StarTable

Twins = tuple[Twin, ...]
"""For each neutron star of a source, which of two stars of its mass it is."""

_NO_WEIGHT = 1e-100
_POINTS = 2**15
"""Terms computed at a time: they then stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Measurement(ABC):
    """The likelihood of one source. Where a curve has two stars of one mass, each is as likely.

    It holds only numbers, so it can be stored, and reading it needs only numpy.
    """

    surface: Surface

    @property
    @abstractmethod
    def masses(self) -> Array:
        """The mass of each possible neutron star (rows) at each node."""

    @abstractmethod
    def points(self, stars: StarTable, twins: Twins, nodes: slice) -> tuple[Single, Single | None]:
        """Give the value and the fraction that each curve predicts, as (node, curve)."""

    def log_terms(self, stars: StarTable, twins: Twins) -> Single:
        """Give the terms of each curve's integral over the masses, as (node, curve)."""
        count, step = len(self.surface.weight), max(_POINTS // len(stars), 1)
        terms = np.empty((count, len(stars)), np.float32)
        for start in range(0, count, step):
            nodes = slice(start, start + step)
            terms[nodes] = self.surface.log_terms(*self.points(stars, twins, nodes), nodes)
        return terms

    def choices(self, stars: StarTable) -> Iterator[tuple[Any, StarTable, Twins, Array | float]]:
        """Yield each choice of twins: the curves that have it, their table and its ln chance."""
        first, *others = product(TWINS, repeat=len(self.masses))
        twinned = stars.has_twins(self.masses)
        log_chance = -np.log(1 + len(others))
        yield slice(None), stars, first, np.where(twinned, log_chance, 0)
        if twinned.any():
            curves = np.flatnonzero(twinned)
            table = stars.select(curves)
            for twins in others:
                yield curves, table, twins, log_chance

    def log_likelihood(self, stars: StarTable) -> Array:
        """Give ln L of each curve. L times `surface.size` is about the samples that lie on it."""
        total = np.full(len(stars), -np.inf)
        for curves, table, twins, log_chance in self.choices(stars):
            part = log_sum(self.log_terms(table, twins)) + log_chance
            total[curves] = np.logaddexp(total[curves], part)
        return total

    def errors(self, stars: StarTable) -> Array:
        """Give independent parts (columns) of the sampling error of each curve's ln L."""
        value, fraction = self.points(stars, TWINS[:1] * len(self.masses), slice(None))
        return np.array(
            [
                self.surface.errors(value[:, i], None if fraction is None else fraction[:, i])
                for i in range(len(stars))
            ]
        )

    @property
    def lightest(self) -> float:
        """The lightest star that counts."""
        return float(self.masses[:, self.surface.weight > _NO_WEIGHT].min())

    def above(self, mass: float) -> Self:
        """Take the weight from the nodes that have a star lighter than `mass`."""
        weight = np.where(self.masses.min(axis=0) < mass, _NO_WEIGHT, self.surface.weight)
        return replace(self, surface=replace(self.surface, weight=weight))


def log_sum(terms: Single) -> Array:
    """Give ln(sum(exp(terms))) over the first axis, or -inf if all terms are impossible."""
    peak = terms.max(axis=0)
    # Clipping keeps exp off its slow path for numbers that underflow.
    scaled = np.maximum(terms - peak, -60)
    total = np.log(np.exp(scaled, out=scaled).sum(axis=0), dtype=float) + peak
    return np.where(peak > IMPOSSIBLE / 2, total, -np.inf)
