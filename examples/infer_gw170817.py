"""GW170817, GW190425 and two X-ray pulsars under one equation of state, and under each prior.

    python examples/infer_gw170817.py GW170817_GWTC-1.hdf5 GW190425.npz J0030.npz J0740.npz

The four files are public releases, which gwradius does not ship. The output is the two tables of
docs/inference.md; a fifth argument names a figure of the mass-radius band.
"""

import sys
from dataclasses import replace

import numpy as np

import gwradius as gr
from gwradius.io.eos_priors import eos_prior_names
from gwradius.plot import band, style


def row(title, result):
    cells = [
        " / ".join(format(x, digits) for x in np.nanquantile(result[name], [0.05, 0.5, 0.95]))
        for name, digits in (("radius_1p4", ".2f"), ("lambda_1p4", ".0f"), ("max_mass", ".2f"))
    ]
    record = result.summary().as_dict()
    prior = " / ".join(f"{x:.1f}" for x in record["radius_1p4"]["prior"].values())
    sizes = [f"{record['information_bits']:.1f}", f"{result.effective_size:.0f}"]
    print("|", " | ".join([title, prior, *cells, *sizes]), "|")


def main(gw170817, gw190425, j0030, j0740, figure=None):
    events = [
        replace(gr.read(gw170817, label="lowSpin"), label="GW170817"),
        replace(gr.read(gw190425), label="GW190425"),
    ]
    both = {"redshift": [0.0099, None]}
    row("GW170817", gr.infer(events[0], redshift=0.0099))
    row("+ GW190425", gr.infer(events, **both))
    row("+ J0030+0451", gr.infer(events, **both, xray=[j0030]))
    # The samples of J0740+6620 hold its radio mass, which takes over from the fixed cut.
    everything = {**both, "xray": [j0030, j0740], "min_max_mass": 0}
    result = gr.infer(events, **everything)
    row("+ J0740+6620, no cut", result)
    print()
    for name in eos_prior_names():
        row(name, gr.infer(events, **everything, eos_prior=name))
    print(f"\n{result}")
    if figure:
        style.save(band.mass_radius_band(result), figure, force=True, dpi=130)


if __name__ == "__main__":
    if len(sys.argv) not in (5, 6):
        sys.exit(__doc__)
    main(*sys.argv[1:])
