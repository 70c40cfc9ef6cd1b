"""``convert`` and ``inspect``: small and large inputs, every format, and a catalogue."""

import gzip
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import peers
from harness import GWRADIUS, Row, Timing, main, time_call, time_command

import gwradius as gr
from gwradius import binary

PEERS = [sys.executable, peers.__file__]
NAMES = {"bilby": "bilby", "pesummary": "PESummary"}


def samples(size: int, seed: int | None = None) -> dict[str, np.ndarray]:
    """A new random binary for each run, so that nothing is tuned to it."""
    rng = np.random.default_rng(seed)
    chirp, ratio = rng.normal(rng.uniform(1.1, 1.4), 2e-4, size), rng.uniform(0.65, 1, size)
    mass = chirp * (1 + ratio) ** 0.2 / ratio**0.6
    # Lambdas as a flat prior leaves them: a measured Lambda-tilde, divided at random.
    tilde, part = rng.gamma(8, rng.uniform(30, 70), size), rng.random(size)
    weight_1, weight_2 = binary.tilde_weights(mass, mass * ratio)
    return {
        "mass_1": mass,
        "mass_2": mass * ratio,
        "lambda_1": part * tilde / weight_1,
        "lambda_2": (1 - part) * tilde / weight_2,
        "luminosity_distance": rng.uniform(30, 120, size),
        "theta_jn": rng.uniform(0, np.pi, size),
        "log_likelihood": rng.normal(500, 3, size),
    }


def save_bilby(columns: dict[str, np.ndarray], path: Path) -> Path:
    import bilby
    import pandas as pd

    bilby.core.utils.logger.setLevel("ERROR")
    result = bilby.gw.result.CBCResult(
        label="run",
        outdir=str(path.parent),
        sampler="dynesty",
        search_parameter_keys=list(columns)[:-1],
        priors={name: bilby.core.prior.Uniform(0, 10_000, name) for name in list(columns)[:-1]},
        posterior=pd.DataFrame(columns),
        meta_data={},
    )
    result.save_to_file(str(path), extension=path.suffix[1:], overwrite=True)
    return path


def fastest(job: str, routes: list[str], *paths: Path, **timing: float) -> tuple[str, Timing]:
    timings = {r: time_command([*PEERS, f"{r}_{job}", *paths], **timing) for r in routes}
    route = min(timings, key=lambda name: timings[name].seconds)
    return NAMES.get(route, route), timings[route]


def _whole_command(scratch: Path) -> Iterator[Row]:
    for power, target in ((4, "8x, half the memory"), (5, ""), (6, "5x, half the memory"), (7, "")):
        path, out = save_bilby(samples(10**power), scratch / "in.hdf5"), scratch / "out.hdf5"
        ours = time_command([GWRADIUS, "convert", path, "-o", out, "--force"], repeats=9)
        task, size = "`convert`, bilby HDF5", f"1e{power}"
        if target:
            peer = fastest("convert", ["bilby", "pesummary"], path, scratch / "peer.hdf5", budget=6)
            yield Row(task, size, ours, *peer, target)
        floor = time_command([*PEERS, "floor_convert", path, out])
        yield Row(task, size, ours, "floor: h5py and numpy, radii only", floor)


def _weak_signal(scratch: Path) -> Iterator[Row]:
    """Where the radius is not measured, the summary also classifies the merger."""
    seed = int(np.random.default_rng().integers(2**31))
    post = gr.simulate("MPA1", 1, snr=10, samples=10**4, seed=seed)[0]
    names = ("mass_1", "mass_2", "lambda_1", "lambda_2", "luminosity_distance", "chi_eff")
    path = save_bilby({name: post[name] for name in names}, scratch / "weak.hdf5")
    ours = time_command([GWRADIUS, "convert", path, "--force"], repeats=9)
    peer = fastest("convert", ["bilby"], path, scratch / "peer.hdf5", budget=6)
    yield Row("`convert`, a weak signal", "1e4", ours, *peer)


