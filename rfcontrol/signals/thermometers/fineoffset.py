"""Fine Offset WH2, also sold as Telldus, Proove and TFA.

Lows of 1 ms; a high of 500 µs is 1, of 1500 µs is 0. A frame is often sent only once.

    11111111 | 0100 | id 8 | below zero 1 | tenths of °C 11 | humidity 8 (0xFF if none) | CRC 8

Others differ in the length of the preamble, and in what the temperature's 12 bits mean:

    WH2, Telldus   8 or 9 ones                    as above; nothing tells of the battery
    WH2A           7 ones, and one more byte      as above
    TFA 30.3225    a WH2A with no humidity        battery low 1 | tenths above -40 °C 11
    WH5            7 ones                         tenths above -40 °C 12

One stray or lost pulse makes a WH2 of a WH5 or the reverse, 40 °C off. So the WH5 is a model of
its own, and such a reading belongs to no configured sensor.
"""

import re
from collections.abc import Sequence

from rfcontrol.signals.frame import Frame, mean
from rfcontrol.signals.model import Measurement
from rfcontrol.signals.thermometers.base import crc8

MODELS = ("fineoffset-wh2", "fineoffset-wh5")
#: The most pulses that a frame has.
PULSES = 2 * 56 - 1
#: In µs. Most spikes of noise are shorter.
SHORTEST_HIGH = 250
_JITTER = 120
_FRAME = re.compile(r"(1{7,9})(0100[01]{36})([01]{8})?$")


def _slice(tail: Sequence[float]) -> str:
    """The bits at the end of `tail`, as far back as they go."""
    bits = ""
    for i in range(len(tail) - 1, -1, -2):
        if not (SHORTEST_HIGH < tail[i] < 850 or 1150 < tail[i] < 1850):
            break
        bits = ("1" if tail[i] < 1000 else "0") + bits
        if i and not 700 < tail[i - 1] < 1350:
            break
    return bits


def _begins_with_noise(pulses: Sequence[float]) -> bool:
    """Whether the first high or low of a preamble is unlike those that follow."""
    return any(abs(pulses[i] - mean(pulses[i + 2 : 14 : 2])) > _JITTER for i in (0, 1))


def read(frame: Frame) -> Measurement | None:
    """Read the end of the body, which may begin with noise."""
    found = _FRAME.search(_slice(frame.body))
    if not found or crc8(bits := found[2]):
        return None
    model, battery_low, humidity = "fineoffset-wh2", None, int(bits[24:32], 2)
    tenths = int(bits[13:24], 2) * (-1 if bits[12] == "1" else 1)
    if found[3]:
        if humidity == 0xFF:
            tenths, battery_low = abs(tenths) - 400, bits[12] == "1"
    elif len(found[1]) == 7:
        model, tenths = "fineoffset-wh5", int(bits[12:24], 2) - 400
    elif _begins_with_noise(frame.body[1 - 2 * 48 :]):
        return None
    return Measurement(
        model=model,
        id=int(bits[4:12], 2),
        channel=None,
        temperature=tenths / 10,
        humidity=None if humidity == 0xFF else humidity,
        battery_low=battery_low,
    )
