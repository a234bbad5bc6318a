"""When a relay's state is sent again, and by which radio."""

import math
from collections.abc import Mapping
from random import Random

from rfcontrol.core.time import Now
from rfcontrol.model.settings import Device
from rfcontrol.radios import why_unsendable
from rfcontrol.radios.settings import RadioSettings

#: Pauses between the urgent repeats of a heater's OFF.
URGENT_OFF_GAPS = (2.0, 4.0)
URGENT_OFFS = 1 + len(URGENT_OFF_GAPS)
RETRY_AFTER = 30.0

#: Early repeats after a change, so that a lost one is not left wrong until the next `resend`.
_SETTLING_GAPS = (10.0, 20.0, 40.0, 80.0)
_SOONEST_RETRY = 1.0


class Repeats:
    def __init__(self, random: Random) -> None:
        self._random = random
        self.due = math.inf
        #: The pauses before the next repeats. After those, `resend` sets the pace.
        self.gaps: list[float] = []

    def plan(self, resend: float | None, *, urgent: bool, settle: bool) -> None:
        self.gaps = list(URGENT_OFF_GAPS if urgent else ())
        if resend or settle:
            self.gaps += [gap for gap in _SETTLING_GAPS if gap < (resend or math.inf)]

    def wait_for_fob(self) -> None:
        """The relay may have missed what we heard, but the fob has just had its go."""
        self.gaps.insert(0, _SETTLING_GAPS[0])

    def put_back(self, now: Now) -> None:
        """Another send comes between, and the pause that was left is to follow it."""
        self.gaps.insert(0, max(0.0, self.due - now.mono))

    def schedule(self, resend: float | None, now: Now, *, owes_off: bool) -> None:
        gap = self.gaps.pop(0) if self.gaps else math.inf
        if gap == math.inf and owes_off:
            gap = URGENT_OFF_GAPS[-1]
        elif gap == math.inf and resend:
            # Early rather than late, as a relay may drop out when its time is up.
            gap = resend * self._random.uniform(0.8, 1.0)
        self.due = now.mono + gap

    def retry(self, resend: float | None, now: Now) -> None:
        self.due = now.mono + max(_SOONEST_RETRY, min(RETRY_AFTER, resend or math.inf))


class RadioTurns:
    """Once a relay has been doubted, radios take turns, as it may not hear the first."""

    def __init__(self, radios: tuple[str, ...] = ()) -> None:
        self.radios = radios
        self._turn = 0

    def spread(self, device: Device, radios: Mapping[str, RadioSettings]) -> bool:
        """True if that is a change. No more take part than a heater is owed OFFs."""
        off = device.code_off
        able = [name for name, radio in radios.items() if off and not why_unsendable(radio, off)]
        spread = tuple(dict.fromkeys([*device.radios, *able]))[:URGENT_OFFS]
        if changed := len(spread) > 1 and spread != self.radios:
            self.radios, self._turn = spread, 0
        return changed

    def next(self, own: tuple[str, ...], *, is_spare_off: bool) -> tuple[str, ...]:
        """Another radio may be out of range, so it sends no ON and no OFF that is owed."""
        turns = [name for name in self.radios if is_spare_off or name in own]
        if not turns:
            return own
        self._turn += 1
        return tuple(dict.fromkeys([turns[self._turn % len(turns)], *own]))
