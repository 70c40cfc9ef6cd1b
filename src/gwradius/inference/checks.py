"""Checking a result against its own data.

A family that cannot follow the data still has best curves, and often a tight interval. So each
measurement is asked how much better it would fit if the posterior's Lambdas, or its radii, were
scaled by a free factor. If the family fits, twice that gain in ln L is at most chi-squared with
one degree of freedom. That is tested for each measurement and for their sum. A third test asks
whether the events together prefer a step in Lambda(m), as a phase transition makes.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from gwradius._support.layout import listing
from gwradius._support.types import Array
from gwradius.errors import option
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.defaults import EOS_PRIOR
from gwradius.inference.likelihood.measurement import Measurement
from gwradius.inference.likelihood.tidal import TidalLikelihood
from gwradius.tov.star_table import StarTable

CURVES = 24
"""Curves of the posterior that the tests average over."""
FALSE_ALARM = 1e-3
"""The chance that a family which fits is said not to."""

_STEPS = np.arange(-16, 17)
_LOG_FACTORS = 0.035 * np.sinh(_STEPS / 3.4)
"""On Lambda, from 1/7 to 7 and finest near 1. A radius gets their sixth roots."""
_UNSCALED = int(np.argmin(np.abs(_STEPS)))
_TRIALS, _ROUNDS = 256, 7
_STEP_PLACES = 10
"""About how many independent masses the step is tried at."""
_LEAST_EXCESS = 1.5
"""The mean chi-squared below which very many events only show the errors of their own fits."""


class Sources(NamedTuple):
    """Measurements that are evaluated together."""

    names: Sequence[str]
    log_likelihoods: Callable[[StarTable], Array]
    """Gives a row for each, with a column for each curve."""
    are_events: bool


def _alone(name: str, measurement: Measurement) -> Sources:
    is_event = isinstance(measurement, TidalLikelihood)
    return Sources([name], lambda stars: measurement.log_likelihood(stars)[None], is_event)


def _scaled(stars: StarTable) -> StarTable:
    """Repeat the curves for each factor, which runs slowest."""
    many = stars.select(np.tile(np.arange(len(stars)), len(_LOG_FACTORS)))
    factors = np.exp(np.repeat(_LOG_FACTORS, len(stars))).astype(np.float32)
    radius, tidal = many.radius * factors ** (1 / 6), many.scaled_lambda * factors
    return replace(many, radius=radius, scaled_lambda=tidal)


def _profiles(sources: Sources, scaled: StarTable) -> Array:
    """Give ln L of each source (rows) at each factor, over its value at 1."""
    terms = sources.log_likelihoods(scaled).reshape(len(sources.names), len(_LOG_FACTORS), -1)
    mean = np.logaddexp.reduce(np.maximum(terms, -1e9), axis=2)
    return np.asarray(mean - mean[:, [_UNSCALED]])


def _best_break(events: Sequence[Sources], stars: StarTable) -> tuple[float, float]:
    """Give the chance that a step and a tilt in Lambda(m) gain as much as they do, and its mass.

    The step's mass, a factor on each side of it and the tilt are found by a few rounds of random
    search, each around the best of the round before.
    """

    def total(table: StarTable) -> Array:
        return np.asarray(sum(each.log_likelihoods(table).sum(axis=0) for each in events))

    plain, rng = total(stars), np.random.default_rng(0)
    best = stars.select(np.full(_TRIALS, plain.argmax()))
    masses = best.masses[:, None]
    centre, spread = np.array([1.55, 0, 0, 0]), np.array([0.2, 0.2, 0.7, 2.0])
    for _ in range(_ROUNDS):
        trials = centre + spread * rng.standard_normal((_TRIALS, 4))
        step, below, above, tilt = trials.T
        factor = np.exp(np.where(masses < step, below, above)) * (masses / 1.4) ** tilt
        scores = total(replace(best, scaled_lambda=best.scaled_lambda * factor.astype(np.float32)))
        leaders = trials[np.argsort(-scores)[: _TRIALS // 16]]
        centre, spread = leaders.mean(axis=0), 1.3 * leaders.std(axis=0)
    return _STEP_PLACES * float(chdtrc(3, max(2 * (scores.max() - plain.max()), 0))), leaders[0, 0]


def disagreement(
    constraints: Sequence[Constraint], stars: StarTable, prior: str, more: Sequence[Sources] = ()
) -> str | None:
    """Name the measurements that the posterior's curves `stars` do not fit, if there are any."""
    groups = [*(_alone(c.name, c.measurement) for c in constraints if c.measurement), *more]
    names = [name for group in groups for name in group.names]
    if not names:
        return None
    scaled, count = _scaled(stars), len(names)
    profiles = np.vstack([_profiles(group, scaled) for group in groups])
    squares = 2 * profiles.max(axis=1)
    chances = [chdtrc(1, squares.max()) * count]
    if squares.mean() > _LEAST_EXCESS:
        chances.append(chdtrc(count, squares.sum()))
    events = [group for group in groups if group.are_events]
    are_enough = sum(len(group.names) for group in events) > 2
    of_break, mass = _best_break(events, stars) if are_enough else (1.0, np.nan)
    if min(*chances, of_break) > FALSE_ALARM / 3:
        return None

    worst = np.argsort(-squares)[: max(np.sum(squares > 9), 1)]
    named = [
        f"{names[i]} ({np.sqrt(squares[i]):.1f} sigma "
        f"{'larger' if profiles[i].argmax() > _UNSCALED else 'smaller'})"
        for i in worst
    ]
    hint = ""
    if of_break <= FALSE_ALARM / 3:
        hint = f" A curve with a step near {mass:.2f} solar masses would fit much better."
    wider = "" if prior == EOS_PRIOR else f", or try {option('eos_prior', EOS_PRIOR)}"
    return (
        f"The best curves of {prior} do not fit the data.{hint} These measurements disagree most, "
        f"asking for larger or smaller stars: {listing(named, 5)}. Check their redshifts and "
        f"sampling priors{wider}."
    )
