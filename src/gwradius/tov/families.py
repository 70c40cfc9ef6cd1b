"""The parametrised equations of state that priors draw from.

Densities are baryon densities in fm^-3. A builder takes the crust and one array a parameter.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from gwradius._support.types import Array, Mask
from gwradius.tov import eos as pieces
from gwradius.tov import flexible, metamodel
from gwradius.tov.eos import Eos, join
from gwradius.tov.tabulated import Table
from gwradius.tov.units import MEV_PER_FM3, PER_M2

Values = Mapping[str, Array]
Range = tuple[float, float]

_TOP_LOG_PRESSURE = np.log(15_000 * MEV_PER_FM3)
_TOP_ENERGY = 15_000 * MEV_PER_FM3
_LAST_KNOT = 2_000 * MEV_PER_FM3
_KNOTS = range(1, 6)

SPECTRAL_START = np.log(4.43784199e-13 * PER_M2)
SPECTRAL_SPAN = 12.3081
"""LALSimulation's expansion starts at this ln p, and covers this range of it."""

SPECTRAL_INDEX = (0.6, 4.5)
"""The adiabatic index that the LIGO-Virgo 2018 prior allows over that range."""


@dataclass(frozen=True)
class Family:
    """A way to build equations of state from parameters."""

    name: str
    limits: Mapping[str, Range]
    """Each parameter, with the widest range that a prior may give it."""
    build: Callable[[Table, Values], Eos]
    allows: Callable[[Values], Mask] | None = None
    """Which draws make sense, judged before anything is solved."""
    defaults: Mapping[str, float] = field(default_factory=dict)
    twins: bool = True
    """Whether stable branches past the first maximum count."""
    logarithmic: Collection[str] = ()
    """The parameters that are drawn uniformly in their logarithm."""
    quoted: Collection[str] = ()
    """The parameters that have a meaning beyond the family, and that a summary prints."""
    noise: int = 0
    """How many uniform deviates it takes besides, as the columns of ``values["noise"]``."""


def _polytrope_up_to(below: Eos, gamma: Array, start: Array, end: Array) -> Eos:
    return pieces.polytrope(below, gamma, below.top[0][:, 0] + gamma * np.log(end / start))


def _polytropes(crust: Table, v: Values) -> Eos:
    outer = crust.below(crust.log_pressure_at(v["density_1"]))
    first = _polytrope_up_to(outer, v["gamma_1"], v["density_1"], v["density_2"])
    lower = pieces.density_jump(first, v["jump_2"])
    second = _polytrope_up_to(
        lower, v["gamma_2"], v["density_2"] * (1 + v["jump_2"]), v["density_3"]
    )
    upper = pieces.density_jump(second, v["jump_3"])
    top = np.maximum(upper.top[0], _TOP_LOG_PRESSURE)
    return join(outer, first, lower, second, upper, pieces.polytrope(upper, v["gamma_3"], top))


def _polytropes_in_order(v: Values) -> Mask:
    after_jump = v["density_2"] * (1 + v["jump_2"])
    return (v["density_1"] <= v["density_2"]) & (after_jump <= v["density_3"])


def _spectral_gammas(v: Values) -> Array:
    return np.stack([v[f"gamma_{k}"] for k in range(4)], axis=1)


def _spectral(crust: Table, v: Values) -> Eos:
    gammas = _spectral_gammas(v)
    outer = crust.below(np.full(len(gammas), SPECTRAL_START))
    return join(outer, pieces.spectral(outer, gammas, SPECTRAL_SPAN))


def _index_in_bounds(v: Values) -> Mask:
    """Check the adiabatic index against its bounds at the ends and turning points of its cubic."""
    g0, g1, g2, g3 = _spectral_gammas(v).T
    with np.errstate(all="ignore"):
        q = -(g2 + np.copysign(np.sqrt(g2 * g2 - 3 * g1 * g3), g2))
        turns = np.clip(np.nan_to_num([q / (3 * g3), g1 / q]), 0, SPECTRAL_SPAN)
    x = np.vstack([turns, np.zeros_like(g0), np.full_like(g0, SPECTRAL_SPAN)])
    log_index = g0 + x * (g1 + x * (g2 + x * g3))
    low, high = np.log(SPECTRAL_INDEX)
    return np.asarray(np.all((log_index >= low) & (log_index <= high), axis=0))


