"""Many files at once: no input is replaced, nothing stale is kept, and any path gets an answer."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest

import gwradius as gr


@pytest.fixture
def folder(tmp_path, monkeypatch, make_samples):
    """The current folder, with two different events whose names suggest an input and its output."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["bns.csv", "bns_radius.csv"]):
        pd.DataFrame(make_samples(seed=seed)).to_csv(name)
    Path("link.csv").symlink_to("bns_radius.csv")
    Path("sub").mkdir()
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "convert bns.csv bns_radius.csv",
        "convert bns.csv link.csv",
        "convert . -o sub/..",
        "convert bns.csv --table sub/../bns.csv -o sub",
        "convert bns.csv bns_radius.csv --table link.csv -o sub",
        "convert . --table bns.csv -o sub",
        "report bns.csv bns_radius.csv -o link.csv",
        "infer bns_radius.csv -o link.csv",
    ],
)
def test_no_input_is_replaced(run, folder, command):
    before = {path: path.read_bytes() for path in folder.glob("*.csv")}
    assert "is an input" in run(*command.split(), "--force", status=2).stderr
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "command",
    [
        "report bns.csv --sampling-prior own.csv -o own.csv",
        "report bns.csv --disk-models kruger2020,own.md -o own.md",
        "plot bns.csv --eos SLy4,own.svg -o own.svg",
        "plot bns.csv --style own.svg -o own.svg",
        "compare bns.csv --sampling-prior own.svg -o own.svg",
        "classify bns.csv --eos-prior sub --eos-weights own.csv:last -o own.csv",
        "classify bns.csv --eos-prior sub -o sub/1.csv",
        "classify bns.csv --sampling-prior own.csv --table own.csv",
        "tov SLy4 --relation own.csv -o own.csv",
        "train --eos-prior own.json -o own.json",
        "disk-fit bns.csv --model own.json -o own.json",
        "simulate made/truth/curve.csv -o made",
    ],
)
def test_nor_is_a_file_that_an_option_names(run, folder, command):
    names = ["own.csv", "own.md", "own.svg", "own.json", "sub/1.csv"]
    Path("made/truth").mkdir(parents=True)
    paths = list(map(Path, [*names, "made/truth/curve.csv", "made/truth/settings.json"]))
    for path in paths:
        path.write_text("mine")
    assert "is an input" in run(*command.split(), "--force", status=2).stderr
    assert {path.read_text() for path in paths} == {"mine"}


def test_an_earlier_output_is_known_by_its_record(run, folder):
    run("convert", "bns.csv", "--force")
    both = ["convert", "bns.csv", "bns_radius.csv", "--force"]
    assert "1 converted" in run(*both).stdout
    assert "is an input" in run(*both, "-o", "sub", "--table", "bns_radius.csv", status=2).stderr


def test_a_rerun_notices_a_changed_disk_model(run, folder):
    def rerun(slope, status=0):
        model = {"format": "gwradius-disk-refit", "version": 1, "form": "kruger2020", "ranges": {}}
        model["scatter"] = {"compactness": [0.13, 0.15, 0.17, 0.185, 0.2], "widths": [0.1] * 5}
        Path("model.json").write_text(json.dumps(model | {"coefficients": [slope, 1.48, 1.78]}))
        command = "convert bns.csv link.csv -o sub --disk-models model.json"
        return run(*command.split(), status=status).output

    assert "2 converted" in rerun(-8.1)
    assert "2 skipped" in rerun(-8.1)
    assert "not from this input with these options and models" in rerun(-8.2, status=2)


@pytest.mark.parametrize("stem", ["caf\udce9", "a" * 225, "\x1b[31m"])
@pytest.mark.parametrize("ending", [".csv", ".h5", ".parquet"])
def test_any_file_name_converts_and_is_skipped_later(run, samples, folder, stem, ending):
    gr.write(samples, f"sub/{stem}{ending}")
    for status in ("converted", "skipped"):
        printed = run("convert", "sub", "--json", "--table", "all.csv").stdout
        assert json.loads(printed)["analyses"][0]["status"] == status
    assert "\x1b" not in Path("all.csv").read_text()


@pytest.mark.parametrize("verb", ["convert", "inspect", "plot", "report", "infer", "tov"])
def test_a_name_that_is_too_long_gets_a_message(run, folder, verb):
    assert run(verb, "a" * 300 + ".csv", status=2).stderr.startswith("Error: ")


@contextmanager
def closed(path):
    """Nobody may enter a folder. Root ignores permissions, so it acts as another user."""
    user = os.geteuid()
    path.parent.chmod(0o777)
    path.chmod(0)
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)
        path.chmod(0o755)


@pytest.mark.parametrize(
    "arguments", ["sub", "sub/a.csv", "sub/a.csv sub/b.csv", "bns.csv -o sub/a.csv", ". -o sub/out"]
)
def test_a_folder_that_cannot_be_entered_gets_a_message(run, folder, arguments):
    run("convert", "bns.csv", "link.csv", "-o", "sub")  # Imports all that is needed.
    with closed(folder / "sub"):
        message = run("convert", *arguments.split(), status=2).stderr
    assert "sub" in message
    assert "Permission denied" in message


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no always-full device")
def test_a_full_standard_output_gets_a_message(example):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "gwradius", "inspect", example]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "Error: Cannot write to standard output: No space left on device.\n"
