"""Columns with their meanings and units, as a table states them or as the user does."""

import warnings
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gwradius._support.layout import listing
from gwradius._support.types import Array, Column, Mask
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.io.files.names import SKIP, Heading, Vocabulary, looks_like_weights
from gwradius.io.files.table import numbers

NUCLEAR_UNITS = "nuclear units"

WEIGHT_NAMES = {
    "weight": "weights w wt multiplicity sample_weight sample_weights posterior_weight "
    "posterior_weights importance_weight importance_weights relative_weight relative_weights",
    "log_weight": "log_weights ln_weight ln_weights logw lnw",
}
"""What a `Vocabulary` needs for `Columns.weights`."""


@dataclass(frozen=True, eq=False)
class Stated:
    """What the user says about a table that does not say it."""

    columns: str | Sequence[str] | Mapping[str, str] | None = None
    """A name for each column in order, or the meanings of some, as ``NAME=meaning``."""
    units: str | Sequence[str] | None = None
    """One unit for all columns, or one for each."""
    prefix: str = ""
    """Starts the keywords of these options in messages, as in ``eos_columns``."""

    @cached_property
    def names(self) -> list[str]:
        """The names in order; none if only some meanings are given."""
        names = [] if self.meanings else _entries(self.columns)
        return names[0].split() if len(names) == 1 else names

    @cached_property
    def meanings(self) -> dict[str, str]:
        """The meaning of each column that has another name."""
        if isinstance(self.columns, Mapping):
            return dict(self.columns)
        pairs = [entry.partition("=") for entry in _entries(self.columns)]
        if len({equals for _, equals, _ in pairs}) > 1:
            raise GwradiusError(
                f"{self.option('columns')} takes a name for every column, or pairs NAME=meaning, "
                "but not both."
            )
        return {name.strip(): meaning.strip() for name, equals, meaning in pairs if equals}

    def option(self, keyword: str, value: object = None) -> str:
        """Spell one of these options for a message."""
        return option(self.prefix + keyword, value)


def _entries(given: Any) -> list[str]:
    if isinstance(given, str):
        given = given.split(",")
    return [str(part).strip() for part in given or ()]


class UnstatedError(GwradiusError):
    """A table does not say what a column is, or in which unit."""


class NoHeaderError(UnstatedError):
    """Nothing names the columns."""

    def __init__(self, message: str, columns: int = 0) -> None:
        super().__init__(message)
        self.columns = columns


@dataclass(frozen=True, eq=False)
class Columns:
    """A table whose columns are known by their meanings. Values are read on demand."""

    names: Sequence[str]
    headings: Sequence[Heading | None]
    fetch: Callable[[Sequence[int]], Iterable[Any]]
    """Gives the columns at some positions."""
    stated: Stated
    common_unit: str = ""
    """The unit that was stated for the table as a whole."""

    def has(self, *meanings: str) -> bool:
        """Tell whether all of these quantities are there."""
        return self._units.keys() >= set(meanings)

    @cached_property
    def _units(self) -> dict[str, dict[int, str]]:
        """For each quantity, the unit at each position that holds it."""
        found: dict[str, dict[int, str]] = {}
        for position, heading in enumerate(self.headings):
            if heading:
                found.setdefault(heading.meaning, {})[position] = heading.unit
        return found

    def position(self, meaning: str) -> int:
        """Find a quantity's column. If several hold it, the only one with a unit is taken."""
        found = self._units[meaning]
        first, *others = [i for i in found if found[i]] or found
        if others:
            raise GwradiusError(
                f"Both {self.names[first]!r} and {self.names[others[0]]!r} give the {meaning}. "
                f"Keep only one, or pass {self.skip(self.names[others[0]])}."
            )
        return first

    def unit(self, meaning: str, possible: Container[str]) -> str:
        """Give a quantity's own unit, or else the whole table's if that is a `possible` one."""
        if unit := self._units[meaning][self.position(meaning)]:
            return unit
        return self.common_unit if self.common_unit in possible else ""

    def read(self, *meanings: str) -> dict[str, Column]:
        """Read those of these quantities that are there, as they are stored."""
        present = [meaning for meaning in meanings if self.has(meaning)]
        values = self.fetch([self.position(meaning) for meaning in present]) if present else []
        return dict(zip(present, map(_array, values), strict=True))

    def numbers(self, meaning: str, values: Column, factors: Mapping[str, float]) -> Array:
        """Give a quantity as floats, times the factor of its unit; "" stands for no unit."""
        name, unit = self.names[self.position(meaning)], self.unit(meaning, factors)
        if unit not in factors:
            known = ", ".join(name for name in factors if name and name != NUCLEAR_UNITS)
            found = f"is in {unit[:40]!r}" if unit else "states no unit"
            needed = f"one of {known}" if known else "no unit"
            raise UnstatedError(
                f"Column {name!r} {found}, and the {meaning.replace('_', ' ')} needs {needed}. "
                f"State it in brackets after the name, there or in {self.stated.option('columns')}"
                + ("." if "" in factors else f", or pass {self.stated.option('units', 'UNIT')}.")
            )
        return numbers({name: values.ravel()}, name).reshape(values.shape) * factors[unit]

    def skip(self, name: str) -> str:
        """Spell the option that leaves a column uninterpreted."""
        return self.stated.option("columns", {name: SKIP})

    def lacking(self, needed: str) -> GwradiusError:
        """Make the error for a table without the columns that are `needed`."""
        return UnstatedError(
            f"{needed}, but its columns are {listing(filter(None, self.names))}. Rename them, "
            f"or pass {self.stated.option('columns', {'NAME': 'meaning'})}."
        )

    def weights(self) -> Array | None:
        """Read the weights, scaled to at most 1. A column that only looks like them is refused."""
        found = self.read("weight", "log_weight")
        if not found:
            for name, heading in zip(self.names, self.headings, strict=True):
                if heading is None and looks_like_weights(name):
                    raise GwradiusError(
                        f"The column {name!r} may hold weights. If it does, pass "
                        f"{self.stated.option('columns', {name: 'weight'})} (or log_weight); if "
                        f"not, {self.skip(name)}."
                    )
            return None
        meaning, stored = next(iter(found.items()))
        values = self.numbers(meaning, stored, {"": 1.0})
        if meaning == "log_weight":
            with np.errstate(invalid="ignore"):
                values = np.exp(values - values.max(initial=-np.inf))
        if not (0 < values.max(initial=0) < np.inf and values.min() >= 0):
            raise GwradiusError(
                "The weights must be finite, not negative and not all zero. If they are "
                "logarithms, name the column 'log_weight'."
            )
        return np.asarray(values / values.max())


