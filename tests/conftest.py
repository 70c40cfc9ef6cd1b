import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings

from gwradius.cli import cli

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data; tests that use it skip without it."""
    if not os.environ.get("GWRADIUS_TEST_DATA"):
        pytest.skip("GWRADIUS_TEST_DATA is not set")
    return Path(os.environ["GWRADIUS_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def example():
    """A real bilby result of a simulated binary with 12 km radii."""
    return Path(__file__).parents[1] / "examples" / "simulated_bns_result.hdf5"


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Give each test run a cache of its own. Parallel workers share it, and so their banks."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GWRADIUS_CACHE", str(folder / "cache"))
        yield


@pytest.fixture
def run():
    """Run the command in this process and check its exit status."""

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(cli, [str(a) for a in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def make_samples():
    """Make a GW170817-like posterior: detector-frame masses, a distance and free Lambdas."""

    def make(size=200, seed=0):
        rng = np.random.default_rng(seed)
        return {
            "mass_1": rng.uniform(1.38, 1.6, size),
            "mass_2": rng.uniform(1.15, 1.38, size),
            "lambda_1": rng.uniform(50, 600, size),
            "lambda_2": rng.uniform(200, 1500, size),
            "luminosity_distance": rng.uniform(25, 50, size),
            "theta_jn": rng.uniform(0, 3, size),
        }

    return make


@pytest.fixture
def samples(make_samples):
    return make_samples()


@pytest.fixture
def table_file(tmp_path, samples):
    """`samples` as a clean text table."""
    path = tmp_path / "event.dat"
    np.savetxt(path, np.column_stack(list(samples.values())), header=" ".join(samples), comments="")
    return path


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """Work in a copy of the folders that the manual's examples read."""
    for folder in ("examples", "priors"):
        shutil.copytree(
            Path(__file__).parents[1] / folder,
            tmp_path / folder,
            ignore=shutil.ignore_patterns("*_radius.h*"),
        )
    monkeypatch.chdir(tmp_path)
