"""The equations of state that a classification averages over: the shipped set, or a user's.

``python -m gwradius.classification.known`` runs `COMMAND`, and ships the curves of its result.
"""

import os
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gwradius._support.paths import DATA, exists
from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option
from gwradius.fit import Citation
from gwradius.posterior import Posterior
from gwradius.tov.star_table import StarTable

COMMAND = "gwradius infer --with pulsars,nicer,chiral-eft --samples 600"
SHIPPED = DATA / "known_eos.npz"

_UNITS = {"radius": 1, "scaled_lambda": 256}
"""The tables are stored in half precision, in these units, which keeps radii to 4 m."""
_ASSUMES = "pulsar masses, the four NICER pulsars and chiral effective field theory"


@dataclass(frozen=True, eq=False)
class KnownEos:
    """Weighted star curves."""

    description: str
    stars: StarTable
    weights: Array
    citations: tuple[Citation, ...] = ()
    events: tuple[Posterior, ...] = ()
    """The mergers whose tides are in the weights already."""


@cache
def shipped() -> KnownEos:
    """Read the shipped set, which needs no solver."""
    with np.load(SHIPPED) as file:
        radius, tidal = (file[name].astype(np.float32) * unit for name, unit in _UNITS.items())
        ends = (file[name] for name in ("first_end", "second_start", "max_mass"))
        stars = StarTable(float(file["first_mass"]), radius, tidal, *ends)
        cited = msgspec.json.decode(str(file["citations"]), type=tuple[Citation, ...])
        return KnownEos(f"the EOS known from {_ASSUMES}", stars, file["weights"], cited)


def known_eos(
    eos_prior: Any = None, *, columns: Any = None, units: Any = None, weights: Any = None
) -> KnownEos:
    """Resolve ``eos_prior``: None, a result of `gwradius.infer`, or what that function takes."""
    if eos_prior is None:
        if any(stated is not None for stated in (columns, units, weights)):
            raise GwradiusError(
                f"{option('eos_columns')}, {option('eos_units')} and {option('eos_weights')} "
                f"describe your own set of equations of state. Give it as {option('eos_prior')}."
            )
        return shipped()
    if isinstance(eos_prior, KnownEos):
        return eos_prior
    from gwradius._support.workers import all_cores
    from gwradius.inference.banks import load_model
    from gwradius.inference.defaults import BANK_SIZE
    from gwradius.io.eos_tables.installed import eos_names

    if isinstance(eos_prior, str) and not exists(eos_prior):
        names = [name.strip() for name in eos_prior.split(",")]
        if {name.lower() for name in names} <= {name.lower() for name in eos_names()}:
            eos_prior = names
    stated = {"columns": columns, "units": units, "weights": weights}
    model = load_model(
        eos_prior, min_max_mass=0, size=BANK_SIZE, jobs=all_cores(), report=lambda _: None, **stated
    )
    bank, parts = model.bank, _parts_of_result(eos_prior)
    prior = np.ones(len(bank)) if bank.weights is None else bank.weights
    if not parts:
        return KnownEos(f"the EOS prior {model.name}", bank.star_table, prior)
    record = parts[0].inference_record()
    return KnownEos(
        f"the EOS inferred from {', '.join(record.constraints[:6]) or 'its prior'}"
        + (" and more" if record.constraints[6:] else ""),
        bank.star_table,
        prior,
        record.citations,
        tuple(part for part in parts if "mass_1_source" in part),
    )


def _parts_of_result(source: Any) -> list[Posterior]:
    from gwradius.io.posteriors.reading import is_saved_result, read_all

    if isinstance(source, str | os.PathLike):
        return read_all(source) if is_saved_result(Path(source)) else []
    parts = source if isinstance(source, list) else [source]
    return [part for part in parts if isinstance(part, Posterior) and part.is_inferred]


def rebuild(path: Path = SHIPPED) -> None:
    """Run `COMMAND`, and store the stars of its curves."""
    import subprocess
    import sys
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        result = f"{folder}/result.h5"
        subprocess.run([sys.executable, "-m", *COMMAND.split(), "-o", result], check=True)
        known = known_eos(result)
    arrays = {field.name: getattr(known.stars, field.name) for field in fields(StarTable)}
    for name, unit in _UNITS.items():
        # Only the padding far beyond the end of a branch is too large.
        arrays[name] = np.minimum(arrays[name] / unit, np.finfo(np.float16).max).astype(np.float16)
    cited = msgspec.json.encode(known.citations).decode()
    np.savez_compressed(path, **arrays, weights=known.weights, citations=cited, command=COMMAND)


if __name__ == "__main__":
    rebuild()
