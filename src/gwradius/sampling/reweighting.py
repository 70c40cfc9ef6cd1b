"""The prior that is flat in radius, and the weights that put a run under it."""

from collections.abc import Mapping

import numpy as np

from gwradius import binary
from gwradius._support.blocks import each_block
from gwradius._support.types import Array
from gwradius.columns import LAMBDAS
from gwradius.constants import BUCHDAHL_COMPACTNESS, HEAVIEST_NEUTRON_STAR, SOLAR_MASS_KM
from gwradius.radii.catalog import Relation, relations
from gwradius.radii.stars import Binary, is_black_hole
from gwradius.sampling.density import TidalPrior
from gwradius.stats.intervals import quantiles

RADIUS_RANGE = (8.0, 16.0)
"""In km: where the prior is flat."""
TAIL = 0.3
"""At x km beyond that range the density is 1 / (1 + x / TAIL)^2. Such a tail holds little of the
prior, but falls too slowly to move a star that the signal puts there."""

_STEP = 1e-4
_TIDES = {"radius_1": "lambda_1", "radius_2": "lambda_2", "radius_common": "lambda_tilde"}


def radius_density(radius: Array) -> Array:
    """Give the prior's density, which is 1 where it is flat."""
    low, high = RADIUS_RANGE
    beyond = np.maximum(np.maximum(low - radius, radius - high), 0)
    return np.asarray((TAIL / (TAIL + beyond)) ** 2)


def _integral_above(radius: Array) -> Array:
    """Integrate `radius_density` upwards from a radius below the top of the flat range."""
    low, high = RADIUS_RANGE
    below = np.maximum(low - radius, 0)
    return np.asarray(TAIL * below / (TAIL + below) + high - np.maximum(radius, low) + TAIL)


def free_radii(prior: TidalPrior, pair: Binary) -> tuple[str, ...]:
    """Name the radii that the flat prior is on: each neutron star's, or else the common one."""
    if prior.is_of_tilde_alone or not pair.has_both_lambdas:
        return ("radius_common",)
    stars = zip(("radius_1", "radius_2"), LAMBDAS, pair.masses, pair.lambdas, strict=True)
    return tuple(
        radius
        for radius, name, mass, tidal in stars
        if np.ptp(prior.bounds(name)) > 0 and not _is_always_a_hole(mass, tidal)
    )


def _is_always_a_hole(mass: Array, tidal: Array) -> bool:
    """Tell whether a body is a black hole in every row. The first nearly always settles it."""
    return bool(is_black_hole(mass[:1], tidal[:1]).all() and is_black_hole(mass, tidal).all())


def star_of(pair: Binary, radius: str) -> tuple[Array, Array]:
    """Give the mass and the Lambda at which the relation yields the named radius."""
    if radius == "radius_common":
        return binary.common_mass(pair.mass_1, pair.mass_2), pair.lambda_tilde
    index = ("radius_1", "radius_2").index(radius)
    return pair.masses[index], pair.lambdas[index]


def flat_radius_factor(
    prior: TidalPrior, pair: Binary, relation: Relation, central: Mapping[str, Array] | None = None
) -> Array | None:
    """Give the factor on each sample's weight, with mean 1; None if no sample has a free radius.

    With g the density of `radius_density`, and p the run's prior,

        w = g(R_1) (dR_1 / dLambda_1) g(R_2) (dR_2 / dLambda_2) / p(Lambda_1, Lambda_2 | m_1, m_2).

    The prior on the masses, and on the Lambda of a black hole, is kept. `central` may hold the
    relation's radii under the names of `free_radii`, which saves computing them again.
    """
    radii, factor = free_radii(prior, pair), np.empty(len(pair.mass_1))

    def fill(rows: slice) -> None:
        part = pair.select(rows)
        if radii == ("radius_common",):
            old = prior.tilde_density(part.mass_1, part.mass_2, part.lambda_tilde)
        else:
            old = prior.tidal_density(*part.masses, *part.lambdas)
        ratio = 1 / old
        for radius in radii:
            mass, tidal = star_of(part, radius)
            if central and radius in central:
                size = central[radius][rows]
            else:
                size = relation({"mass": mass, "lambda": tidal})
            ratio = ratio * _flat_density(prior, relation, radius, mass, tidal, size)
        factor[rows] = np.where(ratio < np.inf, ratio, 0.0)

    if not radii:
        return None
    each_block(fill, len(factor))
    mean = factor.mean()
    return np.divide(factor, mean, out=factor) if mean > 0 else None


def is_factor_of(prior: TidalPrior, pair: Binary, factor: Array) -> bool:
    """Tell whether a stored `factor` is that of this prior, under any of the named relations."""
    rows = slice(None, None, len(factor) // 500 + 1)
    for relation in relations():
        if (own := flat_radius_factor(prior, pair.select(rows), relation)) is not None:
            both = (own > 0) & (factor[rows] > 0)
            if both.any() and np.std(np.log(factor[rows][both] / own[both])) < 0.02:
                return True
    return False


def _flat_density(
    prior: TidalPrior, relation: Relation, name: str, mass: Array, tidal: Array, radius: Array
) -> Array:
    """Give the density in Lambda that is flat in radius. Its integral is 1 at every mass."""
    slope = (relation({"mass": mass, "lambda": tidal * (1 + _STEP)}) - radius) / (_STEP * tidal)
    smallest = mass * (SOLAR_MASS_KM / BUCHDAHL_COMPACTNESS)
    density = radius_density(radius) * slope / _integral_above(smallest)
    density = np.where((radius > smallest) & (slope > 0), density, 0.0)
    too_heavy = mass > HEAVIEST_NEUTRON_STAR
    if too_heavy.any():  # Such a body has no radius, and stays flat in Lambda.
        density[too_heavy] = 1 / min(np.ptp(prior.bounds(_TIDES[name])), 5000)
    return density


def shortfall(prior: TidalPrior, pair: Binary, relation: Relation) -> list[str]:
    """Say where the samples reach an end of the run's prior inside the flat range.

    Weights cannot add samples where that prior allowed none.
    """
    notes = []
    for name in free_radii(prior, pair):
        (mass, tidal), highest = star_of(pair, name), prior.bounds(_TIDES[name])[1]
        reach = float(relation({"mass": quantiles(mass, [0.5])[0], "lambda": highest}))
        if reach < RADIUS_RANGE[1] and np.mean(tidal > 0.9 * highest) > 0.02:
            notes.append(
                f"The run's prior let {name} reach only {reach:.1f} km at its median mass."
            )
    return notes


def draw_flat_radii(
    radii: tuple[str, ...], like: Binary, rng: np.random.Generator, relation: Relation
) -> Binary:
    """Give binaries with the masses of `like`, and with these radii drawn from the flat prior."""
    from gwradius.radii.inverse import tidal_deformability

    grid = np.linspace(3, 25, 441)
    cumulative = np.cumsum(radius_density(grid))

    def draw(radius: str) -> Array:
        mass, tidal = star_of(like, radius)
        if radius not in radii:
            return tidal
        size = np.interp(rng.uniform(0, cumulative[-1], len(mass)), cumulative, grid)
        return np.asarray(tidal_deformability(mass, size, relation=relation))

    if radii == ("radius_common",):
        return Binary(like.mass_1, like.mass_2, None, None, draw("radius_common"))
    return Binary.of(like.mass_1, like.mass_2, draw("radius_1"), draw("radius_2"))
