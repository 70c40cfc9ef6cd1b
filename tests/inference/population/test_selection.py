import h5py
import numpy as np
import pytest

import gwradius as gr
from gwradius import binary
from gwradius.inference.population.selection import by_loudness, from_injections
from gwradius.io.injections import read_injections


def slope(selection):
    low, high = selection.at(np.array([1.1, 1.6]))
    return np.log(high / low) / np.log(1.6 / 1.1)


@pytest.fixture(scope="module")
def nearby():
    """Injections in a flat space, which are found out to a distance ~ chirp mass^(5/6)."""
    rng = np.random.default_rng(0)
    heavy = rng.uniform(1, 2.5, 200_000)
    light, redshift = rng.uniform(1, heavy), 0.01 * rng.random(len(heavy))
    columns = {
        "mass1_source": heavy,
        "mass2_source": light,
        "redshift": redshift,
        "sampling_pdf": 1 / (1.5 * (heavy - 1) * 0.01),
    }
    return columns, redshift < 0.005 * binary.chirp_mass(heavy, light) ** (5 / 6)


def test_a_table_of_found_injections_gives_the_known_power(nearby, tmp_path):
    columns, found = nearby
    rows = np.column_stack(list(columns.values()))[found][:40_000]
    np.savetxt(tmp_path / "found.csv", rows, delimiter=",", header=",".join(columns), comments="")
    selection = from_injections(read_injections(tmp_path / "found.csv"), 0)
    assert slope(selection) == pytest.approx(2.5, abs=0.15)


def test_the_lvk_layout_counts_only_what_a_search_found(nearby, tmp_path):
    columns, found = nearby
    with h5py.File(tmp_path / "all.hdf5", "w") as file:
        group = file.create_group("injections")
        for name in ("mass1_source", "mass2_source", "redshift"):
            group[name] = columns[name]
        group["sampling_pdf"] = (
            columns["sampling_pdf"] * columns["mass1_source"] ** 5
        )  # With spins.
        group["mass1_source_mass2_source_sampling_pdf"] = columns["sampling_pdf"] / 100
        group["redshift_sampling_pdf"] = np.full(len(found), 100.0)
        is_first = np.arange(len(found)) % 2 == 0
        group["ifar_gstlal"] = np.where(found & is_first, 50.0, 0.0)
        group["ifar_pycbc_hyperbank"] = np.where(found & ~is_first, 3.0, 0.2)
    injections = read_injections(tmp_path / "all.hdf5")
    assert len(injections.redshift) == found.sum()
    assert slope(from_injections(injections, 0)) == pytest.approx(2.5, abs=0.15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mass1_source,mass2_source,redshift\n1.4,1.3,0.1\n", "need the columns"),
        ("mass1_source,mass2_source,redshift,sampling_pdf\n1.4,1.3,0.1,0\n", "positive"),
        ("mass1_source,mass2_source,redshift,sampling_pdf\n1.4,1.3,0.1,1\n", "needs 200"),
    ],
)
def test_unusable_injections_are_refused(tmp_path, text, cause):
    (tmp_path / "found.csv").write_text(text)
    with pytest.raises(gr.GwradiusError, match=cause):
        from_injections(read_injections(tmp_path / "found.csv"), 0)


@pytest.mark.parametrize("detector", ["current", "ET"])
def test_the_default_follows_a_surveys_own_injections(fit, tmp_path, detector):
    survey = gr.simulate("SLy4", 30, detector=detector, samples=300, seed=2)
    survey.write(tmp_path / "events", jobs=1)
    measured = from_injections(read_injections(tmp_path / "events/truth/injections.hdf5"), 0)
    assert slope(by_loudness(fit(list(survey)), 0)) == pytest.approx(slope(measured), abs=0.35)


def test_events_that_fill_their_prior_show_no_selection(members):
    assert abs(slope(by_loudness(members, 0))) < 0.01
