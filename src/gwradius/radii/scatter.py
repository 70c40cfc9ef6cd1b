"""How far true radii lie from a relation: a normal law for ln(R_true / R_relation)."""

import math
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

NORMAL_95 = 1.6448536269514722
"""Half-width of the central 90% interval of a standard normal."""

_BLOCK = 1 << 13  # Values at a time: the temporaries then stay in the processor's cache.

Span = tuple[float, float]


@dataclass(frozen=True)
class Scatter:
    """Mean and standard deviation of ln(R_true / R_relation).

    The mean is a polynomial in x = ln Lambda and y = ln(M / M_sun). Beyond the spans on which it
    was calibrated, it keeps its value at the edge.
    """

    bias: tuple[float, ...]
    """Coefficients of 1, x, x^2, x^3, x^4, y and x y."""
    width: float
    """The standard deviation."""
    mass_span: Span
    tidal_span: Span
    bias_span: Span
    """Limits of the mean, for corners of the two spans that no calibration star reached."""

    @property
    def half_width(self) -> float:
        """Half the width of the 90% interval, as a fraction of the radius."""
        return math.sinh(NORMAL_95 * self.width)

    def log_offset(self, mass: Any, tidal: Any, normal: Any) -> Any:
        """Give ln(R_true / R_relation) for a standard normal deviate.

        Parameters
        ----------
        mass, tidal, normal : float or array
            Solar masses, Lambda and the deviate. They broadcast; NaN in any gives NaN.
        """
        if isinstance(mass, float) and isinstance(tidal, float) and isinstance(normal, float):
            return self._offset(mass, tidal, normal, math.log, _clip)
        with np.nditer(
            [mass, tidal, normal, None],
            ["external_loop", "buffered", "zerosize_ok"],
            [["readonly"], ["readonly"], ["readonly"], ["writeonly", "allocate"]],
            op_dtypes=[np.float64] * 4,
            buffersize=_BLOCK,
        ) as blocks:
            for masses, tidals, normals, out in blocks:
                out[...] = self._offset(masses, tidals, normals, np.log, np.ndarray.clip)
            return blocks.operands[3][()]

    def _offset(self, mass: Any, tidal: Any, normal: Any, log: Any, clip: Any) -> Any:
        x, y, b = log(clip(tidal, *self.tidal_span)), log(clip(mass, *self.mass_span)), self.bias
        mean = b[0] + b[5] * y + x * (b[1] + b[6] * y + x * (b[2] + x * (b[3] + x * b[4])))
        return clip(mean, *self.bias_span) + self.width * normal


def _clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


@dataclass(frozen=True)
class RadiusError:
    """The error model of a radius relation."""

    star: Scatter
    """For one star."""
    common: Scatter
    """For the relation at M = 2^(1/5) chirp mass and Lambda-tilde, against the radius at that M."""
    correlation: float
    """Between the deviates of a binary's two stars, which have one equation of state."""

    @classmethod
    def from_dict(cls, data: object) -> "RadiusError":
        """Read an error model from JSON data. Raises ValueError unless every value is possible."""
        try:
            error = msgspec.convert(data, cls)
        except msgspec.ValidationError as fault:
            raise ValueError(f"the error model is malformed: {fault}") from None
        if not -1 <= error.correlation <= 1:
            raise ValueError("the correlation is not between -1 and 1")
        if not (_is_possible(error.star) and _is_possible(error.common)):
            raise ValueError("the error model is out of bounds")
        return error


def _is_possible(scatter: Scatter) -> bool:
    return (
        len(scatter.bias) == 7
        and all(abs(term) < 1e6 for term in scatter.bias)
        and 0 <= scatter.width < 1
        and -1 < scatter.bias_span[0] <= scatter.bias_span[1] < 1
        and all(0 < low <= high < math.inf for low, high in (scatter.mass_span, scatter.tidal_span))
    )
