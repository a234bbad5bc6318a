"""Tells a late copy of our own signal from a person's press. No I/O, no clock.

A repeater or a slow gateway returns the very code that the fob sends, so only timing tells them
apart. What returns our signal does so again and again, at much the same delay. A press is
therefore judged by what became of the transmissions before the one that it may be a copy of.
"""

import math
from collections import deque
from dataclasses import dataclass
from itertools import islice, pairwise

from rfcontrol.air.echo import NETWORK_SLACK, OnAir
from rfcontrol.model.presses import Origin
from rfcontrol.signals import Press, same_signal

#: Delays are in seconds from the end of a transmission. No longer one is looked for.
_LONGEST_DELAY = 300.0
#: Where a mistake could leave a heater on, a press this soon is doubted without evidence.
_CAUTIOUS_DELAY = 120.0
#: Any other press is, if it comes this soon. A network gets longer.
_SHORT_DELAY, _SHORT_NETWORK_DELAY = 2.5, 10.0
#: Two delays are alike if they differ by less than these seconds plus this share.
_JITTER, _JITTER_SHARE = 0.25, 0.01
#: How many earlier transmissions are looked at: the radio's, and the device's.
_OF_RADIO, _OF_DEVICE = 8, 4
#: How many of them it takes to be sure.
_ENOUGH = 3
_MOST_KEPT, _MOST_PRESSES_KEPT = 400, 32


@dataclass(slots=True)
class _Candidate:
    """A transmission that the press may be a copy of."""

    sent: OnAir
    delay: float
    earlier: list[OnAir]
    #: Those of `earlier` that came back after a like delay.
    alike: list[OnAir]


