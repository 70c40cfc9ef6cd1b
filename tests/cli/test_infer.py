import json
import subprocess
import sys

import numpy as np
import pytest

import gwradius as gr
from gwradius.cli import cli
from gwradius.io.bank import write_bank
from gwradius.io.eos_priors import load_eos_prior
from gwradius.tov.draws import draw_bank


def event(seed, chirp_scale=1.0):
    rng = np.random.default_rng(seed)
    heavy = rng.uniform(1.4, 1.55, 800)
    tides = np.abs(rng.normal(0, 900, (2, 800)))
    masses = {"mass_1": heavy * chirp_scale, "mass_2": 1.9 / heavy * chirp_scale}
    return masses | {"lambda_1": tides[0], "lambda_2": tides[1]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A bank, a file of one event, and a file of two."""
    folder = tmp_path_factory.mktemp("infer")
    write_bank(draw_bank(load_eos_prior("polytrope"), 2000, seed=1), folder / "bank.h5")
    gr.write(event(1), folder / "one.csv")
    pair = [
        gr.Posterior(event(seed, scale), label)
        for seed, scale, label in ((2, 1.0, "near"), (3, 1.2, "far"))
    ]
    gr.write(pair, folder / "two.h5")
    return folder


@pytest.fixture
def infer(run, folder, monkeypatch):
    monkeypatch.chdir(folder)
    return lambda line, *more, **options: run(
        "infer", "--eos-prior", "bank.h5", "--samples", 500, *line.split(), *more, **options
    )


def test_prints_the_prior_beside_the_posterior(infer):
    text = infer("one.csv --redshift 0.01 --pulsar 2.08 0.07").stdout
    for part in (
        "Effective size",
        "bits",
        "prior",
        "radius_1p4",
        "SLy4",
        "2.08 +- 0.07",
        "stores no prior",
    ):
        assert part in text


@pytest.mark.parametrize("ending", [".h5", ".json", ".csv"])
@pytest.mark.parametrize("line", ["one.csv", "two.h5 --label near --label far"])
def test_a_saved_result_reads_back_whole(infer, tmp_path, ending, line):
    path = tmp_path / f"result{ending}"
    printed = json.loads(infer(f"{line} --redshift 0.01 --json -o", path).stdout)
    saved = gr.read_all(path)
    assert {post.label for post in saved} == {entry["label"] for entry in printed["events"]}
    for post in saved:
        assert post.provenance["inference"]["effective_size"] == printed["effective_size"]
        median = printed["radius_1p4"]["posterior"]["median"]
        assert gr.summarize(post).intervals["radius_1p4"].median == pytest.approx(median)
        assert "Information gained" in str(gr.summarize(post))


def test_each_event_has_its_own_label_and_redshift(infer):
    line = "one.csv two.h5 --label first --label far --redshift 0 --redshift 0.2 --json"
    events = json.loads(infer(line).stdout)["events"]
    assert [entry["label"] for entry in events] == ["first", "far"]
    for entry in events:
        assert 1.4 < entry["mass_1_source"]["posterior"]["median"] < 1.55


def test_xray_samples_and_named_tables(infer, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "pulsar.npz"
    np.savez(path, mass=rng.normal(1.4, 0.1, 2000), radius=rng.normal(12, 0.5, 2000))
    found = json.loads(infer("one.csv --redshift 0 --eos apr --eos nl3 --json --xray", path).stdout)
    assert found["xray"] == ["pulsar"]
    assert [entry["upper_limit"] for entry in found["bayes_factors"]] == [False, True]


def test_the_figure_and_the_other_verbs(infer, run, tmp_path):
    result = tmp_path / "result.h5"
    infer("one.csv --redshift 0 -o", result, "--figure", tmp_path / "band.svg")
    assert "<svg" in (tmp_path / "band.svg").read_text()
    run("plot", result, "-o", tmp_path / "plot.svg")
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    assert "radius_1" in run("compare", result, "-o", tmp_path / "compare.svg").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("one.csv", "--redshift"),
        ("two.h5 --redshift 0", "pick its analysis with --label"),
        ("one.csv two.h5 --label a --label b --label c", "2 files but 3 labels"),
        ("one.csv one.csv --redshift 0", "counted twice"),
        ("one.csv --redshift 0,01", "--redshift is '0,01'"),
        ("one.csv --redshift 0 --flat-radius-prior", "No such option"),
        ("one.csv --redshift 0 --min-max-mass 3", "Lower --min-max-mass"),
        ("one.csv --redshift 0 -o bank.h5 --force", "is an input"),
        ("one.csv --redshift 0 -o two.h5", "--force"),
        ("one.csv --redshift 0 -o result.xyz", "picks the format"),
        ("missing.h5", "missing.h5"),
        ("--with GW17081", "Did you mean GW170817"),
        ("--with pulsars --label one", "there is none"),
        ("--with pulsars --max-mass-below 2.2 0", "--max-mass-below takes"),
        ("--with pulsars --xray-columns mass,radius", "0 X-ray pulsars"),
        ("--with pulsars --export-eos .", "holds an input"),
        ("--with pulsars --eos-prior hybrid --ranking r.csv", "your own equations"),
        ("--with pulsars --eos-prior hybrid --eos-weights one.csv", "is the family hybrid"),
    ],
)
def test_what_the_user_must_fix(infer, line, message):
    assert message in infer(line, status=2).stderr


def test_help_loads_nothing_heavy():
    code = "import sys, gwradius.cli.infer; print({'numpy', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_each_file_has_its_own_columns(infer, tmp_path):
    np.save(tmp_path / "bare.npy", np.column_stack(list(event(4, 1.1).values())))
    line = "--redshift 0.01 --json --columns - --columns mass_1,mass_2,lambda_1,lambda_2 one.csv"
    events = json.loads(infer(line, tmp_path / "bare.npy").stdout)["events"]
    light, heavy = (each["mass_1_source"]["posterior"]["median"] for each in events)
    assert heavy / light == pytest.approx(1.1, abs=0.02)


@pytest.mark.parametrize(
    ("verb", "name"), [("infer", "named_eos"), ("plot", "eos"), ("validate", "eos")]
)
def test_every_verb_takes_several_equations_of_state_alike(verb, name):
    words = ["FILE", "--eos", "SLy4, APR", "--eos", "NL3"]
    parsed = cli.get_command(None, verb).make_context(verb, words)
    assert parsed.params[name] == ["SLy4", "APR", "NL3"]


def test_no_event_is_needed_by_any_verb(infer, run, tmp_path):
    result = tmp_path / "result.csv"
    more = "--figure", tmp_path / "bands.svg", "--export-eos", tmp_path / "release"
    text = infer("--with pulsars,chiral-eft --with J0030 --stepwise -o", result, *more).stdout
    assert "+ chiral-eft" in text
    assert "result.csv.eos.h5" in text
    assert (tmp_path / "release" / "tables" / "1.dat").exists()
    run("plot", result, "--sound-speed", "-o", tmp_path / "sound.svg")
    run("plot", result, "--corner", "-o", tmp_path / "corner.svg")
    assert "had no event" in run("plot", result, status=2).stderr
    run("report", result, "-o", tmp_path / "page.html")
    assert "@article{Koehn2025" in (tmp_path / "page.html").read_text()


def test_a_folder_of_bare_curves_with_weights_and_a_bare_xray_file(run, tmp_path):
    (tmp_path / "set").mkdir()
    for number, name in enumerate(["NL3", "SLy4", "BSk21"], 9):
        curve = gr.eos_curve(name)
        stars = np.column_stack([curve.radius, curve.mass, curve.lambda_])
        np.savetxt(tmp_path / "set" / f"{number}.dat", stars)
    (tmp_path / "weights.txt").write_text("1\n1\n0\n")
    np.savetxt(tmp_path / "x.txt", np.random.default_rng(0).normal([12.4, 1.4], 0.3, (900, 2)))
    run(
        *("infer", "--eos-prior", tmp_path / "set", "--eos-columns", "radius,mass,lambda"),
        *("--eos-weights", tmp_path / "weights.txt", "--eos", tmp_path / "set" / "11.dat"),
        *("--xray", tmp_path / "x.txt", "--xray-columns", "radius,mass"),
        *("--ranking", tmp_path / "ranking.csv"),
    )
    table = np.genfromtxt(tmp_path / "ranking.csv", delimiter=",", names=True)
    assert table["eos"].tolist() == [10, 9, 11]
    assert table["probability"][2] == 0 < table["ln_bayes_factor"][2]


def test_a_kilonova_is_a_gaussian_a_limit_or_a_file(infer, tmp_path):
    fit = tmp_path / "z=0.01.csv"
    np.savetxt(
        fit, np.random.default_rng(0).normal(-1.3, 0.05, 500), header="log10_mej", comments=""
    )
    found = infer("--disk-mass above 0.04 0.01 one.csv --redshift 0.01 --json --ejecta-mass", fit)
    note = " ".join(json.loads(found.stdout)["notes"])
    assert "disk mass above 0.04 +- 0.01 Msun and ejecta mass from samples around 0.05" in note

    line = "two.h5 --label near --label far --source-frame --ejecta-mass"
    assert "as in --ejecta-mass near=0.05 0.01" in infer(f"{line} 0.05 0.01", status=2).stderr
    assert "once for an event" in infer(f"{line} 0.05 0.01 --ejecta-mass 0.1 0.1", status=2).stderr
    found = infer(f"{line}=near=0.05 0.01 --ejecta-mass far=below 0.03 0.01 --json")
    near, far = (
        each["total_ejecta_mass"]["posterior"] for each in json.loads(found.stdout)["events"]
    )
    assert far["median"] < 0.03 < near["median"]


@pytest.mark.parametrize(
    ("option", "given", "output"),
    [
        ("--disk-models", "lund2025,{}/m.json", "m.json"),
        ("--ejecta-mass", "GW170817={}/m.csv", "m.csv"),
        ("--eos-weights", "{}/m.csv:2", "m.csv"),
        ("--xray", "{}/m.csv", "m.csv"),
        ("--eos-prior", "{}", "m.csv"),
        ("--eos-prior", "{}/m.csv.eos.h5", "m.csv"),
        ("--eos-prior", "{}/m.csv", "m.csv.eos.h5"),
    ],
)
def test_force_never_replaces_an_input(run, tmp_path, option, given, output):
    for name in ("m.json", "m.csv", "m.csv.eos.h5"):
        (tmp_path / name).write_text("mine")
    arguments = [option, given.format(tmp_path), "-o", tmp_path / output, "--force"]
    assert "is an input" in run("infer", "--with", "GW170817", *arguments, status=2).stderr


def test_names_reach_the_kilonova_the_table_and_the_band(infer, run, tmp_path):
    saved, star = tmp_path / "named.h5", tmp_path / "star.txt"
    line = "two.h5 --label near --label far --source-frame --name A --name B"
    infer(f"{line} --ejecta-mass B=0.03 0.01 -o", saved)
    assert [post.label for post in gr.read_all(saved)] == ["A", "B"]
    run("report", saved, "-o", tmp_path / "table.csv")
    assert "total_ejecta_mass" in (tmp_path / "table.csv").read_text()
    np.savetxt(star, np.random.default_rng(0).normal([12, 1.4], 0.1, (500, 2)))
    run("plot", saved, "--band", "--xray", star, "--xray-columns", "radius,mass")


def test_force_replaces_a_release_and_a_ranking_unless_they_are_read(run, tmp_path):
    write_bank(draw_bank(load_eos_prior("polytrope"), 20, seed=1), tmp_path / "few.h5")
    outputs = ["--export-eos", tmp_path / "eos", "--ranking", tmp_path / "ranks.csv", "--force"]
    for prior, status in (("few.h5", 0), ("few.h5", 0), ("eos", 2), ("eos/tables", 2)):
        run("infer", "--eos-prior", tmp_path / prior, "--samples", 200, *outputs, status=status)


@pytest.fixture(scope="module")
def catalogue(folder):
    gr.simulate("SLy4", 12, samples=300).write(folder / "catalogue", jobs=1)
    return "catalogue --population flat:low=1.1,high=2,pairing=0 --no-disk"


def test_a_folder_gives_a_short_summary_a_table_and_a_figure(infer, run, catalogue, tmp_path):
    (tmp_path / "options.txt").write_text("file label\nevent_000002.npz second\n")
    printed = infer(
        catalogue,
        *("--selection", "catalogue/truth/injections.hdf5"),
        *("--event-options", tmp_path / "options.txt", "--table", tmp_path / "events.csv"),
        *("--figure", tmp_path / "bands.png", "-o", tmp_path / "result.h5"),
    ).stdout
    assert "found injections" in printed
    assert len(printed.splitlines()) < 70
    rows = (tmp_path / "events.csv").read_text().splitlines()
    assert len(rows) == 13
    assert rows[2].startswith("second,")
    run("plot", tmp_path / "result.h5", "--population", "-o", tmp_path / "masses.png")
    assert all((tmp_path / name).stat().st_size for name in ("bands.png", "masses.png"))


def test_a_folders_event_is_never_replaced_or_counted_twice(infer, catalogue):
    event = "catalogue/event_000001.npz"
    assert "input" in infer(catalogue, "-o", event, "--force", status=2).stderr
    assert "twice" in infer(catalogue, event, status=2).stderr
