"""`gwradius.classify`: from a posterior to what its merger left behind."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from gwradius import binary
from gwradius._support.checks import number_option
from gwradius._support.types import Array, PathLike
from gwradius.classification.draws import Draws, draw_apart, draw_with_tides, outcomes
from gwradius.classification.known import KnownEos, known_eos, shipped
from gwradius.classification.result import Classification, summed_up
from gwradius.constants import DEFAULT_SEED, HEAVIEST_NEUTRON_STAR, __version__
from gwradius.errors import GwradiusError, option
from gwradius.inference.events.event import Event, fit_event, usable_samples
from gwradius.io.posteriors.aliases import ColumnsOption
from gwradius.io.posteriors.objects import as_posterior
from gwradius.pipeline.inputs import binary_of, physical_inputs, prior_of, with_spins
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.remnant import remnant_record
from gwradius.pipeline.results import record_of, run_weights
from gwradius.pipeline.settings import make_settings, settings_of
from gwradius.posterior import Posterior
from gwradius.radii.stars import Binary
from gwradius.record import Record, SamplingPrior, Settings
from gwradius.stats.intervals import quantiles, resample

_MOST_SAMPLES = 20_000


def classify(
    samples: Any,
    *,
    label: str | None = None,
    columns: ColumnsOption = None,
    eos_prior: Any = None,
    eos_columns: Any = None,
    eos_units: Any = None,
    eos_weights: Any = None,
    tides: bool = True,
    level: float = 0.9,
    redshift: float | None = None,
    source_frame: bool = False,
    cosmology: Any = None,
    sampling_prior: PathLike | None = None,
    bh_spin: float | None = None,
    disk_models: str | Iterable[PathLike] | None = (),
    seed: int = DEFAULT_SEED,
) -> Classification:
    """Say what a merger left behind, given what is known of the equation of state (EOS).

    The result is an average over a weighted set of EOSs, updated by the event's own tides where
    its samples have them.

    Parameters
    ----------
    samples
        Anything that `gwradius.convert` takes, with or without tides.
    eos_prior
        A result of `gwradius.infer` or its file, any EOS prior that `gwradius.infer` takes, or
        named EOSs such as "SLy4". The default is the shipped set, from pulsars and nuclear theory,
        with no gravitational waves.
    eos_columns, eos_units, eos_weights
        As for `gwradius.infer`, for a set of your own.
    tides : bool
        Whether to use the event's tides. ligo.em_bright does not.
    level : float
        The probability that each interval or limit holds.
    label, columns, redshift, source_frame, cosmology, sampling_prior, bh_spin, disk_models, seed
        As for `gwradius.convert`.

    Returns
    -------
    Classification
        Print it. It has the probabilities ``has_ns``, ``has_remnant``, ``has_mass_gap`` and
        ``prompt_collapse``, and ``intervals`` in km and solar masses.

    Examples
    --------
    >>> import gwradius as gr
    >>> result = gr.classify("examples/simulated_bns_result.hdf5")
    >>> result.has_ns, result.has_remnant, result.prompt_collapse < 0.15
    (1.0, 1.0, True)
    """
    settings = make_settings(
        redshift=redshift,
        source_frame=source_frame,
        cosmology=cosmology,
        sampling_prior=sampling_prior,
        bh_spin=bh_spin,
        disk_models=disk_models,
        seed=seed,
    )
    level = number_option("level", level, 0.01, 0.999)
    known = known_eos(eos_prior, columns=eos_columns, units=eos_units, weights=eos_weights)
    post = as_posterior(samples, columns, label)
    return classify_with(post, settings, known, tides=tides, level=level)


def classify_with(
    post: Posterior, settings: Settings, known: KnownEos, *, tides: bool = True, level: float = 0.9
) -> Classification:
    """Do what `classify` does, for a Posterior and options that are already built."""
    if post.is_inferred:
        raise GwradiusError(
            "This is a result of 'gwradius infer'. Give the event's original samples, and this "
            f"result as {option('eos_prior')}."
        )
    inputs = physical_inputs(post, settings, needs_tides=False)
    pair = with_spins(inputs.pair, inputs.known, of_any_body=True)
    prior = None
    if tides and pair.has_tides:
        prior = prior_of(post, pair, settings.sampling_prior)
    settings = replace(settings, disk=True, ejecta=True)
    weights, notes = inputs.known.post.weights, inputs.frame.notes
    return _classified(post.label, pair, weights, prior, settings, known, level, notes)


def classify_converted(post: Posterior, level: float, *, ejecta: bool = False) -> Classification:
    """Classify converted samples by the shipped set, with the models that they were given.

    With `ejecta`, both the disk and the ejecta are given, whatever the conversion asked for.
    """
    settings = settings_of(post)
    if ejecta:
        settings = replace(settings, disk=True, ejecta=True)
    pair = with_spins(binary_of(post), Parameters(post), of_any_body=True)
    prior, notes = record_of(post).sampling_prior, []
    if prior and prior.source == "unknown" and not prior.tied:
        # The summary of these samples says why, and how to state it.
        prior, notes = None, ["Its tides are not used, since their prior is unknown."]
    weights = run_weights(post)
    return _classified(post.label, pair, weights, prior, settings, shipped(), level, tuple(notes))


def _classified(
    label: str,
    pair: Binary,
    weights: Array | None,
    prior: SamplingPrior | None,
    settings: Settings,
    known: KnownEos,
    level: float,
    notes: tuple[str, ...],
) -> Classification:
    rng = np.random.default_rng(settings.seed)
    weights = np.ones(len(pair.mass_1)) if weights is None else weights
    weighed = (pair.mass_1 > 0) & (pair.mass_2 > 0) & np.isfinite(pair.mass_1 + pair.mass_2)
    if not (weights := weights * weighed).any():
        raise GwradiusError("No sample has two masses.")
    if not weighed.all():
        notes += (f"{np.sum(~weighed)} of {len(weighed)} rows lack a mass, and are not used.",)
    if len(weights) > _MOST_SAMPLES:
        rows = np.sort(resample(weights, _MOST_SAMPLES, rng))
        pair, weights = pair.select(rows), np.ones(_MOST_SAMPLES)

    event, remarks = _tides(label, pair, weights, prior, known)
    draws: Draws = (
        draw_with_tides(event, known, rng) if event else draw_apart(pair, weights, known, rng)
    )
    if draws.is_stretched:
        remarks += (
            "Its tides are sharper than these equations of state, or lie outside them. So they "
            "give only the maximum mass and the shape of the curve, and the signal gives the size.",
        )
    columns = outcomes(draws, known, settings, rng)
    record = Record(
        version=__version__,
        seed=settings.seed,
        exact_radii=True,
        columns=tuple(columns),
        remnant=remnant_record(settings, max_mass_known=True),
    )
    rows_drawn = Posterior(columns, label, record=record)
    return summed_up(
        rows_drawn, known, draws.effective_curves, level, event is not None, (*notes, *remarks)
    )


def _tides(
    label: str, pair: Binary, weights: Array, prior: SamplingPrior | None, known: KnownEos
) -> tuple[Event | None, tuple[str, ...]]:
    """Fit the likelihood of the tides, or else say why the masses alone must do."""
    lighter = quantiles(np.minimum(*pair.masses), [0.5], weights)[0]
    if prior is None or lighter > HEAVIEST_NEUTRON_STAR:
        return None, ()
    chirp = binary.chirp_mass(*pair.masses)
    low, high = quantiles(chirp, [0.05, 0.95], weights) * [0.997, 1.003]
    for other in known.events:
        theirs = binary.chirp_mass(other["mass_1_source"], other["mass_2_source"])
        if low <= quantiles(theirs, [0.5])[0] <= high:
            return None, (f"Its tides are not used again: {other.label} is in the EOS already.",)
    try:
        event = fit_event(label, usable_samples(pair, weights, prior))
    except GwradiusError as error:
        return None, (f"Its tides are not used: {error}",)
    return event, event.notes[1:]
