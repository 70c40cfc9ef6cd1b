import numpy as np
import pytest
from astropy import units
from scipy.stats import norm

import gwradius as gr
from gwradius.inference.constraints.measured_mass import measured_mass
from gwradius.summary.credits import citations

GRID = np.linspace(0.03, 0.07, 9)


@pytest.fixture(scope="module")
def infer(bank):
    usual = {"eos_prior": bank, "named_eos": (), "samples": 4000}
    return lambda *events, **options: gr.infer(*events, **usual | options)


@pytest.fixture(scope="module")
def plain(infer, wide):
    return infer(wide, ejecta=True, samples=40_000)[0]


def total_ejecta(post):
    wind = np.random.default_rng(1).random(len(post))
    return post["ejecta_mass"] + wind * post["disk_mass"], wind


def assert_is_reweighted(found, plain, weights, **more):
    """The reference draws the ensembles row by row, and weights each row with the measurement."""
    names = ("radius_1p4", "mass_2_source", "disk_mass", "ejecta_mass")
    for name, values in ({name: plain[name] for name in names} | more).items():
        mean = np.average(values, weights=weights)
        deviation = np.sqrt(np.average((values - mean) ** 2, weights=weights))
        assert found[name].mean() == pytest.approx(mean, abs=0.08 * deviation), name
        assert found[name].std() == pytest.approx(deviation, rel=0.08), name
    gain = found.inference_record().log_evidence - plain.inference_record().log_evidence
    assert gain == pytest.approx(np.log(weights.mean()), abs=0.05)


def test_ejecta_weigh_on_curves_masses_and_wind_as_draws_of_the_ensembles_do(infer, wide, plain):
    found = infer(wide, ejecta_mass=(0.05, 0.01))[0]
    total, wind = total_ejecta(plain)
    weights = norm.pdf(total, 0.05, 0.01)
    assert_is_reweighted(found, plain, weights, total_ejecta_mass=total, wind_fraction=wind)
    keys = {paper.key for paper in citations(found)}
    assert {"Pang2023", "Nedora2022", "Lund2025", "Dietrich2017"} <= keys


def test_a_disk_mass_and_a_limit_on_the_ejecta_act_together(infer, wide, plain):
    found = infer(wide, disk_mass=(0.04, 0.02), ejecta_mass=("above", 0.02, 0.005))[0]
    weights = norm.pdf(plain["disk_mass"], 0.04, 0.02) * norm.cdf(
        total_ejecta(plain)[0], 0.02, 0.005
    )
    assert_is_reweighted(found, plain, weights)
    assert found["radius_1p4"].mean() < plain["radius_1p4"].mean() - 0.3


def test_a_black_holes_spin_is_weighted_too(infer, bank):
    rng = np.random.default_rng(0)
    event = {"mass_1_source": rng.uniform(4, 5, 3000), "mass_2_source": rng.uniform(1.3, 1.4, 3000)}
    event |= {"lambda_1": np.zeros(3000), "lambda_2": rng.uniform(0, 4000, 3000)}
    with pytest.raises(gr.GwradiusError, match=r"spin sets the kilonova.*bh_spin"):
        infer(event, disk_mass=(0.05, 0.02))
    event |= {"spin_1z": rng.uniform(-0.5, 0.7, 3000), "spin_2z": np.zeros(3000)}
    few = {"eos_prior": bank.select(slice(1200)), "ejecta": True}
    plain = infer(event, samples=30_000, **few)[0]
    result = infer(event, disk_mass=(0.1, 0.03), **few)
    weights = norm.pdf(plain["disk_mass"], 0.1, 0.03)
    assert_is_reweighted(result[0], plain, weights, spin_1z=plain["spin_1z"])
    assert "no scatter about simulations" in " ".join(str(result).split())


def test_with_several_events_the_kilonova_names_its_own(infer, wide):
    events = [gr.Posterior(wide, "toy")]
    for given in ((0.05, 0.01), {"GW17": (0.05, 0.01)}):
        with pytest.raises(gr.GwradiusError, match="must name its event, one of toy, GW190425"):
            infer(events, constraints="GW190425", ejecta_mass=given)
    with pytest.raises(gr.GwradiusError, match="there is none"):
        infer(constraints="pulsars", disk_mass=(0.1, 0.03))
    result = infer(events, constraints="GW190425", ejecta_mass={"toy": (0.05, 0.01)}, samples=300)
    assert "total_ejecta_mass" in result["toy"]
    assert "total_ejecta_mass" not in result["GW190425"]


def test_a_kilonova_that_the_stars_cannot_make_is_named(infer, wide):
    with pytest.warns(gr.GwradiusWarning) as caught:
        infer(wide, disk_mass=(0.85, 0.01), samples=300)
    assert any("kilonova disagrees" in str(warning.message) for warning in caught)


def test_the_prior_of_light_curve_samples_is_divided_out(tmp_path):
    rng = np.random.default_rng(0)
    logs = rng.uniform(-3, -0.5, 400_000)
    logs = logs[rng.random(len(logs)) < np.exp(-0.5 * ((10**logs - 0.05) / 0.015) ** 2)]
    flat = rng.normal(0.05, 0.015, 40_000).clip(0)
    np.savetxt(tmp_path / "log.dat", np.c_[logs, logs], header="log10_mej KNtheta", comments="")
    np.savetxt(tmp_path / "bare.dat", np.c_[flat, flat])
    parts = {"log10_mej_dyn": logs + np.log10(0.2), "log10_mej_wind": logs + np.log10(0.8)}
    for given, columns in (
        (tmp_path / "log.dat", None),
        (tmp_path / "bare.dat", "skip,mej"),
        (parts, None),
        (flat, None),
        ((0.05 * units.Msun, (0.015 * units.Msun).to("kg")), None),
    ):
        found = measured_mass("ejecta_mass", given, columns).mean(GRID, GRID)
        assert found == pytest.approx(norm.pdf(GRID, 0.05, 0.015), rel=0.06)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (0.05, "1-sigma error"),
        ((0.05, 0), "1-sigma error"),
        ((5, 1), "below 1 solar mass"),
        ((-1.3, 0.1), "below 1 solar mass"),
        (("under", 0.05, 0.01), "a limit"),
        ({"mej": np.full(200, -1.3)}, "starts with log10_"),
        ({"log10_mej_dyn": np.full(200, -2.0)}, "both 'mej_dyn' and 'mej_wind'"),
        ({"log10_mej": np.linspace(-2, -1, 200), "EOS": np.arange(200)}, "a joint fit"),
        (np.linspace(0.01, 0.05, 20), "at least 100"),
    ],
)
def test_what_is_no_measurement_is_refused(given, message):
    with pytest.raises(gr.GwradiusError, match=message):
        measured_mass("ejecta_mass", given)
