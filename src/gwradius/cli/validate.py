"""``gwradius validate``"""

from pathlib import Path

import click

from gwradius.cli import options
from gwradius.cli.terminal import echo, echo_json, progress

_FIGURES = ("curves", "errors", "named", "tests", "selection")


@click.command("validate")
@click.argument("curves", nargs=-1, type=options.PATH)
@options.relation
@click.option(
    "--eos",
    multiple=True,
    metavar="NAME|FILE",
    callback=options.eos_list,
    help="An EOS to add to the named ones, such as BM165; may be repeated, or have commas.",
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FIGURE",
    help="Draw the figures. For x.pdf: " + ", ".join(f"x_{name}.pdf" for name in _FIGURES) + ".",
)
@options.table_columns
@options.table_units
@options.seed
@options.jobs
@options.as_json
@options.force
def command(
    curves: tuple[Path, ...],
    relation: str,
    eos: list[str],
    output: Path | None,
    columns: str | None,
    units: str | None,
    seed: int,
    jobs: int | None,
    as_json: bool,
    force: bool,
) -> None:
    """Score a relation on star curves, with the measures and figures of Bejger (2025).

    CURVES is banks, or folders and files of star curves or EOS tables. Of a bank with a validation
    set, that set is scored. Without CURVES, curves are drawn and selected by the paper's recipe.
    """
    from gwradius._support.workers import all_cores
    from gwradius.io.eos_tables import eos_curve
    from gwradius.io.eos_tables.sets import read_eos_set
    from gwradius.radii.catalog import get_relation
    from gwradius.tov.bank import Bank
    from gwradius.train import banks, validation

    fit = get_relation(relation)
    paths = [output.parent / f"{output.stem}_{n}{output.suffix}" for n in _FIGURES if output]
    if paths:
        from gwradius.plot import style

        for path in paths:
            style.check_figure_path(path, force=force, inputs=options.named_files())
    jobs = jobs or all_cores()
    given = [read_eos_set(path, columns=columns, units=units, jobs=jobs) for path in curves]
    named = [eos_curve(name) for name in validation.NAMED_EOS]
    named += [eos_curve(name, columns=columns, units=units) for name in eos]
    given = given or [banks.paper_bank(seed, jobs=jobs, progress=progress)]
    result = validation.validate(fit, given, named)

    if paths:
        from gwradius.plot import validation as draw

        everything = given[0] if len(given) == 1 else Bank.concatenate(given)
        figures = (
            draw.training_curves(everything, named),
            draw.error_histograms(fit, *given),
            draw.true_and_predicted(fit, named),
            draw.true_and_predicted(fit, list(map(eos_curve, validation.TEST_EOS)), tides=True),
            draw.selection(everything, seed=seed),
        )
        with progress("Drawing", len(paths)) as advance:
            for figure, path in zip(figures, paths, strict=True):
                style.save(figure, path, force=force)
                advance(1)
    if as_json:
        echo_json(result.as_dict())
    else:
        echo("\n".join([str(result), *(f"Wrote {path}" for path in paths)]))
