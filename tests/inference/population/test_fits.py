"""Every event is checked before any is fitted, and no fit is made twice."""

import numpy as np
import pytest

import gwradius as gr
from gwradius.inference.population import fits


@pytest.fixture
def folder(tmp_path, survey, monkeypatch):
    monkeypatch.setenv("GWRADIUS_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "events").mkdir()
    for index in range(3):
        gr.write(survey[index], folder / f"{index}.h5")
    return folder


@pytest.fixture
def made(monkeypatch):
    calls, real = [], fits.fit_member
    monkeypatch.setattr(fits, "fit_member", lambda *given: calls.append(given) or real(*given))
    return calls


def test_only_new_content_is_fitted(fit, folder, survey, made):
    first = fit(folder)
    (folder / "0.h5").rename(folder / "00.h5")
    gr.write(survey[3], folder / "3.h5")
    second = fit(folder)
    assert len(made) == 4
    for old, new in zip(first, second[:3], strict=True):
        np.testing.assert_array_equal(old.table, new.table)
        np.testing.assert_array_equal(old.step_weight, new.step_weight)

    gr.write(survey[4], folder / "1.h5", force=True)
    assert fit(folder)[1].masses != first[1].masses
    assert len(made) == 5


def test_one_event_and_a_folder_share_their_fits(fit, folder, made):
    fit(folder / "0.h5")
    fit(folder)
    assert len(made) == 3


def test_other_options_are_another_fit(fit, folder, made):
    fit(folder)
    fit(folder, sampling_prior="flat-tilde")
    assert len(made) == 6


def test_a_fit_that_was_cut_short_is_made_again(fit, folder, made, tmp_path):
    first = fit(folder)
    stored = next(path for path in (tmp_path / "cache/events").rglob("*") if path.is_file())
    stored.write_bytes(stored.read_bytes()[:-100])
    assert [each.masses for each in fit(folder)] == [each.masses for each in first]
    assert len(made) == 4


def test_all_bad_events_are_named_before_any_fit(fit, folder, made):
    (folder / "cut.h5").write_bytes((folder / "0.h5").read_bytes()[:900])
    (folder / "no_tides.csv").write_text("mass_1_source,mass_2_source\n1.4,1.3\n")
    with pytest.raises(gr.GwradiusError, match=r"(?s)5 events, 2 cannot.*cut\.h5.*no_tides\.csv"):
        fit(folder)
    assert not made
