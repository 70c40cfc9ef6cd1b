"""The table of results for a paper, as LaTeX, Markdown, CSV or the cells of a page."""

import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec
import numpy as np

from gwradius._support.layout import printable
from gwradius._support.types import Column
from gwradius.columns import ENSEMBLES, MASSES, OF_EOS, QUANTITIES
from gwradius.io.files import table_writing
from gwradius.summary import latex

ENDINGS = (".tex", ".md", ".csv")
NAMES = (
    "chirp_mass_source",
    *MASSES,
    "lambda_tilde",
    "radius_common",
    "radius_1",
    "radius_2",
    *OF_EOS,
    *ENSEMBLES,
    "total_ejecta_mass",
)
_MOST_COLUMNS = 4
"""With more analyses than this, each gets a row instead of a column."""


class StoredInterval(msgspec.Struct, frozen=True):
    """An interval, its median, and the fraction of the samples that have no value."""

    low: float = math.nan
    median: float = math.nan
    high: float = math.nan
    nan: float = 0.0


class Row(msgspec.Struct, frozen=True):
    """What tables show of `Summary.as_dict`. The defaults are for a file that failed."""

    label: str = ""
    samples: int = 0
    effective_size: float = math.nan
    flagged: float = math.nan
    level: float = 0.9
    verdict: str | None = None
    prior: str = ""
    quoted: tuple[str, ...] = ()
    prior_driven: tuple[str, ...] = ()
    upper_limits: dict[str, float] = {}
    quantities: dict[str, StoredInterval] = {}
    notes: tuple[str, ...] = ()
    classification: dict[str, Any] | None = None

    def points(self, name: str) -> StoredInterval:
        """Give a quantity's interval; NaN if it has none."""
        return self.quantities.get(name, StoredInterval())

    def has(self, name: str) -> bool:
        """Tell whether there is a number to quote."""
        return math.isfinite(self.points(name).median) and name not in self.prior_driven


def row_of(summary: Mapping[str, Any]) -> Row:
    """Read the JSON data of a summary."""
    return msgspec.convert(summary, Row)


class Markup(NamedTuple):
    """How one format spells the parts of a table."""

    text: Callable[[str], str]
    head: Callable[[str], str]
    interval: str
    limit: str


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~#!])", r"\\\1", printable(text))


def _typeset(name: str) -> str:
    return QUANTITIES[name].label


def _spelled(name: str) -> str:
    return f"{name} [{QUANTITIES[name].unit}]" if QUANTITIES[name].unit else name


LATEX = Markup(latex.escape, _typeset, "${}^{{+{}}}_{{-{}}}$", "$< {}$")
_MARKDOWN = LATEX._replace(text=_markdown_text)
PLAIN = Markup(printable, _spelled, "{} +{} -{}", "< {}")


def _decimals(rows: Sequence[Row], name: str) -> int:
    """Give two figures to the narrowest interval of a quantity, so that all share one precision."""
    shown = [row for row in rows if row.has(name)]
    # A limit of nothing would ask for any number of decimals.
    shown = [row for row in shown if name not in ENSEMBLES or name not in row.upper_limits]
    widths = [row.points(name).high - row.points(name).low for row in shown]
    most = QUANTITIES[name].decimals + 1 if QUANTITIES[name].unit else QUANTITIES[name].decimals
    narrowest = min((width for width in widths if width > 1e-9), default=0)
    return min(latex.decimals_for(narrowest), most) if narrowest else QUANTITIES[name].decimals


def cell(row: Row, name: str, decimals: int, markup: Markup) -> str:
    """Give an interval, a limit or a dash."""
    if not row.has(name):
        return "--"
    found = row.points(name)
    if name in row.upper_limits:
        text = markup.limit.format(f"{max(row.upper_limits[name], 10**-decimals):.{decimals}f}")
    else:
        parts = found.median, found.high - found.median, found.median - found.low
        text = markup.interval.format(*(f"{part:.{decimals}f}" for part in parts))
    if found.nan >= 0.01:
        text += markup.text(f" ({100 * (1 - found.nan):.2g}% of samples)")
    return text


