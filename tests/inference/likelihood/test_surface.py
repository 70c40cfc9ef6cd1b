"""The fitted surface against the likelihood that its samples were drawn from."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from gwradius.inference.likelihood.fitting import fit_surface
from gwradius.inference.likelihood.nodes import fit_trend, group_rows
from gwradius.inference.likelihood.surface import IMPOSSIBLE

SIZE = 20_000


def true_log_likelihood(mass, value, fraction):
    return -0.5 * ((value - 500 - 300 * mass - 80 * (fraction - 0.5)) / 60) ** 2


@pytest.fixture(scope="module")
def fitted():
    """The prior is proportional to the value squared, so it must be divided out."""
    rng = np.random.default_rng(0)
    mass, fraction, value = rng.random((3, 40 * SIZE))
    value = 1400 * np.cbrt(value)
    kept = rng.random(len(mass)) < np.exp(true_log_likelihood(mass, value, fraction))
    mass, fraction, value = (column[kept][:SIZE] for column in (mass, fraction, value))
    weights = np.full(SIZE, 1 / SIZE)
    nodes = group_rows([(mass, 0.01, 20)], weights, SIZE)
    trend = fit_trend(value, fraction, [mass], weights)
    return fit_surface(value, fraction, trend, nodes, lambda v, _: v**2), nodes.mean(mass)


def read(surface, value, fraction):
    terms = surface.log_terms(value.astype("f4"), fraction.astype("f4"), slice(None))
    return terms - np.log(surface.weight)[:, None]


def test_it_recovers_the_likelihood_at_every_node(fitted):
    surface, mass = fitted
    rng = np.random.default_rng(1)
    value = 500 + 300 * mass[:, None] + rng.uniform(-130, 130, (20, 200))
    fraction = rng.uniform(0.07, 0.93, value.shape)
    error = read(surface, value, fraction) - true_log_likelihood(mass[:, None], value, fraction)
    assert np.std(error - error.mean(axis=1, keepdims=True)) < 0.06


def test_reading_the_table_is_bilinear_interpolation(fitted):
    surface, _ = fitted
    basis, rng = surface.basis, np.random.default_rng(2)
    offset = rng.uniform(basis.first, basis.last, (20, 50))
    fraction = rng.uniform(1 / 16, 15 / 16, offset.shape)
    value = offset + surface.shift[:, None] + surface.tilt * (fraction - 0.5)
    tables = surface.features @ surface.coefficients @ basis.on_grid().T - surface.log_norm[:, None]
    for node in (0, 19):
        axes = basis.offsets, (np.arange(8) + 0.5) / 8
        expected = RegularGridInterpolator(axes, tables[node].reshape(-1, 8))
        found = read(surface, value, fraction)[node]
        assert found == pytest.approx(expected((offset[node], fraction[node])), abs=1e-3)


def test_it_keeps_falling_beyond_the_samples_and_rules_out_nan(fitted):
    surface, _ = fitted
    for values in (np.linspace(1100, 9000, 40), np.linspace(250, -4000, 40)):
        found = read(surface, np.tile(values, (20, 1)), np.full((20, 40), 0.5))
        assert np.all(np.diff(found) < 1e-3)
        assert found[:, -1].max() < -50
    nothing = np.full((20, 1), np.nan)
    assert np.all(read(surface, nothing, nothing) <= 0.99 * IMPOSSIBLE)


def test_a_stored_likelihood_is_read_without_numba_or_scipy():
    code = (
        "import sys, gwradius.inference.constraints.stored, gwradius.inference.events.catalogue, "
        "gwradius.io.posteriors.curves; print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
