"""Other tools' protocol numbers. They all agree on 1 to 5 only, and often name the wrong one."""

import re
from collections.abc import Mapping
from statistics import median

from rfcontrol.signals.encoder import frame_widths
from rfcontrol.signals.model import Code, Timings
from rfcontrol.signals.protocols import read_period

#: Those tools make shorter codes out of noise.
FEWEST_BITS = 8

#: The tool's number -> our protocol.
Numbering = Mapping[int, int | str | Timings]

RPI_RF: Numbering = {number: number for number in range(1, 7)}
#: Where rc-switch and its forks agree.
_COMMON: Numbering = {**RPI_RF, 6: "ht6p20b", 7: "hs2303"}
#: The Arduino library, and 433Utils.
RC_SWITCH: Numbering = {
    **_COMMON,
    8: Timings((3, 130), (7, 16), (3, 16)),
    9: Timings((130, 7), (16, 7), (16, 3), inverted=True),
    10: Timings((18, 1), (3, 1), (1, 3), inverted=True),
    11: "holtek",
    12: "holtek",
}
ESPHOME: Numbering = {**_COMMON, 8: Timings((1, 10), (1, 5), (1, 1))}
#: OpenMQTTGateway's too. Those left out have preambles, or no pulse between the bits and the gap.
TASMOTA: Numbering = {
    **_COMMON,
    8: "holtek",
    9: Timings((32, 1), (1, 2), (2, 1), inverted=True),
    10: Timings((60, 6), (1, 2), (2, 1), inverted=True),
    16: Timings((52, 1), (1, 3), (3, 1), inverted=True),
    17: Timings((1, 23), (1, 2), (2, 1)),
    18: Timings((1, 15), (1, 1), (1, 8)),
    20: Timings((34, 3), (1, 3), (3, 1)),
    21: Timings((13, 4), (1, 2), (2, 1)),
    22: Timings((1, 10), (1, 2), (2, 1), inverted=True),
    23: Timings((115, 1), (1, 2), (2, 1), inverted=True),
    25: Timings((16, 8), (1, 1), (1, 3)),
    26: Timings((1, 17), (1, 2), (2, 1)),
    27: 1,
    30: Timings((1, 8), (1, 4), (4, 1), inverted=True),
    32: Timings((18, 1), (3, 1), (1, 3), inverted=True),
    33: Timings((14, 4), (1, 2), (2, 1)),
    34: Timings((1, 28), (1, 3), (3, 1)),
}


def measured(guess: Code, raw: object) -> Code:
    """The code as its raw timings show it. rc-switch works the rest out from the gap alone.

    They begin with the gap, and lack the frame's last one or two pulses.
    """
    numbers = re.findall("[0-9]{1,7}", raw[:2000]) if isinstance(raw, str) else []
    gap, *body = [int(number) for number in numbers] or [0]
    expected = frame_widths(guess)[:-1]
    body = body[: len(expected)]
    if len(body) < max(2, len(expected) - 2) or not gap or not all(body):
        return guess
    pace_is_right = abs(sum(body) / sum(expected[: len(body)]) - 1) < 0.12
    known = list(zip(expected, body, strict=False))
    for width in expected[len(body) :]:
        alike = [heard for nominal, heard in known if nominal == width]
        body.append(round(median(alike)) if alike else width if pace_is_right else min(body))
    match = read_period([*body, gap])
    same_bits = match and (match.code.code, match.code.length) == (guess.code, guess.length)
    return match.code if match and same_bits else guess
