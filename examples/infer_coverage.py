"""How often the 90% interval of R(1.4) holds the truth, for curves from outside the EOS prior.

    python examples/infer_coverage.py FOLDER --trials 200 --loud-trials 60

FOLDER holds the sets of star curves named below, which gwradius does not ship. Each trial draws a
curve that reaches 1.97 solar masses, simulates its mergers and runs `gwradius.infer` on them.
"""

import argparse
import sys
import time
import warnings
from pathlib import Path

import numpy as np

import gwradius as gr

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
}
CASES = {"weak": (1, 12), "moderate": (1, 32), "loud": (10, 400)}
"""The number of events and their signal-to-noise ratio."""


def trial(curve, events, snr, seed, eos_prior):
    """Give the 5, 50 and 95% points of R(1.4) less its true value; NaN if none are quoted."""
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
    except gr.GwradiusError:
        return np.full(3, np.nan)
    misses = np.array(result.summary().intervals["radius_1p4"]) - curve.radius_1p4
    seconds = time.process_time() - started
    print(f"{curve.radius_1p4:.2f} km {misses.round(2)} {seconds:.1f} s", file=sys.stderr)
    return misses


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=200, help="with one event")
    parser.add_argument("--loud-trials", type=int, default=60, help="with ten events")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--eos-prior", default="flexible")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    warnings.simplefilter("ignore", gr.GwradiusWarning)

    print("| Family | Case | Trials | No interval | Holds | Mean offset | Mean half-width |")
    for family in given.families:
        path, columns = FAMILIES[family]
        bank = gr.read_eos_set(given.folder / path, columns=columns)
        bank = bank.select(bank.max_mass >= 1.97)
        for case in given.cases:
            rng = np.random.default_rng([given.seed, *f"{family} {case}".encode()])
            count = given.loud_trials if case == "loud" else given.trials
            # Even steps through the family in order of radius represent it best.
            places = (np.arange(count) + rng.random()) / count * len(bank)
            curves = bank.select(np.argsort(bank.radius_1p4)[places.astype(int)])
            seeds = rng.integers(2**31, size=count).tolist()
            low, median, high = np.transpose(
                [
                    trial(curve, *CASES[case], seed, given.eos_prior)
                    for curve, seed in zip(curves, seeds, strict=True)
                ]
            )
            cells = [family, case, count, np.isnan(median).sum()]
            cells += [f"{np.mean((low < 0) & (high > 0)):.0%}", f"{np.nanmean(median):+.2f}"]
            print(
                "|",
                " | ".join(map(str, [*cells, f"{np.nanmean(high - low) / 2:.2f}"])),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
