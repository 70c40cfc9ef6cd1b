"""One event's part of a result."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec.structs import replace as revise

from gwradius._support.layout import percent
from gwradius._support.types import Array, Column
from gwradius.constants import __version__
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.inference.constraints.kilonova import Kilonova
from gwradius.inference.description import stored_interval
from gwradius.inference.events.event import Event, Origin
from gwradius.inference.events.stars import DrawnStars, draw_stars, stars_on_each
from gwradius.inference.summary import FEWEST_STARS
from gwradius.inference.weighting import EosPosterior
from gwradius.pipeline.remnant import remnant_columns
from gwradius.posterior import Posterior
from gwradius.radii.stars import Binary, Stars
from gwradius.record import InferenceRecord, Record, RemnantRecord, Settings
from gwradius.tov.bank import Bank
from gwradius.tov.curve import TWINS

_STAR_COLUMNS = ("lambda_1", "lambda_2", "lambda_tilde", "radius_1", "radius_2")
EOS_LABEL = "eos"
"""The label of a result's only part if it has no event."""


@dataclass(frozen=True)
class Shared:
    """What all events of a result have in common."""

    posterior: EosPosterior
    columns: dict[str, Column]
    """Those of the equation of state."""
    prior: Bank
    """Equally weighted curves of the prior."""
    record: InferenceRecord
    remnant: RemnantRecord
    settings: Settings

    @cached_property
    def on_rows(self) -> Bank:
        """The curve of each row, without its matter."""
        return replace(self.posterior.curves, matter=None).select(self.posterior.rows)

    @cached_property
    def radii(self) -> tuple[Array, Array]:
        """R(1.6) and the radius of the heaviest star, on the curve of each row."""
        heaviest = self.on_rows.max_mass
        found, _ = self.on_rows.at_mass(np.column_stack([np.full(len(heaviest), 1.6), heaviest]))
        return found[:, 0], found[:, 1]

    def without_event(self) -> Posterior:
        """Give the equation of state alone."""
        record = self.own_record(self.columns)
        return Posterior(self.columns, EOS_LABEL, record=record, curves=self.posterior.curves)

    def own_record(self, columns: dict[str, Column]) -> Record:
        """Give the part of the record that does not depend on the event."""
        return Record(
            method="common_eos",
            version=__version__,
            seed=self.settings.seed,
            columns=tuple(columns),
            inference=self.record,
        )


def event_posterior(
    event: Event, shared: Shared, rng: np.random.Generator, kilonova: Kilonova | None = None
) -> Posterior:
    """Put the event's stars on the curve of each row."""
    curves, rows = shared.posterior.curves, shared.posterior.rows
    event = kilonova.event if kilonova else event
    drawn = draw_stars(event, kilonova or event.likelihood, curves, rows, shared.on_rows, rng)
    notes = _beyond_prior(event, drawn.stars, shared)
    origin = event.origin._replace(notes=(*event.notes, *notes))
    hole = event.likelihood.coordinates.black_hole
    return posterior_of(event.label, drawn, hole, origin, shared, rng, kilonova)


def posterior_of(
    label: str,
    drawn: DrawnStars,
    black_hole: int | None,
    origin: Origin,
    shared: Shared,
    rng: np.random.Generator,
    kilonova: Kilonova | None = None,
) -> Posterior:
    """Make an event's part of the result from its stars. `black_hole` is known to be one."""
    stars = drawn.stars
    columns: dict[str, Column] = {"mass_1_source": stars.mass_1, "mass_2_source": stars.mass_2}
    for name in (*_STAR_COLUMNS, "spin_1z", "spin_2z", "chi_eff"):
        if (values := getattr(stars, name)) is not None:
            columns[name] = values
    columns["radius_flags"] = stars.flags
    columns |= _central_densities(drawn, shared)
    columns |= shared.columns
    columns |= remnant_columns(
        stars, shared.settings, rng, max_mass=shared.on_rows.max_mass, curve_radii=shared.radii
    )
    notes = [*origin.notes, *_black_holes(stars, black_hole)]
    if kilonova:
        notes += kilonova.redraw(columns, stars, shared.on_rows.max_mass, rng)

    priors = shared.record.prior | _radius_priors(stars, black_hole, shared.prior, rng)
    record = revise(
        shared.own_record(columns),
        redshift_source=origin.redshift_source,
        cosmology=origin.cosmology,
        notes=tuple(notes),
        remnant=shared.remnant,
        inference=revise(shared.record, prior=priors),
    )
    curves = shared.posterior.curves
    return Posterior(columns, label, record=record, injection=origin.injection, curves=curves)


