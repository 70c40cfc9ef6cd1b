"""Testing on the samples themselves whether a run's prior was flat in each Lambda.

A signal measures Lambda-tilde and hardly anything else of the tides, and its likelihood is smooth.
So the prior shows in how Lambda-tilde is split between the stars, in hard edges, in a pile-up
towards zero, and in a column of ln(prior). Each test allows for chance and for what a real
likelihood can do, so that a catalogue of thousands of events passes.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from gwradius import binary
from gwradius._support.types import Array, Column
from gwradius.columns import LAMBDAS
from gwradius.radii.stars import Binary
from gwradius.sampling.density import TidalPrior
from gwradius.stats.intervals import distinct_size, quantiles

FEWEST_DRAWS = 100
_EDGE_ROWS = 60
_ROOMY_CEILING = 1900.0
"""A prior that reaches this Lambda holds stars of 1.4 Msun up to 16 km."""


def hard_edges(values: Array, weights: Array) -> tuple[float | None, float | None]:
    """Give the lowest and the highest sample, each only if the density keeps its height up to it.

    The outermost samples then span no more than the next as many. A Gaussian tail spans about
    four times as much, and a density that falls linearly to zero 2.4 times.
    """
    part = max(_EDGE_ROWS / distinct_size(values, weights), 0.02)
    if part > 0.2:
        return None, None
    low, *inner, high = quantiles(values, [0, part, 2 * part, 1 - 2 * part, 1 - part, 1], weights)
    has_floor = inner[0] - low < 1.4 * (inner[1] - inner[0]) and low > (inner[0] - low) / 2
    has_ceiling = high - inner[3] < 1.4 * (inner[3] - inner[2])
    return float(low) if has_floor else None, float(high) if has_ceiling else None


def uneven_draws(draws: Mapping[str, Column]) -> str | None:
    """Say how a file's own draws from its prior are not flat, if they are not."""
    for name in LAMBDAS:
        if len(draws.get(name, ())) >= FEWEST_DRAWS:
            ordered = np.sort(draws[name])
            straight = np.linspace(0, ordered[-1], len(ordered))
            allowed = (0.02 + 2 / np.sqrt(len(ordered))) * ordered[-1] + 1e-6
            if np.abs(ordered - straight).max() > allowed:
                return f"the file's draws from its prior are not flat in {name}"
    return None


@np.errstate(all="ignore")
def uneven_split(pair: Binary, weights: Array) -> str | None:
    """Say how Lambda_1 is not flat at given masses and Lambda-tilde, if it is not.

    Each sample's place between the least and the greatest Lambda_1 that it could have had is
    then uniform, which a Kolmogorov-Smirnov test checks.
    """
    one, two, tilde = pair.lambda_1, pair.lambda_2, pair.lambda_tilde
    assert one is not None
    assert two is not None
    a, b = binary.tilde_weights(pair.mass_1, pair.mass_2)
    least = np.maximum(one.min(), (tilde - b * two.max()) / a)
    most = np.minimum(one.max(), (tilde - b * two.min()) / a)
    if (two >= one).all():
        most = np.minimum(most, tilde / (a + b))
    place, levels = (one - least) / (most - least), np.linspace(0.02, 0.98, 49)
    distance = np.abs(quantiles(place, levels, weights) - levels).max()
    at_ends = np.average(np.abs(place - 0.5) > 0.4, weights=weights) - 0.2
    # A signal that fixes Lambda-tilde to a few per cent begins to tell the stars apart. It can
    # favour one end or the middle. A fainter one cannot, so a prior crowds or empties both ends.
    low, median, high = quantiles(tilde, [0.16, 0.5, 0.84], weights)
    allowed = 2 / np.sqrt(distinct_size(tilde, weights)) + 0.004 * median / (high - low)
    if distance > 0.1 + allowed or abs(at_ends) > 0.05 + allowed:
        return (
            "at given Lambda-tilde, which is all that a signal measures, the Lambdas are not flat"
        )
    return None


