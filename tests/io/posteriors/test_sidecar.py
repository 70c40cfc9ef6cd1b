"""A table gives the same numbers with its sidecar and without, and never takes another's."""

import json

import numpy as np
import pytest

import gwradius as gr
from gwradius.io.posteriors.sidecar import beside
from gwradius.record import Prior
from gwradius.sampling.stored import fixed

WEIGHTS = np.linspace(0.01, 1, 200) ** 3
GAUSSIAN = dict.fromkeys(("lambda_1", "lambda_2"), Prior("HalfGaussian", {"sigma": 500}))
NARROW = dict.fromkeys(GAUSSIAN, Prior("Uniform", {"minimum": 50, "maximum": 1500})) | {
    "lambda_tilde": Prior("Constraint", {"minimum": 0, "maximum": np.inf})
}
HOLE = {"mass_1": 3.5, "lambda_1": 0.0}

CASES = {
    "redshift": ({}, {}, {"redshift": 0.2}),
    "source frame": ({}, {}, {"source_frame": True}),
    "stated weights": ({"w": WEIGHTS}, {}, {"columns": "w=weights"}),
    "stated log weights": ({"lnw": np.log(WEIGHTS)}, {}, {"columns": "lnw=log_weights"}),
    "skipped weights": ({"weights": WEIGHTS}, {}, {"columns": "weights=skip"}),
    "skipped redshift": ({"z": 0.5}, {}, {"columns": "z=skip"}),
    "reweighted": ({"weights": WEIGHTS}, {}, {"flat_radius_prior": True}),
    "stated prior": ({}, {}, {"sampling_prior": "flat-tilde"}),
    "stored prior": ({}, GAUSSIAN, {}),
    "stated flat prior": ({}, {}, {"sampling_prior": "flat"}),
    "narrow prior": ({}, NARROW, {}),
    "fixed spin": (HOLE, {"spin_1z": fixed(0.9)}, {}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("ending", [".csv", ".npy"])
def test_the_table_alone_gives_the_same_numbers(samples, tmp_path, case, ending):
    more, priors, options = CASES[case]
    columns = {name: np.broadcast_to(values, 200) for name, values in (samples | more).items()}
    post = gr.convert(gr.Posterior(columns, priors=priors), **options)
    gr.write(post, path := tmp_path / f"a{ending}")
    beside(path).unlink()
    expected = gr.summarize(post)
    for alone in (path, gr.convert(path), gr.convert(gr.convert(path))):
        summary = gr.summarize(alone)
        for name in ("mass_2_source", "radius_2", "disk_mass"):
            np.testing.assert_allclose(summary.intervals[name], expected.intervals[name], rtol=1e-9)
        assert summary.verdict == expected.verdict


def test_a_tabulated_prior_is_lost_with_the_sidecar_but_not_taken_for_flat(samples, tmp_path):
    falling = Prior("Interped", {"xx": [0, 2000], "yy": [1, 0]})
    post = gr.convert(gr.Posterior(samples, priors=dict.fromkeys(GAUSSIAN, falling)))
    gr.write(post, path := tmp_path / "a.csv")
    beside(path).unlink()
    alone, expected = gr.summarize(path), gr.summarize(post)
    assert alone.intervals["radius_2"] == expected.intervals["radius_2"]
    assert alone.verdict is None


def test_a_new_prior_replaces_the_one_in_the_table(run, samples, tmp_path):
    gr.write(gr.convert(gr.Posterior(samples, priors=GAUSSIAN)), path := tmp_path / "a.csv")
    beside(path).unlink()
    run("convert", path, "--sampling-prior", "flat-tilde", "-o", output := tmp_path / "b.csv")
    beside(output).unlink()
    assert list(gr.read(output).record.sampling_prior.priors) == ["lambda_tilde"]


def test_a_table_from_another_relation_keeps_its_flat_prior(samples):
    frame = gr.convert(samples, relation="yagi2017").to_pandas()
    assert gr.convert(frame).record.sampling_prior.source == "assumed"


@pytest.fixture
def converted(samples, tmp_path):
    gr.write(gr.convert(samples, seed=7), tmp_path / "a.csv")
    return tmp_path / "a.csv"


def test_a_sidecar_is_tied_to_its_file_by_content(converted):
    assert gr.read(converted).record.seed == 7
    converted.write_text(converted.read_text().replace("1.4", "1.5"))
    with pytest.warns(gr.GwradiusWarning, match="has changed"):
        assert gr.read(converted).record.seed is None


def test_a_sidecar_of_version_1_knows_only_the_size(converted):
    stored = json.loads(beside(converted).read_text())
    beside(converted).write_text(json.dumps({key: stored[key] for key in ("bytes", "records")}))
    assert gr.read(converted).record.seed == 7


@pytest.mark.parametrize("text", ["", "[1]", '{"bytes": 1, "records": [{}]}', "\udcff"])
def test_a_bad_sidecar_is_not_blamed_on_its_table(run, converted, text):
    beside(converted).write_text(text, errors="surrogateescape")
    message = run("convert", converted, status=2).stderr
    assert message.startswith(f"Error: {beside(converted)}: ")
    assert "can be used without it" in message


def test_no_table_is_left_if_its_sidecar_cannot_be_written(run, table_file, tmp_path):
    output = tmp_path / f"{'a' * 245}.csv"
    assert "name too long" in run("convert", table_file, "-o", output, status=2).stderr
    assert list(tmp_path.iterdir()) == [table_file]
