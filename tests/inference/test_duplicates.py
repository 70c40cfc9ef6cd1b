"""No event or pulsar is counted twice, and different ones are not taken for one."""

import numpy as np
import pytest

import gwradius as gr
from gwradius.inference.duplicates import refuse_repeated_events, signature
from gwradius.io.posteriors.objects import as_posterior
from gwradius.pipeline.inputs import physical_inputs
from gwradius.pipeline.settings import make_settings

TIDES = ("lambda_1", "lambda_2")
SOURCE = ("mass_1_source", "mass_2_source", *TIDES)
DETECTOR = ("mass_1", "mass_2", "luminosity_distance", *TIDES)


def signed(samples, **options):
    return signature("event", physical_inputs(as_posterior(samples), make_settings(**options)))


def is_refused(signatures):
    try:
        refuse_repeated_events(signatures)
    except gr.GwradiusError:
        return True
    return False


def part(post, names, rows=slice(None)):
    return {name: post[name][rows] for name in names}


@pytest.fixture(scope="module")
def events():
    return list(gr.simulate("SLy4", 3, snr=25, samples=4000, seed=1))


def reruns(post):
    """Pairs of analyses of one event."""
    first, second = slice(2000), slice(2000, None)
    narrow = np.flatnonzero(post["mass_ratio"] > np.quantile(post["mass_ratio"], 0.4))
    timed = ("geocent_time", *SOURCE)
    moved = part(post, timed, second) | {"mass_1_source": 1.1 * post["mass_1_source"][second]}
    return {
        "subset": (signed(part(post, SOURCE)), signed(part(post, SOURCE, slice(None, None, 3)))),
        "seed": (signed(part(post, SOURCE, first)), signed(part(post, SOURCE, second))),
        "redshift": (
            signed(part(post, DETECTOR, first)),
            signed(part(post, DETECTOR, second), redshift=0.2),
        ),
        "spin prior": (
            signed(part(post, DETECTOR, first)),
            signed(part(post, DETECTOR, narrow[narrow >= 2000])),
        ),
        "time": (signed(part(post, timed, first)), signed(moved)),
    }


@pytest.mark.parametrize("kind", ["subset", "seed", "redshift", "spin prior", "time"])
def test_two_analyses_of_one_event_are_refused_among_others(events, kind):
    one, two = reruns(events[0])[kind]
    others = [signed(part(post, DETECTOR)) for post in events[1:]]
    assert not is_refused([one, *others])
    assert is_refused([one, two])
    assert is_refused([one, *others, two])


def test_gw170817_is_known_under_any_spin_prior_redshift_or_program(data):
    folder = data / "posteriors"
    low, high = (gr.read(folder / "GW170817_GWTC-1.hdf5", name) for name in ("low", "high"))
    other = signed(folder / "GW190425_lowspin.npz")
    assert not is_refused([signed(low), other])
    for again in (
        signed(high, redshift=0.05),
        signed(folder / "lalinference_GW170817.dat"),
        signed(folder / "GW170817_lambda_tilde_only.csv", redshift=0.0099),
    ):
        assert is_refused([signed(low), other, again])


@pytest.fixture(scope="module")
def catalogue():
    narrow = "gaussian:mean=1.33,sigma=0.09"
    return list(gr.simulate("SLy4", 200, population=narrow, detector="A+", samples=100, seed=2))


def test_gw170817_is_known_among_many_events(data, catalogue):
    others = [signed(part(post, DETECTOR)) for post in catalogue[:100]]
    low, high = map(signed, gr.read_all(data / "posteriors" / "GW170817_GWTC-1.hdf5"))
    assert not is_refused([low, *others])
    assert is_refused([low._replace(place=()), *others, high._replace(place=())])
    assert is_refused([low._replace(file="a"), *others, high._replace(file="b")])


def test_a_fixed_place_singles_out_two_runs_but_not_a_whole_study(events, catalogue):
    def placed(post, rows=slice(None)):
        samples = part(post, DETECTOR, rows)
        ones = np.ones(len(samples["mass_1"]))
        return signed(samples | {"right_ascension": 1.375 * ones, "declination": -1.21 * ones})

    runs = [placed(events[0], slice(2000)), placed(events[0], slice(2000, None))]
    assert is_refused([*runs, *(signed(part(post, DETECTOR)) for post in catalogue[:50])])
    assert not is_refused(list(map(placed, catalogue[:50])))


@pytest.mark.parametrize("names", [SOURCE, DETECTOR])
def test_different_events_are_rarely_refused_and_a_catalogue_is_not(catalogue, names):
    signatures = [signed(part(post, names)) for post in catalogue]
    assert not is_refused(signatures)
    rng = np.random.default_rng(0)
    for size in (2, 3, 5):
        sets = (rng.choice(200, size, replace=False) for _ in range(2000))
        assert np.mean([is_refused([signatures[i] for i in rows]) for rows in sets]) < 0.05


def test_infer_names_the_option_that_overrides(run, events, tmp_path):
    for name in "ab":
        gr.write(events[0], tmp_path / f"{name}.npz")
    message = run("infer", tmp_path / "a.npz", tmp_path / "b.npz", status=2).stderr
    assert "counted twice" in message
    assert "--allow-duplicates" in message


def test_so_it_does_for_a_pulsar(run, events, tmp_path):
    gr.write(events[0], tmp_path / "event.npz")
    rng = np.random.default_rng(3)
    for name, mass in (("J0030_a", 1.34), ("J0030_b", 1.44), ("heavy", 2.08), ("copy", 2.08)):
        rows = np.column_stack([rng.normal(mass, 0.07, 2000), rng.normal(12.5, 1, 2000)])
        np.savetxt(tmp_path / f"{name}.txt", rows, header="mass radius")
    for options in (
        ["--pulsar", 2.08, 0.07, "--pulsar", 2.08, 0.07],
        ["--xray", tmp_path / "J0030_a.txt", "--xray", tmp_path / "J0030_b.txt"],
        ["--xray", tmp_path / "heavy.txt", "--xray", tmp_path / "copy.txt"],
        ["--xray", tmp_path / "heavy.txt", "--pulsar", 2.08, 0.07],
    ):
        message = run("infer", tmp_path / "event.npz", *options, status=2).stderr
        assert "one pulsar would be counted twice" in message
