"""The columns that gwradius reads and adds: their names, units and labels."""

from collections.abc import Container
from typing import NamedTuple

SUFFIX = "_gwradius"
"""Ends the name of an added column whose usual name was already taken."""

MASSES = ("mass_1_source", "mass_2_source")
LAMBDAS = ("lambda_1", "lambda_2")
RADII = ("radius_1", "radius_2", "radius_common")
CENTRAL_RADII = ("radius_1_central", "radius_2_central")
ENSEMBLES = ("disk_mass", "ejecta_mass", "ejecta_speed")
"""The quantities that several models predict. Each model also has a column of its own."""
OF_EOS = ("radius_1p4", "lambda_1p4", "radius_2p0", "max_mass", "pressure_2nsat", "pressure_6nsat")
"""The columns of an inference that any equation of state may have, the same for every event."""
OF_POPULATION = ("mean_mass", "mass_spread", "hole_fraction")
"""Those of any population. Its own parameters start with ``population_``."""
FLAT_RADIUS_FACTOR = "flat_radius_factor"

_TYPESET = {"Msun": r"$M_\odot$", "c": "$c$", "MeV/fm^3": "MeV fm$^{-3}$", "1/fm^3": "fm$^{-3}$"}


class Quantity(NamedTuple):
    """How one column is measured and shown."""

    symbol: str
    """For an axis or the head of a table, in LaTeX."""
    unit: str = ""
    decimals: int = 3

    @property
    def label(self) -> str:
        """The symbol with its unit, in LaTeX."""
        if not self.unit:
            return self.symbol
        return f"{self.symbol} [{_TYPESET.get(self.unit, self.unit)}]"

    def format(self, value: float) -> str:
        """Give a value at this quantity's precision; a dash for NaN."""
        return f"{value:.{self.decimals}f}" if value == value else "-"

    def format_limit(self, value: float) -> str:
        """Write an upper limit, which is never rounded to zero."""
        return f"< {self.format(max(value, 10**-self.decimals))}"


QUANTITIES = {
    "mass": Quantity("Mass", "Msun"),
    "radius": Quantity("Radius", "km", 2),
    "lambda": Quantity(r"$\Lambda$", "", 0),
    "k2": Quantity("$k_2$"),
    "compactness": Quantity("Compactness"),
    "mass_1_source": Quantity("$m_1$", "Msun"),
    "mass_2_source": Quantity("$m_2$", "Msun"),
    "chirp_mass_source": Quantity(r"$\mathcal{M}$", "Msun"),
    "total_mass_source": Quantity("$M$", "Msun"),
    "mass_1": Quantity(r"$m_1^\mathrm{det}$", "Msun"),
    "mass_2": Quantity(r"$m_2^\mathrm{det}$", "Msun"),
    "chirp_mass": Quantity(r"$\mathcal{M}^\mathrm{det}$", "Msun"),
    "total_mass": Quantity(r"$M^\mathrm{det}$", "Msun"),
    "mass_ratio": Quantity("$q$"),
    "chi_eff": Quantity(r"$\chi_\mathrm{eff}$"),
    "tilt_1": Quantity(r"$\theta_1$", "rad"),
    "tilt_2": Quantity(r"$\theta_2$", "rad"),
    "luminosity_distance": Quantity("$d_L$", "Mpc", 0),
    "redshift": Quantity("$z$", "", 4),
    "optimal_snr": Quantity("SNR", "", 1),
    "geocent_time": Quantity("$t_c$", "s"),
    "lambda_1": Quantity(r"$\Lambda_1$", "", 0),
    "lambda_2": Quantity(r"$\Lambda_2$", "", 0),
    "lambda_tilde": Quantity(r"$\tilde\Lambda$", "", 0),
    "delta_lambda_tilde": Quantity(r"$\delta\tilde\Lambda$", "", 0),
    "radius_1": Quantity("$R_1$", "km", 2),
    "radius_2": Quantity("$R_2$", "km", 2),
    "radius_common": Quantity(r"$R_\mathrm{common}$", "km", 2),
    "radius_1_central": Quantity(r"$R_1^\mathrm{central}$", "km", 2),
    "radius_2_central": Quantity(r"$R_2^\mathrm{central}$", "km", 2),
    "sampled_radius": Quantity(r"$R^\mathrm{sampled}$", "km", 2),
    "sampled_radius_1": Quantity(r"$R_1^\mathrm{sampled}$", "km", 2),
    "sampled_radius_2": Quantity(r"$R_2^\mathrm{sampled}$", "km", 2),
    "disk_mass": Quantity(r"$M_\mathrm{disk}$", "Msun", 4),
    "ejecta_mass": Quantity(r"$M_\mathrm{ej}$", "Msun", 4),
    "total_ejecta_mass": Quantity(r"$M_\mathrm{ej}^\mathrm{total}$", "Msun", 4),
    "wind_fraction": Quantity(r"$\zeta$", "", 2),
    "remnant_mass": Quantity(r"$M_\mathrm{rem}$", "Msun", 4),
    "ejecta_speed": Quantity(r"$v_\mathrm{ej}$", "c"),
    "prompt_collapse_probability": Quantity(r"$P_\mathrm{collapse}$"),
    "radius_1p4": Quantity("$R_{1.4}$", "km", 2),
    "lambda_1p4": Quantity(r"$\Lambda_{1.4}$", "", 0),
    "radius_2p0": Quantity("$R_{2.0}$", "km", 2),
    "max_mass": Quantity(r"$M_\mathrm{max}$", "Msun", 2),
    "mean_mass": Quantity(r"$\langle m \rangle$", "Msun"),
    "mass_spread": Quantity(r"$\sigma_m$", "Msun"),
    "hole_fraction": Quantity(r"$f_\mathrm{BH}$"),
    "population_low": Quantity(r"$m_\mathrm{low}$", "Msun", 2),
    "population_high": Quantity(r"$m_\mathrm{high}$", "Msun", 2),
    "population_pairing": Quantity(r"$\beta$", "", 1),
    "pressure": Quantity("Pressure", "MeV/fm^3", 1),
    "pressure_2nsat": Quantity(r"$p(2 n_\mathrm{sat})$", "MeV/fm^3", 1),
    "pressure_6nsat": Quantity(r"$p(6 n_\mathrm{sat})$", "MeV/fm^3", 0),
    "sound_speed_squared": Quantity("$c_s^2 / c^2$", "", 2),
    "central_density_1": Quantity("$n_{c,1}$", "1/fm^3"),
    "central_density_2": Quantity("$n_{c,2}$", "1/fm^3"),
    "K_sat": Quantity(r"$K_\mathrm{sat}$", "MeV", 0),
    "E_sym": Quantity(r"$E_\mathrm{sym}$", "MeV", 1),
    "L_sym": Quantity(r"$L_\mathrm{sym}$", "MeV", 0),
    "K_sym": Quantity(r"$K_\mathrm{sym}$", "MeV", 0),
    "n_break": Quantity(r"$n_\mathrm{break}$", "1/fm^3"),
}


def unit_of(name: str) -> str:
    """Give the unit of a column; empty for a pure number."""
    return QUANTITIES[name].unit if name in QUANTITIES else ""


def free_name(name: str, taken: Container[str]) -> str:
    """Name a column that we add: as usual, or with the suffix if that name is taken."""
    return name + SUFFIX if name in taken else name


def our_name(name: str, present: Container[str]) -> str:
    """Give the name under which our version of a column is found among those `present`."""
    return name + SUFFIX if name + SUFFIX in present else name


def usual_name(name: str) -> str:
    """Give a column's name without the suffix."""
    return name.removesuffix(SUFFIX)
