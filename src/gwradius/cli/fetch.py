"""``gwradius fetch``."""

from pathlib import Path

import click

from gwradius.cli import options
from gwradius.cli.terminal import echo


@click.command("fetch")
@click.option(
    "--folder",
    type=options.PATH,
    metavar="DIR",
    help="Download nothing: take the files from this folder, the third analysis included.",
)
@click.option("--mirror", metavar="URL", help="Download from this web folder instead of the DCC.")
@click.option(
    "--digest",
    type=options.PATH,
    metavar="FILE",
    help="Also write the quantiles and contour lines that ship with gwradius.",
)
@options.force
def command(folder: Path | None, mirror: str | None, digest: Path | None, force: bool) -> None:
    """Download the LIGO-P1800115 samples into the cache, and verify their checksums.

    Only 'gwradius compare --paper' needs them. GWRADIUS_CACHE moves the cache.
    """
    from gwradius.io.files.atomic import check_output
    from gwradius.p1800115 import release as p1800115
    from gwradius.p1800115.digest import write_digest

    if folder and mirror:
        raise click.UsageError("Give --folder or --mirror, not both.")
    if digest:
        check_output(digest, force=force, inputs=options.named_files())
    if folder:
        p1800115.adopt(folder)
    for analysis in p1800115.ANALYSES:
        if analysis.address and not folder:
            p1800115.download(analysis, mirror=mirror)
        path = p1800115.cache() / analysis.file
        missing = f"not here; save it from {p1800115.PAGE} and pass --folder"
        echo(f"{analysis.title}: {path if path.exists() else missing}")
    if digest:
        write_digest(digest, force=force)
        echo(f"Wrote {digest}")
