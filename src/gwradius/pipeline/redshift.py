"""Which redshift some samples have, and whether it is a measurement.

The command, the API and the bilby hooks all choose it here.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option
from gwradius.io.files.names import SKIP
from gwradius.io.posteriors import aliases
from gwradius.pipeline.cosmology import redshift_at
from gwradius.pipeline.parameters import Parameters
from gwradius.record import Cosmology

HOST_REDSHIFT = "host_redshift"
"""A known redshift, as a fixed prior. bilby deletes ``redshift`` when it marginalises distance."""
DISTANCE = "luminosity_distance"

_FILLERS = (0.0, 1.0)
"""Distances in Mpc that programs write when they have none."""
_RIFT_REFERENCE = 1000.0
"""The distance in Mpc that RIFT writes when it has marginalised over distance."""
_HUBBLE_RANGE = (0.85, 1.2)
"""Other cosmologies give the same distance a redshift within these factors."""
_PECULIAR_REDSHIFT = 0.003
_ROWS_JUDGED = 2000


def choose_redshift(sample: Any, at_distance: Callable[[Any], Any]) -> tuple[Any, str] | None:
    """Give the host's redshift, else the sample's own, else that of its distance.

    The name of the parameter that it came from is given too. `sample` is any mapping.
    """
    if HOST_REDSHIFT in sample:
        return sample[HOST_REDSHIFT], HOST_REDSHIFT
    if "redshift" in sample:
        return sample["redshift"], "redshift"
    distance = distance_of(sample)
    return None if distance is None else (at_distance(distance), DISTANCE)


def distance_of(sample: Any) -> Any:
    """Give the luminosity distance in Mpc, or None."""
    if DISTANCE in sample:
        return sample[DISTANCE]
    return np.exp(sample["log_distance"]) if "log_distance" in sample else None


def is_placeholder(sample: Any, *, marginalised: bool) -> bool:
    """Tell whether the redshift would come from the placeholder of a marginalised distance."""
    if not marginalised or HOST_REDSHIFT in sample:
        return False
    return _is_constant(np.asarray(distance_of(sample)))


def _is_constant(values: Array) -> bool:
    return values.size > 1 and bool(values[0] == values[-1]) and bool((values == values[0]).all())


def refuse_placeholder(known: Parameters) -> None:
    """Stop if the samples' distance is a constant that no one measured or chose."""
    peek = Parameters(known.post)  # Looking is not using.
    distance = distance_of(peek)
    if distance is None or HOST_REDSHIFT in peek or not _is_constant(distance):
        return
    is_rift = aliases.is_rift(map(known.spelling, known.post))
    if known.post.marginalised_distance or (is_rift and distance[0] == _RIFT_REFERENCE):
        why = "This run marginalised over distance"
    elif is_rift and _has_no_sky_position(peek):
        why = "This RIFT table has no extrinsic parameters"
    elif distance[0] in _FILLERS and peek.fixed_value(DISTANCE) is None:
        why = "The distance is a filler"
    else:
        return
    raise GwradiusError(
        f"{why}, and its constant {distance[0]:g} Mpc is only a placeholder, as is all that "
        f"follows from it. Pass {option('redshift', 'Z')}, or have the distance reconstructed."
    )


def _has_no_sky_position(known: Parameters) -> bool:
    return all(name in known and not known[name].any() for name in ("ra", "dec"))


def refuse_contradiction(known: Parameters, cosmology: Cosmology) -> None:
    """Stop if the samples' redshift is not that of their distance, in this or a usual cosmology."""
    peek = Parameters(known.post)
    distance = distance_of(peek)
    if distance is None or "redshift" not in peek:
        return
    rows = slice(None, None, len(distance) // _ROWS_JUDGED + 1)
    stated, distance = peek["redshift"][rows], distance[rows]
    # The default comes first, since any other cosmology has to import astropy.
    if _agree(stated, redshift_at(distance)):
        return
    if not _agree(stated, implied := redshift_at(distance, cosmology)):
        wrong = [known.spelling("redshift"), *(n for k, n in peek.used.items() if k != "redshift")]
        skip_one, skip_other = (option("columns", {name: SKIP}) for name in wrong)
        raise GwradiusError(
            f"The redshift of {np.nanmean(stated):.3g} contradicts the distance of "
            f"{np.nanmean(distance):.5g} Mpc, which means a redshift of {np.nanmean(implied):.3g}. "
            f"Pass {option('redshift', 'Z')}, or set the wrong one aside with {skip_one} or "
            f"{skip_other}."
        )


def _agree(stated: Array, of_distance: Array) -> bool:
    both = np.array([stated, of_distance])
    both = both[:, np.isfinite(both).all(axis=0)]
    if not both.size:
        return True
    (own, implied), (own_spread, spread) = both.mean(axis=1), both.std(axis=1)
    # One host's redshift may stand beside a wide posterior of the distance.
    slack = _PECULIAR_REDSHIFT + 3 * max(spread - own_spread, 0)
    low, high = _HUBBLE_RANGE[0] * implied - slack, _HUBBLE_RANGE[1] * implied + slack
    return bool(low <= own <= high and not own == 0 < implied - _PECULIAR_REDSHIFT)
