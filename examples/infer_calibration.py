"""Check `gwradius.infer` on simulated mergers whose true equation of state is known.

    python examples/infer_calibration.py pp --trials 400 -o pp.png
    python examples/infer_calibration.py pp --trials 60 --events 20
    python examples/infer_calibration.py many --events 100

The P-P test draws each true curve afresh from the prior, so none is in the bank that is weighted.
The catalogue's true curve is a named table, which belongs to no family at all.
"""

import argparse
import time

import numpy as np
from scipy import stats

import gwradius as gr
from gwradius.io.eos_priors import load_eos_prior
from gwradius.io.eos_tables import eos_curve
from gwradius.tov.draws import draw_bank


def observe(curve, rng, count, snr=(15, 300)):
    """Simulate the posteriors of `count` mergers of stars on `curve`."""
    # The prior on Lambda must cover the lightest stars on the stiffest curves.
    options = {"population": "flat:low=1,high=1.95", "max_lambda": 20_000, "samples": 3000}
    return list(gr.simulate(curve, count, snr=snr, seed=rng.integers(2**32), **options))


def ranks(trials, *, events=1, seed=1, snr=(15, 300), eos_prior="flexible", **options):
    """For each trial, the posterior probability below the true value of four quantities."""
    rng = np.random.default_rng(seed)
    found = {name: [] for name in ("radius_1p4", "max_mass", "radius_1", "mass_1_source")}
    for curve in draw_bank(load_eos_prior(eos_prior), trials, seed=seed, min_max_mass=1.97):
        samples = observe(curve, rng, events, snr=snr)
        result = gr.infer(
            samples, eos_prior=eos_prior, named_eos=(), disk=False, samples=2000, **options
        )[0]
        heavy = samples[0].injection["mass_1_source"]
        truths = (curve.radius_1p4, curve.max_mass, curve.at_mass(heavy)[0], heavy)
        for name, truth in zip(found, truths, strict=True):
            found[name].append(np.mean(result[name] < truth))
    return {name: np.array(values) for name, values in found.items()}


def draw(found, path):
    from gwradius.plot import style

    count, level = len(found["radius_1p4"]), np.linspace(0, 1, 201)
    with style.axes(height=3.3) as axes:
        bounds = np.array(stats.binom.interval(0.95, count, level)) / count
        axes.fill_between(level, *bounds, color="0.88", linewidth=0)
        for name, values in found.items():
            label = style.label(name).partition(" ")[0]
            axes.plot(np.sort(values), np.arange(1, count + 1) / count, label=label)
        axes.set(
            xlabel="Credible level", ylabel=f"Fraction of {count} trials", xlim=(0, 1), ylim=(0, 1)
        )
        axes.legend()
    style.save(style.figure_of(axes), path, force=True, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("test", choices=["pp", "many"])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--events", type=int, help="in each trial, or in the catalogue")
    parser.add_argument("--truth", default="SLy4", help="the catalogue's equation of state")
    parser.add_argument("--eos-prior", default="flexible")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-o", "--output", help="the P-P figure")
    given = parser.parse_args()

    if given.test == "pp":
        found = ranks(
            given.trials, events=given.events or 1, seed=given.seed, eos_prior=given.eos_prior
        )
        for name, values in found.items():
            inside = np.mean(np.abs(values - 0.5) < 0.45)
            p_value = stats.kstest(values, "uniform").pvalue
            print(f"{name:14} KS p = {p_value:.2f}; the 90% interval holds {inside:.1%}")
        if given.output:
            draw(found, given.output)
        return
    curve = eos_curve(given.truth)
    samples = observe(curve, np.random.default_rng(given.seed), given.events or 100)
    start = time.perf_counter()
    result = gr.infer(samples, eos_prior=given.eos_prior)
    print(f"{len(result)} events in {time.perf_counter() - start:.1f} s")
    print(f"Effective size {result.effective_size:.0f} curves")
    for name in ("radius_1p4", "lambda_1p4"):
        points = " / ".join(f"{x:.4g}" for x in np.quantile(result[name], [0.05, 0.5, 0.95]))
        print(f"{name} = {points}; true {getattr(curve, name):.4g}")


if __name__ == "__main__":
    main()
