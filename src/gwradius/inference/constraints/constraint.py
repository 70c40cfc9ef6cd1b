"""The one interface through which all data and theory weigh on the equation of state."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from gwradius._support.types import Array
from gwradius.errors import GwradiusError
from gwradius.fit import Citation
from gwradius.inference.likelihood.measurement import Measurement
from gwradius.tov.bank import Bank


@dataclass(frozen=True, eq=False)
class Constraint:
    """Anything that gives each curve of a bank a log-likelihood.

    Events, pulsars and nuclear theory are all constraints. Pass your own to `gwradius.infer` in
    ``constraints=``.

    Parameters
    ----------
    name
        What the summary calls it.
    function
        Takes a `Bank` and gives ln L for each of its curves, with -inf for one that is ruled out.
        It may use ``max_mass``, ``radius_1p4``, ``at_mass``, ``parameters`` and, if the curves
        have it, ``matter``. It is called many times, from several threads.
    citations
        The papers that the BibTeX of `gwradius report` gets.
    parameters
        Unknowns of its own, each uniform from low to high. They are sampled with the equation of
        state, reach `function` in ``bank.parameters`` and become columns of the result.
    lightest
        The lightest star that `function` reads, in solar masses. While sampling, lighter ones
        are not solved.
    uses_matter
        False spares tabulating the matter at every step.

    Examples
    --------
    >>> import gwradius as gr
    >>> def small(bank):
    ...     return -0.5 * ((bank.radius_1p4 - 11.5) / 0.5) ** 2
    >>> result = gr.infer(constraints=[gr.Constraint("a thermal radius", small)])
    >>> print(f"{result.radius(1.4).mean():.1f} km")
    11.5 km
    """

    name: str
    function: Callable[[Bank], ArrayLike] = field(repr=False)
    citations: tuple[Citation, ...] = field(default=(), repr=False)
    parameters: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    lightest: float = 0.5
    uses_matter: bool = True
    measurement: Measurement | None = field(default=None, repr=False)
    """The fitted likelihood behind it, if there is one. Results are checked against that."""
    note: str = field(default="", repr=False)
    """What the summary should say of it."""

    def log_likelihood(self, bank: Bank) -> Array:
        """Call `function`, and check that it gave a number for each curve."""
        found = np.asarray(self.function(bank))
        if found.shape != (len(bank),) or found.dtype.kind not in "fiu":
            raise GwradiusError(
                f"The constraint {self.name} gave {found.dtype} values of shape {found.shape} for "
                f"{len(bank)} curves. It must give one log-likelihood for each curve."
            )
        if not np.all(found < np.inf):
            raise GwradiusError(
                f"The constraint {self.name} gave NaN or +inf for {np.sum(~(found < np.inf))} of "
                f"{len(bank)} curves. A star that a curve lacks is NaN; give -inf to rule it out."
            )
        return found.astype(float)


def measured(
    name: str, measurement: Measurement, citations: tuple[Citation, ...] = ()
) -> Constraint:
    """Make the constraint of an event's or an X-ray pulsar's fitted likelihood."""
    return Constraint(
        name,
        lambda bank: measurement.log_likelihood(bank.star_table),
        citations,
        lightest=measurement.lightest,
        uses_matter=False,
        measurement=measurement,
    )
