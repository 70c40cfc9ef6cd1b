"""``gwradius train``"""

import shlex
from pathlib import Path

import click

from gwradius.cli import options
from gwradius.cli.terminal import echo, echo_json, progress
from gwradius.errors import GwradiusError, option

_TRIALS = 16
_NOT_IN_RECIPE = ("data", "output", "jobs", "as_json", "force")


@click.command("train")
@click.argument("data", nargs=-1, type=options.PATH)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="relation.json",
    metavar="FILE",
    show_default=True,
    help="The formula, as a .json file.",
)
@click.option(
    "--engine",
    type=click.Choice(["operon", "pysr"]),
    default="operon",
    show_default=True,
    help="The search library.",
)
@click.option(
    "--preset",
    type=click.Choice(["paper"]),
    help="The data selection, target, operators and settings of Bejger (2025).",
)
@click.option(
    "--quantity",
    type=click.Choice(["radius", "disk-mass"]),
    default="radius",
    show_default=True,
    help="For disk-mass, DATA is one table of merger simulations.",
)
@click.option(
    "--eos-prior",
    metavar="NAME|FILE",
    help="EOS prior to draw from.  [default: mixed, or polytrope with the preset]",
)
@click.option(
    "--size",
    type=click.IntRange(4, 10**6),
    metavar="N",
    help="Curves to draw.  [default: 8000, or 30000 with the preset]",
)
@click.option(
    "--evaluations",
    type=click.IntRange(1000, 10**10),
    metavar="N",
    help="Budget of the search.  [default: 2000000 for operon, 3000000 for pysr]",
)
@click.option(
    "--max-nodes",
    type=click.IntRange(5, 50),
    metavar="N",
    help="Size limit of the searched expression.  [default: 16, or 30 with the preset]",
)
@click.option("--tune", is_flag=True, help="First search the engine's settings with optuna.")
@click.option(
    "--trials", type=click.IntRange(1, 10**4), metavar="N", help="Trials of --tune.  [default: 16]"
)
@click.option(
    "--own-scatter",
    is_flag=True,
    help="Calibrate the error model on the training curves alone, not on all families.",
)
@options.table_columns
@options.table_units
@options.seed
@options.jobs
@options.as_json
@options.force
def command(
    data: tuple[Path, ...],
    output: Path,
    engine: str,
    preset: str | None,
    quantity: str,
    eos_prior: str | None,
    size: int | None,
    evaluations: int | None,
    max_nodes: int | None,
    tune: bool,
    trials: int | None,
    own_scatter: bool,
    columns: str | None,
    units: str | None,
    seed: int,
    jobs: int | None,
    as_json: bool,
    force: bool,
) -> None:
    """Find a formula by symbolic regression, vet it and calibrate its error.

    DATA is banks, or folders and files of star curves or EOS tables. Without it, equations of
    state are drawn and solved. Pass the output to --relation, or to --disk-models, in any other
    command.
    """
    from gwradius._support.workers import all_cores
    from gwradius.io.eos_tables.sets import is_eos_set, read_eos_set
    from gwradius.io.files.atomic import check_output
    from gwradius.io.simulations import read_simulations
    from gwradius.train import banks, records
    from gwradius.train.disks import train_disk_formula
    from gwradius.train.search import Options
    from gwradius.train.training import joined, train_relation

    line = _command_line(data)
    if not data and eos_prior and is_eos_set(eos_prior):
        data, eos_prior = (Path(eos_prior),), None
    is_disk, paper, jobs = quantity == "disk-mass", preset == "paper", jobs or all_cores()
    if is_disk and len(data) != 1:
        raise GwradiusError("Give one table: gwradius train SIMULATIONS.csv --quantity disk-mass")
    if is_disk:
        reason = "is for radii, not for disk masses"
        _refuse(reason, preset=preset, own_scatter=own_scatter, columns=columns, units=units)
    if data:
        _refuse("is for drawing curves, and DATA was given", eos_prior=eos_prior, size=size)
    else:
        _refuse("describes DATA, and none was given", columns=columns, units=units)
    if not tune:
        _refuse("needs --tune", trials=trials)
    check_output(output, force=force, inputs=options.named_files(), endings=[".json"])
    trials = (trials or _TRIALS) if tune else 0
    chosen = Options(engine, paper, seed, evaluations, max_nodes, trials, own_scatter, jobs)
    chosen.check()

    if is_disk:
        runs = read_simulations(data[0])
        trained = train_disk_formula(
            runs, chosen, source=records.described(data), progress=progress
        )
    elif data:
        bank = joined(
            [read_eos_set(path, columns=columns, units=units, jobs=jobs) for path in data]
        )
        trained = train_relation(bank, chosen, source=records.described(data), progress=progress)
    else:
        prior = eos_prior or ("polytrope" if paper else "mixed")
        size = size or (banks.PAPER_SIZE if paper else banks.TRAINING_SIZE)
        bank = banks.draw(prior, size, seed, jobs=jobs, progress=progress)
        trained = train_relation(bank, chosen, source=dict(bank.recipe), progress=progress)
    file = trained.file(line)
    records.write_record(file, output, force=force)
    if as_json:
        echo_json(records.as_json(file))
    else:
        use = f"{'--disk-models' if is_disk else '--relation'} {shlex.quote(str(output))}"
        echo(f"{trained}\nWrote {output}. Next: gwradius convert FILE {use}")


def _refuse(reason: str, **given: object) -> None:
    for keyword, value in given.items():
        if value:
            raise GwradiusError(f"{option(keyword)} {reason}.")


def _command_line(data: tuple[Path, ...]) -> str:
    """Give the options that decide the result, with no folder of this machine."""
    words = ["gwradius", "train", *(path.name for path in data)]
    for keyword, value in sorted(click.get_current_context().params.items()):
        if keyword in _NOT_IN_RECIPE or value is None or value is False:
            continue
        words.append(option(keyword))
        if value is not True:
            words.append(Path(value).name if keyword == "eos_prior" else str(value))
    return shlex.join(words)
