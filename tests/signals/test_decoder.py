import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rfcontrol.signals import (
    Code,
    Decoder,
    Raw,
    Timings,
    event_json,
    frame_pulses,
    looks_like_sensor,
    same_signal,
)
from tests.support import stock_rpi_rf
from tests.support.synthetic import (
    NOISES,
    decode,
    manchester,
    noise,
    polled,
    press,
    pulse_distance,
    symbols,
)

FOB = Code(5393)
FRAME = frame_pulses(FOB)
ROLLING = Timings((1, 39), (1, 2), (2, 1), header=(1, 1) * 11 + (1, 10))


@pytest.fixture
def rng():
    return random.Random(1)


def codes(pulses, min_frames=2):
    return [event.signal.code for event in decode(pulses, min_frames)]


def timeline(pulses):
    """(seconds, event) as a live radio would see them, were it to poll every millisecond."""
    decoder = Decoder()
    pieces = enumerate(polled(pulses, 1000), 1)
    return [(count / 1000, event) for count, piece in pieces for event in decoder.feed(piece)]


@pytest.mark.slow
@pytest.mark.parametrize("kind", NOISES)
def test_noise_is_no_press(rng, kind):
    assert decode(noise(rng, 120, kind)) == []


def test_rpi_rf_hears_codes_in_that_noise(rng):
    assert any(stock_rpi_rf.heard(noise(rng, 60, kind)) for kind in NOISES)


@pytest.mark.slow
def test_memory_does_not_grow(rng):
    decoder, peaks = Decoder(), []
    tracemalloc.start()
    for rounds in (15, 45):
        for _ in range(rounds):
            decoder.feed(noise(rng, 0.5, "dense") + press(rng, Code(rng.getrandbits(24)), 3))
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize("kind", NOISES)
def test_a_press_is_reported_after_two_frames_and_again_when_over(rng, kind):
    before = [*noise(rng, 0.3, kind)[:-1], -66]
    start = sum(map(abs, before)) / 1e6
    (began, first), (ended, last) = timeline(before + FRAME * 10 + noise(rng, 1, kind))
    assert began - start == pytest.approx(2 * 0.0448, abs=0.002)
    assert 0.15 < ended - start - 10 * 0.0448 < 0.25
    assert (first.finished, first.frames, last.finished, last.frames) == (False, 2, True, 10)
    assert first.signal == last.signal == FOB
    assert first.start == last.start == pytest.approx(start)


def test_one_frame_is_a_press_only_when_asked_for():
    assert codes(FRAME) == []
    assert [event.signal for event in decode(FRAME, min_frames=1)] == [FOB]
    assert codes(FRAME * 2) == codes((FRAME * 2)[:-1]) == [5393]
    assert codes(FRAME * 4, min_frames=5) == []


def test_a_lone_frame_with_a_late_edge_is_mended():
    frame = list(FRAME)
    frame[21] -= 340
    frame[22] -= 340
    assert codes(frame, min_frames=1) == [5393]


def test_a_held_button_is_one_press_and_two_presses_are_two(rng):
    held = FRAME * 20 + [-150_000] + FRAME * 20 + noise(rng, 0.13) + FRAME * 25
    twice = FRAME * 5 + noise(rng, 0.5) + FRAME * 5
    assert codes(held) == [5393]
    assert codes([*held, -900_000, *twice]) == [5393] * 3


def test_a_held_button_outlasts_garbled_frames(rng):
    assert codes(FRAME * 5 + press(rng, FOB, 10, clean_share=0.0001) + FRAME * 5) == [5393]


def test_codes_back_to_back_are_separate_presses():
    sent = [5393, 5396, 5397, 1361]
    assert codes([pulse for code in sent for pulse in frame_pulses(Code(code)) * 3]) == sent


def test_frames_far_apart_are_no_press():
    assert codes([*FRAME, -2_000_000] * 5) == []


@pytest.mark.parametrize("lost", range(0, 48, 2))
def test_a_pulse_lost_from_most_frames_makes_no_shorter_code(lost):
    damaged = [*FRAME[:lost], -FRAME[lost], *FRAME[lost + 1 :]]
    heard = decode(FRAME * 2 + (damaged + FRAME + damaged) * 3)
    assert [event.signal.code for event in heard if isinstance(event.signal, Code)] == [5393]


