"""``gwradius calibrate``"""

from pathlib import Path
from typing import Any

import click

from gwradius.cli import options
from gwradius.cli.terminal import echo, echo_json, progress


@click.command("calibrate")
@click.argument("curves", nargs=-1, type=options.PATH)
@click.option(
    "-o", "--output", type=options.PATH, metavar="FILE", help="Save the result as a .json file."
)
@click.option(
    "--relation",
    metavar="NAME|FILE",
    help="Calibrate this relation alone; the output is then a file for --relation.",
)
@options.table_columns
@options.table_units
@options.jobs
@options.as_json
@options.force
def command(
    curves: tuple[Path, ...],
    output: Path | None,
    relation: str | None,
    columns: str | None,
    units: str | None,
    jobs: int | None,
    as_json: bool,
    force: bool,
) -> None:
    """Calibrate the error models of the radius relations, and check them family by family.

    Each file or folder of CURVES is a family of equations of state; a bank may hold several.
    Without CURVES, the project's own are drawn, which rebuilds the shipped error models.
    """
    from gwradius._support.workers import all_cores
    from gwradius.io.eos_tables.sets import read_eos_set
    from gwradius.io.files.atomic import check_output
    from gwradius.radii import catalog
    from gwradius.radii.trained import relation_file
    from gwradius.train import banks, calibration, records

    if output:
        check_output(output, force=force, inputs=options.named_files(), endings=[".json"])
    fits: list[Any] = list(map(catalog.shipped_formula, catalog.NAMES))
    if relation:
        fits = [catalog.get_relation(relation, edited=True)]
    jobs = jobs or all_cores()
    if curves:
        given = (read_eos_set(path, columns=columns, units=units, jobs=jobs) for path in curves)
        families = banks.by_family(*given)
        source: Any = records.described(curves)
    else:
        families = banks.calibration_families(jobs=jobs, progress=progress)
        source = {"curves": banks.CALIBRATION_SIZES, "seed": banks.CALIBRATION_SEED}

    results = {}
    with progress("Calibrating", len(fits)) as advance:
        for fit in fits:
            results[fit.name] = calibration.checked_calibration(fit, families)
            advance(1)
    if output:
        recipe = {"families": list(families), "source": source}
        errors = {name: result.error for name, result in results.items()}
        record = (
            relation_file(fits[0], errors[fits[0].name], recipe)
            if relation
            else catalog.ErrorModels(catalog.ERRORS_VERSION, errors, recipe)
        )
        records.write_record(record, output, force=force)
    if as_json:
        echo_json({"families": list(families), "relations": results})
    else:
        echo(calibration.report(results) + (f"\nWrote {output}" if output else ""))
