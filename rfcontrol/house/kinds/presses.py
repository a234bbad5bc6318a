"""Tells what a relay's code on the air means: a person's press, or an echo of our own."""

from enum import Enum, auto

from rfcontrol.core.causes import Cause
from rfcontrol.house.relay import Relay
from rfcontrol.model.presses import Origin


class Verdict(Enum):
    #: The relay has gone to the state that was heard.
    CHANGE = auto()
    #: A person has pressed the button of the present state.
    SAME_AGAIN = auto()
    #: The press before this one passed for a person's, and was not.
    LAST_WAS_ECHO = auto()
    #: A late copy of an earlier state, which the relay will have obeyed.
    STALE_ECHO = auto()
    NOTHING = auto()


def judge(verb: str, origin: Origin, relay: Relay) -> Verdict:
    # Whoever has just pressed ON may have pressed OFF too, so in doubt that OFF stands.
    undoes_fob = origin is Origin.REPEATER or (
        origin is Origin.DOUBTFUL and verb == "off" and relay.state == "ON"
    )
    if undoes_fob and relay.by == Cause.FOB and verb != "toggle":
        return Verdict.LAST_WAS_ECHO
    if verb.upper() == relay.state and not relay.is_toggle:
        return Verdict.SAME_AGAIN if origin is Origin.PERSON else Verdict.NOTHING
    if origin is Origin.PERSON or (relay.state == "UNKNOWN" and verb != "toggle"):
        return Verdict.CHANGE
    return Verdict.NOTHING if verb == "toggle" else Verdict.STALE_ECHO
