"""The nuclear metamodel, continued by a piecewise-linear speed of sound.

The energy per nucleon follows Margueron, Hoffmann Casali & Gulminelli (2018, arXiv:1708.06894).
With x = (n - n_s) / (3 n_s) and the asymmetry d = 1 - 2 Y_p,

    E/A = (t / 2) (n / n_s)^(2/3) [(1 + d)^(5/3) + (1 - d)^(5/3)] + sum (a_k + s_k d^2) x^k / k!

for k from 0 to 4. The paper's correction at low density is left out: above 0.75 n_s, where the
model is used, it is under 1e-6 MeV. The match to the crust and the extension above `n_break`
are those of the jester code (Wouters et al. 2025, arXiv:2504.15893).
"""

from collections.abc import Mapping
from math import factorial

import numpy as np

from gwradius._support.types import Array
from gwradius.tov.eos import Eos, column, join, sound_speed_profile
from gwradius.tov.matter import SATURATION
from gwradius.tov.tabulated import Table

NODES = 8
"""Nodes of the extension between `n_break` and the highest density."""

_EMPIRICAL = ("E_sat", "K_sat", "Q_sat", "Z_sat", "E_sym", "L_sym", "K_sym", "Q_sym", "Z_sym")
LIMITS = (
    dict.fromkeys(_EMPIRICAL, (-20_000.0, 20_000.0))
    | {"n_break": (0.13, 1.5)}
    | {f"node_{k}": (0.0, 1.0) for k in range(1, NODES + 1)}
    | {f"cs2_{k}": (0.0, 1.0) for k in range(1, NODES + 2)}
)

_HBAR_C = 197.3269804
_NUCLEON_MASS = 938.9188
_NEUTRON_MINUS_PROTON = 1.2933
_KINETIC = 0.3 * _HBAR_C**2 / _NUCLEON_MASS * (1.5 * np.pi**2 * SATURATION) ** (2 / 3)
"""t, the kinetic energy of a nucleon in symmetric matter at saturation, in MeV."""
_KINETIC_SERIES = (1, 2, -2, 8, -56)
"""The derivatives of (1 + 3 x)^(2/3) at x = 0."""

_CRUST_END, _CORE_START, _TOP = 0.076, 0.75 * SATURATION, 25 * SATURATION
_CRUST_PROBES = (0.045, 0.065)
"""Where the crust's speed of sound is read, short of the kink that tables have at its end."""
_BRIDGE_SEGMENTS, _CORE_SEGMENTS, _EXTENSION_SEGMENTS = 5, 8, 36
_FIRST_RISE = 0.01
"""The scale, in fm^-3, of the first segments above `n_break`, where the pressure can soar."""


def build(crust: Table, values: Mapping[str, Array]) -> Eos:
    """Join the crust, a cubic bridge in c_s^2, nuclear matter and the extension."""
    n_break = column(values["n_break"])
    core = _CORE_START * (n_break / _CORE_START) ** np.linspace(0, 1, 2 * _CORE_SEGMENTS + 1)
    core_speed = nuclear_sound_speed(values, core)

    bridge = np.geomspace(_CRUST_END, _CORE_START, 2 * _BRIDGE_SEGMENTS + 1)
    bridge_speed = _bridge(crust, bridge, core[:, :3], core_speed[:, :3])
    density = np.hstack([np.broadcast_to(bridge[:-1], bridge_speed[:, :-1].shape), core])
    speed = np.hstack([bridge_speed[:, :-1], core_speed])
    speed[(speed <= 0) | (speed > 1)] = np.nan  # Unstable or acausal matter is rejected.

    outer = crust.coarse_crust(_CRUST_END, len(n_break))
    thirds = speed[:, :-1:2], speed[:, 1::2], speed[:, 2::2]
    nuclear = sound_speed_profile(outer, density[:, ::2], thirds)
    return join(outer, nuclear, _extension(nuclear, values, speed[:, -1:]))


