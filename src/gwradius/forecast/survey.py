"""Which mergers a simulated survey finds, and the injections that measure its selection."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.constants import HEAVIEST_NEUTRON_STAR
from gwradius.errors import GwradiusError, option
from gwradius.forecast.detectors import Sensitivity, sensitivity
from gwradius.forecast.distance import FARTHEST_REDSHIFT, polarisations
from gwradius.forecast.population import Population
from gwradius.pipeline.volume import Redshifts, distance_at
from gwradius.stats.masses import LIGHTEST_STAR
from gwradius.tov.curve import Curve

_FIRST_TIME = 1_400_000_000.0
_SECONDS_APART = (60.0, 3600.0)
_FIRST_BATCH, _LARGEST_BATCH = 64, 2**16
_NOISE_MARGIN = 4.0
"""Noise raises the SNR by more than this in fewer than 1 of 10,000 mergers."""


@dataclass(frozen=True)
class Survey:
    """All that decides which mergers are simulated, and how they are measured."""

    population: Population
    detector: str
    minimum_frequency: float
    threshold: float | None
    """The observed SNR from which a merger is found. None if `snr` is set."""
    snr: tuple[float, float] | None
    """Every merger is found, with a true SNR that is log-uniform in this range."""
    mass_error: float | None
    """The error of a direct measurement of ln(1 + z), which replaces the amplitudes."""
    max_redshift: float
    """The end of the population and of the prior on distance."""
    rate_evolution: float
    max_lambda: float
    samples: int
    seed: int

    @property
    def snr_column(self) -> str:
        """The SNR that sets the noise of the phase. It is one that the analysis may know."""
        return "observed_snr" if self.snr is None else "optimal_snr"

    @property
    def noise(self) -> Sensitivity:
        """The network's sensitivity."""
        return sensitivity(self.detector, self.minimum_frequency)


class Injections(NamedTuple):
    """Simulated signals that passed the survey's threshold, out of `total_generated`.

    The fraction of a population p(m1, m2, z) that is detected is the sum of p / `sampling_pdf`
    over these, divided by `total_generated`.
    """

    mass_1_source: Array
    mass_2_source: Array
    redshift: Array
    observed_snr: Array
    sampling_pdf: Array
    """The normalised density in the two source-frame masses and the redshift."""
    total_generated: int


def face_on_snr(noise: Sensitivity, chirp_source: Array, redshift: Array) -> Array:
    """Give the SNR of a face-on binary, from its source-frame chirp mass."""
    return noise.unit_distance(chirp_source * (1 + redshift)) / distance_at(redshift)


def redshift_for(noise: Sensitivity, chirp_source: Array, face_on: Array) -> Array:
    """Find by bisection the redshift at which a face-on binary has a given SNR."""
    step = np.log(FARTHEST_REDSHIFT / 1e-5)
    log_redshift = np.full(len(face_on), np.log(1e-5))
    for _ in range(28):
        step /= 2
        louder = face_on_snr(noise, chirp_source, np.exp(log_redshift + step)) > face_on
        log_redshift[louder] += step
    return np.asarray(np.exp(log_redshift))


def horizon(noise: Sensitivity, population: Population, snr: float) -> float:
    """Give the redshift beyond which noise no longer lifts any merger to the observed `snr`."""
    low = population.masses.low
    heavy, light = np.transpose(np.linspace((low, low), population.heaviest, 16))
    quietest = np.full(len(heavy), snr - _NOISE_MARGIN)
    return float(redshift_for(noise, binary.chirp_mass(heavy, light), quietest).max())


def _amplitudes(face_on: Array, cosine: Array, rng: np.random.Generator) -> dict[str, Array]:
    """Measure both polarisations of mergers, given the cosines of their inclinations."""
    true = face_on * polarisations(cosine)
    left, right = true + rng.standard_normal(true.shape)
    return {
        "theta_jn": np.arccos(cosine),
        "optimal_snr": np.hypot(*true),
        "left_snr": left,
        "right_snr": right,
        "observed_snr": np.hypot(left, right),
    }


def _collect(count: int, batch: Callable[[int], dict[str, Array]]) -> dict[str, Array]:
    """Join batches until they hold `count` rows. The first rows do not depend on `count`."""
    parts: list[dict[str, Array]] = []
    size, found = _FIRST_BATCH, 0
    while found < count:
        parts.append(batch(size))
        found += len(parts[-1]["redshift"])
        size = min(4 * size, _LARGEST_BATCH)
        if len(parts) > 20 and found < 10 * len(parts):
            raise GwradiusError(
                f"Almost no merger passes the threshold. Lower {option('max_redshift')} or "
                f"{option('threshold')}."
            )
    return {name: np.concatenate([part[name] for part in parts])[:count] for name in parts[0]}


