"""Which of a file's tides can be used, and under what prior they were sampled."""

from typing import NamedTuple

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.columns import LAMBDAS
from gwradius.constants import ZERO_LAMBDA
from gwradius.errors import GwradiusError, option
from gwradius.inference.likelihood.nodes import spread
from gwradius.inference.likelihood.tidal import TidalCoordinates, TidalDensity
from gwradius.radii.stars import Binary
from gwradius.record import Prior, SamplingPrior
from gwradius.sampling.density import TidalPrior
from gwradius.sampling.prior import FLAT_TILDE, describe, unknown_prior

_TIED_SPREAD = 0.08
"""Independent Lambdas spread star 1's fraction of Lambda-tilde by 0.29, or 0.14 if ordered."""


class MeasuredTides(NamedTuple):
    """The tides that an analysis measured, and the prior that it sampled them under."""

    coordinates: TidalCoordinates
    density: TidalDensity
    note: str


def read_tides(pair: Binary, prior: SamplingPrior) -> MeasuredTides:
    """Interpret the tides in `pair`, which were sampled under `prior`."""
    known, note = (
        TidalPrior({} if prior.source == "unknown" else prior.priors),
        describe(prior).rstrip("."),
    )
    if known.is_of_tilde_alone:
        return _tilde(prior, pair, note)
    if prior.tied:
        raise _tied(prior.tied)
    black_hole = _black_hole(*pair.lambdas) if pair.has_both_lambdas else None
    if pair.has_both_lambdas and not black_hole and prior.source != "stored":
        a, _ = binary.tilde_weights(*pair.masses)
        fraction = (a * pair.lambdas[0] + 1e-30) / (pair.lambda_tilde + 2e-30)
        if _fraction_is_fixed(fraction, pair.lambda_tilde, pair):
            raise _tied("their ratio hardly varies at given masses, as under one equation of state")
    if prior.source == "unknown":
        raise unknown_prior(prior)
    if not pair.has_both_lambdas:
        return _tilde(prior, pair, note)
    known = _ending_at_samples(prior, dict(zip(LAMBDAS, pair.lambdas, strict=True)))
    return _one_star(known, black_hole, note) if black_hole else _both_stars(known, note)


def _ending_at_samples(prior: SamplingPrior, tides: dict[str, Array]) -> TidalPrior:
    """End flat priors at the highest sample, if the file does not say where they ended.

    An upper bound matters only if the samples reach it, and then they show where it is.
    """
    priors = dict(prior.priors)
    for name, samples in tides.items():
        if prior.open_ended and priors[name].kind == "Uniform":
            top = samples.max() * (1 + 1 / len(samples))
            priors[name] = Prior("Uniform", priors[name].arguments | {"maximum": top})
    return TidalPrior(priors)


def _black_hole(lambda_1: Array, lambda_2: Array) -> int | None:
    zero = [float(np.mean(tidal <= ZERO_LAMBDA)) for tidal in (lambda_1, lambda_2)]
    if min(zero) == 1:
        raise GwradiusError("both Lambdas are 0: two black holes say nothing about matter.")
    for star, (tidal, part) in enumerate(zip((lambda_1, lambda_2), zero, strict=True), 1):
        if 0.05 < part < 1:
            raise _tied(f"Lambda_{star} is exactly 0 in {part:.0%} of the rows, but not in all")
        if part < 1 and np.ptp(tidal) <= ZERO_LAMBDA:
            raise GwradiusError(
                f"Lambda_{star} was fixed at {tidal[0]:g}, so the samples say nothing about other "
                "values. Give samples in which it was free, or 0 for a black hole."
            )
    return zero.index(1) + 1 if 1 in zero else None


def _fraction_is_fixed(fraction: Array, value: Array, pair: Binary) -> bool:
    ratio = np.log(pair.mass_2 / pair.mass_1)
    design = np.column_stack([ratio**0, ratio, ratio**2, ratio * np.log1p(value)])
    residual = fraction - design @ np.linalg.lstsq(design, fraction, rcond=None)[0]
    return spread(residual, np.full(len(fraction), 1 / len(fraction))) < _TIED_SPREAD


def _tied(reason: str) -> GwradiusError:
    return GwradiusError(
        f"the two Lambdas are tied together: {reason}. Weighting such samples would count the "
        "equation of state twice. Give samples with independent Lambdas or, if this run's prior "
        f"was flat in Lambda-tilde at given masses, pass {option('sampling_prior', FLAT_TILDE)}."
    )


def _both_stars(prior: TidalPrior, source: str) -> MeasuredTides:
    def density(mass_1: Array, mass_2: Array, value: Array, fraction: Array) -> Array:
        a, b = binary.tilde_weights(mass_1, mass_2)
        plane = prior.tidal_density(
            mass_1, mass_2, value * fraction / a, value * (1 - fraction) / b
        )
        return np.asarray(plane * np.maximum(value, 0) / (a * b))

    return MeasuredTides(TidalCoordinates(True, None), density, f"{source}.")


def _one_star(prior: TidalPrior, black_hole: int, source: str) -> MeasuredTides:
    def density(mass_1: Array, mass_2: Array, value: Array, fraction: Array) -> Array:
        lambdas = (0 * value, value) if black_hole == 1 else (value, 0 * value)
        return prior.tidal_density(mass_1, mass_2, *lambdas)

    note = f"{source}. Lambda_{black_hole} is 0 throughout: star {black_hole} is a black hole."
    return MeasuredTides(TidalCoordinates(False, black_hole), density, note)


def _tilde(prior: SamplingPrior, pair: Binary, source: str) -> MeasuredTides:
    known = TidalPrior(prior.priors)
    if known.is_of_tilde_alone:
        known = _ending_at_samples(prior, {"lambda_tilde": pair.lambda_tilde})

    def density(mass_1: Array, mass_2: Array, value: Array, fraction: Array) -> Array:
        return known.tilde_density(mass_1, mass_2, value)

    return MeasuredTides(
        TidalCoordinates(False, None), density, f"{source}. Only Lambda-tilde is used."
    )
