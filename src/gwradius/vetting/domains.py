"""For each quantity: the physical domain that vetting sweeps, and what must hold there.

A sweep is a bundle of paths through the domain. It maps positions along them, from 0 to 1 and
with the paths on the first of three axes, to named variables.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from gwradius._support.types import Array, Mask
from gwradius.binary import k2_from_lambda, lambda_tilde
from gwradius.columns import unit_of
from gwradius.constants import BUCHDAHL_COMPACTNESS, SOLAR_MASS_KM
from gwradius.remnant.collapse import threshold_mass
from gwradius.remnant.formula import Variables, bns_variables, nsbh_variables

COMPACTNESS_SPAN = (0.115, 0.25)
"""What parameter estimation needs of the lighter star (Foucart 2025)."""

COMPACT = 0.225
"""From this compactness up, a star is swallowed whole: 10% past the last simulated one."""

VANISHED = 0.01
"""Solar masses. Every simulated disk with a compactness above 0.185 is lighter than this."""


@dataclass(frozen=True)
class Sweep:
    """Paths through a domain."""

    along: str
    """The variable that changes, in words."""
    points: Callable[[Array], tuple[Variables, Mask]]
    """The variables at given positions, and which of those points are physical."""
    rising: bool = False
    """Whether the quantity must grow along every path."""


@dataclass(frozen=True)
class Bound:
    """A limit that the quantity must keep."""

    kind: str
    complaint: str
    excess: Callable[[Array, Variables], Array]
    """Positive where the limit is broken."""


@dataclass(frozen=True)
class Domain:
    """Everything that vetting knows of one quantity."""

    unit: str
    shown: tuple[str, ...]
    """The variables that locate a fault for the reader."""
    sweeps: tuple[Sweep, ...]
    bounds: tuple[Bound, ...]
    ripple: float
    """A fall and recovery smaller than this is no oscillation."""


def _paths(*axes: ArrayLike) -> list[Array]:
    return [grid.reshape(-1, 1, 1).astype(float) for grid in np.meshgrid(*map(np.asarray, axes))]


def _between(span: tuple[float, float], position: Array) -> Array:
    return span[0] + (span[1] - span[0]) * position


def _stars_by_lambda(position: Array) -> tuple[Variables, Mask]:
    (mass,) = _paths(np.linspace(0.5, 3, 26))
    tidal = 1e5 * np.expm1(23 * position) / np.expm1(23)  # Logarithmic down to 1e-5, then to 0.
    return {"mass": mass, "lambda": tidal}, np.array(True)


def _stars_by_mass(position: Array) -> tuple[Variables, Mask]:
    (tidal,) = _paths([0, *np.geomspace(0.1, 1e5, 25)])
    return {"mass": _between((0.5, 3), position), "lambda": tidal}, np.array(True)


def _tidal(compactness: Array) -> Array:
    """Solve the C-Love relation of Yagi & Yunes (2017) for Lambda."""
    root = np.sqrt(0.0355**2 - 4 * 0.000705 * (0.360 - compactness))
    return np.asarray(np.exp((0.0355 - root) / (2 * 0.000705)))


def _is_causal(radius: Array, max_mass: Array) -> Mask:
    """Tell where R(1.6) >= 3.1 G M_TOV / c^2, as causality needs (Bauswein et al. 2017)."""
    return radius >= 3.1 * SOLAR_MASS_KM * max_mass


def _binaries(light: Array, ratio: Array, radius: Array, max_mass: Array) -> tuple[Variables, Mask]:
    heavy = light / ratio
    c_light, c_heavy = SOLAR_MASS_KM * light / radius, SOLAR_MASS_KM * heavy / radius
    tilde = lambda_tilde(light, heavy, _tidal(c_light), _tidal(c_heavy))
    threshold = threshold_mass(max_mass, radius)
    physical = _is_causal(radius, max_mass) & (light >= 1) & (heavy <= max_mass) & (radius <= 15)
    return bns_variables(light, heavy, c_light, c_heavy, tilde, threshold), physical


_RATIOS = np.linspace(0.5, 1, 11)
_MAX_MASSES = (2.0, 2.3)


def _binaries_by_radius(position: Array) -> tuple[Variables, Mask]:
    light, ratio, max_mass = _paths(np.linspace(1, 2, 6), _RATIOS, _MAX_MASSES)
    radius = SOLAR_MASS_KM * light / _between(COMPACTNESS_SPAN, position)
    return _binaries(light, ratio, radius, max_mass)


def _binaries_by_mass(position: Array) -> tuple[Variables, Mask]:
    radius, ratio, max_mass = _paths(np.linspace(10, 15, 6), _RATIOS, _MAX_MASSES)
    light = _between(COMPACTNESS_SPAN, position) * radius / SOLAR_MASS_KM
    return _binaries(light, ratio, radius, max_mass)


def _nsbh_by_compactness(position: Array) -> tuple[Variables, Mask]:
    mass, ratio, spin = _paths(
        (1.0, 1.4, 2.0), (1, 1.25, 1.5, 2, 3, 5, 7, 10), (-0.9, 0, 0.5, 0.97)
    )
    compactness = _between(COMPACTNESS_SPAN, position)
    return nsbh_variables(mass * ratio, mass, compactness, spin), np.array(True)


def _thresholds(
    max_mass: Array, radius: Array, ratio: Array, shrink: Array
) -> tuple[Variables, Mask]:
    at = {
        "max_mass": max_mass,
        "radius": radius,
        "mass_ratio": ratio,
        "radius_tov": shrink * radius,
    }
    return at, _is_causal(radius, max_mass)


def _thresholds_by_radius(position: Array) -> tuple[Variables, Mask]:
    max_mass, ratio, shrink = _paths(np.linspace(2, 2.5, 6), _RATIOS, (0.8, 1))
    return _thresholds(max_mass, _between((10, 15), position), ratio, shrink)


def _thresholds_by_ratio(position: Array) -> tuple[Variables, Mask]:
    max_mass, radius, shrink = _paths(np.linspace(2, 2.5, 6), np.linspace(10, 15, 6), (0.8, 1))
    return _thresholds(max_mass, radius, _between((0.5, 1), position), shrink)


_NEGATIVE = Bound("negative", "is negative", lambda value, _: -value)
_VANISHING = Bound(
    "not vanishing",
    "does not vanish for compact stars",
    lambda value, at: np.where(at["compactness_light"] >= COMPACT, value - VANISHED, 0),
)
_SUPPLY = "takes more than the star has"

_RADIUS = Domain(
    unit_of("radius"),
    ("mass", "lambda"),
    (Sweep("Lambda", _stars_by_lambda, rising=True), Sweep("mass", _stars_by_mass)),
    (
        _NEGATIVE,
        Bound(
            "too compact",
            "gives a compactness above 4/9",
            lambda radius, at: SOLAR_MASS_KM * at["mass"] / BUCHDAHL_COMPACTNESS - radius - 1e-9,
        ),
        Bound(
            "too small",
            "gives k2 above 3/4, the limit of an incompressible star",
            lambda radius, at: k2_from_lambda(at["mass"], radius, at["lambda"]) - 0.75,
        ),
        Bound(
            "too large",
            "gives a compactness below 0.02",
            lambda radius, at: radius - SOLAR_MASS_KM * at["mass"] / 0.02,
        ),
    ),
    ripple=0.01,
)
_DISK = Domain(
    unit_of("disk_mass"),
    ("mass_heavy", "mass_light", "compactness_light", "lambda_tilde"),
    (Sweep("compactness", _binaries_by_radius), Sweep("mass", _binaries_by_mass)),
    (_NEGATIVE, _VANISHING, Bound("too large", _SUPPLY, lambda disk, at: disk - at["mass_light"])),
    ripple=VANISHED / 2,
)
_NSBH = Domain(
    unit_of("mass"),
    ("mass_ns", "bh_over_ns", "compactness_ns", "spin_bh"),
    (Sweep("compactness", _nsbh_by_compactness),),
    (
        _NEGATIVE,
        replace(
            _VANISHING,
            excess=lambda value, at: np.where(
                (at["compactness_ns"] >= COMPACT) & (at["spin_bh"] <= 0), value - VANISHED, 0
            ),
        ),
        Bound("too large", _SUPPLY, lambda value, at: value - at["mass_ns"]),
    ),
    ripple=VANISHED / 2,
)
_FAR_TOO_MUCH = Bound(
    "too large", "exceeds 0.2 Msun, three times any simulation", lambda value, _: value - 0.2
)
_LIGHT_SPEED = Bound("too large", "exceeds the speed of light", lambda speed, _: speed - 1)

DOMAINS = {
    "radius": _RADIUS,
    "disk_mass": _DISK,
    "ejecta_mass": replace(_DISK, bounds=(_NEGATIVE, _FAR_TOO_MUCH)),
    "ejecta_speed": replace(
        _DISK, unit=unit_of("ejecta_speed"), bounds=(_NEGATIVE, _LIGHT_SPEED), ripple=0.02
    ),
    "nsbh_remnant_mass": _NSBH,
    "nsbh_ejecta_mass": _NSBH,
    "threshold_mass": Domain(
        unit_of("mass"),
        ("max_mass", "radius", "mass_ratio"),
        (
            Sweep("radius", _thresholds_by_radius, rising=True),
            Sweep("the mass ratio", _thresholds_by_ratio),
        ),
        (Bound("too large", "exceeds 2 M_TOV", lambda mass, at: mass - 2 * at["max_mass"]),),
        ripple=0.01,
    ),
}
