"""Run every benchmark and rewrite the tables in docs/performance.md.

python benchmarks/run.py [AREA...]    only these areas; the others keep their rows

With BENCHMARK_CLOCK=cpu the times are CPU seconds, for a machine that does other work too.
"""

import compileall
import os
import re
import subprocess
import sys
from pathlib import Path

from harness import HEADER

import gwradius

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"
AREAS = {
    "convert": "Converting",
    "remnant": "Remnants",
    "bilby": "bilby hooks",
    "figures": "Figures",
    "tov": "Star curves",
    "infer": "Inference",
    "catalogue": "Catalogues",
    "simulate": "Simulating",
    "train": "Training",
}
HEADLINES = (
    ("`convert`, bilby HDF5", "1e4"),
    ("`convert`, a weak signal", "1e4"),
    ("`convert`, bilby HDF5", "1e6"),
    ("`convert` a folder", "1000 x 5000"),
    ("`convert` that folder again", "1000 x 5000"),
    ("`classify`, without tides", "8,000 samples"),
    ("`classify`, with tides", "8,000 samples"),
    ("`infer`, first run after installing", "1 event, 20000 curves"),
    ("`infer`, cached bank", "1 event, 20000 curves"),
    ("`infer --with` all built in", "9 constraints"),
    ("`plot`", "1366 samples"),
    ("`report`", "10 x 8000"),
)
"""The task and size of the rows that lead the page."""
HEADING = re.compile(r"^\| \*\*(.+)\*\* \|")


def measure(area: str) -> list[str]:
    """An area's rows. Each runs in its own process, so that none warms or crowds another."""
    rows = []
    command = [sys.executable, HERE / f"bench_{area}.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            print(line, end="", flush=True)
            if line.startswith("| ") and line.strip() not in HEADER:
                rows.append(line.strip())
    if process.returncode:
        sys.exit(f"The {area} benchmark failed.")
    return rows


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.split("|")[1:-1]]


def _headline_of(row: str) -> tuple[str, str] | None:
    """Give a row's entry in `HEADLINES`, if it has one. Of a task's rows, the floor's is not it."""
    task, size, _, peer, *_ = _cells(row)
    is_second = task.startswith("`convert`") and peer.startswith("floor")
    return (task, size) if (task, size) in HEADLINES and not is_second else None


def update(text: str, title: str, rows: list[str]) -> str:
    """Give the page with new rows for one area. Its first table takes the headlines among them."""
    start, first, second = text.split(HEADER)
    first_rows, _, between = first.partition("\n\n")
    headlines = {_headline_of(row): row for row in (*first_rows.splitlines()[1:], *rows)}
    sections: dict[str, list[str]] = {name: [] for name in AREAS.values()}
    for line in filter(None, second.splitlines()):
        if heading := HEADING.match(line):
            section = sections[heading[1]]
        else:
            section.append(line)
    sections[title] = [row for row in rows if not _headline_of(row)]

    lines = [start + HEADER, *(headlines[key] for key in HEADLINES if key in headlines)]
    lines += ["", between + HEADER]
    for name, own in sections.items():
        lines += [f"| **{name}** |{' |' * 6}", *own]
    return "\n".join([*lines, ""])


def main(areas: list[str]) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(gwradius.__file__).parent, quiet=1)
    for area in areas or AREAS:
        rows = measure(area)
        PAGE.write_text(update(PAGE.read_text(), AREAS[area], rows))


if __name__ == "__main__":
    main(sys.argv[1:])
