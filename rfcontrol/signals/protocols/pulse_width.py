"""Pulse-width codes: Princeton (PT2262, EV1527), Holtek, HT6P20B and the rc-switch family.

Every bit takes the same time, and is one short and one long pulse:

    plain      0 ‾|___   1 ‾‾‾|_    the bits, a sync pulse, the gap
    inverted   0 _|‾‾    1 __|‾     a start pulse, the bits, the gap

Base pulse, ratio and bias (a receiver stretches highs at the cost of lows, or the reverse) are
measured from the bits. The gap only helps to choose a name.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median

from rfcontrol.signals.frame import MAX_HEADER, Frame, mean
from rfcontrol.signals.model import MAX_BITS, Code, Timings
from rfcontrol.signals.protocols.base import Match, Protocol

#: Name -> timings, usual base pulse, usual length. The numbers are rpi-rf's.
NAMED: dict[int | str, tuple[Timings, int, int]] = {
    1: (Timings((1, 31), (1, 3), (3, 1)), 350, 24),
    2: (Timings((1, 10), (1, 2), (2, 1)), 650, 24),
    3: (Timings((30, 71), (4, 11), (9, 6)), 100, 24),
    4: (Timings((1, 6), (1, 3), (3, 1)), 380, 24),
    5: (Timings((6, 14), (1, 2), (2, 1)), 500, 24),
    "hs2303": (Timings((2, 62), (1, 6), (6, 1)), 150, 24),
    "holtek": (Timings((36, 1), (1, 2), (2, 1), inverted=True), 270, 12),
    "ht6p20b": (Timings((23, 1), (1, 2), (2, 1), inverted=True), 450, 28),
}
#: More bias than this, in a protocol without a name, may be the remote's own and is kept.
_MAX_BIAS_REMOVED = 70
#: No receiver moves a pulse by more than this many µs.
_MAX_JITTER = 280
#: After a long gap, a receiver shortens the highs of this many bits while its gain settles.
_SETTLING_BITS = 8


def _units(timings: Timings, bits: str) -> list[float]:
    cells = [unit for bit in bits for unit in (timings.one if bit == "1" else timings.zero)]
    if timings.inverted:
        return [*timings.header, timings.sync[1], *cells, timings.sync[0]]
    return [*timings.header, *cells, *timings.sync]


def protocol(timings: Timings, pulselength: int = 350, length: int = 24) -> Protocol:
    return Protocol(pulselength, length, partial(_units, timings))


@dataclass(frozen=True, slots=True)
class _Cells:
    """The bits of a frame and their measure, in µs. A 1 has the long half first."""

    bits: str
    short: float
    long: float
    #: How much longer the first half of a bit is than it should be.
    bias: float
    #: How much longer each half of a 1 is than it should be, and each half of a 0 shorter.
    skew: float

    def halves(self, bit: str, bias: float) -> tuple[float, float]:
        if bit == "1":
            return self.long + self.skew + bias, self.short + self.skew - bias
        return self.short - self.skew + bias, self.long - self.skew - bias


def _of_value(value: str, bits: str, figures: Sequence[float]) -> list[float]:
    return [figure for bit, figure in zip(bits, figures, strict=True) if bit == value]


def _leap(ordered: Sequence[float]) -> float:
    return max((b - a for a, b in pairwise(ordered)), default=0)


def _measure(body: Sequence[float], inverted: bool) -> _Cells | None:
    firsts, seconds = (body[1::2], body[2::2]) if inverted else (body[:-1:2], body[1::2])
    periods = [a + b for a, b in zip(firsts, seconds, strict=True)]
    period = mean(periods)
    if max(periods) > 1.3 * period or min(periods) < 0.7 * period:
        return None
    leads = [a - b for a, b in zip(firsts, seconds, strict=True)]
    middle = (max(leads) + min(leads)) / 2
    ones = [lead for lead in leads if lead > max(min(middle, period / 4), -period / 4)]
    zeros = sorted(leads)[: len(leads) - len(ones)]
    if ones and zeros and mean(ones) - mean(zeros) > 0.36 * period:
        step, bias = (mean(ones) - mean(zeros)) / 2, (mean(ones) + mean(zeros)) / 4
    else:  # every bit is the same, so bias cannot be told from ratio
        step, bias = abs(mean(leads)), 0.0
    if not 0.18 * period < step < 0.85 * period or abs(bias) > 0.17 * period:
        return None
    bits = "".join("1" if lead > 2 * bias else "0" for lead in leads)
    zero, one = (mean(_of_value(value, bits, periods) or periods) for value in "01")
    # Bits that differ much in length are another kind of code, such as one that is all in its lows.
    if abs(one - zero) > min(step, 0.24 * period):
        return None
    if len(set(bits)) == 1 and _leap(sorted(periods)) > max(100, 0.08 * period):
        return None
    period = (zero + one) / 2
    cells = _Cells(bits, (period - step) / 2, (period + step) / 2, bias, (one - zero) / 4)
    sync = body[0] + bias if inverted else body[-1] - bias
    return cells if _are_clear(cells, firsts, seconds, sync, inverted) else None


def _are_clear(
    cells: _Cells, firsts: Sequence[float], seconds: Sequence[float], sync: float, inverted: bool
) -> bool:
    """Whether every bit, and the pulse that is left over, is plainly what it was taken for."""
    step, halves = cells.long - cells.short, {bit: cells.halves(bit, cells.bias) for bit in "01"}
    error, drifts, wobbles = 0.0, [], []
    for bit, first, second in zip(cells.bits, firsts, seconds, strict=True):
        a, b = first - halves[bit][0], second - halves[bit][1]
        error = max(error, abs(a), abs(b))
        drifts.append((a - b if bit == "0" else b - a) / 2)
        wobbles.append(abs(a + b) / 2)
    # A weak signal can wear a 1 down to nearly a 0. So a bit may drift towards the other value
    # only as far as the jitter of the rest explains.
    jitter = 1.5 * median(map(abs, drifts))
    long_high = "0" if inverted else "1"
    settled = [
        drift
        for place, (bit, drift) in enumerate(zip(cells.bits, drifts, strict=True))
        if place >= min(_SETTLING_BITS, len(drifts) // 4) or bit != long_high
    ]
    if max(drifts) > 0.34 * step or max(settled) > max(0.17 * step, 4 * jitter):
        return False
    # Nor may jitter have made a long pulse of the sync, as that would be another button.
    if 0.5 * step < sync - cells.short < min(0.85 * step, 10 * mean(wobbles)):
        return False
    # True jitter, which shows in the beat as well, also excuses a pulse that is far off.
    excused = min(6 * jitter, 9 * median(wobbles), 0.65 * step, _MAX_JITTER)
    # Bits of one value that fall into two groups are two symbols of a code that has three.
    return error <= max(0.48 * step, excused) and all(
        _leap(sorted(_of_value(value, cells.bits, drifts))[1:-1]) <= 0.35 * step for value in "01"
    )


def _is_header(header: Sequence[float], first: float, cells: _Cells, inverted: bool) -> bool:
    """Whether these pulses carry no data, so that identity may ignore them."""
    if not header:
        return True
    if len(header) > MAX_HEADER:
        return False
    for level in (header[2::2], header[1:-1:2]):
        if level and max(level) - min(level) > 0.6 * (cells.long - cells.short):
            return False
    # Pulses in step with the bits are bits themselves, cut off by a drop-out.
    pulses = [*header[1:], first] if inverted else header
    periods = [a + b for a, b in zip(pulses[::2], pulses[1::2], strict=True)]
    beats = [period / (cells.short + cells.long) for period in periods]
    in_step = all(abs(beat - round(beat)) < 0.1 for beat in beats)
    return not in_step or max(header[::2]) > 1.4 * cells.long


def read(frame: Frame) -> Match | None:
    body, header = frame.body, frame.header
    if len(body) > 5 and body[0] > 1.6 * max(body[2:]) and not _measure(body, inverted=True):
        body, header = body[2:], [*header, *body[:2]]
    if not 3 <= len(body) <= 2 * MAX_BITS + 1:
        return None
    plain, inverted = _measure(body, inverted=False), _measure(body, inverted=True)
    if plain and inverted:  # a run of equal bits: the pulse that is left over decides
        odds = abs(body[-1] - plain.short) - abs(body[0] - inverted.short)
        if abs(odds) > (plain.long - plain.short) / 2:
            plain, inverted = (None, inverted) if odds > 0 else (plain, None)
    frame = Frame(body, frame.gap, header)
    matches = [
        _match(frame, cells, is_inverted)
        for cells, is_inverted in ((plain, False), (inverted, True))
        if cells and _is_header(header, body[0], cells, is_inverted)
    ]
    return min(matches, key=lambda match: isinstance(match.code.protocol, Timings), default=None)


def _match(frame: Frame, cells: _Cells, inverted: bool) -> Match:
    high_bias = -cells.bias if inverted else cells.bias
    sync = frame.body[0 if inverted else -1] - high_bias
    rest = Frame([sync], frame.gap + high_bias, frame.header)
    name, base = _name(cells, rest, inverted) or _custom(cells, rest, inverted)
    code = Code(int(cells.bits, 2), name, round(base), len(cells.bits))
    # Many remotes have no sync pulse: it is their last bit, whose low is lost in the gap.
    middle = (cells.short + cells.long) / 2
    sync_is_a_bit = middle < sync < 1.4 * cells.long
    # An even row of pulses is the same waveform in both polarities.
    if inverted and "01"[sync_is_a_bit] not in cells.bits and sync < 1.4 * cells.long:
        return Match(code, ("pulse-width", False, "01"[sync_is_a_bit] * code.length, sync_is_a_bit))
    return Match(code, ("pulse-width", inverted, cells.bits, sync_is_a_bit))


def _name(cells: _Cells, rest: Frame, inverted: bool) -> tuple[int | str, float] | None:
    """The named protocol that would replay the frame faithfully, and its base pulse."""
    if rest.header or abs(cells.skew) > max(35, 0.08 * cells.short):
        return None
    fits = []
    for name, (timings, _, _) in NAMED.items():
        if timings.inverted != inverted:
            continue
        base = (cells.short + cells.long) / sum(timings.zero)
        short = (timings.zero[0] + timings.one[1]) / 2 * base
        bias = timings.zero[0] * base - short
        sync, gap = (unit * base for unit in (timings.sync[::-1] if inverted else timings.sync))
        # With equal bits, the bias shows up as a wrong ratio.
        slack = min(0.13 * short, 40) if len(set(cells.bits)) == 2 else min(0.3 * short, 70)
        if (
            abs(cells.short - short) <= slack
            and abs(rest.body[0] - sync) <= max(90, 0.2 * sync)
            and abs(rest.gap - gap) <= 0.2 * gap
        ):
            fits.append((abs(rest.gap / gap - 1) + abs(cells.bias - bias) / short, name, base))
    return min(fits, key=lambda fit: fit[0])[1:] if fits else None


def _custom(cells: _Cells, rest: Frame, inverted: bool) -> tuple[Timings, float]:
    base = round(cells.short)
    kept = cells.bias - max(-_MAX_BIAS_REMOVED, min(_MAX_BIAS_REMOVED, cells.bias))

    def units(*widths: float) -> tuple[float, ...]:
        exact = [max(0.1, round(width / base, 1)) for width in widths]
        return tuple(int(unit) if unit == int(unit) else unit for unit in exact)

    def pair(first: float, second: float) -> tuple[float, float]:
        a, b = units(first, second)
        return a, b

    sync = rest.body[0] + (-kept if inverted else kept)
    return Timings(
        pair(rest.gap, sync) if inverted else pair(sync, rest.gap),
        pair(*cells.halves("0", kept)),
        pair(*cells.halves("1", kept)),
        inverted,
        units(*rest.header),
    ), base


PROTOCOLS = {name: protocol(*entry) for name, entry in NAMED.items()}
