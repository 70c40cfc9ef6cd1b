"""What a black hole leaves of a neutron star, in Msun.

Q = M_BH / m, m* is the star's baryon mass and C its compactness. r is the radius of the innermost
stable circular orbit, in units of M_BH, for the hole's aligned spin chi.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gwradius._support.types import Array, Mask
from gwradius.fit import Fit
from gwradius.remnant import papers
from gwradius.remnant.ensemble import Prediction, member_column
from gwradius.remnant.formula import Variables, baryon_mass, isco_radius, positive_power, published

_BINARY = ("mass_ns", "bh_over_ns", "compactness_ns", "spin_bh")
_MOST_STEPS = 40


def _foucart2018(*binary: Array, alpha: float, beta: float, gamma: float, delta: float) -> Any:
    """Disk plus ejecta: m* [alpha (1 - 2 C) eta^(-1/3) - beta r C / eta + gamma]^delta.

    Here eta = Q / (1 + Q)^2.
    """
    mass, ratio, c, spin = binary
    eta = ratio / (1 + ratio) ** 2
    base = alpha * (1 - 2 * c) / np.cbrt(eta) - beta * isco_radius(spin) * c / eta + gamma
    return baryon_mass(mass, c) * positive_power(base, delta)


foucart2018 = published(
    "foucart2018_nsbh",
    "nsbh_remnant_mass",
    papers.FOUCART_2018,
    _foucart2018,
    inputs=_BINARY,
    coefficients={
        "alpha": 0.40642158,
        "beta": 0.13885773,
        "gamma": 0.25512517,
        "delta": 1.761250847,
    },
    ranges={"bh_over_ns": (1.0, 7.0), "compactness_ns": (0.13, 0.182), "spin_bh": (-0.5, 0.97)},
)


def tidal_radius(ratio: Array, compactness: Array, spin: Array) -> Array:
    """Give the separation xi, in radii of the star, at which the hole's tide tears it apart.

    With u = Q C, it is the largest root of (Fishbone 1973)

        xi^3 (xi^2 - 3 u xi + 2 chi sqrt(u^3 xi)) = 3 Q (xi^2 - 2 u xi + chi^2 u^2).
    """
    ratio, compactness, spin = np.broadcast_arrays(ratio, compactness, spin)
    u, chi = (ratio * compactness).ravel(), spin.ravel()
    # In y = sqrt(xi / u) the equation is y^3 - 3 y + 2 chi = k (y^4 - 2 y^2 + chi^2) / y^7.
    k = 3 * ratio.ravel() / (u * u * u)
    # The start adds the Newtonian root to the photon orbit, so Newton's method comes from above.
    root = np.sqrt(np.cbrt(k) + 3 - chi * (1.2 + 0.25 * chi))
    rows, y = np.arange(len(u)), root
    for _ in range(_MOST_STEPS):
        square = y * y
        pull = k / (square * square * square * y)
        value = y * (square - 3) + 2 * chi - pull * (square * (square - 2) + chi * chi)
        slope = 3 * (square - 1) + pull / y * (square * (3 * square - 10) + 7 * chi * chi)
        step = value / slope
        root[rows] = y = y - step
        # The error that is left is about the square of the step.
        if not (moving := np.abs(step) > 1e-5).all():
            rows, y, k, chi = rows[moving], y[moving], k[moving], chi[moving]
        if not len(rows):
            break
    return np.asarray((u * root * root).reshape(ratio.shape))


def _pannarale2015(*binary: Array, alpha: float, beta: float) -> Any:
    """Disk plus ejecta: m* [alpha xi (1 - 2 C) - beta Q C r], with xi the `tidal_radius`."""
    mass, ratio, c, spin = binary
    fraction = alpha * tidal_radius(ratio, c, spin) * (1 - 2 * c) - beta * ratio * c * isco_radius(
        spin
    )
    return baryon_mass(mass, c) * np.maximum(fraction, 0)


pannarale2015 = published(
    "pannarale2015_nsbh",
    "nsbh_remnant_mass",
    papers.PANNARALE,
    _pannarale2015,
    inputs=_BINARY,
    coefficients={"alpha": 0.296, "beta": 0.171},
    ranges={"bh_over_ns": (1.25, 10.0)},  # Where it passes vetting.
)


def _kruger2020(*binary: Array, a1: float, n1: float, a2: float, n2: float, a4: float) -> Any:
    """Ejecta: m* [a1 Q^n1 (1 - 2 C) / C - a2 Q^n2 r + a4]."""
    mass, ratio, c, spin = binary
    fraction = a1 * ratio**n1 * (1 - 2 * c) / c - a2 * ratio**n2 * isco_radius(spin) + a4
    return baryon_mass(mass, c) * np.maximum(fraction, 0)


kruger2020 = published(
    "kruger2020_nsbh",
    "nsbh_ejecta_mass",
    papers.KRUGER,
    _kruger2020,
    inputs=_BINARY,
    coefficients={
        "a1": 7.11595154e-3,
        "n1": 0.863604211,
        "a2": 1.43636803e-3,
        "n2": 1.68399507,
        "a4": -0.027620299,
    },
)


def _kawaguchi2016(
    *binary: Array, a1: float, n1: float, a2: float, n2: float, a3: float, a4: float
) -> Any:
    """Ejecta: m* [a1 Q^n1 (1 - 2 C) / C - a2 Q^n2 r + a3 (1 - m / m*) + a4]."""
    mass, ratio, c, spin = binary
    baryons = baryon_mass(mass, c)
    tidal = a1 * ratio**n1 * (1 - 2 * c) / c - a2 * ratio**n2 * isco_radius(spin)
    return baryons * np.maximum(tidal + a3 * (1 - mass / baryons) + a4, 0)


kawaguchi2016 = published(
    "kawaguchi2016_nsbh",
    "nsbh_ejecta_mass",
    papers.KAWAGUCHI,
    _kawaguchi2016,
    inputs=_BINARY,
    coefficients={
        "a1": 0.04464,
        "n1": 0.2497,
        "a2": 0.002269,
        "n2": 1.352,
        "a3": 2.431,
        "a4": -0.4159,
    },
    ranges={"compactness_ns": (0.115, 0.19)},  # Where it passes vetting.
)


MEMBERS = {"disk_mass": (foucart2018, pannarale2015), "ejecta_mass": (kruger2020, kawaguchi2016)}
"""The formulae for the total, which set the disk mass, and those for the ejecta. The first of each
passes vetting everywhere, and replaces the second outside the second's range."""

