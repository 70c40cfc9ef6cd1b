"""Rebuild the built-in constraints of `gwradius infer --with` from the public releases.

    python examples/fit_constraints.py FOLDER

FOLDER holds the files named below, which gwradius does not ship. The fitted likelihoods replace
those in src/gwradius/data/constraints/.
"""

import sys
from pathlib import Path

import numpy as np

import gwradius as gr
from gwradius.inference.constraints import stored
from gwradius.inference.data import xray_star
from gwradius.inference.duplicates import signature
from gwradius.inference.events.catalogue import each_event
from gwradius.io.xray import read_xray
from gwradius.pipeline.inputs import physical_inputs
from gwradius.pipeline.settings import make_settings

PULSARS = {
    "J0030": ("J0030+0451", "J0030_Riley2019.npz", "the ST+PST samples of Riley et al. (2019)"),
    "J0740": ("J0740+6620", "J0740_amsterdam.npz", "the samples of Salmi et al. (2024)"),
    "J0437": ("J0437-4715", "J0437_Choudhury2024.npz", "the samples of Choudhury et al. (2024)"),
    "J0614": ("J0614-3329", "J0614_amsterdam2025.npz", "the samples of Mauviard et al. (2025)"),
}
EVENTS = {
    "GW170817": (
        *("GW170817_GWTC-1.hdf5", "lowSpin", 0.0099),
        "the low-spin samples of GWTC-1, at a redshift of 0.0099",
    ),
    "GW190425": ("GW190425_lowspin.npz", None, None, "the low-spin samples of GWTC-2.1"),
}


def documents(folder):
    """Yield each built-in constraint's name and document."""
    for name, (label, file, source) in PULSARS.items():
        star = xray_star(read_xray(folder / "nicer" / file))
        pulsar = star.signature._replace(label=label)
        yield name, stored.StoredPulsar(star.likelihood, pulsar, source=source)

    for name, (file, label, redshift, source) in EVENTS.items():
        post = gr.read(folder / "posteriors" / file, label)
        (event,) = each_event(post, make_settings(), redshift)
        marks = signature(name, physical_inputs(post, make_settings(redshift=redshift)))
        marks = marks._replace(file=None, marks=())
        yield name, stored.StoredEvent(event.likelihood, marks, source=source)

    density, edges = np.round(np.linspace(0.12, 0.32, 21), 3), []
    for edge in ("low", "high"):
        table = np.loadtxt(folder / "nuclear" / f"chieft_koehn2025_{edge}.dat")
        edges.append(np.interp(density, table[:, 0], table[:, 1]).round(3).tolist())
    source = "the chiral-EFT band of Koehn et al. (2025)"
    yield "chiral-eft", stored.ChiralBand(density.tolist(), *edges, source=source)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    stored.FOLDER.mkdir(exist_ok=True)
    for name, document in documents(Path(sys.argv[1])):
        stored.path_of(name).write_bytes(stored.encode(document))
        print(f"Wrote {stored.path_of(name)}")
