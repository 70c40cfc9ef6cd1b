"""The events of one analysis: their names, frames and sampling priors, each counted once."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gwradius._support.checks import number_option
from gwradius._support.workers import run_threads
from gwradius.errors import GwradiusError, naming, option
from gwradius.inference.duplicates import (
    Signature,
    refuse_known_events,
    refuse_repeated_events,
    signature,
)
from gwradius.inference.events.event import Event, fit_event
from gwradius.io.files.containers import stem
from gwradius.io.posteriors.objects import as_posterior
from gwradius.pipeline.frames import own_redshift
from gwradius.pipeline.inputs import Inputs, physical_inputs, prior_of, with_spins
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.settings import HIGHEST_REDSHIFT, make_settings, settings_of
from gwradius.posterior import Posterior
from gwradius.record import Settings


def each_event(
    events: Any,
    settings: Settings,
    redshift: Any = None,
    sampling_prior: Any = None,
    *,
    known: Sequence[Signature] = (),
    allow_duplicates: bool = False,
    jobs: int = 1,
) -> list[Event]:
    """Fit the likelihood of each event. None may repeat another, or one of those `known`."""
    listed = events if isinstance(events, list | tuple | Iterator) else [events]
    posts = [] if events is None else list(map(as_posterior, listed))
    redshifts = _for_each(redshift, len(posts), "redshift")
    priors = _for_each(sampling_prior, len(posts), "sampling_prior")
    labels = _labels(posts, [other.label for other in known])
    is_shared = len(posts) > 1 and np.size(redshift) == 1

    inputs = []
    for post, label, z in zip(posts, labels, redshifts, strict=True):
        with naming(label):
            inputs.append(_inputs(post, settings, z, is_shared=is_shared))
    if not allow_duplicates:
        signatures = list(map(signature, labels, inputs))
        refuse_repeated_events(signatures)
        refuse_known_events(signatures, known)

    def fit(index: int) -> Event:
        found, label, stated = inputs[index], labels[index], priors[index]
        with naming(label):
            prior = prior_of(posts[index], found.pair, stated and os.fspath(stated))
            event = fit_event(label, found.pair, found.known.post.weights, prior)
        return replace(
            event,
            notes=(*event.notes, *(note for note in found.notes if "radius_common" not in note)),
            redshift_source=found.frame.redshift_source,
            cosmology=found.frame.cosmology,
            injection=found.known.post.injection,
        )

    return list(run_threads(fit, range(len(posts)), jobs=jobs))


def _inputs(post: Posterior, settings: Settings, redshift: Any, *, is_shared: bool) -> Inputs:
    if post.is_inferred:
        raise GwradiusError("it is already a common-EOS result. Give the original samples.")
    if redshift is not None:
        redshift = number_option("redshift", redshift, 0, HIGHEST_REDSHIFT)
        if is_shared:
            _check_shared_redshift(post, settings, redshift)
    found = physical_inputs(post, make_settings(**vars(settings) | {"redshift": redshift}))
    return replace(found, pair=with_spins(found.pair, found.known, of_any_body=True))


def _for_each(given: Any, count: int, keyword: str) -> list[Any]:
    single = isinstance(given, str | os.PathLike) or not np.iterable(given)
    values = [given] if single else list(given)
    if len(values) not in (1, count) or (given is not None and not count):
        raise GwradiusError(
            f"There are {count} events but {len(values)} values of {option(keyword)}. Give one for "
            "each event, in order, with - (None in Python) to keep an event's own."
        )
    return values * (count // len(values))


def _labels(posts: Sequence[Posterior], taken: Sequence[str]) -> list[str]:
    """Give the events' own labels or, where they clash, their files' names or their places."""
    labels = [post.label for post in posts]
    files = [stem(post.origin.path) if post.origin else post.label for post in posts]
    places = [f"{name}_{place}" for place, name in enumerate(files, 1)]
    for others in (files, places):
        seen = Counter([*labels, *taken])
        labels = [a if seen[a] == 1 else b for a, b in zip(labels, others, strict=True)]
    return labels if len(set(labels)) == len(labels) else places


def _check_shared_redshift(post: Posterior, settings: Settings, redshift: float) -> None:
    said = settings_of(post).redshift
    own = np.array([said]) if said is not None else None
    if own is None and (found := own_redshift(Parameters(post), settings)):
        own = found[0]
    if own is not None and not np.nanmin(own) * 0.9 <= redshift <= np.nanmax(own) * 1.1:
        raise GwradiusError(
            f"its own redshift is about {np.nanmedian(own):.3g}, but the one "
            f"{option('redshift', redshift)} would apply to every event. Give one for each event, "
            "in order, with - (None in Python) to keep an event's own."
        )