class LateEchoes:
    def __init__(self) -> None:
        #: The ids of the devices for which a mistake costs most.
        self.heaters: set[str] = set()
        self._sent: deque[OnAir] = deque(maxlen=_MOST_KEPT)
        self._person_at = -math.inf
        #: The transmission that the last person's press might have been a copy of.
        self._person_after: OnAir | None = None
        self._presses: deque[Press] = deque(maxlen=_MOST_PRESSES_KEPT)

    def add(self, sent: OnAir) -> None:
        self._sent.appendleft(sent)

    def judge(self, press: Press, radio: str, networked: bool) -> Origin:
        """Ask once for each press that is not a prompt echo, as it begins."""
        candidates = self._candidates(press, networked)
        if self._keeps_its_own_beat(press, candidates):
            candidates = []
        self._presses.appendleft(press)
        # The first of equals is the newest.
        best = max(candidates, key=lambda candidate: len(candidate.alike), default=None)
        if best and best.alike:
            origin, candidates = self._origin_of_regular(best), [best]
        elif any(self._is_doubtful(candidate, radio, networked) for candidate in candidates):
            origin = Origin.DOUBTFUL
        else:
            origin = Origin.PERSON
        for candidate in candidates:
            candidate.sent.delays.append(candidate.delay)
        if best:
            needless = best.sent.request.what != "TOGGLE" and self._is_last_word(best.sent)
            if needless or origin is not Origin.PERSON:
                best.sent.suspect_delays.append(best.delay)
            unheard = (c for c in reversed(candidates) if radio not in c.sent.heard_by)
            next(unheard, best).sent.heard_by.add(radio)
        if origin is Origin.PERSON:
            self._person_at, self._person_after = press.start, best.sent if best else None
        elif origin is Origin.REPEATER:
            self._person_at, self._person_after = -math.inf, None
        return origin

    def _candidates(self, press: Press, networked: bool) -> list[_Candidate]:
        candidates = []
        for index, sent in enumerate(self._sent):
            if sent.end is None or sent.failed or press.start < sent.end:
                continue
            delay = press.start - sent.end
            if delay > _LONGEST_DELAY:
                break
            if sent.has_signal(press.signal):
                earlier = self._earlier(index)
                jitter = NETWORK_SLACK if networked or sent.networked else _JITTER
                alike = [
                    other
                    for other in earlier
                    if _has_like(
                        other.delays if other is earlier[0] else other.suspect_delays,
                        delay,
                        jitter + _length_difference(other, sent),
                    )
                ]
                candidates.append(_Candidate(sent, delay, earlier, alike))
        return candidates

    def _keeps_its_own_beat(self, press: Press, candidates: list[_Candidate]) -> bool:
        """A wall thermostat repeats its code at a steady pace, which is not that of our sends."""
        if not (candidates and candidates[0].sent.request.repeatable):
            return False
        starts = [p.start for p in self._presses if same_signal(p.signal, press.signal)][:3]
        gaps = [later - earlier for later, earlier in pairwise([press.start, *starts])]
        if len(gaps) < _ENOUGH or not all(_has_like([gap], gaps[0], _JITTER) for gap in gaps):
            return False
        our_gaps = [
            candidate.sent.start - other.start
            for candidate in candidates
            for other in candidate.earlier
        ]
        return not _has_like(our_gaps, gaps[0], _JITTER)

    def _earlier(self, index: int) -> list[OnAir]:
        this = self._sent[index]
        before = [
            sent
            for sent in islice(self._sent, index + 1, None)
            if sent.radio == this.radio and not sent.failed
        ]
        # A repeater may pass on only the codes that it was taught.
        own = (s for s in before[_OF_RADIO:] if s.request.device == this.request.device)
        return [*before[:_OF_RADIO], *islice(own, _OF_DEVICE)]

    def _origin_of_regular(self, candidate: _Candidate) -> Origin:
        device = candidate.sent.request.device
        mistaken = self._person_after
        if mistaken in candidate.alike and device and mistaken.request.device == device:
            return Origin.REPEATER
        # A copy that contradicts a later request or a fob may have moved the relay: pass it on.
        sure = len(candidate.alike) >= _ENOUGH and self._is_last_word(candidate.sent)
        return Origin.OURS if sure else Origin.DOUBTFUL

    def _is_doubtful(self, candidate: _Candidate, radio: str, networked: bool) -> bool:
        sent, delay, earlier = candidate.sent, candidate.delay, candidate.earlier
        request = sent.request
        if request.repeatable and self._is_last_word(sent):
            # It asks for what is so already. Believed, each resend could renew an override.
            routine = request.device in self.heaters or request.is_repeat
            if delay <= (_CAUTIOUS_DELAY if routine else _SHORT_DELAY):
                return True
        if (networked or sent.networked) and radio not in sent.heard_by:
            # This radio's report of the transmission may be held up on the network.
            hears_us = sum(radio in other.heard_by for other in earlier)
            if hears_us and 2 * hears_us >= len(earlier):
                return delay <= _CAUTIOUS_DELAY
            if len(earlier) < _ENOUGH and delay <= _SHORT_NETWORK_DELAY:
                return True
        if earlier:
            return delay <= _CAUTIOUS_DELAY and _come_back_irregularly(earlier)
        if request.device in self.heaters and request.what == "ON":
            return delay <= _CAUTIOUS_DELAY
        # A toggle's press that is wrongly doubted could not be put right by sending again.
        return request.what != "TOGGLE" and delay <= _SHORT_DELAY

    def _is_last_word(self, sent: OnAir) -> bool:
        """Nobody has pressed anything since, and we have sent its device nothing else."""
        request = sent.request
        latest = next(s.request for s in self._sent if s.request.device == request.device)
        return latest.what == request.what and self._person_at < sent.start


def _has_like(delays: list[float], delay: float, jitter: float) -> bool:
    return any(abs(other - delay) <= jitter + _JITTER_SHARE * delay for other in delays)


def _length_difference(first: OnAir, second: OnAir) -> float:
    """It shifts the delay where a repeater counts from the start of a transmission."""
    return abs(first.request.transmission.seconds - second.request.transmission.seconds)


def _come_back_irregularly(earlier: list[OnAir]) -> bool:
    """Many of them came back, at delays that the others do not share."""
    odd = 0
    for sent in earlier:
        others = [delay for other in earlier if other is not sent for delay in other.delays]
        odd += any(not _has_like(others, delay, _JITTER) for delay in sent.suspect_delays)
    return odd >= _ENOUGH
