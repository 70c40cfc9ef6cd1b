"""The equation of state of a result: in memory, saved, released and ranked."""

from dataclasses import replace

import astropy.units as u
import numpy as np
import pytest
from msgspec.structs import replace as revise

import gwradius as gr
from gwradius.io.eos_tables.installed import named_table
from gwradius.record import InferenceRecord
from gwradius.tov.solver import solve_tables

pytestmark = pytest.mark.filterwarnings("ignore:The effective size is only")
QUICK = {"named_eos": (), "samples": 300}


@pytest.fixture(scope="module")
def result(wide, flexible):
    return gr.infer(wide, eos_prior=flexible, **QUICK)


def test_each_row_has_its_own_curve_and_matter(result):
    assert result.pressure(0.32).shape == result.radius(1.4 * u.Msun).shape == (300,)
    assert result.sound_speed_squared([0.2, 0.4, 0.6]).shape == (300, 3)
    np.testing.assert_array_equal(result.radius(1.4), result["radius_1p4"])
    np.testing.assert_array_equal(result.tidal_deformability(1.4), result["lambda_1p4"])
    np.testing.assert_array_equal(result.pressure(0.96), result["pressure_6nsat"])
    np.testing.assert_array_equal(result.curves.max_mass[result["eos_index"]], result["max_mass"])
    assert np.all((result["stiffness"] >= 0) & (result["stiffness"] <= 1))
    assert np.all(result.energy_density(0.32) > 0.32 * 930)
    heavier = result[0][~result.curves.has_twins[result["eos_index"]]]
    assert np.all(heavier["central_density_1"] >= heavier["central_density_2"] * (1 - 1e-9))


def test_the_central_density_is_that_of_a_published_star():
    tables, _ = solve_tables([named_table("SLY4")], family="sly")
    with pytest.warns(gr.GwradiusWarning, match="too few"):
        result = gr.infer(eos_prior=tables, **QUICK)
    # Douchin & Haensel (2001) give 1.21 fm^-3 at the maximum mass.
    assert result.central_density(tables.max_mass[0])[0] == pytest.approx(1.21, abs=0.015)


@pytest.mark.parametrize(
    ("ending", "events"),
    [(ending, events) for ending in (".h5", ".json", ".csv") for events in (0, 1, 2)]
    + [(".npz", 2), (".parquet", 2), (".nc", 0), (".nc", 1)],
)
def test_a_saved_result_keeps_its_equations_of_state(result, tmp_path, ending, events):
    parts = [replace(result[0], label=f"event_{number}") for number in range(events)]
    parts = parts or gr.infer(constraints="pulsars", eos_prior=result, **QUICK)
    path = tmp_path / f"result{ending}"
    gr.write(parts, path)
    assert (ending == ".h5") != (tmp_path / f"result{ending}.eos.h5").exists()
    saved = gr.read_all(path)[-1]
    np.testing.assert_array_equal(saved.pressure([0.2, 0.7]), parts[0].pressure([0.2, 0.7]))
    np.testing.assert_array_equal(saved[5:9].radius(1.7), parts[0].radius(1.7)[5:9])
    assert saved.log_evidence == parts[0].log_evidence
    gr.write(gr.read_all(path), tmp_path / f"copy{ending}")
    assert gr.read_all(tmp_path / f"copy{ending}")[0].central_density(1.4).shape == (300,)


@pytest.mark.slow
def test_bilby_and_pesummary_still_open_a_saved_result(result, tmp_path):
    import bilby
    from pesummary.io import read

    gr.write(result, tmp_path / "one.hdf5")
    assert len(bilby.read_in_result(tmp_path / "one.hdf5").posterior) == 300
    gr.write([replace(result[0], label=label) for label in "ab"], tmp_path / "two.h5")
    assert len(read(str(tmp_path / "two.h5")).samples_dict["b"]["radius_1"]) == 300


def test_a_table_without_its_own_curves_says_so(result, flexible, tmp_path):
    gr.write(result, tmp_path / "a.csv")
    gr.write_bank(flexible.select([0]), tmp_path / "a.csv.eos.h5", force=True)
    with pytest.raises(gr.GwradiusError, match=r"needs the file a\.csv\.eos\.h5"):
        gr.read(tmp_path / "a.csv").pressure(0.3)


def test_a_result_of_version_1_says_what_it_lacks(result):
    old = InferenceRecord(
        *(getattr(result.inference_record(), n) for n in InferenceRecord.__struct_fields__[:11])
    )
    post = replace(result[0], record=revise(result[0].record, inference=old), curves=None)
    for method in (lambda: post.pressure(0.3), lambda: post.radius(1.6), lambda: post.log_evidence):
        with pytest.raises(gr.GwradiusError, match=r"saved by gwradius 0\.1"):
            method()
    assert "It lacks the pressure" in str(gr.summarize(post))


