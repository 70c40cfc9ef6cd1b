"""The summary of a common-EOS result: priors beside posteriors, and the evidence."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from gwradius._support.layout import html_page, listing, paragraph, percent, table
from gwradius._support.types import Array
from gwradius.columns import OF_EOS, OF_POPULATION, QUANTITIES, Quantity
from gwradius.eos_rows import EOS_INDEX
from gwradius.errors import option
from gwradius.inference import tables
from gwradius.pipeline.results import record_of
from gwradius.posterior import Posterior
from gwradius.record import InferenceRecord, PopulationRecord, to_json
from gwradius.remnant.binaries import DiskFlag
from gwradius.stats.intervals import Interval, interval

FEWEST_STARS = 100
"""Rows in which a quantity must be known for it to get an interval."""
MOST_EVENTS_SHOWN = 10
"""With more, the summary leaves the single events to a table."""
_MOST_NOTES = 6
_HEADS = ["5% / 50% / 95%", "", "posterior", "prior", "narrower", ""]
_OF_EVENT = (
    *("mass_1_source", "mass_2_source", "radius_1", "radius_2"),
    *("central_density_1", "central_density_2"),
    *("disk_mass", "ejecta_mass", "total_ejecta_mass", "wind_fraction", "ejecta_speed"),
)
_UNKNOWN = Interval(np.nan, np.nan, np.nan)
_LEAST_MISSING = 0.001


def eos_column_names(post: Posterior) -> list[str]:
    """List the columns of a result that belong to the equation of state."""
    names = (EOS_INDEX, *OF_EOS, *post.inference_record().parameters)
    return [name for name in names if name in post]


def _is_of_population(name: str) -> bool:
    return name in OF_POPULATION or name.startswith("population_")


def supported(values: Array) -> Array:
    """Give the values, or NaN throughout if too few are known to support an interval."""
    return values if np.isfinite(values).sum() >= FEWEST_STARS else np.full(len(values), np.nan)


@dataclass(frozen=True)
class Estimate:
    """The 5%, 50% and 95% points of one quantity."""

    posterior: Interval
    prior: Interval | None
    missing: float = 0.0
    """The fraction of the rows that have no value, and that the interval therefore leaves out."""

    def as_dict(self) -> dict[str, Any]:
        prior = self.prior and self.prior._asdict()
        return {"posterior": self.posterior._asdict(), "prior": prior, "nan": self.missing}

    def cells(self, name: str) -> list[str]:
        quantity = QUANTITIES.get(name, Quantity(name))
        posterior, prior = (tables.points(name, part) for part in (self.posterior, self.prior))
        narrower = remark = ""
        if self.prior and (width := self.posterior.high - self.posterior.low) > 0:
            narrower = f"{(self.prior.high - self.prior.low) / width:.1f}x"
        if posterior and self.missing >= _LEAST_MISSING:
            remark = f"none in {percent(self.missing)}"
        return [f"  {name}", quantity.unit, posterior or "none", prior, narrower, remark]


@dataclass(frozen=True, repr=False)
class InferenceSummary:
    """What ``gwradius infer`` prints."""

    record: InferenceRecord
    shared: Mapping[str, Estimate]
    events: Mapping[str, Mapping[str, Estimate]]
    notes: Mapping[str, Sequence[str]]
    """For each event."""

    def as_dict(self) -> dict[str, Any]:
        """Give everything as JSON data."""
        events = [
            {"label": label, "notes": list(self.notes[label])}
            | {name: estimate.as_dict() for name, estimate in estimates.items()}
            for label, estimates in self.events.items()
        ]
        record: dict[str, Any] = json.loads(to_json(self.record))
        for entry in (record, *record["steps"]):
            for key in ("prior", "band", "density_bands", "curves_id", "quoted_parameters"):
                entry.pop(key, None)
        estimates = {name: estimate.as_dict() for name, estimate in self.shared.items()}
        parameters = {
            name: estimates.pop(name) for name in record["parameters"] if name in estimates
        }
        return record | estimates | {"parameters": parameters, "events": events}

    @property
    def intervals(self) -> dict[str, Interval]:
        """The posterior of each quantity of the equation of state."""
        return {name: estimate.posterior for name, estimate in self.shared.items()}

    def __repr__(self) -> str:
        radius = tables.points("radius_1p4", self.intervals.get("radius_1p4"))
        found = f"radius_1p4 {radius} km" if radius else "no interval"
        return f"<InferenceSummary: {self.record.events} events, {found}>"

    def _groups(self) -> list[tuple[str, Mapping[str, Estimate]]]:
        shown = (*OF_EOS, *self.record.quoted_parameters)
        shared = {name: self.shared[name] for name in shown if name in self.shared}
        masses = {name: shared.pop(name) for name in list(shared) if _is_of_population(name)}
        groups = [("Equation of state", shared), *([("Population", masses)] if masses else [])]
        events = self.events.items() if len(self.events) <= MOST_EVENTS_SHOWN else ()
        return [] if self.record.withheld else [*groups, *events]

    def _repr_html_(self) -> str:
        rows = [_HEADS]
        for label, estimates in self._groups():
            rows += [[label], *(estimate.cells(name) for name, estimate in estimates.items())]
        return html_page([*self._heading(), self._verdict()], rows, self._notes())

    def __str__(self) -> str:
        parts = [
            "\n".join(map(paragraph, self._heading())),
            paragraph(self._verdict()) or self._estimates(),
            "" if self.record.withheld else tables.steps(self.record),
            tables.ranking(self.record),
            tables.bayes_factors(self.record),
            "\n".join(map(paragraph, self._notes())),
        ]
        return "\n\n".join(filter(None, parts))

    def _verdict(self) -> str:
        return f"No interval is quoted. {self.record.withheld}" if self.record.withheld else ""

    def _estimates(self) -> str:
        groups = self._groups()
        rows = [estimate.cells(name) for _, group in groups for name, estimate in group.items()]
        # The titles stay out of the table, which a long label would stretch.
        laid_out = iter(table([_HEADS, *rows], "<<>>><").splitlines())
        lines = [next(laid_out)]
        for title, group in groups:
            lines += [" ".join(title.splitlines()), *islice(laid_out, len(group))]
        return "\n".join(lines)

    def _heading(self) -> list[str]:
        record, data = self.record, list(self.record.constraints)
        if record.curves_id is None:
            data = ["1 event" if record.events == 1 else f"{record.events} events"]
            data += [f"a pulsar of {mass:g} +- {error:g} Msun" for mass, error in record.pulsars]
            data += [f"X-ray samples {label}" for label in record.xray]
        cut = f", maximum mass >= {record.min_max_mass:g} Msun" if record.min_max_mass else ""
        lines = [
            f"One equation of state for {listing(data, 16) or 'no data'}",
            f"EOS prior: {record.eos_prior}{cut}",
            *_population_lines(record.population),
            f"Effective size: {record.effective_size:.0f} of {record.curves} curves",
            f"Information gained: {record.information_bits:.2f} bits",
        ]
        if record.log_evidence is not None:
            lines.append(
                f"ln evidence: {record.log_evidence:.2f} +- {record.log_evidence_error:.2f}, "
                "to compare with other EOS priors on the same data"
            )
        return lines

    def _notes(self) -> list[str]:
        owners: dict[str, list[str]] = {}
        for label, notes in self.notes.items():
            for note in notes:
                owners.setdefault(note, []).append(label)
        general = list(self.record.notes)
        if self.record.curves_id is None:
            general.append(
                "This result was saved by gwradius 0.1. It lacks the pressure, R(2.0), the curves "
                "and the evidence; run 'gwradius infer' again for them."
            )
        own = [
            f"Note: {note}" if len(labels) == len(self.notes) else f"{listing(labels)}: {note}"
            for note, labels in sorted(owners.items(), key=lambda item: -len(item[1]))
        ]
        if len(self.notes) > MOST_EVENTS_SHOWN and len(own) > _MOST_NOTES:
            own[_MOST_NOTES:] = [f"The JSON summary has {len(own) - _MOST_NOTES} more such notes."]
        return [f"Note: {note}" for note in general] + own


def _population_lines(population: PopulationRecord | None) -> list[str]:
    if population is None:
        return []
    fixed = "".join(f", {name} = {value:g}" for name, value in population.fixed.items())
    rate = population.rate_evolution
    return [
        f"Population: {population.shape}{fixed}{f', rate ~ (1 + z)^{rate:g}' if rate else ''}",
        f"Selection: {population.selection}",
        f"Monte Carlo error: {population.log_likelihood_error:.1f} in ln L, which moves the result "
        f"by about {population.sampling_error:.2f} standard deviations",
    ]


def _estimates(post: Posterior, names: Sequence[str]) -> dict[str, Estimate]:
    record, found = post.inference_record(), {}
    for name in filter(post.__contains__, names):
        values, prior = post.ours(name), record.prior.get(name)
        found[name] = Estimate(
            _UNKNOWN if record.withheld else interval(supported(values), post.weights),
            Interval(*np.array(prior, dtype=float).tolist()) if prior else None,
            float(np.average(np.isnan(values), weights=post.weights)),
        )
    return found


def _notes(post: Posterior) -> tuple[str, ...]:
    """Give an event's notes, and the reason for any disk masses that are missing."""
    notes = record_of(post).notes
    if "disk_flags" in post:
        no_spin = np.mean(post.ours("disk_flags").astype(int) & DiskFlag.NO_SPIN != 0)
        if no_spin >= _LEAST_MISSING:
            notes += (
                f"{percent(no_spin)} of the samples have a black hole of unknown spin, and so no "
                f"disk or ejecta. Those intervals leave them out; give {option('bh_spin', 'CHI')}.",
            )
    return notes


def summarize_events(events: Sequence[Posterior]) -> InferenceSummary:
    """Summarise the parts of one result, notes included."""
    record = events[0].inference_record()
    mergers = [post for post in events if post.has_event]
    return InferenceSummary(
        record,
        _estimates(events[0], (*OF_EOS, *record.parameters)),
        {post.label: _estimates(post, _OF_EVENT) for post in mergers},
        {post.label: _notes(post) for post in mergers},
    )


def summarize_inference(post: Posterior) -> InferenceSummary:
    """Give the section that one event adds to its general summary, which has the event's notes."""
    record = post.inference_record()
    stars = ("radius_1", "radius_2", "central_density_1", "central_density_2")
    shared = _estimates(post, (*OF_EOS, *record.parameters))
    events = {post.label: _estimates(post, stars)} if post.has_event else {}
    return InferenceSummary(record, shared, events, dict.fromkeys(events, ()))
