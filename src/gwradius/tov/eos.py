"""Equations of state in the one form that the solver takes, and the pieces they are built from.

Every function works on a batch: parameters are arrays with one entry an equation of state.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gwradius._support.types import Array
from gwradius.tov.units import BARYON_AT_SURFACE

LOG_STEP = 0.2
"""The widest segment, in ln p, that keeps the representation's error near 1e-6."""

_MOST_SEGMENTS = 128


@dataclass(frozen=True, eq=False)
class Eos:
    """ln(pressure) and energy density in km^-2, from the surface inwards; one row an EOS.

    Points 2k, 2k + 1 and 2k + 2 are the start, middle and end of a smooth segment. A segment over
    which the pressure stays the same is a density jump, or padding if the density does too.
    """

    log_pressure: Array
    energy: Array

    def __len__(self) -> int:
        return len(self.energy)

    @property
    def top(self) -> tuple[Array, Array]:
        """ln p and energy density at the last point, as columns."""
        return self.log_pressure[:, -1:], self.energy[:, -1:]


def join(*pieces: Eos) -> Eos:
    """Pieces end to end. Each starts at the point where the one before it ends."""
    first, rest = pieces[0], pieces[1:]
    return Eos(
        np.hstack([first.log_pressure, *(piece.log_pressure[:, 1:] for piece in rest)]),
        np.hstack([first.energy, *(piece.energy[:, 1:] for piece in rest)]),
    )


def stack(arrays: Sequence[Array]) -> Array:
    """Put rows of unequal length into one array, padding each with its last value."""
    stacked = np.empty((len(arrays), max(map(len, arrays))))
    for row, values in zip(stacked, arrays, strict=True):
        row[: len(values)] = values
        row[len(values) :] = values[-1]
    return stacked


def baryon_density(eos: Eos) -> Array:
    """Derive the baryon density in fm^-3 at every point, for matter whose surface is iron.

    It is n = (e + p) / mu, where d ln mu = dp / (e + p).
    """
    pressure = np.exp(eos.log_pressure)
    rate = pressure / (eos.energy + pressure)
    # The logarithmic mean integrates a rate that is a power of the pressure exactly.
    growth = np.diff(np.log(rate)) + 1e-30
    steps = np.diff(eos.log_pressure) * rate[:, :-1] * np.expm1(growth) / growth
    enthalpy = np.zeros_like(rate)
    np.cumsum(steps, axis=1, out=enthalpy[:, 1:])
    return np.asarray((eos.energy + pressure) / (BARYON_AT_SURFACE * np.exp(enthalpy)))


def column(values: ArrayLike) -> Array:
    """One value an equation of state, shaped to broadcast along its points."""
    return np.reshape(np.asarray(values, dtype=float), (-1, 1))


def fractions(segments: Array) -> Array:
    """Points from 0 to 1 for about this many segments in each row; short rows are padded with 1.

    A row's points do not depend on the other rows, so neither does its solution.
    """
    count = np.clip(np.ceil(np.nan_to_num(segments)), 1, _MOST_SEGMENTS)
    return np.asarray(np.minimum(np.arange(2 * count.max(initial=1) + 1) / (2 * count), 1))


def _grown(x: Array, rate: Array) -> Array:
    """The integral of exp(rate t) from 0 to x, also where the rate vanishes."""
    rate = np.where(rate == 0, 1e-30, rate)
    return np.asarray(np.expm1(rate * x) / rate)


def polytrope(below: Eos, gamma: ArrayLike, log_pressure: ArrayLike) -> Eos:
    """The piece p = K n^gamma from the top of `below` up to `log_pressure`."""
    start, energy = below.top
    power, span = 1 / column(gamma), column(log_pressure) - start
    x = span * fractions(span * np.maximum(1, 2 * power) / LOG_STEP)
    return Eos(
        start + x, np.exp(power * x) * (energy + np.exp(start) * power * _grown(x, 1 - power))
    )


def density_jump(below: Eos, size: ArrayLike) -> Eos:
    """A first-order transition in which the baryon density rises by the fraction `size`."""
    start, energy = below.top
    rise = (energy + np.exp(start)) * column(size)
    return Eos(np.repeat(start, 3, axis=1), energy + rise * np.array([0, 0.5, 1]))


