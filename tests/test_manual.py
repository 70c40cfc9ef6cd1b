"""The manual's code runs, its links lead somewhere, and the README shows real output."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gwradius.cli import VERBS, cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The tutorials' Python needs what their commands write, so .ci/tutorials runs those pages whole.
SELF_CONTAINED = [page for page in PAGES if not page.name.startswith("tutorial-")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in SELF_CONTAINED if blocks(p, "python")], ids=lambda p: p.name
)
def test_python_blocks_run(page, checkout):
    script = "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_readme_shows_what_the_example_prints(run, checkout):
    printed = run("convert", "examples/simulated_bns_result.hdf5").stdout
    for line in blocks(PAGES[0], "text")[0].splitlines():
        assert line in printed or line == "..."


@pytest.mark.slow
def test_the_readme_s_commands_run(run, checkout):
    lines = [line for block in blocks(PAGES[0], "sh") for line in block.splitlines()]
    commands = [line.split("#")[0].split()[1:] for line in lines if line.startswith("gwradius ")]
    commands = [words for words in commands if not any("GW170817" in word for word in words)]
    assert len(commands) > 3
    for words in commands:
        run(*words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_options_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for verb, rest in re.findall(r"gwradius ([a-z-]+)([^`\n|]*)", text):
        if verb in VERBS:
            parameters = cli.get_command(None, verb).params
            known = {name for p in parameters for name in (*p.opts, *p.secondary_opts)}
            assert set(re.findall(r" (--[a-z-]+)", rest)) <= known | {"--help"}, verb + rest
