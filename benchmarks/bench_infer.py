"""Common-EOS inference, beside the same calculation with LALSimulation and gaussian_kde."""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from harness import GWRADIUS, Row, Timing, main, time_call, time_command

import gwradius as gr
from gwradius import binary
from gwradius.inference.defaults import BANK_SIZE
from gwradius.inference.events.catalogue import each_event
from gwradius.io.eos_priors import load_eos_prior
from gwradius.io.eos_tables import eos_curve
from gwradius.record import Settings
from gwradius.tov.draws import draw_bank, solve_unit
from gwradius.tov.matter import DENSITIES

PEER_CURVES = 60
PEER = "LALSimulation and gaussian_kde"
BUILT_IN = "GW170817,GW190425,nicer,pulsars,chiral-eft,pqcd"


def peer_weights(samples, gammas):
    """Each spectral EOS's likelihood and R(1.4), by a reflected KDE in (q, Lambda 1, Lambda 2)."""
    import lal
    import lalsimulation as sim
    from scipy.stats import gaussian_kde

    heavy, light = samples["mass_1_source"], samples["mass_2_source"]
    kde = gaussian_kde([light / heavy, samples["lambda_1"], samples["lambda_2"]])
    ratio = 0.6 + 0.4 * (np.arange(20) + 0.5) / 20
    masses = np.array(binary.component_masses(np.median(binary.chirp_mass(heavy, light)), ratio))
    found = []
    for gamma in gammas:
        family = sim.CreateSimNeutronStarFamily(
            sim.SimNeutronStarEOS4ParameterSpectralDecomposition(*gamma)
        )
        radius, k2 = (
            np.array([[look_up(m * lal.MSUN_SI, family) for m in row] for row in masses])
            for look_up in (sim.SimNeutronStarRadius, sim.SimNeutronStarLoveNumberK2)
        )
        one, two = 2 / 3 * k2 * (radius / (masses * lal.MRSUN_SI)) ** 5
        images = [
            [q, a * one, b * two] for q in (ratio, 2 - ratio) for a in (1, -1) for b in (1, -1)
        ]
        size = sim.SimNeutronStarRadius(1.4 * lal.MSUN_SI, family) / 1000
        found.append((kde(np.hstack(images)).sum(), size))
    return np.transpose(found)


def per_curve(samples) -> Row:
    """Both solve and weight given equations of state on one core, and must agree on R(1.4)."""
    prior = load_eos_prior("spectral")
    accepted, found = draw_bank(prior, 5000, seed=1, min_max_mass=1.97).unit, {}

    def ours():
        (event,) = each_event(samples, Settings())
        found["bank"] = bank = solve_unit(prior, accepted)[0]
        found["weights"] = np.exp(event.likelihood.log_likelihood(bank.star_table))

    fast = time_call(ours, repeats=2)
    bank = found["bank"].select(slice(PEER_CURVES))
    values = prior.parameters(bank.unit)
    gammas = np.transpose([values[f"gamma_{k}"] for k in range(4)])
    slow = time_call(lambda: found.update(peer=peer_weights(samples, gammas)), repeats=1)
    mean = np.average(bank.radius_1p4, weights=found["weights"][:PEER_CURVES])
    theirs = np.average(found["peer"][1], weights=found["peer"][0])
    if abs(mean - theirs) > 0.1:
        raise RuntimeError(f"The mean R(1.4) is {mean:.2f} km, but the peer's is {theirs:.2f} km.")
    task = f"infer, solving included (mean R(1.4) {mean:.2f} km; peer {theirs:.2f} km)"
    ours, peer = Timing(fast.seconds / 5000), Timing(slow.seconds / PEER_CURVES)
    return Row(task, f"per curve, {len(samples['lambda_1'])} samples", ours, PEER, peer, "50x")


def write_tables(folder: Path, count: int) -> None:
    """Write tables of the metamodel, of about 230 rows each."""
    prior = load_eos_prior("metamodel")
    matter = prior.matter(draw_bank(prior, count, seed=1).unit)
    folder.mkdir()
    for number, columns in enumerate(zip(matter.energy_densities, matter.pressures, strict=True)):
        table = np.column_stack([DENSITIES, *columns])
        np.savetxt(folder / f"{number}.dat", table[np.isfinite(table).all(axis=1)], "%.7e")


def rows(scratch: Path) -> Iterator[Row]:
    truth = eos_curve("SLy4")
    event = gr.simulate(truth, 1, population="gaussian", snr=33, samples=8000)[0]
    samples, options = dict(event.columns), []
    path = scratch / "event.h5"
    gr.write(samples, path)
    if data := os.environ.get("GWRADIUS_TEST_DATA"):
        path = Path(data, "posteriors", "GW170817_GWTC-1.hdf5")
        options = ["--label", "lowSpin", "--redshift", "0.0099"]
        samples = gr.convert(gr.read(path, "lowSpin"), redshift=0.0099, disk=False)
        samples = {name: samples.ours(name) for name in samples.provenance["columns"]}
    yield per_curve(samples)

    def row(task, size, *arguments, target="", repeats=3):
        command = [GWRADIUS, "infer", *arguments, "-o", scratch / "result.h5", "--force"]
        return Row(task, size, time_command(command, repeats=repeats, budget=10), target=target)

    caches = {"GWRADIUS_CACHE": str(scratch / "cache"), "NUMBA_CACHE_DIR": str(scratch / "numba")}
    with patch.dict(os.environ, caches):
        size, event = f"1 event, {BANK_SIZE} curves", [path, *options]
        yield row("`infer`, first run after installing", size, *event, target="15 s", repeats=1)
        yield row("`infer`, cached bank", size, *event)
        yield Row("gr.infer, cached bank", size, time_call(lambda: gr.infer(samples)), target="1 s")

        files = [scratch / f"event_{index}.h5" for index in range(100)]
        for count, snr, target in ((10, 400, "5 s"), (100, (15, 300), "60 s")):
            mergers = gr.simulate(truth, count, snr=snr, samples=3000)
            for file, merger in zip(files, mergers, strict=False):
                gr.write(merger, file, force=True)
            yield row("`infer`", f"{count} events, SNR {snr}", *files[:count], target=target)

        pulsars = ["--pulsar", 1.937, 0.014, "--pulsar", 2.08, 0.07, "--min-max-mass", 0]
        metamodel = ["--eos-prior", "metamodel", "--with", "GW170817", *pulsars]
        task = "`infer`, metamodel, bank included"
        yield row(task, "GW170817, 2 pulsars", *metamodel, target="4 s", repeats=1)
        yield row("`infer --with` all built in", "9 constraints", "--with", BUILT_IN, target="10 s")
        kilonova = ["--with", "GW170817,pulsars", "--ejecta-mass", 0.05, 0.01]
        yield row("`infer` with a kilonova", "GW170817, 2 pulsars", *kilonova)
        yield row("`infer --stepwise`", "6 steps", "--with", BUILT_IN, "--stepwise", repeats=1)

        folder = scratch / "tables"
        write_tables(folder, 5000)
        own = ["--eos-prior", folder, "--eos-columns", "n,e,p", "--eos-units", "nuclear units"]
        own += ["--with", "GW170817", "--ranking", scratch / "ranking.csv"]
        yield row("`infer`, read, solved and ranked", "5000 tables", *own, target="15 s", repeats=1)


if __name__ == "__main__":
    main(rows)
