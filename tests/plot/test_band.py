from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import gwradius as gr
from gwradius.plot import marks, style
from gwradius.plot.band import mass_radius_band


@pytest.fixture(scope="module")
def result(example):
    return gr.infer(
        gr.read(example), eos_prior="spectral", bank_size=2000, named_eos=(), disk=False
    )


def test_the_band_holds_the_interval_of_the_samples(result):
    axes = Figure().add_subplot()
    assert mass_radius_band(result, axes) is axes.figure
    edge = axes.collections[1].get_paths()[0].vertices
    at = edge[np.isclose(edge[:, 1], 1.4), 0]
    np.testing.assert_allclose(
        np.sort(at), np.quantile(result["radius_1p4"], [0.05, 0.95]), atol=0.015
    )


def test_a_label_stays_text(result):
    drawn = mass_radius_band(replace(result[0], label=r"_$\nonsense$"))
    assert style.render(drawn, ".png", dpi=30).startswith(b"\x89PNG")
    assert drawn.legends[0].get_texts()[-1].get_text() == r"_\$\nonsense\$"


def test_other_posteriors_have_no_band(example):
    with pytest.raises(gr.GwradiusError, match="gwradius infer"):
        mass_radius_band(gr.read(example))


@pytest.mark.parametrize(
    ("draw", "name"), [("pressure_band", "pressure"), ("sound_speed_band", "sound_speed_squared")]
)
@pytest.mark.parametrize("level", [0.9, 0.68])
def test_a_band_of_matter_holds_its_level(result, draw, name, level):
    edge = (
        getattr(gr.plot, draw)(result, levels=level).axes[0].collections[0].get_paths()[0].vertices
    )
    expected = np.quantile(getattr(result, name)(0.32), [(1 - level) / 2, (1 + level) / 2])
    assert np.unique(edge[np.isclose(edge[:, 0], 2), 1]) == pytest.approx(expected, rel=0.01)


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def prior_lines(figure):
    dotted = [line for line in figure.axes[0].lines if line._unscaled_dash_pattern == marks.DOTS]
    return [line.get_color() for line in dotted]


def test_results_overlay_once_each_and_steps_likewise(result):
    options = {"eos_prior": "polytrope", "bank_size": 2000, "named_eos": (), "samples": 300}
    steps = gr.infer(constraints="GW170817,GW190425", stepwise=True, **options)
    star = dict(
        zip(
            ("mass", "radius"),
            np.random.default_rng(0).normal([[1.4], [12]], 0.2, (2, 900)),
            strict=True,
        )
    )
    figure = mass_radius_band([result, steps], color=["red", "teal"], eos="SLy4", xray=star)
    assert len(figure.axes) == 1
    assert legend(figure) == [
        "spectral",
        "polytrope",
        "Prior, 90%",
        "If the mass is reached",
        "pulsar",
    ]
    assert legend(gr.plot.eos_bands(steps))[:2] == ["GW170817", "+ GW190425"]

    assert prior_lines(figure) == ["red", "red", "teal", "teal"]
    assert prior_lines(mass_radius_band(steps)) == [style.GREY] * 2
    plane = gr.plot.mass_radius([result[0], *steps], color=["red", "teal", "blue"])
    assert prior_lines(plane) == ["red", "red", "teal", "teal"]
