"""The posterior of one simulated merger, with its truths and its prior.

The data come in three steps, and the noise of each depends only on what was observed before it:
the amplitudes give the SNR, the leading order of the phase the chirp mass, and the higher orders
the rest. So the likelihood is a function of the data alone, as a population analysis needs.
"""

from collections.abc import Mapping

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option
from gwradius.forecast import distance
from gwradius.forecast.phase import PhaseLikelihood, PhasePrior, chirp_error, whitening
from gwradius.forecast.survey import Survey
from gwradius.forecast.waveform import TERMS, Phasing
from gwradius.pipeline import cosmology, volume
from gwradius.posterior import Posterior
from gwradius.record import Prior
from gwradius.sampling.stored import fixed

Merger = Mapping[str, float]
"""One row of `gwradius.forecast.survey.draw_mergers`."""

_DATA = ("left_snr", "right_snr", "black_hole")
"""What a merger's row holds beside its injection."""


def label(index: int) -> str:
    """Name the merger of this index, which counts from 0."""
    return f"event_{index + 1:06d}"


def row(truths: Mapping[str, Array], index: int) -> Merger:
    """Take one merger from the columns of all."""
    return {name: float(values[index]) for name, values in truths.items()}


def check_in_band(survey: Survey, truths: Mapping[str, Array]) -> None:
    """Refuse signals so short that their chirp mass has no narrow, Gaussian likelihood."""
    redshift = truths["redshift"]
    chirp = binary.chirp_mass(truths["mass_1_source"], truths["mass_2_source"]) * (1 + redshift)
    errors = chirp_error(survey.noise, 1.0) * chirp ** (5 / 3) / truths[survey.snr_column]
    if errors.max() > 1 / 8:
        raise GwradiusError(
            f"A merger at redshift {redshift[errors.argmax()]:.2g} has too few cycles in the band "
            f"for this approximation. Lower {option('minimum_frequency')} or {option('bh_mass')}."
        )


def observe(survey: Survey, merger: Merger, index: int) -> Posterior:
    """Add noise to the signal of a merger, and sample its posterior."""
    rng = np.random.default_rng([survey.seed, 2, index])
    truth = _injection(merger)
    prior = PhasePrior(survey.max_lambda, survey.population.spin_spread, bool(merger["black_hole"]))
    snr = merger[survey.snr_column]

    error = chirp_error(survey.noise, snr)
    leading = truth["chirp_mass"] ** (-5 / 3) + error * rng.standard_normal()
    seen_chirp, relative_error = leading**-0.6, 0.6 * error / leading
    # The prior Mc dMc is a power -11/5 of the leading coefficient, which shifts its narrow peak.
    peak = leading - 11 / 5 * error**2 / leading
    chirp = rng.normal(peak, error, survey.samples) ** -0.6

    matrix = whitening(survey.noise, seen_chirp, snr)
    data = matrix @ _true_phase(truth) + rng.standard_normal(TERMS)
    ratio, x, lambda_2, spin = PhaseLikelihood(matrix, data, prior).sample(survey.samples, rng)
    zeros = np.zeros(survey.samples)
    sampled = {
        "chirp_mass": chirp,
        "mass_ratio": ratio,
        "luminosity_distance": _distances(survey, merger, seen_chirp, rng),
        "geocent_time": zeros + merger["geocent_time"],
        "lambda_1": zeros if prior.black_hole else x,
        "lambda_2": lambda_2,
        "chi_1": x if prior.black_hole else spin,
        "chi_2": zeros if prior.black_hole else spin,
    }
    chirp_range = seen_chirp * np.exp(max(16 * relative_error, 0.005) * np.array([-1, 1]))
    return Posterior(
        _derived(sampled),
        label(index),
        injection=truth,
        priors=_priors(survey, merger, prior, chirp_range),
        cosmology=cosmology.DEFAULT,
    )


