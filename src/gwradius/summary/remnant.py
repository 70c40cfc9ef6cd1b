"""The remnant's part of a summary: intervals, the error budget, ranges and flags."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from gwradius._support import layout
from gwradius._support.layout import percent
from gwradius._support.types import Array
from gwradius.columns import unit_of
from gwradius.errors import GwradiusError
from gwradius.fit import Citation
from gwradius.pipeline.remnant import nsbh_columns, nsbh_members, recorded_plan, stored_remnant
from gwradius.posterior import Deferred, Posterior
from gwradius.record import RemnantRecord
from gwradius.remnant import papers
from gwradius.remnant.binaries import DiskFlag
from gwradius.remnant.catalog import all_models
from gwradius.remnant.collapse import COLLAPSE
from gwradius.remnant.ensemble import member_column
from gwradius.stats import intervals
from gwradius.stats.intervals import Interval
from gwradius.summary.remnant_budget import (
    SOURCES,
    binaries_of,
    error_budget,
    stars_with_radii,
    weighted_mean,
)

SUBSAMPLE = 20_000
"""Single models and the error budget are summarised on at most this many samples."""


@dataclass(frozen=True)
class RemnantSummary:
    """Disk and ejecta of one analysis. Masses are in solar masses, and fractions in 0 to 1."""

    intervals: Mapping[str, Interval]
    """Of each ensemble's column, such as ``disk_mass``."""
    models: Mapping[str, Mapping[str, Interval]]
    """For each of those, the interval of each member."""
    out_of_range: Mapping[str, float]
    """For each model, the fraction of its samples that lie outside its range."""
    budget: Mapping[str, float]
    """The standard deviation that each source adds to the disk mass."""
    prompt_collapse: float | None
    flags: Mapping[DiskFlag, float]
    notes: tuple[str, ...]
    interval: str
    level: float

    @property
    def has_both_kinds(self) -> bool:
        """Whether some samples have one black hole, and others do not."""
        return 0 < self.flags.get(DiskFlag.ONE_BLACK_HOLE, 0) < 1

    def as_dict(self) -> dict[str, Any]:
        """Give the summary as JSON data."""
        return {
            "intervals": {name: found._asdict() for name, found in self.intervals.items()},
            "models": {
                quantity: {name: found._asdict() for name, found in members.items()}
                for quantity, members in self.models.items()
            },
            "out_of_range": dict(self.out_of_range),
            "error_budget": dict(self.budget),
            COLLAPSE: self.prompt_collapse,
            "flags": {str(flag.name).lower(): fraction for flag, fraction in self.flags.items()},
            "notes": list(self.notes),
        }

    def rows(self) -> list[list[str]]:
        """Give the table of each ensemble and its members, with its heads."""
        rows = []
        for quantity, found in self.intervals.items():
            lines = [(f"{quantity} [{unit_of(quantity)}]", found, "")] + [
                (f"  {name}", own, percent(self.out_of_range.get(name, np.nan)))
                for name, own in self.models[quantity].items()
            ]
            rows += [
                [name, *(f"{value:.4f}" for value in points), outside]
                for name, points, outside in lines
                if not np.isnan(points.median)
            ]
        tail = 50 * (1 - self.level)
        low, high = (
            ("low", "high") if self.interval == "hdi" else (f"{tail:g}%", f"{100 - tail:g}%")
        )
        heads = ["", low, "median", high, "out of range" if any(row[-1] for row in rows) else ""]
        return [heads, *rows] if rows else []

    def budget_text(self) -> str:
        """Say where the uncertainty of the disk mass comes from."""
        terms = [f"{SOURCES[k]} {v:.3f}" for k, v in self.budget.items() if not np.isnan(v)]
        return f"Disk mass uncertainty (standard deviations): {', '.join(terms)}." if terms else ""

    def remarks(self) -> str:
        """Give the probability of prompt collapse, the flags and the notes, as sentences."""
        sentences = [
            f"In {percent(part)} of the samples, {flag.meaning}."
            for flag, part in self.flags.items()
        ]
        return " ".join([*self._collapse(), *sentences, *self.notes])

    def _collapse(self) -> list[str]:
        if self.prompt_collapse is None or np.isnan(self.prompt_collapse):
            return []
        return [f"Probability of prompt collapse: {percent(self.prompt_collapse)}."]

    def __str__(self) -> str:
        numbers = layout.table(self.rows(), "<>") or "No disk or ejecta mass."
        flags = [f"{percent(part):>6}  {flag.meaning}" for flag, part in self.flags.items()]
        lines = filter(None, (self.budget_text(), *self._collapse(), *flags, *self.notes))
        return "\n".join([numbers, *map(layout.paragraph, lines)])


