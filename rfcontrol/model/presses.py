"""One press of a button, as all the radios that heard it report it."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto

from rfcontrol.signals import Press, Signal


class Origin(Enum):
    """Who has sent a code that was heard."""

    PERSON = auto()
    #: We sent the same a short while ago, and a repeater may be returning it.
    DOUBTFUL = auto()
    #: A repeater, which shows that the device's last press was no person's either.
    REPEATER = auto()
    #: Surely we did. Only an alarm's code is passed on even so.
    OURS = auto()


@dataclass(slots=True, eq=False)
class MergedPress:
    signal: Signal
    start: float
    #: When the last report came.
    updated: float
    #: The latest report of each radio.
    reports: dict[str, Press] = field(default_factory=dict)
    reported: bool = False
    origin: Origin = Origin.PERSON

    @property
    def maybe_ours(self) -> bool:
        return self.origin is not Origin.PERSON

    @property
    def end(self) -> float:
        """Endless while the button is down."""
        return max(p.end if p.finished else math.inf for p in self.reports.values())

    @property
    def best(self) -> Press:
        return max(self.reports.values(), key=lambda p: (p.quality or 0, p.frames))
