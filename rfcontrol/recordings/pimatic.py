"""pimatic's homeduino log. Each digit names one of the durations, and the first is a high.

debug [pimatic-homeduino]: received: [ 305, 910, 9592 ] 0110100101...02
debug [pimatic-homeduino]: data: "RF receive 305 910 9592 0 0 0 0 0 0110100101...02"
"""

import re

from rfcontrol.recordings.codes import looked_up
from rfcontrol.recordings.logs import Log
from rfcontrol.recordings.pieces import Piece, Reported
from rfcontrol.signals.durations import alternating, with_low_gaps
from rfcontrol.signals.stored import with_gap

MARK = re.compile(
    r"(?:\[ *(?P<listed>[0-9]{1,6}(?:, *[0-9]{1,6}){1,7}) *] *'?"
    r"|\bRF (?:receive|send [0-9]+ [0-9]+) (?P<eight>(?:[0-9]{1,6} ){8}))"
    r"(?P<digits>[0-7]{16,})"
)


def _parse(match: re.Match[str]) -> list[Piece]:
    listed = re.findall("[0-9]+", match["listed"] or match["eight"])
    lengths = {str(digit): int(length) for digit, length in enumerate(listed) if int(length)}
    pulses = with_low_gaps(alternating(looked_up(lengths, match["digits"])))
    return [Reported(pulses=with_gap(pulses))]


read = Log({MARK: _parse}).read
