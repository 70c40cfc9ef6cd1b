"""Samples under any tool's names as a `Posterior`, and back under their own."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from msgspec.structs import replace as revise

from gwradius._support.types import Column
from gwradius.columns import free_name
from gwradius.io.files.names import SKIP
from gwradius.io.files.table import numbers
from gwradius.io.posteriors import aliases
from gwradius.io.posteriors.prior_columns import prior_values
from gwradius.io.posteriors.recognition import recognised_record
from gwradius.io.posteriors.weights import UNUSED, may_be_weights, weights_of
from gwradius.posterior import Deferred, Posterior, cells, rearrange
from gwradius.record import Cosmology, Prior, Record

COSMOLOGY_PARAMETERS = ("H0", "Om0", "Ode0", "Tcmb0", "Neff", "m_nu", "Ob0", "w0", "wa", "wz")
_SPINS = ("spin_", "chi_", "a_", "tilt_", "cos_tilt_")
_PLANCK15 = {"class": "FlatLambdaCDM", "H0": 67.74, "Om0": 0.3075, "Tcmb0": 2.7255}


def assemble(
    columns: Mapping[str, Column], meanings: Mapping[str, str], record: Record | None = None
) -> Posterior:
    """Give columns bilby's names and find their weights. `meanings` overrule all else."""
    record = record or recognised_record(columns)
    own = set(record.columns) if record else set()
    theirs = [name for name in columns if name not in own]
    earlier = {name: to for to, name in record.spellings.items()} if record else {}
    implied = aliases.tool_meanings(theirs) | earlier
    taken = set(meanings.values()) - {SKIP}
    meanings = {name: to for name, to in implied.items() if to not in taken} | dict(meanings)

    spellings = _spellings(columns, theirs, meanings)
    renamed = {name: to for to, name in spellings.items() if to not in own}
    scaled = {}
    for name, to in list(renamed.items()):
        if (factor := aliases.unit_factor(name, to)) != 1:
            scaled[to] = _scaled(columns, name, factor)
            del renamed[name], spellings[to]
    columns = rearrange(columns, {name: renamed.get(name, name) for name in columns}, scaled)
    skipped = tuple(name for name in theirs if meanings.get(name) == SKIP)
    weights = weights_of(columns)
    return Posterior(columns, weights=weights, record=record, spellings=spellings, skipped=skipped)


def _spellings(
    columns: Mapping[str, Column], theirs: list[str], meanings: Mapping[str, str]
) -> dict[str, str]:
    """Give the input's name for each column that is to be renamed."""
    found = aliases.spellings(theirs, meanings)

    # PyCBC and NMMA write q = m1 / m2, with star 1 still the heavier.
    ratio = found.get("mass_ratio", "")
    if ratio.lower() == "q" and ratio not in meanings and "inverted_mass_ratio" not in found:
        values = numbers(columns, ratio)
        if (values > 1).any() and not (values < 1).any():
            found["inverted_mass_ratio"] = found.pop("mass_ratio")

    # A column that bears one of bilby's names without that meaning has to step aside.
    for name in theirs:
        if name in aliases.VOCABULARY.meanings and name not in found.values():
            found[name + UNUSED] = name
    return {to: name for to, name in found.items() if to != name}


def _scaled(
    columns: Mapping[str, Column], name: str, factor: float
) -> Column | Callable[[], Column]:
    read = cache(lambda: factor * numbers(columns, name))
    return read if isinstance(columns, Deferred) else read()


def without_ours(post: Posterior) -> Posterior:
    """Give the input as it was before gwradius added to it."""
    own = post.added
    if not own:
        return post
    back = {name: parameter for parameter, name in post.spellings.items() if parameter in own}
    kept = {name: back.get(name, name) for name in post.columns if name not in own}
    columns = rearrange(post.columns, kept)
    has_our_weights = any(name.startswith("weights") for name in own)
    weights = weights_of(columns) if has_our_weights else post.weights
    return replace(post, columns=columns, weights=weights, record=None)


