import shutil

import pytest

import gwradius as gr


def test_the_default_is_a_pdf_beside_the_input(run, example, tmp_path):
    copy = shutil.copy(example, tmp_path / "run.hdf5")
    run("plot", copy)
    assert (tmp_path / "run_mass_radius.pdf").read_bytes().startswith(b"%PDF")
    assert "--force" in run("plot", copy, status=2).output


def test_raw_and_converted_files_give_the_same_figure(run, example, tmp_path):
    run("convert", example, "--relation", "yagi2017", "-o", tmp_path / "radii.hdf5")
    run("plot", example, "--relation", "yagi2017", "-o", tmp_path / "raw.svg")
    run("plot", tmp_path / "radii.hdf5", "-o", tmp_path / "converted.svg")
    assert (tmp_path / "raw.svg").read_bytes() == (tmp_path / "converted.svg").read_bytes()


@pytest.mark.parametrize(
    ("options", "texts"),
    [
        (["--corner", "--parameters", "radius_1, chirp_mass"], ["$R_1$ [km]", "Injected"]),
        (["--disk"], ["ensemble", "lund2025"]),
        (["--eos", "APR,NL3", "--legend", "mine", "--legend", "theirs"], ["APR", "NL3", "theirs"]),
    ],
)
def test_each_figure_takes_several_files(run, example, tmp_path, options, texts):
    run("plot", example, example, *options, "-o", tmp_path / "figure.svg")
    page = (tmp_path / "figure.svg").read_text()
    assert [text for text in texts if f"<!-- {text} -->" not in page] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--corner", "--disk"], "two figures"),
        (["--corner", "--eos", "APR"], "does not apply to the corner"),
        (["--band"], "gwradius infer"),
        (["--eos", "nonesuch"], "nonesuch"),
        (["--xray", "nonesuch.txt"], "Cannot read"),
    ],
)
def test_mistakes_are_named_and_write_nothing(run, example, tmp_path, options, message):
    assert message in run("plot", example, *options, "-o", tmp_path / "a.png", status=2).output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_common_eos_result_in_every_verb(run, example, tmp_path):
    result = tmp_path / "result.hdf5"
    gr.write(gr.infer(gr.read(example), bank_size=2000, named_eos=()), result)
    for options, text in [([], "Prior, 90%"), (["--band"], "Median"), (["--disk"], "ensemble")]:
        run("plot", result, *options, "-o", tmp_path / "figure.svg", "--force")
        assert text in (tmp_path / "figure.svg").read_text()
    other = gr.infer(gr.read(example), bank_size=2000, named_eos=(), min_max_mass=2.1)
    gr.write(other, tmp_path / "other.hdf5")
    run("plot", result, tmp_path / "other.hdf5", "--band", "-o", tmp_path / "two.svg")
    overlaid = (tmp_path / "two.svg").read_text()
    for text in ("Radius [km]", "result.hdf5", "other.hdf5"):
        assert overlaid.count(f"<!-- {text} -->") == 1
    output = run("compare", result).output
    assert "like for like" in output
    assert "radius_common" not in output
    run("report", result)
    page = (tmp_path / "result_report.html").read_text()
    assert "Effective size" in page
    assert "The radius at each mass" in page
    assert "under each relation" not in page


@pytest.mark.parametrize(
    ("name", "options", "note"),
    [
        ("GW170817_GWTC-1.hdf5", [], "Wrote"),
        ("GW170817_lambda_tilde_only.csv", ["--redshift", 0.0099], "shown at radius_common"),
        ("lalinference_GW170817.dat", [], "radius_1 is NaN in"),
        ("GW230529_nsbh.npz", [], "Star 1 has no radius"),
    ],
)
def test_real_files(run, data, tmp_path, name, options, note):
    path = data / "posteriors" / name
    assert note in run("plot", path, *options, "-o", tmp_path / "figure.svg").output
