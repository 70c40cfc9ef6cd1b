"""Where a saved inference keeps its equations of state.

An HDF5 file holds them as a bank within its metadata, which other readers pass over. Any other
format has the bank beside it, as ``<name>.eos.h5``.
"""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gwradius._support.paths import exists
from gwradius.errors import GwradiusError, GwradiusWarning
from gwradius.io.bank import read_bank, read_group, write_bank, write_group
from gwradius.io.files import hdf5
from gwradius.io.posteriors.format import Format, OpenFile
from gwradius.io.posteriors.hdf5_tables import ENDINGS
from gwradius.io.posteriors.pesummary import top_level_names
from gwradius.posterior import Posterior
from gwradius.tov.bank import Bank

_PLACE = "meta_data/gwradius_eos"


def beside(path: Path) -> Path:
    """Give the path of the bank that goes with a file that cannot hold it."""
    return path.with_name(path.name + ".eos.h5")


def holds_curves(layout: Format) -> bool:
    """Tell whether a format has room for the bank."""
    return layout.endings == ENDINGS


def _distinct(posts: Sequence[Posterior]) -> dict[str, Bank]:
    """Give the curves of each result among these, under the label of its first event."""
    first = {post.curves.recipe["id"]: post for post in reversed(posts) if post.curves is not None}
    return {post.label: post.curves for post in first.values() if post.curves is not None}


def embed(path: Path, posts: Sequence[Posterior]) -> None:
    """Add the curves to a new HDF5 file of these posteriors."""
    labels = [post.label for post in posts]
    names = dict(zip(labels, top_level_names(labels), strict=True))
    with hdf5.open_output(path, "r+") as file:
        for label, curves in _distinct(posts).items():
            place = _PLACE if len(posts) == 1 else f"{names[label]}/{_PLACE}"
            write_group(file.create_group(place), [curves], curves.recipe)


def write_beside(path: Path, posts: Sequence[Posterior]) -> None:
    """Write the curves beside a file. Of several results, only the first can keep them so."""
    first, *others = reversed(_distinct(posts).values())
    write_bank(first, beside(path), force=True)
    if others:
        warnings.warn(
            f"{path} keeps the equations of state of its first result only. Use an .h5 file.",
            GwradiusWarning,
            stacklevel=2,
        )


def find(layout: Format, file: OpenFile, identity: str) -> Bank | None:
    """Read the curves that belong to a result, or give None if they are not there."""
    try:
        if holds_curves(layout):
            places = [_PLACE, *(f"{label}/{_PLACE}" for label in file.handle)]
            groups: Any = (hdf5.member(file.handle, place) for place in places)
            banks = (read_group(group) for group in groups if hdf5.is_group(group))
            return next((bank for bank in banks if bank.recipe.get("id") == identity), None)
        if exists(beside(file.path)):
            bank = read_bank(beside(file.path))
            return bank if bank.recipe.get("id") == identity else None
    except (GwradiusError, OSError) as error:
        warnings.warn(
            f"The equations of state of {file.path} cannot be read, but its samples can. {error}",
            GwradiusWarning,
            stacklevel=2,
        )
    return None