def cells(rows: Sequence[Row], markup: Markup = PLAIN) -> list[list[str]]:
    """Give the lines of the table, of which the first holds the heads."""
    lines = [["", *(markup.text(row.label) for row in rows)]]
    for name in NAMES:
        if any(row.has(name) for row in rows):
            decimals = _decimals(rows, name)
            lines.append([markup.head(name), *(cell(r, name, decimals, markup) for r in rows)])
    if any(row.verdict for row in rows):
        lines.append(["Radius", *(row.verdict or "--" for row in rows)])
    if len({row.prior for row in rows}) > 1:
        lines.append(["Prior", *(row.prior for row in rows)])
    return lines if len(rows) <= _MOST_COLUMNS else list(map(list, zip(*lines, strict=True)))


def caption(rows: Sequence[Row]) -> str:
    """Say what the numbers are."""
    priors = {row.prior for row in rows}
    prior = {
        "flat in radius": " The prior is flat in radius.",
        "run": " The prior is the run's own.",
    }.get(priors.pop() if len(priors) == 1 else "", "")
    level = f"{100 * rows[0].level:g}%"
    limits = f", or {level} upper limits" if any(row.upper_limits for row in rows) else ""
    sentences = f"Medians with {level} credible intervals{limits}. Masses are in the source frame."
    sentences += prior
    if found := next((row.classification for row in rows if row.classification), None):
        sentences += (
            f" Where the radius is not measured, the remnant is averaged over {found['assumes']}."
        )
    return sentences


def as_latex(lines: Sequence[Sequence[str]], comment: str) -> str:
    """Give a ``tabular`` that needs no package, under a comment."""
    # The braces keep a name that starts with [ or * from being read as part of the \\ above it.
    head, *body = (re.sub(r"^(?=[\[*])", "{}", " & ".join(line)) + r" \\" for line in lines)
    return "\n".join(
        [
            f"% {' '.join(printable(comment).split())}",
            r"{\renewcommand{\arraystretch}{1.3}",
            rf"\begin{{tabular}}{{l{'c' * (len(lines[0]) - 1)}}}",
            *(f"  {line}" for line in (r"\hline", head, r"\hline", *body, r"\hline")),
            r"\end{tabular}}",
        ]
    )


def _as_markdown(lines: Sequence[Sequence[str]], below: str) -> str:
    ruled = (lines[0], ["---"] * len(lines[0]), *lines[1:])
    return "\n".join([*(f"| {' | '.join(line)} |" for line in ruled), "", _markdown_text(below)])


def as_columns(rows: Sequence[Row], names: Sequence[str]) -> dict[str, list[Any]]:
    """Give the numbers in full, with a row for each analysis."""
    columns: dict[str, list[Any]] = {}
    for name in names:
        for part in ("low", "median", "high"):
            columns[f"{name}_{part}"] = [getattr(row.points(name), part) for row in rows]
    return columns | {
        "level": [row.level for row in rows],
        "prior": [row.prior for row in rows],
        "verdict": [row.verdict or "" for row in rows],
        "quoted": [" ".join(row.quoted) for row in rows],
        "upper_limit": [
            max((row.upper_limits.get(name, math.nan) for name in row.quoted), default=math.nan)
            for row in rows
        ],
    }


def as_file(
    ending: str,
    columns: dict[str, list[Any]],
    lines: Callable[[Markup], Sequence[Sequence[str]]],
    below: str,
) -> bytes:
    """Give the content of a file: `lines` for ``.tex`` and ``.md``, and else `columns` as CSV."""
    if ending.lower() == ".tex":
        return f"{as_latex(lines(LATEX), below)}\n".encode()
    if ending.lower() == ".md":
        return f"{_as_markdown(lines(_MARKDOWN), below)}\n".encode()
    arrays: dict[str, Column] = {name: np.array(values) for name, values in columns.items()}
    table_writing.write_table(buffer := io.BytesIO(), arrays)
    return buffer.getvalue()


def paper_table(rows: Sequence[Row], ending: str) -> bytes:
    """Give the table of some summaries as the content of a file with one of `ENDINGS`."""
    names = [name for name in NAMES if any(name in row.quantities for row in rows)]
    columns = {"label": [row.label for row in rows]} | as_columns(rows, names)
    return as_file(ending, columns, partial(cells, rows), caption(rows))
