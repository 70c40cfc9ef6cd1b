"""A catalogue with its population, as one constraint on the equation of state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from gwradius._support.types import Array
from gwradius.inference.checks import Sources
from gwradius.inference.constraints import papers
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.likelihood.tidal import STEEPNESS
from gwradius.inference.population.catalogue import Catalogue, Lambdas
from gwradius.inference.population.guide import Guide
from gwradius.inference.population.kernel import Tables
from gwradius.inference.population.model import PREFIX, Model
from gwradius.inference.population.pooled import Pool, State, best_state
from gwradius.inference.proposal import Indices
from gwradius.tov.bank import Bank
from gwradius.tov.star_table import StarTable

MOST_IN_FULL = 100
"""Up to this many mergers are all integrated in full on every curve."""
_NUDGE = 0.01


@dataclass(eq=False)
class PopulationLikelihood:
    """ln L = sum over mergers of ln [integral of L_i p(m1, m2) / detected part of p]."""

    catalogue: Catalogue
    model: Model
    in_full: Indices
    pool: Pool | None = None
    """Of all other mergers."""
    guide: Guide | None = None

    @staticmethod
    def of(catalogue: Catalogue, model: Model, jobs: int) -> "PopulationLikelihood":
        """Prepare the sum, pooling most mergers if there are many."""
        if len(catalogue) <= MOST_IN_FULL:
            return PopulationLikelihood(catalogue, model, np.arange(len(catalogue)))
        centre, guide, in_full = best_state(catalogue, model, jobs)
        likelihood = PopulationLikelihood(catalogue, model, in_full, guide=guide)
        likelihood.pool_about(centre, jobs)
        return likelihood

    def pool_about(self, centre: State, jobs: int) -> None:
        """Expand the likelihood of the other mergers about a curve and population."""
        others = np.setdiff1d(np.arange(len(self.catalogue)), self.in_full)
        self.pool = Pool.about(centre, others, self.catalogue, self.model, jobs)

    def seen(self, bank: Bank) -> tuple[State, Tables, Array]:
        """Give what mergers see of curves that carry a population's parameters.

        That is their state, with any twins averaged; their tables, with the first of any twins;
        and Lambda m^6 of the last.
        """
        first, last = Lambdas.of(bank.star_table)
        values = self.model.values(bank.parameters, bank.max_mass)
        population = (self.model.density(values), values["pairing"], np.exp(values["log_holes"]))
        state = State((first + last) / 2, *population, bank.max_mass)
        return state, self.model.tables(*state._replace(lambdas=first)), last

    def __call__(self, bank: Bank) -> Array:
        state, tables, last = self.seen(bank)
        total = self.catalogue.log_likelihoods(self.in_full, tables, last).sum(axis=0)
        if self.pool:
            total += self.pool.log_likelihood(state)
        values = self.model.values(bank.parameters, bank.max_mass)
        return np.asarray(total + self.model.log_prior(values, bank.max_mass))

    def at_best(self, rows: Bank, curves: Bank) -> Array:
        """Give ln(L x prior) of plain `curves`, each with the population that fits it best.

        The search starts from the populations of `rows`, and steps in units of their scatter.
        """
        model, unit = self.model, np.eye(len(self.model.ranges))
        covariance = np.atleast_2d(np.cov(model.normal(rows.parameters).T))
        root = np.linalg.cholesky(covariance + 1e-8 * unit)

        def best(place: int) -> float:
            copies, first = curves.select(np.full(len(unit) + 1, place)), dict(rows.parameters)
            if (high := f"{PREFIX}high") in first:
                first[high] = np.minimum(first[high], copies.max_mass[0])
            start = model.normal(first).mean(axis=0)

            def loss(step: Array) -> tuple[float, Array]:
                points = start + np.vstack([step, step + _NUDGE * unit]) @ root.T
                found = self(replace(copies, parameters=model.parameters(points)))
                found = np.sum(points**2, axis=1) / 2 - found
                return found[0], (found[1:] - found[0]) / _NUDGE

            options = {"maxfun": 60, "gtol": 0.1}
            fit = minimize(loss, np.zeros(len(unit)), jac=True, method="L-BFGS-B", options=options)
            return -float(fit.fun)

        return np.array([best(place) for place in range(len(curves))])

    def placed(self, curves: Bank) -> tuple[Bank, Array]:
        """Give the sampler's curves their populations, with ln(prior / what those came from)."""
        return self.guide.placed(curves) if self.guide else (curves, np.zeros(len(curves)))

    def _as_sampled(self, curves: Bank) -> Array:
        curves, log_ratio = self.placed(curves)
        return self(curves) + log_ratio

    def sources(self, labels: Sequence[str], rows: Bank) -> Sources:
        """Give the events with the best-measured tides, under the mean population of `rows`."""
        members, mean = self.catalogue.members, self.seen(rows)[0].mean()
        # Ranking by the measured value would favour those whose noise happens to raise it.
        errors = [each.width * sum(each.masses) ** STEEPNESS for each in members]
        events = np.sort(np.argsort(errors)[:MOST_IN_FULL])
        one = self.model.tables(*mean)

        def log_likelihoods(stars: StarTable) -> Array:
            first, last = Lambdas.of(stars)
            repeated = (np.repeat(values, len(stars), axis=0) for values in one[2:])
            return self.catalogue.log_likelihoods(events, Tables(first, first, *repeated), last)

        return Sources([labels[event] for event in events], log_likelihoods, are_events=True)

    @property
    def constraint(self) -> Constraint:
        """The likelihood as the sampler takes it."""
        return Constraint(
            "1 event" if len(self.catalogue) == 1 else f"{len(self.catalogue)} events",
            self._as_sampled,
            (papers.MANDEL, papers.WYSOCKI),
            parameters=self.model.ranges,
            lightest=self.model.fixed.get("low", self.model.lightest),
            uses_matter=False,
        )
