"""From samples to samples with radii: the path behind the command, the API and the hooks."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec.structs import replace as revise

from gwradius._support.types import Array, Column, PathLike
from gwradius.columns import (
    FLAT_RADIUS_FACTOR,
    LAMBDAS,
    MASSES,
    RADII,
    SUFFIX,
    free_name,
    usual_name,
)
from gwradius.constants import DEFAULT_RELATION, DEFAULT_SEED, __version__
from gwradius.errors import GwradiusError, option
from gwradius.io.posteriors.aliases import ColumnsOption
from gwradius.io.posteriors.objects import as_posterior
from gwradius.io.posteriors.samples import with_added
from gwradius.pipeline.inputs import Inputs, orphaned_factor, physical_inputs, prior_of
from gwradius.pipeline.radii import result_columns
from gwradius.pipeline.remnant import remnant_record
from gwradius.pipeline.sampled_eos import sampled_stars
from gwradius.pipeline.settings import make_settings, states_frame, storable
from gwradius.pipeline.tides import require_nonzero
from gwradius.posterior import Posterior
from gwradius.radii.catalog import Relation, RelationLike, get_relation
from gwradius.radii.stars import Binary
from gwradius.record import Record, SamplingPrior, Settings
from gwradius.sampling.density import TidalPrior
from gwradius.sampling.prior import unknown_prior
from gwradius.sampling.reweighting import flat_radius_factor, shortfall

_SAMPLED_ERROR = "sampled_radius_error"


def convert(
    samples: Any,
    *,
    label: str | None = None,
    columns: ColumnsOption = None,
    relation: RelationLike = DEFAULT_RELATION,
    redshift: float | None = None,
    source_frame: bool = False,
    cosmology: Any = None,
    sampling_prior: PathLike | None = None,
    seed: int = DEFAULT_SEED,
    disk: bool = True,
    disk_models: str | Iterable[PathLike] | None = (),
    ejecta: bool = False,
    max_mass_prior: tuple[float, float] | None = None,
    bh_spin: float | None = None,
    flat_radius_prior: bool = False,
) -> Posterior:
    """Add radii and disk masses to posterior samples.

    Masses are in solar masses, distances in Mpc and radii in km. astropy Quantities are converted.

    Parameters
    ----------
    samples
        A path, `Posterior`, DataFrame, dict of arrays, astropy table, bilby Result or PESummary
        samples. It is not changed. Columns that gwradius added earlier are replaced.
    label : str, optional
        The analysis, if there are several.
    columns : dict or list, optional
        Meanings of unusual columns, as ``{"theirs": "mass_1_source"}``; see `read`.
    relation : str or Path
        A name from ``gwradius models``, or a file from ``gwradius train``.
    redshift : float, optional
        Used in place of the samples' source masses, redshift or distance.
    source_frame : bool
        Declares that masses with no frame in their name are in the source frame.
    cosmology : str or astropy cosmology, optional
        For turning distance into redshift. The default is the file's, or Planck15.
    sampling_prior : str or Path, optional
        The run's prior on the tides, in place of the file's: ``"flat"`` in each Lambda,
        ``"flat-tilde"``, or a bilby prior file.
    seed : int
        Seed of the random draws.
    disk : bool
        Add disk masses.
    disk_models : list of str, optional
        The members of the disk ensemble, as names or files.
    ejecta : bool
        Add the ejecta and the probability of prompt collapse.
    max_mass_prior : (float, float), optional
        Range of the maximum neutron-star mass, for the models that need it; 2.0 to 2.3 if None.
    bh_spin : float, optional
        Aligned spin of a black hole, in place of the samples' own.
    flat_radius_prior : bool
        Multiply ``flat_radius_factor`` into the samples' weights, for other programs to use.

    Returns
    -------
    Posterior
        The same rows with the added columns. Row by row they are under the run's own prior;
        `summarize` and the figures weight them to a prior that is flat in radius.

    Examples
    --------
    >>> import gwradius as gr
    >>> post = gr.convert("examples/simulated_bns_result.hdf5", ejecta=True)
    >>> print(post["radius_common"].mean().round(1))
    12.0
    """
    settings = make_settings(
        relation=relation,
        redshift=redshift,
        source_frame=source_frame,
        cosmology=cosmology,
        sampling_prior=sampling_prior,
        seed=seed,
        disk=disk,
        disk_models=disk_models,
        ejecta=ejecta,
        max_mass_prior=max_mass_prior,
        bh_spin=bh_spin,
        flat_radius_prior=flat_radius_prior,
    )
    return convert_with(as_posterior(samples, columns, label), settings)


def convert_with(post: Posterior, settings: Settings) -> Posterior:
    """Do what `convert` does, for a Posterior and settings that are already built."""
    if post.is_inferred:
        raise GwradiusError("This is a result of gwradius infer, which has its radii already.")
    fit, remnant = get_relation(settings.relation), remnant_record(settings)
    inputs = physical_inputs(post, settings)
    raw, pair, notes = inputs.known.post, inputs.pair, list(inputs.notes)
    require_nonzero(inputs.known, pair)

    exact, solved = None, inputs.solved or sampled_stars(raw.columns, *pair.masses)
    if solved and pair.lambda_1 is not None:
        exact = solved.radii
        notes.append(f"radius_1 and radius_2 have no fit error: they solve {solved.description}.")
    deviate = inputs.known[_SAMPLED_ERROR] if _SAMPLED_ERROR in raw else None
    added = _input_columns(inputs) | result_columns(pair, settings, exact=exact, deviate=deviate)

    prior = prior_of(post, pair, settings.sampling_prior)
    stars = () if exact or pair.lambda_1 is None else RADII[:2]
    central = {name: added[f"{name}_central"] for name in stars}
    if (factor := factor_for(prior, pair, fit, central)) is not None:
        added[FLAT_RADIUS_FACTOR] = factor
        some = pair.select(slice(None, None, len(factor) // 5000 + 1))
        notes += shortfall(TidalPrior(prior.priors), some, fit)
    elif not states_frame(settings) and (factor := orphaned_factor(post)) is not None:
        added[FLAT_RADIUS_FACTOR] = factor
    record = Record(
        version=__version__,
        relation=fit.name,
        seed=settings.seed,
        redshift_source=inputs.frame.redshift_source,
        cosmology=inputs.frame.cosmology,
        exact_radii=exact is not None,
        settings=storable(inputs.settings),
        sampling_prior=prior,
        spellings=dict(raw.spellings),
        injected=injected_values(raw, inputs.settings),
        remnant=remnant,
    )
    result = with_added(replace(raw, record=record), added)
    if settings.flat_radius_prior:
        if factor is None or not np.average(factor, weights=raw.weights):
            raise _no_factor(prior)
        result = reweighted(result, factor)
    if taken := [usual_name(name) for name in result.added if name.endswith(SUFFIX)]:
        notes.append(f"The input's own {', '.join(taken)} are kept; ours end in {SUFFIX}.")
    assert result.record is not None
    return replace(result, record=revise(result.record, notes=tuple(notes)))


def factor_for(
    prior: SamplingPrior,
    pair: Binary,
    relation: Relation,
    central: Mapping[str, Array] | None = None,
) -> Array | None:
    """Give ``flat_radius_factor``, if the run left its Lambdas independent under a known prior."""
    if prior.tied or prior.source == "unknown":
        return None
    return flat_radius_factor(TidalPrior(prior.priors), pair, relation, central)


def reweighted(post: Posterior, factor: Array) -> Posterior:
    """Multiply the weights of converted samples by their ``flat_radius_factor``."""
    assert post.record is not None
    weights = factor if post.weights is None else factor * post.weights
    post = replace(post, weights=weights, record=revise(post.record, reweighted=True))
    return with_added(post, {free_name("weights", post): weights})


def _no_factor(prior: SamplingPrior) -> GwradiusError:
    if prior.source == "unknown" and not prior.tied:
        return unknown_prior(prior)
    reason = prior.tied or "no sample has a neutron star with a free radius"
    return GwradiusError(
        f"The samples cannot be reweighted to a prior flat in each radius: {reason}. "
        f"Leave out {option('flat_radius_prior', True)}."
    )


def central_values(values: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    """Give what conversion adds to one set of parameters, with no error drawn."""
    single = {name: value for name, value in values.items() if np.ndim(value) == 0}
    point = as_posterior(single)
    inputs = physical_inputs(replace(point, skipped=tuple(point)), settings)
    added = _input_columns(inputs) | result_columns(inputs.pair, settings, draw=False)
    taken = {inputs.known.spelling(name) for name in inputs.known.post}
    return {free_name(name, taken): column[0].item() for name, column in added.items()}


def injected_values(post: Posterior, settings: Settings) -> dict[str, float]:
    """Give the source masses, Lambdas and radii of an injection, as far as they can be had."""
    with suppress(GwradiusError):
        if post.injection:
            found = central_values(post.injection, replace(settings, disk=False, ejecta=False))
            return {usual_name(name): x for name, x in found.items() if np.isfinite(x)}
    return {}


def _input_columns(inputs: Inputs) -> dict[str, Column]:
    """Give the masses and Lambdas that were used, unless the input has them under these names."""
    raw, pair = inputs.known.post, inputs.pair
    used = dict(zip(MASSES, pair.masses, strict=True))
    if pair.lambda_1 is not None:
        used |= zip(LAMBDAS, pair.lambdas, strict=True)

    def is_there(name: str, values: Column) -> bool:
        if name not in raw or name in raw.spellings:
            return False
        theirs = inputs.known[name]
        return theirs is values or np.allclose(theirs, values, rtol=1e-9, atol=0, equal_nan=True)

    return {name: values for name, values in used.items() if not is_there(name, values)}
