"""Lists of signed durations, as other products keep them."""

from collections.abc import Iterable

#: Only the silence between frames lasts this long; a carrier hardly ever does.
SHORTEST_GAP = 5_000


def merged(durations: Iterable[int]) -> list[int]:
    """Without zeros, and with same-sign neighbours added up."""
    result: list[int] = []
    for duration in filter(None, durations):
        if result and (result[-1] > 0) == (duration > 0):
            result[-1] += duration
        else:
            result.append(duration)
    return result


def alternating(lengths: Iterable[int], first_sign: int = 1) -> list[int]:
    return [length * (-first_sign if i % 2 else first_sign) for i, length in enumerate(lengths)]


def gap_balance(durations: Iterable[int]) -> int:
    """Negative if the gaps between frames are lows, positive if highs, zero if there are none."""
    cap = 4 * SHORTEST_GAP  # or one idle stretch would outvote every gap
    return sum(max(-cap, min(cap, d)) for d in durations if abs(d) >= SHORTEST_GAP)


def with_low_gaps(durations: list[int]) -> list[int]:
    """With every sign turned, if the gaps were highs."""
    return [-duration for duration in durations] if gap_balance(durations) > 0 else durations


def high_first(frame: Iterable[int]) -> list[int]:
    """A repeating frame, turned so that it starts with carrier and ends with silence."""
    pulses = merged(frame)
    if pulses and pulses[0] < 0:
        pulses = merged([*pulses[1:], pulses[0]])
    if len(pulses) > 1 and pulses[-1] > 0:
        pulses = merged([pulses[-1], *pulses[:-1]])
    return pulses


def buckets(pulses: Iterable[int], spread: float) -> dict[int, int]:
    """Each length -> the mean of its group, whose longest is within `spread` of its shortest."""
    groups: list[list[int]] = []
    for length in sorted(map(abs, pulses)):
        if not groups or length > groups[-1][0] * (1 + spread):
            groups.append([])
        groups[-1].append(length)
    means = [round(sum(group) / len(group)) for group in groups]
    return {length: mean for group, mean in zip(groups, means, strict=True) for length in group}
