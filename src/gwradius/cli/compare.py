"""``gwradius compare``."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from gwradius.cli import options
from gwradius.cli.inputs import input_options, load
from gwradius.cli.terminal import echo, echo_json

_PAPER_FIGURE = Path("bejger2025_fig5.pdf")


@click.command("compare")
@click.argument("file", required=False, type=options.PATH)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FIGURE",
    help="A .pdf, .png or .svg file.  [default: <name>_compare.pdf beside FILE]",
)
@click.option("--no-figure", is_flag=True, help="Only print the numbers.")
@click.option(
    "--paper",
    is_flag=True,
    help="Redraw Fig. 5 of Bejger (2025) from the samples, and print its radii. FILE is optional.",
)
@click.option(
    "--folder",
    type=options.PATH,
    metavar="DIR",
    help="Use the P1800115 samples in this folder, not the digest or what 'fetch' cached.",
)
@options.names
@options.style
@input_options()
@options.keep_prior
@options.as_json
@options.force
def command(
    file: Path | None,
    output: Path | None,
    no_figure: bool,
    paper: bool,
    folder: Path | None,
    names: tuple[str, ...],
    style: str | None,
    keep_prior: bool,
    as_json: bool,
    force: bool,
    **chosen: Any,
) -> None:
    """Set the radii of FILE beside those that LIGO-P1800115 found for GW170817.

    It works offline, from a digest of the release, and never downloads anything.
    """
    if file is None and not paper:
        raise click.UsageError("Give a posterior FILE, or --paper.")
    if output and no_figure:
        raise click.UsageError("Give -o or --no-figure, not both.")
    from gwradius import plot
    from gwradius.io.files.containers import stem
    from gwradius.io.posteriors.labels import named

    files, inputs = [file] if file else [], options.named_files()
    if output is None:
        output = file.parent / f"{stem(file)}_compare.pdf" if file and not paper else _PAPER_FIGURE
    with ExitStack() as stack:
        if not no_figure:
            from gwradius.plot.style import check_figure_path

            check_figure_path(output, force=force, inputs=inputs)
            stack.enter_context(plot.styled(style or {}))
        posts = named(load(files, **chosen), names) if files else []
        if paper:
            text, data, figure = _paper(posts, folder, draw=not no_figure)
        else:
            text, data, figure = _compare(posts, folder, draw=not no_figure, keep_prior=keep_prior)
    if figure:
        plot.save(figure, output, force=force, inputs=inputs)
    if as_json:
        echo_json({**data, "figure": str(output) if figure else None})
    else:
        echo(f"{text}\nWrote {output}" if figure else text)


def _compare(
    posts: list[Any], folder: Path | None, *, draw: bool, keep_prior: bool
) -> tuple[str, Any, Any]:
    from gwradius import plot
    from gwradius.p1800115.comparison import compare
    from gwradius.p1800115.digest import references

    released = references(folder)
    results = [compare(post, released, keep_prior=keep_prior) for post in posts]
    return (
        "\n\n".join(map(str, results)),
        {"comparisons": [result.as_dict() for result in results]},
        plot.p1800115(posts, folder=folder, keep_prior=keep_prior) if draw else None,
    )


def _paper(posts: list[Any], folder: Path | None, *, draw: bool) -> tuple[str, Any, Any]:
    from gwradius.p1800115.comparison import format_paper_table, paper_table
    from gwradius.p1800115.release import ANALYSES, PAGE, read_release

    release = read_release(folder)
    rows = paper_table(release, posts)
    missing = [analysis for analysis in ANALYSES if analysis not in release]
    notes = [
        f"Missing: {analysis.title}. Save {analysis.file} from {PAGE} and pass --folder."
        for analysis in missing
    ]
    figure = None
    if draw:
        from gwradius.plot.comparison import paper_figure

        figure = paper_figure(release)
    data = {"table": rows, "missing": [analysis.key for analysis in missing]}
    return "\n".join([format_paper_table(rows), *notes]), data, figure
