"""The constraints that ship: their names, their numbers, and that none counts twice."""

import importlib
from pathlib import Path

import numpy as np
import pytest

import gwradius as gr
from gwradius import binary
from gwradius.inference.constraints import built_in, stored
from gwradius.inference.data import gather
from gwradius.inference.likelihood.xray import XrayLikelihood
from gwradius.io.xray import XraySamples
from gwradius.stats.intervals import quantiles
from gwradius.summary.credits import citations
from gwradius.tov.bank import Bank

pytestmark = pytest.mark.filterwarnings("ignore:The effective size is only")


@pytest.fixture
def infer(flexible):
    return lambda *events, **options: gr.infer(*events, eos_prior=flexible, named_eos=(), **options)


def names(constraints, pulsars=(), xray=()):
    data = gather(constraints, pulsars, xray, None, allow_duplicates=False)
    return [constraint.name for constraint in data.constraints]


def j0740(label):
    return XraySamples(
        label, *np.random.default_rng(0).normal([2.07, 12.5], [0.07, 1], (3000, 2)).T
    )


def test_names_are_taken_as_people_type_them():
    assert names("gw170817, Chiral_EFT,PSR J0030+0451") == ["GW170817", "chiral-eft", "J0030+0451"]
    for typed, message in (("niser", "Did you mean nicer"), ("chiral-eft:0.24", "from 1 to 2")):
        with pytest.raises(gr.GwradiusError, match=message):
            names(typed)


def test_nothing_counts_twice():
    assert len(names(["J0030", "nicer", "J0030"])) == 4
    assert [name[:5] for name in names("pulsars")] == ["J1614", "J0740"]
    assert names("pulsars,J0740") == ["J1614-2230 of 1.937 +- 0.014 Msun", "J0740+6620"]
    assert len(names("pulsars", xray=j0740("mine"))) == 2
    for constraints, more in (
        ("pulsars", {"pulsars": [(2.08, 0.07)]}),
        ("nicer", {"pulsars": [(2.08, 0.07)]}),
        ("nicer", {"xray": j0740("J0740_miller")}),
        (["chiral-eft", "chiral-eft:1.5"], {}),
    ):
        with pytest.raises(gr.GwradiusError, match="twice"):
            names(constraints, **more)


def test_heavy_pulsars_take_the_place_of_the_cut(infer):
    cuts = [
        infer(constraints=name).inference_record().min_max_mass for name in ("J0030", "pulsars")
    ]
    assert cuts == [1.97, 0]


def test_a_built_in_event_has_its_stars_and_its_paper(infer, wide):
    result = infer(constraints=["GW170817", "J0437"])
    event = result["GW170817"]
    chirp = binary.chirp_mass(event["mass_1_source"], event["mass_2_source"])
    assert chirp == pytest.approx(1.1858, abs=1e-3)
    assert np.all(event["mass_1_source"] >= event["mass_2_source"])
    assert {"GWTC1", "Choudhury2024"} <= {citation.key for citation in citations(event)}
    with pytest.raises(gr.GwradiusError, match="counted twice"):
        infer(gr.Posterior(wide, "my GW170817"), constraints="GW170817")
    assert len(infer(wide, constraints="GW190425")) == 2


@pytest.mark.parametrize(
    ("name", "radius"), [("J0030", 12.7), ("J0437", 11.35), ("J0614", 10.3), ("J0740", 12.5)]
)
def test_each_pulsar_has_its_published_radius(name, radius):
    radii = np.linspace(8, 16, 161)
    mass = np.tile(np.linspace(0.5, 2.6, 8), len(radii))
    upright = Bank.from_stars(np.repeat(radii, 8), mass, np.repeat(radii, 8), 1e3 / mass**6)
    likelihood = np.exp(built_in.xray_star(name).likelihood.log_likelihood(upright.star_table))
    assert quantiles(radii, [0.5], likelihood)[0] == pytest.approx(radius, abs=0.04)


def test_the_shipped_likelihoods_are_those_of_their_files(data, flexible, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples")
    for name, fresh in importlib.import_module("fit_constraints").documents(data):
        shipped = stored.shipped(name, type(fresh))
        if name == "chiral-eft":
            assert shipped == fresh
            continue
        ours, theirs = (x.likelihood.log_likelihood(flexible.star_table) for x in (shipped, fresh))
        np.testing.assert_allclose(np.exp(ours), np.exp(theirs), atol=0.01)
        assert isinstance(shipped.likelihood, XrayLikelihood) == (name in built_in.XRAY)


@pytest.mark.parametrize(
    ("file", "label"),
    [("GW170817_GWTC-1.hdf5", "highSpin"), ("low_spin_PhenomPNRT_posterior_samples.dat", None)],
)
def test_a_file_of_a_built_in_event_is_refused_under_any_name(data, infer, file, label):
    columns = dict(gr.read(data / "posteriors" / file, label))
    with pytest.raises(gr.GwradiusError, match="beyond chance"):
        infer(columns, constraints="GW170817", redshift=0.0099)
