"""Telling our columns by their names in a table that has no record, such as a DataFrame."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from gwradius._support.types import Column
from gwradius.columns import (
    CENTRAL_RADII,
    ENSEMBLES,
    FLAT_RADIUS_FACTOR,
    SUFFIX,
    our_name,
    usual_name,
)
from gwradius.io.files.table import numbers
from gwradius.io.posteriors import aliases
from gwradius.io.posteriors.prior_columns import is_prior_column, prior_in
from gwradius.io.posteriors.weights import weights_of
from gwradius.record import Record, RemnantRecord


def recognised_record(columns: Mapping[str, Column]) -> Record | None:
    """Make a record of what the columns themselves show; None if gwradius added none."""
    if not ("radius_flags" in columns and "radius_common" in columns):
        return None
    own = recognised_names(columns)
    weights = _reweighted_column(columns)
    return Record(
        columns=(*own, weights) if weights else tuple(own),
        reweighted=weights is not None,
        sampling_prior=prior_in(columns),
        remnant=RemnantRecord(_models(set(map(usual_name, own)))),
    )


def recognised_names(names: Collection[str]) -> list[str]:
    """Give the names of our columns, weights aside. Other tools use some of these names too."""
    from gwradius.remnant.catalog import is_remnant_column

    usual = set(map(usual_name, names))

    def is_ours(name: str) -> bool:
        if name in ("radius_1", "radius_2", *CENTRAL_RADII):
            return CENTRAL_RADII[0] in usual
        if name in ("radius_common", "radius_flags", FLAT_RADIUS_FACTOR) or is_prior_column(name):
            return True
        return "disk_flags" in usual and is_remnant_column(name)

    return [
        name
        for name in names
        if usual_name(name) != "weights"
        and (name.endswith(SUFFIX) or (is_ours(name) and name + SUFFIX not in names))
    ]


def _reweighted_column(columns: Mapping[str, Column]) -> str | None:
    """Find the weights that are ``flat_radius_factor`` times those of the input, if any are."""
    name = our_name("weights", columns)
    if FLAT_RADIUS_FACTOR not in columns or name not in columns:
        return None
    found = aliases.spellings((other for other in columns if other != name), {})
    theirs = weights_of(
        {to: columns[found[to]] for to in found.keys() & {"weights", "log_weights"}}
    )
    factor, weights = numbers(columns, FLAT_RADIUS_FACTOR), numbers(columns, name)
    for product in [factor] if theirs is None else [factor * theirs, factor]:
        if np.allclose(product * weights.max(), weights * product.max(), rtol=1e-3, atol=0):
            return name
    return None


def _models(names: Collection[str]) -> dict[str, tuple[str, ...]]:
    from gwradius.remnant.catalog import all_models
    from gwradius.remnant.ensemble import member_column

    models = {
        quantity: [
            fit.name
            for fit in all_models()
            if fit.quantity == quantity and member_column(quantity, fit.name) in names
        ]
        for quantity in ENSEMBLES
        if quantity in names
    }
    for name in sorted(names):
        if (match := re.fullmatch(r"disk_mass_(\w*)_file_(\w{8})", name)) and "disk_mass" in models:
            models["disk_mass"].append(f"{match[1]}@{match[2]}")
    return {quantity: tuple(members) for quantity, members in models.items()}
