"""What must hold in every supported environment. `.ci/environments` runs it in the odd ones."""

import hashlib
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import gwradius as gr
from gwradius.io.eos_priors import load_prior
from gwradius.io.eos_tables.installed import named_table
from gwradius.tov.draws import draw_bank

ROOT = Path(__file__).parents[1]


def test_the_crusts_of_the_priors_are_the_same_everywhere():
    digest = hashlib.sha256()
    for name in ("SLY", "SLY4", "BSK21", "FPS", "SKA", "SKI4", "SK272"):
        digest.update(named_table(name).pressure.tobytes() + named_table(name).energy.tobytes())
    assert digest.hexdigest()[:16] == "36ceff1d643d15f4"


def test_a_seed_draws_the_same_curves_everywhere():
    bank = draw_bank(load_prior("mixed"), 200, seed=1)
    assert np.mean(bank.radius_1p4) == pytest.approx(12.561415, abs=1e-5)


def test_the_tables_of_lalsuite_are_found():
    assert gr.eos_curve("NL3").radius_1p4 == pytest.approx(14.586, abs=1e-3)


def test_the_conda_file_lists_every_dependency():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    listed = re.findall(r"- (\S+?)(?:-base)?$", (ROOT / "environment.yml").read_text(), re.M)
    missing = {re.match(r"[\w-]+", entry)[0] for entry in needed} - set(listed)
    assert missing == {"isal", "lalsuite"}
    assert {"python-isal", "lalsimulation-data"} < set(listed)
