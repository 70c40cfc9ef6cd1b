"""Named columns from text, numpy and HDF5 files, and from tables in Python.

EOS tables, star curves, their weights and X-ray samples are all opened here.
"""

import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from gwradius._support.checks import in_unit
from gwradius._support.layout import listing
from gwradius._support.types import Array
from gwradius.errors import GwradiusError, GwradiusWarning
from gwradius.io.files.containers import blocks, container
from gwradius.io.files.named_columns import (
    NUCLEAR_UNITS,
    Columns,
    NoHeaderError,
    Stated,
    interpreted,
)
from gwradius.io.files.names import Vocabulary
from gwradius.io.files.numpy_files import read_arrays, read_npy
from gwradius.io.files.table import TextTable
from gwradius.io.files.table_layout import Layout, Preview, header_cells, is_row, number, preview

_HEAD_LINES = 1000
_DIMENSIONS = ("", "Msun", "km", "Pa", "g/cm^3", "1/km^2", "1/fm^3", "1/fm^4")
_NUCLEAR = re.compile(r"(?i)[\[(]?(all )?(in )?nuclear units[\])]?")
_ALL_IN = re.compile(r"(?i)[\[(]?\b(?:all in(?: units of)?|in units of|units ?[:=])([^\])]+)[\])]?")


