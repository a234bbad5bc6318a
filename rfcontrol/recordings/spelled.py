"""Codes that are written out, one to a line: as in the configuration, or as `decode` prints them.

A bare decimal number counts only where it stands alone, as several would be durations.
"""

import re
from collections.abc import Iterable, Iterator

from rfcontrol.recordings.logs import Log
from rfcontrol.recordings.pieces import PULSE_GUESSED, Piece, Reported, Stored
from rfcontrol.recordings.text import Line, take
from rfcontrol.signals import DEFAULT_REPEATS, Raw, parse_signals

_SPELLING = (
    r"[01F]{12}S?|[01]{16,256}|0x[0-9A-F]{3,64}|0b[01]{8,256}|#[0-9A-F]{6}"
    r"|\{ *[\"']?(?:code|raw)\b.*}"
)
_KEY = r"(?:code(?:_(?P<state>\w+))? *: *(?={))?[\"'`]?"
_AMONG_OTHERS = re.compile(rf"^{_KEY}(?P<signal>{_SPELLING})[\"'`]?$", re.IGNORECASE)
MARK = re.compile(rf"^{_KEY}(?P<signal>{_SPELLING}|[1-9][0-9]{{3,19}})[\"'`]?$", re.IGNORECASE)


def read(lines: Iterable[Line]) -> Iterator[Piece]:
    written = [line for line in take(iter(lines), 1_000_000) if line.text]
    return Log({MARK if len(written) == 1 else _AMONG_OTHERS: _parse}).read(written)


def _parse(match: re.Match[str]) -> list[Piece]:
    text, length = match["signal"], None
    name = (match["state"],) if match["state"] else ()
    if re.fullmatch("[01]{16,}", text):
        length = len(text)
    elif re.fullmatch("[1-9][0-9]*|0x.*", text) and int(text, 0) >> 24:
        length = max(32, int(text, 0).bit_length())
    pieces: list[Piece] = []
    for signal in parse_signals(text, length=length):
        if isinstance(signal, Raw):
            pieces.append(Stored(signal.pulses, DEFAULT_REPEATS, name=name))
        else:
            pieces += [*[PULSE_GUESSED] * ("pulselength" not in text), Reported(signal, name=name)]
    return pieces
