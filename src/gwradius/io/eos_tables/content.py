"""What one file, name or table holds: tables of matter, or star curves."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gwradius._support.types import Array, Column
from gwradius.errors import GwradiusError
from gwradius.io.bank import is_bank, read_bank
from gwradius.io.eos_tables import matter
from gwradius.io.eos_tables.curves import has_stars, label_texts, listed_stars
from gwradius.io.eos_tables.headings import HEADINGS
from gwradius.io.eos_tables.installed import named_table, paper_test, resolve
from gwradius.io.files import limits
from gwradius.io.files.column_sources import first_lines, read_columns, text_columns
from gwradius.io.files.containers import container, reading
from gwradius.io.files.named_columns import Columns, NoHeaderError, Stated, UnstatedError
from gwradius.tov.bank import Bank
from gwradius.tov.branches import ListedStars
from gwradius.tov.curve import Curve
from gwradius.tov.families import PAPER_TESTS
from gwradius.tov.tabulated import Table

_NEEDED = "An EOS needs the columns pressure and energy_density, or mass, radius, and lambda or k2"


@dataclass(frozen=True, eq=False)
class Content:
    """One or more equations of state, as they were read."""

    members: list[matter.ReadTable] | ListedStars | Bank
    names: Sequence[str] | None = None
    weights: Array | None = None
    in_order: bool = True
    """Whether they have an order of their own, to which a list of weights can be matched."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        if isinstance(self.members, ListedStars):
            return int(self.members.curve.max()) + 1
        return len(self.members)


def is_compose(path: Path) -> bool:
    """Tell whether a path is a CompOSE folder, or one of its files."""
    return path.name in matter.COMPOSE_FILES or any(
        (path / name).is_file() for name in matter.COMPOSE_FILES
    )


def are_numbered(names: Sequence[str]) -> bool:
    """Tell whether names differ only in their numbers, which then give their order."""
    return len({re.sub(r"\d+", "0", name) for name in names}) == 1


def read_content(source: Any, stated: Stated) -> Content:
    """Read anything that holds equations of state, except a folder of files."""
    if isinstance(source, Curve):
        return Content(Bank.from_curves([source]))
    if isinstance(source, Bank):
        return Content(
            source, None if source.names is None else source.names.tolist(), source.weights
        )
    if isinstance(source, Table):
        return Content([matter.ReadTable(source, [], [])])
    if not isinstance(source, str | os.PathLike):
        return _from_columns(read_columns(source, HEADINGS, stated))
    path = resolve(source)
    if isinstance(path, str):
        if path in PAPER_TESTS:
            return read_content(paper_test(path), stated)
        return Content([matter.with_crust(named_table(path), [], [])])
    with reading(path):
        if path.name in matter.COMPOSE_FILES or path.is_dir():
            return Content([matter.compose_table(path if path.is_dir() else path.parent)])
        kind = container(path)
        if kind == "hdf5" and is_bank(path):
            return read_content(read_bank(path), stated)
        if kind == "text":
            return _from_text(path, stated)
        return _from_columns(read_columns(path, HEADINGS, stated))


def _from_text(path: Path, stated: Stated) -> Content:
    lines = first_lines(path)
    if not stated.names and (table := matter.counted_table(path, lines)):
        return Content([table])
    try:
        columns = text_columns(path, lines, HEADINGS, stated)
        if not has_stars(columns):
            limits.check(path.stat().st_size, matter.MOST_BYTES, "bytes")
        return _from_columns(columns)
    except NoHeaderError as error:
        units = stated.option("units", "UNIT")
        problem: GwradiusError = UnstatedError(f"{error}\n{_NEEDED}. The first two need {units}.")
    except GwradiusError as error:
        problem = error
    # The comment above one of LAL's tables can pass for a header, though not for the right one.
    found = None if stated.columns or stated.units else matter.lal_preview(lines)
    is_unstated = isinstance(problem, UnstatedError)
    if found is None or (found.filled == 2 and not is_unstated):
        raise problem
    try:
        return Content([matter.lal_table(path, lines, found)])
    except GwradiusError as error:
        if is_unstated:
            raise GwradiusError(f"{problem}\nIf it is one of LAL's tables: {error}") from error
        raise problem from None


def _from_columns(columns: Columns) -> Content:
    """Read the stars if a table has any, since its pressures may be only their central ones."""
    has_matter = columns.has("pressure", "energy_density")
    if has_matter and (columns.stated.units or not has_stars(columns)):
        tables = matter.named_columns_tables(columns)
        return _of_each(Content(tables), columns, None, None)
    if not has_stars(columns):
        raise columns.lacking(_NEEDED)
    stars, labels = listed_stars(columns)
    notes = [f"{len(stars.mass)} stars, taken as they are listed."]
    if has_matter:
        units = columns.stated.option("units", "UNIT")
        notes.append(f"To solve its pressure and energy density instead, pass {units}.")
    return _of_each(Content(stars, notes=tuple(notes)), columns, labels, stars.curve)


def _of_each(
    content: Content, columns: Columns, labels: Column | None, curve: Column | None
) -> Content:
    """Add the names and weights that a table gives, for each EOS or for each star."""
    size = len(content)
    if size == 1 and curve is None:
        return content

    def for_each(values: Column) -> Column | None:
        if values.size == size:
            return values.ravel()
        if curve is not None and values.shape == curve.shape:
            each = values[np.unique(curve, return_index=True)[1]]
            return each if np.array_equal(each[curve], values) else None
        return None

    stored = columns.read("name", "eos")
    given = stored.get("name", stored.get("eos"))
    names = None if given is None else for_each(given)
    if names is None and labels is not None:
        names = labels
        if given is not None and labels.dtype.kind in "iu" and given.dtype.kind in "SU":
            is_index = labels.min() >= 0 and labels.max() < given.size  # Into a longer list.
            names = given[labels] if is_index else labels
    weights = columns.weights()
    if weights is not None and (weights := for_each(weights)) is None:
        raise GwradiusError(
            f"Its weights are not one for each of its {size} EOSs. If that column is something "
            f"else, pass {columns.skip('NAME')}."
        )
    texts = None if names is None else label_texts(names)
    in_order = labels is None or labels.dtype.kind != "U" or are_numbered(labels.tolist())
    return Content(content.members, texts, weights, in_order, content.notes)
