import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gwradius as gr
from gwradius.classification import known
from gwradius.remnant import em_bright
from gwradius.stats.intervals import quantiles

STUDY = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "classify_calibration.py"))


def masses(heavy, light, spread=0.0, size=2000, **more):
    rng = np.random.default_rng(0)
    drawn = rng.normal([heavy, light], spread, (size, 2)).T
    more = {name: np.full(size, value) for name, value in more.items()}
    return {"mass_1_source": drawn[0], "mass_2_source": drawn[1]} | more


@pytest.fixture(scope="module")
def curves():
    return [gr.eos_curve(name) for name in ("SLy4", "MPA1", "H4")]


def test_without_tides_it_is_the_average_over_samples_and_curves(curves):
    samples, weights = masses(3.2, 1.5, 0.4, spin_1z=0.4), np.array([0.5, 0.3, 0.2])
    heavy, light = np.sort([samples["mass_1_source"], samples["mass_2_source"]], axis=0)[::-1]
    samples |= {"mass_1_source": heavy, "mass_2_source": light}
    found = gr.classify(samples, eos_prior=curves, eos_weights=weights)
    remnant = [
        em_bright.has_remnant(heavy, light, 0.4, c.at_mass(light)[0], c.max_mass).mean()
        for c in curves
    ]
    stars = [np.mean(light <= curve.max_mass) for curve in curves]
    assert 0.2 < found.has_remnant < 0.8
    assert found.has_remnant == pytest.approx(weights @ remnant, abs=0.01)
    assert found.neutron_star_2 == pytest.approx(weights @ stars, abs=0.01)
    assert found.has_mass_gap == pytest.approx(np.mean((heavy > 3) & (heavy < 5)), abs=0.01)
    assert not found.used_tides


def test_one_curve_gives_its_radii_and_threshold(curves):
    light, heavy = (gr.classify(masses(m, m), eos_prior=curves[:1]) for m in (1.35, 1.5))
    assert light.intervals["radius_1"].median == pytest.approx(curves[0].at_mass(1.35)[0], abs=0.01)
    # The two thresholds of SLy4 are 2.83 and 2.79 Msun.
    assert (light.prompt_collapse, heavy.prompt_collapse) == (0, 1)


def test_two_black_holes_get_a_plain_answer():
    for more in ({}, {"lambda_1": 0.0, "lambda_2": 0.0}):
        found = gr.classify(masses(36, 29, 2, **more))
        assert str(found).splitlines()[1] == "Two black holes: no matter is left."
        assert (found.has_ns, found.has_remnant, found.prompt_collapse) == (0, 0, 1)


def test_a_missing_spin_is_never_guessed():
    samples = masses(5, 1.3, 0.05)
    unknown = gr.classify(samples)
    assert np.isnan(unknown.has_remnant)
    assert "disk_mass" not in unknown.intervals
    assert "bh_spin" in unknown.notes[0]
    assert gr.classify(samples, bh_spin=0.9).has_remnant > 0.99
    assert gr.classify(samples | {"chi_eff": np.full(2000, -0.3)}).limits["disk_mass"] == 0
    assert gr.classify(masses(60, 1.4, 0.05)).neutron_star_2 == 1


@pytest.mark.parametrize(("name", "snr"), [("APR4_EPP", 80), ("MPA1", 80), ("H4", 300)])
def test_tides_move_the_radius_to_the_truth(name, snr):
    post = gr.simulate(name, 1, snr=snr, population="flat:high=1.5")[0]
    found, truth = gr.classify(post), post.injection["radius_2"]
    assert found.used_tides
    assert found.intervals["radius_2"].median == pytest.approx(truth, abs=0.4)
    assert any("sharper" in note for note in found.notes) == (name == "H4")
    assert gr.classify(post, tides=False).intervals["radius_2"].median == pytest.approx(
        11.6, abs=0.3
    )


def test_tides_that_cannot_be_used_are_named():
    samples = masses(1.45, 1.3, 0.03)
    tides = np.random.default_rng(1).uniform(100, 500, 2000)
    ratio = samples["mass_1_source"] / samples["mass_2_source"]
    found = gr.classify(samples | {"lambda_1": tides, "lambda_2": tides * ratio**6})
    assert not found.used_tides
    assert "tied together" in found.notes[0]


def test_an_event_in_the_given_result_is_not_counted_twice(tmp_path):
    one, other = gr.simulate("SLy4", 2, snr=40, samples=1000)
    result = gr.infer(one, eos_prior="spectral", bank_size=2000, samples=500, named_eos=())
    gr.write(result, tmp_path / "result.h5")
    for source in (result, tmp_path / "result.h5"):
        again = gr.classify(one, eos_prior=source)
        assert not again.used_tides
        expected = np.median(result["radius_2"])
        assert again.intervals["radius_2"].median == pytest.approx(expected, abs=0.1)
    assert gr.classify(other, eos_prior=result).used_tides
    with pytest.raises(gr.GwradiusError, match="eos_prior"):
        gr.classify(result)


def test_convert_gives_these_numbers_where_the_radius_is_not_measured(example):
    post = gr.convert(gr.simulate("SLy4", 1, snr=10, black_holes=1, bh_mass=4, bh_spin=0.3)[0])
    summary, found = gr.summarize(post), gr.classify(post)
    assert summary.verdict == "not measured"
    assert summary.intervals["disk_mass"] == found.intervals["disk_mass"]
    assert "gwradius classify" in " ".join(str(summary).split())
    assert "pulsars" in gr.plot.disk_masses(post).axes[0].get_title()
    own = gr.summarize(post, keep_prior=True).intervals["disk_mass"]
    assert own.median == pytest.approx(np.nanmedian(post["disk_mass"]))
    assert gr.summarize(example).classification is None


