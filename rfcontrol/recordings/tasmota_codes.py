"""Tasmota with a plain receiver and transmitter.

tele/yard/RESULT = {"RfReceived":{"Data":"0x7028DC","Bits":24,"Protocol":1,"Pulse":238}}
RFR: Data 0x7028DC (7350492), Bits 24, Protocol 1, Delay 238
RfSend 0x7028DC, 24, 1, 10, 238      the code, bits, protocol, repeats and pulse length
"""

import re

from rfcontrol.recordings.codes import number, numbered, renamed, values
from rfcontrol.recordings.logs import Log, in_json
from rfcontrol.recordings.pieces import Piece
from rfcontrol.signals.numbering import TASMOTA

MARK = re.compile(r"\bRf(?:Received|Send)\b|\bBits\\?[\"']? *:? *[0-9]", re.IGNORECASE)
_COMMAND = re.compile(r"""\bRfSend["']? +(?:-m +)?["']?([0-9]\w*(?:[, ]+[0-9]+\b){0,4})""", re.I)
_DEBUG = re.compile(
    r"\bRFR: Data (?P<data>\w+) \(\w+\), Bits (?P<length>\w+), Protocol (?P<protocol>\w+), "
    r"Delay (?P<pulselength>\w+)"
)
_BRIDGE_DATA = re.compile(r"""["'][0-9A-F]{6}["']""", re.IGNORECASE)
_DATA = re.compile(r"""["']?(?:0x[0-9A-F]+|[0-9]+)["']?""", re.IGNORECASE)


def _command(match: re.Match[str]) -> list[Piece]:
    data, *rest = re.split("[, ]+", match[1])
    given = dict(zip(("length", "protocol", "repeat", "pulselength"), rest, strict=False))
    return numbered(TASMOTA, number(data), given)


def _debug(match: re.Match[str]) -> list[Piece]:
    return numbered(TASMOTA, number(match["data"], 16), match.groupdict())


def _object(match: re.Match[str]) -> list[Piece]:
    given = renamed(values(match[0]), length="bits", pulselength="pulse")
    data, protocol = given.get("data", ""), given.get("protocol", "1").strip("\"' ")
    is_from_bridge = "bits" not in given and _BRIDGE_DATA.fullmatch(data)
    # Infrared reports have the same keys, with a name for their protocol.
    if not (protocol.isdecimal() and (is_from_bridge or _DATA.fullmatch(data))):
        return []
    return numbered(TASMOTA, number(data, 16 if is_from_bridge else 10), given)


read = Log({_COMMAND: _command, _DEBUG: _debug, re.compile(r"\{[^{}]*}"): _object}, in_json).read
