"""The files that ``gwradius infer`` writes: checked before the work, and written after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gwradius.errors import GwradiusError

if TYPE_CHECKING:
    from gwradius.inference.result import Inference


@dataclass(frozen=True)
class Outputs:
    """The paths of ``-o``, ``--figure``, ``--export-eos``, ``--ranking`` and ``--table``."""

    samples: Path | None
    figure: Path | None
    release: Path | None
    ranking: Path | None
    table: Path | None
    force: bool

    def check(self, inputs: Sequence[str | Path], eos_prior: str, events: int) -> None:
        """Refuse any path that could not be written, or that is an input."""
        from gwradius.inference.banks import is_family
        from gwradius.io.bank.release import check_release
        from gwradius.io.files.atomic import check_output
        from gwradius.io.posteriors import curves, format_to_write, sidecar

        paths = [self.samples, self.figure, self.release, self.ranking, self.table]
        places = [path.resolve() for path in paths if path]
        if len(set(places)) < len(places):
            raise GwradiusError("Two outputs have the same path. Give each its own.")
        if self.samples:
            # A table has its record and its curves in files beside it, as input and as output.
            beside = (sidecar.beside, curves.beside)
            kept = [*inputs, *(of(Path(path).absolute()) for path in inputs for of in beside)]
            check_output(self.samples, force=self.force, inputs=kept)
            for of in beside:
                check_output(of(self.samples), force=True, inputs=inputs)
            format_to_write(self.samples)
            if events > 1 and self.samples.suffix.lower() == ".nc":
                raise GwradiusError("A .nc file holds one event only. Write an .h5 file.")
        if self.figure:
            from gwradius.plot import style

            style.check_figure_path(self.figure, force=self.force, inputs=inputs)
        if self.release:
            others = [Path(path).resolve() for path in inputs if path] + places
            if sum(path.is_relative_to(self.release.resolve()) for path in others) > 1:
                raise GwradiusError(
                    f"{self.release} holds an input or another output. Pick another."
                )
            check_release(self.release, force=self.force)
        if self.ranking:
            if is_family(eos_prior):
                raise GwradiusError(
                    "--ranking ranks your own equations of state. Give them with --eos-prior."
                )
            check_output(self.ranking, force=self.force, inputs=inputs, endings=[".csv"])
        if self.table:
            if not events:
                raise GwradiusError("--table has a row for each event's FILE, and there is none.")
            check_output(self.table, force=self.force, inputs=inputs, endings=[".csv"])

    def write(self, result: "Inference", inputs: Sequence[str | Path]) -> list[Path]:
        """Write them all, and list what was written."""
        from gwradius.io.files.atomic import atomic_output
        from gwradius.io.files.table_writing import write_table
        from gwradius.io.posteriors import curves, format_to_write, writing

        written = []
        if self.samples:
            writing.write(result, self.samples, force=self.force)
            written.append(self.samples)
            if not curves.holds_curves(format_to_write(self.samples)):
                written.append(curves.beside(self.samples))
        tables = {self.ranking: result.ranking, self.table: self.table and result.event_table()}
        for path, columns in tables.items():
            if path and columns:
                with atomic_output(path, force=self.force) as scratch, scratch.open("wb") as file:
                    write_table(file, columns)
                written.append(path)
        if self.release:
            result.write_eos(self.release, force=self.force)
            written.append(self.release)
        if self.figure:
            from gwradius.plot import band, style

            style.save(band.eos_bands(result), self.figure, force=self.force, inputs=inputs)
            written.append(self.figure)
        return written