def _true_phase(truth: Merger) -> Array:
    phase = Phasing(np.array([truth["mass_ratio"]]))
    total = phase.point_masses()
    for body in (1, 2):
        total += truth[f"chi_{body}"] * phase.spin(body)
        total += truth[f"lambda_{body}"] * phase.tide(body)
    return total[:, 0]


def _distances(survey: Survey, merger: Merger, chirp: float, rng: np.random.Generator) -> Array:
    if survey.mass_error == 0:
        return np.full(survey.samples, merger["luminosity_distance"])
    if survey.mass_error is not None:
        observed = rng.normal(np.log1p(merger["redshift"]), survey.mass_error)
        return distance.from_redshift(
            observed, survey.mass_error, survey.max_redshift, survey.samples, rng
        )
    return distance.from_amplitudes(
        np.array([merger["left_snr"], merger["right_snr"]]),
        float(survey.noise.unit_distance(chirp)),
        float(volume.distance_at(survey.max_redshift)),
        survey.samples,
        rng,
    )


def _derived(sampled: Mapping[str, Array]) -> dict[str, Array]:
    """Add the columns that bilby's conversion function would."""
    ratio, redshift = sampled["mass_ratio"], cosmology.redshift_at(sampled["luminosity_distance"])
    mass_1, mass_2 = binary.component_masses(sampled["chirp_mass"], ratio)
    tides = sampled["lambda_1"], sampled["lambda_2"]
    return {
        **sampled,
        "redshift": redshift,
        "mass_1": mass_1,
        "mass_2": mass_2,
        "mass_1_source": mass_1 / (1 + redshift),
        "mass_2_source": mass_2 / (1 + redshift),
        "chirp_mass_source": sampled["chirp_mass"] / (1 + redshift),
        "lambda_tilde": binary.lambda_tilde(mass_1, mass_2, *tides),
        "chi_eff": (sampled["chi_1"] + ratio * sampled["chi_2"]) / (1 + ratio),
    }


def _injection(merger: Merger) -> dict[str, float]:
    true = {name: np.array(value) for name, value in merger.items() if name not in _DATA}
    heavy, light = true["mass_1_source"], true["mass_2_source"]
    true["chirp_mass"] = binary.chirp_mass(heavy, light) * (1 + true["redshift"])
    true["mass_ratio"] = light / heavy
    complete = _derived(true) | true
    return {name: float(value) for name, value in complete.items() if not np.isnan(value)}


def _priors(survey: Survey, merger: Merger, prior: PhasePrior, chirps: Array) -> dict[str, Prior]:
    """Write down the prior as bilby would."""

    def between(kind: str, low: float, high: float, **more: str) -> Prior:
        return Prior(kind, {"minimum": float(low), "maximum": float(high), **more})

    flat_lambda = between("Uniform", 0, prior.max_lambda)
    priors = {
        "chirp_mass": between("UniformInComponentsChirpMass", *chirps),
        "mass_ratio": between("UniformInComponentsMassRatio", prior.lowest_ratio, 1),
        "luminosity_distance": between(
            "UniformSourceFrame",
            volume.NEAREST,
            float(volume.distance_at(survey.max_redshift)),
            name="luminosity_distance",
            cosmology=cosmology.DEFAULT,
        ),
        "geocent_time": fixed(merger["geocent_time"]),
        "lambda_1": fixed(0.0) if prior.black_hole else flat_lambda,
        "lambda_2": flat_lambda,
    }
    if survey.mass_error == 0:
        priors["luminosity_distance"] = fixed(merger["luminosity_distance"])
    if prior.black_hole:
        return priors | {"chi_1": between("Uniform", *prior.x_range), "chi_2": fixed(0.0)}
    if prior.spin_spread:
        return priors | {"chi_eff": Prior("Gaussian", {"mu": 0.0, "sigma": prior.spin_spread})}
    return priors | {"chi_1": fixed(0.0), "chi_2": fixed(0.0)}
