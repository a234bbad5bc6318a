"""ESPHome's log with `dump: raw`.

    [12:00:01][I][remote.raw:028]: Received Raw: 350, -1050, 1050, -350,
    [12:00:01][I][remote.raw:041]:   350, -1050, 350

A dump ends when the receiver falls idle, so it is often one frame without its gap. Its signs are
the wrong way round if the pin's `inverted` setting is.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rfcontrol.core.messages import msg
from rfcontrol.recordings.dumps import Dump
from rfcontrol.recordings.pieces import Note, Piece
from rfcontrol.recordings.text import (
    FormatError,
    Line,
    clock_seconds,
    durations,
    is_duration,
    words,
)
from rfcontrol.signals.durations import gap_balance, merged

MARK = re.compile(r"Received Raw:|\[remote\.raw:[0-9]+\]:", re.IGNORECASE)
_START = re.compile(r"Received Raw:", re.IGNORECASE)
_MAX_DUMP = 20_000
_IDLE = 4_000


@dataclass
class _Dump:
    line_number: int
    time: float | None
    values: list[int] = field(default_factory=list)
    #: A dump with a part missing would read as another code.
    fault: str = ""

    def add(self, line: Line, text: str) -> None:
        if len(self.values) > _MAX_DUMP:
            self.fault = msg("it is longer than {most} pulses", most=_MAX_DUMP)
        if not self.fault:
            try:
                self.values += durations(line, text)
            except FormatError as error:
                self.fault = error.message


def read(lines: Iterable[Line]) -> Iterator[Piece]:
    return map(_piece, _dumps(lines))


def _piece(heard: _Dump) -> Piece:
    if heard.fault:
        return Note(
            msg(
                "left out the dump on line {number}: {reason}",
                number=heard.line_number,
                reason=heard.fault,
            )
        )
    pulses = merged(heard.values)
    if pulses and _is_inverted(pulses):
        pulses = [-duration for duration in pulses]
    if len(pulses) > 1 and pulses[-1] <= -_IDLE:
        del pulses[-1]  # older versions end with the `idle` setting, not with the real gap
    return Dump(pulses=pulses, time=heard.time)


def _dumps(lines: Iterable[Line]) -> Iterator[_Dump]:
    dump = None
    follows = False  # the line before was part of the dump
    for line in lines:
        start = _START.search(line.text)
        mark = start or MARK.search(line.text)
        if start or (mark and dump is None):
            if dump:
                yield dump
            dump = _Dump(line.number, clock_seconds(line.text))
        if dump is None:
            continue
        if mark:
            dump.add(line, line.text[mark.end() :])
        elif follows and all(map(is_duration, words(line.text))):  # wrapped by a terminal
            dump.add(line, line.text)
            continue
        elif follows and "Message skipped" in line.text:
            dump.fault = msg("the log cut it short (Message skipped); log over USB")
        follows = bool(mark)
    if dump:
        yield dump


def _is_inverted(dump: list[int]) -> bool:
    """Gaps are lows; without any, a dump starts when the carrier comes on."""
    balance = gap_balance(dump[1:-1]) or gap_balance(dump[-1:])
    if not balance and abs(dump[0]) >= 2 * _IDLE:  # it starts with the silence before it
        return dump[0] > 0
    return balance > 0 if balance else dump[0] < 0
