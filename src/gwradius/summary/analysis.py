"""The summary of one analysis, in words, as a table, as JSON data and as HTML."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gwradius._support.layout import html_page, paragraph, percent, table
from gwradius.columns import CENTRAL_RADII, ENSEMBLES, MASSES, QUANTITIES, RADII, our_name
from gwradius.radii.flags import MEANINGS, RadiusFlag
from gwradius.record import Record
from gwradius.sampling.prior import describe, unknown_prior
from gwradius.sampling.reweighting import RADIUS_RANGE
from gwradius.sampling.verdict import Verdict
from gwradius.stats.intervals import Interval

if TYPE_CHECKING:
    from gwradius.classification.result import Classification
    from gwradius.inference.summary import InferenceSummary
    from gwradius.summary.remnant import RemnantSummary

DERIVED = ("chirp_mass_source", "lambda_tilde")
"""The quantities that tables add, though they are not among the columns."""
TIDAL = (*RADII, "lambda_tilde")
"""The quantities that a verdict holds for."""

ENOUGH_SAMPLES = 100
"""With this effective size, chance moves each end of a 90% interval by about 2 points."""

_FINDINGS = {
    "measured": "The radius is measured.",
    "upper limit": "The signal gives only an upper limit on the radius.",
    "not measured": "The radius is not measured.",
}
_ABOUT = {
    "radius_1": "with fit error",
    "radius_2": "with fit error",
    "radius_common": "with fit error, one radius for both",
    **dict.fromkeys(CENTRAL_RADII, "the relation alone"),
    **dict.fromkeys(("radius_1p4", "lambda_1p4"), "at 1.4 Msun"),
}


@dataclass(frozen=True, repr=False, kw_only=True)
class Summary:
    """What ``gwradius convert`` prints for one analysis, in km and solar masses."""

    label: str
    samples: int
    effective_size: float
    interval: str
    level: float
    verdict: Verdict | None
    """None if the run's prior is unknown, so that the likelihood cannot be told from it."""
    quoted: tuple[str, ...]
    """The radii that the verdict is about."""
    limits: Mapping[str, float]
    """If that is the verdict, the upper limits on them and on the other radii and tides."""
    intervals: Mapping[str, Interval]
    """By column name, without any suffix, whatever the verdict. NaN samples are left out."""
    run_intervals: Mapping[str, Interval]
    """The radii under the run's own prior, if `intervals` are under another."""
    missing: Mapping[str, float]
    """The weighted fraction of NaN in each column."""
    flags: Mapping[str, float]
    """The fraction of the run's own posterior with each radius flag that occurs."""
    flagged: float
    """The fraction with any of them."""
    weightless: int
    """The rows that have no weight under the flat prior, since they have no radius."""
    keep_prior: bool
    is_flat: bool
    """Whether `intervals` are under the prior that is flat in radius."""
    record: Record
    remnant: "RemnantSummary | None"
    classification: "Classification | None"
    """Set if the radius is not measured. The disk and ejecta masses are then those of its rows."""
    inference: "InferenceSummary | None"

    @property
    def provenance(self) -> dict[str, Any]:
        """The record as JSON data."""
        return self.record.as_dict()

    @property
    def samples_needed(self) -> int | None:
        """How many samples of this run would support the intervals, if there are too few."""
        if self.effective_size >= ENOUGH_SAMPLES:
            return None
        needed = self.samples * ENOUGH_SAMPLES / self.effective_size
        step = 10 ** int(math.log10(needed) - 1)
        return int(math.ceil(needed / step) * step)

    @property
    def prior_driven(self) -> tuple[str, ...]:
        """The radii and tides that must not be quoted, since they may only follow the prior."""
        prior = self.record.sampling_prior
        is_unknown = prior is not None and prior.source == "unknown" and not prior.tied
        if self.keep_prior or not (is_unknown or self.verdict == "not measured"):
            return ()
        return tuple(name for name in TIDAL if name in self.intervals)

    @property
    def advice(self) -> str:
        """What to quote, in words."""
        prior = self.record.sampling_prior
        if prior is None:
            return ""
        if not self.quoted:
            return "No star has a radius; the flags say why."
        if prior.tied:
            return f"Quote {self._names(self.quoted)}. The Lambdas were not free: {prior.tied}."
        if self.keep_prior:
            return self._advice_under_own_prior()
        if self.verdict is None:
            return f"No result can be stated. {unknown_prior(prior)}"
        if self.verdict == "not measured":
            return "Quote no radius: the numbers below follow the prior."
        results = " and ".join(map(self._result, self.quoted))
        if self.samples_needed:
            return f"It would be {results}, but the samples are too few to quote that."
        return f"Quote {results}."

    @property
    def headline(self) -> str:
        """The verdict and the advice."""
        is_shown = self.verdict and not self.keep_prior
        return f"{_FINDINGS[str(self.verdict)]} {self.advice}" if is_shown else self.advice

    @property
    def notes(self) -> tuple[str, ...]:
        """What else a reader of the numbers should know."""
        notes = list(self.record.notes)
        if self.record.version is None:
            notes.append("The radii were computed earlier, with settings that are not recorded.")
        if self.weightless > 0.001 * self.samples:
            notes.append(
                f"{self.weightless} of {self.samples} rows have no possible star, or lie outside "
                "the run's prior, and get no weight."
            )
        if needed := self.samples_needed:
            notes.append(
                f"An effective sample size of {self.effective_size:.0f} is too small for these "
                f"intervals and for contours. About {needed:,} samples are needed."
            )
        return tuple(notes)

    def as_dict(self) -> dict[str, Any]:
        """Give the summary as JSON data."""
        sections = {
            "inference": self.inference,
            "remnant": self.remnant,
            "classification": self.classification,
        }
        prior = "flat in radius" if self.is_flat else "run"
        return {
            "label": self.label,
            "samples": self.samples,
            "effective_size": float(self.effective_size),
            "samples_needed": self.samples_needed,
            "interval": self.interval,
            "level": self.level,
            "prior": "equation of state" if self.inference else prior,
            "verdict": self.verdict,
            "quoted": list(self.quoted),
            "prior_driven": list(self.prior_driven),
            "upper_limits": dict(self.limits),
            "quantities": {
                name: found._asdict() | {"unit": QUANTITIES[name].unit, "nan": self.missing[name]}
                for name, found in self.intervals.items()
            },
            "under_run_prior": {
                name: found._asdict() for name, found in self.run_intervals.items()
            },
            "flags": dict(self.flags),
            "flagged": self.flagged,
            "advice": self.advice,
            "notes": list(self.notes),
            **{name: section.as_dict() for name, section in sections.items() if section},
            "provenance": self.provenance,
        }

    def __str__(self) -> str:
        notes = "\n".join(paragraph(f"Note: {note}") for note in self.notes)
        numbers = table(self._rows(), "<>>><")
        if self._is_brief():
            head = f"{self.label}\n{paragraph(self.headline)}"
            methods = "\n".join(map(paragraph, filter(None, (self.method, self.remnant_method))))
            parts = [head, numbers, methods, self._flags(), notes]
        else:
            parts = [f"{self.label}: {self._facts()}", numbers, self.headline, self._flags(), notes]
            parts += [str(section) for section in (self.inference, self.remnant) if section]
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        results = [self._result(name) for name in self.quoted if self.verdict != "not measured"]
        return f"<Summary {self.label!r}: {'; '.join([self.verdict or 'no verdict', *results])}>"

    def _repr_html_(self) -> str:
        above = [self.label, self.headline]
        return html_page(above, self._rows(), [self.method, self.remnant_method, *self.notes])

    def _is_brief(self) -> bool:
        prior = self.record.sampling_prior
        return prior is not None and not prior.tied and not self.keep_prior

    def _names(self, names: tuple[str, ...]) -> str:
        return " and ".join(our_name(name, self.record.columns) for name in names)

    def _advice_under_own_prior(self) -> str:
        if self.quoted != ("radius_common",):
            return f"Quote {self._names(self.quoted)}; radius_common needs two neutron stars."
        if "radius_1" not in self.intervals:
            return "Quote radius_common, which assumes two neutron stars of one radius."
        one, two = (our_name(name, self.record.columns) for name in RADII[:2])
        return (
            f"Quote radius_common if the stars share an EOS; if not, the prior-driven {one}, {two}."
        )

    def _result(self, name: str) -> str:
        shown, level = our_name(name, self.record.columns), f"{100 * self.level:g}%"
        if name in self.limits:
            return f"{shown} < {self.limits[name]:.2f} km ({level})"
        low, median, high = self.intervals[name]
        return f"{shown} = {median:.2f} +{high - median:.2f} -{median - low:.2f} km ({level})"

    def _facts(self) -> str:
        record, facts = self.record, [f"{self.samples} samples"]
        if self.effective_size < 0.9995 * self.samples:
            facts[0] += f" (weighted, effective size {self.effective_size:.0f})"
        if record.relation:
            facts += [f"relation {record.relation}", f"frame from {record.redshift_source}"]
        if record.relation and record.cosmology:
            facts[-1] += f" ({record.cosmology})"
        return ", ".join(facts)

    @property
    def method(self) -> str:
        """The prior, the samples and the frame behind the numbers, in words."""
        if self.prior_driven and not self.is_flat:
            return f"Under the run's own prior. {self._facts()}."
        if not (self.is_flat and self.record.sampling_prior):
            return f"{self._facts()}."
        low, high = RADIUS_RANGE
        return (
            f"Under a prior flat in radius from {low:g} to {high:g} km, fit error included. "
            f"{describe(self.record.sampling_prior)} {self._facts()}."
        )

    @property
    def remnant_method(self) -> str:
        """What the disk and ejecta masses assume, in words."""
        if found := self.classification:
            return (
                "The tides alone do not fix the remnant, so its masses are those of 'gwradius "
                f"classify'. {found.method} {found.headline} {' '.join(found.notes)}"
            ).strip()
        return self.remnant.remarks() if self.remnant else ""

    def _rows(self) -> list[list[str]]:
        tail = 50 * (1 - self.level)
        low, high = f"{tail:g}%", f"{100 - tail:g}%"
        if self.interval == "hdi":
            low, high = f"{100 * self.level:g}% HDI from", "to"
        if self._is_brief():
            names = [*self.quoted, *RADII, *MASSES, *ENSEMBLES]
            names = [name for name in dict.fromkeys(names) if self.missing.get(name, 1) < 1]
        elif self.inference and self.interval == "equal-tailed":
            # An inference has its own table of radii, with their priors.
            names = [name for name in MASSES if name in self.intervals]
        else:
            names = [name for name in self.intervals if name not in (*ENSEMBLES, *DERIVED)]
        beside = "under the run's prior" if self._is_brief() and self.run_intervals else ""
        return [["", low, "median", high, "", beside], *map(self._row, names)]

    def _row(self, name: str) -> list[str]:
        quantity, remarks = QUANTITIES[name], []
        is_exact = name in RADII[:2] and (self.record.exact_radii or self.inference)
        if self._is_brief() and name in self.run_intervals:
            remarks.append(" / ".join(f"{x:5.2f}" for x in self.run_intervals[name]))
        elif not self._is_brief() and name in _ABOUT and not is_exact:
            remarks.append(_ABOUT[name])
        if self.missing[name]:
            remarks.append(f"NaN in {percent(self.missing[name])}")
        points = list(map(quantity.format, self.intervals[name]))
        if name in ENSEMBLES and name in self.limits:
            points = ["", "", quantity.format_limit(self.limits[name])]
        return [our_name(name, self.record.columns), *points, quantity.unit, "; ".join(remarks)]

    def _flags(self) -> str:
        rows = [
            [f"  {percent(fraction):>6}", MEANINGS[RadiusFlag[name]]]
            for name, fraction in self.flags.items()
            if fraction
        ]
        return f"Flags\n{table(rows)}" if rows else ""
