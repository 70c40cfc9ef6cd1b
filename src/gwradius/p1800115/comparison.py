"""Radii set beside those of LIGO-P1800115."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gwradius import binary
from gwradius._support import layout
from gwradius._support.types import Array
from gwradius.p1800115.digest import Reference
from gwradius.p1800115.release import CITATION, Release
from gwradius.pipeline.results import column, record_of, reported
from gwradius.posterior import Posterior
from gwradius.radii.catalog import get_relation
from gwradius.stats.divergence import Divergence, jensen_shannon
from gwradius.stats.intervals import Interval, interval
from gwradius.summary.context import left_out, stars_of

PAPER_RELATION = "bejger2025"

_GW170817_CHIRP_MASS = 1.186
_PAIRS = (("radius_1", 1), ("radius_2", 2), ("radius_common", 1), ("radius_common", 2))


@dataclass(frozen=True)
class Difference:
    """One of our radii against one star of one analysis. Intervals are 5%, 50% and 95%, in km."""

    analysis: Release
    quantity: str
    star: int
    ours: Interval
    released: Interval
    divergence: Divergence

    @property
    def shift(self) -> Interval:
        """Ours minus released."""
        return Interval(*np.subtract(self.ours, self.released).tolist())

    def cells(self) -> list[str]:
        """Give its row under `HEADS`."""
        bits, noise, floor = asdict(self.divergence).values()
        return [
            f"{self.quantity} - R{self.star}",
            _triple(self.ours),
            _triple(self.released),
            _triple(self.shift, "+5.2f"),
            *([f"{bits:.3f} +- {noise:.3f}", f"{floor:.3f}"] if np.isfinite(bits) else ["-", "-"]),
        ]


HEADS = ("", "This file", "P1800115", "Difference", "JS [bit]", "Floor")


@dataclass(frozen=True)
class Comparison:
    """All differences of one posterior, and what to know when reading them."""

    label: str
    differences: tuple[Difference, ...]
    notes: tuple[str, ...]

    def by_analysis(self) -> dict[Release, list[Difference]]:
        """Group the differences by analysis."""
        groups: dict[Release, list[Difference]] = {}
        for difference in self.differences:
            groups.setdefault(difference.analysis, []).append(difference)
        return groups

    def __str__(self) -> str:
        parts = [f"{self.label} against LIGO-P1800115: 5% / 50% / 95% points in km"]
        for analysis, group in self.by_analysis().items():
            rows = layout.table([HEADS, *(difference.cells() for difference in group)], "<>")
            parts.append(f"{analysis.title}\n{rows}")
        return "\n\n".join([*parts, "\n".join(map(layout.paragraph, self.notes))])

    def as_dict(self) -> dict[str, Any]:
        """Give the comparison as JSON data."""
        return {
            "label": self.label,
            "differences": [
                {
                    "analysis": one.analysis.key,
                    "quantity": one.quantity,
                    "released_star": one.star,
                    "ours": one.ours._asdict(),
                    "released": one.released._asdict(),
                    "difference": one.shift._asdict(),
                    "jensen_shannon": asdict(one.divergence),
                }
                for one in self.differences
            ],
            "notes": list(self.notes),
        }


def is_like_gw170817(post: Posterior) -> bool:
    """Tell whether the source-frame chirp mass is within 2% of GW170817's."""
    if not post.has_event:
        return False
    chirp = binary.chirp_mass(post.ours("mass_1_source"), post.ours("mass_2_source"))
    return abs(interval(chirp, post.weights).median / _GW170817_CHIRP_MASS - 1) < 0.02


