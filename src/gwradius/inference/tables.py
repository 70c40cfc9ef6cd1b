"""The further tables of a common-EOS result: its steps, its ranking and its Bayes factors."""

import math
from collections.abc import Sequence

from gwradius._support.layout import percent, table
from gwradius.columns import QUANTITIES
from gwradius.record import InferenceRecord

_IN_STEPS = ("radius_1p4", "lambda_1p4", "max_mass", "pressure_2nsat")


def points(name: str, found: Sequence[float | None] | None) -> str:
    """Write the 5, 50 and 95% points at the quantity's precision; nothing if they are unknown."""
    known = [value for value in found or () if value is not None and not math.isnan(value)]
    if len(known) < 3:
        return ""
    return " / ".join(
        map(QUANTITIES[name].format if name in QUANTITIES else "{:.3g}".format, known)
    )


def steps(record: InferenceRecord) -> str:
    """Lay out the result after each constraint in turn."""
    if not record.steps:
        return ""
    names = [name for name in _IN_STEPS if name in record.prior]
    stages = [
        ("prior", record.prior),
        *((f"+ {step.name}", step.intervals) for step in record.steps),
    ]
    rows = [
        [f"  {title}", *(points(name, found[name]) for name in names)] for title, found in stages
    ]
    return table([["Step by step", *names], *rows], "<>")


def _sizes(radius: float | None, max_mass: float) -> list[str]:
    return [f"{radius:.2f}" if radius else "none", f"{max_mass:.2f}"]


def ranking(record: InferenceRecord) -> str:
    """Lay out the most probable of the user's own equations of state."""
    if not record.ranking:
        return ""
    rows = [["Your EOSs", "radius_1p4", "max_mass", "ln B", "probability", ""]]
    for rank in record.ranking:
        factor = "ruled out" if rank.ln_bayes_factor is None else f"{rank.ln_bayes_factor:z.2f}"
        remark = "maximum mass too low" if rank.max_mass < record.min_max_mass else ""
        sizes = _sizes(rank.radius_1p4, rank.max_mass)
        rows.append([f"  {rank.eos}", *sizes, factor, percent(rank.probability), remark])
    rest = record.curves - len(record.ranking)
    return table(rows, "<>>>><") + (f"\n  and {rest} more" if rest else "")


def bayes_factors(record: InferenceRecord) -> str:
    """Lay out the Bayes factors of the named equations of state, with their notes."""
    entries = record.bayes_factors
    if not entries:
        return ""
    rows = [["Named EOS", "radius_1p4", "max_mass", "ln B", ""]]
    for entry in entries:
        factor = entry.ln_bayes_factor
        if factor is None:
            text = "unknown" if entry.upper_limit else "ruled out"
        elif entry.upper_limit:
            text = f"< {factor:.1f}"
        elif entry.error:
            text = f"{factor:.2f} +- {entry.error:.2f}"
        else:
            text = f"{factor:.2f}" if factor else "0"
        remarks = ["beyond the samples"] if entry.upper_limit else []
        if entry.max_mass < record.min_max_mass:
            remarks.append("maximum mass too low")
        sizes = _sizes(entry.radius_1p4, entry.max_mass)
        rows.append([f"  {entry.eos}", *sizes, text, ", ".join(remarks)])
    notes = [f"{entry.eos}: {note}" for entry in entries for note in entry.notes]
    return "\n".join([table(rows, "<>>><"), *notes])
