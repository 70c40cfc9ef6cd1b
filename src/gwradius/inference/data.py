"""Everything that one inference is given, in the order in which it is added, each counted once."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gwradius._support.layout import listing
from gwradius.errors import GwradiusError, naming, option
from gwradius.inference.constraints import built_in
from gwradius.inference.constraints.built_in import XrayStar
from gwradius.inference.constraints.constraint import Constraint, measured
from gwradius.inference.constraints.pulsars import mass_and_error, pulsar_mass
from gwradius.inference.duplicates import (
    Pulsar,
    Signature,
    Spread,
    refuse_repeated_pulsars,
    why_same_pulsar,
)
from gwradius.inference.events.event import Event
from gwradius.inference.likelihood.xray import fit_xray
from gwradius.io.xray import XraySamples, read_xray
from gwradius.tov.bank import Bank

if TYPE_CHECKING:
    from gwradius.inference.population.choice import Population

Item = Event | XrayStar | Constraint

_MOST_TOO_LIGHT = 0.3
_EVENTS_APART = 3
"""Up to this many files of events are added one by one, and more of them together."""


class Stage(NamedTuple):
    """What one step of a constraint-by-constraint analysis adds."""

    name: str
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Data:
    """The constraints of one inference."""

    stages: tuple[Stage, ...] = ()
    known_events: tuple[Signature, ...] = ()
    """Those of the built-in events among them."""
    pulsar_masses: tuple[tuple[float, float], ...] = ()
    has_heavy_pulsar: bool = False
    """Whether a built-in pulsar takes the place of the cut on the maximum mass."""
    notes: tuple[str, ...] = ()
    population: "Population | None" = None

    def _items(self) -> Iterator[Item]:
        return (item for stage in self.stages for item in stage.items)

    @property
    def events(self) -> list[Event]:
        """The user's events, then the built-in ones."""
        events = [item for item in self._items() if isinstance(item, Event)]
        return sorted(events, key=lambda event: bool(event.citations))

    @property
    def xray_labels(self) -> tuple[str, ...]:
        """The names of the X-ray pulsars."""
        return tuple(item.label for item in self._items() if isinstance(item, XrayStar))

    @cached_property
    def constraints(self) -> list[Constraint]:
        """Everything, in order."""
        return [
            item
            if isinstance(item, Constraint)
            else measured(item.label, item.likelihood, item.citations)
            for item in self._items()
        ]

    def adding(self, name: str, *items: Item) -> "Data":
        """Add one stage at the end."""
        return replace(self, stages=(*self.stages, Stage(name, items))) if items else self

    def with_events(self, events: Sequence[Event]) -> "Data":
        """Add the user's events."""
        if len(events) > _EVENTS_APART:
            return self.adding(f"{len(events)} events", *events)
        own = (Stage(event.label, (event,)) for event in events)
        return replace(self, stages=(*self.stages, *own))

    def with_population(self, population: "Population") -> "Data":
        """Add the events that share a distribution of masses."""
        constraint, notes = population.likelihood.constraint, population.mergers.notes()
        if own := [event.label for event in self.events]:
            notes.append(f"{listing(own)}: under its own prior on the masses, not the population.")
        added = self.adding(constraint.name, constraint)
        return replace(added, population=population, notes=(*self.notes, *notes))

    def within(self, bank: Bank) -> "Data":
        """Leave out masses below those at which the curves start, and refuse if that is much.

        No curve then gains from starting lower than another.
        """
        # The table that likelihoods read is good from one step of its grid above a curve's start.
        floor = 1.01 * float(np.quantile(bank.mass[bank.offsets[:-1]], 0.99))
        notes, stages = list(self.notes), []
        for stage in self.stages:
            items = []
            for item in stage.items:
                if not isinstance(item, Constraint):
                    with naming(item.label):
                        lost = _too_light(item, floor, bank)
                    if lost:
                        item = replace(item, likelihood=item.likelihood.above(floor))  # type: ignore[arg-type]
                    if lost >= 0.005:
                        notes.append(
                            f"{lost:.0%} of the samples of {item.label} lie below {floor:.2f} "
                            "Msun, where the curves start. Its mass is taken to be above that."
                        )
                items.append(item)
            stages.append(Stage(stage.name, tuple(items)))
        return replace(self, stages=tuple(stages), notes=tuple(notes))


