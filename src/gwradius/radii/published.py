"""Published radius relations, with their coefficients as printed.

Each takes the source-frame mass in solar masses and the tidal deformability, and returns km.
"""

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.constants import SOLAR_MASS_KM
from gwradius.fit import Citation, Fit


def bejger2025_love_number(mass: Array, tidal: Array) -> Array:
    """Give k2 of Bejger (2025), Eq. 2."""
    x: Array = np.log10(tidal)
    return 0.0351 * x**2 * (mass / (mass + 2.05) - 0.109) + 0.0137


def _bejger2025(mass: Array, tidal: Array) -> Array:
    return binary.radius_from_k2(mass, tidal, bejger2025_love_number(mass, tidal))


def _yagi2017(mass: Array, tidal: Array) -> Array:
    x: Array = np.log(tidal)
    return SOLAR_MASS_KM * mass / (0.360 - 0.0355 * x + 0.000705 * x**2)


def _maselli2013(mass: Array, tidal: Array) -> Array:
    x: Array = np.log(tidal)
    return SOLAR_MASS_KM * mass / (0.371 - 0.0391 * x + 0.001056 * x**2)


def _carson2019(mass: Array, tidal: Array) -> Array:
    u = tidal**-0.2
    above = 1 + u * (-919.6 + u * (330.3 - 857.2 * u))
    below = 1 + u * (-383.5 + u * (192.5 - 811.1 * u))
    return SOLAR_MASS_KM * mass / (0.2496 * u * above / below)


def _pradhan2023(mass: Array, tidal: Array) -> Array:
    x: Array = np.log(tidal)
    tail = 1.941e-3 + x * (-4.491e-4 + x * (4.463e-5 - 1.606e-6 * x))
    return SOLAR_MASS_KM * mass / (0.3663 + x * (-3.727e-2 + x * (-2.243e-3 + x * tail)))


_INPUTS = ("mass", "lambda")

# Where a paper gives no range, this is the span of stable stars from 0.8 solar masses up.
_STABLE_STARS = {"mass": (0.8, 3.0), "lambda": (2.0, 3e4)}

PUBLISHED: tuple[Fit[None], ...] = (
    Fit(
        "bejger2025",
        "radius",
        _bejger2025,
        _INPUTS,
        Citation(
            "Bejger2025",
            r"Bejger, Micha{\l}",
            "Approximating neutron-star radii using gravitational-wave only measurements "
            "with symbolic regression",
            2025,
            "2504.19962",
        ),
        {"mass": (0.5, 2.75), "lambda": (1.55, 8.4e4)},  # The span of the author's released stars.
        None,
    ),
    Fit(
        "yagi2017",
        "radius",
        _yagi2017,
        _INPUTS,
        Citation(
            "Yagi2017",
            "Yagi, Kent and Yunes, Nicolas",
            "Approximate universal relations for neutron stars and quark stars",
            2017,
            "1608.02582",
        ),
        _STABLE_STARS,
        None,
    ),
    Fit(
        "maselli2013",
        "radius",
        _maselli2013,
        _INPUTS,
        Citation(
            "Maselli2013",
            "Maselli, Andrea and Cardoso, Vitor and Ferrari, Valeria and Gualtieri, Leonardo "
            "and Pani, Paolo",
            "Equation-of-state-independent relations in neutron stars",
            2013,
            "1304.2052",
        ),
        {**_STABLE_STARS, "mass": (1.2, 2.0)},  # As LALSimulation gives it for this relation.
        None,
    ),
    Fit(
        "carson2019",
        "radius",
        _carson2019,
        _INPUTS,
        Citation(
            "Carson2019",
            "Carson, Zack and Chatziioannou, Katerina and Haster, Carl-Johan and Yagi, Kent "
            "and Yunes, Nicolas",
            "Equation-of-state insensitive relations after GW170817",
            2019,
            "1903.03909",
        ),
        _STABLE_STARS,
        None,
    ),
    Fit(
        "pradhan2023",
        "radius",
        _pradhan2023,
        _INPUTS,
        Citation(
            "Pradhan2023",
            "Pradhan, Bikram Keshari and Vijaykumar, Aditya and Chatterjee, Debarati",
            "Impact of updated multipole Love numbers and f-Love universal relations in the "
            "context of binary neutron stars",
            2023,
            "2210.09425",
        ),
        {"mass": (0.8, 3.0), "lambda": (2.3, 1e4)},
        None,
    ),
)