def read_columns(source: Any, vocabulary: Vocabulary, stated: Stated) -> Columns:
    """Open a file, a dict, a DataFrame, an astropy table or an array."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        kind = container(path)
        if kind == "text":
            return text_columns(path, first_lines(path), vocabulary, stated)
        source = _stored_arrays(path, kind)
    names, arrays = _arrays(source, stated)
    units = list(map(_astropy_unit, arrays))

    def fetch(positions: Sequence[int]) -> list[Any]:
        return [in_unit(arrays[i], units[i], f"Column {names[i]!r}") for i in positions]

    return interpreted(names, units, fetch, vocabulary, stated)


def _astropy_unit(array: Any) -> str:
    """Pick the unit to convert an astropy Quantity or column to; "" for plain numbers."""
    if isinstance(array, list | tuple) and array:
        return _astropy_unit(array[0])
    unit = getattr(array, "unit", None)
    return "" if unit is None else next(filter(unit.is_equivalent, _DIMENSIONS), str(unit))


def _stored_arrays(path: Path, kind: str) -> Any:
    if kind == "npz":
        return read_arrays(path)
    if kind == "npy":
        return read_npy(path)
    if kind != "hdf5":
        raise GwradiusError(f"A text table, npz or HDF5 file is needed, but this is {kind}.")
    from gwradius.io.files.hdf5 import member, open_input

    with open_input(path) as file:
        nodes = {name: member(file, name) for name in file}
        return {name: node[()] for name, node in nodes.items() if hasattr(node, "dtype")}


def _arrays(source: Any, stated: Stated) -> tuple[list[str], list[Any]]:
    fields = getattr(getattr(source, "dtype", None), "names", None)
    if fields or hasattr(source, "keys"):
        keys = list(fields or source.keys())
        numbered = stated.names and keys == list(range(len(stated.names)))
        return stated.names if numbered else list(map(str, keys)), [source[key] for key in keys]
    if not isinstance(source, np.ndarray) or source.ndim < 2:
        raise GwradiusError(
            f"A file or a table with named columns is needed, not {type(source).__name__}."
        )
    if len(stated.names) != source.shape[-1]:
        raise NoHeaderError(
            f"It is an array of {source.shape[-1]} columns without names. List them in order: "
            + stated.option("columns", ["NAME", "NAME", "..."]),
            source.shape[-1],
        )
    return stated.names, list(np.moveaxis(source, -1, 0))


def first_lines(path: Path) -> list[str]:
    """Read a text table's first lines. If the file ends within them, the last one is empty."""
    text = next(blocks(path), b"").decode("utf-8-sig", errors="replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.split("\n", _HEAD_LINES)[:_HEAD_LINES]


def first_row(lines: list[str]) -> int:
    """Find the first line that starts with a digit; the number of lines if none does."""
    starts = (i for i, line in enumerate(lines) if line.lstrip(' \t"')[:1].isdigit())
    return next(starts, len(lines))


def plain_rows(lines: list[str]) -> Array | None:
    """Parse the values below any header, if the lines are a whole table of plain numbers."""
    rows = lines[first_row(lines) :]
    if not rows or rows[-1] or len(lines) == _HEAD_LINES:
        return None
    try:
        return np.loadtxt(rows, delimiter="," if "," in rows[0] else None, comments=None, ndmin=2)
    except ValueError:
        return None


def text_columns(path: Path, lines: list[str], vocabulary: Vocabulary, stated: Stated) -> Columns:
    """Open the columns of a text table that starts with these lines."""
    first = first_row(lines)
    if (plain := plain_rows(lines)) is not None:
        # The files of a folder share their header, which is then worked out once. One row of
        # their kind is enough for that: it shows the separator, and whether rows are numbered.
        separator = next((mark for mark in ",\t" if mark in lines[first]), " ")
        is_numbered = len(plain) > 1 and np.all(np.diff(plain[:, 0]) == 1)
        row = separator.join(["1" if is_numbered else "0.5"] * plain.shape[1])
        columns, layout = _header(tuple(lines[:first]), (row,), vocabulary, stated)
        if len(layout.names) == plain.shape[1] and not any(
            map(is_row, lines[layout.start : first])
        ):
            return replace(columns, fetch=lambda positions: plain.T[list(positions)])
    columns, layout = _header.__wrapped__(lines[:first], lines[first:], vocabulary, stated)
    table = TextTable(path, layout)
    return replace(columns, fetch=lambda at: list(table.read(list(map(str, at))).values()))


@lru_cache(maxsize=4)
def _header(
    above: Sequence[str], rows: Sequence[str], vocabulary: Vocabulary, stated: Stated
) -> tuple[Columns, Layout]:
    """Interpret the lines above the rows. The layout names each column by its position."""
    lines, common = _without_common_unit(list(above), vocabulary)
    lines += rows
    if any("\t\t" in line for line in lines[: len(above) + 2]) and _aligned(lines):
        lines = [line.replace("\t", "  ") for line in lines]
    found = preview(lines, vocabulary.knows, named=bool(stated.names))
    names = _chosen_names(found, vocabulary, stated)
    units, start = _line_of_units(lines[: len(above)], found, vocabulary)
    layout = replace(found.layout([str(i) for i in range(len(names))]), start=start)
    columns = interpreted(names, units or [""] * len(names), list, vocabulary, stated)
    return replace(columns, common_unit=columns.common_unit or common), layout


def _aligned(lines: list[str]) -> bool:
    """Tell whether runs of tabs line the columns up, rather than mark empty cells."""
    rows = [line for line in lines if line.lstrip()[:1].isdigit()]
    return len({len(row.split()) for row in rows}) == 1


def _without_common_unit(lines: list[str], vocabulary: Vocabulary) -> tuple[list[str], str]:
    """Take out a remark above the rows, such as "[All in nuclear units]" or "units: g/cm^3"."""
    for index, line in enumerate(lines):
        remark, unit = _NUCLEAR.search(line), NUCLEAR_UNITS
        if not remark and (remark := _ALL_IN.search(line)):
            unit = vocabulary.unit(remark[1]) or ""
        if remark and unit:
            return [*lines[:index], line.replace(remark[0], ""), *lines[index + 1 :]], unit
    return lines, ""


def _chosen_names(found: Preview, vocabulary: Vocabulary, stated: Stated) -> list[str]:
    """Take the stated names, unless they contradict a header that is understood."""
    own = found.names()
    if not stated.names:
        if own is None:
            raise NoHeaderError(str(found.no_header(stated.prefix + "columns")), found.filled)
        return own
    known = {
        i: meaning for i, name in enumerate(own or ()) if (meaning := vocabulary.meaning(name))
    }
    if own is None or len(known) < 2:
        return stated.names
    if len(own) == len(stated.names) and all(
        vocabulary.meaning(stated.names[i]) in (meaning, None) for i, meaning in known.items()
    ):
        return stated.names
    warnings.warn(
        f"{stated.option('columns')} was not applied to a table with its own header, "
        f"{listing(own)}. To overrule a header, give pairs NAME=meaning.",
        GwradiusWarning,
        stacklevel=2,
    )
    return own


def _line_of_units(
    lines: list[str], found: Preview, vocabulary: Vocabulary
) -> tuple[list[str], int]:
    """Find any line of units next to the header, and the first line that may be a row."""
    if found.header is None:
        return [], found.start

    def is_unit(text: str) -> bool:
        return bool(vocabulary.unit(text))

    worded = [index for index, line in enumerate(lines) if line.strip("#% \t,;")]
    below = [index for index in worded if index > found.header]
    above = [index for index in worded if index < found.header]
    for index in below[:1] + above[-1:]:
        cells = header_cells(lines[index], found.separator, found.width, is_unit)
        if (
            found.filled - 1 <= len(cells) <= found.width
            and (len(cells) >= found.filled or found.separator != " ")
            and (any(map(is_unit, cells)) or set(cells) == {"-"})
            and all(cell in ("", "1") or number(cell, found.decimal) is None for cell in cells)
        ):
            return cells + [""] * found.width, max(found.start, index + 1)
    return [], found.start
