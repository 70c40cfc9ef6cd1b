import importlib
from pathlib import Path

import numpy as np
import pytest

from gwradius import binary
from gwradius.io.eos_priors import load_eos_prior
from gwradius.tov.draws import draw_bank

CHIRP = 1.2


@pytest.fixture(scope="session")
def bank():
    return draw_bank(load_eos_prior("spectral"), 3000, seed=5, min_max_mass=1.97)


@pytest.fixture(scope="session")
def flexible():
    return draw_bank(load_eos_prior("flexible"), 1500, seed=5, min_max_mass=1.97)


@pytest.fixture(scope="session")
def calibration():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "examples")
        return importlib.import_module("infer_calibration")


class Toy:
    """A known likelihood of (q, Lambda-tilde), sampled by rejection from a flat prior."""

    def __init__(self, centre=400.0, width=120.0, slope=0.0, second_peak=None):
        self.centres = [centre, second_peak or centre]
        self.width, self.slope = width, slope

    def likelihood(self, ratio, tilde):
        offsets = [tilde - centre - self.slope * (ratio - 1) for centre in self.centres]
        peaks = np.mean([np.exp(-0.5 * (x / self.width) ** 2) for x in offsets], axis=0)
        return peaks * np.exp(-0.5 * ((1 - ratio) / 0.12) ** 2)

    def samples(self, size=5000, *, seed=0, top=2500.0, power=1.0):
        """Each Lambda has the prior density Lambda^(1/power - 1) up to `top`."""
        rng, kept = np.random.default_rng(seed), np.empty((4, 0))
        while kept.shape[1] < size:
            ratio = rng.uniform(0.6, 1, 200_000)
            tides = top * rng.random((2, len(ratio))) ** power
            rows = np.array([*binary.component_masses(CHIRP, ratio), *tides])
            keep = rng.random(len(ratio)) < self.likelihood(ratio, binary.lambda_tilde(*rows))
            kept = np.hstack([kept, rows[:, keep]])
        names = ("mass_1_source", "mass_2_source", "lambda_1", "lambda_2")
        return dict(zip(names, kept[:, :size], strict=True))

    def exact(self, bank):
        """ln L of each curve, by quadrature."""
        ratio = 0.6 + 0.4 * (np.arange(200) + 0.5) / 200
        masses = binary.component_masses(CHIRP, ratio)
        tilde = binary.lambda_tilde(*masses, *(np.nan_to_num(bank.at_mass(m)[1]) for m in masses))
        return np.log(self.likelihood(ratio, tilde).sum(axis=1) + 1e-300)


@pytest.fixture(scope="session")
def toy():
    return Toy


@pytest.fixture(scope="session")
def wide():
    """Samples of a quiet event, which many curves fit."""
    return Toy(700, 350).samples(2000, top=5000)
