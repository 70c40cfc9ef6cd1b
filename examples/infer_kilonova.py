"""How much one disk formula with no scatter overstates what a kilonova says of the radius.

    python examples/infer_kilonova.py

Each row adds the same kilonova to GW170817 and the pulsars. The output is the table of
docs/inference.md.
"""

import tempfile
from pathlib import Path

import msgspec
import numpy as np

import gwradius as gr
from gwradius.io.disk_models import refit_document
from gwradius.remnant.catalog import default_ensemble
from gwradius.remnant.ensemble import KNOTS, SimulationScatter

KILONOVAE = ({"ejecta_mass": (0.05, 0.01)}, {"disk_mass": (0.1, 0.03)})
NO_SCATTER = SimulationScatter(widths=(1e-6,) * len(KNOTS))


def row(title, kilonovae=KILONOVAE, **options):
    cells = []
    for kilonova in kilonovae:
        result = gr.infer(constraints="GW170817,pulsars", samples=20_000, **kilonova, **options)
        low, median, high = np.quantile(result["radius_1p4"], [0.05, 0.5, 0.95])
        cells += [f"{low:.2f} / {median:.2f} / {high:.2f}", f"{high - low:.2f}"]
    print("|", " | ".join([title, *cells]), "|", flush=True)


if __name__ == "__main__":
    row("No kilonova", [{}])
    row("The ensemble, with scatter")
    with tempfile.TemporaryDirectory() as folder:
        for member in default_ensemble("disk_mass").members:
            path = Path(folder, f"{member.name}.json")
            path.write_bytes(msgspec.json.encode(refit_document(member.name, member, NO_SCATTER)))
            row(f"`{member.name}` alone, no scatter", disk_models=path)
