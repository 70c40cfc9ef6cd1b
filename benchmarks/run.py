"""Run every benchmark and rewrite the table in docs/performance.md.

python benchmarks/run.py [AREA...]    only these areas; the others keep their rows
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
    "simulate": "Simulating",
    "train": "Training",
}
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


def main(areas: list[str]) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(gwradius.__file__).parent, quiet=1)
    for area in areas or AREAS:
        rows = measure(area)
        above, _, table = PAGE.read_text().partition(HEADER)
        sections: dict[str, list[str]] = {title: [] for title in AREAS.values()}
        for line in filter(None, table.splitlines()):
            if heading := HEADING.match(line):
                section = sections[heading[1]]
            else:
                section.append(line)
        sections[AREAS[area]] = rows
        lines = [x for name, rows in sections.items() for x in (f"| **{name}** |{' |' * 6}", *rows)]
        PAGE.write_text("\n".join([above + HEADER, *lines, ""]))


if __name__ == "__main__":
    main(sys.argv[1:])
