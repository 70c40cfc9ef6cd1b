"""A few events, each under its own prior on the masses, and each counted once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gwradius import binary
from gwradius._support.workers import run_threads
from gwradius.errors import naming
from gwradius.inference.duplicates import (
    Signature,
    refuse_known_events,
    refuse_repeated_events,
    signature,
)
from gwradius.inference.events.event import Event, Origin, Usable, fit_event, usable_samples
from gwradius.inference.events.sources import Source, distinct_labels, sources_of
from gwradius.inference.likelihood.nodes import spread
from gwradius.pipeline.inputs import Inputs, prior_of
from gwradius.posterior import Posterior
from gwradius.record import Settings


@dataclass(frozen=True, eq=False)
class Checked:
    """An event that has been read and found fit for an inference."""

    inputs: Inputs
    usable: Usable
    origin: Origin

    @staticmethod
    def of(source: Source, post: Posterior, settings: Settings, label: str) -> "Checked":
        """Do all but the fit of the likelihood, for the samples that `source` gave."""
        with naming(label):
            inputs = source.inputs(post, settings)
            prior = prior_of(post, inputs.pair, source.sampling_prior)
            usable = usable_samples(inputs.pair, inputs.known.post.weights, prior)
        notes = (*usable.notes, *(note for note in inputs.notes if "radius_common" not in note))
        frame, injection = inputs.frame, dict(inputs.known.post.injection)
        return Checked(
            inputs, usable, Origin(notes, frame.redshift_source, frame.cosmology, injection)
        )

    @property
    def chirp_error(self) -> float:
        """The standard deviation of ln(source-frame chirp mass)."""
        return spread(np.log(binary.chirp_mass(*self.usable.pair.masses)), self.usable.weights)


def check_events(
    sources: Sequence[Source], settings: Settings, known: Sequence[Signature]
) -> dict[str, Checked]:
    """Read events, under labels that differ from each other and from those `known`."""
    posts = [source.read() for source in sources]
    labels = distinct_labels([p.label for p in posts], sources, [each.label for each in known])
    return {
        label: Checked.of(source, post, settings, label)
        for source, post, label in zip(sources, posts, labels, strict=True)
    }


def refuse_repeats(signatures: Sequence[Signature], known: Sequence[Signature]) -> None:
    """Stop if an event repeats another, or one of those `known`."""
    refuse_repeated_events(signatures)
    refuse_known_events(signatures, known)


def signatures_of(events: dict[str, Checked]) -> list[Signature]:
    """Give what tells each event from others."""
    return [signature(label, each.inputs) for label, each in events.items()]


def fit_events(events: dict[str, Checked], jobs: int) -> list[Event]:
    """Fit the likelihood of each event."""

    def fit(label: str) -> Event:
        with naming(label):
            event = fit_event(label, events[label].usable)
        return replace(event, **events[label].origin._asdict())

    return list(run_threads(fit, events, jobs=jobs))


def each_event(
    events: Any, settings: Settings, redshift: Any = None, sampling_prior: Any = None
) -> list[Event]:
    """Read and fit events as `gwradius.infer` takes them, with no check for repeats."""
    sources, _ = sources_of(events, redshift, sampling_prior)
    return fit_events(check_events(sources, settings, ()), jobs=1)