@pytest.mark.filterwarnings("ignore::gwradius.GwradiusWarning")
@pytest.mark.parametrize("name", ["prompt_collapse", "has_remnant"])
def test_sure_answers_and_radii_hold_for_nuclear_equations_of_state(name):
    curves = [gr.eos_curve(eos) for eos in ("SLy4", "APR", "MPA1", "ENG", "BSk20")] * 8
    said, true, held = STUDY["study"](curves, name, (8, 30))
    assert true[said < 0.1].mean() < 0.1
    assert true[said > 0.9].mean() > 0.9
    assert held.mean() >= 0.8


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::gwradius.GwradiusWarning")
@pytest.mark.parametrize("name", ["prompt_collapse", "has_remnant"])
def test_probabilities_are_calibrated_when_the_set_holds_the_truth(name):
    bank = gr.draw_bank(gr.load_eos_prior("polytrope"), 1000)
    bank = bank.select((bank.max_mass > 2.01) & (bank.radius_1p4 < 13))
    curves = [bank[index % len(bank)] for index in range(300)]
    said, true, _ = STUDY["study"](curves, name, (8, 30), eos_prior=known.known_eos(bank))
    for rows in (said < 0.3, (said >= 0.3) & (said < 0.7), said >= 0.7):
        error = np.sqrt(np.sum(said[rows] * (1 - said[rows]))) / rows.sum()
        assert true[rows].mean() == pytest.approx(said[rows].mean(), abs=3 * error)


def test_an_analysis_is_picked_as_convert_picks_it(tmp_path):
    both = [gr.Posterior(masses(1.4, 1.3), "stars"), gr.Posterior(masses(30, 20), "holes")]
    gr.write(both, tmp_path / "both.npz")
    assert gr.classify(tmp_path / "both.npz", label="holes").has_ns == 0
    assert gr.classify({"a": 1.4, "mass_2_source": 1.3}, columns={"a": "mass_1_source"}).has_ns == 1


def test_named_equations_of_state_can_be_the_set():
    samples = masses(2.2, 1.4, spin_1z=0.0)
    assert gr.classify(samples, eos_prior="sly4").neutron_star_1 == 0
    result = gr.classify(samples, eos_prior="SLy4,MPA1")
    assert result.neutron_star_1 == pytest.approx(0.5, abs=0.01)
    labels = [label.get_text() for label in gr.plot.disk_masses(result).axes[0].get_yticklabels()]
    assert "kruger2020\n(50.0%)" in labels


def test_the_command_takes_a_folder(run, tmp_path):
    (folder := tmp_path / "events").mkdir()
    gr.write(gr.Posterior(masses(36, 29, 2), "a|b"), folder / "holes.npz")
    gr.write(gr.Posterior(masses(1.7, 1.6, 0.01)), folder / "stars.csv")
    (folder / "bad.dat").write_text("nothing\n")
    options = ["--table", tmp_path / "t.md", "-o", tmp_path / "rows", "--json"]
    printed = json.loads(run("classify", folder, *options, status=2).stdout)
    assert [each["has_ns"] for each in printed["analyses"]] == [0, 1]
    assert "bad.dat" in printed["failures"][0]["file"]
    assert r"| holes.npz a\|b | 0.0% |" in (tmp_path / "t.md").read_text()
    rows = gr.read(tmp_path / "rows" / "stars_classified.csv")
    chance = printed["analyses"][1]["prompt_collapse"]
    assert rows["prompt_collapse_probability"].mean() == pytest.approx(chance)
    run("classify", folder / "stars.csv", "-o", folder / "stars.csv", "--force", status=2)
    assert "gwradius classify" in run("convert", folder / "stars.csv", status=2).stderr


def test_it_loads_no_solver(example):
    script = f"import sys, gwradius as gr; gr.classify({str(example)!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "scipy", "pandas"} & set(loaded)


@pytest.mark.slow
def test_the_shipped_set_is_what_its_command_gives(tmp_path):
    known.rebuild(tmp_path / "known.npz")
    fresh, shipped = np.load(tmp_path / "known.npz"), np.load(known.SHIPPED)
    assert shipped["command"] == known.COMMAND
    ends = [quantiles(f["max_mass"], [0.1, 0.5, 0.9], f["weights"]) for f in (fresh, shipped)]
    assert ends[0] == pytest.approx(ends[1], abs=0.04)


def test_the_three_real_events(data):
    folder = data / "posteriors"
    gw170817 = gr.read(folder / "GW170817_GWTC-1.hdf5", "lowSpin")
    assert gr.classify(gw170817, redshift=0.0099).prompt_collapse <= 0.15
    assert gr.classify(folder / "GW190425_lowspin.npz").prompt_collapse >= 0.85
    assert 0.03 <= gr.classify(folder / "GW230529_nsbh.npz").has_remnant <= 0.2


def test_em_bright_s_numbers_for_gw230529(data):
    sets = data / "eos" / "sets"
    found = gr.classify(
        data / "posteriors" / "GW230529_nsbh.npz",
        eos_prior=sets / "dietrich2020_curves.npz",
        eos_weights=f"{sets / 'dietrich2020_weights.txt'}:weight_mtov_nicer_gw170817_at2017gfo",
        tides=False,
        bh_spin=-0.1,
    )
    ours = found.has_ns, found.has_remnant, found.has_mass_gap
    assert ours == pytest.approx((0.997, 0.056, 0.907), abs=0.01)
