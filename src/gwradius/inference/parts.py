"""The parts of a result: each event's stars on the curve of each row."""

from collections.abc import Mapping, Sequence

import numpy as np

from gwradius._support.workers import run_threads
from gwradius.errors import naming
from gwradius.inference.constraints.kilonova import Kilonova
from gwradius.inference.events.event import Event
from gwradius.inference.events.samples import Shared, event_posterior, posterior_of
from gwradius.inference.population.binaries import Drawer
from gwradius.inference.population.outcome import Outcome
from gwradius.posterior import Posterior


def event_posteriors(
    events: Sequence[Event],
    kilonovae: Mapping[str, Kilonova],
    outcome: Outcome | None,
    shared: Shared,
    rng: np.random.Generator,
    jobs: int,
) -> list[Posterior]:
    """Give the events of the population, and then those that keep their own priors."""
    if not shared.record.has_stars:
        return []
    streams = rng.spawn(len(events))

    def posterior(index: int) -> Posterior:
        event = events[index]
        with naming(event.label):
            return event_posterior(event, shared, streams[index], kilonovae.get(event.label))

    own = list(run_threads(posterior, range(len(events)), jobs=jobs))
    return [*_of_population(outcome, shared, rng, jobs), *own] if outcome else own


def _of_population(
    outcome: Outcome, shared: Shared, rng: np.random.Generator, jobs: int
) -> list[Posterior]:
    mergers, likelihood = outcome.population
    drawer, streams = Drawer(likelihood, outcome.on_rows), rng.spawn(len(mergers.labels))

    def posterior(index: int) -> Posterior:
        label, origin, stream = mergers.labels[index], mergers.origins[index], streams[index]
        hole = mergers.members[index].coordinates.black_hole
        with naming(label):
            return posterior_of(label, drawer.stars(index, stream), hole, origin, shared, stream)

    return list(run_threads(posterior, range(len(streams)), jobs=jobs))
