"""A kilonova as a constraint: what was seen of the disk and the ejecta of one event.

The light and the gravitational waves come from the same two masses, so their likelihoods are
multiplied before the masses are integrated. The constraint is that joint likelihood over the
event's own, which counts by itself.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gwradius._support.layout import listing
from gwradius._support.types import Array, Column
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.inference.constraints import papers
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.constraints.measured_mass import UNMEASURED, measured_mass
from gwradius.inference.constraints.outflow import Binned, Outflow
from gwradius.inference.events.event import Event
from gwradius.inference.likelihood.measurement import Measurement, Twins
from gwradius.inference.likelihood.surface import IMPOSSIBLE
from gwradius.inference.likelihood.tidal import TidalLikelihood
from gwradius.inference.proposal import Indices
from gwradius.pipeline.remnant import disk_ensemble
from gwradius.radii.stars import Binary, Stars
from gwradius.record import Settings
from gwradius.remnant import nsbh
from gwradius.remnant.binaries import spin_from_chi_eff
from gwradius.remnant.catalog import default_ensemble
from gwradius.remnant.collapse import MAX_MASS_PRIOR
from gwradius.remnant.papers import NEDORA
from gwradius.tov.bank import Bank
from gwradius.tov.star_table import Single, StarTable

_HEAVIEST_DISK, _HEAVIEST_EJECTA = 0.9, 0.4
_SPIN_STEP = 0.1
_NEGLIGIBLE = 25.0
"""A term whose ln L is this far below a curve's best is not worth a look at the kilonova."""
_FALSE_ALARM = 1e-3


@dataclass(frozen=True, eq=False)
class Kilonova(Measurement):
    """The joint likelihood of an event's tides and its kilonova."""

    event: Event
    """Its nodes are split by spin, if it may hold a black hole."""
    parent: Indices
    """The node of the event's likelihood that each of those is a part of."""
    pair: Binary
    """The masses and spins at each."""
    outflow: Outflow
    may_have_hole: bool

    @property
    def tides(self) -> TidalLikelihood:
        """The event's own likelihood."""
        return self.event.likelihood

    @property
    def masses(self) -> Array:
        return self.tides.masses

    def points(self, stars: StarTable, twins: Twins, nodes: slice) -> tuple[Single, Single | None]:
        return self.tides.points(stars, twins, nodes)

    def log_terms(self, stars: StarTable, twins: Twins) -> Single:
        weight = self.event.nodes.weight
        part = weight / np.bincount(self.parent, weight)[self.parent]
        terms = self.tides.log_terms(stars, twins)[self.parent] + np.log(part, dtype="f4")[:, None]
        counts = terms > np.maximum(terms.max(axis=0) - _NEGLIGIBLE, IMPOSSIBLE / 2)
        node, curve = np.nonzero(counts)
        pair = self.pair.select(node)
        bodies = np.array([[np.full(len(node), np.nan), np.zeros(len(node))]] * 2)
        for star, twin in zip(self.tides.coordinates.stars, twins, strict=True):
            bodies[star - 1] = stars.on_curves(pair.masses[star - 1], curve, is_last=twin == "last")
        (radius_1, lambda_1), (radius_2, lambda_2) = bodies
        on_curves = Stars.exact(pair, (radius_1, radius_2), (lambda_1, lambda_2))
        likelihood = self.outflow.likelihood(on_curves, stars.max_mass[curve])
        terms[counts] += np.log(np.maximum(likelihood, 1e-300))
        return np.where(counts, terms, IMPOSSIBLE)

    def constraint(self) -> Constraint:
        """Make the constraint of the kilonova, given the event."""

        def log_likelihood(bank: Bank) -> Array:
            joint, alone = (each.log_likelihood(bank.star_table) for each in (self, self.tides))
            return np.asarray(joint - np.where(np.isfinite(alone), alone, 0))

        outflow = self.outflow
        measured = (outflow.measured_disk, outflow.measured_total)
        name = f"the kilonova of {self.event.label}"
        said = " and ".join(each.text for each in measured if each.text)
        notes = [f"For {name}: {said}.", *(each.note for each in measured if each.note)]
        fits = list(outflow.disks.ensemble.members)
        cited = [NEDORA]
        if outflow.measured_total is not UNMEASURED:
            fits += outflow.ejecta.ensemble.members
            cited.append(papers.PANG)
        if self.may_have_hole:
            fits += [fit for members in nsbh.MEMBERS.values() for fit in members]
            notes.append(
                "Where a body is a black hole, its kilonova is read with the spread between the "
                "formulae but no scatter about simulations, since none is calibrated."
            )
        return Constraint(
            name,
            log_likelihood,
            (*(fit.citation for fit in fits if fit.citation), *cited),
            lightest=self.lightest,
            uses_matter=False,
            note=" ".join(notes),
        )

    def redraw(
        self, columns: dict[str, Column], stars: Stars, max_mass: Array, rng: np.random.Generator
    ) -> list[str]:
        """Replace the event's disk and ejecta by draws given the kilonova, and give any notes."""
        drawn = self.outflow.draw(stars, max_mass, rng)
        for name, values in (("disk_mass", drawn.disk), ("ejecta_mass", drawn.dynamical)):
            if name in columns:
                columns[name] = values
        if self.outflow.measured_total is not UNMEASURED:
            columns["total_ejecta_mass"] = drawn.total
            wind = drawn.total - drawn.dynamical
            columns["wind_fraction"] = wind / np.where(drawn.disk > 0, drawn.disk, np.nan)
        unexplained = self.outflow.likelihood(stars, max_mass) < _FALSE_ALARM**2
        if np.mean((drawn.tail < _FALSE_ALARM) | unexplained) < 0.5:
            return []
        note = (
            "The kilonova disagrees with what the formulae give for these stars, by more than 3 "
            "sigma. Check its mass, and that it belongs to this event."
        )
        warnings.warn(f"{self.event.label}: {note}", GwradiusWarning, stacklevel=2)
        return [note]


