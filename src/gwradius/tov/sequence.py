"""Choosing which stars to solve: the stable branches of a sequence, and their exact ends.

A coarse survey in central enthalpy finds the turning points of the mass, a few more stars
sharpen each, and the stars asked for are then spread over the branches between them.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array
from gwradius.tov.jit import helper, kernel
from gwradius.tov.segments import (
    ENERGY,
    HIGH,
    LOW,
    energy_at,
    fastest_sound,
    fill_segments,
)
from gwradius.tov.status import FAILED, NO_MAXIMUM, SOLVED, TOO_LIGHT, UNPHYSICAL
from gwradius.tov.structure import ENTHALPY, LOVE, MASS, RADIUS, integrate

_SURVEY_START, _SURVEY_END, _SURVEY_RATIO = 0.04, 2.0, 1.1
_SURVEY_STRIDE = 0.25
_MOST_JUMPS = 8
_MOST_ENDS = 10
_FEWEST_ON_BRANCH = 4
_ATTEMPTS = 4
_ZOOM = 8


@helper
def _find_jumps(segments: Array, jumps: Array) -> int:
    """List the enthalpies in the core at which the density jumps by over 1%, or nearly jumps."""
    count = j = 0
    for k in range(1, len(segments)):
        h, below = segments[k, LOW], energy_at(segments, k - 1, segments[k, LOW])
        ahead, j = h * 1.002, max(j, k)
        while j + 1 < len(segments) and segments[j, HIGH] < ahead:
            j += 1
        above = max(segments[k, ENERGY], energy_at(segments, j, min(ahead, segments[j, HIGH])))
        fresh = count == 0 or h > 1.01 * jumps[count - 1]
        if h > _SURVEY_START and above > 1.01 * below and fresh and count < _MOST_JUMPS:
            jumps[count] = h
            count += 1
    return count


@helper
def _plan_survey(start: float, top: float, jumps: Array, survey: Array) -> int:
    """Centres in geometric progression, with one at each jump and a few just above it."""
    h, ratio = start, _SURVEY_RATIO
    count = passed = 0
    while h < top * 0.998:
        survey[ENTHALPY, count] = h
        count += 1
        h *= ratio
        ratio = min(1 + 2.5 * (ratio - 1), _SURVEY_RATIO)
        if passed < len(jumps) and jumps[passed] < h * 1.002:
            h, ratio = jumps[passed], 1.004
            passed += 1
    survey[ENTHALPY, count] = top
    return count + 1


@helper
def _sharpen(
    segments: Array, low: float, high: float, sign: float, stride: float
) -> tuple[float, float]:
    """The central enthalpy from `low` to `high` at which sign * mass is largest, and that mass."""
    zoom = np.empty((5, _ZOOM))
    h = mass = 0.0
    for level in range(5):
        spacing = (high - low) / (_ZOOM - 1)
        for i in range(_ZOOM):
            zoom[ENTHALPY, i] = low + spacing * i if i < _ZOOM - 1 else high
        # A constant as the count would make numba compile the integrator a second time.
        integrate(segments, zoom, zoom.shape[1], stride)
        best = 0
        for i in range(1, _ZOOM):
            if sign * zoom[MASS, i] > sign * zoom[MASS, best]:
                best = i
        before, after = max(best - 1, 0), min(best + 1, _ZOOM - 1)
        h, mass = zoom[ENTHALPY, best], zoom[MASS, best]
        low, high = zoom[ENTHALPY, before], zoom[ENTHALPY, after]
        if after - before == 2:
            bend = zoom[MASS, before] - 2 * mass + zoom[MASS, after]
            h += spacing * (zoom[MASS, before] - zoom[MASS, after]) / (2 * bend)
            # Through a smooth peak the next second difference is the same, and a parabola fits.
            other = best + 1 if after < _ZOOM - 1 else best - 1
            next_bend = zoom[MASS, other - 1] - 2 * zoom[MASS, other] + zoom[MASS, other + 1]
            if abs(next_bend - bend) < 1e-5 * mass and abs(bend) < 2e-4 * mass:
                break
        elif level:
            break
    return float(h), float(mass)


@helper
def _find_ends(
    segments: Array,
    survey: Array,
    count: int,
    jumps: Array,
    lightest: float,
    twins: bool,
    stride: float,
    ends: Array,
) -> int:
    """List the central enthalpies at which stable branches start and end, in turn."""
    first = 0
    while first < count - 1 and not survey[MASS, first] < lightest <= survey[MASS, first + 1]:
        first += 1
    if first == count - 1:
        return 0
    share = (lightest - survey[MASS, first]) / (survey[MASS, first + 1] - survey[MASS, first])
    ends[0] = survey[ENTHALPY, first] + share * (
        survey[ENTHALPY, first + 1] - survey[ENTHALPY, first]
    )
    found, sign = 1, 1.0
    for i in range(first + 1, count - 1):
        if sign * survey[MASS, i + 1] >= sign * survey[MASS, i]:
            continue
        # At a minimum with a growing radius a second mode turns unstable, and none recovers
        # (Bardeen, Thorne & Meltzer 1966).
        if sign < 0 and (survey[RADIUS, i + 1] > survey[RADIUS, i - 1] or not twins):
            break
        if found == _MOST_ENDS:
            break
        low = max(survey[ENTHALPY, i - 1], ends[found - 1])
        here, high = survey[ENTHALPY, i], survey[ENTHALPY, i + 1]
        at_jump = False
        for jump in jumps:
            at_jump = at_jump or jump == here
        # A maximum at a jump is usually a cusp on it, but may lie just to either side.
        ends[found], mass = _sharpen(segments, low, here if at_jump else high, sign, stride)
        if at_jump:
            beyond, its_mass = _sharpen(segments, here, high, sign, stride)
            if beyond > here and sign * its_mass > sign * mass:
                ends[found] = beyond
        found += 1
        sign = -sign
    if found % 2:
        ends[found] = survey[ENTHALPY, count - 1]
        found += 1
    return found


@helper
def _spread(
    ends: Array, jumps: Array, unstable: bool, stars: Array, branch: NDArray[np.int8]
) -> None:
    """Place the centres evenly in ln h along the branches, with one at every end and jump."""
    skip = 1 if unstable else 2
    length, spare = 0.0, len(branch)
    for part in range(0, len(ends) - 1, skip):
        length += math.log(ends[part + 1] / ends[part])
        spare -= _FEWEST_ON_BRANCH
    placed = 0
    for part in range(0, len(ends) - 1, skip):
        span = math.log(ends[part + 1] / ends[part])
        extra = spare if part == len(ends) - 2 else int(spare * span / length + 0.5)
        length, spare = length - span, spare - extra
        count = _FEWEST_ON_BRANCH + extra
        falling = part % 2  # An unstable stretch leaves its ends to its neighbours.
        spacing = span / (count - 1 + 2 * falling)
        for i in range(count):
            stars[ENTHALPY, placed + i] = ends[part] * math.exp(spacing * (i + falling))
            branch[placed + i] = -1 if falling else part // 2
        if not falling:
            stars[ENTHALPY, placed + count - 1] = ends[part + 1]
            for jump in jumps:
                nearest = int(math.log(jump / ends[part]) / spacing + 0.5)
                if 0 < nearest < count - 1:
                    stars[ENTHALPY, placed + nearest] = jump
        placed += count


@helper
def _merge(survey: Array, count: int, stars: Array) -> int:
    """Let the solved stars replace the survey's between the first and the last of them."""
    merged = np.empty((3, count + stars.shape[1]))
    size = taken = 0
    for i in range(count):
        while taken < stars.shape[1] and stars[ENTHALPY, taken] <= survey[ENTHALPY, i]:
            for row in range(3):
                merged[row, size] = stars[row, taken]
            size, taken = size + 1, taken + 1
        if size == 0 or survey[ENTHALPY, i] > 1.003 * merged[ENTHALPY, size - 1]:
            for row in range(3):
                merged[row, size] = survey[row, i]
            size += 1
    for row in range(3):
        for i in range(size):
            survey[row, i] = merged[row, i]
    return size