def nuclear_sound_speed(values: Mapping[str, Array], density: Array) -> Array:
    """Give c_s^2 of neutrons, protons and electrons in beta equilibrium, at fixed composition."""
    symmetric = [values["E_sat"], np.zeros(1), values["K_sat"], values["Q_sat"], values["Z_sat"]]
    symmetry = [values[f"{letter}_sym"] for letter in "ELKQZ"]
    neutron_excess = 2 ** (2 / 3) - 1
    a = [column(symmetric[k]) - _KINETIC * _KINETIC_SERIES[k] for k in range(5)]
    s = [column(symmetry[k]) - _KINETIC * neutron_excess * _KINETIC_SERIES[k] for k in range(5)]

    x = (density - SATURATION) / (3 * SATURATION)
    root = np.cbrt(density / SATURATION)
    fermi_energy = _HBAR_C * np.cbrt(3 * np.pi**2 * SATURATION) * root
    symmetry_energy = _KINETIC * neutron_excess * root**2 + _taylor(s, x)
    y = _proton_root(symmetry_energy, fermi_energy)
    protons = y * y * y
    squared = (1 - 2 * protons) ** 2

    neutrons = np.cbrt(1 - protons)
    kinetic = _KINETIC * 2 ** (2 / 3) * root**2 * ((1 - protons) * neutrons**2 + protons * y * y)
    series = [a[k] + s[k] * squared for k in range(5)]
    stretch = density / (3 * SATURATION)
    # n d(E/A)/dn and n^2 d^2(E/A)/dn^2.
    slope = 2 / 3 * kinetic + stretch * _taylor(series[1:], x)
    curvature = -2 / 9 * kinetic + stretch**2 * _taylor(series[2:], x)
    electrons = protons * y * fermi_energy
    chemical_potential = _NUCLEON_MASS + kinetic + _taylor(series, x) + slope + electrons
    return np.asarray((2 * slope + curvature + electrons / 3) / chemical_potential)


def _taylor(derivatives: list[Array], x: Array) -> Array:
    total = np.zeros_like(x)
    for order in reversed(range(len(derivatives))):
        total = total * x + derivatives[order] / factorial(order)
    return total


def _proton_root(symmetry_energy: Array, fermi_energy: Array) -> Array:
    """Solve 8 S y^3 + E_F y = 4 S + m_n - m_p for y, the cube root of the proton fraction."""
    cubic = 8 * np.maximum(symmetry_energy, 0)
    target = np.maximum(4 * symmetry_energy + _NEUTRON_MINUS_PROTON, 0)
    y = np.minimum(target / fermi_energy, 0.6)
    for _ in range(4):
        y -= (y * (cubic * y * y + fermi_energy) - target) / (3 * cubic * y * y + fermi_energy)
    return np.asarray(y)


def _bridge(crust: Table, density: Array, core: Array, core_speed: Array) -> Array:
    """The cubic in n that joins the c_s^2 of the crust to that of the core.

    Its slope at each end is the mean of its own secant and the slope beyond that end.
    """
    span = _CORE_START - _CRUST_END
    before, first = crust.matter.sound_speed_squared(_CRUST_PROBES)[0]
    crust_slope = (first - before) / np.ptp(_CRUST_PROBES) * span
    last, next_, after = core_speed[:, :1], core_speed[:, 1:2], core_speed[:, 2:]
    step = np.log(core[:, 1:2] / _CORE_START)
    core_slope = (4 * next_ - 3 * last - after) / (2 * step) * span / _CORE_START
    first_slope, last_slope = (last - first + crust_slope) / 2, (last - first + core_slope) / 2
    t = (density - _CRUST_END) / span
    cubic = first + (last - first) * t * t * (3 - 2 * t)
    cubic += t * (1 - t) * (first_slope * (1 - t) - last_slope * t)
    return np.asarray(np.maximum(cubic, 1e-5))


def _extension(below: Eos, values: Mapping[str, Array], start: Array) -> Eos:
    """The piece above `n_break`, in which c_s^2 is linear in n between the nodes."""
    n_break = column(values["n_break"])
    places = np.sort(np.column_stack([values[f"node_{k}"] for k in range(1, NODES + 1)]))
    nodes = n_break + (_TOP - n_break) * np.pad(places, [(0, 0), (1, 1)], constant_values=(0, 1))
    levels = np.column_stack([start, *(values[f"cs2_{k}"] for k in range(1, NODES + 2))])
    slopes = np.diff(levels) / np.maximum(np.diff(nodes), 1e-12)

    span = np.log1p((_TOP - n_break) / _FIRST_RISE)
    grid = n_break + _FIRST_RISE * np.expm1(span * np.linspace(0, 1, _EXTENSION_SEGMENTS + 1))
    merged = np.hstack([grid, nodes[:, 1:-1]])
    order = np.argsort(merged, kind="stable")
    density = np.take_along_axis(merged, order, axis=1)
    piece = np.cumsum(order[:, :-1] > _EXTENSION_SEGMENTS, axis=1, dtype=np.intp)
    node, level, slope = (np.take_along_axis(x, piece, axis=1) for x in (nodes, levels, slopes))
    low, high = density[:, :-1], density[:, 1:]
    first, middle, last = (level + slope * (n - node) for n in (low, np.sqrt(low * high), high))
    return sound_speed_profile(below, density, (first, middle, last))
