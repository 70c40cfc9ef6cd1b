import numpy as np
import pytest

from gwradius.errors import GwradiusError
from gwradius.io.eos_priors import eos_prior_names, load_eos_prior
from gwradius.tov.draws import draw_bank

MINE = """\
version = 1
[polytrope]
max_sound_speed = inf
density_1 = 0.2
density_2 = 0.3
density_3 = 0.425
gamma_1 = 3.75
gamma_2 = 3.75
gamma_3 = [4, 4.5]
jump_3 = [0.7, 0.8]
"""


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return load_eos_prior(tmp_path / "mine.toml")

    return write_and_load


def test_shipped_priors_load_in_any_spelling():
    assert eos_prior_names() == [
        *("flexible", "hybrid", "metamodel", "mixed", "polytrope", "sound-speed", "spectral")
    ]
    assert load_eos_prior("Sound_Speed").name == "sound-speed"
    with pytest.raises(GwradiusError, match="Did you mean spectral"):
        load_eos_prior("spectrum")


def test_a_users_prior_with_jumps_gives_twins(load):
    prior = load(MINE)
    assert (prior.name, prior.dimensions) == ("mine", 2)
    assert np.all(draw_bank(prior, 20, seed=1).branch[49::50] == 1)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + MINE,
        MINE.replace("\n", "\r\n"),
        MINE.upper().replace("INF", "inf"),
        MINE.replace("max_sound_speed", "Max-Sound-Speed").replace(" = ", "\t=\t"),
    ],
)
def test_typed_forms_mean_the_same(load, text):
    (clean,), (typed,) = load(MINE).components, load(text).components
    assert (typed.ranges, typed.max_sound_speed) == (clean.ranges, clean.max_sound_speed)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gamma_1", "gama_1", "unknown key gama_1. Did you mean gamma_1"),
        ("[polytrope]", "[polytropes]", "unknown key polytropes"),
        ("gamma_1 = 3.75\n", "", "missing required field `gamma_1`"),
        ("gamma_1 = 3.75", "gamma_1 = 3\nGamma_1 = 2", "gamma_1 twice"),
        ("gamma_1 = 3.75", "gamma_1 = 3,75", "line 7"),
        ("[4, 4.5]", "[4,0, 4,5]", "decimal points"),
        ("[4, 4.5]", "[4.5, 4]", "lower end first"),
        ("[4, 4.5]", '"4"', "without quotes"),
        ("[4, 4.5]", "nan", ">= 0.5.*gamma_3"),
        ("density_1 = 0.2", "density_1 = 2.8e14", "<= 3.0.*density_1"),
        ("version = 1", "version = 2\nnew_key = 1", "version 2"),
        ("[polytrope]", '[polytrope]\ncrust = "SQM1"', "self-bound"),
        ("[polytrope]", '[polytrope]\ncrust = "SLY44"', "SLY4"),
        (MINE, "", "names no family"),
        (MINE, "#" * 200_000, "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(load, old, new, message):
    with pytest.raises(GwradiusError, match=message):
        load(MINE.replace(old, new))


def test_another_encoding_is_named(load):
    with pytest.raises(GwradiusError, match="UTF-8"):
        load(MINE, "utf-16")