def linear_sound(below: Eos, first: ArrayLike, last: ArrayLike, end: ArrayLike) -> Eos:
    """The piece up to the energy density `end` in which dp/de runs from `first` to `last`."""
    start, energy = below.top
    first, last, end, pressure = column(first), column(last), column(end), np.exp(start)
    slope = (last - first) / np.maximum(end - energy, 1e-30)
    # Points are even in ln(scale + rise), the scale being the rise that about doubles p or e.
    scale = 1 / (1 / energy + first / pressure + np.sqrt(np.maximum(slope, 0) / pressure))
    span = np.log1p((end - energy) / scale)
    rise = scale * np.expm1(span * fractions((span + 2 * abs(np.log(last / first))) / LOG_STEP))
    return Eos(np.log(pressure + rise * (first + slope * rise / 2)), energy + rise)


def sound_speed_profile(below: Eos, density: Array, speed: tuple[Array, Array, Array]) -> Eos:
    """Integrate a squared speed of sound over segments of baryon density.

    With the chemical potential mu = (e + p) / n, d ln mu = c_s^2 d ln n and dp = c_s^2 mu dn.

    Parameters
    ----------
    density
        The ends of the segments, starting with the baryon density at the top of `below`.
    speed
        c_s^2 at each segment's start, at its middle in ln n, and at its end. Where all three
        are 0, the segment is a density jump.
    """
    start, energy = below.top
    pressure = np.exp(start)
    points = np.empty((len(density), 2 * density.shape[1] - 1))
    points[:, ::2], points[:, 1::2] = density, np.sqrt(density[:, :-1] * density[:, 1:])
    width = np.log(density[:, 1:] / density[:, :-1])
    # The enthalpy density e + p = mu n.
    enthalpy = (energy + pressure) / density[:, :1] * points * np.exp(_simpson(*speed, width))
    first, middle, last = enthalpy[:, :-1:2], enthalpy[:, 1::2], enthalpy[:, 2::2]
    pressure = pressure + _simpson(speed[0] * first, speed[1] * middle, speed[2] * last, width)
    return Eos(np.log(pressure), enthalpy - pressure)


def causal_power(
    below: Eos, excess: ArrayLike, exponent: ArrayLike, log_pressure: ArrayLike
) -> Eos:
    """The piece de/dp = 1 + excess (p / p_start)^exponent of Lindblom (2018)."""
    start, energy = below.top
    exponent, span = column(exponent), column(log_pressure) - start
    x = span * fractions(span * np.maximum(1, 2 * np.abs(1 + exponent)) / LOG_STEP)
    rise = np.expm1(x) + column(excess) * _grown(x, 1 + exponent)
    return Eos(start + x, energy + np.exp(start) * rise)


def spectral(below: Eos, gammas: Array, span: float) -> Eos:
    """The piece ln Gamma = sum of gammas[:, k] x^k for x = ln(p / p_start) up to `span`.

    Lindblom (2010): d ln n / dx = 1 / Gamma and d(e / n) / dx = p / (n Gamma).
    """
    start, energy = below.top
    # Finer than usual, since Gamma may be as low as 0.6.
    x = np.linspace(0, span, 4 * int(np.ceil(span / LOG_STEP)) + 1)
    softness = np.exp(-np.polynomial.polynomial.polyval(x, gammas.T))
    density = np.exp(_running_integral(softness, x[1]))
    work = _running_integral(np.exp(x) * softness / density, x[1])
    return Eos(start + x, density * (energy + np.exp(start) * work))


def _running_integral(values: Array, spacing: float) -> Array:
    """Simpson's rule along each row, up to every point."""
    return _simpson(values[:, :-1:2], values[:, 1::2], values[:, 2::2], 2 * spacing)


def _simpson(first: Array, middle: Array, last: Array, width: Array | float) -> Array:
    """Integrate up to the middle and the end of every segment, from three values on each."""
    result = np.zeros((len(first), 2 * first.shape[1] + 1))
    np.cumsum((first + 4 * middle + last) * (width / 6), axis=1, out=result[:, 2::2])
    result[:, 1::2] = result[:, :-1:2] + (5 * first + 8 * middle - last) * (width / 24)
    return result
