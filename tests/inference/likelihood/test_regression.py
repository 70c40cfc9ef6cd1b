"""The penalised regression of counts, against closed forms and scipy."""

import numpy as np
import pytest
from scipy import optimize, special

from gwradius.inference.likelihood.regression import Group, fit_counts

X = np.linspace(-4, 4, 41)
ONE_NODE = np.ones((1, 1))


def free(*members):
    return Group(np.array(members), None)


def test_a_quadratic_keeps_the_mean_and_variance():
    counts = np.random.default_rng(0).poisson(300 * np.exp(-0.5 * ((X - 0.7) / 0.8) ** 2))[None]
    cell = np.column_stack([X, X**2])
    fit = fit_counts(counts, np.ones((1, 41)), ONE_NODE, cell, [free(0, 1)], np.zeros((1, 2)))
    assert fit.expected[0] == pytest.approx(counts[0] @ cell / counts.sum(), abs=2e-3)
    assert np.exp(cell @ fit.coefficients[0] - fit.log_norm[0]).sum() == pytest.approx(1)


def test_coefficients_and_covariance_match_scipy():
    rng = np.random.default_rng(1)
    node, cell = np.column_stack([np.ones(5), np.linspace(-1, 1, 5)]), np.column_stack([X, X**2])
    exposure = rng.uniform(0.2, 1, (5, 41)) * (X > -2)
    counts = rng.poisson(200 * exposure * np.exp(node @ [[0.3, -0.5], [0.4, 0]] @ cell.T))

    def cost(theta):
        eta = node @ np.append(theta, 0).reshape(2, 2) @ cell.T
        return counts.sum(axis=1) @ special.logsumexp(eta, b=exposure, axis=1) - np.sum(
            counts * eta
        )

    best = optimize.minimize(cost, np.zeros(3), method="Nelder-Mead", tol=1e-9).x
    hessian = optimize.approx_fprime(best, lambda x: optimize.approx_fprime(x, cost, 1e-4), 1e-4)
    fit = fit_counts(counts, exposure, node, cell, [free(0, 1, 2)], np.zeros((2, 2)))
    assert fit.coefficients.ravel() == pytest.approx([*best, 0], abs=2e-3)
    np.testing.assert_allclose(fit.covariance, np.linalg.inv(hessian), rtol=0.03, atol=1e-6)


@pytest.mark.parametrize("bump", [0.0, 1.0])
def test_the_data_set_the_strength_of_a_penalty(bump):
    hats = np.maximum(1 - np.abs(X[:, None] - np.arange(-3, 4)), 0)
    counts = np.random.default_rng(2).poisson(400 * np.exp(-0.2 * X**2 + bump * hats[:, 4]))[None]
    groups = [free(0, 1), Group(np.arange(2, 9), np.eye(7))]
    cell = np.column_stack([X, X**2, hats])
    fit = fit_counts(counts, np.ones((1, 41)), ONE_NODE, cell, groups, np.zeros((1, 9)))
    found = fit.coefficients[0, 2:]
    assert found[4] - (found[3] + found[5]) / 2 == pytest.approx(bump, abs=0.1 if bump else 0.04)
