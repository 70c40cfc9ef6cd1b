"""The weights of a table's rows, and the signs that the rows are not a posterior as they stand."""

from collections.abc import Mapping

import numpy as np

from gwradius._support.checks import refuse_rows
from gwradius._support.types import Array, Column, as_text
from gwradius.columns import LAMBDAS, SUFFIX
from gwradius.errors import GwradiusError, option
from gwradius.io.files.names import SKIP, looks_like_weights, simplified
from gwradius.io.files.table import numbers
from gwradius.posterior import Posterior

WEIGHT_COLUMNS = ("weights" + SUFFIX, "weights", "log_weights")
"""In order of precedence."""
UNUSED = "_unused"
"""Ends the name of a column that had one of bilby's names without its meaning."""
SPENT_WEIGHTS = "nested_weights"
"""Our name for bilby's ``weights`` once it has resampled the rows by them."""

_STEP_COUNTS = ("cycle", "iteration", "step")
_BURN_IN_MARKS = ("burnin", "isburnin", "warmup", "iswarmup", "tune")
_LOG_LIKELIHOODS = ("loglikelihood", "logl", "loglike", "lnlike", "lnlikelihood", "lnl")
_LOG_POSTERIORS = ("logposterior", "logpost", "lnpost", "logprob", "lnprob", "lp")
_LOG_DENSITIES = (*_LOG_LIKELIHOODS, *_LOG_POSTERIORS)
_LOG_PRIORS = ("logprior", "lnprior")
_STRAY_ROWS = 0.01
"""Burn-in is cut by ln L, so a released posterior may keep a few rows from before cycle 0."""
_NEGLIGIBLE = 15.0
"""A row whose log weight is this far below the highest would not be drawn."""
_ROWS_JUDGED = 5000


def weights_of(columns: Mapping[str, Column]) -> Array | None:
    """Give linear weights from a column of linear or logarithmic ones, if there is one."""
    name = next((name for name in WEIGHT_COLUMNS if name in columns), None)
    if name is None:
        return None
    weights = numbers(columns, name)
    if name == "log_weights" and len(weights):
        with np.errstate(invalid="ignore"):
            weights = np.exp(weights - np.max(weights, initial=-np.inf, where=weights < np.inf))
    return checked_weights(weights)


def checked_weights(weights: Array) -> Array:
    """Refuse what cannot be weights, and rescale those whose sums would overflow or vanish."""
    refuse_rows(
        ~((weights >= 0) & (weights < np.inf)),
        "has a weight that is negative, infinite or NaN. If the weights are logarithms, pass "
        + option("columns", {"NAME": "log_weights"}),
    )
    largest = weights.max(initial=0)
    if len(weights) and not largest:
        raise GwradiusError("All its weights are zero.")
    return weights if 1e-50 < largest < 1e50 else weights / (largest or 1)


def may_be_weights(name: str) -> bool:
    """Tell whether a column's name suggests weights, and is not one that we gave to unused ones."""
    return looks_like_weights(name) and not name.endswith(UNUSED) and name != SPENT_WEIGHTS


def are_nested_rows(log_weights: Column) -> bool:
    """Tell whether rows are a nested sampler's own: none repeats, and some could never be drawn."""
    is_negligible = log_weights < log_weights.max(initial=-np.inf) - _NEGLIGIBLE
    has_repeats = len(np.unique(log_weights)) < 0.9 * len(log_weights)
    return bool(is_negligible.mean() > 0.01) and not has_repeats


def is_diagnostic(name: str) -> bool:
    """Tell whether a column is one that samplers write about their work, which our checks read."""
    return simplified(name) in (*_STEP_COUNTS, *_BURN_IN_MARKS, *_LOG_DENSITIES, *_LOG_PRIORS)


def check_rows(post: Posterior) -> None:
    """Refuse rows that may have other weights than we take, or that are a sampler's raw chain."""
    names = [name for name in post if name not in post.skipped]
    _check_weight_names(post, names)
    _check_not_resampled(post)
    for name in names:
        key = simplified(name)
        if key in _STEP_COUNTS and _is_real(post[name]) and np.mean(post[name] < 0) > _STRAY_ROWS:
            raise raw_chain(f"{name} is negative in {np.sum(post[name] < 0)} rows")
        if key in _BURN_IN_MARKS and 0 < (marked := _count_true(post[name])) < len(post):
            raise raw_chain(f"{name} is set in {marked} rows")
        if key in _LOG_DENSITIES and post.weights is None and _is_real(post[name]):
            _check_likelihoods(name, post[name])


def log_prior_of(post: Posterior) -> Array | None:
    """Give the column of ln(prior), if there is one."""
    for name in post:
        if simplified(name) in _LOG_PRIORS and name not in post.skipped and _is_real(post[name]):
            return numbers(post.columns, name)
    return None


