"""Named columns: telling which quantity a heading stands for, and in which unit."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from gwradius.errors import GwradiusError

SKIP = "skip"
"""As a column's stated meaning: leave it uninterpreted."""

SOLAR_MASS = {
    "Msun": "Msol Mo Modot Msolar M\N{SUN} M\N{CIRCLED DOT OPERATOR} solar solar_mass solar_masses "
    "solar_units solMass"
}

_LONGEST_NAME = 80
_BRACKETS = re.compile(r"([^\[(]*)[\[(]([^\[\]()]*)[\])]\s*")

_WEIGHTS = re.compile(
    r"(log|ln|log10)?(norm|normed|normali[sz]ed|raw|rel|relative)?"
    r"(post|posterior|sample|importance|imp|is|i|nested|ns)?(log|ln|log10)?(ws?|wts?|wgh?ts?)"
    r"(norm|normed|normali[sz]ed|raw|rel|post|posterior|imp|is|i)?"
    r"|(post|posterior|sample|rel|relative)?(prob|probs|probability|probabilities)"
    r"|p|importance|mult|multiplicity|counts?"
)


class Heading(NamedTuple):
    """What a column's name says."""

    meaning: str
    unit: str
    """Empty if the name states none."""


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """Keep a name's letters and digits, so that ``R [km]``, ``r_km`` and ``R/km`` are alike."""
    return re.sub(
        r"[^\w\N{SUN}\N{CIRCLED DOT OPERATOR}]|_", "", unicodedata.normalize("NFKC", name).lower()
    )


@lru_cache(maxsize=4096)
def looks_like_weights(name: str) -> bool:
    """Tell whether a column may hold the weights of its rows, or their logarithms.

    A reader that does not know such a column must stop, since ignoring weights changes the
    result. ``log_prob`` and ``log_likelihood`` are densities, and ``mass_weighted_spin`` is a
    parameter: they are not weights.
    """
    key = simplified(name)
    return bool(re.search("weight(?!ed)", key) or _WEIGHTS.fullmatch(key))


class Vocabulary:
    """The columns that one kind of table may have.

    Parameters
    ----------
    names
        Our name for each quantity, with its other spellings between spaces, best first.
    units
        Likewise for the units that may follow a name.
    any_unit
        Whether a name is still ours with an unknown unit in brackets. Its `Heading` then has that
        unit as it was typed.
    """

    def __init__(
        self, names: Mapping[str, str], units: Mapping[str, str] = {}, *, any_unit: bool = False
    ) -> None:
        self.meanings, self._any_unit = tuple(names), any_unit
        self._names, self._units = _by_spelling(names), {"": "", **_by_spelling(units)}

    def heading(self, name: str) -> Heading | None:
        """Find the quantity and the unit in a column's name; None if it is not one of ours."""
        key = simplified(name)
        for cut in range(min(len(key), _LONGEST_NAME), 0, -1):
            if key[:cut] in self._names and key[cut:] in self._units:
                return Heading(self._names[key[:cut]], self._units[key[cut:]])
        parts = _BRACKETS.fullmatch(name) if self._any_unit else None
        if parts and simplified(parts[1]) in self._names:
            return Heading(self._names[simplified(parts[1])], parts[2].strip())
        return None

    def unit(self, text: str) -> str | None:
        """Give our name for a unit, or None."""
        return self._units.get(simplified(text))

    def meaning(self, name: str) -> str | None:
        """Give our name for a column, or None."""
        heading = self.heading(name)
        return heading.meaning if heading else None

    def knows(self, name: str) -> bool:
        """Tell whether a column is one of ours."""
        return self.heading(name) is not None

    def rank(self, name: str) -> int:
        """Order the spellings of one quantity: the lowest is the best."""
        key = simplified(name)
        stems = {key.removesuffix(unit) for unit in self._units}
        return next(place for place, known in enumerate(self._names) if known in stems)

    def find(self, names: Iterable[str]) -> dict[str, str]:
        """Find the column that holds each quantity. Two for one quantity are refused."""
        found: dict[str, str] = {}
        for name in names:
            if (meaning := self.meaning(name)) and found.setdefault(meaning, name) != name:
                raise GwradiusError(
                    f"Both {found[meaning]!r} and {name!r} give the {meaning}. Keep only one."
                )
        return found


def _by_spelling(table: Mapping[str, str]) -> dict[str, str]:
    return {
        simplified(spelling): name
        for name, others in table.items()
        for spelling in (name, *others.split())
    }
