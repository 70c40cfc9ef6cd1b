"""Options that several verbs share, so that each is spelled one way."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from gwradius.constants import DEFAULT_RELATION, DEFAULT_SEED

PATH = click.Path(path_type=Path, readable=False)
_OUTPUTS = ("output", "table", "figure", "scatter", "digest", "export_eos", "ranking")


def split(text: str) -> list[str]:
    """Give the entries of a list with commas."""
    return [part.strip() for part in text.split(",") if part.strip()]


def eos_list(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> list[str]:
    """Collect the entries of ``--eos``, which may be repeated or have commas."""
    return [name for one in given for name in ([one] if os.path.exists(one) else split(one))]  # noqa: PTH110


def named_files(*, without: Sequence[str] = ()) -> list[str]:
    """Give every file that the running command's arguments and options name, but its outputs.

    These are never replaced. A list with commas names each entry, ``FILE:COLUMN`` names the file,
    and a folder names the tables in it.
    """
    from gwradius._support.paths import exists, is_data

    texts = []
    for keyword, value in click.get_current_context().params.items():
        if keyword not in (*_OUTPUTS, *without):
            given = list(value.values()) if isinstance(value, dict) else value
            values = given if isinstance(given, list | tuple) else [given]
            texts += [os.fspath(each) for each in values if isinstance(each, str | Path)]
    names = [name for text in texts for name in (text, *split(text), text.rpartition(":")[0])]
    files = [name for name in dict.fromkeys(names) if exists(name)]
    tables = [
        str(path)
        for folder in filter(os.path.isdir, files)
        for path in Path(folder).iterdir()
        if is_data(path.name)
    ]
    return [*files, *tables]


force = click.option("--force", is_flag=True, help="Replace the output if it exists.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    metavar="N",
    default=DEFAULT_SEED,
    show_default=True,
    help="Seed of the random draws.",
)
relation = click.option(
    "--relation",
    metavar="NAME|FILE",
    default=DEFAULT_RELATION,
    show_default=True,
    help="Radius relation: a name from 'gwradius models', or a file from 'gwradius train'.",
)
jobs = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Workers.  [default: up to all cores]"
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the dask.distributed cluster at this address."
)
interval = click.option(
    "--interval",
    type=click.Choice(["equal-tailed", "hdi"]),
    default="equal-tailed",
    show_default=True,
    help="Equal-tailed or highest-density intervals.",
)


table_columns = click.option(
    "--columns",
    metavar="NAME,...",
    help="Names of a table's columns, if it has no header, e.g. radius,mass,lambda; or pairs "
    "NAME=meaning for a header with other names.",
)
table_units = click.option(
    "--units",
    metavar="UNIT[,...]",
    help="Unit of pressure and energy density, if a table does not say, e.g. MeV/fm^3; or one "
    "unit for each column.",
)
eos_columns = click.option(
    "--eos-columns",
    metavar="NAME,...",
    help="Names of the columns of EOS files with no header, e.g. radius,mass,lambda; or pairs "
    "NAME=meaning.",
)
eos_units = click.option(
    "--eos-units",
    metavar="UNIT[,...]",
    help="Unit of pressure and energy density in EOS files that do not say, e.g. MeV/fm^3.",
)
eos_weights = click.option(
    "--eos-weights",
    metavar="FILE[:COLUMN]",
    help="Prior weights of a set of EOSs: by name, or one a line for numbered files.",
)


names = click.option(
    "--name",
    "--legend",
    "names",
    multiple=True,
    metavar="TEXT",
    help="A short name for legends and tables; give one for each analysis, in turn.",
)
table = click.option(
    "--table",
    type=PATH,
    metavar="FILE",
    help="Also save the summary, with a row for each analysis: a .csv, .md or .tex file.",
)
level = click.option(
    "--level",
    type=click.FloatRange(0.01, 0.999),
    default=0.9,
    show_default=True,
    help="The probability that each interval or limit holds.",
)
style = click.option(
    "--style",
    metavar="NAME|FILE",
    help="A matplotlib style to lay over the usual look, or 'current' for your matplotlibrc.",
)
keep_prior = click.option(
    "--keep-prior",
    is_flag=True,
    help="Keep the run's own prior on the tides, in place of one that is flat in radius.",
)
