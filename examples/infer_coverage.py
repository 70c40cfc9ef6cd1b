"""How often the 90% intervals of `gwradius.infer` hold the truth, for EOSs from outside its prior.

    python examples/infer_coverage.py FOLDER --trials 60 --loud-trials 24

FOLDER holds the sets named below, which gwradius does not ship. Each trial draws a curve that
reaches 1.97 solar masses, simulates its mergers and runs `gwradius.infer` on them. The output is
the table in docs/coverage.md.
"""

import argparse
import sys
import time
import warnings
from pathlib import Path

import numpy as np

import gwradius as gr
from gwradius.io.eos_tables import eos_names

FAMILIES = {
    "polytropes": ("curves/bejger2025_validation.dat", "radius,mass,lambda,k2"),
    "capano": ("curves/capano2020_nsat.npz", None),
    "hybrid": ("curves/hybrid.npz", None),
    "named": ("curves/lal_named.npz", None),
    "spectral": ("curves/spectral.npz", None),
    "dietrich": ("sets/dietrich2020_curves.npz", None),
    "nmma": ("sets/nmma_macro", "radius,mass,lambda"),
    "nmma-tables": ("sets/nmma_micro", None),
    "twin": ("sets/twin_stars_macro-DBHF_2010.csv", None),
    "installed": (None, None),
}
"""The path and the columns of each."""
INSTALLED = [name for name in eos_names() if not name.startswith(("test", "SQM"))]
"""The tables that come with bilby and lalsuite, without the quark stars."""
CASES = {"weak": (1, 12), "moderate": (1, 32), "loud": (10, 400)}
"""The number of events and their signal-to-noise ratio."""
QUANTITIES = (
    *("radius_1p4", "lambda_1p4", "radius_2p0", "max_mass"),
    *("pressure_2nsat", "pressure_6nsat"),
)


def true_values(bank):
    """Give each curve's `QUANTITIES` in a row, with NaN for those that it does not have."""
    pressures = np.full((len(bank), 2), np.nan)
    if bank.matter is not None:
        pressures = bank.matter.pressure([0.32, 0.96])
    radius_2p0 = bank.at_mass([2.0])[0]
    return np.column_stack([bank.radius_1p4, bank.lambda_1p4, radius_2p0, bank.max_mass, pressures])


def intervals(curve, events, snr, seed, eos_prior):
    """Give the 5, 50 and 95% points (rows) of the `QUANTITIES`; NaN where none are quoted."""
    mergers = gr.simulate(
        curve,
        events,
        snr=snr,
        population="flat:low=1.1,high=1.8",
        mass_error=0.01,
        max_lambda=20_000,
        seed=seed,
    )
    started = time.process_time()
    try:
        result = gr.infer(
            list(mergers), eos_prior=eos_prior, named_eos=(), disk=False, samples=2000, jobs=1
        )
        quoted = result.summary().intervals
    except gr.GwradiusError:
        quoted = {}
    points = np.transpose([quoted.get(name, [np.nan] * 3) for name in QUANTITIES])
    misses, seconds = points[:, 0] - curve.radius_1p4, time.process_time() - started
    print(f"{curve.radius_1p4:.2f} km {misses.round(2)} {seconds:.1f} s", file=sys.stderr)
    return points


def cells(points, truths):
    """Sum up some trials. One that gave no interval counts as a miss."""
    low, median, high = np.moveaxis(points, 1, 0) - truths
    holds, known = (low < 0) & (high > 0), ~np.isnan(truths)
    counts = [
        f"{inside}/{total}" if total else ""
        for inside, total in zip(holds.sum(axis=0), known.sum(axis=0), strict=True)
    ]
    offset, half_width = np.nanmean(median[:, 0]), np.nanmean(high[:, 0] - low[:, 0]) / 2
    refused = np.isnan(median[:, 0]).sum()
    return [str(refused), f"{offset:+.2f}", f"{half_width:.2f}", *counts]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=60, help="with one event")
    parser.add_argument("--loud-trials", type=int, default=24, help="with ten events")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--eos-prior", default="flexible")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    warnings.simplefilter("ignore", gr.GwradiusWarning)

    print("| Family | Case | No interval | Offset | Half-width |", " | ".join(QUANTITIES), "|")
    for family in given.families:
        path, columns = FAMILIES[family]
        bank = gr.read_eos_set(given.folder / path if path else INSTALLED, columns=columns)
        bank = bank.select(bank.max_mass >= 1.97)
        for case in given.cases:
            rng = np.random.default_rng([given.seed, *f"{family} {case}".encode()])
            count = given.loud_trials if case == "loud" else given.trials
            # Even steps through the family in order of radius represent it best.
            places = (np.arange(count) + rng.random()) / count * len(bank)
            curves = bank.select(np.argsort(bank.radius_1p4)[places.astype(int)])
            seeds = rng.integers(2**31, size=count).tolist()
            points = [
                intervals(curve, *CASES[case], seed, given.eos_prior)
                for curve, seed in zip(curves, seeds, strict=True)
            ]
            row = [family, case, *cells(np.array(points), true_values(curves))]
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
