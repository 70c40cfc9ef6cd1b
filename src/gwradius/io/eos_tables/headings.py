"""The names and units under which EOS tables and star curves are published."""

from gwradius.constants import SOLAR_MASS_KM
from gwradius.io.files.named_columns import NUCLEAR_UNITS, WEIGHT_NAMES
from gwradius.io.files.names import SOLAR_MASS, Vocabulary
from gwradius.tov.units import DYN_PER_CM2, GRAM_PER_CM3, MEV_PER_FM3, PASCAL, PER_M2

_HBAR_C = 197.3269804  # MeV fm
_SOLAR_MASS_KG = 1.988409870698051e30

ENERGY_UNITS = {
    "MeV/fm^3": MEV_PER_FM3,
    "GeV/fm^3": 1e3 * MEV_PER_FM3,
    "1/fm^4": _HBAR_C * MEV_PER_FM3,
    "MeV^4": MEV_PER_FM3 / _HBAR_C**3,
    "g/cm^3": GRAM_PER_CM3,
    "kg/m^3": 1e-3 * GRAM_PER_CM3,
    "dyn/cm^2": DYN_PER_CM2,
    "erg/cm^3": DYN_PER_CM2,
    "Pa": PASCAL,
    "J/m^3": PASCAL,
    "1/km^2": 1.0,
    "1/m^2": PER_M2,
    "1/cm^2": 1e4 * PER_M2,
    NUCLEAR_UNITS: MEV_PER_FM3,
}
"""For pressure and energy density, to km^-2."""

DENSITY_UNITS = {"1/fm^3": 1.0, "1/cm^3": 1e-39, "1/m^3": 1e-45, NUCLEAR_UNITS: 1.0}
"""For the number density of baryons, to fm^-3."""

_PURE = {"": 1.0, "1": 1.0}
STAR_UNITS = {
    "mass": {"": 1.0, "Msun": 1.0, "kg": 1 / _SOLAR_MASS_KG, "km": 1 / SOLAR_MASS_KM},
    "radius": {"": 1.0, "km": 1.0, "m": 1e-3, "cm": 1e-5},
    "lambda": _PURE,
    "k2": _PURE,
}
"""To solar masses and km."""


def _spellings(unit: str) -> str:
    """Give a unit's other spellings: with "per", with a negative power, and after "in"."""
    forms = {unit, unit.removeprefix("1/"), unit.replace("1/", "/").replace("/", "per")}
    forms |= {form.replace("dyn", name) for form in forms for name in ("dyne", "dynes")}
    return " ".join(prefix + form.replace(" ", "") for form in forms for prefix in ("", "in"))


UNITS = {
    unit: _spellings(unit) for unit in (*ENERGY_UNITS, *DENSITY_UNITS, "kg", "km", "m", "cm")
} | {**SOLAR_MASS, "": "dimensionless unitless none"}
# Landry and Essick's tables divide by c^2, as in "pressurec2", and are in g/cm^3.
UNITS["g/cm^3"] += " c2 c2_g/cm^3 g/cc"
UNITS["kg/m^3"] += " c2_kg/m^3"

_STARS = {
    "mass": "mass m masses gravitational_mass m_grav m_g",
    "radius": "radius r radii",
    "lambda": "lambda lambdas lam \N{GREEK SMALL LETTER LAMDA} tidal_deformability "
    "dimensionless_tidal_deformability",
    "k2": "k2 k2s love_number",
}
HEADINGS = Vocabulary(
    {
        "pressure": "pressures press p",
        "energy_density": "energy_densities mass_energy_density total_energy_density energy edens "
        "epsilon eps e \N{GREEK SMALL LETTER EPSILON}",
        "density": "baryon_density number_density baryon_number_density n n_b n_baryon",
        # jester's arrays are named like "masses_EOS".
        **{key: f"{text} {text.replace(' ', '_eos ')}_eos" for key, text in _STARS.items()},
        "eos": "eos_id eos_index curve curve_id",
        "name": "names eos_name eos_names label labels",
        **WEIGHT_NAMES,
    },
    UNITS,
    any_unit=True,
)
