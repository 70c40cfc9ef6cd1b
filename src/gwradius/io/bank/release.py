"""Weighted equations of state as a folder that other codes can open.

``tables/1.dat`` and ``curves/1.dat`` have the columns of nmma's files, and line 1 of
``weights.txt`` is their weight. ``eos.h5`` is a bank with all of it.
"""

import os
import shutil
from pathlib import Path

import numpy as np

from gwradius._support.paths import exists
from gwradius._support.types import Array, PathLike
from gwradius.errors import FileError, GwradiusError, option
from gwradius.io.bank import is_bank, write_bank
from gwradius.io.files.table_writing import format_rows
from gwradius.tov.bank import Bank
from gwradius.tov.matter import DENSITIES

BANK = "eos.h5"
_CONTENTS = {BANK, "weights.txt", "curves", "tables"}
_TABLE_HEAD = "# baryon_density[fm^-3] energy_density[MeV/fm^3] pressure[MeV/fm^3]"
_CURVE_HEAD = "# radius[km] mass[Msun] lambda"


def is_release(folder: PathLike) -> bool:
    """Tell whether a folder holds what `write_release` writes, and nothing else."""
    return is_bank(Path(folder, BANK)) and {p.name for p in Path(folder).iterdir()} <= _CONTENTS


def check_release(folder: PathLike, *, force: bool) -> None:
    """Refuse a place that holds anything, unless it is an earlier release and `force` is given."""
    folder = Path(folder)
    if not exists(folder.parent):
        raise GwradiusError(f"Cannot write {folder}: the folder {folder.parent} does not exist.")
    if not exists(folder) or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not is_release(folder):
        raise GwradiusError(f"{folder} holds other files. Pick a new folder.")
    if not force:
        raise GwradiusError(f"{folder} exists. Pass {option('force', True)} to replace it.")


def write_release(bank: Bank, folder: PathLike, *, force: bool = False) -> None:
    """Write the folder, whole or not at all."""
    check_release(folder, force=force)
    folder = Path(folder).resolve()
    scratch = folder.with_name(f".{os.urandom(6).hex()}.part")
    try:
        scratch.mkdir()
        _fill(bank, scratch)
        if exists(folder):
            shutil.rmtree(folder)
        scratch.rename(folder)
    except OSError as error:
        raise FileError(f"Cannot write {folder}: {error.strerror}.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _fill(bank: Bank, folder: Path) -> None:
    write_bank(bank, folder / BANK)
    weights = np.ones(len(bank)) if bank.weights is None else bank.weights
    np.savetxt(folder / "weights.txt", weights / weights.sum(), "%.8g")
    (folder / "curves").mkdir()
    for number, curve in enumerate(bank, 1):
        stars = [curve.radius, curve.mass, curve.lambda_]
        _write_table(folder / "curves" / f"{number}.dat", _CURVE_HEAD, stars)
    if bank.matter is not None:
        (folder / "tables").mkdir()
        rows = zip(bank.matter.energy_densities, bank.matter.pressures, strict=True)
        for number, (energy, pressure) in enumerate(rows, 1):
            known = ~np.isnan(pressure)
            columns = [DENSITIES[known], energy[known].astype(float), pressure[known].astype(float)]
            _write_table(folder / "tables" / f"{number}.dat", _TABLE_HEAD, columns)


def _write_table(path: Path, head: str, columns: list[Array]) -> None:
    path.write_text("\n".join([head, *format_rows(columns, " "), ""]))