def _files(scratch: Path, size: int) -> Iterator[tuple[str, Path, list[str]]]:
    """Each format, and the peers that can read it."""
    columns = samples(size)
    post = gr.Posterior(columns)

    def written(name: str, *posts: gr.Posterior) -> Path:
        gr.write(list(posts) or post, scratch / name, force=True)
        return scratch / name

    def gzipped(path: Path) -> Path:
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), 1))
        return Path(f"{path}.gz")

    def compound(name: str, key: str, names: str) -> Path:
        with h5py.File(scratch / name, "w") as file:
            file[key] = np.rec.fromarrays(list(columns.values()), names=names)
        return scratch / name

    halves = [gr.Posterior(samples(size // 2), label) for label in ("first", "second")]
    yield "bilby HDF5", save_bilby(columns, scratch / "b.hdf5"), ["bilby", "pesummary"]
    yield "bilby JSON", save_bilby(columns, scratch / "b.json"), ["bilby", "pesummary"]
    yield "bilby JSON.gz", gzipped(scratch / "b.json"), ["bilby"]
    yield "PESummary HDF5", written("p.h5", *halves), ["pesummary"]
    yield "PESummary JSON", written("p.json", *halves), ["pesummary"]
    names = "m1_detector_frame_Msun,m2_detector_frame_Msun,lambda1,lambda2,luminosity_distance_Mpc"
    path = compound("g.hdf5", "IMRPhenomPv2_posterior", f"{names},costheta_jn,spin1")
    yield "GWTC-1 HDF5", path, ["pesummary"]
    key = "lalinference/lalinference_nest/posterior_samples"
    path = compound("l.hdf5", key, "m1,m2,lambda1,lambda2,dist,theta_jn,logl")
    yield "LALInference HDF5", path, ["pesummary"]
    with h5py.File(scratch / "c.hdf", "w") as file:
        file.create_group("samples").update(columns)
    yield "PyCBC HDF5", scratch / "c.hdf", []
    table = np.column_stack(list(columns.values()))
    np.savetxt(scratch / "t.dat", table, header=" ".join(columns), comments="")
    yield "text", scratch / "t.dat", ["pesummary"]
    yield "gzipped text", gzipped(scratch / "t.dat"), []
    yield "CSV", written("t.csv"), ["pesummary"]
    yield "npy", written("t.npy"), ["pesummary"]
    yield "npz", written("t.npz"), []
    yield "ArviZ netCDF", written("t.nc"), []
    yield "Parquet", written("t.parquet"), []


def _formats(scratch: Path) -> Iterator[Row]:
    for name, path, routes in _files(scratch, 300_000):
        peer = fastest("read", routes, path, repeats=1) if routes else ("", None)
        if routes:
            ours = time_command([GWRADIUS, "inspect", path], budget=1)
            yield Row(f"`inspect`, {name}", "3e5", ours, *peer, "2x")
        ours = time_command([GWRADIUS, "convert", path, "--force"], budget=1)
        only = f"{peer[0]}, reading only" if routes else ""
        yield Row(f"`convert`, {name}", "3e5", ours, only, peer[1], "1x" if routes else "")


def _catalogue(scratch: Path) -> Iterator[Row]:
    (folder := scratch / "catalogue").mkdir()
    template = save_bilby(samples(5000), scratch / "template.hdf5")
    for index in range(1000):
        with h5py.File(shutil.copy(template, folder / f"event_{index}.hdf5"), "r+") as file:
            for name, values in samples(5000).items():
                file["posterior"][name][:] = values
    command = [GWRADIUS, "convert", folder, "--jobs", 2]
    first, again = (time_command(command, repeats=1) for _ in range(2))
    yield Row("`convert` a folder", "1000 x 5000", first, target="30 s")
    yield Row("`convert` that folder again", "1000 x 5000", again, "the first run", first, "5x")
    shutil.rmtree(folder)


def _metafile(scratch: Path) -> Iterator[Row]:
    columns = samples(100_000) | {f"extra_{i}": np.zeros(100_000) for i in range(118)}
    path = scratch / "large.h5"
    gr.write([gr.Posterior(columns, f"run_{i}") for i in range(20)], path)
    ours = time_command([GWRADIUS, "convert", path, "-o", scratch / "out.h5"], repeats=1)
    (scratch / "out.h5").unlink()
    floor = time_command(["cp", path, scratch / "out.h5"], repeats=1)
    yield Row("`convert`, PESummary HDF5", "2 GB, 20 analyses", ours, "floor: `cp`", floor)
    path.unlink()


def _calls(scratch: Path) -> Iterator[Row]:
    from pesummary.gw.conversions import z_from_dL_approx

    for power in (4, 6):
        columns, size = samples(10**power), f"1e{power}"
        mass, tidal = columns["mass_1"], columns["lambda_1"]
        ours = time_call(lambda m=mass, t=tidal: gr.radius(m, t))
        floor = time_call(lambda m=mass, t=tidal: peers.radius(m, t))
        yield Row("`gr.radius`", size, ours, "floor: the bare formula", floor)
        ours = time_call(lambda c=columns: gr.convert(c))
        peer = time_call(
            lambda c=columns: peers.radii(c, z_from_dL_approx(c["luminosity_distance"]))
        )
        yield Row("`gr.convert`", size, ours, "floor: PESummary's redshift, radii only", peer)
        post = gr.convert(columns)
        yield Row("`gr.summarize`", size, time_call(lambda p=post: gr.summarize(p)))
        path = save_bilby(columns, scratch / "in.hdf5")
        ours, peer = (
            time_call(lambda p=path: gr.read(p)),
            time_call(lambda p=path: peers.bilby_read(str(p))),
        )
        yield Row("`gr.read`, bilby HDF5", size, ours, "bilby", peer)


def rows(scratch: Path) -> Iterator[Row]:
    python = time_command([sys.executable, "-c", "pass"])
    ours = time_command([sys.executable, "-c", "import gwradius"])
    yield Row("`import gwradius`", "", ours, "floor: Python starting", python)
    yield Row("`--help`", "", time_command([GWRADIUS, "--help"]), "floor: Python starting", python)
    for part in (_whole_command, _weak_signal, _calls, _formats, _catalogue, _metafile):
        yield from part(scratch)


if __name__ == "__main__":
    main(rows)
