"""What PESummary's HDF5 and JSON metafiles have in common.

Today's layout is ``<label>/<section>``; the one of 2019 is ``<section>/<label>``.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from gwradius.constants import __version__
from gwradius.io.files.names import SKIP
from gwradius.sampling.stored import from_stored

Keys = tuple[str, ...]
Children = Callable[[Keys], list[str]]
"""Lists the names below a path of keys; empty for anything that is not a group."""

NOT_LABELS = ("history", "version", "strain")
SAMPLES, CHAINS = "posterior_samples", "mcmc_chains"

MEANINGS = {"delta_lambda": "delta_lambda_tilde", "logw": SKIP, "logwt": SKIP}
"""In bilby results ``delta_lambda`` can be a parameter that the waveform never saw. PESummary reads
LALInference's and PyCBC's rows already resampled, and copies their log weights along."""
HEADER = {
    "version": {"pesummary": [f"layout written by gwradius {__version__}"]},
    "history": {"creator": ["gwradius"]},
}


def is_analysis(names: Iterable[str]) -> bool:
    """Tell whether a group with these members is an analysis, whatever its label."""
    return not {SAMPLES, CHAINS}.isdisjoint(names)


def is_old(children: Children) -> bool:
    """Tell whether the file has the layout of 2019."""
    return bool(children((SAMPLES,)))


def labels(children: Children) -> list[str]:
    """List the analyses in a file."""
    if is_old(children):
        return children((SAMPLES,))
    names = [name for name in children(()) if name not in NOT_LABELS]
    return [name for name in names if is_analysis(children((name,)))]


def section(children: Children, label: str, name: str) -> Keys:
    """Give the path of keys to one section of an analysis."""
    return (name, label) if is_old(children) else (label, name)


def tables(children: Children, label: str) -> list[Keys]:
    """Give the path of keys to an analysis's table, or to that of each of its chains."""
    chains = children((label, CHAINS))
    return [(label, CHAINS, c) for c in chains] or [section(children, label, SAMPLES)]


def details(children: Children, lookup: Callable[[Keys], Any], label: str) -> dict[str, Any]:
    """Read an analysis's metadata, as fields of `StoredSamples`."""

    def setting(name: str) -> Any:
        return _unlisted(lookup((*section(children, label, "meta_data"), "meta_data", name)))

    # PyCBC's setting is only in its configuration.
    pycbc = _unlisted(
        lookup((*section(children, label, "config_file"), "model", "marginalize_distance"))
    )
    marginalised = {str(setting("distance_marginalization")).lower(), str(pycbc).lower()}
    return {
        "meanings": MEANINGS,
        "priors": from_stored(_unlisted(lookup((label, "priors", "analytic")))),
        "cosmology": setting("cosmology"),
        "marginalised_distance": not marginalised.isdisjoint({"true", "yes", "on", "1"}),
    }


def injection(stored: Any, names: Sequence[str]) -> Any:
    """Give the true values by name, from any of the forms in which PESummary has kept them."""
    if not isinstance(stored, Mapping):
        return stored
    values = stored.get("injection_values", stored.get("samples"))
    if values is None:
        return stored
    return dict(zip(stored.get("parameters", names), map(_unlisted, values), strict=False))


def _unlisted(item: Any) -> Any:
    if isinstance(item, Mapping):
        return {key: _unlisted(inner) for key, inner in item.items()}
    return item[0] if isinstance(item, list) and len(item) == 1 else item


def top_level_names(labels: Iterable[str]) -> list[str]:
    """Give each label a form that can be a top-level name, and differs from the others."""
    names: list[str] = []
    for label in labels:
        name = label.replace("/", "_")
        while name in (*names, *NOT_LABELS, SAMPLES, "", "."):
            name += "_"
        names.append(name)
    return names
