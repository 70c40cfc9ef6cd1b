"""The likelihood of a kilonova for given stars, through the disk and ejecta ensembles.

With d the disk mass, e the dynamical ejecta and zeta the part of the disk that a wind carries off,

    L = integral of p(d | stars) p(e | stars) L_disk(d) L_ejecta(e + zeta d) dd de dzeta,

where zeta is uniform from 0 to 1. For two neutron stars each p is an ensemble with its scatter. It
depends on the stars only through its members' predictions and the lighter star's compactness. So
the integral is tabulated once in those, on even bins of the square roots of the masses.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from gwradius._support.types import Array
from gwradius.inference.constraints.measured_mass import MeasuredMass
from gwradius.inference.proposal import Indices
from gwradius.radii.stars import Stars
from gwradius.remnant import nsbh
from gwradius.remnant.binaries import sort_binaries
from gwradius.remnant.ensemble import KNOTS, Ensemble
from gwradius.remnant.formula import Variables

_BINS = 128
_COMPACTNESS = np.linspace(KNOTS[0], KNOTS[-1], 29)
_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Binned:
    """An ensemble on bins of mass. The last bin also stands for all above `top`."""

    ensemble: Ensemble
    top: float

    @cached_property
    def edges(self) -> Array:
        """In solar masses."""
        return self.top * np.linspace(0, 1, _BINS + 1) ** 2

    @cached_property
    def chances(self) -> Array:
        """The chance of each bin, as (member, compactness, bin of the prediction, bin)."""
        roots = np.sqrt(self.edges)
        widths = [member.error.width(_COMPACTNESS) for member in self.ensemble.members]
        width = self.ensemble.scale * np.array(widths)[..., None, None]
        centre = (roots[:-1, None] + roots[1:, None]) / 2
        beyond = ndtr((centre - roots[:-1]) / width) + ndtr((-centre - roots[:-1]) / width)
        return np.maximum(-np.diff(beyond, append=0), 0)

    def predicted(self, variables: Variables) -> Indices:
        """Give the bin of each member's (rows) prediction. One that is not finite gets the last."""
        masses = np.array([member(variables) for member in self.ensemble.members])
        place = _BINS * np.sqrt(np.maximum(masses, 0) / self.top)
        return np.asarray(np.fmin(place, _BINS - 1).astype(np.intp))

    def distribution(self, variables: Variables) -> Array:
        """Give the chance of each bin (columns) for each binary."""
        plane, bins = _plane(variables), self.predicted(variables)
        members = np.arange(len(bins))[:, None]
        return np.asarray(self.chances[members, plane, bins].mean(axis=0))


def _plane(variables: Variables) -> Indices:
    return np.searchsorted(
        (_COMPACTNESS[1:] + _COMPACTNESS[:-1]) / 2, variables["compactness_light"]
    )


class Draws(NamedTuple):
    """Masses in solar masses for each binary, given the kilonova."""

    disk: Array
    dynamical: Array
    total: Array
    tail: Array
    """The chance that the ensembles alone give a value as far out as the less likely of these."""


