"""Merger simulations, and what is fitted on them: the scatter of a formula, or its coefficients."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array, Mask
from gwradius.errors import GwradiusError, option
from gwradius.fit import Fit
from gwradius.remnant.ensemble import KNOTS, Ensemble, SimulationScatter
from gwradius.remnant.formula import Variables, formula_of

LEVEL = 0.9
FEWEST_RUNS = 5
MOST_FOLDS = 50

_NARROWEST = 0.005
"""Runs that quote the same upper limit would otherwise claim to have no scatter at all."""

MEASURES = ("mse", "chi2")
"""The two measures of error that Foucart (2025) compares."""

_STARTS = 12


@dataclass(frozen=True, eq=False)
class Simulations:
    """Binary neutron-star runs. What the table does not give is NaN."""

    variables: Variables
    outcomes: Mapping[str, Array]
    """``disk_mass``, ``ejecta_mass`` and ``ejecta_speed``."""
    eos: NDArray[Any]
    """A label for each run's equation of state."""
    training: Mask
    """The runs to fit on. The others are for testing."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.eos)

    def select(self, rows: Mask) -> "Simulations":
        """Keep some of the runs."""
        return Simulations(
            {name: values[rows] for name, values in self.variables.items()},
            {name: values[rows] for name, values in self.outcomes.items()},
            self.eos[rows],
            self.training[rows],
            self.notes,
        )

    def having(self, quantity: str, inputs: Iterable[str] = ()) -> "Simulations":
        """Keep the runs that give this outcome, these variables and ``compactness_light``."""
        needed = [self.variables[name] for name in ("compactness_light", *inputs)]
        return self.select(np.isfinite(sum(needed, self.outcomes[quantity])))

    def span(self, names: Iterable[str]) -> dict[str, tuple[float, float]]:
        """Give the range of each of these variables that the table gives."""
        known = {name: self.variables[name][np.isfinite(self.variables[name])] for name in names}
        return {name: (float(v.min()), float(v.max())) for name, v in known.items() if len(v)}


def calibrate(fit: Fit[Any], simulations: Simulations) -> SimulationScatter:
    """Find the root mean square of sqrt(simulated) - sqrt(predicted) around each compactness.

    Runs count towards the two knots beside them, in proportion to their nearness. A knot with
    less than one run's weight takes the width of its neighbours.
    """
    runs = simulations.having(fit.quantity, fit.inputs)
    if len(runs) < FEWEST_RUNS:
        raise GwradiusError(
            f"Only {len(runs)} runs give {fit.quantity} and the inputs of {fit.name}; "
            f"its scatter needs at least {FEWEST_RUNS}."
        )
    residual = np.sqrt(runs.outcomes[fit.quantity]) - np.sqrt(np.maximum(fit(runs.variables), 0))
    compactness = runs.variables["compactness_light"]
    weights = np.array([np.interp(compactness, KNOTS, hat) for hat in np.eye(len(KNOTS))])
    known = weights.sum(axis=1) >= 1 - 1e-9
    widths = np.sqrt(weights[known] @ residual**2 / weights[known].sum(axis=1))
    widths = np.maximum(np.interp(KNOTS, np.array(KNOTS)[known], widths), _NARROWEST)
    return SimulationScatter(widths=tuple(widths.round(5).tolist()))


def usable(fits: Sequence[Fit[Any]], simulations: Simulations) -> Simulations:
    """Keep the runs on which all of these formulae can be evaluated."""
    return simulations.having(fits[0].quantity, {name for fit in fits for name in fit.inputs})


def calibrate_ensemble(fits: Sequence[Fit[Any]], simulations: Simulations) -> Ensemble:
    """Calibrate each member, then shrink all scatter until the 90% interval holds just 90%.

    The full scatter of each member would count their disagreement twice.
    """
    members = tuple(replace(fit, error=calibrate(fit, simulations)) for fit in fits)
    runs = usable(fits, simulations)
    scales = np.linspace(0.5, 1, 51).round(2).tolist() if len(fits) > 1 else []
    enough = (s for s in scales if _inside(Ensemble(members, s), runs).mean() >= LEVEL)
    return Ensemble(members, next(enough, 1.0))


def probability_below(ensemble: Ensemble, runs: Simulations) -> Array:
    """Give the chance that a draw from the ensemble is below each run's outcome."""
    from scipy.special import ndtr

    found = np.sqrt(runs.outcomes[ensemble.quantity])
    total = np.zeros(len(runs))
    for member in ensemble.members:
        root = np.sqrt(np.maximum(member(runs.variables), 0))
        width = ensemble.scale * member.error.width(runs.variables["compactness_light"])
        total += ndtr((found - root) / width) - ndtr((-found - root) / width)
    return total / len(ensemble.members)


