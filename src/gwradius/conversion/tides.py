"""Lambdas from sampled radii: the hook of a waveform generator."""

import math
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from bilby.gw import conversion as stock

from gwradius import binary
from gwradius._support.checks import in_unit
from gwradius._support.types import Array
from gwradius.constants import SOLAR_MASS_KM, ZERO_LAMBDA
from gwradius.conversion.bilby_columns import redundant_spins
from gwradius.conversion.redshift import source_redshift, with_redshift
from gwradius.errors import GwradiusError
from gwradius.radii.catalog import Relation, RelationLike, get_relation
from gwradius.radii.inverse import Inverse, inverse_of
from gwradius.sampling.tied import SAMPLED_RADIUS

COMMON = SAMPLED_RADIUS
ERROR = f"{SAMPLED_RADIUS}_error"
STARS = (
    (f"{SAMPLED_RADIUS}_1", "mass_1", "lambda_1"),
    (f"{SAMPLED_RADIUS}_2", "mass_2", "lambda_2"),
)
RADII = frozenset([COMMON, *(radius for radius, _, _ in STARS)])
STOCK_TIDES = frozenset(
    [
        *("lambda_1", "lambda_2", "lambda_tilde", "delta_lambda_tilde", "lambda_symmetric"),
        *("eos_polytrope_gamma_0", "eos_spectral_pca_gamma_0", "eos_v1"),
    ]
)
"""Without one of these, bilby's own converter sets both Lambdas to zero."""

_SOURCE_MASSES = frozenset(
    f"{name}_source" for name in ("mass_1", "mass_2", "chirp_mass", "total_mass")
)
_ERROR_STEP = 0.5
_MOST_STEPS = 16
_COMPACT = 0.25


class RadiusConverter(dict[str, Any]):
    """bilby's ``convert_to_lal_binary_neutron_star_parameters``, with sampled radii.

    Called with parameters, it returns the converted ones and the names that it added. The
    Lambdas follow from ``sampled_radius``, or from ``sampled_radius_1`` and ``sampled_radius_2``,
    in km; ``sampled_radius_error`` is the relation's error in standard deviations. Parameters
    without a radius are converted by bilby. A star with no tides at all, where bilby would take
    Lambda = 0, raises `GwradiusError`.

    bilby stores a waveform generator's converter in the result, and imports a stored function
    when it reads HDF5. So that results load without gwradius, this is no function but a
    dictionary that names the relation, and can be called.

    Parameters
    ----------
    relation : str or Path
        As for `gwradius.convert`.

    Examples
    --------
    >>> from gwradius.conversion import convert_to_lal_binary_neutron_star_parameters as convert
    >>> converted, added = convert(dict(mass_1=1.4, mass_2=1.4, redshift=0, sampled_radius=12.0))
    >>> round(converted["lambda_1"])
    359
    """

    __name__ = "convert_to_lal_binary_neutron_star_parameters"

    def __init__(self, relation: RelationLike) -> None:
        self.relation = get_relation(relation)
        super().__init__(
            function=f"gwradius.conversion.{self.__name__}", relation=self.relation.name
        )

    def __call__(self, parameters: Mapping[str, Any]) -> tuple[Any, list[str]]:
        if "chi_1_in_plane" not in parameters or "tilt_1" not in parameters:
            return self._convert(parameters)
        # A row of a posterior has each spin twice, and bilby's way back divides by a zero spin.
        hidden = redundant_spins(parameters)
        converted, added = self._convert({n: x for n, x in parameters.items() if n not in hidden})
        return {**parameters, **converted}, [name for name in added if name not in hidden]

    def _convert(self, parameters: Mapping[str, Any]) -> tuple[Any, list[str]]:
        if RADII.isdisjoint(parameters):
            if STOCK_TIDES.isdisjoint(parameters):
                check_tides(parameters)
            converted, added = stock.convert_to_lal_binary_neutron_star_parameters(parameters)
            if "lambda_tilde" in parameters:
                _undo_rounding(parameters, converted)
            return converted, added
        in_source_frame = not _SOURCE_MASSES.isdisjoint(parameters)
        converted, added = stock.convert_to_lal_binary_black_hole_parameters(
            with_redshift(dict(parameters)) if in_source_frame else parameters
        )
        if in_source_frame:
            added = [name for name in converted if name not in parameters]
        stretch = 1 + source_redshift(converted)
        error = converted.get(ERROR)
        for own, mass, tidal in STARS:
            size = converted.get(own)
            if size is None:
                size = converted.get(COMMON)
            if size is None:
                if tidal not in converted:
                    check_tides(parameters)
                continue
            if tidal not in converted:
                added.append(tidal)
            converted[tidal] = _tidal(self.relation, converted[mass] / stretch, size, error)
        return converted, added


