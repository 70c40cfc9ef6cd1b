"""A table that gives single events of a catalogue their own options."""

import csv
from pathlib import Path
from typing import NamedTuple

from gwradius._support.layout import listing
from gwradius._support.paths import exists
from gwradius.constants import HIGHEST_REDSHIFT
from gwradius.errors import GwradiusError
from gwradius.io.files.containers import reading
from gwradius.io.files.names import Vocabulary

_HEADINGS = Vocabulary(
    {
        "file": "event filename path",
        "label": "analysis",
        "columns": "",
        "redshift": "z host_redshift",
        "sampling_prior": "prior",
    }
)
_BLANK = ("", "-", "nan")


class EventOptions(NamedTuple):
    """One row. A cell that is empty or a dash is None."""

    file: str
    label: str | None = None
    columns: str | None = None
    redshift: float | None = None
    sampling_prior: str | None = None
    """A prior file is looked for beside the table first."""


def read_event_options(path: Path) -> list[EventOptions]:
    """Read a text table with the column ``file`` and any of the others."""
    with reading(path):
        lines = path.read_text("utf-8-sig", errors="surrogateescape").splitlines()
        header, *body = [line.strip(" ") for line in lines if line.strip()] or [""]
        separator = next((mark for mark in ",;\t" if mark in header), " ")
        kept = [header.lstrip("# "), *(line for line in body if not line.startswith("#"))]
        names, *rows = csv.reader(kept, delimiter=separator, skipinitialspace=True)
        meanings = _meanings(names)
        if long := next((row for row in rows if len(row) > len(names)), None):
            raise GwradiusError(
                f"The row of {long[0]} has more cells than the header. Put a list in quotes."
            )
        cells = (zip(meanings, map(str.strip, row), strict=False) for row in rows if any(row))
        return [_row({k: v for k, v in row if v not in _BLANK}, path.parent) for row in cells]


def _meanings(names: list[str]) -> list[str]:
    meanings: list[str] = []
    for name in names:
        heading = _HEADINGS.heading(name.strip())
        if heading is None or heading.meaning in meanings:
            raise GwradiusError(
                f"Its column {name!r} is not one of {listing(_HEADINGS.meanings)}, each once."
            )
        meanings.append(heading.meaning)
    if "file" not in meanings:
        raise GwradiusError("It needs a column named file, with the name of each event's file.")
    return meanings


def _row(cells: dict[str, str], folder: Path) -> EventOptions:
    file, typed, prior = (cells.get(name) for name in ("file", "redshift", "sampling_prior"))
    try:
        redshift = None if typed is None else float(typed)
    except ValueError:
        redshift = -1.0
    if redshift is not None and not 0 <= redshift <= HIGHEST_REDSHIFT:
        raise GwradiusError(f"The redshift of {file} is {typed!r}. Give a number such as 0.0099.")
    if prior and exists(folder / prior):
        prior = str(folder / prior)
    return EventOptions(file or "", cells.get("label"), cells.get("columns"), redshift, prior)