def summarize_remnant(
    post: Posterior, interval: str = "equal-tailed", level: float = 0.9
) -> RemnantSummary:
    """Give the medians, intervals and the error budget of a posterior's remnant columns."""
    record = stored_remnant(post)
    sample = _subsample(post)
    weights = np.ones(len(sample)) if sample.weights is None else sample.weights

    def summary(source: Posterior, column: str) -> Interval:
        return intervals.interval(source.ours(column), source.weights, level, kind=interval)

    flags = _flag_shares(post)
    notes = _notes(post, record, flags)
    out_of_range, budget = {}, {}
    try:
        if post.record and post.record.version is None:
            raise GwradiusError("The settings of the conversion are not recorded.")
        plan = recorded_plan(post)
    except GwradiusError as error:
        notes.append(f"No error budget or ranges: {error}")
    else:
        stars = stars_with_radii(sample)
        binaries = binaries_of(sample, stars, plan)
        applied = [(m, binaries.bns, binaries.bns_rows) for e in plan.ensembles for m in e.members]
        with_a_hole = (fit for fits in plan.nsbh_members.values() for fit in fits)
        applied += [(fit, binaries.nsbh, binaries.nsbh_rows) for fit in with_a_hole]
        for fit, variables, rows in applied:
            if fit.ranges and weights[rows].any():
                out_of_range[fit.name] = weighted_mean(
                    fit.outside(variables).astype(float), weights[rows]
                )
        if "disk_mass" in record.models:
            budget = error_budget(sample, stars, weights, plan, binaries)
    return RemnantSummary(
        {quantity: summary(post, quantity) for quantity in record.models},
        {
            quantity: {
                name: summary(sample, member_column(quantity, name))
                for name in (*names, *nsbh_columns(post, quantity))
            }
            for quantity, names in record.models.items()
        },
        out_of_range,
        budget,
        weighted_mean(sample.ours(COLLAPSE), weights) if "ejecta_mass" in record.models else None,
        flags,
        tuple(notes),
        interval,
        level,
    )


def remnant_citations(post: Posterior) -> list[Citation]:
    """List the papers behind a posterior's remnant columns; none if it has none."""
    if not (post.record and post.record.remnant.models):
        return []
    cited, record, flags = [], stored_remnant(post), post.ours("disk_flags").astype(int)
    no_two_stars = DiskFlag.NO_RADIUS | DiskFlag.ONE_BLACK_HOLE | DiskFlag.TWO_BLACK_HOLES
    if not (flags & no_two_stars).all():
        names = {
            name for members in (*record.models.values(), record.thresholds) for name in members
        }
        cited += [fit.citation for fit in all_models() if fit.name in names]
        cited += [papers.BAUSWEIN_2013, papers.NEDORA, papers.FOUCART_2025]
    if DiskFlag.ONE_BLACK_HOLE in _flag_shares(post):
        cited += [fit.citation for fits in nsbh_members(post).values() for fit in fits]
    return list(dict.fromkeys(cited))


def _subsample(post: Posterior) -> Posterior:
    """Pick evenly spaced samples: in order if unweighted, otherwise in cumulative weight."""
    if len(post) <= SUBSAMPLE:
        return post
    steps = (np.arange(SUBSAMPLE) + 0.5) / SUBSAMPLE
    if post.weights is None:
        rows = (steps * len(post)).astype(int)
    else:
        cumulative = np.cumsum(post.weights)
        rows = np.searchsorted(cumulative, steps * cumulative[-1])
    picked = cache(lambda name: post[name][rows])
    columns = Deferred({name: partial(picked, name) for name in post.columns})
    return replace(post, columns=columns, weights=None)


def _flag_shares(post: Posterior) -> dict[DiskFlag, float]:
    patterns = np.asarray(post.ours("disk_flags"), dtype=np.intp) & sum(DiskFlag)
    totals: Array = np.bincount(patterns, post.weights).astype(float)
    weighted = {flag: totals[np.arange(len(totals)) & flag != 0].sum() for flag in DiskFlag}
    return {flag: float(fraction / totals.sum()) for flag, fraction in weighted.items() if fraction}


def _notes(post: Posterior, record: RemnantRecord, flags: Mapping[DiskFlag, float]) -> list[str]:
    notes = [f"{name} is rejected by vetting: it {why}." for name, why in record.rejected.items()]
    holes = flags.get(DiskFlag.ONE_BLACK_HOLE, 0)
    if record.max_mass_prior and holes + flags.get(DiskFlag.TWO_BLACK_HOLES, 0) < 1:
        low, high = record.max_mass_prior
        notes.append(f"The prior on M_TOV is uniform from {low:g} to {high:g} Msun.")
    if record.thresholds and holes + flags.get(DiskFlag.TWO_BLACK_HOLES, 0) < 1:
        notes.append(
            f"Prompt collapse is by the threshold masses {' and '.join(record.thresholds)}."
        )
    if 0 < holes < 1:
        notes.append(
            "Each single model describes only the rows of its own kind. Any ejecta speed or "
            "probability of prompt collapse describes only the rows with two neutron stars."
        )
    if holes > flags.get(DiskFlag.NO_SPIN, 0):
        members = nsbh_members(post)
        names = ", ".join(fit.name for fits in members.values() for fit in fits)
        spin = "" if record.bh_spin is None else f", at the given spin of {record.bh_spin:g}"
        spread = "the spread between these models" if len(members["disk_mass"]) > 1 else "no spread"
        notes.append(
            f"Rows with a black hole use {names}{spin}. Their masses hold {spread}, and no scatter "
            "about simulations: none is calibrated."
        )
    return notes
