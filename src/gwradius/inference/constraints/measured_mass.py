"""A measured disk or ejecta mass: a Gaussian, a limit or samples, as a likelihood of the mass."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from gwradius._support.checks import in_unit
from gwradius._support.types import Array
from gwradius.errors import GwradiusError, naming, option
from gwradius.inference.likelihood.nodes import distinct_samples, spread
from gwradius.io.light_curves import read_mass_samples
from gwradius.stats.intervals import quantiles

_STEP = 1e-4
_MASSES = _STEP * np.arange(15_001)
_SIGNS = {"above": 1, "below": -1}


@dataclass(frozen=True, eq=False)
class MeasuredMass:
    """The likelihood of a mass, in solar masses."""

    text: str
    """What was measured, in words."""
    integral: Array
    """The integral of the likelihood from zero to each mass of the grid."""
    note: str = ""

    def mean(self, low: Array, high: Array) -> Array:
        """Give the mean likelihood of the masses from `low` to `high`."""
        high = np.maximum(high, low + _STEP)
        start, end = (np.interp(mass, _MASSES, self.integral) for mass in (low, high))
        return np.asarray((end - start) / (high - low))

    def draw(self, low: Array, high: Array, rng: np.random.Generator) -> Array:
        """Draw masses from `low` to `high`, in proportion to their likelihood."""
        start, end = (np.interp(mass, _MASSES, self.integral) for mass in (low, high))
        place = start + (end - start) * rng.random(len(low))
        return np.clip(np.interp(place, self.integral, _MASSES), low, high)


UNMEASURED = MeasuredMass("", _MASSES)


def measured_mass(keyword: str, given: Any, columns: Any = None) -> MeasuredMass:
    """Read ``(mass, error)``, ``("above" or "below", mass, error)``, or a table of samples."""
    what = keyword.replace("_", " ")
    is_table = hasattr(given, "keys") or (isinstance(given, np.ndarray) and given.shape != (2,))
    if is_table or isinstance(given, str | os.PathLike):
        return _of_samples(keyword, given, columns)
    side, mass, error = _numbers(keyword, given)
    if side is None:
        integral = ndtr((_MASSES - mass) / error)
        return MeasuredMass(f"{what} {mass:g} +- {error:g} Msun", integral - integral[0])
    likelihood = ndtr(_SIGNS[side] * (_MASSES[1:] - _STEP / 2 - mass) / max(error, 1e-12))
    text = f"{what} {side} {mass:g} +- {error:g} Msun"
    return MeasuredMass(text, np.append(0, np.cumsum(likelihood) * _STEP))


def _numbers(keyword: str, given: Any) -> tuple[str | None, float, float]:
    try:
        side, *pair = given if given[0] in tuple(_SIGNS) else (None, *given)
        mass, error = (float(in_unit(x, "Msun", option(keyword))) for x in pair)
    except (TypeError, ValueError, IndexError):
        side, mass, error = None, np.nan, np.nan
    is_sharp_limit = side is not None and error == 0 and mass >= _STEP
    if not (0 <= mass < 1 and (0 < error < 1 or is_sharp_limit)):
        raise GwradiusError(
            "A kilonova takes a mass below 1 solar mass with its positive 1-sigma error, as in "
            f"{option(keyword, (0.05, 0.01))}, a limit, as in "
            f"{option(keyword, ('below', 0.05, 0.01))}, or a file of samples. It was given "
            f"{given!r:.80}."
        )
    return side, mass, error


def _of_samples(keyword: str, source: Any, columns: Any) -> MeasuredMass:
    """Smooth the samples with a Gaussian of Silverman's width, reflected at zero."""
    from scipy.ndimage import gaussian_filter1d

    is_array = isinstance(source, np.ndarray) and source.ndim == 1 and not source.dtype.names
    with naming(option(keyword)):
        mass, weights, flat_in = read_mass_samples(
            {keyword: source} if is_array else source, keyword, columns
        )
        size = distinct_samples(mass, weights)
    weights = weights / weights.sum()
    low, median, high = quantiles(mass, [0.25, 0.5, 0.75], weights)
    width = 0.9 * min(spread(mass, weights), (high - low) / 1.349) * size**-0.2
    counts = np.histogram(mass, _MASSES, weights=weights)[0]
    smooth = gaussian_filter1d(counts, max(width / _STEP, 1))
    what = keyword.replace("_", " ")
    note = f"The samples of the {what} are taken to have had a prior flat in {flat_in}."
    text = f"{what} from samples around {median:.3g} Msun"
    return MeasuredMass(text, np.append(0, np.cumsum(smooth)), note)
