"""Training a radius relation: split the curves, search, calibrate and score."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gwradius._support.workers import Progress, silent
from gwradius.constants import DEFAULT_RELATION
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.radii.catalog import shipped_formula
from gwradius.tov.bank import TRAINING, VALIDATION, Bank
from gwradius.train.banks import by_family, calibration_families, marked_as_in_paper
from gwradius.train.calibration import calibrate, coverage
from gwradius.train.scores import flexible_fit, score
from gwradius.train.search import Options, Trained, search
from gwradius.train.tasks import held_out, radius_task

HELD_OUT = 0.25
_FEWEST_CURVES = 4
_FEWEST_STARS = 40
_LOW_COVERAGE, _USELESS_COVERAGE = 0.8, 0.5


def joined(banks: Sequence[Bank]) -> Bank:
    """Join several banks. Their splits are kept only if each has one, so that all are used."""
    bank = Bank.concatenate(banks)
    marked = all(part.split.any() for part in banks)
    return bank if marked else replace(bank, split=np.zeros_like(bank.split))


def split(bank: Bank, seed: int) -> tuple[Bank, Bank]:
    """Split the curves into training and validation sets, as marked or else at random."""
    if len(bank) < _FEWEST_CURVES or len(bank.mass) < _FEWEST_STARS:
        raise GwradiusError(
            f"Found {len(bank.mass)} stars on {len(bank)} curves; training holds whole curves "
            f"out, and needs {_FEWEST_STARS} on {_FEWEST_CURVES}. Add curves, or give no DATA."
        )
    if np.any(bank.split == TRAINING) and np.any(bank.split == VALIDATION):
        return bank.select(bank.split == TRAINING), bank.select(bank.split == VALIDATION)
    held = held_out(np.arange(len(bank)), HELD_OUT, seed)
    return bank.select(~held), bank.select(held)


def train_relation(
    bank: Bank, options: Options, *, source: Any = None, progress: Progress = silent
) -> Trained:
    """Find a radius relation.

    `source` is JSON data that says where the bank came from. The error model is calibrated on the
    project's own families, so that it holds beyond the training data, unless
    ``options.own_scatter``.
    """
    bank = marked_as_in_paper(bank, options.seed) if options.paper else bank
    training, validation = split(bank, options.seed)
    task = radius_task(training, paper=options.paper, max_nodes=options.max_nodes)
    found = search(task, options, observations=len(training), progress=progress)

    families = (
        by_family(training)
        if options.own_scatter
        else calibration_families(jobs=options.jobs, progress=progress)
    )
    fit = replace(found.fit, error=calibrate(found.fit, families))
    _check_coverage(coverage(fit, {"all": bank})[0].star.fraction, options)
    covered = coverage(fit, {"validation": validation})[0]
    scores = {
        "training": score(fit.function, training),
        "validation": score(fit.function, validation),
        "flexible_fit": score(flexible_fit(training), validation),
        DEFAULT_RELATION: score(shipped_formula(DEFAULT_RELATION).function, validation),
    }
    inside = {"star": covered.star.fraction, "common": covered.common.fraction}
    return Trained(
        found, fit.error, scores, inside, {"source": source, "scatter_from": list(families)}
    )


def _check_coverage(inside: float, options: Options) -> None:
    own_scatter = option("own_scatter", True)
    doubt = (
        f"The error model, calibrated on ordinary neutron stars, holds {inside:.0%} of these stars "
        f"in its 90% interval. Pass {own_scatter} to calibrate on them alone."
    )
    if options.own_scatter:
        doubt = f"With {own_scatter}, the error bars hold only for stars like the training data."
    elif inside < _USELESS_COVERAGE:
        raise GwradiusError(doubt)
    if options.own_scatter or inside < _LOW_COVERAGE:
        warnings.warn(doubt, GwradiusWarning, stacklevel=3)
