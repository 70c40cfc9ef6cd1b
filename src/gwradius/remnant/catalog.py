"""Every remnant formula with its scatter, and the default ensembles."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

import msgspec

from gwradius._support.documents import typed
from gwradius._support.paths import DATA
from gwradius.columns import ENSEMBLES
from gwradius.errors import GwradiusError
from gwradius.fit import Fit
from gwradius.remnant import nsbh
from gwradius.remnant.collapse import COLLAPSE, THRESHOLDS, bauswein2013
from gwradius.remnant.disks import DISKS, foucart2025
from gwradius.remnant.ejecta import EJECTA
from gwradius.remnant.ensemble import Ensemble, Model, SimulationScatter, member_column
from gwradius.remnant.formula import formula_of

CALIBRATION = DATA / "remnant.json"
"""Written by ``gwradius disk-fit --scatter`` from the table of Nedora et al. (2022)."""

PUBLISHED = (*DISKS, *EJECTA)

CHI2_REFIT = replace(foucart2025, name="gwradius_chi2")
"""Foucart describes this refit but prints no coefficients. The calibration holds ours."""


class HeldOut(msgspec.Struct, frozen=True):
    """How many runs the 90% interval holds when their EOS is left out of the calibration."""

    inside: int
    runs: int


class StoredEnsemble(msgspec.Struct, frozen=True):
    """The default ensemble of one quantity."""

    members: tuple[str, ...]
    near_copies: dict[str, str]
    """For each other formula that passes vetting, the member that it nearly equals."""
    scale: float
    span: dict[str, tuple[float, float]]
    """The range of the simulations."""
    held_out: HeldOut | None


class RemnantCalibration(msgspec.Struct, frozen=True, kw_only=True):
    """All that is computed from a table of simulations."""

    format: str = "gwradius-remnant-calibration"
    version: int = 1
    chi2_coefficients: tuple[float, ...]
    scatter: dict[str, SimulationScatter]
    ensembles: dict[str, StoredEnsemble]


@cache
def calibration() -> RemnantCalibration:
    """Read the shipped calibration."""
    data = msgspec.json.decode(CALIBRATION.read_bytes())
    return typed(data, RemnantCalibration, "remnant calibration", newest=1)


@cache
def _models() -> dict[str, Model]:
    stored = calibration()
    ours = formula_of(CHI2_REFIT).with_values(stored.chi2_coefficients)
    return {
        # Where no range is published, that of the simulations behind the scatter is used.
        fit.name: replace(
            fit,
            ranges=fit.ranges or stored.ensembles[fit.quantity].span,
            error=stored.scatter[fit.name],
        )
        for fit in (*DISKS, replace(CHI2_REFIT, function=ours), *EJECTA)
    }


def all_models() -> tuple[Fit[Any], ...]:
    """List every remnant formula, rejected ones included."""
    with_a_hole = (fit for members in nsbh.MEMBERS.values() for fit in members)
    return (*_models().values(), *with_a_hole, *THRESHOLDS, bauswein2013)


def disk_models() -> dict[str, Model]:
    """Give the disk formulae for two neutron stars, by name."""
    return {name: fit for name, fit in _models().items() if fit.quantity == "disk_mass"}


def get_disk_model(name: str) -> Model:
    """Find the disk formula with this name."""
    if (model := disk_models().get(name.strip().lower())) is None:
        raise GwradiusError(
            f"No disk model is called {name!r}. Use one of {', '.join(disk_models())}."
        )
    return model


def default_ensemble(quantity: str) -> Ensemble:
    """Give the formulae that pass vetting, with only the first of each set of near-copies."""
    stored = calibration().ensembles[quantity]
    return Ensemble(tuple(_models()[name] for name in stored.members), stored.scale)


def is_remnant_column(name: str) -> bool:
    """Tell whether the remnant step could have added a column of this name."""
    return (
        name in ("disk_flags", COLLAPSE, *nsbh.COLUMNS)
        or name.removesuffix("_spread") in ENSEMBLES
        or any(name == member_column(fit.quantity, fit.name) for fit in (*PUBLISHED, CHI2_REFIT))
        or re.fullmatch(r"disk_mass_\w*_file_[0-9a-f]{8}", name) is not None
    )