def _too_light(item: Event | XrayStar, floor: float, bank: Bank) -> float:
    masses = item.likelihood.masses
    lost = float(item.likelihood.surface.weight @ (masses.min(axis=0) < floor))
    advice = "Check the redshift" if isinstance(item, Event) else "Check the columns"
    if lost > _MOST_TOO_LIGHT:
        raise GwradiusError(
            f"{lost:.0%} of the samples have a star lighter than the curves, which start at up to "
            f"{floor:.2f} solar masses. {advice}, or give an {option('eos_prior')} that goes lower."
        )
    if masses.min() > bank.max_mass.max():
        raise GwradiusError(
            f"its lightest body has {masses.min():.2f} solar masses, and no curve reaches beyond "
            f"{bank.max_mass.max():.2f}: there is no neutron star. {advice}."
        )
    return lost


def gather(
    constraints: Any, pulsars: Any, xray: Any, xray_columns: Any, *, allow_duplicates: bool
) -> Data:
    """Collect all but the user's events: `constraints` in their order, then the pulsars."""
    wanted = built_in.requested(constraints)
    masses = [mass_and_error("pulsars", pair, (2.08, 0.07)) for pair in _listed(pulsars)]
    own_stars = _xray_stars(_listed(xray), xray_columns)
    names = {name for name in built_in.XRAY if name in wanted or "nicer" in wanted}
    stars = {name: built_in.xray_star(name) for name in built_in.XRAY if name in names}
    seen = [star.signature for star in (*stars.values(), *own_stars)]

    radio, notes = [], []
    for pulsar, paper in built_in.RADIO if "pulsars" in wanted else ():
        if any(why_same_pulsar(pulsar, star) for star in seen):
            notes.append(f"The radio mass of {pulsar.label} is part of its X-ray samples.")
        else:
            radio.append(pulsar_mass(*pulsar.mass, pulsar.label, (paper,)))
            seen.append(pulsar)
    if not allow_duplicates:
        typed = [Pulsar(f"the pulsar of {pair[0]:g} Msun", Spread(*pair)) for pair in masses]
        refuse_repeated_pulsars([*typed, *seen])

    data = Data((), (), tuple(masses), "pulsars" in wanted or "J0740" in names, tuple(notes))
    for item in wanted:
        if isinstance(item, Constraint):
            data = data.adding(item.name, item)
        elif item == "pulsars":
            data = data.adding(item, *radio)
        elif item == "nicer" or item in names:
            left = [name for name in stars if item in (name, "nicer")]
            data = data.adding(item, *map(stars.pop, left))
        elif item in built_in.EVENTS:
            event, signature = built_in.event(item)
            data = replace(data.adding(item, event), known_events=(*data.known_events, signature))
        else:
            data = data.adding(item, built_in.of_theory(item))
    data = data.adding("pulsar masses", *(pulsar_mass(*pair) for pair in masses))
    for star in own_stars:
        data = data.adding(star.label, star)
    return data


def _listed(items: Any) -> list[Any]:
    is_one = isinstance(items, str | os.PathLike | XraySamples) or hasattr(items, "keys")
    return [] if items is None else [items] if is_one or not np.iterable(items) else list(items)


def xray_star(samples: XraySamples) -> XrayStar:
    """Fit the likelihood of a pulsar's samples."""
    mass, radius = (Spread.of(values, samples.weights) for values in (samples.mass, samples.radius))
    with naming(samples.label):
        likelihood = fit_xray(samples.mass, samples.radius, samples.weights)
    return XrayStar(Pulsar(samples.label, mass, radius), likelihood)


def _xray_stars(sources: list[Any], columns: Any) -> list[XrayStar]:
    """Read and fit the user's pulsars. `columns` is one naming for all, or a list of one each."""
    is_for_each = isinstance(columns, list | tuple) and any(
        not isinstance(naming, str) or "," in naming or "=" in naming for naming in columns
    )
    namings = list(columns) if is_for_each else [columns]
    if len(namings) not in (1, len(sources)) or (columns is not None and not sources):
        raise GwradiusError(
            f"There are {len(sources)} X-ray pulsars but {len(namings)} values of "
            f"{option('xray_columns')}. Give one for each pulsar, in order, with - (None in "
            "Python) for one whose columns have names."
        )
    labels = ["pulsar"] if len(sources) == 1 else [f"pulsar_{n + 1}" for n in range(len(sources))]
    return [
        xray_star(read_xray(source, columns=namings[place % len(namings)], label=labels[place]))
        for place, source in enumerate(sources)
    ]
