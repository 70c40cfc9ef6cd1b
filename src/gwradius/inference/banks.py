"""The curves to weight: the user's own, or a bank drawn from a prior and kept for next time."""

import hashlib
import json
import os
import warnings
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gwradius._support.paths import cache_folder
from gwradius._support.types import Array, Mask
from gwradius.constants import DEFAULT_SEED
from gwradius.eos_rows import EosRows
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.inference.defaults import BANK_SIZE, MIN_MAX_MASS
from gwradius.io.bank import VERSION, read_bank, write_bank
from gwradius.io.bank.release import BANK, is_release
from gwradius.io.eos_priors import load_eos_prior, parse_eos_prior
from gwradius.io.eos_tables.sets import is_eos_set, read_eos_set
from gwradius.io.posteriors.reading import is_saved_result, read_all
from gwradius.tov.bank import CURVE_FIELDS, SOLVER_VERSION, STAR_FIELDS, Bank
from gwradius.tov.draws import Resolution, draw_bank, recipe, solve_unit
from gwradius.tov.prior import EosPrior


@dataclass(frozen=True)
class EosModel:
    """The equations of state that an inference allows: a prior, or a fixed set of curves."""

    name: str
    bank: Bank
    """The curves to start from. Those that have any weight reach `min_max_mass`."""
    min_max_mass: float
    prior: EosPrior | None = None
    """None for the user's own curves, which may have been selected in ways that are unknown."""
    origin: EosPrior | None = None
    """The prior that the curves were drawn from, which can give their matter and parameters."""

    @property
    def has_matter(self) -> bool:
        """Whether the pressure behind the curves is known."""
        return self.origin is not None or self.bank.matter is not None

    @property
    def dimensions(self) -> int:
        """The columns of its unit cube. A fixed set has one, which picks a curve."""
        return self.prior.dimensions if self.prior else 1

    def described(self, curves: Bank, *, matter: bool) -> Bank:
        """Add the family's parameters to some of its curves and, if asked and known, the matter."""
        if self.origin is None:
            return curves
        if matter and curves.central_pressure is None:  # A bank of format 1.
            curves = solve_unit(self.origin, curves.unit)[0]
        table = self.origin.matter(curves.unit) if matter else None
        return replace(curves, matter=table, parameters=self.origin.parameters(curves.unit))

    def solve(self, unit: Array, resolution: Resolution) -> tuple[Bank, Mask]:
        """Give the curves at those points of the cube that the prior accepts, and the points."""
        if self.prior:
            return solve_unit(
                self.prior, unit, min_max_mass=self.min_max_mass, resolution=resolution
            )
        return self.bank.select(self.places(unit)), np.ones(len(unit), bool)

    def places(self, unit: Array) -> NDArray[np.intp]:
        """Tell which curve of a fixed set lies at each point of the cube."""
        order, edges = self._line
        return order[np.searchsorted(edges[1:-1], unit[:, 0], side="right")]

    def members(self) -> tuple[Bank, Array]:
        """Give the bank, and a point of the cube for each of its curves."""
        if self.prior:
            return self.bank, self.bank.unit
        order, edges = self._line
        return self.bank, ((edges[1:] + edges[:-1]) / 2)[np.argsort(order), None]

    def draws(self, rng: np.random.Generator) -> tuple[Bank, Array]:
        """Give equally weighted curves from the prior, with their points of the cube."""
        if self.prior:
            return self.members()
        unit = rng.random((BANK_SIZE, 1))
        return self.solve(unit, Resolution())[0], unit

    @cached_property
    def _line(self) -> tuple[NDArray[np.intp], Array]:
        """A fixed set laid out from 0 to 1, similar curves side by side: its order and edges."""
        order = np.argsort(self.bank.lambda_1p4)
        weights = np.ones(len(order)) if self.bank.weights is None else self.bank.weights[order]
        return order, np.append(0, np.cumsum(weights)) / weights.sum()


def is_family(eos_prior: Any) -> bool:
    """Tell whether ``eos_prior`` names or defines a prior, rather than holding a set of EOSs."""
    return isinstance(eos_prior, EosPrior) or not is_eos_set(eos_prior)


