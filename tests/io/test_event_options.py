import pytest

import gwradius as gr
from gwradius.inference.events.sources import sources_of


@pytest.fixture
def sources(tmp_path):
    def read(text, **options):
        (tmp_path / "options.csv").write_bytes(text.encode("utf-8-sig"))
        events = [tmp_path / name for name in ("GW170817.h5", "007.csv", "other.json")]
        return sources_of(events, options.get("redshift"), None, tmp_path / "options.csv")[0]

    return read


def test_a_row_applies_to_the_event_that_it_names(sources, tmp_path):
    (tmp_path / "run.prior").touch()
    first, second, third = sources(
        "File, Label, z, prior\r\nGW170817,lowSpin,0.0099,\r\n007.csv,-,,run.prior\r\n",
        redshift=0.1,
    )
    assert (first.label, first.redshift, first.sampling_prior) == ("lowSpin", 0.0099, None)
    assert (second.label, second.sampling_prior) == (None, str(tmp_path / "run.prior"))
    assert second.redshift == third.redshift == 0.1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,redshift\nGW190425,0.03\n", "names 0 of the events"),
        ("file,redshift\nother,0.03\nother.json,0.04\n", "has two rows"),
        ("file,redshift\nother,far\n", "redshift of other"),
        ("file,columns\nother,mass_1,mass_2\n", "in quotes"),
        ("file,distance\nother,40\n", "distance"),
        ("label,redshift\nlowSpin,0.03\n", "column named file"),
    ],
)
def test_a_row_that_cannot_apply_is_refused(sources, text, cause):
    with pytest.raises(gr.GwradiusError, match=cause):
        sources(text)
