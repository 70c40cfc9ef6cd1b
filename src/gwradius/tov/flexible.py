"""A Gaussian process in the speed of sound, with a first-order transition.

The process is in phi = ln(c_s^2 / (1 - c_s^2)) against x = ln n, so every draw is causal and
stable. Its mean follows the crust, rises through saturation density as nuclear models do, and
then climbs to a plateau. One parameter, `stiffness`, moves that mean from the softest matter that
holds two solar masses to the stiffest that is proposed, and the others scatter it. The tables
below define the prior. They were chosen so that R(1.4) is about flat; docs/eos.md has the checks.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtri

from gwradius._support.types import Array
from gwradius.tov.eos import Eos, column, join, sound_speed_profile
from gwradius.tov.matter import SATURATION
from gwradius.tov.tabulated import Table
from gwradius.tov.units import MEV_PER_FM3

LIMITS = {
    "stiffness": (0.0, 1.0),
    "crust_offset": (-3.0, 3.0),
    "saturation_offset": (-3.0, 3.0),
    "slope_offset": (-3.0, 3.0),
    "onset_offset": (-3.0, 3.0),
    "onset_width": (0.01, 5.0),
    "plateau_offset": (-5.0, 5.0),
    "amplitude": (0.0, 5.0),
    "correlation_length": (0.01, 100.0),
    "transition_pressure": (0.5, 1e6),
    "jump": (0.0, 5.0),
    "plateau_after_jump": (-5.0, 5.0),
}

# The mean at five values of the stiffness, between which it is linear.
_STIFFNESS = (0.0, 0.36, 0.57, 0.77, 1.0)
_AT_SATURATION = (-5.0, -3.5, -3.2, -2.45, -1.75)
_SATURATION_SCATTER = (0.4, 0.4, 0.35, 0.55, 1.0)
_SLOPE = (0.0, 1.5, 2.5, 2.2, 2.1)
_LOG_ONSET = np.log([0.6, 0.6, 0.6, 0.26, 0.13])
_PLATEAU = (3.2, 2.2, 1.2, 1.0, 0.5)

_EARLIEST_ONSET = np.log(0.14)
_CRUST_END = 0.05
_CRUST_RESPONSE = -0.55
"""How phi in the inner crust moves with phi at saturation. In nuclear models a stiff outer core
goes with a soft inner crust, since the symmetry energy is best known between them."""

_SPACING = 0.15
_KNOTS = np.log(SATURATION) + _SPACING * np.arange(-18, 19)
"""ln n, from 0.011 to 2.4 fm^-3. phi is linear between the knots."""
_ENDS = np.linspace(_KNOTS[0], _KNOTS[-1], 2 * len(_KNOTS) - 1)
"""The ends of the solver's segments."""
NOISE = 27
"""The highest knots, from 0.05 fm^-3, each have a deviate of their own."""
_SIGMA = np.interp(_KNOTS, np.log([0.04, SATURATION, 0.64, 1.6]), [0.25, 0.45, 0.7, 1.5])


def build(crust: Table, values: Mapping[str, Array]) -> Eos:
    """Put the process on the outer part of the crust, and insert the jump."""
    scatter = _process(values)
    below = _at_ends(_mean(crust, values) + scatter)
    above = _at_ends(column(values["plateau_after_jump"]) + scatter)

    outer = crust.coarse_crust(np.exp(_KNOTS[0]), len(below))
    place = _place_of(values["transition_pressure"], outer, below[:, ::2])

    # Above the jump, phi belongs to a density that is higher by the jump's factor.
    gap = np.log1p(column(values["jump"]))
    ends = np.broadcast_to(_ENDS, below.shape)
    log_density, phi = _splice(ends, ends + gap, place), _splice(below, above, place)
    smooth = np.arange(len(_ENDS) + 1) != _segment(place) + 1

    first, middle, last = (speed * smooth for speed in _speeds(phi))
    return join(outer, sound_speed_profile(outer, np.exp(log_density), (first, middle, last)))


def _speeds(phi: Array) -> tuple[Array, Array, Array]:
    """Give c_s^2 at the start, middle and end of each segment, from phi at their ends."""
    odds = np.exp(-phi)
    ends, middle = 1 / (1 + odds), 1 / (1 + np.sqrt(odds[:, 1:] * odds[:, :-1]))
    return ends[:, :-1], middle, ends[:, 1:]