def load_model(
    eos_prior: Any,
    *,
    min_max_mass: float | None,
    size: int,
    jobs: int,
    report: Callable[[str], None],
    columns: Any = None,
    units: Any = None,
    weights: Any = None,
) -> EosModel:
    """Resolve a family's name, a TOML prior, an earlier result, or what `read_eos_set` takes.

    Without `min_max_mass` the usual cut is made, unless a set comes with weights.
    """
    prior = origin = None
    if is_family(eos_prior):
        prior = origin = eos_prior if isinstance(eos_prior, EosPrior) else load_eos_prior(eos_prior)
        if weights is not None:
            raise GwradiusError(
                f"{option('eos_weights')} is for a set of your own equations of state, but "
                f"{option('eos_prior')} is the family {prior.name}. Leave one out."
            )
        if not prior.dimensions:
            raise GwradiusError(
                f"The prior {prior.name} fixes every parameter, so it holds one EOS and there is "
                "nothing to infer. Give at least one parameter a range, [low, high]."
            )
        name, bank = prior.name, cached_bank(prior, size, jobs, report)
    else:
        stated = {"columns": columns, "units": units, "weights": weights}
        bank = read_eos_set(_curves_of_result(eos_prior), **stated, jobs=jobs, prefix="eos_")
        name, origin = str(bank.recipe.get("prior", "own curves")), _origin(bank)

    if min_max_mass is None:
        min_max_mass = MIN_MAX_MASS if bank.weights is None else 0.0
    heavy = bank.max_mass >= min_max_mass
    allowed = heavy.astype(float) if bank.weights is None else bank.weights * heavy
    if not allowed.any():
        raise GwradiusError(
            f"No curve of {name} reaches {min_max_mass:g} solar masses with any weight; the "
            f"heaviest star has {bank.max_mass.max():.2f}. Lower {option('min_max_mass')}."
        )
    if prior:
        kept = bank if heavy.all() else bank.select(heavy)
        return EosModel(name, kept, max(min_max_mass, prior.min_max_mass), prior, prior)
    # A set keeps the curves that fail the cut, at no weight, so that they are still ranked.
    return EosModel(name, replace(bank, weights=allowed), min_max_mass, origin=origin)


def _curves_of_result(source: Any) -> Any:
    """Give the weighted curves of a result or of its release, and anything else as it is."""
    if isinstance(source, str | os.PathLike):
        if is_release(source):
            return Path(source, BANK)
        if not is_saved_result(Path(source)):
            return source
        source = read_all(source)[0]
    return source._curves_and_rows()[0] if isinstance(source, EosRows) else source


def _origin(bank: Bank) -> EosPrior | None:
    """Recover the prior of a bank that this solver drew and that lacks its matter."""
    text = bank.recipe.get("prior_text")
    if bank.matter is not None or bank.recipe.get("solver_version") != SOLVER_VERSION:
        return None
    with suppress(GwradiusError):
        prior = parse_eos_prior(str(text), name="")
        if prior.dimensions == bank.unit.shape[1]:
            # A bank may have been joined or edited since, so some of its curves are solved again.
            few = bank.select(np.linspace(0, len(bank) - 1, 8).astype(int))
            again, accepted = solve_unit(prior, few.unit)
            if accepted.all() and np.allclose(again.max_mass, few.max_mass, rtol=1e-4):
                return prior
    return None


def cached_bank(prior: EosPrior, size: int, jobs: int, report: Callable[[str], None]) -> Bank:
    """Give the prior's first `size` curves, from the cache if a sound copy is there.

    Runs that start together each draw the same bank and replace the file atomically, so they
    need no lock.
    """
    key = _key(prior, size)
    path = cache_folder() / "banks" / f"{key}.h5"
    with suppress(GwradiusError, OSError):
        bank = read_bank(path)
        if bank.central_pressure is not None and bank.recipe.get("checksum") == _checksum(
            bank, key
        ):
            return bank
    report(f"Drawing {size} curves from the {prior.name} prior, for this and later runs")
    bank = draw_bank(prior, size, seed=DEFAULT_SEED, jobs=jobs)
    bank = replace(bank, recipe={**bank.recipe, "checksum": _checksum(bank, key)})
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bank(bank, path, force=True)
    except (GwradiusError, OSError):
        warnings.warn(
            f"The bank cannot be cached in {path.parent}, so every run will draw it anew. "
            "Set GWRADIUS_CACHE to a folder that you can write to.",
            GwradiusWarning,
            stacklevel=2,
        )
    return bank


def _key(prior: EosPrior, size: int) -> str:
    defined_by = recipe(prior, DEFAULT_SEED, None) | {"size": size, "format": VERSION}
    digest = hashlib.sha256(json.dumps(defined_by, sort_keys=True).encode())
    # The prior only names its crusts; their numbers come from other packages.
    for part in prior.components:
        digest.update(part.crust.pressure.tobytes() + part.crust.energy.tobytes())
    return digest.hexdigest()[:32]


def _checksum(bank: Bank, key: str) -> int:
    total = zlib.crc32(f"{key} {bank.recipe.get('draws')} {bank.family.tolist()}".encode())
    for name in (*STAR_FIELDS, *CURVE_FIELDS, "offsets", "central_pressure"):
        if name != "family":
            total = zlib.crc32(np.ascontiguousarray(getattr(bank, name)).data, total)
    return total
