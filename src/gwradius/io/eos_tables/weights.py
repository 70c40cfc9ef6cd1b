"""The weights that come with a published set of equations of state."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gwradius._support.layout import listing
from gwradius._support.paths import exists
from gwradius._support.types import Array
from gwradius.errors import GwradiusError, GwradiusWarning, naming, option
from gwradius.io.eos_tables.curves import label_texts
from gwradius.io.eos_tables.headings import HEADINGS
from gwradius.io.files.column_sources import read_columns
from gwradius.io.files.containers import container, reading
from gwradius.io.files.named_columns import Columns, NoHeaderError, Stated
from gwradius.io.files.names import Heading, looks_like_weights
from gwradius.io.files.numpy_files import read_npy

_KEYWORD = "eos_weights"


def weights_file(weights: Any) -> tuple[Path | None, str]:
    """Give the file and the column in ``FILE`` or ``FILE:COLUMN``."""
    if not isinstance(weights, str | os.PathLike):
        return None, ""
    file, _, column = os.fspath(weights).rpartition(":")
    return (Path(file), column) if exists(file) and not exists(weights) else (Path(weights), "")


def matched_weights(weights: Any, names: Sequence[str], in_order: bool) -> Array:
    """Give one weight for each of `names`, from a file, a sequence, or a mapping from the names."""
    path, column = weights_file(weights)
    if path is not None:
        with reading(path):
            return _matched(_open(path, column), names, in_order)
    with naming(option(_KEYWORD)):
        table = {"weight": weights}
        if isinstance(weights, Mapping):
            table = {"name": list(weights), "weight": list(weights.values())}
        return _matched(read_columns(table, HEADINGS, Stated()), names, in_order)


def _open(path: Path, column: str) -> Columns:
    """Give the file's columns, with the chosen one marked as the weights."""
    if container(path) == "npy" and not (array := read_npy(path)).dtype.names:
        return read_columns({"weight": array}, HEADINGS, Stated())
    try:
        columns = read_columns(path, HEADINGS, Stated())
    except NoHeaderError as error:
        if error.columns > 2:
            raise GwradiusError(
                "It needs one weight a line, a name and a weight, or a header."
            ) from None
        columns = read_columns(path, HEADINGS, Stated(["name", "weight"][-error.columns :]))
    candidates = [name for name in columns.names if looks_like_weights(name)]
    if column and column not in columns.names:
        raise GwradiusError(f"It has no column {column[:60]!r}, only {listing(columns.names)}.")
    if not column and len(candidates) != 1:
        choice = option(_KEYWORD, f"{path.name}:COLUMN")
        raise GwradiusError(
            f"Choose its column of weights, as in {choice}: {listing(candidates or columns.names)}."
        )
    column = column or candidates[0]
    kind = "log_weight" if column.lower().startswith(("log", "ln")) else "weight"
    if column.lower().startswith("log10"):
        raise GwradiusError(f"Give {column!r} as natural logarithms, or as plain weights.")
    headings = [
        Heading(kind, "") if name == column else heading if _is_label(heading) else None
        for name, heading in zip(columns.names, columns.headings, strict=True)
    ]
    return replace(columns, headings=headings)


def _is_label(heading: Heading | None) -> bool:
    return heading is not None and heading.meaning in ("name", "eos")


def _matched(columns: Columns, names: Sequence[str], in_order: bool) -> Array:
    values = columns.weights()
    if values is None or values.ndim != 1:
        raise GwradiusError("One weight for each EOS is needed.")
    for labels in columns.read("name", "eos").values():
        return _by_name(values, label_texts(labels), names)
    if not in_order:
        raise GwradiusError(
            f"The EOSs ({listing(names, 3)}) are not numbered, so their order is unclear. Give "
            "each weight its EOS's name, in columns name and weight."
        )
    if len(values) == len(names) + 1 and values[-1] == values[-2]:
        message = "The last weight repeats the one before it and has no EOS, so it was left out."
        warnings.warn(message, GwradiusWarning, stacklevel=2)
        return values[:-1]
    if len(values) != len(names):
        raise GwradiusError(f"It has {len(values)} weights for {len(names)} equations of state.")
    return values


def _by_name(values: Array, labels: list[str], names: Sequence[str]) -> Array:
    """Order weights by their labels, each of which names an EOS or its file."""
    known = set(names)
    labels = [label if label in known else Path(label).stem for label in labels]
    found = dict(zip(labels, values, strict=True))
    if len(found) < len(labels) or len(known) < len(names):
        raise GwradiusError("A name occurs twice, so the weights cannot be matched by name.")
    if missing := [name for name in names if name not in found]:
        raise GwradiusError(f"It has no weight for {listing(missing, 5)}.")
    return np.array([found[name] for name in names])
