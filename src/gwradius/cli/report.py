"""``gwradius report``."""

from pathlib import Path
from typing import Any

import click

from gwradius.cli import options
from gwradius.cli.inputs import input_options, load
from gwradius.cli.terminal import echo

_PAGES = (".html", ".htm")


@click.command("report")
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="An .html page, or the table alone as .tex, .md or .csv.  "
    "[default: <name>_report.html beside the first file]",
)
@options.names
@options.level
@options.interval
@input_options()
@options.keep_prior
@options.jobs
@options.force
def command(
    files: tuple[Path, ...],
    output: Path | None,
    names: tuple[str, ...],
    level: float,
    interval: str,
    keep_prior: bool,
    jobs: int | None,
    force: bool,
    **chosen: Any,
) -> None:
    """Write one HTML page with the numbers, figures and citations, or a table for a paper.

    FILE is a raw posterior, or an output of 'convert' or 'infer'.
    """
    from gwradius._support.workers import all_cores
    from gwradius.io.files.atomic import atomic_output, check_output
    from gwradius.io.files.containers import stem
    from gwradius.io.posteriors.labels import named
    from gwradius.summary import tables
    from gwradius.summary.posterior import summarize_one

    output = output or files[0].parent / f"{stem(files[0])}_report.html"
    inputs = options.named_files()
    check_output(output, force=force, inputs=inputs, endings=(*_PAGES, *tables.ENDINGS))
    posts = named(load(files, **chosen), names)
    wanted: dict[str, Any] = {"interval": interval, "level": level, "keep_prior": keep_prior}
    if output.suffix.lower() in _PAGES:
        from gwradius.plot.report import report_page

        title = files[0].name if len(files) == 1 else output.stem
        content = report_page(posts, title, jobs=jobs or all_cores(), **wanted).encode()
    else:
        rows = [tables.row_of(summarize_one(post, **wanted).as_dict()) for post in posts]
        content = tables.paper_table(rows, output.suffix)
    with atomic_output(output, force=force, inputs=inputs) as scratch:
        scratch.write_bytes(content)
    echo(f"Wrote {output}")
