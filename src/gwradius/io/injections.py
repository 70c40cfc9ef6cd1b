"""Simulated signals that a search found, which measure its selection."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gwradius._support.checks import refuse_rows
from gwradius._support.types import Array, PathLike
from gwradius.errors import GwradiusError
from gwradius.io.files import hdf5
from gwradius.io.files.column_sources import read_columns
from gwradius.io.files.containers import reading
from gwradius.io.files.named_columns import Stated
from gwradius.io.files.names import Vocabulary

_NEEDED = ("mass1_source", "mass2_source", "redshift", "sampling_pdf")
_HEADINGS = Vocabulary(
    {
        "mass1_source": "mass_1_source m1_source",
        "mass2_source": "mass_2_source m2_source",
        "redshift": "z",
        "sampling_pdf": "",
    }
)
_WITHOUT_SPINS = ("mass1_source_mass2_source_sampling_pdf", "redshift_sampling_pdf")
_LEAST_IFAR = 1.0
"""In years. Where a file has searches' inverse false-alarm rates, one must exceed this."""


class FoundInjections(NamedTuple):
    """Source-frame masses and redshifts, with the density in those three that they came from."""

    masses: tuple[Array, Array]
    redshift: Array
    sampling_pdf: Array


def read_injections(path: PathLike) -> FoundInjections:
    """Read the group ``injections`` of an HDF5 file, or a table of found ones with those names."""
    with reading(path):
        if Path(path).suffix.lower() in (".h5", ".hdf5", ".hdf"):
            columns = _of_hdf5(path)
        else:
            table = read_columns(path, _HEADINGS, Stated(None))
            columns = dict(table.read(*_NEEDED)) if table.has(*_NEEDED) else {}
        if not all(name in columns for name in _NEEDED):
            raise GwradiusError(f"Found injections need the columns {', '.join(_NEEDED)}.")
        try:
            values = np.array([columns[name] for name in _NEEDED], dtype=float).reshape(4, -1)
        except ValueError:
            raise GwradiusError("Its columns must be numbers, and of one length.") from None
        refuse_rows(
            ~np.all(np.isfinite(values) & (values > 0), axis=0),
            "has a mass, redshift or density that is not a positive number.",
        )
    return FoundInjections((values[0], values[1]), values[2], values[3])


def _of_hdf5(path: PathLike) -> Mapping[str, Array]:
    with hdf5.open_checked(path) as file:
        group = hdf5.member(file, "injections")
        if not hdf5.is_group(group):
            raise GwradiusError("It has no group named injections.")
        names = [n for n in group if n in (*_NEEDED, *_WITHOUT_SPINS) or n.startswith("ifar")]
        columns = {name: hdf5.column(group, name) for name in names}
    if all(name in columns for name in _WITHOUT_SPINS):
        columns["sampling_pdf"] = columns[_WITHOUT_SPINS[0]] * columns[_WITHOUT_SPINS[1]]
    if searches := [values for name, values in columns.items() if name.startswith("ifar")]:
        found = np.max(searches, axis=0) > _LEAST_IFAR
        return {name: values[found] for name, values in columns.items()}
    return columns
