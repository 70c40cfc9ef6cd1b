"""Every column of bilby's own generator: quickly, and unchanged by a second pass."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from bilby.gw import conversion as stock
from bilby.gw.cosmology import get_cosmology

from gwradius import binary
from gwradius.conversion.redshift import source_redshift, with_redshift
from gwradius.pipeline.redshift import HOST_REDSHIFT

Table = dict[str, Any]
"""Arrays for a posterior, or plain numbers for an injection."""

_WAVEFORM_DEFAULTS = {
    "reference_frequency": 50.0,
    "waveform_approximant": "TaylorF2",
    "minimum_frequency": 20.0,
}
_SIZED = ("mass", "chirp_mass", "total_mass", "symmetric_mass", "lambda", "sampled", "luminosity")
_TIDAL_ORIGINS = ("lambda_symmetric", "lambda_antisymmetric", "binary_love", "eos_")


def rows(table: Mapping[str, Any]) -> int | None:
    """Count the samples; None for a single point such as an injection."""
    sized = (value for name, value in table.items() if str(name).startswith(_SIZED))
    return next((len(value) for value in sized if np.ndim(value)), None)


def varies(values: Any) -> bool:
    """Tell whether a column holds more than one value."""
    return bool(np.size(values) > 1 and np.any(values != values[0]))


def bilby_columns(table: Table, likelihood: Any, priors: Any, npool: int) -> Table:
    """Add all that ``bilby.gw.conversion.generate_all_bns_parameters`` adds.

    Unlike there, a redshift or waveform setting that the table already has is kept.
    """
    hidden = _already_used(table)
    given = {name: value for name, value in table.items() if name not in hidden}
    if likelihood is None:
        result = _without_likelihood(given)
    else:
        # Older bilby evaluates a sample on top of the likelihood's last one, whose values of the
        # hidden columns would then count.
        for name in hidden:
            vars(likelihood).get("parameters", {}).pop(name, None)
        result = _with_likelihood(given, likelihood, priors, npool)
    if "redshift" in table:
        result["redshift"] = table["redshift"]
    elif likelihood is not None:
        result.pop("redshift", None)
    result |= _source_frame(result)
    changed = {
        name: _storable(value)
        for name, value in result.items()
        if name not in table or (value is not table[name] and not _same(value, table[name]))
    }
    return table | changed


def _without_likelihood(table: Table) -> Table:
    """Take the steps of bilby's generator, without its slow search for the redshift."""
    table = table | {name: value for name, value in _WAVEFORM_DEFAULTS.items() if name not in table}
    table = stock.convert_to_lal_binary_neutron_star_parameters(with_redshift(table))[0]
    for step in (
        stock.generate_mass_parameters,
        stock.generate_spin_parameters,
        stock.generate_tidal_parameters,
    ):
        try:
            table = step(table)
        except KeyError:  # As in bilby: a table without spins, say, gets no spin columns.
            continue
    return table


def _with_likelihood(table: Table, likelihood: Any, priors: Any, npool: int) -> Table:
    if rows(table) is None:
        if getattr(likelihood, "jitter_time", False):
            table = {"time_jitter": 0.0} | table  # bilby fails on an injection without it.
        return dict(stock.generate_all_bns_parameters(table, likelihood, priors, npool))
    marginalised = getattr(likelihood, "_marginalized_parameters", ())
    kept = {}
    if any(varies(table.get(name)) for name in marginalised):
        # An earlier pass has drawn these parameters. bilby would draw them again, and each
        # detector's marginalised likelihood holds only at their values from before the draw.
        kept = {name: table[name] for name in table if name.endswith("_log_likelihood")}
        likelihood, priors = copy.copy(likelihood), None
        likelihood._marginalized_parameters = []
    frame = stock.generate_all_bns_parameters(pd.DataFrame(table), likelihood, priors, npool)
    return {name: frame[name].to_numpy() for name in frame} | kept


def _source_frame(table: Table) -> Table:
    if not {HOST_REDSHIFT, "redshift", "luminosity_distance"} & table.keys():
        return {}
    redshift = source_redshift(table)
    result = {"redshift": redshift}
    distance = table.get("luminosity_distance", np.nan)
    if get_cosmology().is_flat and _same(
        redshift, source_redshift({"luminosity_distance": distance}), 1e-5
    ):
        result["comoving_distance"] = distance / (1 + redshift)
    else:
        distinct, where = np.unique(redshift, return_inverse=True)
        comoving = stock.redshift_to_comoving_distance(distinct)[where]
        result["comoving_distance"] = comoving.reshape(np.shape(redshift))
    for name in ("mass_1", "mass_2", "chirp_mass", "total_mass"):
        if name in table:
            result[f"{name}_source"] = table[name] / (1 + redshift)
    return result


def _already_used(table: Table) -> set[str]:
    """Name the columns that were derived from others, and from which bilby would rebuild those.

    Its way back divides by a zero spin, moves Lambda = 0 by rounding, and may draw at random.
    """
    used = redundant_spins(table)
    if {"lambda_1", "lambda_2", "mass_1", "mass_2"} <= table.keys():
        values = (table[name] for name in ("mass_1", "mass_2", "lambda_1", "lambda_2"))
        if _same(table.get("lambda_tilde"), binary.lambda_tilde(*values), 1e-6):
            used |= {"lambda_tilde", "delta_lambda_tilde"}
            used |= {name for name in table if str(name).startswith(_TIDAL_ORIGINS)}
    return used


def redundant_spins(table: Mapping[str, Any]) -> set[str]:
    """Name the spin columns that only repeat what the others say."""
    used = set()
    for star in "12":
        if {f"a_{star}", f"tilt_{star}"} <= table.keys():
            cosine = np.cos(table[f"tilt_{star}"])
            aligned = table.get(f"chi_{star}")
            keeps_spins = f"spin_{star}z" in table or "theta_jn" in table
            if keeps_spins and _same(aligned, table[f"a_{star}"] * cosine):
                used |= {f"chi_{star}", f"chi_{star}_in_plane"}
            if _same(table.get(f"cos_tilt_{star}"), cosine):
                used.add(f"cos_tilt_{star}")
        if f"chi_{star}" in table.keys() - used and not np.any(
            table.get(f"chi_{star}_in_plane", 1)
        ):
            used |= {f"chi_{star}_in_plane", f"a_{star}"}
    return used


def _same(one: Any, other: Any, tolerance: float = 1e-12) -> bool:
    """Tell whether two columns of numbers differ by rounding alone."""
    if not all(np.asarray(values).dtype.kind in "fiuc" for values in (one, other)):
        return False
    # Times are large numbers whose last digits matter.
    limit = np.minimum(tolerance * np.abs(other), 1e4 * tolerance) + 1e-12
    return bool(np.all((np.abs(one - other) <= limit) | (np.isnan(one) & np.isnan(other))))


def _storable(value: Any) -> Any:
    """Turn booleans into integers, which bilby can read from HDF5, and unwrap single numbers."""
    if isinstance(value, np.ndarray | np.bool_):
        value = value.astype(int) if value.dtype == bool else value
        return value if value.ndim else value.item()
    return value
