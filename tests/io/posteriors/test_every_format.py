"""What holds for every format."""

import json
import random
from dataclasses import replace

import h5py
import numpy as np
import pytest
from click.testing import CliRunner

import gwradius as gr
from gwradius.cli import cli
from gwradius.io.posteriors import ENDINGS
from gwradius.io.posteriors.writing import default_output

# The summary of these weak signals classifies them, which takes most of a conversion's time.
# The option changes nothing in the output file.
UNCLASSIFIED = "--keep-prior"


def assert_same(post, expected, names):
    # The factor depends on the prior, which only some of the files store.
    for name in set(names) - {"flat_radius_factor"}:
        np.testing.assert_allclose(post[name], expected[name], rtol=1e-13, err_msg=name)


def test_converts_like_plain_samples_and_keeps_the_input(run, any_file, samples):
    before = any_file.read_bytes()
    run("convert", any_file)
    assert any_file.read_bytes() == before

    raw, post = gr.read_all(any_file)[0], gr.read_all(default_output(any_file))[0]
    expected = gr.convert(samples)
    assert_same(post, expected, expected.provenance["columns"])
    for name in raw.columns:
        np.testing.assert_array_equal(post[name], raw[name])
    assert post.origin.format == raw.origin.format
    assert post.provenance["relation"] == "bejger2025"
    assert post.provenance["cosmology"] == "Planck15"


def test_converting_again_replaces_our_columns(run, any_file, samples):
    run("convert", any_file, UNCLASSIFIED)
    run(
        "convert",
        default_output(any_file),
        "--relation",
        "yagi2017",
        "--no-disk",
        "--redshift",
        0.1,
    )
    post = gr.read_all(default_output(default_output(any_file)))[0]
    expected = gr.convert(samples, relation="yagi2017", disk=False, redshift=0.1)
    assert_same(post, expected, expected.provenance["columns"])
    assert not [name for name in post.columns if "disk" in name or "gwradius" in name]


def test_the_api_writes_what_the_command_writes(run, any_file, tmp_path):
    run("convert", any_file, UNCLASSIFIED)
    output = tmp_path / f"api_{any_file.name}"
    gr.write([gr.convert(post) for post in gr.read_all(any_file)], output)
    for ours, theirs in zip(
        gr.read_all(output), gr.read_all(default_output(any_file)), strict=True
    ):
        assert set(ours.columns) == set(theirs.columns)
        assert_same(ours, theirs, theirs.provenance["columns"])


def test_is_recognised_by_content(run, any_file):
    expected = json.loads(run("inspect", any_file, "--json").stdout)["format"]
    renamed = any_file.rename(any_file.with_name("samples"))
    assert json.loads(run("inspect", renamed, "--json").stdout)["format"] == expected
    run("convert", renamed, UNCLASSIFIED)
    assert "radius_1" in gr.read_all(renamed.with_name("samples_radius"))[0]


def test_nothing_in_an_hdf5_file_is_lost(run, any_file):
    if not h5py.is_hdf5(any_file):
        pytest.skip("not HDF5")
    run("convert", any_file, UNCLASSIFIED)
    with h5py.File(any_file) as before, h5py.File(default_output(any_file)) as after:

        def compare(name, node):
            assert set(node.attrs) <= set(after[name].attrs)
            if isinstance(node, h5py.Dataset):
                old, new = node[()], after[name][()]
                if node.dtype.names:
                    assert all(old[n].tobytes() == new[n].tobytes() for n in node.dtype.names)
                else:
                    np.testing.assert_array_equal(
                        new[..., : old.shape[-1]] if node.shape else new, old
                    )

        before.visititems(compare)
        if any_file.name != "columns.h5":  # There the columns are the top-level names.
            assert set(after) == set(before)
        assert set(before.attrs) <= set(after.attrs)