def test_a_one_worn_down_by_a_weak_signal_is_not_a_zero():
    worn = list(FRAME)
    worn[22:24] = 560, -840
    assert decode(worn * 10) == []


@given(
    st.integers(0, (1 << 40) - 1),
    st.integers(15, 40),
    st.integers(200, 600),
    st.sampled_from([2, 2.5, 3]),
    st.integers(11, 43),
    st.booleans(),
    st.integers(-80, 63),
)
def test_any_pulse_width_remote_is_learned(code, length, base, ratio, gap, inverted, bias):
    timings = Timings((gap, 1) if inverted else (1, gap), (1, ratio), (ratio, 1), inverted)
    fob = Code(code >> (43 - length) << 3 | 0b010, timings, base, length)
    rng = random.Random(code)
    (heard,) = decode(noise(rng, 0.1) + press(rng, fob, 5, bias, 12) + noise(rng, 0.1))
    assert (heard.signal.code, heard.signal.length) == (fob.code, length)
    assert frame_pulses(heard.signal) == pytest.approx(frame_pulses(fob), rel=0.25, abs=75)


def test_the_receivers_bias_is_not_replayed(rng):
    (heard,) = decode(press(rng, FOB, bias=-113, jitter=0))
    assert heard.signal == FOB


def test_nexa_tells_its_fields_and_keeps_a_short_gap(rng):
    (heard,) = decode(press(rng, Code(813388689, "nexa", 270, 32, gap=21), jitter=0))
    expected = {"protocol": "nexa", "id": 12709198, "unit": 1, "group": False, "on": True}
    assert expected.items() <= event_json(heard).items()
    assert heard.signal.gap == 21


@pytest.mark.parametrize("signal", [manchester(0xB5A3C1, 24), pulse_distance(0xB5A3C1, 24)])
def test_other_remotes_become_clean_raw_signals(rng, signal):
    (heard,) = decode(noise(rng, 0.2) + press(rng, signal, 6, jitter=30) + noise(rng, 0.2))
    assert isinstance(heard.signal, Raw)
    assert same_signal(heard.signal, signal)
    assert heard.signal.pulses == pytest.approx(signal.pulses, abs=40)
    assert len(set(heard.signal.pulses)) <= 5
    assert event_json(heard).keys() == {"kind", "frames", "quality", "signal"}


@pytest.mark.parametrize("digits", ["0010010102", "1100101112", "2110010020121001"])
def test_a_code_of_three_symbols_is_not_read_as_bits(rng, digits):
    shapes = [(-1000, 3000), (-2000, 2000), (-3000, 1000)]
    signal, neighbour = (
        symbols(each, shapes, [1000], 39_000) for each in (digits, digits.replace("0", "1", 1))
    )
    (heard,) = decode(press(rng, signal, 6))
    assert frame_pulses(heard.signal) == pytest.approx(signal.pulses, abs=40)
    assert not same_signal(heard.signal, neighbour)


@pytest.mark.parametrize("one", [(1080, -380), (1400, -560), (800, -300), (2000, -700)])
def test_bits_of_unequal_length_are_replayed_as_they_came(rng, one):
    signal = symbols(f"{0xB5A3C1:b}", [(450, -1250), one])
    (heard,) = decode(press(rng, signal, 6, jitter=5))
    assert frame_pulses(heard.signal) == pytest.approx(signal.pulses, abs=75)


def test_a_lookalike_of_nexa_keeps_its_own_timings(rng):
    shapes = [(250, -250, 250, -750), (250, -750, 250, -250)]
    signal = symbols(f"{0xB5A3C1D2:b}2", [*shapes, [250]], [250, -2700], 10_000)
    (heard,) = decode(press(rng, signal, 6))
    assert frame_pulses(heard.signal) == pytest.approx(signal.pulses, abs=40)


@pytest.mark.parametrize("kind", NOISES)
@pytest.mark.parametrize("frames", [7, 8])
def test_a_frame_with_a_long_preamble_is_one_press(rng, frames, kind):
    body = manchester(0xB5A3C1D2, 32).pulses
    signal = Raw((*[500, -500] * 9, 500, -4200, *body))
    (heard,) = decode([*press(rng, signal, frames), *noise(rng, 0.5, kind)])
    assert frame_pulses(heard.signal) == pytest.approx(signal.pulses, abs=40)


