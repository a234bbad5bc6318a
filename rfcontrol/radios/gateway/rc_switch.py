"""The rc-switch library, with which OpenMQTTGateway and Tasmota hear and send.

Its protocol numbers differ from ours, so a signal is matched to a number by its pulses.
"""

from typing import NamedTuple

from rfcontrol.radios.gateway.firmware import TOLERANCE, Unsendable, mismatch
from rfcontrol.signals import Code, Signal, SignalError, Timings, frame_widths
from rfcontrol.signals.numbering import TASMOTA
from rfcontrol.signals.protocols import find_protocol
from rfcontrol.signals.spec import parse_code

#: To a code of 64 bits it adds two more.
_MAX_BITS = 63
#: Older builds have no protocols beyond this one.
_LAST_COMMON = 7


class Numbered(NamedTuple):
    """A code as rc-switch takes it."""

    value: int
    bits: int
    protocol: int
    pulse: int


def from_numbered(value: object, bits: object, protocol: object, pulse: object) -> Code:
    if type(protocol) is not int or protocol not in TASMOTA:
        raise SignalError(
            "its protocol {protocol} is not one that rfcontrol knows", protocol=str(protocol)[:20]
        )
    return parse_code(value, bits, TASMOTA[protocol], pulse)


def to_numbered(signal: Signal) -> Numbered:
    widths = frame_widths(signal)
    fits = [_fit(widths, *entry) for entry in TASMOTA.items()] if len(widths) > 2 else []
    close = [fit for fit in fits if fit[0] <= TOLERANCE]
    if not close:
        raise Unsendable(
            "its firmware has no protocol with these timings: use another radio, or try whether "
            "the relay obeys one of protocols 1 to 5"
        )
    _, best = min(close, key=lambda fit: (fit[1].protocol > _LAST_COMMON, fit[0]))
    if best.bits > _MAX_BITS:
        raise Unsendable(
            "its firmware sends {bits} bits at most: use another radio", bits=_MAX_BITS
        )
    if best.value == 0:
        raise Unsendable("its firmware cannot send the code 0: use another radio")
    return best


def _fit(widths: list[int], number: int, protocol: int | str | Timings) -> tuple[float, Numbered]:
    """The nearest that a protocol comes to one frame."""
    units = find_protocol(protocol).units
    length = len(widths) // 2 - 1
    zeros, ones = units("0" * length), units("1" * length)
    # What a 0 and a 1 have in common gives the pace; for most protocols that is their length.
    shared = [cell[:2] for cell in zip(widths, zeros, ones, strict=True) if cell[1] == cell[2]]
    paced = list(zip(widths, zeros, strict=True)) if sum(zeros) == sum(ones) else shared
    pulse = max(
        1, round(sum(width for width, _ in paced[:-1]) / sum(unit for _, unit in paced[:-1]))
    )
    halves = [cell for cell in zip(widths, zeros, ones, strict=True) if cell[1] != cell[2]]
    bits = "".join(
        "01"[abs(width - one * pulse) < abs(width - zero * pulse)]
        for width, zero, one in halves[:: len(halves) // length]
    )
    error = mismatch(widths, [unit * pulse for unit in units(bits)])
    return error, Numbered(int(bits, 2), length, number, pulse)
