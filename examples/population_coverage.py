"""How often the 90% intervals of a catalogue hold the truth, for outside curves and populations.

    python examples/population_coverage.py FOLDER --trials 40

FOLDER holds the sets of star curves that infer_coverage.py names. Each trial takes a curve from
one of them and a population of another shape than the one that `gwradius.infer` fits. It simulates
60 mergers at a signal-to-noise ratio of 150, whose source-frame masses are known to 8%.
"""

import argparse
import sys
import warnings
from pathlib import Path

import numpy as np
from infer_coverage import FAMILIES

import gwradius as gr

OUTSIDE = ("capano", "dietrich", "named", "polytropes")
POPULATIONS = (
    ("flat:low=1.1", 0),
    ("gaussian:mean=1.33,sigma=0.09", 0),
    ("two-gaussians", 2),
    ("power-law:alpha=-2,low=1.05", 1),
    ("gaussian:mean=1.5,sigma=0.25,low=1", 3),
)
"""Each with the power of its pairing."""
NAMES = ("radius_1p4", "max_mass", "mean_mass")


def trial(curve, shape, pairing, seed, given):
    """Give the 5, 50 and 95% points of each of `NAMES`, less its true value."""
    survey = {"population": shape, "pairing": pairing, "snr": 150, "max_lambda": 20_000}
    many = gr.simulate(curve, 20_000, mass_error=0, **survey).truths
    mean = np.mean([many["mass_1_source"], many["mass_2_source"]])
    mergers = gr.simulate(curve, given.events, mass_error=given.mass_error, seed=seed, **survey)
    result = gr.infer(
        list(mergers), population=given.population, named_eos=(), disk=False, samples=2000, jobs=1
    )
    intervals = result.summary().intervals
    misses = np.array([intervals.get(name, [np.nan] * 3) for name in NAMES], float)
    misses -= np.array([curve.radius_1p4, curve.max_mass, mean])[:, None]
    print(shape, f"{curve.radius_1p4:.2f} km", *misses.round(3), file=sys.stderr, flush=True)
    return misses


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--events", type=int, default=60)
    parser.add_argument("--mass-error", type=float, default=0.08)
    parser.add_argument("--population", default="auto", help="the one that is fitted")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    warnings.simplefilter("ignore", gr.GwradiusWarning)

    banks = []
    for path, columns in map(FAMILIES.get, OUTSIDE):
        bank = gr.read_eos_set(given.folder / path, columns=columns)
        banks.append(bank.select(bank.max_mass >= 1.97))
    rng, misses = np.random.default_rng(given.seed), []
    for place in range(given.trials):
        bank = banks[place % len(banks)]
        (curve,) = bank.select(rng.integers(len(bank), size=1))
        population = POPULATIONS[place % len(POPULATIONS)]
        misses.append(trial(curve, *population, int(rng.integers(2**31)), given))

    print("| Quantity | No interval | Holds | Mean offset | Mean half-width |")
    for name, (low, median, high) in zip(NAMES, np.transpose(misses, (1, 2, 0)), strict=True):
        error = np.nanstd(median) / np.sqrt(len(median))
        print(
            f"| {name} | {np.isnan(median).sum()} | {np.mean((low < 0) & (high > 0)):.0%} | "
            f"{np.nanmean(median):+.3f} +- {error:.3f} | {np.nanmean(high - low) / 2:.3f} |"
        )


if __name__ == "__main__":
    main()