def _at_fixed_snr(
    survey: Survey, chirp: Array, redshift: Array, rng: np.random.Generator
) -> dict[str, Array]:
    assert survey.snr is not None
    snr = survey.snr[0] * (survey.snr[1] / survey.snr[0]) ** rng.random(len(chirp))
    # Of the mergers with one SNR, each inclination has a part that follows the volume it reaches.
    cosines = np.linspace(-1, 1, 201)
    volume = np.cumsum(np.hypot(*polarisations((cosines[1:] + cosines[:-1]) / 2)) ** 3)
    cosine = np.interp(rng.uniform(0, volume[-1], len(chirp)), np.append(0, volume), cosines)
    face_on = snr / np.hypot(*polarisations(cosine))
    if not survey.mass_error:
        redshift = redshift_for(survey.noise, chirp, face_on)
    return _amplitudes(face_on, cosine, rng) | {"redshift": redshift, "optimal_snr": snr}


def draw_mergers(survey: Survey, curve: Curve, count: int) -> dict[str, Array]:
    """Draw the true values and the observed amplitudes of `count` found mergers."""
    rng = np.random.default_rng([survey.seed, 0])
    redshifts = Redshifts(survey.max_redshift, survey.rate_evolution)

    def batch(size: int) -> dict[str, Array]:
        heavy, light, spin, has_hole = survey.population.draw(size, rng)
        chirp, redshift = binary.chirp_mass(heavy, light), redshifts.draw(size, rng)
        mergers = {
            "mass_1_source": heavy,
            "mass_2_source": light,
            "chi_1": spin,
            "chi_2": np.where(has_hole, 0.0, spin),
            "black_hole": has_hole.astype(float),
            "redshift": redshift,
            "geocent_time": rng.uniform(*_SECONDS_APART, size),
        }
        if survey.threshold is None:
            return mergers | _at_fixed_snr(survey, chirp, redshift, rng)
        return _select(survey, mergers, rng)

    mergers = _collect(count, batch)
    mergers["geocent_time"] = _FIRST_TIME + np.cumsum(mergers["geocent_time"])
    mergers["luminosity_distance"] = distance_at(mergers["redshift"])
    return mergers | _stars(curve, mergers)


def _select(survey: Survey, drawn: dict[str, Array], rng: np.random.Generator) -> dict[str, Array]:
    """Observe mergers at random inclinations, and keep those that pass the threshold."""
    assert survey.threshold is not None
    chirp = binary.chirp_mass(drawn["mass_1_source"], drawn["mass_2_source"])
    face_on = face_on_snr(survey.noise, chirp, drawn["redshift"])
    observed = drawn | _amplitudes(face_on, rng.uniform(-1, 1, len(chirp)), rng)
    found = np.flatnonzero(observed["observed_snr"] >= survey.threshold)
    return {name: values[found] for name, values in observed.items()}


def _stars(curve: Curve, mergers: dict[str, Array]) -> dict[str, Array]:
    """Give the true radii and Lambdas. A black hole has Lambda = 0 and no radius."""
    hole = mergers["black_hole"] > 0
    heavy, light = mergers["mass_1_source"], mergers["mass_2_source"]
    common = binary.common_mass(heavy, light)
    masses = np.array([np.where(hole, light, heavy), light, np.where(hole, light, common)])
    radii, tides = curve.at_mass(masses)
    if np.isnan(tides).any():
        raise GwradiusError(
            f"{curve.name or 'The EOS'} has no stable star of {masses[np.isnan(tides)][0]:.3f} "
            f"Msun. Narrow the masses, as in {option('population', 'flat:low=1.2,high=1.8')}."
        )
    return {
        "lambda_1": np.where(hole, 0.0, tides[0]),
        "lambda_2": tides[1],
        "radius_1": np.where(hole, np.nan, radii[0]),
        "radius_2": radii[1],
        "radius_common": np.where(hole, np.nan, radii[2]),
    }


def found_injections(survey: Survey, count: int) -> Injections:
    """Draw signals until `count` pass the threshold.

    Their masses are flat, from 0.8 Msun to the heaviest possible neutron star or black hole.
    """
    rng = np.random.default_rng([survey.seed, 1])
    redshifts = Redshifts(survey.max_redshift, survey.rate_evolution)
    tops = np.maximum(survey.population.heaviest, HEAVIEST_NEUTRON_STAR)
    heavy_span, light_span = tops - LIGHTEST_STAR
    generated = 0

    def batch(size: int) -> dict[str, Array]:
        nonlocal generated
        heavy, light = rng.uniform(LIGHTEST_STAR, tops[:, None], (2, size))
        heavy, light = heavy[light <= heavy], light[light <= heavy]
        drawn = {
            "mass_1_source": heavy,
            "mass_2_source": light,
            "redshift": redshifts.draw(len(heavy), rng),
            "number": generated + np.arange(1.0, len(heavy) + 1),
        }
        generated += len(heavy)
        return _select(survey, drawn, rng)

    found = _collect(count, batch)
    area = heavy_span * light_span - light_span**2 / 2
    return Injections(
        found["mass_1_source"],
        found["mass_2_source"],
        found["redshift"],
        found["observed_snr"],
        redshifts.density(found["redshift"]) / area,
        total_generated=int(found["number"][-1]),
    )
