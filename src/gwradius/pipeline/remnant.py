"""The remnant step of the pipeline: checking its settings, and adding its columns."""

import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gwradius._support.paths import name_or_file
from gwradius._support.types import Array, Column
from gwradius.columns import ENSEMBLES, our_name
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.fit import Fit
from gwradius.posterior import Posterior
from gwradius.radii.stars import Stars
from gwradius.record import RemnantRecord, Settings
from gwradius.remnant import nsbh
from gwradius.remnant.catalog import default_ensemble, disk_models, get_disk_model
from gwradius.remnant.collapse import COLLAPSE, MAX_MASS_PRIOR, THRESHOLDS
from gwradius.remnant.ensemble import Ensemble, Model, member_column
from gwradius.remnant.outcome import Plan, remnant

if TYPE_CHECKING:
    from gwradius.vetting import Verdict


def remnant_columns(
    stars: Stars,
    settings: Settings,
    rng: "np.random.Generator | None",
    *,
    max_mass: Array | None = None,
    curve_radii: tuple[Array, Array] | None = None,
) -> dict[str, Column]:
    """Compute the disk and ejecta columns; see `gwradius.remnant.outcome.remnant`."""
    plan = _plan(settings)
    return remnant(stars, plan, rng, max_mass, curve_radii) if plan.ensembles else {}


def remnant_record(settings: Settings, *, max_mass_known: bool = False) -> RemnantRecord:
    """Check the models, warn of rejected ones, and say what will be computed."""
    plan = _plan(settings)
    if not plan.ensembles:
        return RemnantRecord()
    rejected = {}
    for member in plan.ensembles[0].members if settings.disk_models else ():
        if not (verdict := _vet(member)).passed:
            rejected[member.name] = str(verdict)
            warnings.warn(
                f"The disk model {member.name} is rejected by vetting: it {verdict}. "
                "It runs only because it was asked for by name.",
                GwradiusWarning,
                stacklevel=2,
            )
    return RemnantRecord(
        {each.quantity: tuple(member.name for member in each.members) for each in plan.ensembles},
        settings.disk_models,
        rejected,
        None if max_mass_known else plan.max_mass_prior,
        plan.bh_spin,
        tuple(fit.name for fit in THRESHOLDS) if settings.ejecta else (),
    )


def model_names(settings: Settings) -> tuple[str, ...]:
    """Give the names of the models that will run. That of a file changes with its content."""
    return tuple(member.name for each in _plan(settings).ensembles for member in each.members)


def stored_remnant(post: Posterior) -> RemnantRecord:
    """Give the `remnant_record` of converted samples, checked against their columns."""
    if not (post.record and (record := post.record.remnant).models):
        raise GwradiusError(
            f"{post.label} has no disk masses. Convert it without {option('disk', False)}."
        )
    needed = ["disk_flags", COLLAPSE] if "ejecta_mass" in record.models else ["disk_flags"]
    for name, members in record.models.items():
        needed += [name, f"{name}_spread", *(member_column(name, member) for member in members)]
    if not all(our_name(name, post) in post for name in needed):
        raise GwradiusError(
            f"The disk columns of {post.label} do not match its record of them; some may have "
            "been removed. Convert it again."
        )
    return record


def nsbh_columns(post: Posterior, quantity: str) -> dict[str, str]:
    """Name the column of each model for a black hole, if converted samples have it.

    They have none if no row needed one, or if they are of format 1, which had no such ensemble.
    """
    names = {fit.name: member_column(quantity, fit.name) for fit in nsbh.MEMBERS.get(quantity, ())}
    return {model: column for model, column in names.items() if our_name(column, post) in post}


def recorded_plan(post: Posterior) -> Plan:
    """Give the plan behind converted samples, or an error if its models are no longer at hand."""
    record = stored_remnant(post)
    ensembles = tuple(
        disk_ensemble(record.requested) if name == "disk_mass" else default_ensemble(name)
        for name in ENSEMBLES
        if name in record.models
    )
    for ensemble in ensembles:
        if tuple(member.name for member in ensemble.members) != record.models[ensemble.quantity]:
            raise GwradiusError("The models have changed since these samples were converted.")
    prior = record.max_mass_prior or MAX_MASS_PRIOR
    return Plan(ensembles, prior, record.bh_spin, nsbh_members(post))


def nsbh_members(post: Posterior) -> Mapping[str, Sequence[Fit[Any]]]:
    """Give the models behind any rows with a black hole. Format 1 had the first of each kind."""
    if any(nsbh_columns(post, quantity) for quantity in nsbh.MEMBERS):
        return nsbh.MEMBERS
    return {quantity: fits[:1] for quantity, fits in nsbh.MEMBERS.items()}


def _plan(settings: Settings) -> Plan:
    ensembles = [disk_ensemble(settings.disk_models)] if settings.disk else []
    if settings.ejecta:
        ensembles += map(default_ensemble, ("ejecta_mass", "ejecta_speed"))
    return Plan(tuple(ensembles), settings.max_mass_prior or MAX_MASS_PRIOR, settings.bh_spin)


def disk_ensemble(names: Sequence[str]) -> Ensemble:
    """Give the ensemble of these models or files; the default one if there are none."""
    default = default_ensemble("disk_mass")
    members = {member.name: member for member in map(_disk_model, names)}
    if not members or members.keys() == {member.name for member in default.members}:
        return default
    return Ensemble(tuple(members.values()))


def _disk_model(name: str) -> Model:
    found = name_or_file(name, disk_models(), "disk model")
    if isinstance(found, str):
        return get_disk_model(found)
    stamp = found.stat()
    return _read(found.absolute(), stamp.st_size, stamp.st_mtime_ns)


@lru_cache(64)
def _read(path: Path, *_stamp: int) -> Model:
    from gwradius.io.disk_models import read_disk_model

    return read_disk_model(path)


@lru_cache(64)
def _vet(model: Model) -> "Verdict":
    from gwradius.vetting import vet

    # Unbounded ranges restrict nothing, but have the names in a file's own ranges checked.
    return vet(model, within=dict.fromkeys(model.ranges, (-np.inf, np.inf)))
