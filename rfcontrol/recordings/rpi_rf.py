"""rpi-rf's two scripts, and the `rpi_rf` switches of Home Assistant.

    2024-03-02 18:20:09 - [INFO] rpi-rf_receive: 4478259 [pulselength 189, protocol 1]
    rpi-rf_send -g 17 -p 189 -t 1 4478259
    rfdevice.tx_code(4478259, 1, 189)
    code_on: 4478259

None gives a number of bits unless it is told one: it is 24, or 32 for a code that needs more.
"""

import re
from collections.abc import Iterable, Iterator

from rfcontrol.recordings.codes import number, numbered, renamed
from rfcontrol.recordings.logs import Log
from rfcontrol.recordings.pieces import Piece
from rfcontrol.recordings.text import Line
from rfcontrol.signals.numbering import RPI_RF

_LOGGED = re.compile(r"\b(0x[0-9a-f]{1,40}|[0-9]{1,40}) \[((?:pulselength|protocol)[^]]{0,100})]")
_COMMAND = re.compile(r"(?:rpi-rf_send|\bsend\.py)((?: +(?:-[a-z] ?)?[0-9]{1,40}){1,6})")
_CALL = re.compile(r"\.tx_code\(([0-9]{1,40})((?:, *(?:\w+ *= *)?[0-9]{1,6}){0,3})\)")
_KEY = re.compile(r"^(code_on|code_off|protocol|pulselength|length) *: *([^#]*)")
_TITLE = re.compile(r"([^:#]+): *(?:#.*)?")
MARK = re.compile(rf"{_LOGGED.pattern}|{_COMMAND.pattern}|{_CALL.pattern}|^code_o(?:n|ff) *:")
_KEYWORDS = {"protocol": "tx_proto", "pulselength": "tx_pulselength", "length": "tx_length"}


def read(lines: Iterable[Line]) -> Iterator[Piece]:
    switches: list[dict[str, str]] = [{}]
    log = Log({_LOGGED: _logged, _COMMAND: _command, _CALL: _call})
    yield from log.read(_noting_switches(lines, switches))
    for switch in switches:
        for state in ("on", "off"):
            for code in re.findall(r"\w+", switch.get(f"code_{state}", "")):
                yield from numbered(RPI_RF, number(code), switch, (switch.get("title", ""), state))


def _noting_switches(lines: Iterable[Line], switches: list[dict[str, str]]) -> Iterator[Line]:
    key = None
    for line in lines:
        if key and (item := re.match(r"- *(\w+) *(?:#|$)", line.text)):
            switches[-1][key[1]] += f" {item[1]}"
        elif key := _KEY.match(line.text):
            switches[-1][key[1]] = key[2]
        elif title := _TITLE.fullmatch(line.text):
            if len(switches[-1]) <= 1:
                switches.pop()
            switches.append({"title": title[1].strip("\"' ")})
        yield line


def _logged(match: re.Match[str]) -> list[Piece]:
    given = dict(re.findall(r"(\w+):? ([0-9]+)", match[2]))
    return numbered(RPI_RF, number(match[1]), renamed(given, protocol="proto"))


def _command(match: re.Match[str]) -> list[Piece]:
    words = dict(re.findall(r"(?:-([a-z]) ?)?([0-9]+)", match[1]))
    given = renamed(words, protocol="t", pulselength="p", length="l")
    return numbered(RPI_RF, number(words[""]), given) if "" in words else []


def _call(match: re.Match[str]) -> list[Piece]:
    arguments = zip(_KEYWORDS, re.findall(r"(?:(\w+) *= *)?([0-9]+)", match[2]), strict=False)
    given = {keyword or key: value for key, (keyword, value) in arguments}
    return numbered(RPI_RF, number(match[1]), renamed(given, **_KEYWORDS))
