import json
import subprocess
import sys

import pytest

import gwradius as gr
from gwradius.cli import VERBS

HEAVY = "astropy bilby lal matplotlib numba pandas pyarrow rich scipy"


def loaded(*arguments):
    """The packages that a command imports."""
    script = (
        "import atexit, sys; from gwradius.cli import main; "
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_the_example_recovers_its_radius(run, example, tmp_path):
    result = run("convert", example, "-o", tmp_path / "out.hdf5", "--json")
    (analysis,) = json.loads(result.stdout)["analyses"]
    common, one = (analysis["quantities"][name] for name in ("radius_common", "radius_1"))
    assert common["low"] < 12 < common["high"] < common["low"] + 1.2
    assert one["high"] - one["low"] > 3
    record = analysis["provenance"]
    assert (record["version"], record["seed"]) == (gr.__version__, 170817)


def test_the_command_prints_the_summary_of_the_api(run, table_file):
    for interval in ("equal-tailed", "hdi"):
        printed = run("convert", table_file, "--force", "--interval", interval).stdout
        assert str(gr.summarize(gr.read(table_file), interval=interval)) in printed
    assert "Quote radius_common" in printed


def test_an_analysis_without_tides_does_not_stop_the_others(run, samples, tmp_path):
    holes = gr.Posterior({k: v for k, v in samples.items() if "lambda" not in k}, "holes")
    gr.write([holes, gr.Posterior(samples, "binary")], tmp_path / "a.h5")
    assert "(holes) has no tides" in run("convert", tmp_path / "a.h5").stderr
    assert ["radius_1" in post for post in gr.read_all(tmp_path / "a_radius.h5")] == [False, True]
    assert (
        "no tides"
        in run("convert", tmp_path / "a.h5", "--label", "holes", "--force", status=2).stderr
    )


def test_a_label_cannot_drive_the_terminal(run, samples, tmp_path):
    gr.write(gr.Posterior(samples, "a\x1b]0;b\x07"), tmp_path / "a.json")
    assert "a\\x1b]0;b\\x07" in run("convert", tmp_path / "a.json").stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--relation", "nobody2020"], "bejger2025"),
        (["--label", "other"], "event"),
        (["--cosmology", "Planck99", "--redshift", "0.01"], "Planck18"),
        (["--columns", "nothing=lambda_1"], "nothing"),
        (["--columns", "theta_jn=radius"], "lambda_tilde"),
        (["--redshift", "0.01", "--source-frame"], "only one"),
        (["-o", "out.xlsx"], ".parquet"),
        (["-o", "nowhere/out.csv"], "does not exist"),
    ],
)
def test_a_wrong_option_says_what_would_be_right(run, table_file, options, words):
    assert words in run("convert", table_file, *options, status=2).stderr


def test_inspect_shows_what_is_taken_and_what_is_missing(run, tmp_path):
    (tmp_path / "a.csv").write_text("mc,q,lambdat,w8\n1.2,0.9,400,1\n")
    printed = run("inspect", tmp_path / "a.csv").stdout
    assert "text table" in printed
    assert "Missing: Source-frame masses are needed" in printed
    options = ["--redshift", 0.01, "--columns", "w8=weights", "--json"]
    (found,) = json.loads(run("inspect", tmp_path / "a.csv", *options).stdout)["analyses"]
    assert found["used"] == {
        "chirp_mass": "mc",
        "mass_ratio": "q",
        "lambda_tilde": "lambdat",
        "weights": "w8",
    }
    assert (found["frame"], found["missing"]) == ("--redshift 0.01", [])


def test_converting_hdf5_loads_only_numpy_and_h5py(example, tmp_path):
    assert not loaded("convert", example, "-o", tmp_path / "out.hdf5") & set(HEAVY.split())


@pytest.mark.parametrize("verb", [[], *([verb] for verb in VERBS)], ids=str)
def test_help_loads_nothing_heavy(verb):
    assert not loaded(*verb, "--help") & {*HEAVY.split(), "numpy", "h5py"}
