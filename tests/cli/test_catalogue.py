import json
import subprocess
import sys
import time

import h5py
import pandas as pd
import pytest

import gwradius as gr


@pytest.fixture
def make_catalogue(tmp_path, make_samples):
    def make(count):
        (folder := tmp_path / "events").mkdir()
        for index in range(count):
            gr.write(gr.Posterior(make_samples(seed=index)), folder / f"event_{index:03}.hdf5")
        return folder

    return make


@pytest.fixture
def catalogue(make_catalogue):
    return make_catalogue(5)


def statuses(result):
    return [analysis["status"] for analysis in json.loads(result.stdout)["analyses"]]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_one_bad_file_shows_but_stops_nothing(run, catalogue, tmp_path):
    (catalogue / "event_002.hdf5").write_bytes((catalogue / "event_002.hdf5").read_bytes()[:999])
    (catalogue / "corner.png").touch()
    result = run("convert", catalogue, "--table", tmp_path / "all.csv", status=2)
    assert "4 converted, 0 skipped as done, 1 failed" in result.stdout
    assert "event_002.hdf5 is truncated" in result.stderr
    assert "corner.png" in result.stderr
    table = pd.read_csv(tmp_path / "all.csv")
    assert list(table["status"]) == ["converted", "converted", "failed", "converted", "converted"]
    expected = gr.summarize(gr.read(catalogue / "event_004.hdf5")).intervals["radius_common"]
    assert table["radius_common_median"][4] == pytest.approx(expected.median)


def test_a_rerun_skips_what_is_done_and_nothing_else(run, catalogue, make_samples):
    first = run("convert", catalogue, "--json")
    (catalogue / "event_001_radius.hdf5").unlink()
    second = run("convert", *catalogue.iterdir(), "--json")
    assert statuses(second) == ["skipped", "converted", "skipped", "skipped", "skipped"]
    assert second.stdout.replace("skipped", "converted") == first.stdout

    before = contents(catalogue)
    assert "--force" in run("convert", catalogue, "--seed", 1, status=2).stderr
    assert contents(catalogue) == before

    gr.write(gr.Posterior(make_samples(seed=99)), catalogue / "event_000.hdf5", force=True)
    assert statuses(run("convert", catalogue, "--json", status=2)) == ["skipped"] * 4
    assert statuses(run("convert", catalogue, "--json", "--force")) == ["converted"] * 5


def test_a_like_named_file_is_not_taken_for_one_that_is_done(run, make_samples, tmp_path):
    for seed, name in enumerate("ab"):
        (tmp_path / name).mkdir()
        gr.write(gr.Posterior(make_samples(seed=seed)), tmp_path / name / "event.hdf5")
    run("convert", tmp_path / "a", "-o", tmp_path / "radii")
    assert "--force" in run("convert", tmp_path / "b", "-o", tmp_path / "radii", status=2).stderr


def test_a_rerun_replaces_its_own_table_and_no_other(run, catalogue, tmp_path):
    for _ in range(2):
        run("convert", catalogue, "--table", tmp_path / "all.csv")
    assert set(pd.read_csv(tmp_path / "all.csv")["status"]) == {"skipped"}
    some = sorted(catalogue.glob("event_00?.hdf5"))[:2]
    assert "--table" in run("convert", *some, "--table", tmp_path / "all.csv", status=2).stderr


def test_order_and_workers_do_not_matter(run, catalogue, tmp_path):
    files = sorted(catalogue.iterdir())
    one = run("convert", *files, "-o", tmp_path / "one", "--jobs", 1)
    two = run("convert", *reversed(files), "-o", tmp_path / "two", "--jobs", 2)
    run("convert", files[3], "-o", tmp_path / "alone.hdf5")
    assert one.stdout == two.stdout
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    assert (tmp_path / "alone.hdf5").read_bytes() == contents(tmp_path / "one")[
        "event_003_radius.hdf5"
    ]


def test_outputs_may_not_collide(run, catalogue, tmp_path):
    twin = tmp_path / "event_000.hdf5"
    twin.write_bytes((catalogue / twin.name).read_bytes())
    assert "both become" in run("convert", catalogue, twin, "-o", tmp_path / "o", status=2).stderr
    assert "folder" in run("convert", catalogue, "-o", tmp_path / "o.csv", status=2).stderr


@pytest.fixture
def cluster():
    """A scheduler with two worker processes on loopback, and no nanny to replace a dead one."""
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with LocalCluster(n_workers=0, **options) as local, Client(local) as client:
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        worker += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(worker, cwd="/", stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
        finally:
            for process in workers:
                process.kill()
                process.wait()


def run_killing_a_worker(cluster, folder, *arguments):
    client, workers = cluster
    command = [sys.executable, "-m", "gwradius", *arguments]
    command += ["--scheduler", client.scheduler.address]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)
    scheduler = client.cluster.scheduler
    # Tasks beyond the first six are sent only once earlier ones have come back.
    while process.poll() is None and not (
        scheduler.n_tasks > 6 and all(client.processing().values())
    ):
        time.sleep(0.01)
    assert process.poll() is None, "the run ended before both workers were busy"
    workers[0].kill()
    printed = process.communicate(timeout=240)[0]
    assert process.returncode == 0
    return printed


def test_a_cluster_converts_the_same_with_a_worker_killed(run, cluster, make_catalogue, tmp_path):
    folder = make_catalogue(30)
    run("convert", folder, "-o", tmp_path / "local", "--jobs", 1)
    printed = run_killing_a_worker(cluster, tmp_path, "convert", "events", "-o", "remote")
    assert "0 failed" in printed
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")


@pytest.mark.slow
def test_a_cluster_fits_the_same_events_with_a_worker_killed(run, cluster, tmp_path, monkeypatch):
    gr.simulate("SLy4", 60, samples=200).write(tmp_path / "events", jobs=1)
    run("dataset", "--eos-prior", "polytrope", "--size", 100, "-o", tmp_path / "bank.h5")
    arguments = ["infer", "events", "--eos-prior", "bank.h5", "--samples", "200", "--no-disk"]
    arguments += ["--population", "flat:low=1.1,high=2,pairing=0", "--table"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GWRADIUS_CACHE", str(tmp_path / "first"))
    run_killing_a_worker(cluster, tmp_path, *arguments, "remote.csv")
    monkeypatch.setenv("GWRADIUS_CACHE", str(tmp_path / "second"))
    run(*arguments, "local.csv", "--jobs", 1)
    assert len(pd.read_csv("remote.csv")) == 60
    pd.testing.assert_frame_equal(pd.read_csv("remote.csv"), pd.read_csv("local.csv"))


@pytest.mark.slow
def test_a_cluster_builds_the_same_bank_with_a_worker_killed(run, cluster, tmp_path):
    arguments = ["dataset", "--eos-prior", "polytrope", "--size", "20000", "-o"]
    run(*arguments, tmp_path / "local.h5", "--jobs", 1)
    run_killing_a_worker(cluster, tmp_path, *arguments, "remote.h5")
    with h5py.File(tmp_path / "local.h5") as local, h5py.File(tmp_path / "remote.h5") as remote:
        names = []
        local.visit(names.append)
        arrays = [name for name in names if isinstance(local[name], h5py.Dataset)]
        assert arrays
        for name in arrays:
            pd.testing.assert_frame_equal(
                pd.DataFrame(local[name][:]), pd.DataFrame(remote[name][:])
            )
