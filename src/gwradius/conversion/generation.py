"""The hook that runs after sampling. Nothing that fails here may cost the user the run."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from bilby.core.utils import logger
from bilby.gw import conversion as stock

from gwradius._support.checks import in_unit
from gwradius.columns import LAMBDAS, QUANTITIES, unit_of
from gwradius.conversion.bilby_columns import Table, bilby_columns, rows, varies
from gwradius.conversion.checks import likelihood_problem, marginalises_distance, parts
from gwradius.conversion.redshift import cosmology, with_redshift
from gwradius.conversion.tides import RadiusConverter, samples_radius
from gwradius.errors import GwradiusWarning
from gwradius.io.posteriors.objects import as_posterior
from gwradius.io.posteriors.recognition import recognised_names
from gwradius.io.posteriors.samples import without_ours
from gwradius.pipeline.convert import central_values, convert_with
from gwradius.pipeline.redshift import DISTANCE, HOST_REDSHIFT, is_placeholder
from gwradius.record import Settings
from gwradius.sampling.prior import TIDAL_PARAMETERS
from gwradius.sampling.stored import from_bilby


def generate(sample: Any, likelihood: Any, priors: Any, npool: int, settings: Settings) -> Any:
    """Give `sample` with bilby's columns and ours, in a new container of the same kind."""
    start = _start(sample, likelihood, priors, settings)
    if start is None:
        return sample.copy()
    table = start if settings.redshift is None else start | {HOST_REDSHIFT: settings.redshift}
    full = _attempt(
        "compute bilby's columns its quick way",
        lambda: bilby_columns(table, likelihood, priors, npool),
    ) or _attempt(
        "compute bilby's columns",
        lambda: _table(stock.generate_all_bns_parameters(_like(sample, table), likelihood, priors)),
    )
    table = full or start
    if _lacks_redshift(table, likelihood, settings):
        _warn(
            "gwradius adds no radii: the marginalised distance could not be drawn. "
            "`gwradius convert --redshift Z` can add them later."
        )
        return _like(sample, table)
    # The source-frame masses already follow the redshift of the settings.
    plain = replace(settings, redshift=None) if full else settings
    return _like(sample, _joined(table, _our_columns(table, priors, plain)))


def add_ours(sample: Any, likelihood: Any, priors: Any, settings: Settings) -> Any:
    """Give `sample` with our columns alone added, in a new container of the same kind."""
    table = _start(sample, likelihood, priors, settings)
    if table is None:
        return sample.copy()
    if _lacks_redshift(table, likelihood, settings):
        return generate(sample, likelihood, priors, 1, settings)
    tides = {name: table[name] for name in LAMBDAS if name in table}
    return _like(sample, _joined(_table(sample) | tides, _our_columns(table, priors, settings)))


def _lacks_redshift(table: Table, likelihood: Any, settings: Settings) -> bool:
    marginalised = marginalises_distance(likelihood)
    return settings.redshift is None and is_placeholder(table, marginalised=marginalised)


def _start(sample: Any, likelihood: Any, priors: Any, settings: Settings) -> Table | None:
    """Give the sample with its fixed parameters, and with the Lambdas of any sampled radii."""

    def prepare() -> Table:
        table = _table(sample)
        for name, value in stock.fill_from_fixed_priors({}, priors).items():
            if not varies(column := table.get(name, value)):
                table[name] = np.full(np.shape(column), value) if np.ndim(column) else value
        # bilby's own generator, which knows no radii, leaves both Lambdas at 0.
        has_tides = set(LAMBDAS) <= table.keys() and any(np.any(table[n]) for n in LAMBDAS)
        if samples_radius(table) and not has_tides:
            table |= _tides(table, likelihood, settings)
        return table

    return _attempt("prepare the samples, and leaves them as they are", prepare)


def _tides(table: Table, likelihood: Any, settings: Settings) -> Table:
    """Give the Lambdas that the likelihood used, even if they were not the intended ones."""
    converter: Any = RadiusConverter(settings.relation)
    if settings.redshift is not None and likelihood is None:
        table = table | {HOST_REDSHIFT: settings.redshift}
    for part in parts(likelihood):
        first = {name: value[0] if np.ndim(value) else value for name, value in table.items()}
        if problem := likelihood_problem(part, first, converter):
            _warn(f"The sampled radii of this run are not to be trusted. {problem}")
            converter = part.waveform_generator.parameter_conversion
            break
    converted = converter(table)[0]
    return {name: converted.get(name, 0.0) for name in ("lambda_1", "lambda_2")}


def _our_columns(table: Table, priors: Any, settings: Settings) -> Table:
    def compute() -> Table:
        size = rows(table)
        if size is None:
            return dict(central_values(with_redshift(table), settings))
        columns = {name: value for name, value in table.items() if np.shape(value) in ((), (size,))}
        # Our columns of an earlier pass are dropped: the masses may have changed since.
        raw = without_ours(as_posterior(columns))
        stored = from_bilby({name: priors[name] for name in priors or () if _matters(name)})
        post = convert_with(replace(raw, cosmology=cosmology(), priors=stored), settings)
        return {name: post[name] for name in post.added}

    return _attempt("add its columns; `gwradius convert` can add them later", compute) or {}


def _matters(name: str) -> bool:
    """Tell whether a conversion reads this prior. Printing the others would only take time."""
    return name.startswith(TIDAL_PARAMETERS) or name == DISTANCE


def _joined(table: Table, ours: Table) -> Table:
    """Put our columns into the table, in place of those of an earlier pass."""
    earlier = recognised_names(list(map(str, table))) if ours and "radius_flags" in table else ()
    stale = set(earlier) - ours.keys()
    return {name: value for name, value in (table | ours).items() if name not in stale}


def _table(sample: Any) -> Table:
    """Give a DataFrame or a dict as plain arrays and numbers, in bilby's units."""
    table = {}
    for name, value in sample.items():
        plain = in_unit(value, unit_of(name), f"The column {name}") if name in QUANTITIES else value
        table[name] = np.asarray(plain) if isinstance(plain, pd.Series | list) else plain
    return table


def _like(sample: Any, table: Table) -> Any:
    return pd.DataFrame(table, index=sample.index) if isinstance(sample, pd.DataFrame) else table


def _attempt(task: str, step: Callable[[], Table]) -> Table | None:
    try:
        return step()
    except Exception as error:
        _warn(f"gwradius could not {task}. {type(error).__name__}: {error}")
        return None


def _warn(message: str) -> None:
    try:
        warnings.warn(message, GwradiusWarning, stacklevel=2)
    except GwradiusWarning:  # Warnings are set to raise, which would end the run unsaved.
        logger.warning(message)
