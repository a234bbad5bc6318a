"""RFLink's serial log: the switches whose bits follow from what it says, and its raw timings.

20;06;NewKaku;ID=008440e6;SWITCH=1;CMD=OFF;      heard
10;Kaku;000041;1;ON;                             to send
20;B9;DEBUG;Pulses=50;Pulses(uSec)=900,225,200,850,...;
newkaku_008440e6_1                               in Home Assistant
"""

import re

from rfcontrol.recordings import sockets
from rfcontrol.recordings.dumps import Dump
from rfcontrol.recordings.logs import Log
from rfcontrol.recordings.pieces import PULSE_GUESSED, Piece, Reported
from rfcontrol.recordings.text import FormatError
from rfcontrol.signals import Code
from rfcontrol.signals.durations import alternating

_SWITCH = re.compile(
    r"(?:\b20;\w\w|\b10);([\w ]{1,30});(?:ID=)?([0-9a-f]{1,8});(?:SWITCH=)?([0-9a-f]{1,2});"
    r"(?:CMD=)?([\w=]{1,20});",
    re.IGNORECASE,
)
_PULSES = re.compile(r"Pulses\(uSec\)= ?([0-9]{1,6}(?:, ?[0-9]{1,6})+)", re.IGNORECASE)
_DEVICE = re.compile(
    r"\b(newkaku|kaku|ab400d|ev1527|tristate)_([0-9a-f]{2,8})_([0-9a-f]{1,2})\b"
    r"(?:', 'command': '(\w+))?"
)
MARK = re.compile(f"{_SWITCH.pattern}|{_PULSES.pattern}|{_DEVICE.pattern}", re.IGNORECASE)
_STATES = {"on": True, "allon": True, "off": False, "alloff": False}
#: What RFLink sends a tri-state code with.
_PULSELENGTH = 360


def _pulses(match: re.Match[str]) -> list[Piece]:
    pulses = alternating(map(int, match[1].split(",")))
    # A last low is only the time for which RFLink waited.
    return [Dump(pulses=pulses if len(pulses) % 2 else pulses[:-1])]


def _switch(match: re.Match[str]) -> list[Piece]:
    protocol, id, switch, command = match.groups()
    commands = [command] if command else ["on", "off"]
    return [piece for each in commands for piece in _reported(protocol, id, switch, each)]


def _reported(protocol: str, id: str, switch: str, command: str) -> list[Piece]:
    code = switch_code(protocol, id, switch, command)
    if protocol.lower() == "ev1527":
        return [PULSE_GUESSED, Reported(code)]
    return [
        Reported(code, name=(f"{protocol}_{int(id, 16):06x}_{switch}".lower(), command.lower()))
    ]


def switch_code(protocol: str, id: str, switch: str, command: str) -> Code:
    """`id` and `switch` are hex digits, as RFLink prints them."""
    address, kind, is_on = int(id, 16), protocol.lower(), _STATES.get(command.lower())
    to_all = command.lower().startswith("all")
    unit = int(switch, 16)
    if is_on is None:
        pass
    elif kind == "newkaku":
        return sockets.self_learning(address, unit - 1, is_on, to_all=to_all)
    elif kind == "ev1527" and not address >> 20 and unit < 16:
        return Code(address << 4 | unit)
    elif not to_all and (code := _tri_state(kind, address, switch, is_on)) is not None:
        return Code(code, pulselength=_PULSELENGTH)
    raise FormatError(
        "the bits of {what!r} do not follow from what RFLink says of it. Learn from the remote "
        "itself, or from the timings that RFLink prints after `10;RFDEBUG=ON;`",
        what=f"{protocol} {id} {switch} {command}",
    )


def _tri_state(kind: str, address: int, switch: str, is_on: bool) -> int | None:
    """These count their units in decimal, and their houses from the letter A."""
    unit, house = int(switch, 10 if switch.isdecimal() else 16), address - ord("A")
    if kind == "kaku":
        return sockets.dials(house, unit - 1, is_on)
    if kind == "ab400d" and 0 <= house < 32 and 1 <= unit <= 5:
        return sockets.dip_numbers(house, 1 << unit - 1, is_on)
    # For its other switches, RFLink's receiver and its transmitter disagree on the last digits.
    if kind == "tristate" and unit == 2 and not address >> 20:
        digits = "".join("01FF"[address >> shift & 3] for shift in range(18, -1, -2))
        return sockets.from_tri_state(digits + ("01" if is_on else "10"))
    return None


read = Log({_PULSES: _pulses, _SWITCH: _switch, _DEVICE: _switch}).read
