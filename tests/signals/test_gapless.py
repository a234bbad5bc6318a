"""Frames with no gap between them."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rfcontrol.signals import (
    Code,
    Decoder,
    Raw,
    SignalIndex,
    frame_pulses,
    is_gapless,
    looks_like_sensor,
    same_signal,
)
from tests.support.synthetic import NOISES, decode, endless, hormann, livolo, noise, polled, press

SHAPES = {
    "livolo": lambda code: livolo(code >> 25),
    "hormann": lambda code: hormann(code >> 4),
    "bed": lambda code: endless(code, 48, mark=5),
    "unmarked manchester": lambda code: endless(code >> 24, 24),
    "unmarked pulse widths": lambda code: Raw(tuple(frame_pulses(Code(code >> 24))[:-2])),
}
CODE = 0xB5A3C1D29E47


def in_noise(rng, pulses, kind="idling low"):
    return noise(rng, 0.1, kind) + pulses + noise(rng, 0.4, kind)


def is_a_turn_of(heard, sent):
    turns = (sent[at:] + sent[:at] for at in range(0, len(sent), 2))
    return any(heard == pytest.approx(turn, abs=30) for turn in turns)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("kind", NOISES)
def test_a_press_is_heard_once_and_replayed_with_no_gap_added(shape, kind):
    rng = random.Random(kind)
    signal = shape(rng.getrandbits(48))
    (heard,) = decode(in_noise(rng, press(rng, signal, 15, jitter=12), kind))
    assert is_a_turn_of(heard.signal.pulses, signal.pulses)
    assert same_signal(heard.signal, signal)
    assert is_gapless(heard.signal)
    assert not looks_like_sensor(heard.signal)


@pytest.mark.parametrize("name", ["hormann", "bed"])
def test_the_replay_begins_with_the_long_high_wherever_hearing_began(name):
    signal = SHAPES[name](CODE)
    (heard,) = decode(list(signal.pulses * 6)[30:])
    assert heard.signal == signal


@pytest.mark.parametrize("seed", range(4))
def test_three_marked_frames_are_a_press_wherever_they_end(seed):
    rng, signal = random.Random(seed), SHAPES["bed"](CODE)
    (heard,) = decode(in_noise(rng, [*press(rng, signal, 3, jitter=12), -20_000]))
    assert same_signal(heard.signal, signal)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_one_bit_makes_another_button(shape):
    index = SignalIndex()
    index.add(shape(CODE), "mine")
    others = {shape(CODE ^ 1 << bit) for bit in range(48)} - {shape(CODE)}
    assert index.find(shape(CODE)) == ["mine"]
    assert len(others) > 20
    assert not any(map(index.find, others))


def test_the_last_low_is_a_bit_like_any_other():
    def signal(code):
        lows = (-1000 if bit == "1" else -500 for bit in f"{code:b}")
        return Raw((3000, -500, *(pulse for low in lows for pulse in (500, low))))

    assert not same_signal(signal(0xB5A3C0), signal(0xB5A3C1))


def test_a_weak_held_button_is_one_press():
    rng, signal = random.Random(1), SHAPES["bed"](CODE)
    (heard,) = decode(in_noise(rng, press(rng, signal, 60, clean_share=0.5)))
    assert same_signal(heard.signal, signal)


def test_buttons_one_after_another_are_separate_presses():
    sent = [hormann(CODE >> 4), hormann(CODE >> 4 ^ 16)]
    heard = decode([pulse for signal in sent for pulse in signal.pulses * 6])
    assert [event.signal for event in heard] == sent


@pytest.mark.parametrize(
    "beat", [(500, -500), (300, -900, 900, -300), (400, -400) * 3 + (800, -400)]
)
def test_a_mere_beat_is_no_press(beat):
    assert decode(list(beat * 300)) == []


def test_the_five_frames_of_a_weather_sensor_are_no_press():
    assert decode(list(endless(CODE, 48).pulses * 5)) == []


@settings(max_examples=10)
@given(st.sampled_from(list(SHAPES.values())), st.integers(300, 90_000))
def test_live_hearing_is_the_same_as_from_a_file(shape, micros):
    rng = random.Random(micros)
    air, whole, live = in_noise(rng, press(rng, shape(CODE), 12, jitter=10)), Decoder(), Decoder()
    events = [event for piece in polled(air, micros) for event in live.feed(piece)]
    assert events == whole.feed(air)
    assert [event.finished for event in events] == [False, True]