@pytest.fixture(scope="module")
def intervals():
    """Keep the intervals of each input, by its name."""
    return {}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(
    "name", ["bilby.hdf5", "bilby.json", "gwtc1.hdf5", "pesummary.h5", "chains.npz"]
)
def test_the_ending_picks_the_format(run, copy_of, name, ending, samples, tmp_path, intervals):
    path, output = copy_of(name), tmp_path / f"out{ending}"
    if (name, ending) == ("pesummary.h5", ".nc"):
        assert "one analysis" in run("convert", path, "-o", output, status=2).stderr
        return
    run("convert", path, "-o", output, UNCLASSIFIED)
    posts, raws = gr.read_all(output), gr.read_all(path)
    assert [post.label for post in posts] == [raw.label for raw in raws]
    assert set(raws[0].columns) <= set(posts[0].columns)
    assert posts[0].priors == raws[0].priors
    expected = gr.convert(samples)
    assert_same(posts[0], expected, posts[0].provenance["columns"])
    if name not in intervals:
        intervals[name] = gr.summarize(raws[0]).intervals
    assert gr.summarize(posts[0]).intervals == intervals[name]


@pytest.mark.parametrize("ending", [".csv", ".npz", ".parquet"])
def test_unlike_analyses_share_a_table_unchanged(samples, tmp_path, ending):
    tilde = {"chirp_mass_source": 1.19, "mass_ratio": 0.9, "lambda_tilde": samples["lambda_1"]}
    raws = {"weighted": samples | {"weights": samples["theta_jn"]}, "tilde": tilde}
    posts = [replace(gr.convert(raw), label=label) for label, raw in raws.items()]
    gr.write(posts, tmp_path / f"both{ending}")
    for post, found in zip(posts, gr.read_all(tmp_path / f"both{ending}"), strict=True):
        assert set(found.columns) == set(post.columns)
        assert gr.summarize(gr.convert(found)).intervals == gr.summarize(post).intervals


def damaged(content, rng):
    cut = rng.randrange(1, len(content))
    size = rng.choice([1, 8, 200])
    yield content[:cut] + rng.randbytes(size) + content[cut + size :]
    yield content[:cut] + bytes(size) + content[cut + size :]
    yield content[:cut] + content[cut + size :]


def convert_bytes(path, content):
    """Convert, and check that it ends with a sound output, or one message and no output."""
    path.write_bytes(content)
    result = CliRunner().invoke(cli, ["convert", str(path)], catch_exceptions=False)
    left = [other for other in path.parent.iterdir() if other != path]
    if result.exit_code:
        assert result.exit_code == 2
        assert result.stderr.startswith("Error: ")
        assert result.stderr.count("\n") == 1
        assert not left
    else:
        assert default_output(path) in left
    for other in left:
        other.unlink()
    return result.exit_code


def test_a_truncated_file_is_refused(any_file):
    content, rng = any_file.read_bytes(), random.Random(1)
    for _ in range(8):
        cut = content[: rng.randrange(len(content))]
        if any_file.suffix in (".dat", ".csv"):
            # Text that ends with a whole row cannot be told from a shorter table.
            cut = content[: cut.rfind(b"\n") + 12]
        assert convert_bytes(any_file, cut) == 2


@pytest.mark.parametrize("name", ["rift.dat", "table.csv"])
def test_text_cut_within_its_last_value_is_refused(copy_of, name):
    content = (path := copy_of(name)).read_bytes()
    assert convert_bytes(path, content[:-1]) == 0
    assert convert_bytes(path, content[:-7]) == 2


@pytest.mark.parametrize("rounds", [2, pytest.param(6, marks=pytest.mark.slow)])
def test_a_damaged_file_never_gives_a_traceback(any_file, rounds):
    content, rng = any_file.read_bytes(), random.Random(2)
    copies = [bad for _ in range(rounds) for bad in damaged(content, rng)]
    assert {convert_bytes(any_file, bad) for bad in copies} <= {0, 2}