def _inside(ensemble: Ensemble, runs: Simulations) -> Mask:
    return np.abs(probability_below(ensemble, runs) - 0.5) <= LEVEL / 2


def held_out(fits: Sequence[Fit[Any]], simulations: Simulations) -> Mask | None:
    """Tell whether the 90% interval holds each usable run, when calibrated without its EOS.

    Beyond `MOST_FOLDS` equations of state, several are left out at a time. None if leaving one
    out leaves too few runs.
    """
    runs = usable(fits, simulations)
    folds = np.unique(runs.eos, return_inverse=True)[1] % MOST_FOLDS
    if not len(runs) or len(runs) - np.bincount(folds).max() < FEWEST_RUNS:
        return None
    inside = np.empty(len(runs), dtype=bool)
    for fold in np.unique(folds):
        left_out = folds == fold
        ensemble = calibrate_ensemble(fits, runs.select(~left_out))
        inside[left_out] = _inside(ensemble, runs.select(left_out))
    return inside


def coverage(fits: Sequence[Fit[Any]], simulations: Simulations) -> float:
    """Give the fraction of runs that `held_out` finds inside; NaN if it cannot tell."""
    inside = held_out(fits, simulations)
    return np.nan if inside is None else float(inside.mean())


class DiskScores(NamedTuple):
    """Means over the runs on which a formula can be evaluated; NaN if there are none."""

    mse: float
    chi2: float
    runs: int


def _residuals(predicted: Array, simulated: Array, measure: str) -> Array:
    """Give the residuals. For chi-squared, a run is uncertain by half its disk plus 5e-4 Msun."""
    return (predicted - simulated) / (0.5 * simulated + 5e-4 if measure == "chi2" else 1.0)


def scores(fit: Fit[Any], simulations: Simulations) -> DiskScores:
    """Give the mean square error in Msun^2, and the mean chi-squared."""
    runs = simulations.having(fit.quantity, fit.inputs)
    if not len(runs):
        return DiskScores(np.nan, np.nan, 0)
    predicted, simulated = fit(runs.variables), runs.outcomes[fit.quantity]
    mse, chi2 = (float(np.mean(_residuals(predicted, simulated, m) ** 2)) for m in MEASURES)
    return DiskScores(mse, chi2, len(runs))


def refit(fit: Fit[Any], simulations: Simulations, *, measure: str) -> Fit[None]:
    """Fit a model's coefficients anew on the training runs.

    The floors in these formulae leave many local minima, so the search starts from the printed
    coefficients and from fixed perturbations of them. The result takes a new name.
    """
    from scipy.optimize import least_squares, minimize

    formula = formula_of(fit)
    printed = formula.values
    runs = simulations.select(simulations.training).having(fit.quantity, fit.inputs)
    if len(runs) <= len(printed):
        raise GwradiusError(
            f"{fit.name} has {len(printed)} coefficients, but only {len(runs)} training runs give "
            f"a disk mass with {', '.join(fit.inputs)}. Add runs, or pick "
            f"another {option('model')}."
        )
    inputs, simulated = [runs.variables[name] for name in fit.inputs], runs.outcomes[fit.quantity]

    def residuals(factors: Array) -> Array:
        found = _residuals(formula.with_values(factors * printed)(*inputs), simulated, measure)
        return np.clip(np.nan_to_num(found, nan=1e6), -1e6, 1e6)

    starts = 1 + 0.1 * np.random.default_rng(0).standard_normal((_STARTS, len(printed)))
    starts[0] = 1
    with np.errstate(all="ignore"):
        tries = (least_squares(residuals, start, max_nfev=100) for start in starts)
        best = min(tries, key=lambda found: found.cost).x
        # The minimum often sits on a kink, where a method that needs no gradient does better.
        best = minimize(
            lambda factors: np.sum(residuals(factors) ** 2),
            best,
            method="Nelder-Mead",
            options={"xatol": 1e-8, "fatol": 1e-12},
        ).x
    coefficients = tuple(float(f"{value:.7g}") for value in best * printed)
    return replace(
        fit,
        name=f"{fit.name}_{measure}_refit",
        function=formula.with_values(coefficients),
        ranges=runs.span(dict.fromkeys(("compactness_light", "mass_ratio", *fit.inputs))),
        error=None,
    )
