"""The equation-of-state tables that are installed with bilby and lalsuite."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from gwradius._support.paths import exists, name_or_file, stem
from gwradius._support.types import Array, PathLike
from gwradius.errors import GwradiusError
from gwradius.tov.curve import Curve
from gwradius.tov.families import PAPER_TESTS, POLYTROPE
from gwradius.tov.tabulated import Table
from gwradius.tov.units import DYN_PER_CM2, GRAM_PER_CM3, PER_M2

CRUST = "SLy4"
"""Attached to tables that have none."""

_PREFIX = "LALSimNeutronStarEOS_"
_PACKAGES = {"lalapps": "data", "_lalsuite": "data", "bilby": "gw/eos/eos_tables"}
"""The folder of tables in the wheels of lalsuite 7, lalsuite 8 and bilby."""
_ALIASES = {"APR4": "AP4"}


def _folders() -> Iterator[Path]:
    """Tell where tables may lie. No package is imported, since that takes seconds."""
    for prefix in (sys.base_prefix, sys.prefix):  # conda's, also below a venv.
        yield Path(prefix, "share", "lalsimulation")
    for package, folder in _PACKAGES.items():
        if spec := find_spec(package):
            yield from (Path(root, folder) for root in spec.submodule_search_locations or ())


@cache
def installed_tables() -> dict[str, Path]:
    """Find each table's file, by its upper-case name.

    Where both have a name, bilby's table is taken. It is the same in every release of bilby, so
    the crusts of the priors are the same in every environment.
    """
    paths = {
        stem(path).removeprefix(_PREFIX).upper(): path
        for folder in _folders()
        for path in sorted(folder.glob(f"{_PREFIX}*.dat*"))
    }
    # LAL's newer names read AUTHORS_MODEL_CRUST; the model alone will do where it is unique.
    long = [name for name in paths if name.count("_") >= 2]
    models = [name.split("_", 1)[1].rsplit("_", 1)[0] for name in long]
    short = {m: name for m, name in zip(models, long, strict=True) if models.count(m) == 1}
    aliases = {alias: paths[name] for alias, name in (short | _ALIASES).items() if name in paths}
    return dict(sorted((aliases | paths).items()))


def lal_columns(rows: Array) -> tuple[Array, Array]:
    """Give pressure and energy density in km^-2 from LAL's two-column or nine-column layout."""
    if rows.shape[1] == 2:
        return rows[:, 0] * PER_M2, rows[:, 1] * PER_M2
    return rows[:, 3] * DYN_PER_CM2, rows[:, 2] * GRAM_PER_CM3


def eos_names() -> list[str]:
    """Give every name that `gwradius.eos_curve` knows."""
    return [*installed_tables(), *PAPER_TESTS]


def resolve(source: PathLike) -> str | Path:
    """Give a name or a path. A file comes before a name, and so does a CompOSE folder."""
    if os.path.isfile(source) or exists(Path(source, "eos.thermo")):  # noqa: PTH113
        return Path(source)
    try:
        return name_or_file(os.fspath(source), eos_names(), "EOS")
    except GwradiusError as error:
        if not isinstance(source, str):
            return Path(source)  # Reading it will say that it is missing.
        advice = "'gwradius tov --list' names them all."
        if "NL3" not in installed_tables():
            advice += " More come with pip's lalsuite, or conda's lalsimulation-data."
        raise GwradiusError(f"{error} {advice}") from None


@cache
def named_table(name: str) -> Table:
    """Give an installed table, by its name in any letter case."""
    tables = installed_tables()
    if not tables:
        raise GwradiusError("No EOS tables are installed. Get them with: pip install bilby")
    found = name_or_file(name, tables, "EOS")
    if isinstance(found, Path):
        raise GwradiusError(f"{name} is not an installed table. 'gwradius tov --list' names them.")
    pressure, energy = lal_columns(np.loadtxt(tables[found]))
    return Table(pressure[energy > 0], energy[energy > 0])


def paper_test(name: str, stars: int = 200) -> Curve:
    """Solve one of the test polytropes of Bejger (2025)."""
    from gwradius.tov.solver import solve_curve

    eos = POLYTROPE.build(named_table(CRUST), PAPER_TESTS[name.lower()])
    return solve_curve(eos, name=name, stars=stars)
