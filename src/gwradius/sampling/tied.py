"""Whether a run tied its two Lambdas together, so that they are not independent parameters."""

from collections.abc import Iterable, Mapping

import numpy as np

from gwradius.radii.stars import Binary
from gwradius.record import Prior

SAMPLED_RADIUS = "sampled_radius"
"""Begins the name of every parameter of a run that samples in radius."""

_EOS = "an equation of state was sampled"
_BINARY_LOVE = "they follow a binary Love relation"
_PREFIXES = {
    "eos_": _EOS,
    "sdgamma": _EOS,
    "spectral_decomposition_gamma": _EOS,
    "logp1": _EOS,
    "log_pressure": _EOS,
    "binary_love": _BINARY_LOVE,
    "bluni": _BINARY_LOVE,
    "lambdasym": "they follow from one symmetric Lambda",
    "common_radius": "a common radius was imposed",
    SAMPLED_RADIUS: "radii were sampled, and the Lambdas derived from them",
}
_FEWEST_ROWS = 50
_MOST_ROWS = 5000
_WIDEST_SCATTER = 1.0
"""Between the quartiles of ln(Lambda_2 / Lambda_1). One Lambda flat from 0 gives 1.1 by itself."""


def why_tied(priors: Mapping[str, Prior], columns: Iterable[str], pair: Binary) -> str | None:
    """Give the reason why the Lambdas are tied, as a clause; None if nothing ties them."""
    stored = {name for name, prior in priors.items() if prior.kind != "Constraint"}
    if "lambda_tilde" in stored:
        if "delta_lambda_tilde" in stored:
            return None
        return "only Lambda-tilde was sampled, and bilby set Lambda_2 = Lambda_1 / q^5"
    if {"lambda_1", "lambda_2"} <= stored:
        return None
    names = {name.lower() for name in (*stored, *columns)}
    for prefix, reason in _PREFIXES.items():
        if any(name.startswith(prefix) for name in names):
            return reason
    if "lambda_1" in stored and priors["lambda_1"].fixed_value is None:
        return "only Lambda_1 was sampled, and bilby set Lambda_2 = Lambda_1 / q^5"
    if "lambda_symmetric" in stored:
        return None if "lambda_antisymmetric" in stored else _BINARY_LOVE
    if _ratio_follows_masses(pair):
        return "their ratio follows the mass ratio, as under one equation of state"
    return None


@np.errstate(all="ignore")
def _ratio_follows_masses(pair: Binary) -> bool:
    """Tell whether Lambda_2 / Lambda_1 is near q^-n with n of 3 to 12, as under one EOS."""
    pair = pair.select(slice(None, None, len(pair.mass_1) // _MOST_ROWS + 1))
    if pair.lambda_1 is None or pair.lambda_2 is None:
        return False
    x, y = np.log(pair.mass_1 / pair.mass_2), np.log(pair.lambda_2 / pair.lambda_1)
    x, y = (values[np.isfinite(y / x)] for values in (x, y))
    power = y / x
    if len(power) < _FEWEST_ROWS or np.mean((power > 3) & (power < 12)) <= 0.8:
        return False
    # At very unequal masses that range is wide enough to hold independent Lambdas too.
    return bool(np.ptp(np.quantile(y - np.median(power) * x, [0.25, 0.75])) < _WIDEST_SCATTER)
