"""From the curves of the posterior to the two stars of an event on each."""

from typing import NamedTuple

import numpy as np

from gwradius._support.types import Array, Mask
from gwradius.inference.events.event import Event
from gwradius.inference.likelihood.measurement import Measurement, log_sum
from gwradius.inference.proposal import Indices
from gwradius.radii.stars import Binary, Stars
from gwradius.tov.bank import Bank
from gwradius.tov.curve import TWINS
from gwradius.tov.star_table import StarTable


class DrawnStars(NamedTuple):
    """One binary for each row of a result."""

    stars: Stars
    is_last_twin: Mask
    """For star 1 and star 2 (rows), whether it is the more compact of two of its mass."""


def draw_stars(
    event: Event,
    measurement: Measurement,
    curves: Bank,
    rows: Indices,
    on_rows: Bank,
    rng: np.random.Generator,
) -> DrawnStars:
    """Draw a binary on the curve of each row, from the terms of the `measurement` on that curve.

    `rows` are indices into `curves`, and `on_rows` is ``curves.select(rows)``.
    """
    node, is_last = draw_nodes(measurement, curves.star_table, rows, rng)
    is_last_twin = np.zeros((2, len(rows)), bool)
    is_last_twin[np.array(event.likelihood.coordinates.stars) - 1] = is_last
    pair = event.pair.select(event.nodes.draw_rows(node, rng))
    return stars_on_each(pair, event.likelihood.coordinates.black_hole, on_rows, is_last_twin)


def stars_on_each(
    pair: Binary, black_hole: int | None, curves: Bank, is_last_twin: Mask
) -> DrawnStars:
    """Put one binary on each curve. `black_hole` is a body that is known to be one."""
    radius_1, lambda_1 = _star_on_each(curves, pair.mass_1, is_last_twin[0], black_hole == 1)
    radius_2, lambda_2 = _star_on_each(curves, pair.mass_2, is_last_twin[1], black_hole == 2)
    stars = Stars.exact(pair, (radius_1, radius_2), (lambda_1, lambda_2))
    return DrawnStars(stars, is_last_twin)


def draw_nodes(
    measurement: Measurement, curves: StarTable, rows: Indices, rng: np.random.Generator
) -> tuple[Indices, Mask]:
    """Draw each row's node and choice of twins, in proportion to their terms."""
    node = np.zeros(len(rows), np.intp)
    is_last = np.zeros((len(measurement.masses), len(rows)), bool)
    best = np.full(len(rows), -np.inf)
    for own, table, twins, log_chance in measurement.choices(curves):
        terms = measurement.log_terms(table, twins)
        total = log_sum(terms)
        place = np.full(len(curves), -1)
        place[own] = np.arange(len(table))
        some = np.flatnonzero(place[rows] >= 0)
        # The choice with the highest ln L plus Gumbel noise is a draw in proportion to L.
        score = (total + log_chance)[place[rows[some]]] + rng.gumbel(size=len(some))
        some, score = some[score > best[some]], score[score > best[some]]
        best[some] = score
        column = place[rows[some]]
        cumulative = np.cumsum(np.exp(np.maximum(terms - terms.max(axis=0), -60)), axis=0)
        drawn = rng.random(len(some)) * cumulative[-1, column]
        node[some] = np.sum(cumulative[:-1, column] < drawn, axis=0)
        is_last[:, some] = np.array(twins)[:, None] == TWINS[1]
    return node, is_last


def _star_on_each(curves: Bank, mass: Array, is_last: Mask, is_hole: bool) -> Array:
    """Give radius and Lambda (rows) at one mass on each curve: NaN and 0 for a black hole."""
    if is_hole:
        return np.array([np.full(len(mass), np.nan), np.zeros(len(mass))])
    found = np.array(curves.at_mass(mass[:, None]))[..., 0]
    if len(last := np.flatnonzero(is_last & curves.has_twins)):
        found[:, last] = np.array(curves.select(last).at_mass(mass[last, None], TWINS[1]))[..., 0]
    found[1, mass > curves.max_mass] = 0
    return found
