"""Finding the separator, decimal mark and header of a text table."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from gwradius.errors import GwradiusError, option
from gwradius.io.files import limits

WHITESPACE = " "
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "nan", "NaN")

# In order of preference, for rows that read equally well under several.
_DIALECTS = [(s, d) for d in ".," for s in (",", ";", "\t", WHITESPACE, "|")]
_SAMPLE_ROWS = 20
_LONGEST_SPACED_HEADER = 2000
_COMMENT = ("#", "%")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|[A-Z/0]+!|#+[,;\t])")
_THOUSANDS = re.compile(r"[-+]?\d{1,3}([.,'\s])\d{3}(?:\1\d{3})*([.,])\d+")
_INTEGER = re.compile(r"\d+(\.0*)?")
_DIGIT = re.compile(r"\d")
_BRACKETS_APART = re.compile(r"\[[^\]]*\]|\([^)]*\)|\S+")
_WITH_BRACKETS = re.compile(r"(?:\s*\[[^\]]*\]|\s*\([^)]*\)|\S)+")


@dataclass(frozen=True)
class Layout:
    """How one text table is laid out."""

    separator: str
    decimal: str
    names: tuple[str, ...]
    """One for each cell of a row; empty for an index or an unnamed column."""
    header: int | None
    """Index of the header among the file's lines, if it has one."""
    start: int
    """Index of the first line that may be a row."""


def number(cell: str, decimal: str = ".") -> float | None:
    """Parse a cell: NaN if it is blank, and None if it is not clearly a number."""
    if decimal == "." and "_" not in cell:
        try:
            return float(cell)
        except ValueError:
            pass
    cell = cell.strip()
    if cell in MISSING:
        return float("nan")
    # Beside a decimal mark, the other mark can only separate thousands. Alone it could be either.
    if (grouped := _THOUSANDS.fullmatch(cell)) and grouped[2] == decimal != grouped[1]:
        cell = cell.replace(grouped[1], "")
    if "_" in cell or ("." if decimal == "," else ",") in cell:
        return None
    cell = cell.replace(decimal, ".").replace("\N{MINUS SIGN}", "-")
    try:
        return float(cell.replace("D", "e").replace("d", "e"))  # Fortran's exponents.
    except ValueError:
        return None


def split(line: str, separator: str) -> list[str]:
    """Split a line into its cells."""
    if separator == WHITESPACE:
        if '"' not in line:
            return line.split()
        line = line.replace("\t", " ").strip()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def is_row(line: str) -> bool:
    """Tell whether a line is neither blank, nor separators alone, nor a comment."""
    content = line.lstrip(' \t,;|"')
    return bool(content) and (
        not content.startswith(_COMMENT) or bool(_SPREADSHEET_ERROR.match(content))
    )


def header_cells(
    line: str, separator: str, width: int, known: Callable[[str], bool] | None = None
) -> list[str]:
    """Split a header line, which may be a comment, into names.

    Where spaces separate the columns and there are more words than `width`, names may hold
    spaces too, as in ``Mass [Solar Mass]`` or ``energy density``.
    """
    if separator != WHITESPACE:
        return split(line.lstrip("#%"), separator)
    line = line.strip("#% \t")
    words = split(line, separator)
    if len(words) <= width or len(line) > _LONGEST_SPACED_HEADER:
        return words
    names: list[str] = []
    for word in map(str.strip, _WITH_BRACKETS.findall(line)):
        if names and known and known(f"{names[-1]} {word}"):
            names[-1] += f" {word}"
        else:
            names.append(word)
    options = (
        _WITH_BRACKETS.findall(line),
        names,
        _BRACKETS_APART.findall(line),
        re.split(r"\s\s+|\t", line),
    )
    return next(
        ([name.strip() for name in cells] for cells in options if len(cells) == width), words
    )


def _numbers(cells: list[str], decimal: str) -> int:
    return sum(cell != "" and number(cell, decimal) is not None for cell in cells)


