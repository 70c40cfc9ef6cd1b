"""Converted samples as summaries and figures take them: complete, and under the right prior."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec.structs import replace as revise

from gwradius import binary
from gwradius._support.types import Array
from gwradius.columns import CENTRAL_RADII, FLAT_RADIUS_FACTOR, RADII, usual_name
from gwradius.constants import DEFAULT_RELATION
from gwradius.errors import GwradiusError, GwradiusWarning
from gwradius.io.posteriors.objects import as_posterior
from gwradius.io.posteriors.samples import with_added, without_ours
from gwradius.io.posteriors.weights import check_rows
from gwradius.pipeline.convert import convert_with, factor_for, injected_values, reweighted
from gwradius.pipeline.inputs import binary_of, prior_of
from gwradius.pipeline.settings import revised_settings, settings_of
from gwradius.posterior import Posterior
from gwradius.radii.catalog import Relation, get_relation
from gwradius.record import Record


def ensure_converted(samples: Any, changes: dict[str, Any] | None = None) -> Posterior:
    """Convert raw samples. Converted ones stay as they are, unless options are changed."""
    post = as_posterior(samples)
    if post.is_inferred:
        return post
    if changes or not post.added:
        return convert_with(post, revised_settings(post, changes or {}))
    return post if record_of(post).sampling_prior else _completed(post)


def _completed(post: Posterior) -> Posterior:
    """Add what a record of version 1, or a table with no record, lacks. No column changes."""
    check_rows(post)
    pair, relation = binary_of(post), relation_of(post)
    prior = prior_of(post, pair)
    injected = injected_values(post, replace(settings_of(post), relation=relation))
    post = replace(post, record=revise(record_of(post), sampling_prior=prior, injected=injected))
    if has_factor(post) or (factor := factor_for(prior, pair, relation)) is None:
        return post
    return with_added(post, {FLAT_RADIUS_FACTOR: factor})


def reported(samples: Any, *, keep_prior: bool = False) -> Posterior:
    """Give converted samples with the weights of the result: flat in radius, where that applies."""
    post = ensure_converted(samples)
    if keep_prior or record_of(post).reweighted or not has_factor(post):
        return post
    factor = post.ours(FLAT_RADIUS_FACTOR)
    counts = factor.any() if post.weights is None else (factor * post.weights).any()
    return reweighted(post, factor) if counts else post


def has_factor(post: Posterior) -> bool:
    """Tell whether converted samples can be put under the prior that is flat in radius."""
    return FLAT_RADIUS_FACTOR in map(usual_name, post.added)


def run_weights(post: Posterior) -> Array | None:
    """Give the weights under the run's own prior."""
    return without_ours(post).weights if record_of(post).reweighted else post.weights


def record_of(post: Posterior) -> Record:
    """Give the record of samples that are known to be converted or inferred."""
    assert post.record is not None
    return post.record


def relation_of(post: Posterior) -> Relation:
    """Give the relation behind the radii. If it is no longer at hand, warn and give the default.

    With their fit errors all relations give nearly the same radii, so the default can draw a prior.
    """
    source, used = settings_of(post).relation, record_of(post).relation
    try:
        relation = get_relation(source)
    except GwradiusError:
        relation = None
    if relation and used in (None, relation.name):
        return relation
    warnings.warn(
        f"The relation {used} is no longer at {source}, so {DEFAULT_RELATION} is used for the "
        f"prior and the verdict of {post.label}. The radii are as they were stored.",
        GwradiusWarning,
        stacklevel=2,
    )
    return get_relation(DEFAULT_RELATION)


def column(post: Posterior, name: str) -> Array | None:
    """Give a column of real numbers, with NaN for infinities; None if it holds nothing.

    Radii are always ours, never another tool's column of the same name.
    """
    if name in (*RADII, *CENTRAL_RADII) and name not in map(usual_name, post.added):
        return None
    if not post.has_event and name not in post:
        return None
    if name == "lambda_tilde":
        values = binary_of(post).lambda_tilde
    elif name == "chirp_mass_source":
        values = binary.chirp_mass(*binary_of(post).masses)
    elif name in post and post.ours(name).dtype.kind in "fiu" and post.ours(name).ndim == 1:
        values = post.ours(name)
    else:
        return None
    known = np.isfinite(values)
    return np.where(known, values, np.nan) if np.average(known, weights=post.weights) else None
