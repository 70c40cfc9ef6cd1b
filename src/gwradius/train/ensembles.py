"""Which formulae make up a default ensemble."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gwradius.columns import ENSEMBLES
from gwradius.fit import Fit
from gwradius.remnant.catalog import (
    CHI2_REFIT,
    PUBLISHED,
    HeldOut,
    RemnantCalibration,
    StoredEnsemble,
)
from gwradius.remnant.ensemble import SimulationScatter
from gwradius.remnant.formula import formula_of
from gwradius.remnant.simulations import Simulations, calibrate, calibrate_ensemble, held_out, refit
from gwradius.vetting import domain_values, vet

NEAR_COPY = 0.95
"""The correlation, over the physical domain, from which two formulae count as one."""


def near_copies(first: Fit[Any], second: Fit[Any]) -> bool:
    """Tell whether two formulae read the same measure of the stars' size, and move together."""
    shared = set(first.inputs) & set(second.inputs) - {"mass_light", "mass_heavy", "mass_ratio"}
    if not shared:
        return False
    return bool(np.corrcoef(domain_values(first), domain_values(second))[0, 1] > NEAR_COPY)


def select(fits: Iterable[Fit[Any]]) -> dict[str, str]:
    """Map each formula that passes vetting to the member that represents it, perhaps itself.

    The first of several near-copies represents them all, so that they cannot outvote the other
    members. If there are no others, all the near-copies are members.
    """
    passed = [fit for fit in fits if vet(fit).passed]
    members: list[Fit[Any]] = []
    standing = {}
    for fit in passed:
        original = next((member for member in members if near_copies(member, fit)), fit)
        standing[fit.name] = original.name
        if original is fit:
            members.append(fit)
    return standing if len(members) > 1 else {name: name for name in standing}


_SPANNED = ("compactness_light", "mass_ratio", "lambda_tilde")


def count_held_out(fits: Sequence[Fit[Any]], simulations: Simulations) -> HeldOut | None:
    """Count the runs that `held_out` finds inside the interval; None if it cannot tell."""
    inside = held_out(fits, simulations)
    return None if inside is None else HeldOut(int(inside.sum()), len(inside))


def rebuild(simulations: Simulations) -> RemnantCalibration:
    """Compute the content of ``data/remnant.json``: our refit, all scatter and the ensembles.

    Formulae that the table cannot calibrate at all are left out.
    """
    ours = refit(CHI2_REFIT, simulations, measure="chi2")
    fits = (*PUBLISHED, replace(ours, name=CHI2_REFIT.name))
    scatter: dict[str, SimulationScatter] = {}
    ensembles = {}
    for quantity in ENSEMBLES:
        runs = simulations.having(quantity)
        usable = [f for f in fits if f.quantity == quantity and runs.having(quantity, f.inputs)]
        original = select(usable)
        if not original:
            continue
        scatter |= {fit.name: calibrate(fit, runs) for fit in usable}
        members = [fit for fit in usable if original.get(fit.name) == fit.name]
        ensembles[quantity] = StoredEnsemble(
            members=tuple(fit.name for fit in members),
            near_copies={name: first for name, first in original.items() if name != first},
            scale=calibrate_ensemble(members, runs).scale,
            span=runs.span(_SPANNED),
            held_out=count_held_out(members, runs),
        )
    return RemnantCalibration(
        chi2_coefficients=formula_of(ours).values, scatter=scatter, ensembles=ensembles
    )