def interpreted(
    names: Sequence[str],
    units: Sequence[str],
    fetch: Callable[[Sequence[int]], Sequence[Any]],
    vocabulary: Vocabulary,
    stated: Stated,
) -> Columns:
    """Give each column its meaning and its unit, from the table and from the user."""
    given = _entries(stated.units)
    if len(given) not in (0, 1, len(names)):
        raise GwradiusError(
            f"{stated.option('units')} has {len(given)} entries for {len(names)} columns. Give one "
            "unit for all, or one for each."
        )
    common = (vocabulary.unit(given[0]) or "") if len(given) == 1 else ""
    if len(given) == 1 and not common:
        raise GwradiusError(f"{stated.option('units', given[0][:40])} is not a known unit.")
    if absent := stated.meanings.keys() - set(names):
        warnings.warn(
            f"{stated.option('columns')} names {listing(sorted(absent))}, but a table has only "
            f"{listing(filter(None, names))}.",
            GwradiusWarning,
            stacklevel=2,
        )
    headings: list[Heading | None] = []
    for index, name in enumerate(names):
        meaning = stated.meanings.get(name, name)
        heading = Heading(SKIP, "") if meaning == SKIP else vocabulary.heading(meaning)
        if heading is None and name in stated.meanings:
            raise GwradiusError(
                f"{meaning[:40]!r} is not a meaning that a column can have here. Use "
                f"{', '.join(vocabulary.meanings)} or {SKIP}."
            )
        if heading and heading.meaning != SKIP:
            own = vocabulary.heading(name)
            said = [heading.unit, own.unit if own else "", units[index]]
            said += [given[index]] if len(given) > 1 else []
            heading = Heading(heading.meaning, _one_unit(name, said, vocabulary))
        headings.append(heading)
    return Columns(names, headings, fetch, stated, common)


def _one_unit(name: str, said: list[str], vocabulary: Vocabulary) -> str:
    known = (vocabulary.unit(text) for text in said)
    units = [text if unit is None else unit for text, unit in zip(said, known, strict=True)]
    first, *others = dict.fromkeys(filter(None, units)) or [""]
    if others:
        raise GwradiusError(f"Column {name!r} is said to be in both {first} and {others[0]}.")
    return first


def _array(values: Any) -> Column:
    """Make an array, with NaN for masked cells and after the end of a shorter row."""
    if np.ma.is_masked(values):
        return np.where(values.mask, np.nan, np.asarray(values))
    if isinstance(values, list | tuple) and values and all(np.ndim(row) == 1 for row in values):
        padded = np.full((len(values), max(map(len, values))), np.nan)
        for target, row in zip(padded, values, strict=True):
            target[: len(row)] = row
        return padded
    return np.asarray(values)


def same_shape(values: Mapping[str, Array]) -> dict[str, Array]:
    """Check that the columns have one shape. Among 2-D arrays, a 1-D one is repeated."""
    shapes = {array.shape for array in values.values()}
    widest = max(shapes, key=len)
    if len(widest) not in (1, 2) or not shapes <= {widest, widest[-1:]}:
        found = ", ".join(f"{name} {array.shape}" for name, array in values.items())
        raise GwradiusError(f"Its columns need one length, but have the shapes {found}.")
    if len(shapes) == 1:
        return dict(values)
    return {name: np.broadcast_to(array, widest) for name, array in values.items()}


def unpadded(filled: Mask) -> Mask:
    """Mark each row of an array from its first filled cell to its last."""
    if not filled.any(axis=1).all():
        raise GwradiusError(
            f"Row [{filled.any(axis=1).argmin()}] of its arrays holds only padding. Remove it."
        )
    started = np.logical_or.accumulate(filled, axis=1)
    return np.asarray(started & np.logical_or.accumulate(filled[:, ::-1], axis=1)[:, ::-1])
