"""HDF5 access that stays inside one file, and within the limits."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import h5py
import numpy as np

from gwradius._support.types import Column, PathLike
from gwradius.errors import GwradiusError
from gwradius.io.files import limits
from gwradius.io.files.containers import reading
from gwradius.io.files.hdf5_guard import GuardedFile, PatientFile, check_type

_DEEPEST = 32


@contextmanager
def open_input(path: PathLike) -> Iterator[Any]:
    """Open a file for reading. Reach its objects through `member` and `attribute`."""
    with GuardedFile(path) as guarded, h5py.File(guarded, "r") as file:
        yield file


@contextmanager
def open_output(path: PathLike, mode: str = "w") -> Iterator[Any]:
    """Open a scratch file, new or with ``"r+"`` to edit it. A failed write raises at the end."""
    with (
        PatientFile(path, "w+" if mode == "w" else mode) as patient,
        h5py.File(patient, mode, track_order=mode == "w") as file,
    ):
        yield file


def member(group: Any, path: str, _depth: int = 0) -> Any:
    """Find the object at `path`, or None. Anything whose data lies in another file is refused."""
    limits.check(_depth, _DEEPEST, "chained links")
    node = group.file if path.startswith("/") else group
    for name in filter(None, path.split("/")):
        if not isinstance(node, h5py.Group) or not node.id.links.exists(name.encode()):
            return None
        kind = node.id.links.get_info(name.encode()).type
        if kind == h5py.h5l.TYPE_SOFT:
            node = member(node, node.get(name, getlink=True).path, _depth + 1)
        elif kind == h5py.h5l.TYPE_HARD:
            node = node[name]
        else:
            raise _elsewhere(name, "is an external link")
    if isinstance(node, h5py.Dataset):
        check_type(node.id)
        # Only data that lies in one piece in this file has an offset, which is quick to ask.
        if node.id.get_offset() is None and (node.is_virtual or node.external):
            raise _elsewhere(node.name, "is a virtual or externally stored dataset")
        if node.nbytes > limits.SMALL_BYTES:
            limits.check_expansion(node.nbytes, node.file.id.get_filesize())
    return node


def attribute(node: Any, name: str) -> Any:
    """Read an attribute as it is stored, or None."""
    if name not in node.attrs:
        return None
    check_type(node.attrs.get_id(name))
    return node.attrs[name]


def _elsewhere(name: str, what: str) -> GwradiusError:
    return GwradiusError(
        f"{name!r} {what}, and other files are never opened. Pass the file that holds the "
        "data, or save a self-contained copy."
    )


@contextmanager
def open_checked(path: PathLike) -> Iterator[Any]:
    """Open a file that is needed whole, after checking every object in it with `member`."""
    with reading(path, "HDF5"), open_input(path) as file:
        names: list[bytes] = []
        file.id.links.visit(names.append)
        for name in names:
            member(file, name.decode())
        for key in file.attrs:
            check_type(file.attrs.get_id(key))
        yield file


def is_group(node: Any) -> bool:
    """Tell whether `node` is a group; None is not."""
    return isinstance(node, h5py.Group)


def is_compound(node: Any) -> bool:
    """Tell whether `node` is a table with named fields."""
    return isinstance(node, h5py.Dataset) and bool(node.dtype.names) and node.ndim == 1


def value(node: Any, _depth: int = 0) -> Any:
    """Read small metadata as plain dicts, lists, strings and numbers. None stays None."""
    limits.check(_depth, _DEEPEST, "levels of nested metadata")
    if is_group(node):
        return {name: value(member(node, name), _depth + 1) for name in _walkable(node, _depth)}
    if isinstance(node, h5py.Dataset):
        limits.check(node.nbytes, limits.METADATA_BYTES, f"bytes in {node.name}")
        return None if node.shape is None else plain(node[()])
    return None


def _walkable(group: Any, depth: int) -> list[str]:
    """List a group's members, two levels deep at most: links can make a tree endless."""
    limits.check(len(group), limits.COLUMNS, f"entries in {group.name}")
    return list(group) if depth < 2 else []


def plain(item: Any) -> Any:
    """Turn a numpy or byte value into plain Python, and unwrap PESummary's one-item lists."""
    if isinstance(item, np.ndarray | np.generic):
        item = item.tolist()
    if isinstance(item, list):
        return plain(item[0]) if len(item) == 1 else [plain(part) for part in item]
    if isinstance(item, bytes):
        item = item.decode(errors="replace")
    return None if isinstance(item, str) and item == "__none__" else item


def column(group: Any, name: str) -> Column:
    """Read one dataset of a group that has a dataset for each column."""
    node = member(group, name)
    if not isinstance(node, h5py.Dataset) or not node.shape:
        raise GwradiusError(f"{name!r} among the samples is not a column.")
    limits.check(math.prod(node.shape), limits.ROWS, "samples")
    return np.asarray(node[()])


def storable(values: Column) -> Column:
    """Turn text into bytes and booleans into integers, which HDF5 holds and bilby reads."""
    if values.dtype.kind in "UO":
        cells = values.tolist()
        return np.array([c if isinstance(c, bytes) else str(c).encode() for c in cells], dtype="S")
    return values.astype(np.int8) if values.dtype.kind == "b" else values


def put(group: Any, items: Mapping[str, Any]) -> None:
    """Store datasets in a group, in place of any with the same names."""
    for name, item in items.items():
        if group.id.links.exists(name.encode()):
            del group[name]
        group.create_dataset(name, data=storable(item) if isinstance(item, np.ndarray) else item)


def replace_dataset(file: Any, path: str, old: Any, **layout: Any) -> Any:
    """Make a new, empty dataset at `path`, with the attributes of `old` from the input."""
    folder, _, name = path.rpartition("/")
    parent = member(file, folder)
    del parent[name]
    new = parent.create_dataset(name, **layout)
    for key in old.attrs:
        new.attrs.create(key, attribute(old, key), dtype=old.attrs.get_id(key).dtype)
    return new