def _nuclear_band(crust: Table, v: Values) -> tuple[Eos, Eos]:
    """Build the crust, and the polytrope that carries it through saturation density."""
    outer = crust.below(crust.log_pressure_at(v["crust_density"]))
    return outer, _polytrope_up_to(outer, v["band_gamma"], v["crust_density"], v["band_density"])


def _sound_speed(crust: Table, v: Values) -> Eos:
    parts = list(_nuclear_band(crust, v))
    log_pressure, energy = (values[:, 0] for values in parts[-1].top)
    speed = v["band_gamma"] / (1 + energy * np.exp(-log_pressure))
    places = np.sort([v[f"knot_{k}"] for k in _KNOTS], axis=0)
    for k, place in zip(_KNOTS, places, strict=True):
        end = energy + place * np.maximum(_LAST_KNOT - energy, 0)
        parts.append(pieces.linear_sound(parts[-1], speed, v[f"sound_speed_{k}"] ** 2, end))
        speed = v[f"sound_speed_{k}"] ** 2
    return join(*parts, pieces.linear_sound(parts[-1], speed, speed, _TOP_ENERGY))


def _hybrid(crust: Table, v: Values) -> Eos:
    outer, band = _nuclear_band(crust, v)
    hadrons = _polytrope_up_to(band, v["gamma"], v["band_density"], v["transition_density"])
    jump = pieces.density_jump(hadrons, v["jump"])
    speed = v["quark_sound_speed"] ** 2
    top = np.maximum(jump.top[1], _TOP_ENERGY)
    return join(outer, band, hadrons, jump, pieces.linear_sound(jump, speed, speed, top))


def _band_in_order(v: Values) -> Mask:
    return v["crust_density"] <= v["band_density"]


def _hybrid_in_order(v: Values) -> Mask:
    return _band_in_order(v) & (v["band_density"] <= v["transition_density"])


_DENSITY, _GAMMA, _JUMP, _SPEED = (0.01, 3.0), (0.5, 10.0), (0.0, 5.0), (0.01, 1.0)
_BAND = {"crust_density": (0.01, 0.3), "band_gamma": _GAMMA, "band_density": (0.01, 0.8)}

POLYTROPE = Family(
    "polytrope",
    {f"density_{k}": _DENSITY for k in (1, 2, 3)}
    | {f"gamma_{k}": _GAMMA for k in (1, 2, 3)}
    | {"jump_2": _JUMP, "jump_3": _JUMP},
    _polytropes,
    _polytropes_in_order,
    defaults={"jump_2": 0.0, "jump_3": 0.0},
)
# LALSimulation ends a sequence at its first maximum, and the LIGO-Virgo prior follows it.
SPECTRAL = Family(
    "spectral",
    {f"gamma_{k}": (-10.0, 10.0) for k in range(4)},
    _spectral,
    _index_in_bounds,
    twins=False,
)
SOUND_SPEED = Family(
    "sound-speed",
    _BAND
    | {f"knot_{k}": (0.0, 1.0) for k in _KNOTS}
    | {f"sound_speed_{k}": _SPEED for k in _KNOTS},
    _sound_speed,
    _band_in_order,
)
HYBRID = Family(
    "hybrid",
    _BAND
    | {"gamma": _GAMMA, "transition_density": _DENSITY, "jump": _JUMP, "quark_sound_speed": _SPEED},
    _hybrid,
    _hybrid_in_order,
)
FLEXIBLE = Family(
    "flexible",
    flexible.LIMITS,
    flexible.build,
    logarithmic=("transition_pressure",),
    noise=flexible.NOISE,
)
METAMODEL = Family(
    "metamodel",
    metamodel.LIMITS,
    metamodel.build,
    quoted=("K_sat", "E_sym", "L_sym", "K_sym", "n_break"),
)
FAMILIES = {
    family.name: family
    for family in (POLYTROPE, SPECTRAL, SOUND_SPEED, HYBRID, FLEXIBLE, METAMODEL)
}

_TESTS = {
    "test1": (0.25, 0.25, 0.25, 3.5, 3.5, 3.5, 0, 0),
    "test2": (0.15, 0.275, 0.275, 2, 4, 4, 0, 0),
    "test3": (0.2, 0.425, 0.425, 3.75, 3.75, 4.5, 0, 0.75),
}
PAPER_TESTS = {
    name: {key: np.array([float(x)]) for key, x in zip(POLYTROPE.limits, values, strict=True)}
    for name, values in _TESTS.items()
}
"""The three polytropes on SLy4 of Fig. 4 of Bejger (2025)."""
