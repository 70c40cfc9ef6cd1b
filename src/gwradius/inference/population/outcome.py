"""What a posterior says of the population, and whether the events' samples can support it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from gwradius._support.layout import listing
from gwradius._support.types import Array, Column
from gwradius._support.workers import run_threads
from gwradius.errors import option
from gwradius.inference import description
from gwradius.inference.checks import Sources
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.defaults import MOST_EVENTS_WITH_ROWS
from gwradius.inference.population.binaries import Drawer
from gwradius.inference.population.choice import Population
from gwradius.inference.population.kernel import MASSES
from gwradius.inference.population.likelihood import PopulationLikelihood
from gwradius.inference.population.model import PREFIX, WIDTHS, Model, of_all_stars
from gwradius.inference.sampler import Report
from gwradius.inference.weighting import EosPosterior
from gwradius.record import PopulationRecord
from gwradius.tov.bank import Bank

ROWS = 200
"""Rows of the posterior on which every event is integrated in full."""
NOTICEABLE, TOO_LARGE = 0.35, 1.0
"""Errors of a result, in its standard deviations. The first lets a 90% interval hold 88%."""

_QUOTED = (
    "mean_mass",
    "mass_spread",
    f"{PREFIX}low",
    f"{PREFIX}high",
    f"{PREFIX}pairing",
    "hole_fraction",
)

_REVIEWED = ("radius_1p4", "lambda_1p4", "max_mass", "mean_mass")
_MOST_ATTEMPTS = 3
_AT_ONCE = 128
_SHOWN = np.flatnonzero((MASSES > 0.7) & (MASSES < 3.1))
_FEWEST_SAMPLES = 5


def public_parameters(model: Model, curves: Bank) -> Bank:
    """Replace the sampled numbers of each curve's population by those that a result shows."""
    values = _values(model, curves)
    density = of_all_stars(model.density(values), values["pairing"])
    mean = density @ (WIDTHS * MASSES)
    shown = {
        "mean_mass": mean,
        "mass_spread": np.sqrt(np.maximum(density @ (WIDTHS * MASSES**2) - mean**2, 0)),
        **{PREFIX + name: v for name, v in values.items() if "term" not in name},
        "hole_fraction": np.exp(values["log_holes"]),
    }
    del shown[f"{PREFIX}log_holes"]
    others = {name: v for name, v in curves.parameters.items() if name not in model.ranges}
    return replace(curves, parameters=others | shown)


def _values(model: Model, curves: Bank) -> dict[str, Array]:
    values = model.values(curves.parameters, curves.max_mass)
    return values | {"high": np.minimum(values["high"], curves.max_mass)}


