"""What `gwradius.classify` returns, in numbers, words, JSON data and HTML."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gwradius._support.layout import html_page, paragraph, percent, table
from gwradius.classification.known import KnownEos
from gwradius.columns import QUANTITIES
from gwradius.errors import option
from gwradius.fit import Citation
from gwradius.posterior import Posterior
from gwradius.remnant.binaries import DiskFlag
from gwradius.remnant.collapse import COLLAPSE
from gwradius.stats.intervals import Interval, interval, quantiles

PROBABILITIES = {
    "neutron_star_1": "body 1 is a neutron star",
    "neutron_star_2": "body 2 is a neutron star",
    "has_ns": "HasNS: either body lies between 1 Msun and the maximum mass",
    "has_remnant": "HasRemnant: matter is left outside the final body",
    "has_mass_gap": "HasMassGap: either body has 3 to 5 Msun",
    "prompt_collapse": "prompt collapse: a black hole forms at once, or is there already",
}
RADII = ("radius_1", "radius_2")
LEFT = ("disk_mass", "ejecta_mass", "remnant_mass")
NOTHING = 0.001
"""In Msun. A mass whose median is below this is given as a limit."""

_FEWEST_ROWS = 50
_UNDECIDED = 0.01
"""The most that an unknown spin may leave open of HasRemnant."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Classification:
    """What a merger left behind. Radii are in km, and masses in solar masses."""

    label: str
    neutron_star_1: float
    neutron_star_2: float
    """The probability that a body is below the maximum mass."""
    has_ns: float
    has_remnant: float
    """NaN if it hangs on a spin that the samples do not have."""
    has_mass_gap: float
    prompt_collapse: float
    """The probability that a black hole forms at once, or is there already."""
    level: float
    intervals: Mapping[str, Interval]
    """Of each radius, given that its body is a star, and of the disk, the ejecta and their sum."""
    limits: Mapping[str, float]
    """Upper limits on those masses that are mostly zero."""
    assumes: str
    used_tides: bool
    effective_size: float
    """How many equations of state count."""
    notes: tuple[str, ...]
    citations: tuple[Citation, ...]
    """Of the equations of state."""
    rows: Posterior
    """The equally weighted draws behind all these numbers."""

    @property
    def headline(self) -> str:
        """The answer in a sentence."""
        if self.neutron_star_1 == self.neutron_star_2 == 0:
            return "Two black holes: no matter is left."
        kinds = ("two black holes", "a black hole and a neutron star", "two neutron stars")
        stars = sum((self.rows[f"lambda_{body}"] != 0).astype(int) for body in (1, 2))
        chances = np.bincount(stars, minlength=3) / len(self.rows)
        kind = f"{kinds[chances.argmax()].capitalize()} ({percent(chances.max())})."
        if chances.argmax() == 2:
            return f"{kind} The chance of prompt collapse is {percent(self.prompt_collapse)}."
        if math.isnan(self.has_remnant):
            return f"{kind} Whether matter is left depends on the black hole's spin."
        return f"{kind} The chance that matter is left outside is {percent(self.has_remnant)}."

    @property
    def method(self) -> str:
        """What the numbers assume."""
        update = ", updated by this signal's tides" if self.used_tides else ""
        return f"Averaged over {self.assumes}{update} ({self.effective_size:.0f} effective curves)."

    def probability_rows(self) -> list[list[str]]:
        """Give each probability beside its meaning."""
        return [
            [percent(getattr(self, name)) or "unknown", text]
            for name, text in PROBABILITIES.items()
        ]

    def quantity_rows(self) -> list[list[str]]:
        """Give the table of radii and masses, with its heads."""
        tail = 50 * (1 - self.level)
        rows = [["", f"{tail:g}%", "median", f"{100 - tail:g}%", "", ""]]
        for name, found in self.intervals.items():
            quantity, remark = QUANTITIES[name], ""
            cells = list(map(quantity.format, found))
            if name in self.limits:
                cells = ["", "", quantity.format_limit(self.limits[name])]
                remark = f"{100 * self.level:g}% limit"
            elif name in RADII and (chance := getattr(self, f"neutron_star_{name[-1]}")) < 0.995:
                remark = f"if it is a star ({percent(chance)})"
            rows.append([name, *cells, quantity.unit, remark])
        return rows

    def as_dict(self) -> dict[str, Any]:
        """Give the result as JSON data."""
        return {
            "label": self.label,
            "answer": self.headline,
            **{name: getattr(self, name) for name in PROBABILITIES},
            "level": self.level,
            "quantities": {
                name: found._asdict() | {"unit": QUANTITIES[name].unit}
                for name, found in self.intervals.items()
            },
            "upper_limits": dict(self.limits),
            "assumes": self.assumes,
            "used_tides": self.used_tides,
            "effective_size": self.effective_size,
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        parts = [f"{self.label}\n{paragraph(self.headline)}", table(self.probability_rows(), "><")]
        if self.neutron_star_1 or self.neutron_star_2:
            parts.append(table(self.quantity_rows(), "<>>><") if self.intervals else "")
            parts.append(paragraph(self.method))
        parts.append("\n".join(paragraph(f"Note: {note}") for note in self.notes))
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        chances = ", ".join(f"{n} {getattr(self, n):.2f}" for n in list(PROBABILITIES)[2:])
        return f"<Classification {self.label!r}: {chances}>"

    def _repr_html_(self) -> str:
        above = [self.label, self.headline, *map(" ".join, self.probability_rows())]
        return html_page(above, self.quantity_rows(), [self.method, *self.notes])


def summed_up(
    rows: Posterior,
    known: KnownEos,
    effective_size: float,
    level: float,
    used_tides: bool,
    notes: tuple[str, ...],
) -> Classification:
    """Work out the probabilities and intervals of the drawn rows."""
    remnant = rows["has_remnant"]
    certain, undecided = float(np.mean(remnant == 1)), float(np.mean(np.isnan(remnant)))
    notes += _remarks(rows, certain, undecided)
    names = [name for name in RADII if np.isfinite(rows[name]).sum() >= _FEWEST_ROWS]
    # An interval that left out many rows would be of another question.
    names += [name for name in LEFT if name in rows and np.isnan(rows[name]).mean() <= 0.05]
    intervals = {name: interval(rows[name], level=level) for name in names}
    limited = [name for name in names if name in LEFT and intervals[name].median < NOTHING]
    return Classification(
        label=rows.label,
        neutron_star_1=float(np.mean(rows["lambda_1"] != 0)),
        neutron_star_2=float(np.mean(rows["lambda_2"] != 0)),
        has_ns=float(rows["has_ns"].mean()),
        has_remnant=certain + undecided / 2 if undecided <= _UNDECIDED else math.nan,
        has_mass_gap=float(rows["has_mass_gap"].mean()),
        prompt_collapse=float(rows[COLLAPSE].mean()),
        level=level,
        intervals=intervals,
        limits={name: float(quantiles(rows[name], [level])[0]) for name in limited},
        assumes=known.description,
        used_tides=used_tides,
        effective_size=effective_size,
        notes=notes,
        citations=known.citations,
        rows=rows,
    )


def _remarks(rows: Posterior, certain: float, undecided: float) -> tuple[str, ...]:
    def fraction(flag: DiskFlag) -> float:
        return float(np.mean(rows["disk_flags"] & int(flag) != 0))

    notes = []
    if undecided > _UNDECIDED:
        notes.append(
            f"HasRemnant lies between {percent(certain)} and {percent(certain + undecided)}: the "
            f"samples have no spin for the black hole. Supply it with {option('bh_spin', 'CHI')}."
        )
    elif fraction(DiskFlag.NO_SPIN):
        notes.append(
            f"The masses leave out the {percent(fraction(DiskFlag.NO_SPIN))} of draws that have a "
            f"black hole, whose spin is unknown. Supply it with {option('bh_spin', 'CHI')}."
        )
    if fraction(DiskFlag.NO_RADIUS):
        notes.append(
            f"In {percent(fraction(DiskFlag.NO_RADIUS))} of the draws a body is lighter than any "
            "star of its equation of state. The radii and masses leave those out."
        )
    if fraction(DiskFlag.SPIN_FROM_CHI_EFF) > 0.05:
        notes.append("The black hole's spin is from chi_eff, taking the star to have none.")
    if fraction(DiskFlag.ONE_BLACK_HOLE) > 0.05:
        notes.append(
            "With a black hole, the masses hold the spread between formulae, and no scatter about "
            "simulations: none is calibrated."
        )
    if (outside := fraction(DiskFlag.OUT_OF_RANGE)) > 0.05:
        notes.append(f"{percent(outside)} of the draws lie outside the range of a disk model.")
    return tuple(notes)
