import csv
import re

import numpy as np
import pytest

import gwradius as gr
from gwradius.summary import tables


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A loud merger, a weak one, and one with a black hole."""
    folder = tmp_path_factory.mktemp("events")
    light = {"population": "flat:high=1.5", "samples": 4000}
    gr.write(gr.simulate("SLy4", 1, snr=100, **light)[0], folder / "a.npz")
    gr.write(gr.simulate("SLy4", 1, snr=10, detector="CE", seed=2, **light)[0], folder / "b.npz")
    gr.write(gr.simulate("SLy4", 1, snr=10, black_holes=1, seed=3, **light)[0], folder / "c.npz")
    return folder


def written(run, folder, path, *options):
    run("report", *sorted(folder.glob("?.npz")), "-o", path, *options)
    return path.read_text()


def test_a_limit_of_nothing_does_not_set_the_precision():
    def row(high, **more):
        points = {"low": 0.0, "median": high / 4, "high": high}
        return tables.row_of({"quantities": {"disk_mass": points}, **more})

    rows = [row(0.2), row(0.0006, upper_limits={"disk_mass": 0.0}, classification={"assumes": "X"})]
    assert tables.cells(rows)[1][1:] == ["0.05 +0.15 -0.05", "< 0.01"]
    assert "averaged over X" in tables.caption(rows)


def test_cells_follow_the_verdict_and_the_level(run, folder, tmp_path):
    text = written(run, folder, tmp_path / "table.tex", "--level", 0.68)
    lines = {line.split(" & ")[0].strip(): line[:-3].split(" & ")[1:] for line in text.splitlines()}
    assert lines["Radius"] == ["measured", "upper limit", "not measured"]
    assert r"$\mathcal{M}$ [$M_\odot$]" in lines
    assert lines["$R_2$ [km]"][2] == lines[r"$\tilde\Lambda$"][2] == "--"

    loud, weak = (gr.convert(folder / name, flat_radius_prior=True) for name in ("a.npz", "b.npz"))

    def quantile(post, probability):
        order = np.argsort(post["radius_common"])
        below = np.cumsum(post.weights[order]) / post.weights.sum()
        return np.interp(probability, below, post["radius_common"][order])

    interval, limit, _ = lines[r"$R_\mathrm{common}$ [km]"]
    median, up, down = map(float, re.findall(r"[\d.]+", interval))
    expected = quantile(loud, [0.16, 0.5, 0.84])
    assert [median - down, median, median + up] == pytest.approx(expected, abs=0.015)
    assert float(re.fullmatch(r"\$< (.*)\$", limit)[1]) == pytest.approx(
        quantile(weak, 0.68), abs=0.03
    )
    for cells in lines.values():
        assert len({len(digits) for digits in re.findall(r"\.(\d+)", " ".join(cells))}) <= 1


def test_each_ending_gives_its_format(run, folder, tmp_path):
    names = ["--name", "*a|b", "--name", "<i>", "--name", "[c]"]
    assert written(run, folder, tmp_path / "t.md", *names).startswith(
        r"|  | \*a\|b | \<i\> | \[c\] |"
    )
    rows = list(csv.DictReader(written(run, folder, tmp_path / "t.csv", *names).splitlines()))
    assert [row["label"] for row in rows] == names[1::2]
    assert float(rows[1]["upper_limit"]) > float(rows[1]["radius_common_median"])


@pytest.mark.parametrize(("name", "part"), [("t.tex", "tabular"), ("t.md", "| a | b | c |")])
def test_convert_writes_the_table_that_the_ending_names(run, folder, tmp_path, name, part):
    run("convert", folder, "-o", tmp_path / "out", "--table", tmp_path / name)
    assert part in (tmp_path / name).read_text()


def test_a_name_given_once_reaches_tables_and_legends(run, folder, tmp_path):
    run("convert", folder / "a.npz", "--name", "Low spin", "-o", tmp_path / "a.npz")
    run("report", tmp_path / "a.npz", "-o", tmp_path / "t.tex")
    assert "& Low spin" in (tmp_path / "t.tex").read_text()
    legend = gr.plot.mass_radius([tmp_path / "a.npz", folder / "b.npz"]).legends[0]
    assert legend.get_texts()[0].get_text() == "Low spin"


def test_many_analyses_get_a_row_each(folder):
    summary = gr.summarize(folder / "a.npz").as_dict()
    text = tables.paper_table(
        [tables.row_of(summary | {"label": f"[{i}]"}) for i in range(6)], ".tex"
    ).decode()
    assert text.count("\n  {}[") == 6


def test_it_says_when_samples_are_missing():
    columns = {"mass_1_source": 1.5, "mass_2_source": 1.3, "lambda_2": 600.0}
    columns = {name: np.full(400, value) for name, value in columns.items()}
    tides = np.linspace(1, 300, 400)
    rows = [
        tables.row_of(
            gr.summarize(columns | {"lambda_1": tides * (tides > low)}, keep_prior=True).as_dict()
        )
        for low in (75, 300)
    ]
    (line,) = (
        line for line in tables.paper_table(rows, ".tex").decode().splitlines() if "R_1" in line
    )
    assert line.endswith(r"$ (75\% of samples) & -- \\")
