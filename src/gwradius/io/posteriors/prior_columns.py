"""A run's prior on the tides as constant columns, so that a table keeps it without its sidecar.

Each argument of each prior is one column, such as ``prior__lambda_1__HalfGaussian__sigma``. The
usual flat prior needs none, since the samples themselves show it.
"""

import re
from collections.abc import Mapping

import numpy as np

from gwradius._support.types import Column
from gwradius.columns import LAMBDAS
from gwradius.io.files.table import numbers
from gwradius.record import Prior, SamplingPrior
from gwradius.sampling.prior import USUAL_LAMBDA_LIMIT

_ARGUMENTS = ("minimum", "maximum", "peak", "mode", "alpha", "mu", "sigma")
_OPEN_ENDED = "prior__open_ended"
_NAME = re.compile(rf"prior__(\w+)__(\w+)__({'|'.join(_ARGUMENTS)})")


def is_prior_column(name: str) -> bool:
    """Tell whether a column is one of those that `prior_values` names."""
    return name == _OPEN_ENDED or bool(_NAME.fullmatch(name))


def prior_values(prior: SamplingPrior | None) -> dict[str, float]:
    """Give the value of each column. A tabulated prior does not fit into columns, and gets none."""
    if prior is None or prior.tied or prior.source not in ("stored", "stated"):
        return {}
    if prior.source == "stored" and all(_is_usual(*item) for item in prior.priors.items()):
        return {}
    if any(each.kind == "Interped" for each in prior.priors.values()):
        return {}
    values = {
        f"prior__{name}__{each.kind}__{argument}": float(value)
        for name, each in prior.priors.items()
        for argument, value in each.arguments.items()
        if argument in _ARGUMENTS and value is not None
    }
    if prior.open_ended:
        values[_OPEN_ENDED] = 1.0
    return values


def _is_usual(name: str, prior: Prior) -> bool:
    if name not in LAMBDAS:
        return False
    if prior.kind != "Uniform":
        return prior.fixed_value is not None
    low, high = (float(prior.arguments[end]) for end in ("minimum", "maximum"))
    return low == 0 and high >= USUAL_LAMBDA_LIMIT


def prior_in(columns: Mapping[str, Column]) -> SamplingPrior | None:
    """Read the prior back; None if there are no such columns, or if they differ between rows."""
    priors: dict[str, Prior] = {}
    for match in filter(None, map(_NAME.fullmatch, columns)):
        values = np.unique(numbers(columns, match[0]))
        if len(values) != 1 or np.isnan(values[0]):
            return None
        name, kind, argument = match.groups()
        priors.setdefault(name, Prior(kind, {})).arguments[argument] = float(values[0])
    return SamplingPrior("stated", priors, open_ended=_OPEN_ENDED in columns) if priors else None
