"""Drawing binaries together with equations of state, and what each of them leaves behind."""

from typing import NamedTuple

import numpy as np

from gwradius._support.types import Array, Column, Mask
from gwradius.classification.known import KnownEos
from gwradius.constants import DEFAULT_RELATION
from gwradius.inference.events.event import Event
from gwradius.inference.events.stars import draw_nodes
from gwradius.pipeline.remnant import remnant_columns
from gwradius.radii.catalog import get_relation
from gwradius.radii.stars import Binary, Stars
from gwradius.record import Settings
from gwradius.remnant import em_bright
from gwradius.remnant.binaries import spin_from_chi_eff
from gwradius.remnant.collapse import COLLAPSE, collapse_fraction
from gwradius.stats.intervals import effective_size, resample

ROWS = 10_000
"""With so many draws, a probability is good to 0.005."""

_FEWEST_CURVES = 30


class Draws(NamedTuple):
    """Equally weighted binaries, each on one curve."""

    pair: Binary
    curve: Column
    is_last_twin: Mask
    """For bodies 1 and 2 (rows): whether it is the more compact, where two stars have its mass."""
    effective_curves: float
    is_stretched: bool = False
    """Whether each curve is to be scaled to the Lambda-tilde of its binary."""


def draw_apart(pair: Binary, weights: Array, known: KnownEos, rng: np.random.Generator) -> Draws:
    """Pair samples with curves at random: the signal's tides play no part."""
    rows, curve = resample(weights, ROWS, rng), resample(known.weights, ROWS, rng)
    is_last = rng.random((2, ROWS)) < 0.5
    return Draws(pair.select(rows), curve, is_last, effective_size(known.weights))


def draw_with_tides(event: Event, known: KnownEos, rng: np.random.Generator) -> Draws:
    """Weight the curves by the likelihood of the event's tides, and draw masses on each.

    Too few curves fit tides that are far sharper than the set, or that lie outside it. Such a
    signal fixes the stars' size by itself, so each curve is stretched to fit one of its samples.
    """
    likelihood = event.likelihood
    log_like = likelihood.log_likelihood(known.stars)
    best = np.max(log_like, where=known.weights > 0, initial=-1e300)
    weights = known.weights * np.exp(np.minimum(log_like - best, 0))
    size = effective_size(weights)
    if size < min(_FEWEST_CURVES, effective_size(known.weights) / 4):
        draws = draw_apart(event.pair, event.nodes.row_weight, known, rng)
        return draws._replace(is_stretched=True)
    curve = resample(weights, ROWS, rng)
    node, twins = draw_nodes(likelihood, known.stars, curve, rng)
    is_last = np.zeros((2, ROWS), bool)
    is_last[np.array(likelihood.coordinates.stars) - 1] = twins
    return Draws(event.pair.select(event.nodes.draw_rows(node, rng)), curve, is_last, size)


@np.errstate(all="ignore")
def outcomes(
    draws: Draws, known: KnownEos, settings: Settings, rng: np.random.Generator
) -> dict[str, Column]:
    """Give the columns of each draw. A body is a neutron star if its curve reaches its mass."""
    pair, curve, table = draws.pair, draws.curve, known.stars
    max_mass = table.max_mass[curve]
    stars, stretch = _stars(draws, known)
    # A curve that ends below 1.6 Msun has no R(1.6).
    radius_1p6 = stretch * table.on_curves(np.minimum(max_mass, 1.6), curve, is_last=False)[0]
    radius_tov = stretch * table.heaviest_radius[curve]
    names = ("lambda_1", "lambda_2", "radius_1", "radius_2")
    columns: dict[str, Column] = {"mass_1_source": pair.mass_1, "mass_2_source": pair.mass_2}
    columns |= {name: getattr(stars, name) for name in names}
    spins = {name: getattr(pair, name) for name in ("spin_1z", "spin_2z", "chi_eff")}
    columns |= {name: values for name, values in spins.items() if values is not None}
    columns |= {"radius_flags": stars.flags, "max_mass": max_mass, "eos_index": curve}
    columns |= remnant_columns(
        stars, settings, rng, max_mass=max_mass, curve_radii=(radius_1p6, radius_tov)
    )
    if columns.keys() >= {"disk_mass", "ejecta_mass"}:
        columns["remnant_mass"] = columns["disk_mass"] + columns["ejecta_mass"]

    heavy, light = np.maximum(*pair.masses), np.minimum(*pair.masses)
    collapse = collapse_fraction(light, heavy, max_mass, radius_1p6, radius_tov)
    columns[COLLAPSE] = np.where(heavy > max_mass, 1.0, collapse)
    columns["has_ns"] = em_bright.has_ns(heavy, light, max_mass).astype(float)
    columns["has_mass_gap"] = em_bright.has_mass_gap(heavy, light).astype(float)
    columns["has_remnant"] = _has_remnant(stars, max_mass, settings.bh_spin)
    return columns


def _stars(draws: Draws, known: KnownEos) -> tuple[Stars, Array | float]:
    """Put both bodies on their curve. Also give the factor by which its radii were stretched."""
    pair = draws.pair
    (radius_1, lambda_1), (radius_2, lambda_2) = (
        known.stars.on_curves(mass, draws.curve, is_last=is_last)
        for mass, is_last in zip(pair.masses, draws.is_last_twin, strict=True)
    )
    stars = Stars.exact(pair, (radius_1, radius_2), (lambda_1, lambda_2))
    if not draws.is_stretched:
        return stars, 1.0
    factor = np.where(stars.lambda_tilde > 0, pair.lambda_tilde / stars.lambda_tilde, 1.0)
    relation = get_relation(DEFAULT_RELATION)
    one, two = (
        relation({"mass": mass, "lambda": factor * tidal})
        / relation({"mass": mass, "lambda": tidal})
        for mass, tidal in zip(pair.masses, (lambda_1, lambda_2), strict=True)
    )
    radii, lambdas = (one * radius_1, two * radius_2), (factor * lambda_1, factor * lambda_2)
    return Stars.exact(pair, radii, lambdas), np.nan_to_num(np.fmin(one, two), nan=1.0)


def _has_remnant(stars: Stars, max_mass: Array, bh_spin: float | None) -> Array:
    """Give 1 or 0, or NaN where the answer hangs on a spin that the samples do not have."""
    is_first = stars.mass_1 >= stars.mass_2
    heavy, light = np.maximum(stars.mass_1, stars.mass_2), np.minimum(stars.mass_1, stars.mass_2)
    radius = np.where(is_first, stars.radius_2, stars.radius_1)
    spins = (np.nan if spin is None else spin for spin in (stars.spin_1z, stars.spin_2z))
    spin = np.where(is_first, *spins) if bh_spin is None else np.full(len(heavy), bh_spin)
    if stars.chi_eff is not None:
        spin = np.where(np.isnan(spin), spin_from_chi_eff(stars.chi_eff, heavy, light), spin)

    def answer(unknown: float) -> Mask:
        return em_bright.has_remnant(
            heavy, light, np.nan_to_num(spin, nan=unknown), radius, max_mass
        )

    least = answer(-1)
    most = answer(1) if np.isnan(spin).any() else least
    return np.where(least == most, least, np.nan)