def _place_of(pressure: Array, outer: Eos, phi: Array) -> Array:
    """Find where among `_ENDS` matter with `phi` at the knots reaches a pressure in MeV/fm^3."""
    density = np.broadcast_to(np.exp(_KNOTS), phi.shape)
    # The middles of the intervals between knots are the other `_ENDS`.
    reached = sound_speed_profile(outer, density, _speeds(phi)).log_pressure
    wanted = np.log(column(pressure) * MEV_PER_FM3)
    left = np.clip(np.sum(reached < wanted, axis=1, keepdims=True) - 1, 0, len(_ENDS) - 2)
    low, high = (np.take_along_axis(reached, index, axis=1) for index in (left, left + 1))
    return np.asarray(left + np.clip(np.nan_to_num((wanted - low) / (high - low)), 0, 1))


def _mean(crust: Table, values: Mapping[str, Array]) -> Array:
    """Give the mean of phi at the knots, for matter without a transition."""

    def typical(table: Array | tuple[float, ...]) -> Array:
        return column(np.interp(values["stiffness"], _STIFFNESS, table))

    offset = typical(_SATURATION_SCATTER) * column(values["saturation_offset"])
    at_saturation = typical(_AT_SATURATION) + offset
    slope = typical(_SLOPE) + column(values["slope_offset"])
    onset = np.maximum(typical(_LOG_ONSET) + column(values["onset_offset"]), _EARLIEST_ONSET)
    plateau = typical(_PLATEAU) + column(values["plateau_offset"])

    table = crust.matter.sound_speed_squared(np.minimum(np.exp(_KNOTS), _CRUST_END))[0]
    change = column(values["crust_offset"]) + _CRUST_RESPONSE * (at_saturation + 3)
    taper = np.interp(_KNOTS, np.log([_CRUST_END / 2, _CRUST_END]), [1, 0.3])
    inner_crust = np.log(np.maximum(table, 1e-4)) + change * taper

    core = np.interp(_KNOTS, np.log([_CRUST_END, SATURATION]), [0, 1])
    nuclear = inner_crust + (at_saturation - inner_crust) * core
    nuclear = np.minimum(nuclear + slope * np.maximum(_KNOTS - np.log(SATURATION), 0), plateau)
    climbed = np.clip((_KNOTS - onset) / column(values["onset_width"]), 0, 1)
    return np.asarray(nuclear + (plateau - nuclear) * climbed)


def _process(values: Mapping[str, Array]) -> Array:
    """Draw a process with the correlation exp(-|x - x'| / correlation_length) at the knots."""
    deviates = ndtri(np.clip(values["noise"].T, 1e-15, 1 - 1e-15))
    memory = np.exp(-_SPACING / values["correlation_length"])
    fresh = np.sqrt(1 - memory**2)
    process = np.zeros((len(_KNOTS), len(memory)))
    process[-NOISE] = deviates[0]
    for knot in range(1 - NOISE, 0):
        process[knot] = memory * process[knot - 1] + fresh * deviates[knot]
    return np.asarray(process.T * _SIGMA * column(values["amplitude"]))


def _at_ends(at_knots: Array) -> Array:
    result = np.empty((len(at_knots), len(_ENDS)))
    result[:, ::2], result[:, 1::2] = at_knots, (at_knots[:, 1:] + at_knots[:, :-1]) / 2
    return result


def _segment(place: Array) -> Array:
    return np.asarray(np.minimum(np.floor(place), len(_ENDS) - 2))


def _splice(below: Array, above: Array, place: Array) -> Array:
    """Take `below` up to a fractional `place` in each row, and `above` from that same place on."""
    rows, left = np.arange(len(place)), _segment(place)[:, 0].astype(np.intp)
    fraction = place[:, 0] - left
    result = np.empty((len(place), len(_ENDS) + 2))
    result[:, 2:] = above
    np.copyto(result[:, :-2], below, where=np.arange(len(_ENDS)) <= left[:, None])
    for shift, side in ((1, below), (2, above)):
        low, high = side[rows, left], side[rows, left + 1]
        result[rows, left + shift] = low + (high - low) * fraction
    return result