def compare(
    post: Posterior, references: Sequence[Reference], *, keep_prior: bool = False
) -> Comparison:
    """Compare a converted or inferred posterior with each analysis, heavier star with heavier."""
    post = reported(post, keep_prior=keep_prior)
    radii = {star.quantity: star.radius for star in stars_of(post, by_mass=True)}
    if (common := column(post, "radius_common")) is not None:
        radii["radius_common"] = common
    intervals = {name: interval(values, post.weights) for name, values in radii.items()}
    # The rows of a common-EOS result repeat its curves.
    curves = post.inference_record().effective_size if post.is_inferred else np.inf
    differences = tuple(
        Difference(
            reference.analysis,
            name,
            star,
            intervals[name],
            interval(reference.values[f"radius_{star}"]),
            jensen_shannon(
                radii[name], reference.values[f"radius_{star}"], post.weights, independent=curves
            ),
        )
        for reference in references
        for name, star in _PAIRS
        if name in radii
    )
    return Comparison(post.label, differences, tuple(_notes(post, "radius_common" in radii)))


def _notes(post: Posterior, has_common: bool) -> list[str]:
    if post.is_inferred:
        advice = "So does this result: radius_1 and radius_2 are like for like."
    elif has_common and record_of(post).reweighted:
        advice = (
            "radius_common is the like-for-like radius, and under this prior, which is flat in "
            "radius, the EOS-insensitive analysis is the one to set it beside. The parametrized "
            "ones add a prior on the equation of state, as 'gwradius infer' does. Per-star radii "
            "are usually wider."
        )
    elif has_common:
        advice = "radius_common is the like-for-like radius; per-star radii are usually wider."
    else:
        advice = "This binary has no radius_common, so nothing here is like for like."
    notes = [f"P1800115 assumes one equation of state for both stars. {advice}"]
    if not is_like_gw170817(post):
        notes.append("The chirp mass is not GW170817's, so these are stars of other masses.")
    return [
        *notes,
        *left_out(post),
        "Star 1 is the heavier. JS is the Jensen-Shannon divergence (0: equal, 1: disjoint), with "
        "its sampling noise; equal distributions stay below the floor 95% of the time.",
        f"P1800115: the LIGO and Virgo collaborations ({CITATION}).",
    ]


def _triple(found: Interval, form: str = "5.2f") -> str:
    return " / ".join(format(value, form) for value in found)


def paper_radius(mass: Array, tidal: Array) -> Array:
    """Give the paper's formula as printed: no fit error, and no limit on the compactness."""
    return get_relation(PAPER_RELATION)({"mass": mass, "lambda": tidal})


def paper_table(
    release: Mapping[Release, Mapping[str, Array]], posts: Sequence[Posterior] = ()
) -> list[dict[str, Any]]:
    """Tabulate each analysis's released radii beside the relation's, then each posterior's."""
    rows: list[dict[str, Any]] = []
    for analysis, samples in release.items():
        rows.append({"samples": analysis.title})
        for star in (1, 2):
            rows[-1][f"released_radius_{star}"] = interval(samples[f"radius_{star}"])._asdict()
            values = paper_radius(samples[f"mass_{star}"], samples[f"lambda_{star}"])
            rows[-1][f"relation_radius_{star}"] = interval(values)._asdict()
    for post in posts:
        rows.append({"samples": post.label})
        for star in (1, 2):
            if (tidal := column(post, f"lambda_{star}")) is not None:
                values = paper_radius(post.ours(f"mass_{star}_source"), tidal)
                rows[-1][f"relation_radius_{star}"] = interval(values, post.weights)._asdict()
    return rows


def format_paper_table(rows: Sequence[Mapping[str, Any]]) -> str:
    """Lay out `paper_table` as text."""
    heads = {
        f"{kind.lower()}_radius_{star}": f"{kind} R{star}"
        for star in (1, 2)
        for kind in ("Released", "Relation")
    }
    cells = [
        [row["samples"], *(_triple(Interval(**row[key])) if key in row else "" for key in heads)]
        for row in rows
    ]
    return (
        f"5% / 50% / 95% points in km. The relation is {PAPER_RELATION}, without its error.\n\n"
        + layout.table([["Samples", *heads.values()], *cells], "<>")
    )
