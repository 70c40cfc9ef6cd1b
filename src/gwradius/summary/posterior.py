"""Summarising converted samples: the verdict, medians, intervals and flags."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gwradius import binary
from gwradius._support.blocks import blockwise, threads_for
from gwradius._support.checks import number_option
from gwradius._support.types import Array, Mask
from gwradius._support.workers import run_threads
from gwradius.columns import CENTRAL_RADII, MASSES, OF_EOS, RADII, usual_name
from gwradius.io.files.table import numbers
from gwradius.io.posteriors.objects import as_posteriors
from gwradius.pipeline.inputs import binary_of
from gwradius.pipeline.results import (
    ensure_converted,
    record_of,
    relation_of,
    reported,
    run_weights,
)
from gwradius.posterior import Posterior
from gwradius.radii.flags import MEANINGS
from gwradius.radii.stars import Binary
from gwradius.sampling.density import TidalPrior
from gwradius.sampling.verdict import Verdict, verdict
from gwradius.stats import intervals
from gwradius.stats.intervals import Interval
from gwradius.summary.analysis import DERIVED, TIDAL, Summary

if TYPE_CHECKING:
    from gwradius.classification.result import Classification

_COLUMNS = (*MASSES, *RADII, *CENTRAL_RADII, *OF_EOS, "total_ejecta_mass")
_ROWS_JUDGED = 20_000


def summarize(
    samples: Any, *, interval: str = "equal-tailed", level: float = 0.9, keep_prior: bool = False
) -> Any:
    """Give the verdict on the radius, with medians, credible intervals, flags and notes.

    Where a run left its Lambdas independent, all numbers are under a prior flat in radius.

    Parameters
    ----------
    samples
        A result of `gwradius.convert`, or anything that it takes, which is converted first. A
        result of `gwradius.infer` will do too.
    interval : {"equal-tailed", "hdi"}
        The second is the highest-density interval.
    level : float
        The probability that each interval, or limit, holds.
    keep_prior : bool
        Keep the run's own prior on the tides, and print every radius and disk model.

    Returns
    -------
    Summary
        Print it. ``verdict`` is "measured", "upper limit" or "not measured", and
        ``intervals[name]`` is (low, median, high) in km or solar masses. Several events of one
        inference give that result's summary, which has ``intervals`` too.

    Examples
    --------
    >>> import gwradius as gr
    >>> summary = gr.summarize("examples/simulated_bns_result.hdf5")
    >>> summary.verdict, round(summary.intervals["radius_common"].median, 1)
    ('measured', 12.0)
    """
    level = number_option("level", level, 0.01, 0.999)
    posts = as_posteriors(samples)
    if all(post.is_inferred for post in posts) and (len(posts) > 1 or not posts[0].has_event):
        from gwradius.inference.summary import summarize_events

        return summarize_events(posts)
    one = posts[0] if len(posts) == 1 else samples
    return summarize_one(one, interval=interval, level=level, keep_prior=keep_prior)


def summarize_one(
    samples: Any,
    *,
    interval: str = "equal-tailed",
    level: float = 0.9,
    keep_prior: bool = False,
    with_remnant: bool = True,
) -> Summary:
    """Do what `summarize` does, for one analysis. The remnant takes most of the time."""
    converted = ensure_converted(samples)
    post = reported(converted, keep_prior=keep_prior)
    record, own = record_of(converted), set(map(usual_name, post.added))
    is_flat, own_weights = record_of(post).reweighted, run_weights(converted)
    names = [name for name in _COLUMNS if name in own or (name in MASSES and post.has_event)]
    columns = {name: numbers({name: post.ours(name)}, name) for name in names}
    pair, bits = None, np.zeros(len(post), np.int32)
    if post.has_event:
        pair, bits = binary_of(post), np.asarray(post.ours("radius_flags"), dtype=np.int32)
        derived = blockwise(binary.chirp_mass, *pair.masses), pair.lambda_tilde
        columns |= zip(DERIVED, derived, strict=True)
    found = _intervals(columns, post.weights, interval, level)
    missing = {name: _fraction(post.weights, np.isnan(values)) for name, values in columns.items()}

    judged = _verdict(post, pair, missing) if pair else None
    remnant = inference = classification = None
    if with_remnant and "disk_flags" in own and record.remnant.models:
        from gwradius.summary.remnant import summarize_remnant

        if not keep_prior:
            classification = _classification(converted, judged, level)
        source = classification.rows if classification else post
        remnant = summarize_remnant(source, interval, level)
        found |= remnant.intervals
        for name in remnant.intervals:
            missing[name] = _fraction(source.weights, np.isnan(source.ours(name)))
    if post.is_inferred:
        from gwradius.inference.summary import summarize_inference

        inference = summarize_inference(post)
        if inference.record.withheld:
            found = dict.fromkeys(found, Interval(np.nan, np.nan, np.nan))

    quoted = _quoted(missing, tied=bool(record.sampling_prior and record.sampling_prior.tied))
    limits = {}
    if judged == "upper limit" and not keep_prior:
        limits = {
            name: float(intervals.quantiles(columns[name], [level], post.weights)[0])
            for name in TIDAL
            if missing.get(name, 1) < 1
        }
    if classification:
        limits |= {name: limit for name, limit in classification.limits.items() if name in found}
    radii = {name: columns[name] for name in RADII if name in columns and is_flat}
    occur = int(np.bitwise_or.reduce(bits))
    return Summary(
        label=post.label,
        samples=len(post),
        effective_size=len(post)
        if post.weights is None
        else intervals.effective_size(post.weights),
        interval=interval,
        level=level,
        verdict=judged,
        quoted=quoted,
        limits=limits,
        intervals=found,
        run_intervals=_intervals(radii, own_weights, interval, level),
        missing=missing,
        flags={
            str(f.name): _fraction(own_weights, bits & int(f) != 0) for f in MEANINGS if occur & f
        },
        flagged=_fraction(own_weights, bits != 0),
        weightless=_weightless(post),
        keep_prior=keep_prior,
        is_flat=is_flat,
        record=record,
        remnant=remnant,
        classification=classification,
        inference=inference,
    )


def _classification(
    post: Posterior, judged: Verdict | None, level: float
) -> "Classification | None":
    """Classify the merger if its own disk masses would only follow the prior on its tides."""
    prior = record_of(post).sampling_prior
    if prior is None or prior.tied or judged == "measured":
        return None
    from gwradius.classification.analysis import classify_converted

    return classify_converted(post, level)


def _intervals(
    columns: Mapping[str, Array], weights: Array | None, kind: str, level: float
) -> dict[str, Interval]:
    one = partial(intervals.interval, weights=weights, level=level, kind=kind)
    jobs = threads_for(max(map(len, columns.values()), default=0))
    return dict(zip(columns, run_threads(one, columns.values(), jobs=jobs), strict=True))


def _fraction(weights: Array | None, mask: Mask) -> float:
    count = int(np.count_nonzero(mask))
    if weights is None or count in (0, len(mask)):
        return count / len(mask)
    return float(weights[mask].sum() / weights.sum())


def _weightless(post: Posterior) -> int:
    """Count the rows that reweighting leaves out."""
    if not record_of(post).reweighted:
        return 0
    return len(post) - int(np.count_nonzero(post.ours("flat_radius_factor")))


def _quoted(missing: Mapping[str, float], *, tied: bool) -> tuple[str, ...]:
    """Name the radii that are the result."""
    stars = tuple(name for name in RADII[:2] if missing.get(name, 1) < 1)
    if missing.get("radius_common", 1) > 0.5:
        return tuple(name for name in stars if missing[name] < 0.5) or stars
    return stars if tied and stars else ("radius_common",)


def _verdict(post: Posterior, pair: Binary, missing: Mapping[str, float]) -> Verdict | None:
    """Judge the radius, if the run's prior is known well enough to tell the likelihood from it."""
    prior = record_of(post).sampling_prior
    if prior is None or prior.source == "unknown":
        return None
    if not (radii := _quoted(missing, tied=False)):
        return "not measured"
    rows = slice(None, None, len(post) // _ROWS_JUDGED + 1)
    weights = run_weights(post)
    if weights is not None:
        rows = slice(None)  # The weight may sit in a few rows.
    return verdict(
        TidalPrior(prior.priors), pair.select(rows), weights, radii[-1], relation_of(post)
    )