def pile_up(tides: Array, weights: Array, free: int) -> str | None:
    """Say how the samples crowd towards the lowest tides, if more do than a likelihood explains.

    With n `free` Lambdas and a flat prior, the density of the tides x starts as x^(n - 1), so below
    a low quantile x0 the mean of ln(x0 / x) is 1 / n. Simulated signals reach 0.58 below the 20%
    point for two stars, and 1.7 below the median for one. A prior flat in ln(x) must start above
    zero, so less is allowed where the samples do.
    """
    if free == 2:
        level, most = 0.2, 0.62
    elif (floor := hard_edges(tides, weights)[0]) is None:
        level, most = 0.5, 1.9
    else:
        level, most, tides = 0.5, 1.15, tides - floor
    (top,) = quantiles(tides, [level], weights)
    low = tides < top
    if not low.any():
        return None
    mean = np.average(np.log(top / np.maximum(tides[low], top / 100)), weights=weights[low])
    if mean > most * (1 + 4.5 / np.sqrt(distinct_size(tides[low], weights[low]))):
        return "the samples crowd towards zero tides more than a likelihood can make them"
    return None


@np.errstate(all="ignore")
def cut_off(prior: TidalPrior, pair: Binary, weights: Array) -> str | None:
    """Say how a hard edge of the samples hides tides that the signal allows, if one does.

    `prior` is flat between the edges. The likelihood in a range of Lambda-tilde is the fraction of
    the samples there over that of the prior. It is taken in each decile of the samples, and in the
    top quarter of the prior's range, and compared with its peak.
    """
    lows, highs = zip(*map(prior.bounds, LAMBDAS), strict=True)
    ceiling = min(max(highs), prior.bounds("lambda_tilde")[1])
    if not any(lows) and ceiling >= _ROOMY_CEILING:
        return None
    tilde, some = pair.lambda_tilde, pair.select(slice(None, None, len(weights) // 16 + 1))
    least, most = (binary.lambda_tilde(*some.masses, *ends).mean() for ends in (lows, highs))
    most = min(most, prior.bounds("lambda_tilde")[1])

    def likelihood(low: float, high: float) -> float:
        points = low + (high - low) * np.linspace(0.025, 0.975, 20)
        density = prior.tilde_density(some.mass_1[:, None], some.mass_2[:, None], points).mean()
        return float(weights[(tilde >= low) & (tilde <= high)].sum() / (density * (high - low)))

    edges = [least, *quantiles(tilde, np.linspace(0.1, 0.9, 9), weights), most]
    deciles = np.array([likelihood(low, high) for low, high in pairwise(edges)])
    if any(lows) and deciles.min() > deciles.max() / 3:
        return None  # The samples fill a box, so their verdict is that nothing is measured.
    if least > 0.1 * edges[5] and deciles[0] > deciles.max() / 3:
        return f"the samples begin abruptly at a Lambda of {max(lows):.0f}"
    if (
        ceiling < _ROOMY_CEILING
        and likelihood(most - (most - least) / 4, most) > deciles.max() / 20
    ):
        return f"the samples end abruptly at a Lambda of {ceiling:.0f}"
    return None


@np.errstate(all="ignore")
def tidal_log_prior(
    log_prior: Array, pair: Binary, tides: list[Array], weights: Array
) -> str | None:
    """Say how a column of ln(prior) changes with the tides, if it does at given masses."""
    ratio, chirp = np.log(pair.mass_2 / pair.mass_1), binary.chirp_mass(pair.mass_1, pair.mass_2)
    chirp = chirp / chirp.mean() - 1
    of_masses = [ratio**0, ratio, ratio**2, ratio**3, chirp, chirp**2]
    scaled = [values / values.mean() for values in tides]
    of_tides = [form for x in scaled for form in (np.log(x + 1e-6), x, x * x)]
    known = np.isfinite(log_prior + sum(of_tides))
    if known.sum() < FEWEST_DRAWS:
        return None
    root = np.sqrt(weights[known] / weights[known].sum())

    def unexplained(features: list[Array]) -> float:
        design, target = np.array(features)[:, known].T * root[:, None], log_prior[known] * root
        return float(
            np.sum((target - design @ np.linalg.lstsq(design, target, rcond=1e-9)[0]) ** 2)
        )

    before, after = unexplained(of_masses), unexplained(of_masses + of_tides)
    chance = (len(of_tides) + 30) * after / distinct_size(tides[0][known], weights[known])
    # Spins and distance have priors too, and correlate a little with the tides.
    if before - after > 0.2**2 + 0.03 * after + chance:
        return "its column of ln(prior) changes with the tides"
    return None