def _central_densities(drawn: DrawnStars, shared: Shared) -> dict[str, Column]:
    matter, stars, columns = shared.posterior.curves.matter, drawn.stars, {}
    if matter is None:
        return {}
    bodies = zip((stars.mass_1, stars.mass_2), (stars.radius_1, stars.radius_2), strict=True)
    for star, ((mass, radius), is_last) in enumerate(zip(bodies, drawn.is_last_twin, strict=True)):
        pressure = shared.on_rows.central_pressure_at(mass[:, None])[:, 0]
        if len(last := np.flatnonzero(is_last)):
            twinned = shared.on_rows.select(last)
            pressure[last] = twinned.central_pressure_at(mass[last, None], TWINS[1])[:, 0]
        pressure[np.isnan(radius)] = np.nan
        columns[f"central_density_{star + 1}"], _ = matter.at_pressure(
            pressure, shared.posterior.rows
        )
    return columns


def _radius_priors(
    stars: Stars, black_hole: int | None, prior: Bank, rng: np.random.Generator
) -> dict[str, list[float | None]]:
    """Give the prior's interval of the two radii, at the event's masses."""
    masses = (np.resize(mass, len(prior)) for mass in (stars.mass_1, stars.mass_2))
    pair = Binary(*masses, None, None, np.full(len(prior), np.nan))  # type: ignore[call-arg]
    found = stars_on_each(pair, black_hole, prior, rng.random((2, len(prior))) < 0.5).stars
    return {
        "radius_1": stored_interval(found.radius_1),
        "radius_2": stored_interval(found.radius_2),
    }


def _beyond_prior(event: Event, stars: Stars, shared: Shared) -> list[str]:
    """Note the binaries that the sampling prior cut off although the data allow them."""
    if event.density is None:
        return []
    masses, likelihood = (stars.mass_1, stars.mass_2), event.likelihood
    value, fraction = likelihood.coordinates(*masses, stars.lambda_1, stars.lambda_2)
    outside = (value > 0) & (event.density(*masses, value, fraction) == 0)
    if outside.mean() <= 0.05:
        return []
    samples_on = np.exp(likelihood.log_likelihood(shared.posterior.curves.star_table))
    samples_on = likelihood.surface.size * samples_on[shared.posterior.rows]
    if (cut := np.mean(outside & (samples_on > 20))) <= 0.05:
        return []
    note = f"{cut:.0%} of the result has tides beyond the sampling prior, which cut the samples off"
    if cut > 0.5:
        raise GwradiusError(f"{note}. Give samples from a run with a wider prior on them.")
    note += "; the likelihood is extrapolated there."
    warnings.warn(f"{event.label}: {note}", GwradiusWarning, stacklevel=2)
    return [note]


def _black_holes(stars: Stars, known: int | None) -> list[str]:
    """Note how often a body that may be a neutron star is above the maximum mass."""
    notes = []
    for star in sorted({1, 2} - {known}):
        is_hole = (stars.lambda_1 if star == 1 else stars.lambda_2) == 0
        if is_hole.mean() < 0.001:
            continue
        if is_hole.all():
            rest = ""
        elif np.sum(~is_hole) < FEWEST_STARS:
            rest = f"; the rest are too few for an interval of its radius (see {option('samples')})"
        else:
            rest = "; its radius is given for the rest"
        notes.append(
            f"Star {star} is above the maximum mass, so a black hole, in "
            f"{percent(is_hole.mean())} of the samples{rest}."
        )
    return notes
