import json
import shlex
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import gwradius as gr
from gwradius._support.paths import DATA
from gwradius.io.eos_tables.sets import read_eos_set
from gwradius.radii.catalog import get_relation
from gwradius.radii.trained import read_trained
from gwradius.tov.bank import Bank
from gwradius.train import engines, training
from gwradius.train.scores import flexible_fit, score
from gwradius.train.tasks import radius_task
from gwradius.train.training import joined, split
from gwradius.vetting import vet

pytest.importorskip("pyoperon", reason="pyoperon has no wheel for this platform")

QUICK = ("--evaluations", 30_000, "--jobs", 1)


@pytest.fixture(scope="module", autouse=True)
def _calibration_curves_solved_once():
    solve = cache(training.calibration_families)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "calibration_families", lambda **_: solve())
        yield


@pytest.fixture
def train(run, tmp_path):
    def invoke(*arguments):
        result = run("train", *arguments, "-o", tmp_path / "mine.json", "--force", "--json")
        assert json.loads(result.stdout) == json.loads((tmp_path / "mine.json").read_text())
        return json.loads(result.stdout), tmp_path / "mine.json"

    return invoke


@pytest.fixture
def simulations(tmp_path):
    rng = np.random.default_rng(0)
    compactness, light = rng.uniform(0.13, 0.21, 80), rng.uniform(1.1, 1.5, 80)
    disk = np.maximum(0.75 - 4 * compactness, 0) * rng.normal(1, 0.1, 80)
    table = np.column_stack([light, light + 0.1, compactness, disk, np.arange(80) % 8])
    np.savetxt(tmp_path / "runs.dat", table, header="m_light m_heavy c_light m_disk eos")
    return tmp_path / "runs.dat"


def assert_an_edit_is_noticed(record, path, quantity):
    """Also without the checksum, as gwradius 0.1.0 wrote the file."""
    edited = {"formula": [*record["formula"][:-1], record["formula"][-1] + " * 1.01"]}
    for saved in (record, {key: record[key] for key in record if key != "calibrated_for"}):
        path.write_text(json.dumps(saved))
        read_trained(path, quantity=quantity)
        path.write_text(json.dumps(saved | edited))
        with pytest.raises(gr.GwradiusError, match="was edited"):
            read_trained(path, quantity=quantity)


def test_from_nothing_to_a_usable_relation(run, tmp_path, table_file):
    path = tmp_path / "mine.json"
    text = run("train", "--size", 120, *QUICK, "-o", path).stdout
    record, fit = json.loads(path.read_text()), get_relation(path)
    assert vet(fit).passed
    assert fit.function(1.4, 400.0) == pytest.approx(12.15, abs=0.25)
    assert [record["scores"][part]["curves"] for part in ("training", "validation")] == [90, 30]
    assert record["scores"]["validation"]["rms"] < 300
    assert "mixed/hybrid" in record["recipe"]["data"]["scatter_from"]
    assert all(line in text for line in record["formula"])
    assert all(fault in text for entry in record["front"] for fault in entry["faults"])
    run("convert", table_file, "--relation", path, "-o", tmp_path / "out.csv")
    post = gr.read(tmp_path / "out.csv")
    expected = fit.function(post["mass_1_source"], post["lambda_1"])
    np.testing.assert_allclose(post["radius_1_central"], expected)


def test_the_recorded_command_repeats_the_result(train, curves_file, monkeypatch):
    record, _ = train(curves_file, *QUICK, "--own-scatter", "--seed", 3)
    assert str(curves_file.parent) not in json.dumps(record)
    assert record["recipe"]["data"]["scatter_from"] == ["polytropes"]
    monkeypatch.chdir(curves_file.parent)
    assert train(*shlex.split(record["recipe"]["command"])[2:])[0] == record


def test_a_marked_bank_does_not_hide_the_curves_beside_it(mixed):
    marked = replace(mixed, split=np.resize(np.int8([1, 2]), len(mixed)))
    assert list(map(len, split(joined([marked, marked]), 0))) == [400, 400]
    assert list(map(len, split(joined([marked, mixed]), 0))) == [600, 200]


def test_the_paper_preset_fits_k2(train):
    record, path = train("--preset", "paper", "--size", 500, *QUICK, "--own-scatter")
    assert record["formula"][1].startswith("k2 = ")
    assert record["scores"]["validation"]["k2_mse"] < 5e-5
    assert vet(get_relation(path), within=get_relation(path).ranges).passed
    assert_an_edit_is_noticed(record, path, "radius")


def test_tuning_chooses_the_settings(train, curves_file):
    record, _ = train(curves_file, *QUICK, "--own-scatter", "--tune", "--trials", 3)
    tuned = record["recipe"]["tuned"]
    for name, (low, high) in engines.ENGINES["operon"].tunable.items():
        assert low <= tuned[name] <= high


def test_a_disk_formula_is_found_and_used(train, simulations, samples):
    record, path = train(simulations, "--quantity", "disk-mass", *QUICK)
    assert record["inputs"] == ["compactness_light"]
    assert record["scores"]["validation"]["mse"] < 5e-4
    assert len(record["recipe"]["data"]["held_out"]) == 2
    post = gr.convert(samples, disk_models=(str(path),))
    (column,) = (name for name in post.columns if name.startswith("disk_mass_mine"))
    assert 0 <= np.nanmin(post[column]) < np.nanmax(post[column]) < 0.5
    assert_an_edit_is_noticed(record, path, "disk_mass")