@helper
def _solve_sequence(
    segments: Array,
    lightest: float,
    twins: bool,
    unstable: bool,
    survey_stride: float,
    stride: float,
    stars: Array,
    branch: NDArray[np.int8],
) -> int:
    jumps = np.empty(_MOST_JUMPS)
    jumps = jumps[: _find_jumps(segments, jumps)]
    top = min(segments[-1, HIGH], _SURVEY_END)
    survey = np.empty((5, 128 + 8 * _MOST_JUMPS + _ATTEMPTS * len(branch)))
    start = _SURVEY_START
    while True:
        count = _plan_survey(start, top, jumps, survey)
        if not integrate(segments, survey, count, survey_stride):
            return FAILED
        for i in range(count):
            if not survey[MASS, i] > 0:
                survey[MASS, i] = 0.0
        start /= 2
        if survey[MASS, 0] < lightest or start < 0.001:
            break

    ends = np.empty(_MOST_ENDS)
    for _ in range(_ATTEMPTS):
        found = _find_ends(segments, survey, count, jumps, lightest, twins, stride, ends)
        if found == 0 or not ends[1] > ends[0]:
            return TOO_LIGHT
        _spread(ends[:found], jumps, unstable, stars, branch)
        if not integrate(segments, stars, len(branch), stride):
            return FAILED
        if not abs(stars[MASS, 0] / lightest - 1) < 0.2:
            return FAILED
        rising = True
        for i in range(len(branch)):
            if not (stars[MASS, i] > 0 and stars[LOVE, i] > 0):
                return FAILED
            if i and branch[i] == branch[i - 1] >= 0 and not stars[MASS, i] > stars[MASS, i - 1]:
                rising = False
        if rising:
            return NO_MAXIMUM if ends[found - 1] == top else SOLVED
        count = _merge(survey, count, stars)  # The survey stepped over a turning point.
    return FAILED


@kernel
def solve_sequences(
    log_pressure: Array,
    energy: Array,
    lightest: float,
    twins: bool,
    unstable: bool,
    stride: float,
    stars: Array,
    branch: NDArray[np.int8],
    status: NDArray[np.int8],
    sound_speed: Array,
    placed: bool,
) -> None:
    """Fill `stars`, `branch`, `status` and `sound_speed` for each equation of state in turn.

    If the stars are `placed`, their central enthalpies are given, and they are only integrated.
    """
    space = np.empty((energy.shape[1] // 2, 6))
    for i in range(len(energy)):
        segments = space[: fill_segments(log_pressure[i], energy[i], space)]
        if len(segments) == 0:
            status[i] = UNPHYSICAL
            continue
        if placed:
            reached = stars[i, ENTHALPY, -1] <= segments[-1, HIGH]
            solved = reached and integrate(segments, stars[i], stars.shape[2], stride)
            status[i] = SOLVED if solved else FAILED
            continue
        # Long steps can derail in the vast envelopes of very soft matter, and mislead the search.
        for survey_stride in (_SURVEY_STRIDE, stride / 2):
            status[i] = _solve_sequence(
                segments, lightest, twins, unstable, survey_stride, stride, stars[i], branch[i]
            )
            if status[i] != FAILED:
                break
        if status[i] <= NO_MAXIMUM:
            sound_speed[i] = fastest_sound(segments, stars[i, ENTHALPY, -1])
