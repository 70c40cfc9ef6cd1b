"""Setting single equations of state against each other: named ones, and the user's own set."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gwradius._support.types import Column
from gwradius.inference.banks import EosModel
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.sampler import Run
from gwradius.io.eos_tables import eos_curve, eos_names
from gwradius.record import BayesFactor, Rank
from gwradius.tov.bank import Bank
from gwradius.tov.curve import Curve

_LIMIT = 3.0
"""Finding no sample where this many are expected has a chance of 5%."""
_RANKS_SHOWN = 10


def named_curves(sources: Any, columns: Any = None, units: Any = None) -> list[Curve]:
    """Solve or read the curves of ``named_eos``. Only a user's own keep their notes."""
    is_one = isinstance(sources, str | os.PathLike | Curve) or hasattr(sources, "keys")
    installed, curves = {name.upper() for name in eos_names()}, {}
    for source in [sources] if is_one else sources or ():
        key = os.fspath(source) if isinstance(source, str | os.PathLike) else id(source)
        if str(key).upper() in installed:
            curves[key] = replace(eos_curve(source), notes=())
        else:
            curves[key] = eos_curve(source, columns=columns, units=units, prefix="eos_")
    return list(curves.values())


def applies_to_stars(constraint: Constraint) -> bool:
    """Tell whether a constraint can judge a curve that comes with no matter and no parameters."""
    return not (constraint.uses_matter or constraint.parameters)


def bayes_factors(
    curves: Sequence[Curve], constraints: Sequence[Constraint]
) -> tuple[BayesFactor, ...]:
    """Give ln B of each curve against the best one, with its sampling error, best first.

    Where less than one sample lies on a curve, the samples only bound its likelihood: the entry
    is then an upper limit. If that holds for every curve, there is no factor to give.
    """
    usable = list(filter(applies_to_stars, constraints))
    if not (curves and usable):
        return ()
    bank = Bank.from_curves(curves)
    total, errors = np.zeros(len(bank)), [np.zeros((len(bank), 0))]
    limit = np.zeros(len(bank), dtype=bool)
    for constraint in usable:
        term = constraint.log_likelihood(bank)
        if measurement := constraint.measurement:
            one_sample = -np.log(measurement.surface.size)
            empty = term < one_sample
            term[empty] = one_sample + np.log(_LIMIT)
            limit |= empty
            errors.append(np.where(empty[:, None], 0, measurement.errors(bank.star_table)))
        total += term

    order = np.lexsort((-total, limit))
    best = order[0]
    error = np.linalg.norm(np.hstack(errors) - np.hstack(errors)[best], axis=1)
    is_known = np.isfinite(total) & ~limit[best]
    return tuple(
        BayesFactor(
            eos=curves[i].name,
            radius_1p4=_number(bank.radius_1p4[i]),
            max_mass=float(bank.max_mass[i]),
            ln_bayes_factor=float(total[i] - total[best]) if is_known[i] else None,
            error=None if limit[i] else float(error[i]),
            upper_limit=bool(limit[i]),
            notes=curves[i].notes,
        )
        for i in order
    )


def _number(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def ranking(model: EosModel, run: Run) -> dict[str, Column]:
    """List every curve of a user's set, the most probable first.

    If the constraints have parameters, a curve's probability is the part of the samples on it.
    """
    bank, weights, log_likelihood = model.bank, run.weights, run.points.log_likelihood
    prior = np.ones(len(bank)) if bank.weights is None else bank.weights
    if run.points.unit.shape[1] > model.dimensions:
        weights = np.bincount(model.places(run.points.unit), weights, len(bank)).astype(float)
        with np.errstate(divide="ignore"):
            log_likelihood = np.log(weights / np.where(prior > 0, prior, 1))
    columns: dict[str, Any] = {
        "eos": np.arange(len(bank)).astype(str) if bank.names is None else bank.names,
        "probability": weights,
        "prior_probability": prior / prior.sum(),
        "ln_bayes_factor": log_likelihood - log_likelihood[prior > 0].max(),
        "radius_1p4": bank.radius_1p4,
        "lambda_1p4": bank.lambda_1p4,
        "max_mass": bank.max_mass,
    }
    order = np.lexsort((-log_likelihood, -weights))
    return {name: values[order] for name, values in columns.items()}


def top_ranks(table: dict[str, Column]) -> tuple[Rank, ...]:
    """Give the first rows of a `ranking`, as a record keeps them."""
    return tuple(
        Rank(
            str(table["eos"][row]),
            float(table["probability"][row]),
            _number(table["ln_bayes_factor"][row]),
            _number(table["radius_1p4"][row]),
            float(table["max_mass"][row]),
        )
        for row in range(min(len(table["eos"]), _RANKS_SHOWN))
    )
