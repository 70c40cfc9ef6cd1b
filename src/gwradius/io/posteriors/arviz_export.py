"""Posteriors as ArviZ data."""

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gwradius._support.types import Column
from gwradius.columns import usual_name
from gwradius.constants import DEFAULT_SEED
from gwradius.errors import GwradiusError, GwradiusWarning
from gwradius.io.posteriors.objects import as_posterior
from gwradius.stats.intervals import effective_size, resample

_RARE = 0.01
"""Leaving out this fraction of the rows moves no quantile by more than a point."""
_STATISTICS = ("_flags", "log_likelihood", "log_prior", "weight", "weights")


def to_arviz(post: Any, *, columns: Sequence[str] | None = None, seed: int | None = None) -> Any:
    """Give the samples as one chain, ready for ``arviz.summary`` and ``corner.corner``.

    Neither takes weights, NaN or constants. Weighted samples are therefore resampled to their
    effective number, constants go to ``constant_data``, and flags, text and columns that are
    often NaN go to ``sample_stats``. A warning counts any rows left out for a NaN.

    Parameters
    ----------
    post
        Anything that `gwradius.convert` takes or gives, or `gwradius.infer` of one event.
    columns
        The variables of the ``posterior`` group, however often they are NaN.
    seed
        Seed of the resampling.

    Returns
    -------
    arviz.InferenceData or xarray.DataTree
        The first with ArviZ 0.x, the second with ArviZ 1.x.

    Examples
    --------
    >>> import gwradius as gr
    >>> data = gr.to_arviz(gr.convert("examples/simulated_bns_result.hdf5"))
    >>> data["posterior"]["radius_common"].shape
    (1, 1366)
    """
    import arviz

    post = as_posterior(post)
    unknown = [name for name in columns or () if name not in post]
    if unknown:
        raise GwradiusError(f"No column {unknown[0]!r}. There are: {', '.join(post.columns)}.")
    rows = np.arange(len(post))
    if post.weights is not None:
        rng = np.random.default_rng(DEFAULT_SEED if seed is None else seed)
        rows = resample(post.weights, round(effective_size(post.weights)), rng)
    samples = {name: column[rows] for name, column in post.columns.items()}
    real = {name: c for name, c in samples.items() if c.dtype.kind in "fiu" and c.size}
    constants = {name: c[:1] for name, c in real.items() if _is_constant(c)}
    chosen = columns or _variables({n: c for n, c in real.items() if n not in constants})
    if not chosen or not set(chosen) <= set(real):
        raise GwradiusError(f"ArviZ needs columns of real numbers that vary; {post!r} gave none.")
    keep = np.logical_and.reduce([np.isfinite(real[name]) for name in chosen])
    if not keep.all():
        gaps = ", ".join(name for name in chosen if not np.isfinite(real[name]).all())
        if not keep.any():
            raise GwradiusError(f"No row has a value for all of {gaps}. Pass fewer columns.")
        _warn(f"Left out {np.sum(~keep)} of {keep.size} rows, which have no value for {gaps}.")
    others = [name for name in samples if name not in chosen and name not in constants]
    groups = {
        "posterior": {name: samples[name][None, keep] for name in chosen},
        "sample_stats": {name: samples[name][None, keep] for name in others},
        "constant_data": {name: c for name, c in constants.items() if name not in chosen},
    }
    groups = {name: group for name, group in groups.items() if group}
    data = arviz.from_dict(**groups) if arviz.__version__[0] == "0" else arviz.from_dict(groups)
    data["posterior"].attrs.update(
        label=post.label, rows_left_out=int(np.sum(~keep)), gwradius=json.dumps(post.provenance)
    )
    return data


def _is_constant(column: Column) -> bool:
    """Tell whether it varies by rounding at most, as a fixed parameter does after a conversion."""
    low, high = float(column.min()), float(column.max())
    return column.size > 1 and high - low <= 1e-14 * abs(high) < np.inf


def _variables(columns: Mapping[str, Column]) -> list[str]:
    gaps = {
        name: np.mean(~np.isfinite(column))
        for name, column in columns.items()
        if not usual_name(name).endswith(_STATISTICS)
    }
    patchy = [name for name, fraction in gaps.items() if _RARE < fraction < 1]
    if patchy:
        _warn(
            f"{', '.join(patchy)}: often NaN, so kept in sample_stats. To have them in the "
            "posterior, without those rows, name them in gr.to_arviz(post, columns=[...])."
        )
    return [name for name, fraction in gaps.items() if fraction <= _RARE]


def _warn(message: str) -> None:
    warnings.warn(message, GwradiusWarning, stacklevel=3)
