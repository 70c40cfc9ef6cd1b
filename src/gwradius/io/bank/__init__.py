"""Banks of star curves as HDF5: one flat dataset for each array of a `Bank`."""

import json
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from gwradius._support.documents import check_version
from gwradius._support.types import PathLike
from gwradius.constants import __version__
from gwradius.errors import GwradiusError
from gwradius.io.files.atomic import atomic_output
from gwradius.io.files.hdf5 import member, open_checked, plain
from gwradius.io.files.hdf5_guard import PatientFile
from gwradius.tov.bank import CURVE_FIELDS, STAR_FIELDS, Bank
from gwradius.tov.matter import DENSITIES, Matter

FORMAT, VERSION = "gwradius-bank", 2
"""Version 2 added names, weights and matter, which a bank need not have."""

_TYPES = {"branch": np.int8, "split": np.int8, "offsets": np.int64, "family": np.int32} | {
    "pressure": np.float32,
    "energy_density": np.float32,
}
_OPTIONAL = ("weights", "central_pressure", "pressure", "energy_density")
_STAR_CHUNK, _CURVE_CHUNK = 16384, 1024


def is_bank(path: PathLike) -> bool:
    """Tell whether a file is a bank, going by its content."""
    if not (Path(path).is_file() and h5py.is_hdf5(path)):
        return False
    with open_checked(path) as file:
        return bool(plain(file.attrs.get("format")) == FORMAT)


def write_bank(bank: Bank, path: PathLike, *, force: bool = False) -> None:
    """Write a bank of star curves as HDF5, whole or not at all.

    Parameters
    ----------
    bank
        From `gwradius.draw_bank`, `gwradius.read_eos_set` or the ``curves`` of an inference. Its
        names, weights and matter are kept.
    path
        The file to create.
    force
        Whether to replace a file that exists.

    Examples
    --------
    >>> import tempfile
    >>> import gwradius as gr
    >>> bank = gr.draw_bank(gr.load_eos_prior("spectral"), 20)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gr.write_bank(bank, f"{folder}/bank.h5")
    """
    write_parts([bank], bank.recipe, path, force=force)


def write_parts(
    parts: Iterable[Bank], recipe: Mapping[str, Any], path: PathLike, *, force: bool = False
) -> None:
    """Write banks as one, holding one part in memory at a time."""
    with (
        atomic_output(path, force=force) as scratch,
        PatientFile(scratch, "w+") as handle,
        h5py.File(handle, "w") as file,
    ):
        write_group(file, takewhile(lambda _: handle.error is None, parts), recipe)


def write_group(group: Any, parts: Iterable[Bank], recipe: Mapping[str, Any]) -> None:
    """Write banks as one into an empty HDF5 file or group."""
    families: dict[str, int] = {}
    curve_names: list[str] = []
    stars = 0
    _append(group, "offsets", np.zeros(1, np.int64))
    for part in parts:
        names, codes = np.unique(part.family, return_inverse=True)
        known = [families.setdefault(str(name), len(families)) for name in names]
        arrays = {name: getattr(part, name) for name in STAR_FIELDS + CURVE_FIELDS}
        arrays |= {"family": np.array(known)[codes], "offsets": part.offsets[1:] + stars}
        arrays |= {"weights": part.weights, "central_pressure": part.central_pressure}
        if part.matter is not None:
            arrays["pressure"] = part.matter.pressures
            arrays["energy_density"] = part.matter.energy_densities
        for name, values in arrays.items():
            if values is not None:
                _append(group, name, values)
        if part.names is not None:
            curve_names += part.names.tolist()
        stars += len(part.mass)
    if curve_names:
        group["names"] = np.char.encode(curve_names, "utf-8")
    if "pressure" in group:
        group["baryon_density"] = DENSITIES
    group.attrs.update(format=FORMAT, version=VERSION, gwradius=__version__)
    group.attrs.update(recipe=json.dumps(dict(recipe)), families=json.dumps(list(families)))