def test_the_release_reads_back_in_each_form(result, tmp_path):
    folder, curves = tmp_path / "release", result.curves
    result.write_eos(folder)
    density, energy, pressure = np.loadtxt(folder / "tables" / "3.dat", unpack=True)
    assert np.interp(0.3, density, pressure) == pytest.approx(curves.matter.pressure(0.3)[2], 0.01)
    assert np.all(energy > 930 * density)
    for part, tolerance in (("curves", 1e-6), ("tables", 0.03)):
        bank = gr.read_eos_set(folder / part, weights=folder / "weights.txt")
        np.testing.assert_allclose(bank.weights / bank.weights.sum(), curves.weights, rtol=1e-6)
        assert np.quantile(np.abs(bank.radius_1p4 - curves.radius_1p4), 0.98) < tolerance
    again = gr.infer(eos_prior=folder, **QUICK)
    assert again["radius_1p4"].mean() == pytest.approx(result["radius_1p4"].mean(), abs=0.02)
    with pytest.raises(gr.GwradiusError, match="force=True"):
        result.write_eos(folder)
    with pytest.raises(gr.GwradiusError, match="holds other files"):
        result.write_eos(tmp_path, force=True)


def test_an_earlier_result_is_a_prior_that_knows_its_data(flexible, tmp_path):
    first = gr.infer(constraints="J0030", eos_prior=flexible, named_eos=())
    gr.write(first, tmp_path / "first.h5")
    both = gr.infer(constraints="J0030,GW170817", eos_prior=flexible, named_eos=())
    second = gr.infer(constraints="GW170817", eos_prior=tmp_path / "first.h5", named_eos=())
    assert first.log_evidence + second.log_evidence == pytest.approx(both.log_evidence, abs=0.03)
    with pytest.raises(gr.GwradiusError, match="already hold J0030"):
        gr.infer(constraints="nicer", eos_prior=first)


def test_a_users_set_is_ranked_by_name_with_its_weights(toy):
    truth, names = toy(420, 100), ["SLy4", "BSk21", "H4", "APR", "FPS"]
    weights = dict(zip(names, [1, 1, 1, 0.01, 1], strict=True))
    with pytest.warns(gr.GwradiusWarning, match="too few for an interval"):
        result = gr.infer(
            truth.samples(), eos_prior=names, eos_weights=weights, min_max_mass=1.97, **QUICK
        )
    exact = np.exp(truth.exact(gr.read_eos_set(names))) * [1, 1, 1, 0.01, 0]
    found = dict(zip(result.ranking["eos"], result.ranking["probability"], strict=True))
    assert [found[name] for name in names] == pytest.approx(exact / exact.sum(), abs=0.02)
    text = str(result)
    assert text.index("SLy4") < text.index("BSk21") < text.index("maximum mass too low")


def test_the_summary_has_the_prior_of_each_quantity(result, flexible):
    found = result.summary().as_dict()
    prior = gr.load_eos_prior("flexible").matter(flexible.unit).pressure(0.32)
    assert found["pressure_2nsat"]["prior"]["median"] == pytest.approx(np.median(prior), rel=0.03)
    assert found["radius_2p0"]["nan"] == np.mean(result["max_mass"] < 2)
    assert found["parameters"]["jump"]["prior"]["high"] < 1.1


def test_weak_data_and_missing_values_are_said(flexible):
    rng = np.random.default_rng(0)
    samples = {
        "mass_1_source": rng.uniform(1.9, 2.6, 3000),
        "mass_2_source": rng.normal(1.5, 0.01, 3000),
        "lambda_1": rng.uniform(0, 5000, 3000),
        "lambda_2": rng.uniform(0, 5000, 3000),
    }
    result = gr.infer(samples, eos_prior=flexible, ejecta=True, named_eos=())
    text = " ".join(str(result).split())
    assert "added almost nothing" in text
    assert f"{np.isnan(result['disk_mass']).mean():.1%} of the samples have a black hole of" in text
    assert "ejecta_mass" in text


def test_steps_are_the_results_of_their_constraints(flexible):
    options = {"eos_prior": flexible, "named_eos": ()}
    result = gr.infer(constraints=["chiral-eft", "J0614", "GW170817"], stepwise=True, **options)
    alone = gr.infer(constraints=["chiral-eft", "J0614"], **options)
    steps = result.inference_record().steps
    assert [step.name for step in steps] == ["chiral-eft", "J0614", "GW170817"]
    assert steps[1].log_evidence == pytest.approx(alone.log_evidence)
    assert steps[1].intervals["radius_1p4"][1] == pytest.approx(
        np.median(alone["radius_1p4"]), 0.003
    )
    assert "+ J0614" in str(result)
