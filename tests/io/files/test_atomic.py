import os
import resource
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

import gwradius as gr
from gwradius.io.files.atomic import atomic_output

COMMAND = [sys.executable, "-m", "gwradius", "convert"]


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def test_no_file_is_replaced_without_force(run, table_file, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("precious")
    assert "--force" in run("convert", table_file, "-o", output, status=2).stderr
    assert output.read_text() == "precious"
    run("convert", table_file, "-o", output, "--force")
    assert "radius_1" in output.read_text()


def test_the_input_is_not_replaced_even_with_force(run, table_file, tmp_path):
    before = table_file.read_bytes()
    (tmp_path / "alias.dat").symlink_to(table_file)
    for output in (table_file, tmp_path / "alias.dat"):
        assert "is an input" in run("convert", table_file, "-o", output, "--force", status=2).stderr
    with pytest.raises(gr.GwradiusError, match="is an input"):
        gr.write(gr.convert(gr.read(table_file)), table_file, force=True)
    assert table_file.read_bytes() == before


def test_the_slower_of_two_runs_does_not_replace_the_faster(tmp_path):
    def race():
        with atomic_output(tmp_path / "out") as slower:
            slower.write_text("slower")
            with atomic_output(tmp_path / "out") as faster:
                faster.write_text("faster")

    with pytest.raises(gr.GwradiusError, match="exists"):
        race()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["faster"]


@pytest.fixture(scope="module")
def large(tmp_path_factory, make_samples):
    """Inputs whose outputs take a moment to write."""
    folder = tmp_path_factory.mktemp("large")
    post = gr.Posterior(make_samples(100_000))
    gr.write(post, folder / "bilby.h5")
    gr.write([post, replace(post, label="other")], folder / "metafile.h5")
    return folder


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("metafile.h5", ".h5"),
        *(("bilby.h5", e) for e in (".h5", ".nc", ".csv", ".npz", ".npy", ".parquet")),
    ],
)
def test_a_full_disk_leaves_the_old_output(large, tmp_path, name, ending):
    space = (large / name).stat().st_size + 100_000  # Enough for a copy, but not for more.

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (space, space))

    output = tmp_path / f"out{ending}"
    output.write_text("old")
    arguments = [large / name, "-o", output, "--force"]
    done = subprocess.run([*COMMAND, *arguments], preexec_fn=limit, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "Cannot write" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_kill_leaves_no_output(large, tmp_path, sent):
    process = subprocess.Popen(
        [*COMMAND, large / "metafile.h5", "-o", tmp_path / "out.csv.gz"],
        # A test run in the background of a shell would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(tmp_path.iterdir()) and process.poll() is None:
        time.sleep(0.001)
    process.send_signal(sent)
    assert process.wait() != 0
    assert visible(tmp_path) == []
    assert sent == signal.SIGKILL or not list(tmp_path.iterdir())


def test_a_read_only_folder_gets_a_message(run, table_file, tmp_path):
    folder = "/proc" if os.geteuid() == 0 else tmp_path  # Root ignores permissions.
    tmp_path.chmod(0o555)
    try:
        result = run("convert", table_file, "-o", f"{folder}/out.dat", status=2)
    finally:
        tmp_path.chmod(0o755)
    assert "Cannot write" in result.stderr


def test_changes_made_in_python_reach_the_output(table_file, tmp_path):
    post = gr.read(table_file)
    gr.write(
        replace(post, columns={**post.columns, "theta_jn": post["mass_1"]}), tmp_path / "a.dat"
    )
    np.testing.assert_array_equal(gr.read(tmp_path / "a.dat")["theta_jn"], post["mass_1"])
    gr.write(replace(post, columns={k: v[:7] for k, v in post.columns.items()}), tmp_path / "b.dat")
    assert len(gr.read(tmp_path / "b.dat")) == 7


def test_samples_are_saved_even_if_their_file_is_gone(table_file, tmp_path):
    post = gr.convert(gr.read(table_file))
    table_file.unlink()
    with pytest.warns(gr.GwradiusWarning, match="has changed"):
        gr.write(post, tmp_path / "out.dat")
    assert set(gr.read(tmp_path / "out.dat").columns) == set(post.columns)