def _append(file: Any, field: str, values: Any) -> None:
    name, columns = field.rstrip("_"), values.shape[1:]
    if name not in file:
        file.create_dataset(
            name,
            shape=(0, *columns),
            dtype=_TYPES.get(field, float),
            maxshape=(None,) * values.ndim,
            chunks=(
                _STAR_CHUNK if field in STAR_FIELDS else _CURVE_CHUNK // (4 if columns else 1),
                *(c or 1 for c in columns),
            ),
            fletcher32=True,
        )
    dataset = file[name]
    start = len(dataset)
    dataset.resize(start + len(values), axis=0)
    if values.size:
        dataset[start:] = values


def read_bank(path: PathLike) -> Bank:
    """Read a bank of star curves that `write_bank` or ``gwradius dataset`` wrote.

    Parameters
    ----------
    path
        The HDF5 file. `gwradius.read_eos_set` reads curves and tables from other sources.

    Returns
    -------
    Bank
        Masses are in solar masses and radii in km.

    Examples
    --------
    >>> import tempfile
    >>> import gwradius as gr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gr.write_bank(gr.draw_bank(gr.load_eos_prior("spectral"), 20), f"{folder}/bank.h5")
    ...     gr.read_bank(f"{folder}/bank.h5")
    <Bank of 20 curves: spectral>
    """
    with open_checked(path) as file:
        return read_group(file)


def _read(group: Any, field: str) -> Any:
    return np.asarray(member(group, field.rstrip("_"))[()], dtype=_TYPES.get(field, float))


def read_group(group: Any) -> Bank:
    """Read what `write_group` wrote."""
    if plain(group.attrs.get("format")) != FORMAT:
        raise GwradiusError("It is not a bank of star curves. Make one with gwradius dataset.")
    check_version(plain(group.attrs["version"]), VERSION, "bank")
    arrays = {name: _read(group, name) for name in (*STAR_FIELDS, *CURVE_FIELDS, "offsets")}
    arrays |= {name: _read(group, name) for name in _OPTIONAL if name in group}
    if "names" in group:
        arrays["names"] = np.char.decode(member(group, "names")[()], "utf-8")
    _check_shapes(arrays)
    matter = None
    if "pressure" in arrays:
        matter = Matter(arrays.pop("pressure"), arrays.pop("energy_density"))
    arrays["family"] = np.array(json.loads(group.attrs["families"]), str)[arrays["family"]]
    return Bank(**arrays, matter=matter, recipe=dict(json.loads(group.attrs["recipe"])))


def _check_shapes(arrays: Mapping[str, Any]) -> None:
    """Check the offsets, since the kernels trust them and check no bounds."""
    offsets = arrays["offsets"]
    consistent = (
        offsets.ndim == 1
        and offsets[0] == 0
        and np.all(np.diff(offsets) > 0)
        and all(arrays[name].shape == (offsets[-1],) for name in STAR_FIELDS)
        and all(len(arrays[name]) == len(offsets) - 1 for name in CURVE_FIELDS)
        and all(arrays[name].ndim == 1 + (name == "unit") for name in CURVE_FIELDS)
    )
    curves = len(arrays["max_mass"])
    shapes = {
        "names": (curves,),
        "weights": (curves,),
        "central_pressure": arrays["mass"].shape,
        "pressure": (curves, len(DENSITIES)),
        "energy_density": (curves, len(DENSITIES)),
    }
    if not consistent or any(arrays[key].shape != shapes[key] for key in shapes.keys() & arrays):
        raise GwradiusError(
            "Its arrays do not fit its offsets. Make it again with gwradius dataset."
        )
    for name in ("mass", "radius", "lambda_"):
        if not (arrays[name].min(initial=1) > 0 and arrays[name].max(initial=1) < np.inf):
            raise GwradiusError(
                f"Its {name.rstrip('_')} holds values that are not positive numbers."
            )
