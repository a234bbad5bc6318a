import random

import pytest

from rfcontrol.signals import Code, frame_pulses, same_signal
from tests.support.synthetic import decode, glitched, manchester, noise, press


def spiked(frame, place):
    """A frame with a spike in the middle of the pulse at `place`."""
    third = frame[place] // 3
    return [*frame[:place], third, -third // 3, 2 * third - third // 3, *frame[place + 1 :]]


@pytest.mark.parametrize(
    "signal",
    [
        Code(0x5A31C6),
        Code(0x5A31C6, 5, 500),
        Code(0x5A3, "holtek", 330, 12),
        Code(813388689, "nexa", 260, 32),
        manchester(0xB5A3C1, 24),
    ],
)
def test_a_press_is_heard_though_no_frame_is_clean(signal):
    frame = frame_pulses(signal)
    (heard,) = decode([pulse for place in range(2, 22, 2) for pulse in spiked(frame, place + 1)])
    assert same_signal(heard.signal, signal)
    assert heard.quality < 30


@pytest.mark.slow
@pytest.mark.parametrize(("clean_share", "least"), [(0.5, 49), (0.1, 48), (0.01, 45)])
def test_weak_presses_are_heard_and_never_wrongly(clean_share, least):
    rng, right = random.Random(1), 0
    for _ in range(50):
        fob = Code(rng.getrandbits(24), 1, rng.randint(180, 560))
        bias = rng.uniform(-0.2, 0.12) * fob.pulselength
        heard = decode(
            noise(rng, 0.3) + press(rng, fob, 10, bias, 17, clean_share) + noise(rng, 0.3)
        )
        assert all(same_signal(event.signal, fob) for event in heard)
        right += len(heard) == 1
    assert right >= least


def test_a_mix_of_codes_is_never_voted_into_one_that_was_not_sent():
    rng = random.Random(1)
    for _ in range(30):
        middle = rng.getrandbits(24)
        sent = [middle ^ 1 << bit for bit in rng.sample(range(24), 3)]
        pulses = [pulse for code in sent * 4 for pulse in frame_pulses(Code(code))]
        heard = decode(glitched(rng, pulses, 12, 0.02))
        assert {event.signal.code for event in heard} <= set(sent)


def test_a_weak_button_held_for_long_is_one_press():
    rng = random.Random(1)
    (heard,) = decode(press(rng, Code(5393), 100, clean_share=0.02) + noise(rng, 1))
    assert heard.end - heard.start > 4


@pytest.mark.parametrize("spike", [[-9700, 100, -1050], [-1050, 100, -9700]])
def test_a_spike_in_two_gaps_adds_no_bit(spike):
    frame = frame_pulses(Code(0x5A31C6))
    garbled = spiked(frame, 9)
    pulses = [*garbled[:-1], *spike, *frame[:-1], *spike, *frame[:-1], *spike, *frame * 5]
    assert [event.signal for event in decode(pulses)] == [Code(0x5A31C6)]
