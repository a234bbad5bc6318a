"""The rc-switch library: what its examples, 433Utils and rfoutlet print, and its calls in a sketch.

    Decimal: 5393 (24Bit) Binary: ... Tri-State: ... PulseLength: 330 microseconds Protocol: 1
    Raw data: 10228,336,988,988,320,
    Received 5393 / 24bit Protocol: 1
    codesend 5393 1 330          433Utils: the protocol, pulse length and number of bits
    codesend 5393 -l 330 -p 0    rfoutlet: the pulse length and the pin
    ./send 11001 3 1             a socket's switches, its number, and on
    mySwitch.setPulseLength(330); mySwitch.send(5393, 24); mySwitch.switchOn("11001", "00100");

The receiver goes on writing into the raw data while they are printed, so they are often spoilt.
They are used only where they agree with the code, or stand alone.
"""

import re
from collections.abc import Iterable, Iterator

from rfcontrol.recordings import sockets
from rfcontrol.recordings.codes import number, numbered, renamed
from rfcontrol.recordings.logs import Log
from rfcontrol.recordings.pieces import Piece, Reported
from rfcontrol.recordings.text import Line
from rfcontrol.signals.durations import alternating
from rfcontrol.signals.numbering import RC_SWITCH
from rfcontrol.signals.spec_numbers import tri_state_bits
from rfcontrol.signals.stored import with_gap, with_last_pulse

_HEARD = re.compile(
    r"(?:\bDecimal:\**|\bReceived|\b[Ss]ending [Cc]ode:?) ?\[? *([0-9]{1,20})\b"
    r"(?! *b(?:yte|it)s|[,:]|\.[0-9])((?:(?!Decimal:|Received [0-9]).)*)"
)
_RAW = re.compile(r"\bRaw data: *([0-9]{4,6}(?: *, *[0-9]{1,6}){16,})")
_CODESEND = re.compile(r"\bcodesend((?: +(?:-[a-z] ?)?[0-9]{1,20}\b){1,4})")
_SEND = re.compile(
    r"(?:/send +|systemCode\[)([01]{5})(?: +|] unitCode\[)([1-5])(?: +|] command\[)([01])\b"
)
_CALL = re.compile(
    r"\.(send(?:TriState)?|setProtocol|setPulseLength|switchO(?:n|ff)) *\(([^()]{1,99})\)"
)
MARK = re.compile("|".join(each.pattern for each in (_HEARD, _RAW, _CODESEND, _SEND, _CALL)))
_ABOUT = {
    "length": re.compile(r"([0-9]+) ?bit", re.IGNORECASE),
    "protocol": re.compile(r"protocol[:*]* *([0-9]+)", re.IGNORECASE),
    "pulselength": re.compile(r"(?:pulse ?length|pulse|delay)[:*]* *([0-9]+)", re.IGNORECASE),
    "raw": _RAW,
}
#: A line that says more of the code above it.
_MORE = re.compile(r"Raw data:|\bpulse\b|^\W*(?:Binary|Tri-State|PulseLength|Protocol):")
_CONSTANT = re.compile(r"""(?:#define +(\w+) +|(\w+)(?:\[\w*])? *= *)("[01F]+"|[0-9]\w*)""")


def read(lines: Iterable[Line]) -> Iterator[Piece]:
    sketch = _Sketch()
    parsers = {_HEARD: _heard, _RAW: _raw, _CODESEND: _codesend, _SEND: _send, _CALL: sketch.call}
    return Log(parsers, _more).read(map(sketch.take, lines))


def _more(entry: str, line: str) -> str | None:
    is_open = "Raw data:" not in entry and len(entry) < 1000
    if is_open and _MORE.search(line) and not _HEARD.search(line):
        return f" {line}"
    return line if entry.endswith(",") and re.fullmatch("[0-9, ]+", line) else None


def _heard(match: re.Match[str]) -> list[Piece]:
    given = {key: found[1] for key, about in _ABOUT.items() if (found := about.search(match[2]))}
    return numbered(RC_SWITCH, int(match[1]), given)


def _raw(match: re.Match[str]) -> list[Piece]:
    """They start with the gap and have no signs."""
    pulses = alternating(map(int, match[1].split(",")), -1)
    return [Reported(pulses=with_last_pulse(pulses) or with_gap(pulses))]


def _codesend(match: re.Match[str]) -> list[Piece]:
    words = re.findall(r"(?:-([a-z]) ?)?([0-9]+)", match[1])
    plain = (value for option, value in words if not option)
    given = dict(zip(("code", "protocol", "pulselength", "length"), plain, strict=False))
    given = renamed(dict(words) | given, pulselength="l")
    return numbered(RC_SWITCH, int(given["code"]), given) if "code" in given else []


def _send(match: re.Match[str]) -> list[Piece]:
    code = _socket([f'"{match[1]}"', match[2]], is_on=match[3] == "1")
    return numbered(RC_SWITCH, code, {})


class _Sketch:
    """Keeps what a sketch has set so far."""

    def __init__(self) -> None:
        self._constants: dict[str, str] = {}
        self._settings: dict[str, str] = {}

    def take(self, line: Line) -> Line:
        """The line without its comment."""
        text = line.text.partition("//")[0]
        if len(self._constants) < 1000 and (found := _CONSTANT.search(text[:200])):
            self._constants.setdefault(found[1] or found[2], found[3])
        return Line(line.number, text)

    def call(self, match: re.Match[str]) -> list[Piece]:
        words = [word.strip() for word in match[2].split(",")]
        arguments = [self._constants.get(word, word) for word in words]
        if not all(re.fullmatch(r"\"[01F]+S?\"|'\w'|[0-9]\w*", each) for each in arguments):
            return []  # it is worked out as the sketch runs, or is a call of another library
        call, (first, second, *_) = match[1], [*arguments, ""]
        if call == "setProtocol":  # it puts the pulse length back too
            self._settings = {"protocol": first, "pulselength": second}
        elif call == "setPulseLength":
            self._settings["pulselength"] = first
        elif call.startswith("switch"):
            state = call.removeprefix("switch").lower()
            name = (" ".join(word.strip("\"'") for word in words), state)
            return numbered(RC_SWITCH, _socket(arguments, state == "on"), self._settings, name)
        elif first.startswith('"'):
            bits = first.strip('"') if call == "send" else tri_state_bits(first.strip('"'))
            return numbered(RC_SWITCH, number(bits, 2), self._settings | {"length": str(len(bits))})
        elif second:
            code = number(first.rstrip("ULul"))
            return numbered(RC_SWITCH, code, self._settings | {"length": second})
        return []


def _socket(arguments: list[str], is_on: bool) -> int:
    """The types of the arguments tell the kind of socket."""
    first, second, third, *_ = [*arguments, "", ""]
    if first.startswith('"') and second.startswith('"'):
        return sockets.dip_switches(first.strip('"') + second.strip('"'), is_on)
    if first.startswith('"'):
        unit = "".join("01"[number(second) == place] for place in range(1, 6))
        return sockets.dip_switches(first.strip('"') + unit, is_on)
    if third:
        return sockets.dials(sockets.letter(first), 4 * number(second) + number(third) - 5, is_on)
    if first.startswith("'"):
        return sockets.rev(sockets.letter(first) + 1, number(second), is_on)
    return sockets.sliders(number(first), number(second), is_on)