def kilonovae(
    events: Sequence[Event], settings: Settings, disk_mass: Any, ejecta_mass: Any, columns: Any
) -> dict[str, Kilonova]:
    """Give the kilonova of each event that has one, under the event's label."""
    labels = [event.label for event in events]
    disks = _by_event("disk_mass", disk_mass, labels)
    totals = _by_event("ejecta_mass", ejecta_mass, labels)
    if not (disks or totals):
        return {}
    of_disk = Binned(disk_ensemble(settings.disk_models), _HEAVIEST_DISK)
    of_ejecta = Binned(default_ensemble("ejecta_mass"), _HEAVIEST_EJECTA)
    found = {}
    for event in events:
        disk, total = (
            measured_mass(keyword, given[event.label], columns)
            if event.label in given
            else UNMEASURED
            for keyword, given in (("disk_mass", disks), ("ejecta_mass", totals))
        )
        if disk.note and total.note:
            raise GwradiusError(
                f"The samples of the disk and of the ejecta of {event.label} describe the same "
                f"light, which would count twice. Give only {option('ejecta_mass')}."
            )
        if disk is not total:
            outflow = Outflow(disk, total, of_disk, of_ejecta, settings.bh_spin)
            found[event.label] = _of_event(event, outflow)
    return found


def _by_event(keyword: str, given: Any, labels: Sequence[str]) -> Mapping[str, Any]:
    if given is None:
        return {}
    if not labels:
        raise GwradiusError(
            f"{option(keyword)} describes the kilonova of an event, and there is none. Give its "
            f"posterior, or for example {option('constraints', ['GW170817'])}."
        )
    if not isinstance(given, Mapping) and len(labels) == 1:
        return {labels[0]: given}
    if not isinstance(given, Mapping) or not set(given) <= set(labels):
        raise GwradiusError(
            f"{option(keyword)} must name its event, one of {listing(labels, 20)}, as in "
            f"{option(keyword, {labels[0]: (0.05, 0.01)})}."
        )
    return given


def _of_event(event: Event, outflow: Outflow) -> Kilonova:
    pair, nodes = event.pair, event.nodes
    hole = event.likelihood.coordinates.black_hole
    heavy = np.maximum(*pair.masses)
    may_have_hole = bool(hole or nodes.row_weight @ (heavy > MAX_MASS_PRIOR[0]) > 0.01)
    # Otherwise only a curve that no pulsar allows makes a black hole, which gets no spin.
    spin = np.zeros(len(heavy))
    if may_have_hole and outflow.bh_spin is None:
        spin = _spin_of_hole(pair, hole)
        if not np.all(np.abs(spin) <= 1):
            raise GwradiusError(
                f"{event.label} may hold a black hole, whose spin sets the kilonova, but its "
                f"samples have no aligned spin or chi_eff. Give {option('bh_spin', 'CHI')}."
            )
    cells = np.column_stack([nodes.of_row, np.rint(spin / _SPIN_STEP).astype(np.intp)])
    distinct, of_row = np.unique(cells, axis=0, return_inverse=True)
    of_row = of_row.ravel()
    nodes = replace(
        nodes, of_row=of_row, weight=np.bincount(of_row, nodes.row_weight).astype(float)
    )
    mass_1, mass_2, spin = map(nodes.mean, (*pair.masses, spin))
    at_nodes = Binary(mass_1, mass_2, None, None, np.full(len(spin), np.nan), spin, spin)
    split = replace(event, nodes=nodes)
    return Kilonova(
        event.likelihood.surface, split, distinct[:, 0], at_nodes, outflow, may_have_hole
    )


def _spin_of_hole(pair: Binary, hole: int | None) -> Array:
    """Give the aligned spin of the body `hole`, or else of the heavier; NaN where it is unknown."""
    unknown = np.full(len(pair.mass_1), np.nan)
    one, two, chi_eff = (
        unknown if values is None else values
        for values in (pair.spin_1z, pair.spin_2z, pair.chi_eff)
    )
    is_first = pair.mass_1 >= pair.mass_2 if hole is None else hole == 1
    mass, other = np.where(is_first, pair.masses, pair.masses[::-1])
    spin = np.where(is_first, one, two)
    return np.where(np.isnan(spin), spin_from_chi_eff(chi_eff, mass, other), spin)
