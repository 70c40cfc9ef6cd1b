"""``gwradius disk-fit``."""

from pathlib import Path

import click

from gwradius.cli import options
from gwradius.cli.terminal import echo, echo_json
from gwradius.errors import GwradiusError


@click.command("disk-fit")
@click.argument("table", type=options.PATH)
@click.option(
    "--model",
    metavar="NAME",
    default="foucart2025",
    show_default=True,
    help="The disk model whose coefficients to refit; see 'gwradius models'.",
)
@click.option(
    "--measure",
    type=click.Choice(["mse", "chi2"], case_sensitive=False),
    default="mse",
    show_default=True,
    help="What to minimise. chi2 takes sigma = 0.5 M_disk + 5e-4 Msun.",
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="Save the refit as JSON, for --disk-models FILE.",
)
@click.option(
    "--figure",
    type=options.PATH,
    metavar="FIGURE",
    help="Draw Foucart's Figs. 1 and 2 to a .pdf, .png or .svg file.",
)
@click.option(
    "--scatter",
    type=options.PATH,
    metavar="FILE",
    help="Write all scatter and the default ensembles, as in the shipped data/remnant.json.",
)
@options.as_json
@options.force
def command(
    table: Path,
    model: str,
    measure: str,
    output: Path | None,
    figure: Path | None,
    scatter: Path | None,
    as_json: bool,
    force: bool,
) -> None:
    """Refit a disk-mass model on the simulations in TABLE, and score all models on them.

    TABLE is the one that Nedora et al. (2022) released, or a text table with the columns m_light,
    m_heavy, c_light and m_disk. It may add c_heavy, lambda_tilde, eos, m_tov, r16_km, m_ejecta,
    v_ejecta, and training (1 to fit on a run, 0 to test on it).
    """
    import json

    import msgspec

    from gwradius.io.disk_models import refit_document
    from gwradius.io.files.atomic import atomic_output, check_output
    from gwradius.io.simulations import read_simulations
    from gwradius.remnant.catalog import get_disk_model
    from gwradius.remnant.simulations import calibrate, refit
    from gwradius.train.disk_fit import summarize_disk_fit
    from gwradius.train.ensembles import rebuild

    paths = [path for path in (output, scatter, figure) if path]
    for path in paths:
        check_output(path, force=force, inputs=[table, *options.named_files()])
        if path is not figure and path.suffix.lower() != ".json":
            raise GwradiusError(
                f"Cannot write {path}: -o and --scatter write JSON, so end the name with .json. "
                "For the figures, use --figure."
            )
    if len({path.resolve() for path in paths}) < len(paths):
        raise GwradiusError("-o and --scatter name the same file. Give each its own.")
    if figure:
        from gwradius.plot import style
        from gwradius.plot.disk_fits import foucart_figures

        style.check_figure_path(figure, force=force)

    original = get_disk_model(model)
    simulations = read_simulations(table)
    refitted = refit(original, simulations, measure=measure)
    summary = summarize_disk_fit(refitted, simulations)
    documents: dict[Path, msgspec.Struct] = {}
    if output:
        documents[output] = refit_document(
            original.name, refitted, calibrate(refitted, simulations)
        )
    if scatter:
        documents[scatter] = rebuild(simulations)
    for path, document in documents.items():
        with atomic_output(path, force=force) as scratch:
            scratch.write_text(json.dumps(msgspec.to_builtins(document), indent=2) + "\n")
    if figure:
        style.save(foucart_figures(simulations, refitted), figure, force=force)

    if as_json:
        echo_json(summary.as_dict())
    else:
        echo("\n".join([str(summary), *(f"Wrote {path}" for path in paths)]))