def raw_chain(sign: str) -> GwradiusError:
    """Make the error for samples that still hold their burn-in."""
    return GwradiusError(
        f"These are a sampler's raw chains, burn-in included: {sign}. Extract the posterior "
        "first, as with cbcBayesMCMC2pos, lalinference_nest2pos or pycbc_inference_extract_samples."
    )


def check_chains(name: str, chains: Column) -> None:
    """Refuse chains, one a row or a column, that start far from where they settle."""
    steps = chains if chains.shape[0] > chains.shape[1] else chains.T
    # A single row is an ordinary column, which may be sorted.
    if len(steps) < 40 or steps.shape[1] < 2 or not _is_real(steps.ravel()):
        return
    settled, start = steps[len(steps) // 2 :], steps[: len(steps) // 50 + 1]
    margin = np.ptp(settled) / 2
    if np.mean((start < settled.min() - margin) | (start > settled.max() + margin)) > 0.2:
        raise raw_chain(f"{name} starts far outside the range in which it ends")


def _count_true(values: Column) -> int:
    """Count the ones of a column, or the cells that spell out "true"."""
    if _is_real(values):
        return int(np.count_nonzero(values == 1))
    return sum(as_text(cell).lower() == "true" for cell in values)


def _is_real(values: Column) -> bool:
    return values.ndim == 1 and values.size > 0 and values.dtype.kind in "fiub"


def _check_weight_names(post: Posterior, names: list[str]) -> None:
    used = next((name for name in WEIGHT_COLUMNS if name in post), None)
    if used and post.record:
        return  # It was settled when the table was converted.
    for name in names:
        if name == used or not may_be_weights(name) or _changes_nothing(post, name):
            continue
        own = post.spellings.get(name, name)
        linear, logarithmic, neither = (
            option("columns", {own: to}) for to in ("weights", "log_weights", SKIP)
        )
        if used:
            other = post.spellings.get(used, used)
            raise GwradiusError(
                f"The columns {other!r} and {own!r} both look like weights, and differ. Set one "
                f"aside with {neither} or {option('columns', {other: SKIP})}."
            )
        raise GwradiusError(
            f"The column {own!r} may hold the weights of the samples. Pass {linear} or "
            f"{logarithmic} if it does, and {neither} if it does not or if the rows have "
            "already been resampled by it."
        )


def _changes_nothing(post: Posterior, name: str) -> bool:
    """Tell whether a column only repeats the weights in use, or their logarithms."""
    if not _is_real(post[name]):
        return False
    values = post[name].astype(float)
    wanted = 1.0 if post.weights is None else post.weights / post.weights.max()
    with np.errstate(all="ignore"):
        forms = values / values.max(), np.exp(values - values.max())
    return any(np.allclose(form, wanted, rtol=1e-3, atol=1e-9) for form in forms)


def _check_not_resampled(post: Posterior) -> None:
    """Refuse a nested sampler's weights on rows that repeat, which it never writes itself."""
    name = post.spellings.get("log_weights", "")
    if simplified(name) not in ("logw", "logwt") or "weights" in post:
        return
    tides = [post[tidal][:_ROWS_JUDGED] for tidal in (*LAMBDAS, "lambda_tilde") if tidal in post]
    distinct = max((len(np.unique(values)) for values in tides), default=0)
    if post.record is None and 20 < distinct < 0.9 * min(len(post), _ROWS_JUDGED):
        raise GwradiusError(
            f"Many rows are repeated, as after resampling by {name!r}, and using it again would "
            f"count it twice. If so, pass {option('columns', {name: SKIP})}. If not, rename that "
            "column log_weights."
        )


def _check_likelihoods(name: str, values: Column) -> None:
    """Refuse rows with a ln L so far below the median as posterior samples never have."""
    values = values[:: len(values) // _ROWS_JUDGED + 1]
    values = values[np.isfinite(values)]
    if len(values) < 100:
        return
    ordered = np.sort(values)
    median, upper = ordered[len(values) // 2], ordered[len(values) * 84 // 100]
    far = np.mean(values < median - 30 - 20 * (upper - median))
    # A nested sampler's own rows climb steadily from draws of the prior. So may bilby's posterior
    # of a faint signal, which keeps their order; its raw rows come with weights.
    climbs = name != "log_likelihood" and (np.diff(values) > 0).all()
    if climbs and (low := np.mean(values < median - _NEGLIGIBLE)) > 0.1:
        far = low
    if far > 0.005:
        raise GwradiusError(
            f"{raw_chain(f'in {far:.0%} of the rows {name} is far too low for a posterior sample')}"
            f" If that column means something else, pass {option('columns', {name: SKIP})}."
        )