@dataclass(frozen=True)
class Review:
    """Every event, integrated in full on some equally weighted rows of the posterior."""

    table: dict[str, Column]
    """A row for each event."""
    pooling_error: float
    """The largest move of a quoted number if no event were pooled, in its standard deviations."""
    sampling_error: float
    """Likewise for the finite number of samples of each event."""
    log_likelihood_error: float

    @staticmethod
    def of(
        likelihood: PopulationLikelihood,
        labels: Sequence[str],
        rows: Bank,
        rng: np.random.Generator,
        jobs: int,
    ) -> "Review":
        """Review the curves `rows`, which carry their populations."""
        drawer, starts = Drawer(likelihood, rows), range(0, len(labels), _AT_ONCE)
        streams = dict(zip(starts, rng.spawn(len(starts)), strict=True))

        def block(start: int) -> tuple[Array, Array, dict[str, Array]]:
            events = np.arange(start, min(start + _AT_ONCE, len(labels)))
            draws = drawer.draw(events, streams[start])
            return (
                draws.log_likelihood,
                draws.variance,
                drawer.intervals(events, draws, streams[start]),
            )

        terms, variances, parts = zip(*run_threads(block, starts, jobs=jobs), strict=True)
        variance = np.minimum(np.vstack(variances), 1)
        table: dict[str, Column] = {"event": np.array(labels)}
        table |= {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        table["effective_samples"] = 1 / variance.mean(axis=1)

        quoted = description.eos_quantities(public_parameters(likelihood.model, rows))
        numbers = np.nan_to_num([quoted[name] for name in _REVIEWED])
        numbers = numbers[numbers.std(axis=1) > 1e-9]
        numbers = (numbers - numbers.mean(axis=1, keepdims=True)) / numbers.std(axis=1)[:, None]

        def largest_move(change: Array) -> float:
            """Give how far, to first order, adding `change` to ln L moves any number's mean."""
            return float(np.abs(numbers @ (change - change.mean())).max(initial=0) / len(change))

        missed = np.zeros(len(rows))
        if pool := likelihood.pool:
            missed = np.vstack(terms)[pool.events].sum(axis=0) - pool.log_likelihood(drawer.state)
        # An estimate of ln L is low by half its variance, and its slope is noisy by its root.
        sampling = np.hypot(largest_move(variance.sum(axis=0) / 2), np.sqrt(variance.mean()))
        error = np.sqrt(variance.sum(axis=0).mean())
        return Review(table, largest_move(missed), float(sampling), float(error))

    def doubt(self) -> tuple[float, str]:
        """Give the larger error, and sentences on it."""
        if self.pooling_error > self.sampling_error:
            return self.pooling_error, (
                "The summed likelihood of the events is not smooth about its peak, which moves "
                f"the result by {self.pooling_error:.1f} of its standard deviations. Check that "
                f"the {option('population')} and the {option('eos_prior')} can fit them."
            )
        order = np.argsort(self.table["effective_samples"])[:3]
        return self.sampling_error, (
            f"The events have too few samples for a sum over {len(self.table['event'])}: their "
            f"noise moves the result by about {self.sampling_error:.1f} of its standard "
            f"deviations. Give more samples, above all of {listing(self.table['event'][order])}."
        )


@dataclass(frozen=True)
class Outcome:
    """A posterior whose curves carry their populations, with its review."""

    population: Population
    posterior: EosPosterior
    review: Review
    information_bits: float

    @staticmethod
    def of(
        population: Population,
        sample: Callable[[], EosPosterior],
        rng: np.random.Generator,
        jobs: int,
        report: Report,
    ) -> "Outcome":
        """Sample the posterior and, while pooling moves it, expand about it and sample again."""
        mergers, likelihood = population
        for attempt in range(1, _MOST_ATTEMPTS + 1):
            posterior = sample()
            curves, log_ratio = likelihood.placed(posterior.curves)
            posterior = replace(posterior, curves=curves)
            report(f"Integrating every event on {ROWS} curves of the result")
            rows = replace(posterior.curves, matter=None).select(posterior.rows[:ROWS])
            review = Review.of(likelihood, mergers.labels, rows, rng, jobs)
            if review.pooling_error < NOTICEABLE or attempt == _MOST_ATTEMPTS:
                break
            report("Expanding the summed likelihood about that result")
            likelihood.pool_about(likelihood.seen(rows)[0].mean(), jobs)
        bits = posterior.run.information_bits - log_ratio[posterior.rows].mean() / np.log(2)
        return Outcome(population, posterior, review, float(bits))

    @cached_property
    def on_rows(self) -> Bank:
        """The curve of each row, with its population."""
        return replace(self.posterior.curves, matter=None).select(self.posterior.rows)

    def public(self, curves: Bank) -> Bank:
        """Give curves of the prior or the posterior with the parameters that a result shows."""
        return public_parameters(self.population.likelihood.model, curves)

    def quoted(self) -> list[str]:
        """Name the columns that the summary shows, which leaves out those that are fixed."""
        values = self.public(self.posterior.curves).parameters
        return [name for name in _QUOTED if np.ptp(values[name]) > 1e-6]

    def sources(self) -> Sources:
        """Give the events that the result is checked against."""
        mergers, likelihood = self.population
        return likelihood.sources(mergers.labels, self.on_rows.select(slice(ROWS)))

    @property
    def of_stars(self) -> Constraint:
        """The likelihood of any curve, with the population that fits it best."""
        likelihood = self.population.likelihood
        rows = self.on_rows.select(slice(ROWS))
        return Constraint(
            likelihood.constraint.name, partial(likelihood.at_best, rows), uses_matter=False
        )

    def notes(self) -> list[str]:
        """Name the events whose samples hardly reach the result, and say what it leaves out."""
        notes, table = [], self.review.table
        if len(few := table["event"][table["effective_samples"] < _FEWEST_SAMPLES]):
            notes.append(
                f"Fewer than {_FEWEST_SAMPLES} samples of {listing(few, 5)} lie at masses that "
                "fit the result. Check their redshifts."
            )
        error, doubt = self.review.doubt()
        if NOTICEABLE < error <= TOO_LARGE:
            notes.append(doubt)
        if len(table["event"]) > MOST_EVENTS_WITH_ROWS:
            notes.append(
                f"With more than {MOST_EVENTS_WITH_ROWS} events, the samples are those of the EOS "
                "and the population. Each event's masses and radii are in the table of events."
            )
        return notes

    def record(self) -> PopulationRecord:
        """Describe the population."""
        mergers, likelihood = self.population
        model, review = likelihood.model, self.review
        values = _values(model, self.on_rows)
        density = of_all_stars(model.density(values), values["pairing"])[:, _SHOWN]
        return PopulationRecord(
            shape=model.shape,
            fixed=dict(model.fixed),
            selection=model.selection.description,
            rate_evolution=mergers.choice.rate_evolution,
            events=len(mergers.labels),
            mass=MASSES[_SHOWN].round(4).tolist(),
            density=description.band_levels(density),
            log_likelihood_error=review.log_likelihood_error,
            sampling_error=max(review.sampling_error, review.pooling_error),
        )
