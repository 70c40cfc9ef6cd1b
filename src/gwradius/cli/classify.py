"""``gwradius classify``."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from gwradius.cli import options
from gwradius.cli.convert import check_table, report_problems
from gwradius.cli.inputs import input_options
from gwradius.cli.terminal import echo, echo_json, progress

_NOT_USED = ("relation", "disk", "ejecta", "max_mass_prior", "flat_radius_prior")


@click.command("classify")
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Save the drawn rows. The ending picks the format; for several inputs, name a folder.",
)
@click.option(
    "--eos-prior",
    metavar="NAME|FILE|FOLDER",
    help="A saved result of 'infer', any EOS prior that it takes, or named EOSs such as SLy4,APR.  "
    "[default: what pulsars and nuclear theory say]",
)
@options.eos_columns
@options.eos_units
@options.eos_weights
@click.option("--tides/--no-tides", default=True, help="Use the event's tides.  [default: on]")
@input_options(without=_NOT_USED)
@options.names
@options.level
@options.as_json
@options.table
@options.jobs
@options.scheduler
@options.force
def command(
    files: tuple[Path, ...],
    output: Path | None,
    eos_prior: str | None,
    eos_columns: str | None,
    eos_units: str | None,
    eos_weights: str | None,
    tides: bool,
    labels: tuple[str, ...],
    columns: str | None,
    names: tuple[str, ...],
    level: float,
    as_json: bool,
    table: Path | None,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    **settings: Any,
) -> None:
    """Say what a merger left behind, from its masses and what is known of the equation of state.

    FILE needs no tides. It gives the probabilities of a neutron star, of matter outside the final
    body and of prompt collapse, with the radii and the disk and ejecta masses.
    """
    from gwradius.classification.known import known_eos
    from gwradius.io.files.atomic import check_output
    from gwradius.pipeline import folders
    from gwradius.pipeline.files import Request
    from gwradius.pipeline.jobs import Outcome, anchored, each_file
    from gwradius.pipeline.settings import make_settings
    from gwradius.summary import catalogue
    from gwradius.summary import classified as work

    request = Request(make_settings(**settings), labels, columns, names=names)
    single = len(files) == 1 and not files[0].is_dir()
    if names and not single:
        raise click.UsageError("--name is for the analyses of one file.")
    inputs, others = ([files[0]], []) if single else folders.list_files(files)
    inputs = folders.without_outputs(catalogue.without_table(inputs, table))[0]
    outputs: list[Any] = [output] * len(inputs)
    if output and (output.is_dir() or not single):
        outputs = folders.outputs_for(inputs, output, "_classified")
    protected: list[Any] = [*inputs, *options.named_files(without=["files"])]
    for each in filter(None, outputs):
        check_output(each, force=force, inputs=protected)
    if table:
        check_table(table, inputs, list(filter(None, outputs)), protected, force=force)

    known = known_eos(eos_prior, columns=eos_columns, units=eos_units, weights=eos_weights)
    chosen = work.ClassifyOptions(known, tides, level, force)
    folder = Path.cwd() if scheduler else Path()  # A cluster's workers run elsewhere.
    classify = partial(work.classify_file, anchored(request, folder), chosen)
    tasks = [(folder / a, b and folder / b) for a, b in zip(inputs, outputs, strict=True)]
    outcomes = []
    with progress("Classifying", len(tasks)) as advance:
        attempts = each_file(classify, tasks, inputs, jobs=jobs, scheduler=scheduler)
        for path, saved, (found, messages) in zip(inputs, outputs, attempts, strict=True):
            status: Any = "classified" if found else "failed"
            outcomes.append(Outcome(path, saved, status, found or (), messages))
            advance(1)
    if table:
        work.write_table(outcomes, chosen, table)

    if as_json:
        echo_json(catalogue.as_dict(outcomes))
    elif not single:
        echo(work.as_text(outcomes, chosen))
    elif analyses := outcomes[0].analyses:
        written = [f"Wrote {outputs[0]}"] if output else []
        echo("\n\n".join([*(analysis.text for analysis in analyses), *written]))
    report_problems(outcomes, others)
