"""Pronto hex, alone or as ESPHome logs it.

    0000 006D 0019 0000 002C 000E ...

The words are: the kind; the length of a tick, in 0.241246 µs; how many pairs are sent once; how
many are repeated; and the pairs, each a high and a low in ticks.
"""

import re

from rfcontrol.core.messages import msg
from rfcontrol.recordings.dumps import Dump
from rfcontrol.recordings.logs import Log
from rfcontrol.recordings.pieces import Note, Piece, Stored
from rfcontrol.recordings.text import FormatError
from rfcontrol.signals.durations import alternating, with_low_gaps

MARK = re.compile(r"\b0[01]00 00[0-9A-F]{2} 0[0-9A-F]{3} 0[0-9A-F]{3}(?: +[0-9A-F]{4}\b)+", re.I)
_MORE = re.compile(r"(?:^|]:)\s*((?:[0-9A-F]{4}\b\s*)+)[\"']?$", re.IGNORECASE)
_LOGGED = "remote.pronto"
_TICK = 0.241246
_INFRARED = Note(msg("a Pronto code does not say whether it is radio: most are infrared"))


def _more(entry: str, line: str) -> str | None:
    more = None if MARK.search(line) else _MORE.search(line)
    return f" {more[1]}" if more else None


def _parse(match: re.Match[str]) -> list[Piece]:
    if _LOGGED not in match.string and "Received Pronto" not in match.string:
        return [_INFRARED, *stored(match[0])]
    # The last duration is ESPHome's `idle` setting, not the real gap.
    return [Dump(pulses=with_low_gaps(_pulses(match[0])[:-1]))]


def stored(text: str) -> list[Piece]:
    if not (code := MARK.search(" ".join(text.split()))):
        raise FormatError("the Pronto code is missing")
    return [Stored(_pulses(code[0]))]


def _pulses(code: str) -> list[int]:
    """The part that is repeated, if there is one."""
    _, tick, once, repeated, *ticks = (int(word, 16) for word in code.split())
    if len(ticks) < 2 * (once + repeated) - 1:  # ESPHome rounds its count of pairs up
        raise FormatError(
            "the Pronto code is cut short: {count} of its {length} durations",
            count=len(ticks),
            length=2 * (once + repeated),
        )
    part = ticks[2 * once : 2 * (once + repeated)] if repeated > once / 4 else ticks[: 2 * once]
    return alternating(round(count * tick * _TICK) for count in part)


read = Log({MARK: _parse}, _more).read