def test_heavy_jitter_loses_few_presses_and_makes_no_wrong_code(rng):
    sent = [Code(rng.getrandbits(24), "holtek", 320, 24) for _ in range(30)]
    heard = codes([p for code in sent for p in press(rng, code, jitter=74) + noise(rng, 0.5)])
    assert set(heard) <= {code.code for code in sent}
    assert len(set(heard)) >= 27


def test_a_start_pulse_stretched_by_jitter_makes_no_other_button(rng):
    fob = Code(0x5A3, "holtek", 270, 12)
    frame = press(rng, fob, 1, jitter=50)
    (heard,) = decode([440, *frame[1:]] * 2 + press(rng, fob, 8, jitter=50))
    assert same_signal(heard.signal, fob)


def test_unknown_rolling_codes_are_presses_that_differ(rng):
    sent = [Code(rng.getrandbits(71), ROLLING, 400, 71) for _ in range(3)]
    heard = decode([p for code in sent for p in press(rng, code, 4) + noise(rng, 0.6)])
    assert [event.signal.code for event in heard] == [code.code for code in sent]
    assert not any(looks_like_sensor(event.signal) for event in heard)


def test_unknown_sensors_are_told_from_remotes():
    sensors = [
        pulse_distance(0x2C81A4F3C, 36, 500, (2000, 4000), 9000),
        manchester(0xF5A3C1_9B2E47_11C0DE_77AB01, 96),
        Code(0xA5C3196E2B7, Timings((3, 3), (1, 2), (2, 1), header=(3, 3) * 3), 200, 56),
    ]
    remotes = [FOB, Raw(tuple(FRAME)), manchester(0xB5A3C1D2, 32), pulse_distance(0xB5A3C1D2, 32)]
    assert all(map(looks_like_sensor, sensors))
    assert not any(map(looks_like_sensor, remotes))


def test_busy_while_somebody_sends(rng):
    decoder = Decoder()
    assert not any(decoder.feed(piece) or decoder.busy for piece in polled(noise(rng, 10)))
    decoder.feed(FRAME)
    assert decoder.busy
    decoder.feed([*FRAME * 3, -100_000])
    assert decoder.busy
    decoder.feed([-200_000])
    assert not decoder.busy


def test_quality_falls_with_the_signal(rng):
    def quality(**damage):
        return sum(decode(press(rng, FOB, 20, **damage))[0].quality for _ in range(4)) / 4

    assert quality(jitter=0) == 100
    assert 100 > quality(jitter=50) > quality(clean_share=0.5) > quality(clean_share=0.02) > 0


@pytest.mark.slow
@settings(max_examples=25)
@given(st.integers(0, 1 << 32), st.integers(300, 90_000))
def test_the_cutting_does_not_matter(seed, micros):
    rng, air = random.Random(seed), []
    for signal in (FOB, manchester(0xB5A3C1, 24), FOB, pulse_distance(0x2C81A4F3C, 36)):
        air += press(rng, signal, rng.randint(2, 9), clean_share=rng.choice((1, 0.3, 0.03)))
        air += rng.choice((noise(rng, rng.random() / 2), [0, -rng.randrange(400_000)], [300_000]))
    whole, cut = Decoder(), Decoder()
    pieces = [event for piece in polled(air, micros) for event in cut.feed(piece)]
    assert pieces + cut.finish() == whole.feed(air) + whole.finish()


@given(
    st.lists(
        st.sampled_from([0, 1, -1, 350, -350, 1050, -1050, -9000, 10**9, -(10**9)]), max_size=60
    ),
    st.integers(1, 8),
    st.integers(1, 2),
)
def test_any_pulses_give_presses_that_begin_and_finish(pulses, repeats, min_frames):
    decoder = Decoder(min_frames)
    events = decoder.feed(pulses * repeats) + decoder.finish()
    begun, finished = ([e.start for e in events if e.finished is over] for over in (False, True))
    assert sorted(begun) == sorted(finished)
