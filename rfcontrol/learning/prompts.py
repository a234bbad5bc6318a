"""Sentences of the dialogue that depend on what is being learned."""

from collections.abc import Iterable, Iterator, Sequence

from rfcontrol.config.codes import is_followed
from rfcontrol.core.messages import Message, joined, msg
from rfcontrol.core.phrases import keyword
from rfcontrol.learning.buttons import LearnedButton
from rfcontrol.learning.observation import same_size
from rfcontrol.learning.plan import Plan
from rfcontrol.signals import base_pulse

#: How to make a detector send each of its codes.
_SET_OFF = {
    "alarm": msg("Set the detector off: hold its test button, or wet its probe."),
    "open": msg("Open the door, and leave it open."),
    "closed": msg("Close the door."),
    "motion": msg("Walk past the detector."),
    "tamper": msg("Open the detector's case."),
}
_SET_OFF_AGAIN = {
    "open": msg("To be sure, close the door and open it again."),
    "closed": msg("To be sure, open the door and close it again."),
}


def in_turn(*sentences: str | None) -> str | None:
    """One after the other, each still a message."""
    return joined(" ", dict.fromkeys(filter(None, sentences))) or None


def warnings(texts: Iterable[str]) -> str | None:
    return in_turn(*(msg("Warning: {warning}.", warning=text) for text in texts))


def press(plan: Plan, button: str, *, again: bool) -> Message:
    if plan.detector and again:
        return _SET_OFF_AGAIN.get(button, msg("To be sure, make it send that again."))
    if plan.detector:
        any_code = msg("Make the detector send its code for {what}.", what=keyword(button))
        return _SET_OFF.get(button, any_code)
    if again:
        return msg("Press {button} again.", button=plan.label(button))
    return msg("Press {button} on the remote.", button=plan.label(button))


def offer_test(plan: Plan) -> Message:
    if plan.has_on_and_off:
        return msg("Test {name} before saving? It should switch on and off.", name=plan.name)
    if plan.buttons[0] == "toggle":
        return msg("Test {name} before saving? It should switch over and back.", name=plan.name)
    return msg("Test {name} before saving? It should respond.", name=plan.name)


def sending(plan: Plan) -> Message:
    return msg("Sending. Watch {name}.", name=plan.name)


def did_it_work(plan: Plan) -> Message:
    if plan.has_on_and_off:
        return msg("Did {name} switch on and off?", name=plan.name)
    if plan.buttons[0] == "toggle":
        return msg("Did {name} switch over and back?", name=plan.name)
    return msg("Did {name} respond?", name=plan.name)


def remarks(plan: Plan, buttons: Sequence[LearnedButton]) -> Iterator[Message]:
    """What to know before saving."""
    if _seem_unrelated(buttons):
        yield msg("These seem to be from different remotes.")
    yield from _what_stays(plan, buttons)


def _seem_unrelated(buttons: Sequence[LearnedButton]) -> bool:
    first, *others = (button.signals[0] for button in buttons)
    return all(len(button.signals) == 1 for button in buttons) and any(
        not (same_size(first, other) and 0.75 < base_pulse(first) / base_pulse(other) < 1.33)
        for other in others
    )


def _what_stays(plan: Plan, buttons: Sequence[LearnedButton]) -> Iterator[Message]:
    """Of an entry that is learned again, what might be thought to go with its old fob."""
    if not plan.old or plan.tuned:
        return
    if any(map(is_followed, plan.old)):
        yield msg("The other fobs that it follows are kept.")
    if repeats := plan.old.get("repeats"):
        yield msg("Its number of repeats, {repeats}, is kept.", repeats=repeats)
    pressed = {button.id for button in buttons}
    if plan.keeps_buttons and (left := [id for id in plan.old["buttons"] if id not in pressed]):
        names = ", ".join(plan.names.get(id, id) for id in left)
        yield msg("These buttons keep their old codes: {buttons}.", buttons=names)
