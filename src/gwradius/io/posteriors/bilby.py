"""bilby's result: what its two forms share, and the JSON one, plain or gzipped."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from gwradius.constants import __version__
from gwradius.errors import GwradiusError
from gwradius.io.files import json_document as document
from gwradius.io.posteriors.format import (
    Analyses,
    Change,
    Columns,
    Format,
    NewAnalysis,
    OpenFile,
    StoredSamples,
    changed,
)
from gwradius.io.posteriors.weights import SPENT_WEIGHTS
from gwradius.posterior import Posterior
from gwradius.record import KEY, Prior
from gwradius.sampling.stored import from_stored

_COSMOLOGY_KEYS = (
    ("meta_data", "global_meta_data", "cosmology"),
    ("meta_data", "cosmology"),
    ("meta_data", "command_line_args", "cosmology"),  # bilby_pipe's.
)


def is_result(keys: Container[str]) -> bool:
    """Tell whether these are the top-level keys of a result, finished or not."""
    return "posterior" in keys or ("search_parameter_keys" in keys and "sampler" in keys)


def unfinished() -> GwradiusError:
    """Make the error for a result without a posterior."""
    return GwradiusError(
        "This bilby run is unfinished: it has no posterior, and its nested samples are not one. "
        "Let the run finish, or resume it."
    )


def stored_samples(
    names: Sequence[str],
    fetch: Callable[[Sequence[str]], Columns],
    lookup: Callable[..., Any],
    priors: Mapping[str, Prior],
) -> StoredSamples:
    """Describe a result's samples, given a function that finds the value at a path of keys."""
    record = lookup("meta_data", KEY)
    # Rejection sampling uses up the weights of nested samples, but leaves their column.
    resampled = lookup("meta_data", "reweighted_using_rejection_sampling")
    return StoredSamples(
        names,
        fetch,
        record=record if isinstance(record, str) else None,
        meanings={"weights": SPENT_WEIGHTS} if resampled else {},
        priors=priors,
        cosmology=next(filter(None, (lookup(*keys) for keys in _COSMOLOGY_KEYS)), None),
        marginalised_distance=bool(lookup("meta_data", "likelihood", "distance_marginalization")),
        injection=lambda: lookup("injection_parameters"),
    )


def skeleton(post: Posterior) -> dict[str, Any]:
    """Give all but the samples and meta_data that bilby and PESummary need to open a new file."""
    return {
        "label": post.label,
        "outdir": ".",
        "sampler": "unknown",
        # PESummary knows the layout by the word "bilby" here.
        "version": f"bilby layout, written by gwradius {__version__}",
        "search_parameter_keys": [],
    }


def _recognises(opened: OpenFile) -> bool:
    if "posterior_samples" in document.branch(opened.handle, "posterior"):
        return False  # PESummary's, where an analysis may be labelled "posterior".
    return is_result(opened.handle)


def _analyses(opened: OpenFile) -> Analyses:
    def lookup(*keys: str) -> object:
        return document.at(opened.handle, *keys)

    def fetch(names: Sequence[str]) -> Columns:
        return {name: document.to_column(document.value(content[name])) for name in names}

    def load() -> StoredSamples:
        return stored_samples(list(content), fetch, lookup, from_stored(lookup("priors")))

    content = document.branch(opened.handle, "posterior", "content")
    if not content:
        raise unfinished()
    return {str(lookup("label") or "posterior"): load}


def _encoded(columns: Columns) -> document.Members:
    return {name: document.from_column(values) for name, values in columns.items()}


def _extend(opened: OpenFile, target: Path, changes: Iterable[Change]) -> None:
    (change,) = changes
    content = changed(
        document.branch(opened.handle, "posterior", "content"), change, _encoded(change.add)
    )
    document.branch(opened.handle, "posterior")["content"] = content
    document.branch(opened.handle, "meta_data", create=True)[KEY] = change.record
    document.save(opened.handle, target)


def _create(target: Path, analyses: Sequence[NewAnalysis]) -> None:
    ((post, columns, record),) = analyses
    result = skeleton(post) | {
        "posterior": {"__dataframe__": True, "content": _encoded(columns)},
        "injection_parameters": post.injection or None,
        "meta_data": {KEY: record},
    }
    document.save(result, target)


JSON = Format(
    "bilby JSON",
    lambda path, _: nullcontext(document.load(path)),
    _analyses,
    _extend,
    (".json", ".json.gz"),
    _recognises,
    _create,
    bilby_names=True,
)
