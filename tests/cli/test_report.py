import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import pytest

import gwradius as gr
from gwradius.plot.report import report_page
from gwradius.stats.intervals import Interval
from gwradius.summary.context import radii_by_relation
from gwradius.summary.latex import escape, with_errors

LABEL = r"<b>R&D</b> $\x_1$ 5% {{ 7*7 }}"


@pytest.fixture(scope="module")
def post(example):
    return gr.convert(replace(gr.read(example), label=LABEL))


@pytest.fixture(scope="module")
def page(post):
    return report_page(post, "<i>run</i>.hdf5")


def test_every_section_is_there(post, page):
    assert re.findall("<h3>(.*)</h3>", page) == [
        "Summary",
        "Flags",
        "Figures",
        "Radius under each relation",
        "Disk and remnant",
        "What the merger left behind",
        "Comparison with LIGO-P1800115",
        "Provenance",
    ]
    assert f">{gr.summarize(post).intervals['radius_common'].median:.2f}<" in page
    assert {"Bejger2025", "Abbott2018"} < set(re.findall(r"@\w+\{(\w+),", page))


def test_it_is_self_contained(page):
    assert [source[:5] for source in re.findall('src="(.*?)"', page)] == ["data:"] * 4
    assert not re.search('<script|<link|href="[^#]', page)


def test_labels_stay_text(page):
    assert not re.search("<b>|<i>", page)
    assert LABEL in unescape(page)
    escaped = r"\textless{}b\textgreater{}R\&D\textless{}/b\textgreater{} \$\textbackslash{}x\_1\$"
    assert escaped + r" 5\% \{\{ 7*7 \}\} \\" in unescape(page)


def test_each_relation_gives_what_convert_gives(post):
    expected = gr.summarize(
        gr.convert(post, relation="maselli2013"), interval="hdi", keep_prior=True
    ).intervals
    found = radii_by_relation(post, interval="hdi")["maselli2013"]
    assert len(found) == 5
    assert found == {name: expected[name] for name in found}


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ((8.82, 12.04, 14.58), "12.0^{+2.5}_{-3.2}"),
        ((11.66, 12.06, 12.31), "12.06^{+0.25}_{-0.40}"),
        ((70, 300, 720), "300^{+420}_{-230}"),
        ((1.4, 1.4, 1.4), "1.4"),
    ],
)
def test_rounding_follows_the_error(values, text):
    assert with_errors(Interval(*values)) == text


def test_one_row_still_gives_a_page(run, tmp_path):
    table = tmp_path / "one.csv"
    table.write_text("mass_1_source,mass_2_source,lambda_1,lambda_2\n1.8,1.5,80,300\n")
    assert ".html" in run("report", table, "-o", tmp_path / "page.pdf", status=2).output
    run("report", table, "--no-disk", "--interval", "hdi")
    page = (tmp_path / "one_report.html").read_text(encoding="utf-8")
    assert "Not drawn: A corner plot" in page
    assert "highest-density" in page
    assert "P1800115" not in page


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_chromium_shows_the_text_and_loads_every_figure(page, tmp_path):
    (tmp_path / "page.html").write_text(page, encoding="utf-8")
    (tmp_path / "probe.html").write_text(
        """<iframe src="page.html" onload="const page = this.contentDocument;
        document.body.textContent = [...page.images].filter(i => i.naturalWidth > 0).length
            + ' figures|' + page.querySelector('h2[id]').textContent"></iframe>"""
    )
    flags = ["--headless", "--allow-file-access-from-files", "--disable-background-networking"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.getuid() == 0)]
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert f"4 figures|{LABEL}" in unescape(shown)


def test_latex_spells_out_the_symbols_that_pdflatex_refuses():
    assert escape("Λ̃ ≤ 800, χ") == r"$\tilde\Lambda$ $\leq$ 800, $\chi$"


def test_several_files_share_a_page(run, example, tmp_path):
    gr.write(list(gr.simulate("SLy4", 2, snr=20, samples=1000)), tmp_path / "two.h5")
    names = ["--name", "A", "--name", "B\x1b[31m", "--name", "C"]
    run("report", example, tmp_path / "two.h5", *names, "-o", tmp_path / "page.html", "--jobs", 1)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert re.findall('<h2 id="analysis-.">(.*)</h2>', page) == ["A", r"B\x1b[31m", "C"]
    assert "\x1b" not in page
    assert page.count("data:image/svg+xml") == 9