def test_stars_of_another_kind_do_not_get_the_usual_error_bars(run, curves_file, tmp_path):
    bank = read_eos_set(curves_file)
    np.savez(tmp_path / "odd", eos=bank.eos, m=bank.mass, r=0.89 * bank.radius, lam=bank.lambda_)
    arguments = ("train", tmp_path / "odd.npz", *QUICK, "-o", tmp_path / "odd.json")
    assert "--own-scatter" in run(*arguments, status=2).stderr
    assert not (tmp_path / "odd.json").exists()
    assert "only for stars like" in run(*arguments, "--own-scatter").stderr


def test_no_unsound_formula_is_written(run, curves_file, tmp_path, monkeypatch):
    unbounded = ("/", 4.0, ("^", ("log", "z"), 0.2))  # Fits the stars, but is infinite at z = 1.
    engine = replace(engines.ENGINES["operon"], run=lambda *_: [unbounded])
    monkeypatch.setitem(engines.ENGINES, "operon", engine)
    result = run("train", curves_file, "-o", tmp_path / "x.json", status=2)
    assert "No formula passed vetting" in result.stderr
    assert "is not finite" in result.stderr
    assert not (tmp_path / "x.json").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--quantity", "disk-mass"], "one table"),
        (["a.csv", "--quantity", "disk-mass", "--preset", "paper"], "--preset is for radii"),
        (["a.csv", "--size", 10], "--size is for drawing"),
        (["--trials", 3], "needs --tune"),
        (["missing.npz"], "Cannot read"),
        (["--eos-prior", "nonsense"], "nonsense"),
    ],
)
def test_bad_requests_are_refused(run, tmp_path, arguments, message):
    assert message in run("train", *arguments, "-o", tmp_path / "x.json", status=2).stderr


def test_too_little_data_is_refused(run, curves_file, simulations, tmp_path):
    (tmp_path / "few.dat").write_text("".join(curves_file.read_text().splitlines(True)[:101]))
    output = ("-o", tmp_path / "x.json")
    assert "on 2 curves" in run("train", tmp_path / "few.dat", *output, status=2).stderr
    simulations.write_text(simulations.read_text().replace("eos", "other"))
    result = run("train", simulations, "--quantity", "disk-mass", *output, status=2)
    assert "column eos" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "package"),
    [([], "pyoperon"), (["--engine", "pysr"], "pysr"), (["--tune"], "optuna")],
)
def test_a_missing_library_gets_the_install_command(run, monkeypatch, tmp_path, arguments, package):
    monkeypatch.setattr(engines, "find_spec", lambda name: None if name == package else True)
    text = run("train", *arguments, "-o", tmp_path / "x.json", status=2).stderr
    assert package in text
    assert 'pip install ".[train]"' in text


def test_the_preset_gives_pysr_the_papers_settings(mixed):
    found = engines.pysr_arguments(radius_task(mixed, paper=True), engines.Search(seed=1))
    assert found["binary_operators"] == ["+", "-", "*", "/", "^"]
    assert found["constraints"] == {"^": (-1, 1)}
    keys = ("niterations", "populations", "population_size", "batch_size", "maxdepth", "parsimony")
    assert [found[key] for key in keys] == [100, 150, 64, 4096, 7, 1e-5]


def test_gwradius1_is_near_the_least_possible_error(mixed):
    # The spline is scored on the curves that it was fitted to, which only favours it.
    ours, floor = (
        score(f, mixed) for f in (get_relation("gwradius1").function, flexible_fit(mixed))
    )
    assert ours.mean_abs <= 1.1 * floor.mean_abs
    assert ours.rms <= 1.1 * floor.rms


def test_gwradius1_beats_the_default_on_curves_it_never_saw(real_families):
    unseen = Bank.concatenate([real_families["capano2020_nsat"], real_families["lal_named"]])
    ours, papers = (score(get_relation(n).function, unseen) for n in ("gwradius1", "bejger2025"))
    assert ours.mean_abs < papers.mean_abs


@pytest.mark.slow
def test_operon_matches_the_paper_on_the_authors_held_out_curves(train, data):
    path = data / "eos" / "curves" / "bejger2025_validation.dat"
    record, relation = train(path)
    _, held = split(read_eos_set(path), record["recipe"]["seed"])
    ours, papers = (score(get_relation(r).function, held) for r in (relation, "bejger2025"))
    assert ours.k2_mse <= papers.k2_mse


@pytest.mark.slow
def test_its_recorded_command_rebuilds_gwradius1(train):
    shipped = json.loads((DATA / "gwradius1.json").read_text())
    record, path = train(*shlex.split(shipped["recipe"]["command"])[2:])
    assert record["recipe"]["data"] == shipped["recipe"]["data"]
    # Another processor rounds differently, and may lead the search to another, equal formula.
    mass, tidal = np.array([1.0, 1.4, 2.0]), np.array([3000, 400, 20])
    found, expected = (get_relation(r).function(mass, tidal) for r in (path, "gwradius1"))
    np.testing.assert_allclose(found, expected, atol=0.05)
