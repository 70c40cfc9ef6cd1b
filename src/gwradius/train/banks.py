"""The project's own curves, drawn afresh wherever no curves are given."""

from dataclasses import replace

import numpy as np

from gwradius._support.workers import Progress, silent
from gwradius.io.eos_priors import load_eos_prior
from gwradius.tov.bank import Bank
from gwradius.tov.draws import draw_bank
from gwradius.tov.selection import paper_split

MIN_MAX_MASS = 1.9
"""Solar masses. Softer equations of state cannot hold the heaviest pulsars."""

CALIBRATION_SEED = 1
CALIBRATION_SIZES = {
    "polytrope": 1000,
    "spectral": 1000,
    "sound-speed": 1000,
    "hybrid": 1000,
    "mixed": 4000,
}
TRAINING_SIZE = 8000
PAPER_SIZE = 30_000


def draw(eos_prior: str, size: int, seed: int, *, jobs: int, progress: Progress = silent) -> Bank:
    """Draw curves that reach `MIN_MAX_MASS`."""
    prior = load_eos_prior(eos_prior)
    with progress("Solving stars", size) as advance:
        return draw_bank(
            prior, size, seed=seed, min_max_mass=MIN_MAX_MASS, jobs=jobs, progress=advance
        )


def by_family(*banks: Bank) -> dict[str, Bank]:
    """Give the families of some banks: each bank's in alphabetical order, with namesakes joined."""
    parts: dict[str, list[Bank]] = {}
    for bank in banks:
        names = np.unique(bank.family)
        for name in names:
            part = bank if len(names) == 1 else bank.select(bank.family == name)
            parts.setdefault(str(name), []).append(part)
    return {
        name: same[0] if len(same) == 1 else Bank.concatenate(same) for name, same in parts.items()
    }


def calibration_families(*, jobs: int = 1, progress: Progress = silent) -> dict[str, Bank]:
    """Give the curves behind every shipped error model: each family of each shipped prior."""
    families = {}
    for prior, size in CALIBRATION_SIZES.items():
        bank = draw(prior, size, CALIBRATION_SEED, jobs=jobs, progress=progress)
        for name, family in by_family(bank).items():
            families[name if name == prior else f"{prior}/{name}"] = family
    return families


def marked_as_in_paper(bank: Bank, seed: int) -> Bank:
    """Mark the training and validation sets of Bejger (2025), unless the bank has its own."""
    if bank.split.any():
        return bank
    return replace(bank, split=paper_split(bank.max_mass, bank.radius_1p4, seed=seed))


def paper_bank(seed: int, *, jobs: int = 1, progress: Progress = silent) -> Bank:
    """Draw curves by the recipe of Bejger (2025), and mark those that its selection keeps."""
    bank = draw("polytrope", PAPER_SIZE, seed, jobs=jobs, progress=progress)
    return marked_as_in_paper(bank, seed)
