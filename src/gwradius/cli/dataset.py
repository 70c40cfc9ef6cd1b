"""``gwradius dataset``: a bank of star curves, from a prior or from a set of EOS files."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwradius.cli import options
from gwradius.cli.terminal import echo, echo_json, progress
from gwradius.errors import GwradiusError

if TYPE_CHECKING:
    from gwradius.io.bank.building import Built
    from gwradius.tov.bank import Bank

_CURVES_WORTH_A_WORKER = 10_000
"""Below this, starting a process takes longer than the work that it would save."""


@click.command("dataset")
@click.option(
    "--eos-prior",
    metavar="NAME|FILE",
    default="polytrope",
    show_default=True,
    help="polytrope, spectral, sound-speed, hybrid, mixed, your own TOML file, or a set of EOSs: a "
    "folder of tables or curves, or a file with many.",
)
@click.option("--size", type=int, metavar="N", help="Accepted curves to draw from a prior.")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FILE",
    required=True,
    help="The bank: .h5 or .hdf5.",
)
@click.option(
    "--min-max-mass",
    type=click.FloatRange(0, 5),
    metavar="M",
    help="Also reject curves whose maximum mass is below this, in solar masses.",
)
@click.option(
    "--paper-selection",
    is_flag=True,
    help="Of the curves drawn, keep Bejger's (2025) training and validation sets.",
)
@options.eos_columns
@options.eos_units
@options.eos_weights
@options.seed
@options.jobs
@options.scheduler
@options.as_json
@options.force
def command(
    eos_prior: str,
    size: int | None,
    output: Path,
    min_max_mass: float | None,
    paper_selection: bool,
    eos_columns: str | None,
    eos_units: str | None,
    eos_weights: str | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    force: bool,
) -> None:
    """Build a bank of star curves: drawn from a prior, or solved from a set of EOS files.

    The same seed gives the same bank for any number of workers. If the run is interrupted, the
    same command takes it up again.
    """
    from gwradius._support.workers import all_cores
    from gwradius.io.bank.building import build_bank
    from gwradius.io.eos_priors import load_eos_prior
    from gwradius.io.eos_tables.sets import is_eos_set, read_eos_set
    from gwradius.io.files.atomic import check_output

    check_output(output, force=force, inputs=options.named_files(), endings=(".h5", ".hdf5"))
    if is_eos_set(eos_prior):
        if size is not None or scheduler:
            raise click.UsageError("--size and --scheduler are for a prior. A set is taken whole.")
        bank = read_eos_set(
            eos_prior,
            columns=eos_columns,
            units=eos_units,
            weights=eos_weights,
            jobs=jobs or all_cores(),
            prefix="eos_",
        )
        built = _write_set(
            bank, output, min_max_mass or 0, seed if paper_selection else None, force
        )
    elif eos_columns or eos_units or eos_weights:
        raise click.UsageError(
            "--eos-columns, --eos-units and --eos-weights are for a set of EOSs."
        )
    else:
        prior = load_eos_prior(eos_prior)
        if size is None:
            raise click.UsageError("Give the number of curves to draw, as in --size 20000.")
        with progress(f"Solving {prior.name} curves", size) as advance:
            built = build_bank(
                prior,
                size,
                output,
                seed=seed,
                min_max_mass=min_max_mass,
                paper_selection=paper_selection,
                jobs=jobs or max(min(all_cores(), size // _CURVES_WORTH_A_WORKER), 1),
                scheduler=scheduler,
                force=force,
                progress=advance,
            )
    _report(built, output, size, paper_selection, as_json)


def _write_set(
    bank: "Bank", output: Path, min_max_mass: float, selection_seed: int | None, force: bool
) -> "Built":
    from gwradius.io.bank import write_bank
    from gwradius.io.bank.building import Built
    from gwradius.tov.selection import paper_selection

    heavy = bank.max_mass >= min_max_mass
    if not heavy.any():
        raise GwradiusError(f"No curve reaches {min_max_mass:g} Msun. Lower --min-max-mass.")
    rejections = {} if heavy.all() else {"maximum mass too low": int(sum(~heavy))}
    bank = replace(bank.select(heavy), recipe={**bank.recipe, "rejections": rejections})
    if selection_seed is not None:
        bank = paper_selection(bank, seed=selection_seed)
    write_bank(bank, output, force=force)
    return Built(dict(bank.recipe), bank.max_mass, bank.radius_1p4, bank.split, 0)


def _report(built: "Built", output: Path, drawn: int | None, selected: bool, as_json: bool) -> None:
    import numpy as np

    from gwradius.tov.bank import TRAINING, VALIDATION

    quantiles = {
        name: np.percentile(values[values > 0], [5, 50, 95]).tolist()
        for name, values in (("max_mass", built.max_mass), ("radius_1p4", built.radius_1p4))
        if np.any(values > 0)
    }
    sets = {"training": TRAINING, "validation": VALIDATION} if selected else {}
    counts = {name: int(np.sum(built.split == code)) for name, code in sets.items()}
    recipe, curves = built.recipe, len(built.split)
    if as_json:
        done = {"output": str(output), "curves": curves, "resumed": built.resumed}
        echo_json(done | counts | {"quantiles": quantiles, "recipe": recipe})
        return
    echo(f"Wrote {curves:,} {recipe.get('prior', 'star')} curves to {output}")
    if built.resumed:
        echo(f"  Resumed: {built.resumed:,} were already solved")
    if drawn:
        echo(f"  Accepted {drawn:,} of {recipe['draws']:,} draws with seed {recipe['seed']}")
    for note in recipe.get("notes", ()):
        echo(f"  Note: {note}")
    for reason, number in recipe["rejections"].items():
        echo(f"  Rejected {number:,}: {reason}")
    if counts:
        echo("  Selected " + ", ".join(f"{n:,} for {name}" for name, n in counts.items()))
    for name, label in (("max_mass", "M_max, Msun"), ("radius_1p4", "R(1.4), km")):
        if name in quantiles:
            echo(f"  {label}, 5% / 50% / 95%: " + " / ".join(f"{q:.2f}" for q in quantiles[name]))
