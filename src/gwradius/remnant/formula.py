"""What the remnant formulae are made of: named coefficients, named variables and shared terms.

Masses are gravitational masses in Msun. ``light`` and ``heavy`` tell two stars apart, since the
disk literature calls the lighter one 1, and bilby the heavier. C = G m / (R c^2) is the
compactness, and [z] stands for max(z, 0).
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gwradius._support.types import Array
from gwradius.fit import Citation, Fit

Variables = dict[str, Array]
Form = Callable[..., Any]
"""A function of a formula's inputs, by position, and of its coefficients, by name."""


@dataclass(frozen=True, eq=False)
class BoundForm:
    """A form with values for its coefficients, which is called on the inputs alone."""

    form: Form
    coefficients: Mapping[str, float]
    """Files store these by position, so their order never changes."""

    def __call__(self, *inputs: Array) -> Any:
        return self.form(*map(np.asarray, inputs), **self.coefficients)

    @property
    def values(self) -> tuple[float, ...]:
        """The coefficients in their order."""
        return tuple(self.coefficients.values())

    def with_values(self, values: Iterable[float]) -> "BoundForm":
        """Give the same form with other coefficients, in the same order."""
        return BoundForm(self.form, dict(zip(self.coefficients, values, strict=True)))


def published(
    name: str,
    quantity: str,
    citation: Citation,
    form: Form,
    *,
    inputs: tuple[str, ...],
    coefficients: Mapping[str, float],
    ranges: Mapping[str, tuple[float, float]] | None = None,
) -> Fit[Any]:
    """Make the `Fit` of a paper's formula, with its coefficients as printed."""
    return Fit(name, quantity, BoundForm(form, coefficients), inputs, citation, ranges or {}, None)


def formula_of(fit: Fit[Any]) -> BoundForm:
    """Give the form and coefficients of a shipped or refitted model."""
    assert isinstance(fit.function, BoundForm)
    return fit.function


def bns_variables(
    mass_light: Array,
    mass_heavy: Array,
    compactness_light: Array,
    compactness_heavy: Array,
    lambda_tilde: Array,
    threshold: Array,
) -> Variables:
    """Name the variables of two neutron stars. ``mass_ratio`` is light over heavy."""
    return {
        "mass_light": mass_light,
        "mass_heavy": mass_heavy,
        "mass_ratio": mass_light / mass_heavy,
        "compactness_light": compactness_light,
        "compactness_heavy": compactness_heavy,
        "lambda_tilde": lambda_tilde,
        "mass_over_threshold": (mass_light + mass_heavy) / threshold,
    }


def nsbh_variables(mass_bh: Array, mass_ns: Array, compactness: Array, spin: Array) -> Variables:
    """Name the variables of a black hole, with aligned `spin`, and a neutron star."""
    return {
        "mass_ns": mass_ns,
        "bh_over_ns": mass_bh / mass_ns,
        "compactness_ns": compactness,
        "spin_bh": spin,
    }


def baryon_mass(mass: Array, compactness: Array) -> Array:
    """Give m* = m (1 + 0.6 C / (1 - 0.5 C)), after Lattimer & Prakash (2001)."""
    return mass * (1 + 0.6 * compactness / (1 - 0.5 * compactness))


def isco_radius(spin: Array) -> Array:
    """Give the innermost stable circular orbit of a Kerr black hole, in units of its mass."""
    z1 = 1 + np.cbrt(1 - spin * spin) * (np.cbrt(1 + spin) + np.cbrt(1 - spin))
    z2 = np.sqrt(3 * spin * spin + z1 * z1)
    return np.asarray(3 + z2 - np.sign(spin) * np.sqrt(np.abs((3 - z1) * (3 + z1 + 2 * z2))))


def exp10(exponent: Array) -> Array:
    """Give 10^x, several times faster than the power operator."""
    return np.exp(2.302585092994046 * exponent)


def positive_power(base: Array, exponent: float) -> Array:
    """Give [base]^exponent. The power is slow on zeros, so it never sees one."""
    return np.where(base <= 0, 0.0, np.maximum(base, 1e-30) ** exponent)
