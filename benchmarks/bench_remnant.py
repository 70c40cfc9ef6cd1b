"""Disk masses, ejecta, vetting and refits. Most have no peer, so are set beside a floor."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from harness import GWRADIUS, Row, main, time_call, time_command
from lalsimulation import SimNSBH_torus_mass_fit

import gwradius as gr
from gwradius.remnant.collapse import MAX_MASS_PRIOR, prompt_collapse_probability
from gwradius.remnant.formula import nsbh_variables
from gwradius.remnant.nsbh import pannarale2015
from gwradius.summary.remnant import summarize_remnant


def samples(size: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(size)
    return {
        "mass_1_source": rng.uniform(1.36, 1.7, size),
        "mass_2_source": rng.uniform(1.1, 1.36, size),
        "lambda_1": rng.uniform(0, 1000, size),
        "lambda_2": rng.uniform(0, 2000, size),
    }


def simulation_table(path: Path, size: int) -> Path:
    rng = np.random.default_rng(size)
    compactness = rng.uniform(0.12, 0.205, size)
    disk = np.maximum(0.9 - 5 * compactness, 1e-3) * rng.lognormal(0, 0.3, size)
    tides, light = 600 * (0.16 / compactness) ** 6, rng.uniform(1.1, 1.4, size)
    columns = [rng.integers(10, size=size), light, 2.8 - light, compactness, tides, disk]
    header = "eos m_light m_heavy c_light lambda_tilde m_disk"
    np.savetxt(path, np.transpose(columns), header=header)
    return path


def _classify(scratch: Path) -> Iterator[Row]:
    """ligo.em_bright downloads its EOSs on import, so it is not run here."""
    seed = int(np.random.default_rng().integers(2**31))
    for size in (8000, 10**6):
        post = gr.simulate("MPA1", 1, snr=20, samples=size, seed=seed)[0]
        masses = gr.Posterior({name: post[name] for name in post if "lambda" not in name})
        for kind, samples, target in (("without", masses, "0.3 s"), ("with", post, "0.6 s")):
            gr.write(samples, path := scratch / "event.hdf5", force=True)
            ours = time_command([GWRADIUS, "classify", path])
            floor = time_command([GWRADIUS, "inspect", path])
            task, label = f"`classify`, {kind} tides", f"{size:,} samples"
            yield Row(task, label, ours, "floor: `inspect`", floor, target if size == 8000 else "")
        yield Row("`gr.classify`, with tides", label, time_call(partial(gr.classify, post)))


def rows(scratch: Path) -> Iterator[Row]:
    yield from _classify(scratch)
    for size in (10**4, 10**6):
        label, two_stars = f"{size:,} samples", samples(size)
        one_hole = two_stars | {"lambda_1": np.zeros(size), "spin_1z": np.full(size, 0.3)}
        for task, columns, options in (
            ("`gr.convert` with disk masses", two_stars, {}),
            ("`gr.convert(ejecta=True)`", two_stars, {"ejecta": True}),
            ("`gr.convert` with a black hole", one_hole, {}),
        ):
            ours = time_call(partial(gr.convert, columns, **options))
            floor = time_call(partial(gr.convert, columns, disk=False))
            yield Row(task, label, ours, "floor: radii alone", floor)
        masses = two_stars["mass_2_source"], two_stars["mass_1_source"]
        ours = time_call(partial(prompt_collapse_probability, *masses, 12.0, MAX_MASS_PRIOR))
        yield Row("Probability of prompt collapse", label, ours)
        summary = time_call(partial(summarize_remnant, gr.convert(two_stars)))
        yield Row("Disk summary with error budget", label, summary)

    ratio, compactness, spin = (
        np.random.default_rng(0).uniform((2, 0.12, -1), (8, 0.22, 1), (10**4, 3)).T
    )
    ours = time_call(partial(pannarale2015, nsbh_variables(ratio, 1.0, compactness, spin)))
    peer = time_call(partial(np.vectorize(SimNSBH_torus_mass_fit), ratio, spin, compactness))
    yield Row("Pannarale's formula", "10,000 samples", ours, "LALSimulation", peer)

    floor = time_command([sys.executable, "-c", "import numpy, click"])
    ours = time_command([GWRADIUS, "models"])
    yield Row("`gwradius models`", "vets every formula", ours, "floor: imports", floor)
    floor = time_command([sys.executable, "-c", "import scipy.optimize, pyarrow.csv, click"])
    for size in (120, 10_000):
        ours = time_command([GWRADIUS, "disk-fit", simulation_table(scratch / "runs.txt", size)])
        yield Row("`gwradius disk-fit`", f"{size:,} runs", ours, "floor: imports", floor)


if __name__ == "__main__":
    main(rows)
