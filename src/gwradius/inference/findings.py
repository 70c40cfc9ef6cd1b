"""Sampling the equation of state, and recording what came of it."""

import warnings
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from gwradius._support.layout import listing
from gwradius._support.types import Column
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.inference import checks, description, evidence
from gwradius.inference.banks import EosModel
from gwradius.inference.constraints.papers import OF_FAMILY
from gwradius.inference.data import Data
from gwradius.inference.sampler import Report
from gwradius.inference.weighting import WANTED_SIZE, EosPosterior, Problem
from gwradius.record import InferenceRecord, Step
from gwradius.tov.bank import Bank
from gwradius.tov.curve import Curve
from gwradius.tov.families import FAMILIES

_PRIOR_CURVES = 3000
_FEWEST_FOR_INTERVALS = 30
"""With this effective size, the ends of a 90% interval are known to an eighth of its width."""
_LEAST_BITS = 0.15


@dataclass(frozen=True)
class Findings:
    """All of a result but the stars of its events."""

    posterior: EosPosterior
    columns: dict[str, Column]
    prior: Bank
    record: InferenceRecord
    ranking: dict[str, Column] | None


def find(
    model: EosModel,
    data: Data,
    named: Sequence[Curve],
    *,
    samples: int,
    stepwise: bool,
    allow_duplicates: bool,
    rng: np.random.Generator,
    jobs: int,
    report: Report,
) -> Findings:
    """Sample the posterior, check it against the data, and describe it."""
    problem = Problem(model, data.constraints)
    names = [constraint.name for constraint in data.constraints]
    earlier = [str(name) for name in model.bank.recipe.get("constraints", ())]
    if not allow_duplicates and (twice := [name for name in names if name in earlier]):
        raise GwradiusError(
            f"The weights of {model.name} already hold {listing(twice)}, which would count twice. "
            f"Leave that out or, if it is other data, pass {option('allow_duplicates', True)}."
        )
    main, of_prior, of_steps = rng.spawn(3)
    prior = problem.prior(_PRIOR_CURVES, of_prior, jobs)
    run = problem.run(main, jobs, report)
    posterior = problem.posterior(run, samples, main, jobs)

    identity = f"{zlib.crc32(posterior.curves.mass.tobytes() + posterior.rows.tobytes()):08x}"
    recipe = {
        "prior": f"a posterior of {model.name}",
        "constraints": earlier + names,
        "id": identity,
    }
    posterior = replace(posterior, curves=replace(posterior.curves, recipe=recipe))
    steps = []
    if stepwise:
        counts = accumulate(len(stage.items) for stage in data.stages[:-1])
        for stage, count in zip(data.stages, counts, strict=False):
            report(f"Sampling the constraints up to {stage.name}")
            part = Problem(model, data.constraints[:count])
            so_far = part.posterior(part.run(of_steps, jobs, report), samples, of_steps, jobs)
            steps.append(_step(stage.name, prior, so_far))
    last = _step(data.stages[-1].name if data.stages else "", prior, posterior)

    is_own_set = model.prior is None and not problem.ranges
    ranking = evidence.ranking(model.bank, run) if is_own_set else None
    families = model.origin.families if model.origin else []
    cited = [paper for name in families for paper in OF_FAMILY.get(name, ())]
    cited += [paper for constraint in data.constraints for paper in constraint.citations]
    quoted = [name for family in families for name in FAMILIES[family].quoted] + [*problem.ranges]
    factors = evidence.bayes_factors(named, data.constraints)
    record = InferenceRecord(
        eos_prior=model.name,
        min_max_mass=model.min_max_mass,
        events=len(data.events),
        pulsars=data.pulsar_masses,
        xray=data.xray_labels,
        curves=len(model.bank) + run.moves,
        effective_size=run.effective_size,
        information_bits=run.information_bits,
        prior=_intervals(description.eos_quantities(prior)),
        band=last.band,
        bayes_factors=factors,
        constraints=tuple(names),
        citations=tuple(dict.fromkeys(cited)),
        log_evidence=run.log_evidence,
        log_evidence_error=run.log_evidence_error,
        density_bands=last.density_bands,
        parameters=tuple(posterior.curves.parameters),
        quoted_parameters=tuple(name for name in quoted if name in posterior.curves.parameters),
        steps=(*steps, last) if stepwise and data.stages else (),
        ranking=evidence.top_ranks(ranking) if ranking else (),
        withheld=_withheld(model, data, posterior),
        notes=_notes(model, data, posterior, has_factors=bool(factors)),
        curves_id=identity,
    )
    return Findings(posterior, description.eos_columns(posterior), prior, record, ranking)


def _intervals(columns: dict[str, Column]) -> dict[str, list[float | None]]:
    return {name: description.stored_interval(values) for name, values in columns.items()}


def _step(name: str, prior: Bank, posterior: EosPosterior) -> Step:
    columns = description.eos_quantities(posterior.curves)
    return Step(
        name,
        _intervals({name: values[posterior.rows] for name, values in columns.items()}),
        posterior.run.effective_size,
        posterior.run.log_evidence,
        description.radius_band(prior, posterior),
        description.density_bands(prior, posterior),
    )


def _withheld(model: EosModel, data: Data, posterior: EosPosterior) -> str | None:
    """Say why no interval may be quoted, if so, and warn of that or of a small effective size."""
    size = posterior.run.effective_size
    remedy = "Give more curves, or a family, which is sampled as needed."
    if model.prior:
        remedy = f"Start from more with {option('bank_size')}."
    reason: str | None
    if size < _FEWEST_FOR_INTERVALS:
        reason = f"The effective size is {size:.1f} curves, too few for an interval. {remedy}"
    else:
        few = posterior.curves.star_table.select(posterior.rows[: checks.CURVES])
        reason = checks.disagreement(data.constraints, few, model.name)
    if reason:
        warnings.warn(reason, GwradiusWarning, stacklevel=4)
    elif size < WANTED_SIZE:
        warnings.warn(
            f"The effective size is only {size:.0f} curves, so the ends of each 90% interval are "
            f"uncertain by about {0.64 / np.sqrt(size):.0%} of its width. {remedy}",
            GwradiusWarning,
            stacklevel=4,
        )
    return reason


def _notes(
    model: EosModel, data: Data, posterior: EosPosterior, *, has_factors: bool
) -> tuple[str, ...]:
    notes = [*map(str, model.bank.recipe.get("notes", ())), *data.notes]
    notes += [constraint.note for constraint in data.constraints if constraint.note]
    if data.constraints and posterior.run.information_bits < _LEAST_BITS:
        notes.append("The data added almost nothing: these intervals are those of the EOS prior.")
    apart = [each.name for each in data.constraints if not evidence.applies_to_stars(each)]
    if has_factors and apart:
        notes.append(f"The Bayes factors of the named EOSs leave out {listing(apart)}.")
    return tuple(notes)