@dataclass(frozen=True, eq=False)
class Outflow:
    """What was measured of one merger, and the ensembles that predict it."""

    measured_disk: MeasuredMass
    measured_total: MeasuredMass
    disks: Binned
    ejecta: Binned
    bh_spin: float | None

    @cached_property
    def _of_bins(self) -> Array:
        """The likelihood of each bin of the disk (rows) and of the dynamical ejecta."""
        disk, dynamical = self.disks.edges[:, None], self.ejecta.edges
        most = dynamical[1:] + (disk[:-1] + disk[1:]) / 2
        of_total = self.measured_total.mean(np.broadcast_to(dynamical[:-1], most.shape), most)
        return self.measured_disk.mean(disk[:-1], disk[1:]) * of_total

    @cached_property
    def _table(self) -> Array:
        """L as (disk model, ejecta model, compactness, the bins of their two predictions)."""
        over_disks = self.disks.chances @ self._of_bins
        return np.asarray(over_disks[:, None] @ self.ejecta.chances.swapaxes(2, 3))

    def _of_masses(self, disk: Array, dynamical: Array) -> Array:
        of_total = self.measured_total.mean(dynamical, dynamical + disk)
        return self.measured_disk.mean(disk, disk) * of_total

    @np.errstate(all="ignore")
    def likelihood(self, stars: Stars, max_mass: Array) -> Array:
        """Give L for binaries whose curves end at `max_mass`. Two black holes leave nothing."""
        binaries, nothing = sort_binaries(stars, max_mass, self.bh_spin), np.zeros(1)
        found = np.repeat(self._of_masses(nothing, nothing), len(max_mass))
        plane = _plane(binaries.bns)
        disks, ejecta = (each.predicted(binaries.bns) for each in (self.disks, self.ejecta))
        pairs = list(product(range(len(disks)), range(len(ejecta))))
        terms = (self._table[i, j, plane, disks[i], ejecta[j]] for i, j in pairs)
        found[binaries.bns_rows] = sum(terms) / len(pairs)
        if len(binaries.nsbh_rows):
            found[binaries.nsbh_rows] = self._of_masses(*_with_a_hole(binaries.nsbh)).mean(axis=0)
        return found

    @np.errstate(all="ignore")
    def draw(self, stars: Stars, max_mass: Array, rng: np.random.Generator) -> Draws:
        """Draw the masses that the likelihood integrates over."""
        binaries = sort_binaries(stars, max_mass, self.bh_spin)
        disk, dynamical, tail = (
            np.zeros(len(max_mass)),
            np.zeros(len(max_mass)),
            np.ones(len(max_mass)),
        )
        for rows, variables in _blocks(np.arange(len(max_mass))[binaries.bns_rows], binaries.bns):
            disk[rows], dynamical[rows], tail[rows] = self._draw_of_stars(variables, rng)
        if len(rows := binaries.nsbh_rows):
            pairs = _with_a_hole(binaries.nsbh)
            chosen = _pick(self._of_masses(*pairs).T, rng)
            disk[rows], dynamical[rows] = pairs[:, chosen, np.arange(len(rows))]
        return Draws(
            disk, dynamical, self.measured_total.draw(dynamical, dynamical + disk, rng), tail
        )

    def _draw_of_stars(
        self, variables: Variables, rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        disks, ejecta = (each.distribution(variables) for each in (self.disks, self.ejecta))
        i = _pick(disks * (ejecta @ self._of_bins.T), rng)
        j = _pick(ejecta * self._of_bins[i], rng)
        disk = self.measured_disk.draw(self.disks.edges[i], self.disks.edges[i + 1], rng)
        dynamical = rng.uniform(self.ejecta.edges[j], self.ejecta.edges[j + 1])
        return disk, dynamical, np.minimum(_tail(disks, i), _tail(ejecta, j))


def _with_a_hole(variables: Variables) -> Array:
    """Give the disk and the ejecta by each pair of formulae, as (quantity, pair, binary)."""
    disks, ejecta, _ = nsbh.by_pairs(variables)
    return np.array([np.concatenate(disks), np.concatenate(ejecta)])


def _blocks(rows: Indices, variables: Variables) -> Iterator[tuple[Indices, Variables]]:
    for start in range(0, len(rows), _ROWS):
        own = slice(start, start + _ROWS)
        yield rows[own], {name: values[own] for name, values in variables.items()}


def _pick(weights: Array, rng: np.random.Generator) -> Indices:
    """Draw a column of each row, in proportion to the weights."""
    cumulative = np.cumsum(weights, axis=1)
    drawn = rng.random((len(weights), 1)) * cumulative[:, -1:]
    return np.asarray(np.sum(cumulative[:, :-1] < drawn, axis=1))


def _tail(chances: Array, bins: Indices) -> Array:
    side = np.arange(_BINS) - bins[:, None]
    return np.asarray(np.minimum(chances.sum(1, where=side <= 0), chances.sum(1, where=side >= 0)))
