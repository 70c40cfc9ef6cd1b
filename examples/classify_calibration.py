"""Check the probabilities and radii of `gwradius classify`, on mergers with a known outcome.

    python examples/classify_calibration.py CURVES... --trials 1000

Each of CURVES is one family of equations of state. Each merger has its own true curve, drawn from
the families in turn, as far as the pulsars allow it. Its true outcome follows from its true masses,
spin and curve, by the formulae of `classify`: this tests the averaging, not those formulae.
"""

import argparse
import warnings

import numpy as np

import gwradius as gr
from gwradius.remnant import em_bright
from gwradius.remnant.collapse import collapse_fraction
from gwradius.stats.intervals import resample

KINDS = {
    "prompt_collapse": {},
    "has_remnant": {"black_holes": 1, "bh_mass": (3, 10), "bh_spin": (-0.99, 0.99)},
}
BINS = (0, 0.05, 0.3, 0.7, 0.95, 1.0001)


def merger(curve, **options):
    """Simulate one, and cut its prior on the masses to the population, as calibration requires."""
    post = gr.simulate(curve, 1, population="flat:low=1,high=2", **options)[0]
    low, high = options.get("bh_mass", (1, 2))
    heavy, light = post["mass_1_source"], post["mass_2_source"]
    return post[(low <= heavy) & (heavy <= high) & (light >= 1) & (light <= 2)]


def outcome(name, truth, curve):
    heavy, light = np.array([[truth["mass_1_source"]], [truth["mass_2_source"]]])
    if name == "has_remnant":
        radius = truth["radius_2"]
        return em_bright.has_remnant(heavy, light, truth["chi_1"], radius, curve.max_mass)[0]
    radii = curve.at_mass(1.6)[0], curve.radius[np.argmax(curve.mass)]
    return collapse_fraction(light, heavy, curve.max_mass, *radii)[0]


def study(curves, name, snr, seed=0, eos_prior=None):
    """Give, for a merger on each curve, the probability, the outcome, and if the radius is held."""
    rows = []
    for index, curve in enumerate(curves):
        post = merger(curve, snr=snr, seed=seed + index, samples=4000, **KINDS[name])
        found, truth = gr.classify(post, eos_prior=eos_prior, seed=index), post.injection
        low, _, high = found.intervals.get("radius_2", (0, 0, 0))
        held = low <= truth["radius_2"] <= high
        rows.append((getattr(found, name), outcome(name, truth, curve), held))
    return np.transpose(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("curves", nargs="+")
    parser.add_argument("--trials", type=int, default=500)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", gr.GwradiusWarning)
    families = [
        gr.infer(constraints=["pulsars", "nicer"], eos_prior=path, named_eos=()).curves
        for path in arguments.curves
    ]
    each = arguments.trials // len(families)
    rng = np.random.default_rng(0)
    print("In bins of the probability: mergers, mean probability, and how often it came true.")
    for name in KINDS:
        for seed, snr in enumerate([(8, 16), (30, 100)]):
            curves = [
                bank[int(i)]
                for bank in families
                for i in resample(bank.weights * (bank.max_mass > 2), each, rng)
            ]
            said, true, held = study(curves, name, snr, seed * arguments.trials)
            place = np.digitize(said, BINS)
            bins = [place == number for number in np.unique(place)]
            cells = [f"{b.sum():4} {said[b].mean():4.0%} {true[b].mean():4.0%}" for b in bins]
            print(f"{name:16}{snr!s:10}", " |".join(cells), f" radius held: {held.mean():.0%}")


if __name__ == "__main__":
    main()
