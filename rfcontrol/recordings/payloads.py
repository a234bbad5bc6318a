"""The bare codes in Home Assistant's MQTT entities, and in Tasmota's rules.

    payload_on: "2C8D0A"
    {% if value_json.RfReceived.Data == '2C8D0A' %}
    ON RfReceived#Data=2C8D0A DO Power1 1 ENDON

A Sonoff RF Bridge reports six hex digits. Its RfCode command and OpenMQTTGateway take decimals.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from rfcontrol.recordings.codes import number, numbered
from rfcontrol.recordings.logs import Log
from rfcontrol.recordings.pieces import Piece
from rfcontrol.recordings.text import FormatError, Line, take
from rfcontrol.signals.numbering import TASMOTA

MARK = re.compile(
    r"""(?:\bpayload(?:_(?:on|off|open|close|stop|press))? *: *|RfReceived[.#]Data *==? *)["']?"""
    r"""((?:0x|#)[0-9A-F]{4,16}|[0-9A-F]{6}|[0-9]{4,20})(?:["']|$| )""",
    re.IGNORECASE,
)
_TAKES_DECIMALS = re.compile("433toMQTT|MQTTto433|SRFB|RfCode", re.IGNORECASE)


def read(lines: Iterable[Line]) -> Iterator[Piece]:
    head = take(iter(lines), 1_000_000)
    text = "\n".join(line.text for line in head)
    bases = [10] * bool(_TAKES_DECIMALS.search(text)) + [16] * ("rfreceived" in text.lower())
    return Log({MARK: partial(_parse, bases)}).read(head)


def _parse(bases: list[int], match: re.Match[str]) -> list[Piece]:
    """`bases` are those that the rest of the text speaks for."""
    digits = match[1]
    if not digits.isdecimal() or (len(digits) == 6 and digits.startswith("0")):
        bases = [16]
    elif len(digits) != 6:
        bases = [10]
    elif match[0].lower().startswith("rfreceived"):
        bases = [16]
    if len(bases) != 1:
        raise FormatError(
            "{digits} may be decimal or hex: give it alone, with # before it if it is hex",
            digits=digits,
        )
    return numbered(TASMOTA, number(digits, bases[0]), {})
