"""Classifying files: the work for one file, and one table for many."""

from collections.abc import Mapping, Sequence
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

from gwradius._support.layout import percent, printable, table
from gwradius.classification.analysis import classify_with
from gwradius.classification.known import KnownEos
from gwradius.classification.result import LEFT, PROBABILITIES, RADII
from gwradius.columns import QUANTITIES
from gwradius.errors import naming
from gwradius.io.files.atomic import atomic_output
from gwradius.io.posteriors.labels import named, whereabouts
from gwradius.io.posteriors.reading import read_many
from gwradius.io.posteriors.writing import create
from gwradius.pipeline.files import Printed, Request
from gwradius.pipeline.jobs import Outcome
from gwradius.posterior import Posterior
from gwradius.summary import tables

_SHOWN = {
    "has_ns": "HasNS",
    "has_remnant": "HasRemnant",
    "has_mass_gap": "HasMassGap",
    "prompt_collapse": "Prompt collapse",
}


class ClassifyOptions(NamedTuple):
    """What ``gwradius classify`` asks of every file, besides its `Request`."""

    known: KnownEos
    tides: bool
    level: float
    force: bool


def classify_file(
    request: Request, options: ClassifyOptions, paths: tuple[Path, Path | None]
) -> list[Printed]:
    """Classify the analyses of the first path, and write their rows to any second one."""
    path, output = paths
    results = []
    for post in named(read_many([path], request.labels, columns=request.columns), request.names):
        with naming(whereabouts(post)):
            results.append(
                classify_with(
                    post, request.settings, options.known, tides=options.tides, level=options.level
                )
            )
    if output:
        plain = [Posterior(result.rows.columns, result.label) for result in results]
        create(plain, output, force=options.force, inputs=[path], receipts={})
    return [Printed(result.as_dict(), str(result)) for result in results]


def _each(outcomes: Sequence[Outcome]) -> list[tuple[Outcome, dict[str, Any]]]:
    return [(o, analysis.data) for o in outcomes for analysis in o.analyses or [Printed({})]]


def _results(data: Mapping[str, Any], markup: tables.Markup) -> list[str]:
    """Give the probabilities and the remnant mass of one analysis; dashes if it failed."""
    if not data:
        return ["--"] * (len(_SHOWN) + 1)
    chances = [markup.text(percent(data[name]) or "unknown") for name in _SHOWN]
    decimals = QUANTITIES["remnant_mass"].decimals
    return [*chances, tables.cell(tables.row_of(data), "remnant_mass", decimals, markup)]


def _caption(options: ClassifyOptions) -> str:
    """Say what the rows of a table assume."""
    update = ", updated by each signal's tides where it has them" if options.tides else ""
    return (
        f"Averaged over {options.known.description}{update}. Masses are medians with "
        f"{100 * options.level:g}% intervals, or limits."
    )


def as_text(outcomes: Sequence[Outcome], options: ClassifyOptions) -> str:
    """Give the outcomes as a table to read."""
    rows = [["file", "label", *_SHOWN, "remnant_mass [Msun]"]]
    for outcome, data in _each(outcomes):
        rows.append([str(outcome.path), data.get("label", "failed"), *_results(data, tables.PLAIN)])
    return f"{table(rows, '<<>')}\n\n{_caption(options)}"


def _columns(outcomes: Sequence[Outcome]) -> dict[str, list[Any]]:
    """Give every number in full, with a row for each analysis."""
    rows = _each(outcomes)
    columns: dict[str, list[Any]] = {
        "file": [printable(outcome.path) for outcome, _ in rows],
        "label": [data.get("label", "") for _, data in rows],
        "status": [outcome.status for outcome, _ in rows],
    }
    columns |= {name: [data.get(name, nan) for _, data in rows] for name in PROBABILITIES}
    for name in (*RADII, *LEFT):
        found = [data.get("quantities", {}).get(name, {}) for _, data in rows]
        for part in ("low", "median", "high"):
            columns[f"{name}_{part}"] = [points.get(part, nan) for points in found]
    for name in LEFT:
        columns[f"{name}_limit"] = [data.get("upper_limits", {}).get(name, nan) for _, data in rows]
    columns["message"] = [printable(" ".join([*o.messages, *d.get("notes", ())])) for o, d in rows]
    return columns


def write_table(outcomes: Sequence[Outcome], options: ClassifyOptions, path: Path) -> None:
    """Write the outcomes as CSV, LaTeX or Markdown, in place of any earlier table."""

    def lines(markup: tables.Markup) -> list[list[str]]:
        found = _each(outcomes)
        labels = [data.get("label", "") for _, data in found]
        if not all(labels) or len(set(labels)) < len(labels):
            labels = [f"{o.path.name} {data.get('label', '(failed)')}" for o, data in found]
        rows = [["", *_SHOWN.values(), markup.head("remnant_mass")]]
        for label, (_, data) in zip(labels, found, strict=True):
            rows.append([markup.text(label), *_results(data, markup)])
        return rows

    with atomic_output(path, force=True) as scratch:
        scratch.write_bytes(
            tables.as_file(path.suffix, _columns(outcomes), lines, _caption(options))
        )
