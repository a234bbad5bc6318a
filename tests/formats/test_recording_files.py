import tempfile
import tracemalloc
from collections import deque
from itertools import chain, repeat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfcontrol import recordings as formats
from rfcontrol.core.errors import BadInput, Failure
from rfcontrol.recordings import files as recordings
from rfcontrol.recordings.files import RecordingWriter, decode_file
from rfcontrol.signals.durations import merged
from tests.support.recordings import encoded, joined, princeton, refusal

FRAME = princeton(5393)


def read_back(chunks):
    pieces = next(formats.attempts(chunks))
    return merged(duration for piece in pieces if isinstance(piece, list) for duration in piece)


@pytest.mark.parametrize("start", ["", "RAW_Data: "])
@pytest.mark.parametrize("size", [999, 70_000, 10**6])
def test_one_enormous_line_loses_nothing_however_it_is_cut(start, size):
    text = start + joined(FRAME * 700)
    assert read_back(text[i : i + size] for i in range(0, len(text), size)) == FRAME * 700


@pytest.mark.slow
@pytest.mark.parametrize("start", ["", "RAW_Data: ", "Received Raw: "])
def test_memory_does_not_grow_with_one_enormous_line(start):
    chunk = joined([123456789, -123456789] * 3000) + " "

    def peak(count):
        tracemalloc.start()
        deque(next(formats.attempts(chain([start], repeat(chunk, count)))), maxlen=0)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(50) < 1.2 * peak(18)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.txt").open("wb") as file:
        file.truncate(recordings.MAX_BYTES + 1)
    with pytest.raises(BadInput, match=r"huge\.txt: it is larger than 100 MB"):
        next(decode_file(path))


def test_a_pipe_has_the_same_limit(monkeypatch):
    monkeypatch.setattr(recordings, "MAX_BYTES", 1000)
    assert "larger than" in refusal(joined(FRAME * 10))


@given(
    st.sampled_from(["a.txt", "a.sub", "a.OOK", "a"]),
    st.lists(st.lists(st.integers(-200_000, 3000).filter(lambda d: abs(d) > 9)), max_size=6),
    st.integers(0, 30),
)
def test_what_is_recorded_reads_back(name, pieces, frames):
    pieces = [[350, -350] * 40, *pieces, FRAME * frames, *pieces]
    with tempfile.TemporaryDirectory() as folder:
        with RecordingWriter(path := Path(folder, name)) as writer:
            for piece in pieces:
                writer.write(piece)
        assert read_back([path.read_text()]) == merged(chain(*pieces))


@pytest.mark.parametrize(("name", "start"), [("a.sub", "Filetype"), ("a.ook", ";"), ("a", "350")])
def test_a_press_is_on_disk_before_the_recording_ends(tmp_path, name, start):
    with RecordingWriter(tmp_path / name) as writer:
        for piece in ([-5_000_000], FRAME * 4, [-200_000], [90, -40]):
            writer.write(piece)
        assert [press.signal.code for press in decode_file(tmp_path / name)] == [5393]
    assert (tmp_path / name).read_text().startswith(start)


def test_an_earlier_recording_is_not_replaced(tmp_path):
    (path := tmp_path / "a.txt").write_text("350")
    with pytest.raises(BadInput, match="exists already"), RecordingWriter(path):
        pass
    assert path.read_text() == "350"


def test_a_missing_folder_and_a_full_disk_are_named(tmp_path):
    with pytest.raises(BadInput, match="No such file"), RecordingWriter(tmp_path / "no" / "a"):
        pass
    with pytest.raises(Failure, match="No space left"), RecordingWriter("/dev/full") as writer:
        writer.write(FRAME * 20)


def test_recording_stops_while_the_file_can_still_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(recordings, "MAX_BYTES", 10_000)
    with pytest.raises(Failure, match="limit"), RecordingWriter(tmp_path / "a") as writer:
        for _ in range(100):
            writer.write(FRAME)
    assert [press.signal.code for press in decode_file(tmp_path / "a")] == [5393]


def test_stored_codes_follow_each_other_in_time(tmp_path):
    (path := tmp_path / "codes.txt").write_text(encoded("5393,5396", "--format", "tasmota"))
    first, second = decode_file(path)
    assert first.start < first.end < second.start - 0.5
