import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from phrases import TERA_DIL

from svsprep.core.errors import InputError
from svsprep.core.f0 import bridge_gaps
from svsprep.core.records import Span
from svsprep.formats import tables


def test_pitch_round_trip(tmp_path):
    track = bridge_gaps(np.array([0, 220, 0, 220.5, 0]))
    tables.write_pitch(tmp_path / "a.csv", track)
    assert (tmp_path / "a.csv").read_text().split()[:4] == [
        "time,f0,voiced",
        "0.00,0.00,0",
        "0.01,220.00,1",
        "0.02,220.25,0",
    ]
    read = tables.read_pitch(tmp_path / "a.csv")
    assert np.allclose(read.f0, track.f0, atol=0.005) and np.array_equal(read.voiced, track.voiced)


def test_notes_round_trip(tmp_path):
    tables.write_notes(tmp_path / "a.csv", TERA_DIL.notes)
    assert (tmp_path / "a.csv").read_text().startswith("start,end,midi,pitch,slur,syllable\n0.28,0.58,60,60.0,0,tee\n")
    assert tuple(tables.read_notes(tmp_path / "a.csv")) == TERA_DIL.notes


@pytest.mark.parametrize(
    "text",
    [
        "start,end\n0.5,2\n",
        "\ufeffMy song\r\n\r\nEnd;Start\r\n2;0,5\r\n;\r\n",
        'name\t"start"\t"end"\nverse\t"0.5"\t 2 \n',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert tables.read_segments(tmp_path / "a.csv") == [Span(0.5, 2)]


@given(st.text(" a'=+-@,;\"\nक"))
def test_text_stays_text(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    tables.write_table(path, ("song", "n"), [(text, 1)])
    assert path.read_text("utf-8").split("\n")[1].removeprefix('"')[:1] not in tuple("=+-@")
    assert tables.read_table(path, {"song": tables.text, "n": tables.number}) == [(text, 1)]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (tables.read_segments, "start,end\n\n1,soon", "line 3: 'soon' is not a valid end"),
        (tables.read_segments, "start,end\n1,5,2,5", "line 2: has 4 cells"),
        (tables.read_segments, "1,2", "no header row"),
        (tables.read_pitch, "time,f0,voiced\n0,220,1\n0.02,220,1", "row 2 is out of step"),
    ],
)
def test_faults_are_named(tmp_path, read, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.csv")
