"""Common-EOS inference, from data to a result."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from gwradius._support.checks import count_option, number_option
from gwradius._support.types import PathLike
from gwradius._support.workers import Progress, all_cores, silent
from gwradius.constants import DEFAULT_SEED, HEAVIEST_NEUTRON_STAR
from gwradius.errors import GwradiusError, is_on_command_line, option
from gwradius.inference import defaults
from gwradius.inference.banks import is_family, load_model
from gwradius.inference.constraints.kilonova import kilonovae
from gwradius.inference.constraints.pulsars import mass_and_error, max_mass_limit
from gwradius.inference.data import gather
from gwradius.inference.events.samples import Shared
from gwradius.inference.events.sources import sources_of, warn_of_others
from gwradius.inference.evidence import named_curves
from gwradius.inference.findings import find
from gwradius.inference.parts import event_posteriors
from gwradius.inference.population.choice import Choice, own_events
from gwradius.inference.population.fits import Workers
from gwradius.inference.result import Inference
from gwradius.pipeline.remnant import remnant_record
from gwradius.pipeline.settings import make_settings


def infer(
    events: Any = None,
    *,
    constraints: Any = (),
    eos_prior: Any = defaults.EOS_PRIOR,
    min_max_mass: float | Literal["auto"] | None = "auto",
    pulsars: Iterable[tuple[float, float]] = (),
    xray: Any = (),
    xray_columns: Any = None,
    disk_mass: Any = None,
    ejecta_mass: Any = None,
    kilonova_columns: Any = None,
    max_mass_below: tuple[float, float] | None = None,
    population: str | None = defaults.POPULATION,
    selection: PathLike | None = defaults.SELECTION,
    rate_evolution: float = 0.0,
    stepwise: bool = False,
    named_eos: Any = defaults.NAMED_EOS,
    eos_columns: Any = None,
    eos_units: Any = None,
    eos_weights: Any = None,
    redshift: float | Sequence[float | None] | None = None,
    sampling_prior: PathLike | Sequence[PathLike | None] | None = None,
    event_options: PathLike | None = None,
    samples: int = defaults.SAMPLES,
    bank_size: int = defaults.BANK_SIZE,
    jobs: int | None = None,
    scheduler: str | None = None,
    report: Callable[[str], None] = lambda _: None,
    progress: Progress = silent,
    allow_duplicates: bool = False,
    source_frame: bool = False,
    cosmology: Any = None,
    seed: int = DEFAULT_SEED,
    disk: bool = True,
    disk_models: str | Iterable[PathLike] | None = (),
    ejecta: bool = False,
    bh_spin: float | None = None,
) -> Inference:
    """Infer the equation of state (EOS) that all stars of all events and pulsars share.

    Masses are in solar masses, radii in km, baryon densities in fm^-3 and pressures in MeV/fm^3.

    Parameters
    ----------
    events
        One posterior, a list or a folder, raw or converted: whatever `gwradius.convert` takes.
        There need be none.
    constraints
        Built-in ones by name: "pulsars", "nicer" (or "J0030", "J0740", "J0437", "J0614"),
        "chiral-eft", "pqcd", "GW170817", "GW190425". Also your own `Constraint`, or a plain
        function from a bank to its curves' log-likelihoods.
    eos_prior
        A family (flexible, metamodel, spectral, polytrope, sound-speed, hybrid, mixed) or a TOML
        file that defines one. Or your own EOSs: what `gwradius.read_eos_set` takes, or an
        earlier result.
    min_max_mass
        Curves must reach this mass; 0 or None lifts the condition. "auto" is 1.97, unless
        "pulsars", J0740 or the weights of a set take its place.
    pulsars
        Measured masses with their 1-sigma errors.
    xray
        Samples of mass and radius, as files or tables, drawn under a prior flat in radius.
    xray_columns
        The names of their columns, if they have none: one list for all, or one for each.
    disk_mass, ejecta_mass
        What a kilonova says of an event's disk, or of all its ejecta, dynamical and wind:
        ``(mass, error)``, ``("above", mass, error)``, ``("below", mass, error)``, or a file or
        table of samples. With several events, a dict from an event's label to one of these.
    kilonova_columns
        The names of the columns of such samples, if they have none or others.
    max_mass_below
        An upper limit on the maximum mass and its 1-sigma error, as from a remnant's collapse.
    population
        The distribution of the events' masses, which is inferred with the EOS: "flexible", "flat",
        "gaussian", "two-gaussians" or "power-law". Parameters that follow, as in
        "gaussian:mean=1.33,sigma=0.09", are fixed. "none" keeps each event's own prior. "auto" is
        "flexible" from 20 events, or from 5 if their masses are uncertain.
    selection
        How detection favours heavy binaries: "auto" for a limit in loudness, "none", or a file of
        found injections.
    rate_evolution
        The merger rate grows as (1 + z) to this power.
    stepwise
        Also give the result after each constraint in turn: those of `constraints` in their
        order, then the pulsars, the events and the rest.
    named_eos
        The names, tables or star curves to give Bayes factors for.
    eos_columns, eos_units, eos_weights
        For your own EOSs, as `columns`, `units` and `weights` of `gwradius.read_eos_set`.
    redshift
        In place of the samples' own. A list has one entry for each event, None keeping its own.
    sampling_prior
        What the tides were sampled under, in place of what the file stores: "flat" in each
        Lambda, "flat-tilde", or a bilby prior file. One for all events, or a list.
    event_options
        A text table with the column file, and any of label, columns, redshift and sampling_prior.
    samples
        Rows of the result.
    bank_size
        Curves to draw from a family before any sampling.
    jobs
        Threads; by default one for each core. The result does not depend on it. If it is given
        with a folder, processes fit the events, so a script needs ``if __name__ == "__main__":``.
    scheduler
        The address of a dask.distributed cluster that fits the events of a population.
    report
        Called with a line of text before each slow step.
    progress
        Takes the name and the size of a step over all events, and gives a context manager that
        yields a function to advance it.
    allow_duplicates
        Accept events or pulsars that look like the same one twice.
    source_frame, cosmology, seed, disk, disk_models, ejecta, bh_spin
        As for `gwradius.convert`.

    Returns
    -------
    Inference
        A list with one `Posterior` for each event. Print it, or pass it to `gwradius.write` or a
        figure. Its methods `pressure`, `energy_density`, `sound_speed_squared`, `radius`,
        `tidal_deformability` and `central_density` give one row for each sample.

    Examples
    --------
    >>> import numpy as np
    >>> import gwradius as gr
    >>> result = gr.infer("examples/simulated_bns_result.hdf5", constraints=["pulsars"])
    >>> low, high = np.quantile(result.radius(1.4), [0.05, 0.95])
    >>> bool(low < 12 < high)
    True
    >>> result.pressure([0.32, 0.96]).shape
    (5000, 2)
    """
    # A new process imports the caller's script again, so in Python they start only on request.
    is_folder = isinstance(events, str | os.PathLike) and Path(events).is_dir()
    processes = jobs if is_on_command_line() or (jobs and is_folder) else 1
    jobs = all_cores() if jobs is None else jobs
    for name, count in {"samples": samples, "bank_size": bank_size, "jobs": jobs}.items():
        count_option(name, count, *defaults.RANGES[name])
    cut = None
    if not (isinstance(min_max_mass, str) and min_max_mass == "auto"):
        stated = 0 if min_max_mass is None else min_max_mass
        cut = number_option("min_max_mass", stated, 0, HEAVIEST_NEUTRON_STAR, "Msun")
    settings = make_settings(
        source_frame=source_frame,
        cosmology=cosmology,
        seed=seed,
        disk=disk,
        disk_models=disk_models,
        ejecta=ejecta or ejecta_mass is not None,
        bh_spin=bh_spin,
    )
    remnant = remnant_record(settings, max_mass_known=True)

    data = gather(constraints, pulsars, xray, xray_columns, allow_duplicates=allow_duplicates)
    choice = Choice.of(population, selection, rate_evolution)
    sources, others = sources_of(events, redshift, sampling_prior, event_options, [selection])
    warn_of_others(others)
    named = named_curves(named_eos, eos_columns, eos_units)
    if not (sources or data.stages or max_mass_below is not None) and is_family(eos_prior):
        raise GwradiusError(
            "There is no event and no other constraint. Give a posterior, or for example "
            f"{option('constraints', ['pulsars', 'GW170817'])}."
        )
    with_kilonova = {
        name for given in (disk_mass, ejecta_mass) if isinstance(given, Mapping) for name in given
    }
    alone, mergers = own_events(
        *(sources, settings, choice, Workers(processes, scheduler, jobs, progress)),
        apart=with_kilonova,
        known=data.known_events,
        allow_duplicates=allow_duplicates,
    )
    data = data.with_events(alone)
    if max_mass_below is not None:
        limit = max_mass_limit(*mass_and_error("max_mass_below", max_mass_below, (2.2, 0.1)))
        data = data.adding("maximum-mass limit", limit)

    model = load_model(
        eos_prior,
        min_max_mass=0.0 if cut is None and data.has_heavy_pulsar else cut,
        size=bank_size,
        jobs=jobs,
        report=report,
        columns=eos_columns,
        units=eos_units,
        weights=eos_weights,
    )
    data = data.within(model.bank)
    if mergers:
        data = data.with_population(mergers.population(model.bank, jobs))
    seen = kilonovae(data.events, settings, disk_mass, ejecta_mass, kilonova_columns)
    for label, kilonova in seen.items():
        data = data.adding(f"{label} kilonova", kilonova.constraint())
    rng = np.random.default_rng(settings.seed)
    found = find(
        model,
        data,
        named,
        samples=samples,
        stepwise=stepwise,
        allow_duplicates=allow_duplicates,
        rng=rng,
        jobs=jobs,
        report=report,
    )

    shared = Shared(found.posterior, found.columns, found.prior, found.record, remnant, settings)
    parts = event_posteriors(data.events, seen, found.outcome, shared, rng, jobs)
    table = found.outcome.review.table if found.outcome else None
    return Inference(parts or [shared.without_event()], found.ranking, table)