def with_added(post: Posterior, added: Mapping[str, Any]) -> Posterior:
    """Add columns as ours. One whose name the input has gets the suffix."""
    taken = set(under_input_names(post))
    added = {free_name(name, taken): values for name, values in added.items()}
    # Where we store lambda_1 beside the input's lambda1, that one gets its own name back.
    names = {name: post.spellings.get(name, name) if name in added else name for name in post}
    record = post.record
    if record:
        record = revise(record, columns=tuple(dict.fromkeys([*record.columns, *added])))
    return replace(post, columns=rearrange(post.columns, names, added), record=record)


def under_input_names(post: Posterior) -> Mapping[str, Column]:
    """Give the columns, the input's under the names that they had."""
    own = set(post.added)
    names = {name: name if name in own else post.spellings.get(name, name) for name in post}
    return rearrange(post.columns, names)


def self_contained(post: Posterior) -> Posterior:
    """Add what a table under the input's names needs to be read rightly with no record.

    That is a copy of each column whose meaning had to be stated, any spin that the prior fixed,
    an unusual prior on the tides, and the weights wherever the names alone would give others or
    raise a doubt.
    """
    table = under_input_names(post)
    theirs = [name for name in table if name not in post.added]
    plain = _spellings(table, theirs, aliases.tool_meanings(theirs))
    added = {
        to: cells(post.columns)[to]
        for to, name in post.spellings.items()
        if to in aliases.VOCABULARY.meanings and to not in table and plain.get(to) != name
    }
    constants = prior_values(post.record.sampling_prior if post.record else None)
    for name, prior in post.priors.items():
        if name.startswith(_SPINS) and prior.fixed_value is not None:
            constants[name] = prior.fixed_value
    added |= {name: np.full(len(post), x) for name, x in constants.items() if name not in post}
    doubtful = set(post.skipped) - aliases.tool_meanings(theirs).keys()
    doubtful |= {name for to, name in post.spellings.items() if to.endswith(UNUSED)}
    if any(map(may_be_weights, doubtful)) and not any(n.startswith("weights") for n in post.added):
        added["weights"] = np.ones(len(post)) if post.weights is None else post.weights
    return with_added(post, added) if added else post


def injected_parameters(stored: Any) -> dict[str, float]:
    """Give the finite numbers of a stored injection, under bilby's names."""
    if not isinstance(stored, Mapping):
        return {}
    real = int | float | np.integer | np.floating
    values = {
        str(k): float(v) for k, v in stored.items() if isinstance(v, real) and math.isfinite(v)
    }
    renamed = {name: parameter for parameter, name in aliases.spellings(values, {}).items()}
    return {renamed.get(name, name): value for name, value in values.items()}


def plain_cosmology(stored: Any, priors: Mapping[str, Prior] = {}) -> Cosmology | None:
    """Give a cosmology as plain data: astropy's object, a file's form, or a distance prior's."""
    if not stored and "luminosity_distance" in priors:
        stored = priors["luminosity_distance"].arguments.get("cosmology")
    if hasattr(stored, "to_format"):
        stored = stored.to_format("mapping")
    if not isinstance(stored, Mapping):
        return stored if isinstance(stored, str) and stored not in ("", "None") else None
    kind = stored.get("cosmology", stored)
    name = kind.get("__name__") if isinstance(kind, Mapping) else getattr(kind, "__name__", None)
    found: dict[str, Any] = {"class": stored.get("class", name)}
    for key in COSMOLOGY_PARAMETERS:
        item = stored.get(key)
        if isinstance(item, Mapping):
            item = item.get("value", item.get("content"))
        if item is not None:
            found[key] = np.asarray(getattr(item, "value", item), dtype=float).tolist()
    is_planck15 = stored.get("name") == "Planck15" and _PLANCK15.items() <= found.items()
    return "Planck15" if is_planck15 else found
