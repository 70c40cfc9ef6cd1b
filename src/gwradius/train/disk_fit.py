"""What ``gwradius disk-fit`` finds: a refit, and every model's scores on the simulations."""

from dataclasses import dataclass
from typing import Any

import msgspec

from gwradius._support import layout
from gwradius.fit import Fit
from gwradius.remnant.catalog import HeldOut, default_ensemble, disk_models
from gwradius.remnant.formula import formula_of
from gwradius.remnant.simulations import DiskScores, Simulations, scores
from gwradius.train.ensembles import count_held_out
from gwradius.vetting import Verdict, vet


@dataclass(frozen=True)
class DiskFitSummary:
    """The refit comes first in `scores` and `verdicts`."""

    refit: Fit[Any]
    scores: dict[str, dict[str, DiskScores]]
    """For each model, on ``all`` runs, and on ``training`` and ``testing`` if they differ."""
    verdicts: dict[str, Verdict]
    held_out: HeldOut | None
    """The coverage of the default ensemble, if the table allows a check."""
    notes: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        """Give the summary as JSON data."""
        return {
            "refit": {
                "name": self.refit.name,
                "coefficients": list(formula_of(self.refit).values),
                "verdict": self.verdicts[self.refit.name].as_dict(),
            },
            "scores": {
                name: {part: found._asdict() for part, found in parts.items()}
                | {"passed": self.verdicts[name].passed}
                for name, parts in self.scores.items()
            },
            "held_out": msgspec.to_builtins(self.held_out),
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        name = self.refit.name
        parts = self.scores[name]
        heading = [f"{measure} {part}" for measure in ("MSE", "chi2") for part in parts]
        rows = [
            [
                model,
                found["all"].runs,
                *(f"{score.mse:.6f}" if score.runs else "-" for score in found.values()),
                *(f"{score.chi2:.2f}" if score.runs else "-" for score in found.values()),
                "passes" if self.verdicts[model].passed else "rejected",
            ]
            for model, found in self.scores.items()
        ]
        numbers = ", ".join(f"{value:.7g}" for value in formula_of(self.refit).values)
        verdict = self.verdicts[name]
        lines = [
            f"{name}, on {parts.get('training', parts['all']).runs} runs: {numbers}",
            "It passes vetting." if verdict.passed else f"Vetting rejects it: it {verdict}.",
            "",
            layout.table([["model", "runs", *heading, "vetting"], *rows], "<>"),
            "",
            "MSE is in Msun^2. chi2 is the mean a run, with sigma = 0.5 M_disk + 5e-4 Msun.",
        ]
        if self.held_out:
            inside, runs = self.held_out.inside, self.held_out.runs
            lines.append(
                "With each EOS left out of its calibration, the default ensemble's 90% interval "
                f"holds {inside} of {runs} runs ({inside / runs:.0%})."
            )
        return "\n".join([*lines, *self.notes])


def summarize_disk_fit(refit: Fit[Any], simulations: Simulations) -> DiskFitSummary:
    """Score and vet a refit beside every shipped disk model."""
    runs = simulations.having("disk_mass")
    parts = {"all": runs}
    if not runs.training.all():
        parts |= {"training": runs.select(runs.training), "testing": runs.select(~runs.training)}
    fits: list[Fit[Any]] = [refit, *disk_models().values()]
    covered = count_held_out(default_ensemble("disk_mass").members, runs)
    unchecked = "Coverage is not checked: that needs lambda_tilde, and an eos column with several."
    return DiskFitSummary(
        refit,
        {fit.name: {part: scores(fit, rows) for part, rows in parts.items()} for fit in fits},
        {fit.name: vet(fit) for fit in fits},
        covered,
        runs.notes if covered else (*runs.notes, unchecked),
    )
