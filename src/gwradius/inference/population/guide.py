"""Where the sampler first looks for the population of a large catalogue.

Thousands of mergers fix their population far more tightly than its prior does, and tempering from
that prior would take many stages. So the sampler draws it from a Gaussian somewhat wider than the
posterior, and the likelihood carries the prior over that Gaussian. The posterior is unchanged.
"""

from dataclasses import dataclass, replace

import numpy as np

from gwradius._support.types import Array
from gwradius.inference.population.model import Model
from gwradius.tov.bank import Bank


@dataclass(frozen=True, eq=False)
class Guide:
    """A Gaussian in the coordinates in which the prior is a standard normal."""

    model: Model
    mean: Array
    root: Array
    """The Cholesky factor of its covariance."""

    def placed(self, curves: Bank) -> tuple[Bank, Array]:
        """Turn the sampler's parameters into the population's, and give ln(prior / Gaussian)."""
        drawn = self.model.normal(curves.parameters)
        points = self.mean + drawn @ self.root.T
        log_ratio = np.sum(drawn**2 - points**2, axis=1) / 2 + np.log(np.diag(self.root)).sum()
        parameters = {**curves.parameters, **self.model.parameters(points)}
        return replace(curves, parameters=parameters), log_ratio
