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
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.constraints.papers import OF_FAMILY
from gwradius.inference.data import Data
from gwradius.inference.defaults import MOST_EVENTS_WITH_ROWS
from gwradius.inference.population.outcome import NOTICEABLE, TOO_LARGE, Outcome
from gwradius.inference.sampler import Report
from gwradius.inference.weighting import EosPosterior, Problem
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
    outcome: Outcome | None
    """Of the population, if there is one."""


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
    is_unguided = data.population is not None and data.population.likelihood.guide is None
    problem = Problem(model, data.constraints, in_turn=is_unguided)
    names = [constraint.name for constraint in data.constraints]
    members = data.population.mergers.labels if data.population else ()
    together = data.population.likelihood.constraint.name if data.population else None
    counted = [*(name for name in names if name != together), *members]
    earlier = [str(name) for name in model.bank.recipe.get("constraints", ())]
    if not allow_duplicates and (twice := sorted(set(counted) & set(earlier))):
        raise GwradiusError(
            f"The weights of {model.name} already hold {listing(twice)}, which would count twice. "
            f"Leave that out or, if it is other data, pass {option('allow_duplicates', True)}."
        )
    main, of_prior, of_steps = rng.spawn(3)
    prior = problem.prior(_PRIOR_CURVES, of_prior, jobs)

    def sample() -> EosPosterior:
        return problem.posterior(problem.run(main, jobs, report), samples, main, jobs)

    outcome = data.population and Outcome.of(data.population, sample, main, jobs, report)
    posterior = outcome.posterior if outcome else sample()
    if outcome:
        prior = outcome.public(prior)
        posterior = replace(posterior, curves=outcome.public(posterior.curves))
    run = posterior.run

    identity = f"{zlib.crc32(posterior.curves.mass.tobytes() + posterior.rows.tobytes()):08x}"
    recipe = {
        "prior": f"a posterior of {model.name}",
        "constraints": earlier + counted,
        "id": identity,
    }
    posterior = replace(posterior, curves=replace(posterior.curves, recipe=recipe))
    steps = []
    if stepwise:
        counts = accumulate(len(stage.items) for stage in data.stages[:-1])
        for stage, count in zip(data.stages, counts, strict=False):
            report(f"Sampling the constraints up to {stage.name}")
            part = replace(problem, constraints=data.constraints[:count])
            so_far = part.posterior(part.run(of_steps, jobs, report), samples, of_steps, jobs)
            steps.append(_step(stage.name, prior, so_far))
    last = _step(data.stages[-1].name if data.stages else "", prior, posterior)

    ranking = None if model.prior else evidence.ranking(model, run)
    families = model.origin.families if model.origin else []
    cited = [paper for name in families for paper in OF_FAMILY.get(name, ())]
    cited += [paper for constraint in data.constraints for paper in constraint.citations]
    quoted = [name for family in families for name in FAMILIES[family].quoted] + [*problem.ranges]
    quoted = [*(outcome.quoted() if outcome else ()), *quoted]
    judges = [*data.constraints]
    if outcome:
        judges[names.index(outcome.of_stars.name)] = outcome.of_stars
    factors = evidence.bayes_factors(named, judges)
    record = InferenceRecord(
        eos_prior=model.name,
        min_max_mass=model.min_max_mass,
        events=len(data.events) + len(members),
        pulsars=data.pulsar_masses,
        xray=data.xray_labels,
        curves=len(model.bank) + (run.moves if model.prior else 0),
        effective_size=run.effective_size,
        information_bits=(outcome or run).information_bits,
        prior=_intervals(description.eos_quantities(prior)),
        band=last.band,
        bayes_factors=factors,
        constraints=tuple(names),
        citations=tuple(dict.fromkeys(cited)),
        log_evidence=run.log_evidence,
        log_evidence_error=run.log_evidence_error,
        density_bands=last.density_bands,
        parameters=tuple(posterior.curves.parameters),
        quoted_parameters=tuple(
            name for name in dict.fromkeys(quoted) if name in posterior.curves.parameters
        ),
        steps=(*steps, last) if stepwise and data.stages else (),
        ranking=evidence.top_ranks(ranking) if ranking else (),
        withheld=_withheld(problem, data, posterior, outcome),
        notes=(
            *_notes(model, data, posterior, judges if factors else ()),
            *(outcome.notes() if outcome else ()),
        ),
        curves_id=identity,
        population=outcome.record() if outcome else None,
        has_stars=len(members) <= MOST_EVENTS_WITH_ROWS,
    )
    return Findings(posterior, description.eos_columns(posterior), prior, record, ranking, outcome)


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


def _withheld(
    problem: Problem, data: Data, posterior: EosPosterior, outcome: Outcome | None
) -> str | None:
    """Say why no interval may be quoted, if so, and warn of that or of a small effective size."""
    model, size = problem.model, posterior.run.effective_size
    remedy = "Give more curves, or a family, which is sampled as needed."
    if model.prior:
        remedy = f"Start from more with {option('bank_size')}."
    reason: str | None
    if size < _FEWEST_FOR_INTERVALS:
        reason = f"The effective size is {size:.1f} curves, too few for an interval. {remedy}"
    else:
        few = posterior.curves.star_table.select(posterior.rows[: checks.CURVES])
        more = [outcome.sources()] if outcome else []
        reason = checks.disagreement(data.constraints, few, model.name, more)
    error, doubt = outcome.review.doubt() if outcome else (0, "")
    if not reason and error > TOO_LARGE:
        reason = doubt
    if not reason and error > NOTICEABLE:
        warnings.warn(doubt, GwradiusWarning, stacklevel=4)
    if reason:
        warnings.warn(reason, GwradiusWarning, stacklevel=4)
    elif size < problem.wanted_size:
        warnings.warn(
            f"The effective size is only {size:.0f} curves, so the ends of each 90% interval are "
            f"uncertain by about {0.64 / np.sqrt(size):.0%} of its width. {remedy}",
            GwradiusWarning,
            stacklevel=4,
        )
    return reason


def _notes(
    model: EosModel, data: Data, posterior: EosPosterior, judges: Sequence[Constraint]
) -> tuple[str, ...]:
    notes = [*map(str, model.bank.recipe.get("notes", ())), *data.notes]
    notes += [constraint.note for constraint in data.constraints if constraint.note]
    if data.constraints and posterior.run.information_bits < _LEAST_BITS:
        notes.append("The data added almost nothing: these intervals are those of the EOS prior.")
    if apart := [each.name for each in judges if not evidence.applies_to_stars(each)]:
        notes.append(f"The Bayes factors of the named EOSs leave out {listing(apart)}.")
    if judges and data.population:
        notes.append(
            "Each named EOS has the population that fits it best, so its ln B is good to about 1, "
            "or to a part of its size where that is large."
        )
    return tuple(notes)