COLUMNS = tuple(member_column(name, fit.name) for name, fits in MEMBERS.items() for fit in fits)


def by_pairs(
    variables: Variables, members: Mapping[str, Sequence[Fit[Any]]] = MEMBERS
) -> tuple[Array, Array, Mask]:
    """Give the disk and the ejecta as (total's formula, ejecta's formula, binary).

    The total is limited to the star's mass and the ejecta to the total, since the two were fitted
    apart. The mask tells where the first limit acts.
    """
    totals = _values(members["disk_mass"], variables)[:, None]
    capped = totals.max(axis=(0, 1)) > variables["mass_ns"]
    totals = np.minimum(totals, variables["mass_ns"])
    ejecta = np.minimum(_values(members["ejecta_mass"], variables), totals)
    return totals - ejecta, ejecta, np.asarray(capped)


def predict(
    variables: Variables,
    deviate: Array | None,
    members: Mapping[str, Sequence[Fit[Any]]] = MEMBERS,
) -> dict[str, Prediction]:
    """Split the matter left outside the black hole into ``disk_mass`` and ``ejecta_mass``.

    Every formula for the total is paired with every one for the ejecta. A uniform `deviate` for
    each binary picks a pair; without one, the value is their mean. Each member's row is the mean
    of the pairs that it is in. No scatter about simulations is added.
    """
    disks, ejecta, capped = by_pairs(variables, members)

    def summed_up(pairs: Array, other_axis: int) -> Prediction:
        flat = np.concatenate(pairs)
        if deviate is None:
            value = flat.mean(axis=0)
        else:
            value = np.take_along_axis(flat, (deviate * len(flat)).astype(np.intp)[None], 0)[0]
        return Prediction(value, flat.std(axis=0), pairs.mean(axis=other_axis), capped)

    return {"disk_mass": summed_up(disks, 1), "ejecta_mass": summed_up(ejecta, 0)}


def _values(fits: Sequence[Fit[Any]], variables: Variables) -> Array:
    first = fits[0](variables)
    others = (np.where(fit.outside(variables), first, fit(variables)) for fit in fits[1:])
    return np.array([first, *others])
