"""From the user's events and options to either a population, or events under their own priors."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gwradius._support.checks import number_option
from gwradius._support.layout import listing
from gwradius._support.paths import name_or_file
from gwradius._support.types import PathLike
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.inference.duplicates import Signature
from gwradius.inference.events.catalogue import (
    check_events,
    fit_events,
    refuse_repeats,
    signatures_of,
)
from gwradius.inference.events.event import Event, Origin
from gwradius.inference.events.sources import Source, distinct_labels
from gwradius.inference.population.catalogue import Catalogue
from gwradius.inference.population.fits import Fits, Workers
from gwradius.inference.population.likelihood import PopulationLikelihood
from gwradius.inference.population.member import Member
from gwradius.inference.population.model import AUTO, FLEXIBLE, NONE, Model, parse_population
from gwradius.inference.population.selection import by_loudness, from_injections, no_selection
from gwradius.io.injections import FoundInjections, read_injections
from gwradius.record import Settings
from gwradius.tov.bank import Bank

_ALWAYS, _NEVER_BELOW = 20, 5
_ERRORS_THAT_MATTER = 0.01
"""Between those numbers of events, a population is used if the variances of ln(chirp mass) add up
to this: the variance of a population itself. Priors on the masses then move the result."""
_USUAL_LIGHTEST, _LIGHTEST = 0.8, 0.5
_STAR_FORMATION = 2.7
"""The power of 1 + z with which star formation grows (Madau & Dickinson 2014)."""


@dataclass(frozen=True)
class Choice:
    """The options of `gwradius.infer` that concern the population, once they are checked."""

    shape: str
    fixed: dict[str, float]
    selection: str | FoundInjections
    rate_evolution: float

    @staticmethod
    def of(population: str | None, selection: PathLike | None, rate_evolution: float) -> "Choice":
        """Check them."""
        shape, fixed = parse_population(population or NONE)
        rate = number_option("rate_evolution", rate_evolution, -10, 10)
        found = name_or_file(selection or NONE, (AUTO, NONE), "selection")
        if shape == NONE and (rate or found not in (AUTO, NONE)):
            raise GwradiusError(
                f"{option('selection')} and {option('rate_evolution')} describe a population, and "
                f"{option('population', NONE)} has none."
            )
        if shape == AUTO and (rate or found not in (AUTO, NONE)):
            shape = FLEXIBLE
        return Choice(
            shape, fixed, found if isinstance(found, str) else read_injections(found), rate
        )


@dataclass(frozen=True, eq=False)
class Mergers:
    """The events of a population."""

    labels: Sequence[str]
    origins: Sequence[Origin]
    members: Sequence[Member]
    choice: Choice

    def population(self, bank: Bank, jobs: int) -> "Population":
        """Set up their likelihood, for curves that start where those of `bank` do."""
        choice, members = self.choice, self.members
        if isinstance(choice.selection, FoundInjections):
            selection = from_injections(choice.selection, choice.rate_evolution)
        elif choice.selection == NONE:
            selection = no_selection()
        else:
            selection = by_loudness(members, choice.rate_evolution)
        shape = FLEXIBLE if choice.shape == AUTO else choice.shape
        model = Model(shape, choice.fixed, self._lightest(bank), selection)
        catalogue = Catalogue.of(members, selection, choice.rate_evolution)
        return Population(self, PopulationLikelihood.of(catalogue, model, jobs))

    def _lightest(self, bank: Bank) -> float:
        """Give the lightest star that the population may have, and refuse events below it."""
        start = max(float(np.quantile(bank.mass[bank.offsets[:-1]], 0.99)), _LIGHTEST)
        highest = np.array([each.heaviest_companion for each in self.members])
        floor = max(start, self.choice.fixed.get("low", 0))
        if len(below := np.flatnonzero(highest < 0.98 * floor)):
            raise GwradiusError(
                f"The lighter star of {listing([self.labels[i] for i in below], 10)} is below "
                f"{floor:.2f} solar masses, where the curves or the population start. Check the "
                f"redshift, or give an {option('eos_prior')} and a {option('population')} that go "
                "lower."
            )
        return max(start, _USUAL_LIGHTEST) if highest.min() > 1 else start

    def notes(self) -> list[str]:
        """Say what had to be assumed, where that moves the masses by 0.2% or more."""
        notes, variances = [], np.array([each.chirp_error**2 for each in self.members])
        unknown = np.array([not each.has_mass_prior for each in self.members])
        if unknown.any():
            note = (
                f"{unknown.sum()} of the events store no prior on their masses. It was taken to be "
                "flat in both, in the detector frame if they have one, as in the LVK's releases. "
                f"Give any other in a bilby prior file, with {option('sampling_prior')}."
            )
            notes.append(note)
            if 2 * np.mean(variances * unknown) >= 0.002:
                warnings.warn(note, GwradiusWarning, stacklevel=3)
        if not self.choice.rate_evolution and _STAR_FORMATION * variances.mean() >= 0.002:
            notes.append(
                "The merger rate was taken to be the same at all redshifts. One that follows star "
                f"formation, {option('rate_evolution', _STAR_FORMATION)}, would lower masses and "
                f"radii by up to {_STAR_FORMATION * variances.mean():.1%}."
            )
        return notes


class Population(NamedTuple):
    """Those events with their likelihood."""

    mergers: Mergers
    likelihood: PopulationLikelihood


def own_events(
    sources: Sequence[Source],
    settings: Settings,
    choice: Choice,
    workers: Workers,
    *,
    apart: Collection[str],
    known: Sequence[Signature],
    allow_duplicates: bool,
) -> tuple[list[Event], Mergers | None]:
    """Fit the user's events: those that keep their own priors, and those of a population.

    The events labelled in `apart` always keep theirs. None may repeat one that is `known`.
    """
    if choice.shape not in (AUTO, NONE) and not sources:
        raise GwradiusError(
            f"{option('population')} describes your own events, and there are none."
        )
    if choice.shape == NONE or (choice.shape == AUTO and len(sources) < _ALWAYS):
        checked = check_events(sources, settings, known)
        variance = sum(each.chirp_error**2 for each in checked.values())
        if choice.shape == NONE or len(sources) < _NEVER_BELOW or variance < _ERRORS_THAT_MATTER:
            if not allow_duplicates:
                refuse_repeats(signatures_of(checked), known)
            return fit_events(checked, workers.threads), None

    fits = Fits(sources, settings, workers)
    own = [entry.label_in(source) for entry, source in zip(fits.entries, sources, strict=True)]
    labels = distinct_labels(own, sources, [each.label for each in known])
    if not allow_duplicates:
        signatures = [
            entry.signature._replace(label=label, file=str(source.path) if source.path else None)
            for entry, label, source in zip(fits.entries, labels, sources, strict=True)
        ]
        refuse_repeats(signatures, known)
    fits.fit()
    alone = [replace(s, name=n) for s, n in zip(sources, labels, strict=True) if n in apart]
    kept = [(n, e.origin, e.member) for n, e in zip(labels, fits.entries, strict=True)]
    kept = [each for each in kept if each[0] not in apart]
    events = fit_events(check_events(alone, settings, known), workers.threads)
    if not kept:
        return events, None
    names, origins, members = zip(*kept, strict=True)
    return events, Mergers(names, origins, members, choice)
