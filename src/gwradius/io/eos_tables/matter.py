"""Tables of pressure and energy density: with named columns, or as LAL, LORENE, RNS or CompOSE."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gwradius._support.types import Array
from gwradius.errors import GwradiusError, naming
from gwradius.io.eos_tables.headings import DENSITY_UNITS, ENERGY_UNITS
from gwradius.io.eos_tables.installed import CRUST, lal_columns, named_table
from gwradius.io.files import limits
from gwradius.io.files.column_sources import first_row, plain_rows
from gwradius.io.files.containers import blocks
from gwradius.io.files.named_columns import NUCLEAR_UNITS, Columns, same_shape, unpadded
from gwradius.io.files.table import TextTable, numbers
from gwradius.io.files.table_layout import Preview, is_row, preview
from gwradius.tov.repair import checked_table, with_surface
from gwradius.tov.tabulated import Table
from gwradius.tov.units import DYN_PER_CM2, GRAM_PER_CM3, MEV_PER_FM3

MOST_BYTES = 64 * 2**20
MOST_ROWS = 200_000
COMPOSE_FILES = ("eos.thermo", "eos.nb")

_ROW_COUNT = re.compile(r'[\s"]*(\d{1,9})[\s,;"]*(<.*)?')


class ReadTable(NamedTuple):
    """A table that is ready to solve."""

    table: Table
    form: list[str]
    """How it was read, and what was attached to it."""
    repairs: list[str]


def _ready(pressure: Array, energy: Array, density: Array | None, form: str) -> ReadTable:
    limits.check(len(energy), MOST_ROWS, "rows")
    advice = f"It was read as {form}. Check the units and the order of the columns."
    table, repairs = checked_table(pressure, energy, density, advice)
    return with_crust(table, [f"{len(energy)} rows, read as {form}."], repairs)


def with_crust(table: Table, form: list[str], repairs: list[str]) -> ReadTable:
    """Attach the default crust if the table needs one."""
    table, surface = with_surface(table, named_table(CRUST), CRUST)
    return ReadTable(table, form + surface, repairs)


def named_columns_tables(columns: Columns) -> list[ReadTable]:
    """Give one table, or one for each row of two-dimensional arrays."""
    meanings = ["pressure", "energy_density"]
    if columns.has("density") and columns.unit("density", DENSITY_UNITS) in DENSITY_UNITS:
        meanings.append("density")
    values = {
        name: columns.numbers(name, stored, DENSITY_UNITS if name == "density" else ENERGY_UNITS)
        for name, stored in columns.read(*meanings).items()
    }
    units = [
        columns.unit(name, ENERGY_UNITS).replace(NUCLEAR_UNITS, "MeV/fm^3") for name in meanings
    ]
    form = f"pressure in {units[0]} and energy density in {units[1]}"
    values = same_shape(values)
    pressure, energy, density = values["pressure"], values["energy_density"], values.get("density")
    if pressure.ndim == 1:
        return [_ready(pressure, energy, density, form)]
    tables = []
    for index, used in enumerate(unpadded((energy > 0) & (pressure >= 0))):
        with naming(f"EOS {index}"):
            its_density = None if density is None else density[index, used]
            tables.append(_ready(pressure[index, used], energy[index, used], its_density, form))
    return tables


def _unnamed(lines: list[str]) -> Preview:
    """Preview a headerless table. It has no empty cells, so runs of tabs only align columns."""
    return preview([line.replace("\t", " ") for line in lines], None, named=True)


def _rows(path: Path, lines: list[str], found: Preview) -> Array:
    plain = plain_rows(lines)
    if plain is not None and not any(map(is_row, lines[found.start : first_row(lines)])):
        return plain
    text = TextTable(path, found.layout([str(i + 1) for i in range(found.filled)]))
    table = text.read(text.names)
    return np.column_stack([numbers(table, name) for name in text.names])


def lal_preview(lines: list[str]) -> Preview | None:
    """Give the layout, if it may be one of LAL's. They have at most a comment for a header."""
    found = _unnamed(lines)
    headed = found.header is not None and is_row(lines[found.header])
    return found if found.filled in (2, 9) and not headed else None


def lal_table(path: Path, lines: list[str], found: Preview) -> ReadTable:
    """Give the table in one of LAL's layouts."""
    return _ready(*lal_columns(_rows(path, lines, found)), None, "LAL's format")


def counted_table(path: Path, lines: list[str]) -> ReadTable | None:
    """Give the table, if it starts with its number of rows, as those of LORENE and RNS do."""
    first = first_row(lines)
    if first == len(lines) or not (promised := _ROW_COUNT.fullmatch(lines[first])):
        return None
    start = first + 1
    lines = [""] * start + lines[start:]
    found = _unnamed(lines)
    if found.filled != 4:
        raise GwradiusError(
            f"Line {start} gives a number of rows, as LORENE and RNS tables do, but their four "
            "columns do not follow. Otherwise remove that line."
        )
    rows = _rows(path, lines, replace(found, start=max(found.start, start)))
    if len(rows) < int(promised[1]):
        raise GwradiusError(
            f"Line {start} promises {promised[1]} rows, but only {len(rows)} follow."
        )
    if np.nanmax(rows[:, 1]) < 1e3:  # A density in fm^-3, where RNS has its pressure.
        _, density, energy, pressure = rows.T
        return _ready(pressure * DYN_PER_CM2, energy * GRAM_PER_CM3, density, "LORENE's format")
    energy, pressure, _, density = rows.T
    density = density * DENSITY_UNITS["1/cm^3"]
    return _ready(pressure * DYN_PER_CM2, energy * GRAM_PER_CM3, density, "RNS's format")


def compose_table(folder: Path) -> ReadTable:
    """Give the table of cold matter in a CompOSE folder."""
    if missing := [name for name in COMPOSE_FILES if not (folder / name).is_file()]:
        raise GwradiusError(f"A CompOSE folder needs {' and '.join(missing)}, which it lacks.")
    thermo, grid = (_content_lines(folder / name) for name in COMPOSE_FILES)
    limits.check(len(thermo), MOST_ROWS, "rows")
    neutron_mass = float(thermo[0].split()[0])
    rows = np.loadtxt(thermo[1:], usecols=range(10), ndmin=2)
    if np.ptp(rows[:, 0]) or np.ptp(rows[:, 2]):
        raise GwradiusError(
            "It covers several temperatures or charge fractions. A one-dimensional table of "
            "cold matter in beta equilibrium is needed."
        )
    listed = np.array(" ".join(grid).split(), dtype=float)
    lowest, density = listed[0], listed[2:]
    if not np.array_equal(np.sort(rows[:, 1]) - lowest, np.arange(len(density))):
        raise GwradiusError(
            f"eos.nb lists {len(density)} densities, which the {len(rows)} rows of eos.thermo "
            "do not match. Download the table again."
        )
    rows = rows[np.argsort(rows[:, 1])]
    scale = density * MEV_PER_FM3
    pressure, energy = rows[:, 3] * scale, (1 + rows[:, 9]) * neutron_mass * scale
    return _ready(pressure, energy, density, "CompOSE's format")


def _content_lines(path: Path) -> list[str]:
    content = bytearray()
    for block in blocks(path):
        content += block
        limits.check(len(content), MOST_BYTES, "bytes or more")
    return list(filter(is_row, content.decode("utf-8-sig", errors="replace").splitlines()))
