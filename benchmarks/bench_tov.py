"""The stellar-structure solver beside LALSimulation, and the commands built on it.

Only the 50 stars delivered on each curve are counted. The search for the maximum mass, about as
many stars again, is part of our time; LALSimulation is handed the central pressures.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import lalsimulation
import numpy as np
from harness import GWRADIUS, IS_CPU_TIME, Row, Timing, main, time_call, time_command

from gwradius.io.eos_priors import load_eos_prior
from gwradius.io.eos_tables import eos_curve
from gwradius.pipeline.sampled_eos import sampled_stars
from gwradius.tov.eos import Eos
from gwradius.tov.solver import STARS, solve
from gwradius.tov.units import PASCAL

CURVES, BANK = 4000, 20_000
LAL = "LALSimulation, scaled from 500 stars"

LAL_CURVE = """
import lal, lalsimulation as s
family = s.CreateSimNeutronStarFamily(s.SimNeutronStarEOSByName("BSK21"))
print(s.SimNeutronStarMaximumMass(family), s.SimNeutronStarRadius(1.4 * lal.MSUN_SI, family))
"""


def heavy_draws(name: str) -> tuple[Eos, np.ndarray]:
    """Equations of state from a prior that reach 1.9 solar masses, and their parameters."""
    part, rng = load_eos_prior(name).components[0], np.random.default_rng(2)
    values, allowed = part.parameters(rng.random((2 * CURVES, len(part.free))))
    values = {key: column[allowed] for key, column in values.items()}
    heavy = solve(part.family.build(part.crust, values)).mass.max(axis=1) > 1.9
    values = {key: np.resize(column[heavy], CURVES) for key, column in values.items()}
    return part.family.build(part.crust, values), np.column_stack(list(values.values()))


def lal_seconds_a_star(eos: Eos, gammas: np.ndarray) -> float:
    """LAL's integrator alone, at its default tolerance, on the same spectral stars."""
    centres = solve(Eos(eos.log_pressure[:10], eos.energy[:10])).central_pressure / PASCAL
    tables = [
        lalsimulation.SimNeutronStarEOS4ParameterSpectralDecomposition(*row) for row in gammas[:10]
    ]

    def integrate() -> None:
        for table, pressures in zip(tables, centres, strict=True):
            for pressure in pressures:
                lalsimulation.SimNeutronStarTOVODEIntegrate(pressure, table)

    return time_call(integrate).seconds / centres.size


def kernel_rows(spectral: Eos, lal_star: float) -> Iterator[Row]:
    size, peer = f"{CURVES * STARS:,} stars", Timing(lal_star * CURVES * STARS)
    one = time_call(lambda: solve(spectral))
    yield Row("TOV kernel, spectral, one core", size, one, LAL, peer, "100x")
    if not IS_CPU_TIME:
        two = time_call(lambda: solve(spectral, jobs=2))
        yield Row("TOV kernel, spectral, two threads", size, two, "one thread", one, "1.7x")
    for name in ("polytrope", "sound-speed", "hybrid"):
        eos = heavy_draws(name)[0]
        ours = time_call(lambda eos=eos: solve(eos), budget=1)
        yield Row(f"TOV kernel, {name}, one core", size, ours, LAL, peer, "100x")


def command_rows(scratch: Path, lal_star: float) -> Iterator[Row]:
    def dataset(prior: str, size: int, jobs: int) -> Timing:
        options = ["--eos-prior", prior, "--size", size, "--jobs", jobs, "--force"]
        return time_command([GWRADIUS, "dataset", *options, "-o", scratch / "bank.h5"])

    for prior, size, jobs, target in (
        ("polytrope", BANK, 1, "30x"),
        ("spectral", BANK, 2, "under 60 s"),
        ("polytrope", 10 * BANK, 2, ""),
    ):
        task = f"`dataset --eos-prior {prior} --jobs {jobs}`"
        peer = Timing(lal_star * size * STARS)
        yield Row(task, f"{size:,} curves", dataset(prior, size, jobs), LAL, peer, target)
    ours = time_command([GWRADIUS, "tov", "BSk21"])
    peer = time_command([sys.executable, "-c", LAL_CURVE])
    yield Row("`tov BSk21`", "1 curve", ours, "a LALSimulation script", peer)


def library_rows(gammas: np.ndarray) -> Iterator[Row]:
    def lal_family(table: object) -> None:
        lalsimulation.CreateSimNeutronStarFamily(table)

    peer = time_call(lambda: lal_family(lalsimulation.SimNeutronStarEOSByName("BSK21")))
    yield Row(
        "`eos_curve`", "1 curve", time_call(lambda: eos_curve("BSk21")), "LALSimulation", peer
    )

    columns = {f"eos_spectral_gamma_{k}": gammas[:, k] for k in range(4)}
    masses = np.full(len(gammas), 1.4)
    ours = time_call(lambda: sampled_stars(columns, masses, masses))
    build = lalsimulation.SimNeutronStarEOS4ParameterSpectralDecomposition
    few = time_call(lambda: [lal_family(build(*row)) for row in gammas[:20]], budget=1)
    peer, name = Timing(few.seconds * len(gammas) / 20), "LALSimulation, scaled from 20"
    yield Row("Radii of a sampled EOS", f"{len(gammas):,} samples", ours, name, peer)


def rows(scratch: Path) -> Iterator[Row]:
    spectral, gammas = heavy_draws("spectral")
    lal_star = lal_seconds_a_star(spectral, gammas)
    yield from kernel_rows(spectral, lal_star)
    yield from library_rows(gammas)
    yield from command_rows(scratch, lal_star)


if __name__ == "__main__":
    main(rows)
