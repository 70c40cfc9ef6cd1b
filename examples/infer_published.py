"""Set `gwradius.infer` beside published results.

    python examples/infer_published.py FOLDER

FOLDER holds the public releases named below, which gwradius does not ship. The output is the table
of checks in docs/inference.md.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from fit_constraints import EVENTS, PULSARS

import gwradius as gr

PER_MEV_FM3 = 1.602177e-1
"""One MeV/fm^3, in 1e34 dyn/cm^2."""
NUCLEAR_DENSITY = 2.8e14 / 1.66054e15
"""The 2.8e14 g/cm^3 of LIGO-P1800115, in fm^-3."""
JESTER_PULSARS = ((1.937, 0.014), (2.08, 0.07))


def points(values):
    return np.nanquantile(values, [0.05, 0.5, 0.95])


def row(title, values, digits=2):
    print(f"| {title} |", " / ".join(f"{x:.{digits}f}" for x in points(values)), "|", flush=True)


def infer(*events, **options):
    return gr.infer(*events, samples=20_000, named_eos=(), disk=False, **options)


def spectral(gw170817):
    result = infer(gw170817, redshift=0.0099, eos_prior="spectral")
    row("spectral: radius_1", result["radius_1"])
    row("spectral: radius_2", result["radius_2"])
    for times in (2, 6):
        row(f"spectral: p({times} rho_nuc)", PER_MEV_FM3 * result.pressure(times * NUCLEAR_DENSITY))


def flat_masses(bank):
    """jester gives each pulsar's mass a prior that is flat from 0.1 to the maximum mass."""
    return -len(JESTER_PULSARS) * np.log(bank.max_mass - 0.1)


def metamodel():
    as_jester = gr.Constraint("flat masses", flat_masses, uses_matter=False)
    for constraints in (
        [as_jester],
        ["GW170817"],
        [as_jester, "GW170817"],
        [as_jester, "GW170817", "chiral-eft"],
        [as_jester, "GW170817", "pqcd"],
    ):
        result = infer(
            constraints=constraints, pulsars=JESTER_PULSARS, eos_prior="metamodel", min_max_mass=0
        )
        title = f"metamodel, {', '.join(result.inference_record().constraints[:-2])}"
        row(f"{title}: R(1.4)", result["radius_1p4"])
        row(f"{title}: maximum mass", result["max_mass"])
        row(f"{title}: p(3 n_sat)", result.pressure(0.48), 0)


def dietrich(sets):
    curves, weights = sets / "dietrich2020_curves.npz", sets / "dietrich2020_weights.txt"
    for column, more in (("mtov_nicer_gw170817_at2017gfo", ()), ("mtov_nicer", "GW170817")):
        result = infer(eos_prior=curves, eos_weights=f"{weights}:weight_{column}", constraints=more)
        row(f"Dietrich, {column} {more or ''}: R(1.4)", result["radius_1p4"])


def built_in(folder):
    """Give how far the points of R(1.4) from each built-in likelihood are from its file's."""
    files = {name: {"xray": folder / "nicer" / file} for name, (_, file, _) in PULSARS.items()}
    for name, (file, label, redshift, _) in EVENTS.items():
        files[name] = {"events": gr.read(folder / "posteriors" / file, label), "redshift": redshift}
    for name, own in files.items():
        ours, theirs = (infer(**given, min_max_mass=1.97) for given in ({"constraints": name}, own))
        apart = np.abs(points(ours["radius_1p4"]) - points(theirs["radius_1p4"])).max()
        print(f"| --with {name}, from its file | {apart:.3f} km |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore", gr.GwradiusWarning)
    folder = Path(sys.argv[1])
    spectral(gr.read(folder / "posteriors" / "GW170817_GWTC-1.hdf5", "lowSpin"))
    metamodel()
    dietrich(folder / "eos" / "sets")
    built_in(folder)
