"""Physical constants, project-wide defaults and the release number."""

SOLAR_MASS_KM = 1.476625
"""G M_sun / c^2 in km."""

BUCHDAHL_COMPACTNESS = 4 / 9
"""No static star is more compact than this."""

HEAVIEST_NEUTRON_STAR = 3.0
"""Causal bound on the mass of a static neutron star, in solar masses (Kalogera & Baym 1996)."""
HIGHEST_REDSHIFT = 30.0

ZERO_LAMBDA = 1e-8
"""A tidal deformability this close to zero is zero: bilby's round trips leave about 1e-13."""

DEFAULT_RELATION = "bejger2025"
DEFAULT_SEED = 170817


__version__ = "0.2.0"
