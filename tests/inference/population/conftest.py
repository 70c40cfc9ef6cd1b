import pytest

import gwradius as gr
from gwradius._support.workers import silent
from gwradius.inference.events.sources import sources_of
from gwradius.inference.population.fits import Fits, Workers
from gwradius.pipeline.settings import make_settings


@pytest.fixture(scope="session")
def fit():
    """Reduce events to the members of a population."""

    def members(events, **options):
        sources, _ = sources_of(events, None, options.pop("sampling_prior", None))
        fits = Fits(sources, make_settings(**options), Workers(1, None, 1, silent))
        fits.fit()
        return [entry.member for entry in fits.entries]

    return members


@pytest.fixture(scope="session")
def survey():
    """Forty loud mergers whose source-frame masses are known to 8%."""
    shape = "gaussian:mean=1.4,sigma=0.12"
    return gr.simulate("SLy4", 40, population=shape, snr=150, mass_error=0.08, samples=500, seed=3)


@pytest.fixture(scope="session")
def members(fit, survey):
    return fit(list(survey))
