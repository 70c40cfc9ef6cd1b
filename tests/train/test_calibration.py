import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import gwradius as gr
from gwradius._support.paths import DATA
from gwradius.errors import GwradiusError
from gwradius.radii.catalog import get_relation, relations
from gwradius.tov.bank import Bank
from gwradius.train.banks import by_family
from gwradius.train.calibration import calibrate, coverage, left_out_coverage

DEFAULT = get_relation("bejger2025")
every_relation = pytest.mark.parametrize("fit", relations(), ids=lambda fit: fit.name)


def offset_family(seed, mean=0.0, shared=0.01, own=0.0, curves=600):
    """Stars that miss the default relation by known amounts: by curve, and by star."""
    rng = np.random.default_rng(seed)
    eos, mass = np.repeat(np.arange(curves), 10), np.tile(np.linspace(1.1, 2, 10), curves)
    tidal = rng.uniform(200, 800, curves)[eos] * (1.4 / mass) ** 6
    offset = rng.normal(mean, shared, curves)[eos] + rng.normal(0, own, len(eos))
    return Bank.from_stars(eos, mass, DEFAULT.function(mass, tidal) * np.exp(offset), tidal)


def assert_targets(rows):
    *families, pooled = rows
    for part in ("star", "common"):
        assert min(getattr(row, part).fraction for row in families) >= 0.8
        assert 0.88 <= getattr(pooled, part).fraction <= 0.96


def test_a_known_bias_width_and_correlation_are_recovered():
    family = {"a": offset_family(0, mean=0.02, shared=0.012, own=0.006)}
    error = calibrate(DEFAULT, family)
    assert error.star.log_offset(1.4, 400.0, 0.0) == pytest.approx(0.02, abs=0.002)
    assert error.star.width == pytest.approx(np.hypot(0.012, 0.006), rel=0.06)
    assert error.correlation == pytest.approx(0.8, abs=0.04)
    for row in coverage(replace(DEFAULT, error=error), family):
        assert (row.star.fraction, row.common.fraction) == pytest.approx((0.9, 0.9), abs=0.025)


def test_each_family_is_one_observation_whatever_its_size():
    means = [-0.02, -0.01, 0.0, 0.01, 0.02]
    families = {str(m): offset_family(1, m, 0, curves=2000 if m > 0 else 200) for m in means}
    star = calibrate(DEFAULT, families).star
    assert star.log_offset(1.4, 400.0, 0.0) == pytest.approx(0, abs=1e-3)
    assert star.half_width == pytest.approx(stats.t.ppf(0.95, 4) * np.std(means), rel=0.01)


def test_a_left_out_family_plays_no_part_in_its_own_error_model():
    families = {"a": offset_family(1), "b": offset_family(2), "far": offset_family(3, mean=0.1)}
    assert left_out_coverage(DEFAULT, families)[2].star.fraction == 0


def test_too_few_stars_or_a_hopeless_relation_are_refused():
    with pytest.raises(GwradiusError, match="needs 20"):
        calibrate(DEFAULT, {"a": offset_family(0, curves=1)})
    with pytest.raises(GwradiusError, match="factor of two"):
        calibrate(DEFAULT, {"a": offset_family(0, mean=1)})


@every_relation
def test_shipped_errors_cover_fresh_curves(fit, mixed):
    pooled = coverage(fit, by_family(mixed))[-1]
    assert 0.85 <= pooled.star.fraction <= 0.96
    assert 0.85 <= pooled.common.fraction <= 0.96


@every_relation
def test_shipped_errors_cover_the_real_curves(fit, real_families):
    assert_targets(coverage(fit, real_families))


@every_relation
def test_each_real_family_is_covered_when_left_out(fit, real_families):
    assert_targets(left_out_coverage(fit, real_families))


def test_calibrated_on_the_real_curves_the_default_is_within_400_m(real_families):
    assert calibrate(DEFAULT, real_families).star.half_width * DEFAULT.function(1.4, 400) <= 0.4


def test_convert_covers_true_radii_end_to_end(real_families):
    for name, bank in real_families.items():
        radius, tidal = bank.at_mass([1.46, 1.27, 1.361])
        rows = np.flatnonzero(np.isfinite(radius).all(axis=1))[:: 1 + len(bank) // 250]
        radius, tidal = radius[rows], np.repeat(tidal[rows], 400, axis=0)
        columns = {"lambda_1": tidal[:, 0], "lambda_2": tidal[:, 1]}
        columns |= {f"mass_{i}_source": np.full(len(tidal), m) for i, m in [(1, 1.46), (2, 1.27)]}
        post = gr.convert(columns, disk=False)
        for column, true in zip(("radius_1", "radius_2", "radius_common"), radius.T, strict=True):
            low, high = np.quantile(post[column].reshape(-1, 400), [0.05, 0.95], axis=1)
            assert np.mean((low < true) & (true < high)) >= 0.8, (name, column)


@pytest.mark.slow
def test_one_command_rebuilds_the_shipped_error_models(run, tmp_path):
    run("calibrate", "-o", tmp_path / "errors.json", "--jobs", 1)
    rebuilt, shipped = (
        json.loads(path.read_text())
        for path in (tmp_path / "errors.json", DATA / "radius_errors.json")
    )
    assert rebuilt["recipe"] == shipped["recipe"]
    assert list(rebuilt["relations"]) == [fit.name for fit in relations()]
    for name, error in rebuilt["relations"].items():
        for part in ("star", "common"):
            for key, values in error[part].items():
                expected = shipped["relations"][name][part][key]
                assert values == pytest.approx(expected, rel=1e-3, abs=1e-6)


def test_calibrate_reports_and_writes_a_usable_relation(run, tmp_path):
    for name, mean in [("one", 0.03), ("two", 0.035)]:
        bank = offset_family(0, mean, curves=50)
        stars = {key: getattr(bank, key) for key in ("eos", "mass", "radius", "lambda_")}
        np.savez(tmp_path / name, **stars)
    files, mine = [tmp_path / "one.npz", tmp_path / "two.npz"], tmp_path / "mine.json"
    text = run("calibrate", *files, "--relation", "bejger2025", "-o", mine).stdout
    assert all(word in text for word in ("one", "two", "pooled", "left out"))
    fit = get_relation(mine)
    assert fit.function is DEFAULT.function
    assert fit.error.star.log_offset(1.4, 400.0, 0.0) == pytest.approx(0.0325, abs=0.004)

    assert "--force" in run("calibrate", *files, "-o", mine, status=2).stderr
    assert "it alone" in run("calibrate", files[0], "--relation", mine).stdout
    run("calibrate", *files, "--relation", "gwradius1", "-o", mine, "--force")
    assert get_relation(mine).function(1.4, 400.0) == gr.radius(1.4, 400, relation="gwradius1")
    found = json.loads(run("calibrate", *files, "--json").stdout)
    assert [row["name"] for row in found["relations"]["yagi2017"]["left_out"]][-1] == "pooled"


def test_one_curve_gives_no_error_model(run, tmp_path):
    curve, output = tmp_path / "sly4.csv", tmp_path / "mine.json"
    run("tov", "SLy4", "-o", curve)
    done = run("calibrate", curve, "--relation", "bejger2025", "-o", output, status=2)
    assert "at least 10 curves; found 1" in done.stderr
    assert not output.exists()
