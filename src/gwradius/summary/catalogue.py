"""One table for many files, with a row for each analysis."""

import csv
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace as revise

from gwradius._support.layout import printable, table
from gwradius.columns import MASSES, QUANTITIES, RADII
from gwradius.io.files.atomic import atomic_output
from gwradius.io.files.containers import stem
from gwradius.pipeline.files import Printed
from gwradius.pipeline.folders import place_of
from gwradius.pipeline.jobs import Outcome
from gwradius.summary import tables
from gwradius.summary.tables import Row

_SHOWN = (*MASSES, *RADII, "disk_mass", "chirp_mass_source", "lambda_tilde")
_FIRST_HEADS = ["file", "label", "status"]


def _cell(row: Row, name: str) -> str:
    found, show = row.points(name), QUANTITIES[name].format
    if not row.has(name):
        return "-"
    if name in row.upper_limits:
        return QUANTITIES[name].format_limit(row.upper_limits[name])
    return f"{show(found.median)} [{show(found.low)}, {show(found.high)}]"


def _rows(outcomes: Sequence[Outcome]) -> list[tuple[Outcome, Row]]:
    return [
        (outcome, tables.row_of(analysis.data))
        for outcome in outcomes
        for analysis in outcome.analyses or [Printed({})]
    ]


def as_dict(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Give the outcomes as JSON data."""
    return {
        "analyses": [
            {
                "file": printable(o.path),
                "output": o.output and printable(o.output),
                "status": o.status,
            }
            | analysis.data
            for o in outcomes
            for analysis in o.analyses
        ],
        "failures": [
            {"file": printable(o.path), "error": printable(o.messages[0])}
            for o in outcomes
            if o.status == "failed"
        ],
    }


def _columns(outcomes: Sequence[Outcome]) -> dict[str, list[Any]]:
    rows = _rows(outcomes)
    columns: dict[str, list[Any]] = {
        "file": [printable(outcome.path) for outcome, _ in rows],
        "label": [row.label for _, row in rows],
        "status": [outcome.status for outcome, _ in rows],
        "samples": [row.samples for _, row in rows],
        "effective_size": [row.effective_size for _, row in rows],
        "flagged": [row.flagged for _, row in rows],
    }
    columns |= tables.as_columns([row for _, row in rows], _SHOWN)
    columns["message"] = [printable(" ".join([*o.messages, *row.notes])) for o, row in rows]
    return columns


def write_table(outcomes: Sequence[Outcome], path: Path) -> None:
    """Write the outcomes in full as CSV, or as a table for a paper, in place of any earlier one."""
    rows = _rows(outcomes)
    is_distinct = len({row.label for _, row in rows} - {""}) == len(rows)
    files = Counter(outcome.path for outcome, _ in rows)
    named = [
        row if is_distinct else revise(row, label=_name(outcome, row, files[outcome.path]))
        for outcome, row in rows
    ]
    content = tables.as_file(
        path.suffix, _columns(outcomes), partial(tables.cells, named), tables.caption(named)
    )
    with atomic_output(path, force=True) as scratch:
        scratch.write_bytes(content)


def _name(outcome: Outcome, row: Row, analyses: int) -> str:
    return stem(outcome.path) if analyses == 1 else f"{stem(outcome.path)}: {row.label}"


def without_table(files: Sequence[Path], table: Path | None) -> list[Path]:
    """Leave out of a folder's files the table that an earlier run wrote there."""
    if table is None or tabled_files(table) is None:
        return list(files)
    return [path for path in files if place_of(path) != place_of(table)]


def tabled_files(path: Path) -> set[str] | None:
    """Give the files that an earlier table is of; None if the file is no such table."""
    try:
        with path.open(newline="") as file:
            rows = csv.reader(file)
            return {row[0] for row in rows if row} if next(rows, [])[:3] == _FIRST_HEADS else None
    except (OSError, ValueError, csv.Error):
        return None


def as_text(outcomes: Sequence[Outcome]) -> str:
    """Give the outcomes as a table to read."""
    lines = [[*_FIRST_HEADS, "verdict", "radius", "disk_mass", "flagged"]]
    rows = _rows(outcomes)
    for outcome, row in rows:
        lines.append(
            [
                str(outcome.path),
                row.label or "-",
                outcome.status,
                row.verdict or ("unknown prior" if row.samples else "-"),
                ", ".join(_cell(row, name) for name in row.quoted if row.has(name)) or "-",
                _cell(row, "disk_mass"),
                f"{row.flagged:.1%}" if row.samples else "-",
            ]
        )
    counts = Counter(outcome.status for outcome in outcomes)
    level = next((f"{100 * row.level:g}%" for _, row in rows if row.samples), "90%")
    priors = Counter(row.prior for _, row in rows)
    return (
        f"{table(lines, '<<<<>')}\n\n"
        f"Medians with {level} intervals, or {level} limits, in km and Msun. The radius is that of "
        f"both stars, or of each.\nPrior: flat in radius for {priors['flat in radius']} analyses, "
        f"the run's own for {priors['run']}.\nFiles: {counts['converted']} converted, "
        f"{counts['skipped']} skipped as done, {counts['failed']} failed."
    )
