"""Codes as other tools give them: by named values, by protocol number, by a table of durations."""

import re
from collections.abc import Mapping
from dataclasses import replace

from rfcontrol.recordings.pieces import PULSE_GUESSED, Name, Piece, Reported
from rfcontrol.recordings.text import FormatError
from rfcontrol.signals.numbering import FEWEST_BITS, Numbering, measured
from rfcontrol.signals.spec import parse_code

_VALUE = re.compile(r"""\b(\w{1,30})["']? *[:=] *("[^"]*"|'[^']*'|\[[^]]{0,40}]|[#\w]+)""")


def values(text: str) -> dict[str, str]:
    """The first value of each key in JSON, YAML or `key=value`, with its quotes. Keys are lower."""
    pairs = _VALUE.findall(text.replace('\\"', '"'))
    return {key.lower(): value for key, value in reversed(pairs)}


def number(text: str, base: int = 10) -> int:
    """Hex after 0x or #, whatever the base."""
    digits = text.strip("\"' ").lower()
    if digits.startswith(("0x", "#")):
        digits, base = digits.removeprefix("0x").removeprefix("#"), 16
    try:
        return abs(int(digits if len(digits) <= 80 else "", base))
    except ValueError:
        raise FormatError("{text!r} is not a number", text=text[:30]) from None


def numbered(
    numbering: Numbering, code: int, given: Mapping[str, str], name: Name = ()
) -> list[Piece]:
    """A code under another tool's protocol number.

    `given` may have its `protocol`, `length` and `pulselength`, and rc-switch's `raw` timings.
    """
    protocol, length, micros = (
        number(given.get(key) or "0") for key in ("protocol", "length", "pulselength")
    )
    if 0 < length < FEWEST_BITS:
        raise FormatError("a code of {length} bits is the receiver's noise", length=length)
    if (protocol or 1) not in numbering:
        raise FormatError(
            "the timings of its protocol {protocol} are not known here: learn from the remote "
            "itself, or from raw timings",
            protocol=str(protocol)[:20],
        )
    if not length and code >> 24:
        length = max(32, code.bit_length())
    named = parse_code(code, length or None, numbering[protocol or 1], micros or None)
    heard = measured(named, given.get("raw"))
    if abs(heard.pulselength / named.pulselength - 1) < 0.02:  # keep the figure that was printed
        heard = replace(heard, pulselength=named.pulselength)
    return [*([] if micros or given.get("raw") else [PULSE_GUESSED]), Reported(heard, name=name)]


def renamed(given: Mapping[str, str], **their_keys: str) -> dict[str, str]:
    """With our keys for those that a tool spells otherwise."""
    return {**given, **{ours: given[key] for ours, key in their_keys.items() if key in given}}


def looked_up(lengths: Mapping[str, int], digits: str) -> list[int]:
    """Durations that are given as a table, and a digit for each pulse."""
    if missing := set(digits) - set(lengths):
        raise FormatError("it names the duration {digit}, which it lacks", digit=min(missing))
    return [lengths[digit] for digit in digits]