def _filled(cells: list[str]) -> int:
    """Count the cells, without those after trailing separators."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1]), 0)


def _fitness(sample: list[str], separator: str, decimal: str) -> float:
    """Score a dialect by the fraction of cells that are numbers, doubled in rows of one width."""
    rows = [split(line, separator) for line in sample]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    fractions = [_numbers(row, decimal) / max(sum(map(bool, row)), 1) for row in rows]
    even = sum(part for part, row in zip(fractions, rows, strict=True) if len(row) == width)
    return even + sum(fractions) + (1e-3 if width > 1 else 0)


def _dialect(sample: list[str]) -> tuple[str, str]:
    """Find the separator and the decimal mark under which these rows read best."""
    text = "".join(sample)
    possible = [
        (separator, decimal)
        for separator, decimal in _DIALECTS
        if (separator in text or (separator == WHITESPACE and "\t" in text))
        and (decimal == "." or "," in text)
    ]
    if len(possible) == 1 and not any(mark in text for mark in ',;|"'):
        return possible[0]
    return max(
        dict.fromkeys([_DIALECTS[0], *possible, (";", ",")]), key=lambda d: _fitness(sample, *d)
    )


@dataclass(frozen=True)
class Preview:
    """What a table's first lines show, before its columns are named."""

    separator: str
    decimal: str
    rows: list[list[str]]
    """The cells of a few rows of the usual width."""
    headers: dict[int, list[str]]
    """The cells of each line of words above the rows, by the line's index."""
    header: int | None
    """The one of those that names the columns."""
    start: int

    @property
    def width(self) -> int:
        """The number of cells in a row."""
        return len(self.rows[0])

    @cached_property
    def filled(self) -> int:
        """The number of columns: the width without trailing separators."""
        return max(map(_filled, self.rows))

    def names(self) -> list[str] | None:
        """Give the header's name for each column, or None if no line names them all."""
        if self.header is None:
            return None
        cells = self.headers[self.header][: _filled(self.headers[self.header])]
        if len(cells) >= self.filled:
            return cells
        # Only a column of row numbers may go unnamed: anything else would shift every name.
        first = [row[0] for row in self.rows]
        numbered = len(set(first)) == len(first) and all(map(_INTEGER.fullmatch, first))
        return ["", *cells] if numbered else None

    def no_header(self, keyword: str = "columns") -> GwradiusError:
        """Make the error for a table whose columns have no names."""
        found = "It has no header"
        if self.headers:
            index = max(self.headers) if self.header is None else self.header
            found = f"Line {index + 1} has {_filled(self.headers[index])} names"
        return GwradiusError(
            f"{found}, and its rows have {self.filled} values. Put one name for each column on "
            f"the first line, or list them in order: {option(keyword, ['NAME', 'NAME', '...'])}"
        )

    def layout(self, names: Sequence[str]) -> Layout:
        """Make the layout with these names for the columns."""
        if not self.filled <= len(names) <= self.width:
            raise GwradiusError(f"{len(names)} column names were given for {self.filled} columns.")
        repeated = [name for name, count in Counter(names).items() if name and count > 1]
        if repeated:
            raise GwradiusError(f"Two columns are named {repeated[0]!r}. Rename one.")
        padded = (*names, *[""] * (self.width - len(names)))
        return Layout(self.separator, self.decimal, padded, self.header, self.start)


def preview(
    lines: list[str], known: Callable[[str], bool] | None, *, named: bool = False
) -> Preview:
    """Find the rows and the header among a table's first lines.

    `known` tells expected column names, which settles which of several lines of words above the
    rows is the header. If the columns are `named` elsewhere, a short first row counts as a row.
    """
    numeric = (line for line in reversed(lines) if is_row(line) and _DIGIT.search(line))
    sample = list(islice(numeric, _SAMPLE_ROWS))[::-1]
    separator, decimal = _dialect(sample) if sample else _DIALECTS[0]
    counted = [(cells := split(line, separator), _numbers(cells, decimal)) for line in sample]
    counted = [(cells, count) for cells, count in counted if count]
    if not counted:
        raise GwradiusError("It has no rows of numbers.")
    width = Counter(len(cells) for cells, _ in counted).most_common(1)[0][0]
    limits.check(width, limits.COLUMNS, "columns")
    counted = [(cells, count) for cells, count in counted if len(cells) == width]
    rows = [cells for cells, _ in counted]
    filled = max(map(_filled, rows))
    words = sorted(width - cells.count("") - count for cells, count in counted)[len(rows) // 2]

    headers: dict[int, list[str]] = {}
    start = len(lines)
    for index, line in enumerate(lines):
        cells = header_cells(line, separator, width, known)
        count = _numbers(cells, decimal)
        whole = len(cells) >= filled or named
        if is_row(line) and whole and count and sum(map(bool, cells)) - count <= words:
            start = index
            break
        if not count and any(cells):
            headers[index] = cells
    header = max(
        (index for index, cells in headers.items() if filled - 1 <= _filled(cells) <= width),
        key=lambda i: (sum(map(known, headers[i])) if known else 0, is_row(lines[i]), i),
        default=None,
    )
    return Preview(
        separator, decimal, rows, headers, header, start if header is None else header + 1
    )


def find_layout(
    lines: list[str], names: Sequence[str] | None, known: Callable[[str], bool] | None
) -> Layout:
    """Work out the layout from a table's first lines. `names` take the place of the header."""
    found = preview(lines, known, named=names is not None)
    names = found.names() if names is None else names
    if names is None:
        raise found.no_header()
    return found.layout(names)
