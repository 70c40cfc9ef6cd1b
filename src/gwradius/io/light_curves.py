"""Samples of a disk or ejecta mass, from a fit to a kilonova's light curve."""

import os
from typing import Any, NamedTuple

import numpy as np

from gwradius._support.checks import refuse_rows
from gwradius._support.types import Array
from gwradius.errors import GwradiusError
from gwradius.io.eos_tables.headings import STAR_UNITS, UNITS
from gwradius.io.files.column_sources import read_columns
from gwradius.io.files.containers import reading
from gwradius.io.files.named_columns import WEIGHT_NAMES, Columns, Stated
from gwradius.io.files.names import Vocabulary

_NAMES = {
    "disk_mass": "m_disk m_disc disc_mass",
    "ejecta_mass": "mej m_ejecta mej_tot mej_total total_ejecta_mass",
    "dynamical_mass": "mej_dyn m_dyn",
    "wind_mass": "mej_wind m_wind",
}
_LOGS = {
    f"log10_{name}": " ".join(f"log10_{other}" for other in others.split())
    for name, others in _NAMES.items()
}
_HEADINGS = Vocabulary(
    _NAMES | _LOGS | WEIGHT_NAMES | {"eos": "eos_id eos_index"}, UNITS, any_unit=True
)
_PARTS = ("dynamical_mass", "wind_mass")


class MassSamples(NamedTuple):
    """Masses in solar masses, with the weights that turn their prior into one flat in mass."""

    mass: Array
    weights: Array
    flat_in: str
    """What their own prior is taken to be flat in."""


def read_mass_samples(source: Any, quantity: str, columns: Any = None) -> MassSamples:
    """Read ``disk_mass``, or ``ejecta_mass`` whole or as its dynamical and wind parts.

    The prior of the fit is taken to be flat in the columns that hold them. A column whose name
    starts with ``log10_`` holds a logarithm.
    """
    if isinstance(source, str | os.PathLike):
        with reading(source):
            return _samples(source, quantity, columns)
    return _samples(source, quantity, columns)


def _samples(source: Any, quantity: str, columns: Any) -> MassSamples:
    table = read_columns(source, _HEADINGS, Stated(columns, prefix="kilonova_"))
    if table.has("eos"):
        name = table.names[table.position("eos")]
        raise GwradiusError(
            f"The column {name!r} shows a joint fit, which already holds the merger and a prior on "
            "the equation of state. Give a fit to the light curve alone or, if this is one, pass "
            f"{table.skip(name)}."
        )
    meanings = _stored_as(table, [quantity])
    if not meanings and quantity == "ejecta_mass":
        meanings = _stored_as(table, list(_PARTS))
    if not meanings:
        parts = ", or both 'mej_dyn' and 'mej_wind'" if quantity == "ejecta_mass" else ""
        raise table.lacking(
            f"The samples need {quantity!r}{parts}, in solar masses or with 'log10_' in front"
        )
    masses = [_masses(table, meaning) for meaning in meanings]
    weights = table.weights()
    if len({len(each) for each in (*masses, weights) if each is not None}) > 1:
        raise GwradiusError("It needs columns of one length.")
    mass = np.sum(masses, axis=0)
    weights = np.ones(len(mass)) if weights is None else weights
    names = " and ".join(table.names[table.position(meaning)] for meaning in meanings)
    # Two parts that are flat in their logarithms give their sum about the same prior.
    if all(meaning in _LOGS for meaning in meanings):
        return MassSamples(mass, weights * mass, names)
    return MassSamples(mass, weights, names if len(meanings) == 1 else f"the sum of {names}")


def _stored_as(table: Columns, quantities: list[str]) -> list[str]:
    """Find all of the quantities, or none. A fit that stores a logarithm too sampled that."""
    found = [f"log10_{name}" if table.has(f"log10_{name}") else name for name in quantities]
    return found if table.has(*found) else []


def _masses(table: Columns, meaning: str) -> Array:
    stored, is_log = table.read(meaning)[meaning], meaning in _LOGS
    values = table.numbers(meaning, stored, {"": 1, "Msun": 1} if is_log else STAR_UNITS["mass"])
    with np.errstate(over="ignore"):
        masses = 10 ** values.ravel() if is_log else values.ravel()
    refuse_rows(
        ~((masses >= 0) & (masses < 1)),
        lambda row: (
            f"has the {meaning} {values.flat[row]:g}, which is not a mass between 0 and 1 solar "
            "mass. Check the unit, and that the name of a logarithm starts with log10_."
        ),
    )
    return masses
