"""Chiral EFT and perturbative QCD, against printed values and plain quadrature."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad

import gwradius as gr
from gwradius.inference.constraints import theory
from gwradius.inference.constraints.built_in import of_theory
from gwradius.inference.constraints.stored import ChiralBand, shipped
from gwradius.tov.bank import Bank

BAND = shipped("chiral-eft", ChiralBand)


@pytest.fixture(scope="module")
def curves(flexible):
    few = flexible.select(slice(6))
    return replace(few, matter=gr.load_eos_prior("flexible").matter(few.unit))


def test_the_band_is_that_of_koehn_et_al():
    at = [0.12, 0.16, 0.24, 0.32]
    assert np.interp(at, BAND.density, BAND.low) == pytest.approx([0.807, 1.505, 3.483, 5.884])
    assert np.interp(at, BAND.density, BAND.high) == pytest.approx([1.177, 2.561, 8.193, 18.857])


def by_quadrature(curves, row, end):
    def penalty(density):
        low, high = (np.interp(density, BAND.density, edge) for edge in (BAND.low, BAND.high))
        pressure = curves.matter.pressure(density)[row]
        return -6 * max(low - pressure, pressure - high, 0) / (high - low)

    return quad(penalty, 0.12, end, epsrel=1e-3)[0] / (end - 0.12)


def test_chiral_eft_ends_where_it_is_told_or_at_a_curves_own_break(curves):
    ends = np.linspace(0.17, 0.32, 6)
    own = of_theory("chiral-eft").log_likelihood(replace(curves, parameters={"n_break": ends}))
    stated = of_theory("chiral-eft:1.5").log_likelihood(curves)
    for found, limits in ((own, ends), (stated, [0.24] * 6)):
        expected = [by_quadrature(curves, row, end) for row, end in enumerate(limits)]
        assert found == pytest.approx(expected, rel=0.01, abs=0.01)
    assert stated.min() < -3


def test_without_a_break_the_likelihood_is_averaged_over_it(curves):
    each = [
        theory.chiral_eft(BAND, end).log_likelihood(curves) for end in np.arange(0.162, 0.32, 0.004)
    ]
    found = of_theory("chiral-eft").log_likelihood(curves)
    assert np.exp(found) == pytest.approx(np.exp(each).mean(axis=0), abs=0.003)


def test_the_pqcd_point_and_weights():
    pressure, density = theory.qcd_point(np.array([0.5, 1, 2]))
    assert pressure == pytest.approx([2.3346, 3.8233, 4.2844], abs=1e-4)
    assert density == pytest.approx([6.1463, 6.4728, 6.8706], abs=1e-4)
    weights = theory.qcd_weight(np.full(3, 0.8), np.array([1.1, 1, 1]), np.array([1, 0.6, 0.3]))
    assert weights == pytest.approx([0, 0.882, 1], abs=0.002)


def test_pqcd_is_applied_at_the_centre_of_the_heaviest_star():
    bank = gr.read_eos_set(["SLy4", "APR", "DD2"])
    pressure = bank.central_pressure[bank.offsets[1:] - 1]
    grid = np.linspace(0.5, 1.5, 500)
    points = [
        [np.interp(p, table, values) for values in (grid, energies / 1000)] + [p / 1000]
        for p, table, energies in zip(
            pressure, bank.matter.pressure(grid), bank.matter.energy_density(grid), strict=True
        )
    ]
    found = np.exp(of_theory("pqcd").log_likelihood(bank))
    assert found == pytest.approx(theory.qcd_weight(*np.transpose(points)), abs=0.01)
    assert found.min() < 0.7 < found.max()


@pytest.mark.parametrize("name", ["chiral-eft", "pqcd"])
def test_curves_without_matter_are_refused(name):
    curves = Bank.from_curves([gr.eos_curve("SLy4")])
    with pytest.raises(gr.GwradiusError, match=f"{name} constrains the pressure, but"):
        gr.infer(constraints=name, eos_prior=curves, named_eos=())