def _undo_rounding(given: Mapping[str, Any], converted: dict[str, Any]) -> None:
    """Put back the given Lambdas, which bilby has rebuilt from a Lambda-tilde that fits them.

    Waveforms of a black hole and a neutron star refuse a Lambda_1 that is not exactly 0.
    """
    if "lambda_1" in given and "lambda_2" in given:
        own = given["lambda_1"], given["lambda_2"]
        tilde = binary.lambda_tilde(converted["mass_1"], converted["mass_2"], *own)
        if np.all(abs(tilde - given["lambda_tilde"]) <= 1e-4 * abs(tilde)):
            converted["lambda_1"], converted["lambda_2"] = own
            return
    for name in ("lambda_1", "lambda_2"):
        if name in converted:
            is_zero = abs(converted[name]) <= ZERO_LAMBDA
            converted[name] = np.where(is_zero, 0.0, converted[name])[()]


def samples_radius(names: Collection[str]) -> bool:
    """Tell whether any of these parameters is a sampled radius."""
    return not RADII.isdisjoint(names)


def check_tides(names: Collection[str]) -> None:
    """Refuse parameters that leave a star without tides."""
    if samples_radius(names):
        for own, _, tidal in STARS:
            if not (COMMON in names or own in names or tidal in names):
                raise GwradiusError(
                    f"One star has a sampled radius, and the other has neither {own} nor "
                    f"{tidal}. Add a prior on {own}, or {tidal} = 0 for a black hole."
                )
    elif STOCK_TIDES.isdisjoint(names):
        found = ", ".join(name for name in names if "radius" in name.lower())
        raise GwradiusError(
            f"No parameter sets the tides{f' (not {found})' if found else ''}, so both Lambdas "
            f"would be 0. Sample {COMMON}, or {STARS[0][0]} and {STARS[1][0]}, or lambda_1 and "
            "lambda_2; for black holes, fix lambda_1 = lambda_2 = 0."
        )


@lru_cache(maxsize=64)
def _inverse(relation: Relation, steps: int) -> Inverse:
    """Invert the relation, shifted by ``steps * _ERROR_STEP`` standard deviations of its error."""

    def formula(mass: Array, tidal: Array) -> Any:
        offset = relation.error.star.log_offset(mass, tidal, steps * _ERROR_STEP)
        return relation({"mass": mass, "lambda": tidal}) * np.exp(offset)

    return Inverse(formula)


def _tidal(relation: Relation, mass: Any, size: Any, error: Any) -> Any:
    """Give the Lambda of one star or of many. ln(Lambda) is interpolated in the error."""
    if isinstance(mass, float) and isinstance(size, float | int) and mass > 0 and size > 0:
        point = math.log(mass), math.log(size / mass)
        value = math.nan
        if error is None:
            value = inverse_of(relation).estimate(*point)
        elif isinstance(error, float | int) and abs(steps := error / _ERROR_STEP) < _MOST_STEPS:
            whole = math.floor(steps)
            value = _inverse(relation, whole).estimate(*point)
            value += (steps - whole) * (_inverse(relation, whole + 1).estimate(*point) - value)
        if value == value:
            return math.exp(value)
    mass, size = in_unit(mass, "Msun", "A mass"), in_unit(size, "km", "A sampled radius")
    with np.errstate(all="ignore"):
        return _tidals(relation, mass, size, error)


def _tidals(relation: Relation, mass: Any, size: Any, error: Any) -> Any:
    given = np.broadcast_arrays(mass, size, 0.0 if error is None else error / _ERROR_STEP)
    mass, size, steps = (np.asarray(values, dtype=float).ravel() for values in given)
    if error is None:
        value = _log_tidal(inverse_of(relation), mass, size)
    else:
        value = np.full(len(mass), np.nan)
        wholes = np.floor(steps).clip(-_MOST_STEPS, _MOST_STEPS - 1)
        for whole in map(int, np.unique(wholes[np.isfinite(wholes)])):
            rows = wholes == whole
            below, above = (
                _log_tidal(_inverse(relation, n), mass[rows], size[rows])
                for n in (whole, whole + 1)
            )
            value[rows] = below + (steps[rows] - whole) * (above - below)
    # Samplers try the likelihood outside the constraints too, where it must not fail.
    # Lambda has all but reached 0 where a relation ends, so a more compact body gets 0.
    collapsed = np.isnan(value) & (SOLAR_MASS_KM * mass > _COMPACT * size)
    return np.where(collapsed, 0.0, np.exp(value)).reshape(given[0].shape)[()]


def _log_tidal(inverse: Inverse, mass: Array, size: Array) -> Array:
    value = inverse.estimates(np.log(mass), np.log(size / mass))
    missed = np.isnan(value)
    value[missed] = np.log(inverse.solve(mass[missed], size[missed]))
    return value
