"""`gwradius.simulate`: a catalogue of simulated mergers."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

import msgspec
import numpy as np

from gwradius._support.checks import count_option, in_unit, number_option
from gwradius._support.types import Array, PathLike
from gwradius._support.workers import Progress, silent
from gwradius.constants import DEFAULT_SEED
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.forecast import folder
from gwradius.forecast.detectors import NETWORKS, network_name, sensitivity
from gwradius.forecast.distance import FARTHEST_REDSHIFT
from gwradius.forecast.events import check_in_band, observe, row
from gwradius.forecast.population import Population
from gwradius.forecast.survey import Injections, Survey, draw_mergers, found_injections, horizon
from gwradius.io.eos_tables import eos_curve
from gwradius.posterior import Posterior
from gwradius.stats.masses import Masses, parse_masses
from gwradius.tov.curve import Curve

DEFAULT_THRESHOLD = 12.0

_SNR_LIMITS = (8.0, 2000.0)
_MOST_EVENTS = 10**6 - 1
_MOST_INJECTIONS = 10**7


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Sequence[Posterior]):
    """Simulated mergers. Each posterior is sampled when it is asked for, and none is kept."""

    survey: Survey
    curve: Curve
    """The true stars."""
    truths: dict[str, Array]
    """The true values, with one row for each merger."""

    def __len__(self) -> int:
        return len(self.truths["redshift"])

    @overload
    def __getitem__(self, index: int) -> Posterior: ...
    @overload
    def __getitem__(self, index: slice) -> list[Posterior]: ...
    def __getitem__(self, index: int | slice) -> Posterior | list[Posterior]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[one] for one in chosen]
        return observe(self.survey, row(self.truths, chosen), chosen)

    def __repr__(self) -> str:
        return f"<Simulation: {len(self)} mergers of {self.curve.name!r}, {self.survey.detector}>"

    def injections(self, count: int | None = None) -> Injections:
        """Simulate the found injections that measure the selection.

        There are `count` of them: by default 20 for each merger, and at least 20,000.
        """
        if self.survey.threshold is None:
            raise GwradiusError(f"With {option('snr')} there is no selection to measure.")
        if count is None:
            count = min(max(20 * len(self), 20_000), _MOST_INJECTIONS)
        return found_injections(self.survey, count_option("injections", count, 1, _MOST_INJECTIONS))

    def write(
        self,
        output: PathLike,
        *,
        file_format: str = "npz",
        injections: int | None = None,
        jobs: int = 1,
        force: bool = False,
        progress: Progress = silent,
    ) -> None:
        """Write the posterior of each merger into the folder `output`.

        The `file_format` is ``"npz"``, or ``"hdf5"`` for bilby results, which are slower to write.
        The subfolder ``truth`` gets the true values, the star curve, the settings and, if there is
        a selection, the found `injections`. `jobs` processes do the work, and the files do not
        depend on their number. `force` replaces an earlier simulation.
        """
        if file_format not in folder.FILE_FORMATS:
            raise GwradiusError(f"{option('file_format')} is npz or hdf5, not {file_format!r}.")
        jobs = count_option("jobs", jobs, 1, 1024)
        folder.check(Path(output), force=force)
        has_selection = self.survey.threshold is not None
        found = self.injections(injections) if has_selection or injections is not None else None
        folder.start(Path(output), self.survey, self.curve, self.truths, found)
        folder.write_events(Path(output), file_format, self.survey, self.truths, jobs, progress)


def simulate(
    eos: Any,
    events: int = 100,
    *,
    population: str = "flat",
    pairing: float = 0.0,
    black_holes: float = 0.0,
    bh_mass: float | tuple[float, float] = (3.0, 10.0),
    bh_spin: float | tuple[float, float] = (-0.5, 0.5),
    spin_spread: float = 0.012,
    detector: str = "current",
    minimum_frequency: float | None = None,
    threshold: float | None = None,
    max_redshift: float | None = None,
    rate_evolution: float = 0.0,
    snr: float | tuple[float, float] | None = None,
    mass_error: float | None = None,
    max_lambda: float = 5000.0,
    samples: int = 2000,
    seed: int = DEFAULT_SEED,
) -> Simulation:
    """Simulate detected mergers of neutron stars, and the posterior of each.

    Parameters
    ----------
    eos
        The true equation of state: a name, a table of matter or of stars, or a `Curve`; all that
        `gwradius.eos_curve` takes.
    events
        How many mergers are detected.
    population
        The stars' masses: ``"flat"``, ``"gaussian"``, ``"two-gaussians"`` or ``"power-law"``, with
        any parameters in Msun, as in ``"gaussian:mean=1.4,sigma=0.1,low=1"``.
    pairing
        Two stars follow p(m1) p(m2) (m2 / m1)^pairing.
    black_holes
        The fraction of all mergers, detected or not, whose heavier body is a black hole.
    bh_mass, bh_spin
        The hole's mass in Msun and its aligned spin: one value, or a range in which it is flat.
    spin_spread
        The Gaussian width of the effective spin of two stars, in truth and in the prior.
    detector
        ``"current"``, ``"A+"``, ``"ET"`` (Einstein Telescope) or ``"CE"`` (Cosmic Explorer).
    minimum_frequency
        Where the analysis starts, in Hz: by default 20 for LIGO, and 5 for the others.
    threshold
        The observed signal-to-noise ratio (SNR) from which a merger is detected: 12 by default.
    max_redshift
        Where the population and the prior end: by default, beyond all detectable mergers.
    rate_evolution
        The merger rate for each volume and source-frame time grows as (1 + z)^rate_evolution.
    snr
        Gives every merger this true SNR, or one that is log-uniform in this range. There is then
        no selection.
    mass_error
        The relative error that the redshift leaves in the source-frame masses. By default it
        follows from the distance posterior. 0 means a known host; more than 0 needs `snr`.
    max_lambda
        The upper end of the flat prior on each Lambda.
    samples
        The number of independent samples in each posterior.
    seed
        Fixes the mergers and their noise. Give each catalogue of a study its own.

    Returns
    -------
    Simulation
        A sequence of `Posterior`, each with its ``injection`` and ``priors``. Its ``write`` method
        saves them in a folder.

    Examples
    --------
    >>> import gwradius as gr
    >>> mergers = gr.simulate("SLy4", 3, detector="ET", snr=100)
    >>> [(post.label, len(post)) for post in mergers[:2]]
    [('event_000001', 2000), ('event_000002', 2000)]
    >>> mergers[0].priors["lambda_2"].arguments
    {'minimum': 0.0, 'maximum': 5000.0}
    """
    count = count_option("events", events, 1, _MOST_EVENTS)
    name = network_name(detector)
    if minimum_frequency is None:
        minimum_frequency = NETWORKS[name].minimum_frequency
    minimum_frequency = number_option("minimum_frequency", minimum_frequency, 1, 60, "Hz")
    if mass_error is not None:
        mass_error = number_option("mass_error", mass_error, 0, 0.2)
    _refuse_conflicts(snr, threshold, mass_error, max_redshift, rate_evolution)
    snrs = None if snr is None else _range_option("snr", snr, *_SNR_LIMITS)
    weakest = DEFAULT_THRESHOLD if threshold is None else threshold
    weakest = snrs[0] if snrs else number_option("threshold", weakest, *_SNR_LIMITS)

    masses, curve = parse_masses(population), eos_curve(eos)
    stars = Population(
        _within(masses, curve),
        number_option("pairing", pairing, 0, 20),
        number_option("black_holes", black_holes, 0, 1),
        _range_option("bh_mass", bh_mass, 2, 20, "Msun"),
        _range_option("bh_spin", bh_spin, -0.99, 0.99),
        number_option("spin_spread", spin_spread, 0, 0.2),
    )
    if max_redshift is not None:
        max_redshift = number_option("max_redshift", max_redshift, 1e-3, FARTHEST_REDSHIFT)
    elif mass_error:
        # Far enough that most redshifts lie several errors from both ends of the prior.
        max_redshift = float(np.clip(math.expm1(15 * mass_error), 0.01, 3))
    else:
        max_redshift = horizon(sensitivity(name, minimum_frequency), stars, weakest)
    survey = Survey(
        stars,
        name,
        minimum_frequency,
        threshold=None if snrs else weakest,
        snr=snrs,
        mass_error=mass_error,
        max_redshift=max_redshift,
        rate_evolution=number_option("rate_evolution", rate_evolution, -10, 10),
        max_lambda=number_option("max_lambda", max_lambda, 100, 10**6),
        samples=count_option("samples", samples, 1, 10**6),
        seed=count_option("seed", seed, 0, 2**63 - 1),
    )
    truths = draw_mergers(survey, curve, count)
    check_in_band(survey, truths)
    _warn_of_tides(truths, survey.max_lambda)
    return Simulation(survey, curve, truths)


def _refuse_conflicts(
    snr: object, threshold: object, mass_error: float | None, max_redshift: object, evolution: float
) -> None:
    if snr is None and mass_error:
        raise GwradiusError(
            f"A {option('mass_error')} above 0 needs {option('snr')}. With a selection, the "
            "error of the masses follows from that of the distance."
        )
    if snr is not None and threshold is not None:
        raise GwradiusError(
            f"{option('snr')} leaves no selection, so it does not go with {option('threshold')}."
        )
    if snr is not None and not mass_error and (max_redshift is not None or evolution):
        raise GwradiusError(
            f"{option('snr')} sets the distances, so it does not go with "
            f"{option('max_redshift')} or {option('rate_evolution')}."
        )


def _range_option(
    keyword: str, value: Any, low: float, high: float, unit: str = ""
) -> tuple[float, float]:
    """Check an option that is one number, or the two ends of a range."""
    value = in_unit(value, unit, option(keyword))
    given = list(value) if isinstance(value, list | tuple) or np.ndim(value) else [value]
    ends = [number_option(keyword, one, low, high, unit) for one in given]
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise GwradiusError(f"{option(keyword)} needs one number, or two with the lower one first.")
    return ends[0], ends[-1]


def _within(masses: Masses, curve: Curve) -> Masses:
    """End a population at the maximum mass of the EOS."""
    lightest, high = curve.stable().mass.min(), min(masses.high, curve.max_mass)
    if not lightest <= masses.low < high:
        raise GwradiusError(
            f"The population runs from {masses.low:g} to {masses.high:g} Msun, and the stars of "
            f"{curve.name or 'the EOS'} from {lightest:.3f} to {curve.max_mass:.3f}. Start it "
            f"among them and below its own end, as in {option('population', 'flat:low=1.2')}."
        )
    return msgspec.structs.replace(masses, high=high)


def _warn_of_tides(truths: dict[str, Array], max_lambda: float) -> None:
    beyond = np.count_nonzero(np.maximum(truths["lambda_1"], truths["lambda_2"]) > max_lambda)
    if beyond:
        warnings.warn(
            f"{beyond} of the mergers have a true Lambda above {max_lambda:g}, where the prior "
            f"ends, so their posteriors cannot hold it. Raise {option('max_lambda')}.",
            GwradiusWarning,
            stacklevel=3,
        )
