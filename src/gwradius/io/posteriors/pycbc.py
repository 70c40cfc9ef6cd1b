"""PyCBC Inference's HDF5: a dataset for each column under ``/samples``."""

import re
from functools import partial
from typing import Any

from gwradius.io.files import hdf5, limits
from gwradius.io.files.names import SKIP
from gwradius.io.posteriors import hdf5_tables, pesummary
from gwradius.io.posteriors.format import Format, OpenFile, StoredSamples
from gwradius.io.posteriors.weights import are_nested_rows, raw_chain

_LABEL = "samples"
_MARGINALISED = re.compile(rb"(?im)^marginalize[_-]distance[ \t]*[=:][ \t]*(y|t|on|1)")
_MARGINALISING_MODELS = (
    "marginalized_polarization",
    "marginalized_time",
    "relative",
    "relative_time",
    "relative_time_dom",
    "single_template",
)
"""The models that have the option of marginalising over distance."""
_WEIGHTED_FILES = ("dynesty_file", "nessai_file")
"""The file types whose rows are always a nested sampler's own."""
_MEANINGS = {"q": "inverted_mass_ratio"}


def _recognises(file: OpenFile) -> bool:
    group = hdf5.member(file.handle, "samples")
    return hdf5.is_group(group) and not pesummary.is_analysis(group)


def _static_names(root: Any) -> list[str]:
    """List the parameters that were held fixed. Each is an attribute."""
    listed = [hdf5.plain(hdf5.attribute(root, key)) for key in ("static_params", "static_args")]
    return [
        name for item in listed if item for name in (item if isinstance(item, list) else [item])
    ]


def _marginalises_distance(root: Any) -> bool:
    """Tell whether the run marginalised over distance, and stored its prior's middle as if fixed.

    The configuration says so. It is a pickled text, which is searched and never loaded. If it was
    left out, the sign is that PyCBC adds this distance as the last of the fixed parameters.
    """
    group = hdf5.member(root, "config_file")
    if not hdf5.is_group(group):
        model = hdf5.plain(hdf5.attribute(root, "model"))
        return model in _MARGINALISING_MODELS and _static_names(root)[-1:] == ["distance"]
    for name in group:
        config = hdf5.member(group, name)
        limits.check(config.nbytes, limits.METADATA_BYTES, "bytes of configuration")
        stored = config[()]
        if _MARGINALISED.search(stored if isinstance(stored, bytes) else stored.tobytes()):
            return True
    return False


def _is_resampled(root: Any, group: Any) -> bool:
    """Tell whether the rows were drawn by their ``logwt``, as extraction does by default."""
    filetype = hdf5.plain(hdf5.attribute(root, "filetype"))
    if "logwt" not in group or filetype in (*_WEIGHTED_FILES, None):
        return False
    return not are_nested_rows(hdf5.column(group, "logwt"))


def _load(root: Any) -> StoredSamples:
    group = hdf5.member(root, "samples")
    if any(getattr(hdf5.member(group, name), "ndim", 1) > 1 for name in group):
        raise raw_chain("they have a row for each walker")
    # A marginalised parameter that was reconstructed later is still listed as fixed.
    fixed = [name for name in _static_names(root) if name not in group]
    return hdf5_tables.by_column(
        group,
        list(group),
        record=hdf5_tables.stored_record(root, _LABEL),
        meanings=_MEANINGS | ({"logwt": SKIP} if _is_resampled(root, group) else {}),
        priors=hdf5_tables.fixed_parameters(root, fixed, _MEANINGS),
        marginalised_distance=_marginalises_distance(root),
    )


HDF5 = Format(
    "PyCBC Inference HDF5",
    hdf5_tables.open_hdf5,
    lambda file: {_LABEL: partial(_load, file.handle)},
    partial(hdf5_tables.change_group, group="samples"),
    hdf5_tables.ENDINGS,
    _recognises,
)
