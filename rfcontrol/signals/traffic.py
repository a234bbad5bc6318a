"""Telling senders from noise, and remotes from the other things that repeat themselves."""

from collections.abc import Sequence

from rfcontrol.signals.encoder import frame_widths
from rfcontrol.signals.frame import gap_last, has_gap, mean, usual_long
from rfcontrol.signals.model import Code, Raw, Signal, Timings
from rfcontrol.signals.raw import kinds, shortest_pulse
from rfcontrol.signals.stream import MIN_GAP


def is_orderly(widths: Sequence[int], share: float) -> bool:
    """Whether a `share` of the highs are about equally long, and of the lows too.

    A sender uses two or three lengths. Noise is spread over all of them.
    """
    total = 0
    for level in (sorted(widths[1::2]), sorted(widths[::2])):
        span = int(share * len(level))
        pairs = zip(level[::-2], level[-1 - span :: -2], strict=False)
        common = next((high for high, low in pairs if high <= 1.2 * low + 25), 0)
        if not common:
            return False
        total += common
    return total > 300


def is_gapless(signal: Signal) -> bool:
    """Whether its frames follow each other without a pause."""
    widths = frame_widths(signal)
    return isinstance(signal, Raw) and (max(widths[1::2]) < MIN_GAP or not has_gap(widths))


def looks_like_sensor(signal: Signal) -> bool:
    """Whether this is more likely a weather sensor of an unknown make than a button.

    It is a guess from one frame. A sensor sends some 30 bits or more, in one of three ways that
    remotes seldom use for so many: slowly, in the length of only its lows or only its highs; as
    Manchester code; or as pulse widths with a preamble where a remote has a gap.
    """
    *body, gap = gap_last(frame_widths(signal))
    if len(body) < 53 or is_gapless(signal):
        return False
    if isinstance(signal, Code):
        has_preamble = isinstance(signal.protocol, Timings) and len(signal.protocol.header) >= 4
        return has_preamble and gap < 3 * usual_long(body)
    unit = shortest_pulse(body)
    highs, lows = (
        [mean(group) for group in kinds(level, unit) if len(group) > len(level) / 12]
        for level in (body[::2], body[1::2])
    )
    if not highs or not lows or max(body[::2]) > 4 * highs[-1]:
        return False  # a very long high leads in a remote's frame, as it does in infrared
    if len(highs) == 1:
        return len(body) >= 57 and highs[0] < 900 and lows[-1] > 1750
    if len(lows) == 1:
        return len(body) >= 57 and lows[0] > 800
    return sum(body) / unit >= 140 or unit > 900
