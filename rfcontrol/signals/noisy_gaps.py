"""Frames whose gaps are so long that the receiver's noise returns, right up to the next frame.

A receiver stays quiet for a moment after a frame, so the end of each is still clear. Its start is
where, going back from two such ends, the pulses stop agreeing.
"""

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import takewhile

from rfcontrol.signals.framing import CLEAR_GAP, MAX_GAP, Bounds, Copy, alike, copy_of
from rfcontrol.signals.raw import shortest_pulse
from rfcontrol.signals.stream import PulseStream
from rfcontrol.signals.traffic import is_orderly

#: How many pulses before a frame are looked at to tell noise from a damaged start.
_LOOK_BACK = 14
#: The pulses at the end of two frames that must agree: most of a frame of 12 bits.
_TAIL = 23
#: In µs. Noise nearly always has a shorter pulse among so many, and a remote has none.
_SPIKE = 80


def frames_in_noise(stream: PulseStream) -> list[Copy]:
    """The frame that the latest low ends and the one before it, or nothing."""
    widths, starts = stream.widths, stream.starts
    closing, tail = len(widths) - 1, widths[-_TAIL - 1 : -1]
    least_gap = CLEAR_GAP * max(tail)
    if closing < 2 * _TAIL + 2 or widths[-1] < least_gap:
        return []
    if min(tail) < _SPIKE or not is_orderly(tail, 0.3):
        return []
    oldest = max(_TAIL, bisect(starts, starts[-1] - 2 * MAX_GAP))
    ends = (end for end in range(closing - _TAIL - 1, oldest, -2) if widths[end] >= least_gap)
    earlier = next((end for end in ends if alike(tail, widths[end - len(tail) : end])), None)
    if earlier is None:
        return []
    slack = 0.3 * shortest_pulse(tail)

    def is_data(index: int) -> bool:
        return any(abs(widths[index] - w) <= slack + 0.05 * w for w in tail[index % 2 :: 2])

    size = len(tail)
    while size < min(earlier, closing - earlier) - 1:
        a, b = earlier - size - 1, closing - size - 1
        if abs(widths[a] - widths[b]) > 2 * slack + 0.05 * widths[a]:
            break
        if a % 2 and widths[a] > least_gap:  # a clear low comes first, so framing.py finds it
            return []
        is_mark = a % 2 == 0 and widths[a] > 1.5 * max(tail)  # one long high leads some frames in
        if not (is_mark or (is_data(a) and is_data(b))):
            break
        size += 1
    gap = starts[closing - size] - starts[earlier]
    # An even size means that noise has swallowed the first high.
    if size % 2 == 0 or not 1.1 * widths[earlier] < gap <= MAX_GAP:
        return []
    if any(_follows_data(widths, end - size, least_gap, is_data) for end in (earlier, closing)):
        return []
    return [
        copy_of(stream, end - size - 1, end, gap, Bounds.UNOPENED) for end in (earlier, closing)
    ]


def _follows_data(
    widths: Sequence[int], first: int, least_gap: float, is_data: Callable[[int], bool]
) -> bool:
    """Whether most pulses between the last gap and `first` could be the frame's own."""
    back = range(first - 1, max(0, first - 1 - _LOOK_BACK), -1)
    since_gap = list(takewhile(lambda index: index % 2 == 0 or widths[index] < least_gap, back))
    return sum(map(is_data, since_gap)) > len(since_gap) / 2
