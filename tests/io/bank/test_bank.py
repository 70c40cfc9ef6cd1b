from dataclasses import replace

import h5py
import numpy as np
import pytest

from gwradius.errors import GwradiusError
from gwradius.io.bank import is_bank, read_bank, write_bank
from gwradius.io.eos_priors import load_eos_prior
from gwradius.io.eos_tables import eos_curve
from gwradius.io.eos_tables.installed import named_table
from gwradius.tov.bank import CURVE_FIELDS, STAR_FIELDS, Bank
from gwradius.tov.draws import draw_bank
from gwradius.tov.solver import solve_tables


@pytest.fixture(scope="module")
def bank():
    return draw_bank(load_eos_prior("mixed"), 60, seed=1)


@pytest.fixture
def path(bank, tmp_path):
    write_bank(bank, tmp_path / "bank.h5")
    return tmp_path / "bank.h5"


def test_round_trip(bank, path):
    again = read_bank(path)
    for name in (*STAR_FIELDS, *CURVE_FIELDS, "offsets"):
        assert np.array_equal(getattr(again, name), getattr(bank, name)), name
    assert again.recipe == bank.recipe
    with pytest.raises(GwradiusError, match="exists"):
        write_bank(bank, path)


def test_curves_that_were_not_drawn(tmp_path):
    write_bank(Bank.from_curves([eos_curve("SLy4")]), tmp_path / "one.h5")
    again = read_bank(tmp_path / "one.h5")
    assert (again.unit.shape, again.family[0]) == ((1, 0), "SLy4")


def test_names_weights_and_matter_are_kept(tmp_path):
    bank, _ = solve_tables([named_table("SLY4"), named_table("MPA1")], family="tables")
    bank = replace(bank, names=np.array(["SLy4", "Müther"]), weights=np.array([1.0, 3.0]))
    write_bank(bank, tmp_path / "tables.h5")
    again = read_bank(tmp_path / "tables.h5")
    assert (again[1].name, again.weights.tolist()) == ("Müther", [1, 3])
    assert np.array_equal(again.matter.pressure([0.2, 0.7]), bank.matter.pressure([0.2, 0.7]))
    assert np.array_equal(again.central_pressure, bank.central_pressure)


def test_other_files_are_told_apart(path, tmp_path):
    h5py.File(tmp_path / "other.h5", "w").close()
    (tmp_path / "text").write_text("mass radius")
    names = ("bank.h5", "other.h5", "text", "absent")
    assert [is_bank(tmp_path / name) for name in names] == [True, False, False, False]
    with pytest.raises(GwradiusError, match="not a bank"):
        read_bank(tmp_path / "other.h5")


def test_a_newer_version_is_refused(path):
    with h5py.File(path, "r+") as file:
        file.attrs["version"] = 3
    with pytest.raises(GwradiusError, match=r"version 3.*Upgrade"):
        read_bank(path)


@pytest.mark.parametrize(("name", "value"), [("offsets", 10**9), ("lambda", -1), ("mass", np.nan)])
def test_edited_arrays_are_refused(path, name, value):
    with h5py.File(path, "r+") as file:
        file[name][3] = value
    with pytest.raises(GwradiusError, match=name):
        read_bank(path)


def test_damage_is_noticed(bank, path):
    content = path.read_bytes()
    at = content.index(bank.radius[7].tobytes())
    for damaged in (content[: len(content) // 2], content[:at] + b"\x01\x02" + content[at + 2 :]):
        path.write_bytes(damaged)
        with pytest.raises(GwradiusError, match="damaged"):
            read_bank(path)
