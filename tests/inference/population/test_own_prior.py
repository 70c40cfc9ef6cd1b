"""Draws from a run's prior, once that is divided out, are flat in mass at a constant rate."""

import numpy as np
import pytest
from astropy.cosmology import Planck15
from bilby.core.prior import PowerLaw, PriorDict, Uniform
from bilby.gw.conversion import chirp_mass_and_mass_ratio_to_component_masses as components
from bilby.gw.prior import UniformInComponentsChirpMass, UniformInComponentsMassRatio

import gwradius as gr
from gwradius.inference.population.own_prior import own_prior
from gwradius.pipeline.inputs import physical_inputs
from gwradius.pipeline.settings import make_settings
from gwradius.sampling.stored import read_prior_file

SIZE = 150_000
MASSES = {
    "chirp mass and ratio": {"chirp_mass": Uniform(0.9, 2.6), "mass_ratio": Uniform(0.5, 1)},
    "flat in components": {
        "chirp_mass": UniformInComponentsChirpMass(0.9, 2.6),
        "mass_ratio": UniformInComponentsMassRatio(0.5, 1),
    },
    "components": {"mass_1": PowerLaw(-1.5, 1.5, 3), "mass_2": Uniform(1, 2.4)},
}


@pytest.mark.parametrize("masses", MASSES)
@pytest.mark.parametrize("power", [0, 2])
def test_the_weights_undo_bilbys_priors(tmp_path, masses, power):
    priors = PriorDict(MASSES[masses] | {"luminosity_distance": PowerLaw(power, 500, 3000)})
    priors.to_file(tmp_path, "run")
    rng = np.random.default_rng(0)
    drawn = {name: prior.rescale(rng.random(SIZE)) for name, prior in priors.items()}
    if "chirp_mass" in drawn:
        drawn["mass_1"], drawn["mass_2"] = components(
            drawn.pop("chirp_mass"), drawn.pop("mass_ratio")
        )
    drawn = {name: values[drawn["mass_1"] > drawn["mass_2"]] for name, values in drawn.items()}
    tides = dict(zip(("lambda_1", "lambda_2"), rng.uniform(1, 900, (2, len(drawn["mass_1"])))))  # noqa: B905
    inputs = physical_inputs(gr.Posterior(drawn | tides), make_settings())

    found = own_prior(inputs, read_prior_file(str(tmp_path / "run.prior")))
    mass_1, mass_2 = inputs.pair.masses
    inside = (mass_1 > 1.5) & (mass_1 < 1.8) & (mass_2 > 1.0) & (mass_2 < 1.5)
    weights = found.factor * inside
    assert np.average(mass_1, weights=weights) == pytest.approx(1.65, abs=0.003)
    assert np.average(mass_2, weights=weights) == pytest.approx(1.25, abs=0.005)
    grid = np.linspace(found.redshift.min(), found.redshift.max(), 400)
    rate = Planck15.differential_comoving_volume(grid).value / (1 + grid)
    expected = np.average(grid, weights=rate)
    assert np.average(found.redshift, weights=weights) == pytest.approx(expected, abs=0.003)
    assert found.has_masses
    assert found.farthest == pytest.approx(grid[-1], rel=0.01)
