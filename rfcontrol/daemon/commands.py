"""What can be asked of the daemon, in the JSON that MQTT and HTTP share.

Each raises a Failure with the reason when it refuses.
"""

import asyncio
import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from rfcontrol.core.durations import parse_duration
from rfcontrol.core.errors import BadInput, Failure, look_up
from rfcontrol.core.limits import MAX_MESSAGE_BYTES, MAX_MESSAGE_KB
from rfcontrol.core.messages import joined, msg
from rfcontrol.daemon import views
from rfcontrol.daemon.core import Daemon
from rfcontrol.daemon.when import parse_when
from rfcontrol.house import readings
from rfcontrol.house.actions import Refusal
from rfcontrol.house.heating import commands as heating
from rfcontrol.house.kinds.base import Command
from rfcontrol.house.kinds.switch import Switch
from rfcontrol.house.ledger import Entry
from rfcontrol.model.requests import Outcome, Result, SendRequest
from rfcontrol.model.settings import Mode
from rfcontrol.radios import why_unsendable
from rfcontrol.signals import DEFAULT_REPEATS, Transmission, parse_signals

Body = Mapping[str, Any]

_MODES: dict[str, Mode] = {"heat": "heat", "off": "off"}
_HOW_TO_SEND = ("repeats", "hold", "radio")
_WAIT_FOR_AIR = 15.0


class ClockNotSet(BadInput):
    pass


class NotSent(Failure):
    """The air has already put this in the history."""


@dataclass(frozen=True, slots=True)
class Switched:
    requests: list[SendRequest]
    #: The steps of a group or scene that were not carried out. The history has them already.
    refused: list[Refusal]


def parse_json(payload: bytes, bare_key: str | None = None) -> Any:
    """With `bare_key`, plain text stands for an object with that one key."""
    if len(payload) > MAX_MESSAGE_BYTES:
        raise BadInput("the message is larger than {limit} KB", limit=MAX_MESSAGE_KB)
    try:
        text = payload.decode("utf-8-sig").strip()
        if bare_key and not text.startswith("{"):
            return {bare_key: text.strip('"')}
        body = json.loads(text or "{}")
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()  # no NaN, no half characters
    except (ValueError, RecursionError) as error:
        raise BadInput("the message is not valid JSON in UTF-8: {error}", error=error) from None
    return body


def parse_body(payload: bytes, bare_key: str | None = None) -> dict[str, Any]:
    if not isinstance(body := parse_json(payload, bare_key), dict):
        raise BadInput("the message must be a JSON object")
    return body


def check_keys(body: Body, allowed: Collection[str]) -> None:
    """A misspelled `for` must not become an ON without end."""
    for key in body:
        if key not in allowed:
            raise BadInput(
                "unknown key {key!r:.40}: the keys are {options}",
                key=key,
                options=", ".join(allowed),
            )


@contextmanager
def noting_refusal(daemon: Daemon, subject: str, by: str) -> Iterator[None]:
    try:
        yield
    except NotSent:
        raise
    except Failure as error:
        daemon.note("refused", views.subject_id(daemon, subject), by, error.message)
        raise


def switch(daemon: Daemon, name: str, body: Body, by: str) -> Switched:
    """Switch a device, a group or a scene."""
    daemon.check_running()
    check_keys(body, ("state", "position", "for", "send"))
    if "position" in body:
        if "state" in body:
            raise BadInput("give a state or a position, not both")
        body = {**body, "state": str(body["position"]).removesuffix("%") + "%"}
    verb = _verb(daemon, name, body.get("state"))
    duration = None if body.get("for") is None else parse_duration(body["for"])
    if duration == 0:
        raise BadInput("`for` must be longer than 0s")
    send = body.get("send", True)
    if not isinstance(send, bool):
        raise BadInput("`send` must be true or false")
    name = daemon.config.resolve(name, "devices", "groups", "scenes")
    effects, command, refused = daemon.house.effects, Command(verb, by, duration), []
    earlier_requests, earlier_writes = len(effects.requests), len(effects.writes)
    with daemon.changing() as now:
        if send:
            refused = daemon.triggers.switch(name, command, now)
        else:
            daemon.house.correct(name, command, now)
    written = {write.pin: write for write in effects.writes[earlier_writes:]}
    for key, device in daemon.config.devices.items() if written else ():
        if (
            (pin := device.pin) in written
            and pin
            and (problem := daemon.air.radios[pin.radio].problem)
        ):
            reason = msg(
                "it will be switched when radio {radio} is back: {problem}",
                radio=pin.radio,
                problem=problem,
            )
            if written[pin].pulse:  # which is never done late, and notes its own failure
                reason = msg("the button was not pressed: {problem}", problem=problem)
            else:
                daemon.note("failed", key, by, reason)
            if key == name:
                raise NotSent(reason)
            refused.append(Refusal(key, reason))
    return Switched(
        [request for _, request in effects.requests[earlier_requests:] if request], refused
    )


def _verb(daemon: Daemon, name: str, state: object) -> str:
    """What `state` means to a device, or to the first of a group's."""
    config, text = daemon.config, str(state).strip().lower()
    if device := config.devices.get(next(iter(config.groups.get(name, ())), name)):
        return device.read_verb(state)
    return "on" if text == "press" else text


def set_thermostat(daemon: Daemon, name: str, body: Body, by: str) -> list[str]:
    """Set a heater's thermostat, or those of a group. Returns the heaters.

    With `warm_by`, the target is the one to reach by then; null drops that plan.
    """
    daemon.check_running()
    check_keys(body, ("target", "mode", "warm_by"))
    target = None if body.get("target") is None else _degrees(body["target"])
    mode = None if body.get("mode") is None else _MODES.get(str(body["mode"]).strip().lower())
    if mode is None and body.get("mode") is not None:
        raise BadInput("the mode must be heat or off, not {mode!r:.40}", mode=body["mode"])
    if "warm_by" not in body and target is None and mode is None:
        raise BadInput("give a target, a mode or warm_by")
    wall = coming_time(daemon, body["warm_by"]) if body.get("warm_by") else None
    heaters, house, target_now = heaters_named(daemon, name), daemon.house, None if wall else target
    with daemon.changing() as now, house.together(now):
        for heater in heaters:
            if "warm_by" in body:
                heating.warm_by(house, heater, wall, target, by, now)
            if target_now is not None or mode:
                heating.set_thermostat(house, heater, by, now, target=target_now, mode=mode)
    return heaters


def heaters_named(daemon: Daemon, name: str) -> list[str]:
    """The device, or those of the group that have thermostats."""
    config = daemon.config
    name = config.resolve(name, "devices", "groups")
    if name not in config.groups:
        return [name]
    if heaters := [key for key in config.groups[name] if config.devices[key].thermostat]:
        return heaters
    raise BadInput("{name} has no thermostat", name=name)


def coming_time(daemon: Daemon, when: object) -> float:
    now = daemon.now()
    if daemon.triggers.clock_is_wrong(now):
        raise ClockNotSet("the clock is not set, so a time cannot be planned for")
    if (wall := parse_when(str(when), now.wall, daemon.config.timezone)) <= now.wall:
        raise BadInput("that time has passed")
    return wall


def pair_sensor(daemon: Daemon, name: str, body: Body, by: str) -> int:
    daemon.check_running()
    check_keys(body, ("id",))
    radio_id = body.get("id")
    if radio_id is not None and not (type(radio_id) is int and 0 <= radio_id <= 0xFFFFFFFF):
        raise BadInput("the id must be the whole number that `rfcontrol sniff` shows")
    daemon.schedule_commit()
    return readings.pair(daemon.house, daemon.config.resolve(name, "sensors"), radio_id, by)


async def send(daemon: Daemon, body: Body, by: str) -> dict[str, Any]:
    """Send a signal that need not belong to a device. Returns once it is on the air."""
    if "signal" not in body and ("code" in body or "raw" in body):
        signal: Any = {key: body[key] for key in body if key not in _HOW_TO_SEND}
        body = {"signal": signal} | {key: body[key] for key in body if key in _HOW_TO_SEND}
    check_keys(body, ("signal", *_HOW_TO_SEND))
    if "signal" not in body:
        raise BadInput('say what to send, as in {"signal": 5393}')
    signals = parse_signals(body["signal"])
    if body.get("hold") is None:
        transmission = Transmission(signals, body.get("repeats", DEFAULT_REPEATS))
    else:
        transmission = Transmission.held(signals, parse_duration(body["hold"]))
    request = _request(daemon, transmission, by, body.get("radio"))
    # A caller that gives up must not leave an ON in the queue that nobody follows.
    radio = _radio_that_sent(await asyncio.shield(_send_bare(daemon, request)))
    await daemon.stored()
    return {
        "radio": radio,
        "repeats": transmission.repeats,
        "seconds": round(transmission.seconds, 3),
    }


async def _send_bare(daemon: Daemon, request: SendRequest) -> Outcome:
    """Devices with a limit follow it, and are in the ledger before it goes out."""
    house, codes = daemon.house, daemon.triggers.limited_codes(request.transmission.signals)
    switches = [house.appliances[code.device] for code in codes if code.verb != "off"]
    for switch in switches:
        if isinstance(switch, Switch) and switch.held_off:
            raise BadInput(next(iter(switch.held_off.values())))
    for switch in switches:
        if (address := switch.address) and not address.is_toggle:
            house.ledger.hold(
                (request, switch), Entry(address, switch.device.id, switch.device.name)
            )
    outcome = await daemon.transmit(request)
    with daemon.changing() as now:
        if outcome.result is Result.SENT:
            for code in daemon.triggers.limited_codes(request.transmission.signals):
                house.hear(code.device, code.verb, request.by, now)
        for switch in switches:
            house.end_trial((request, switch), now, is_off=outcome.result is Result.FAILED)
    return outcome


def _request(daemon: Daemon, transmission: Transmission, by: str, radio: object) -> SendRequest:
    """For `radio`, or for the first that can send it."""
    daemon.check_running()
    radios = daemon.config.radios
    chosen = list(radios.values()) if radio is None else [look_up(radios, str(radio), "radio")]
    reasons = {settings.name: why_unsendable(settings, transmission) for settings in chosen}
    able = tuple(name for name, reason in reasons.items() if reason is None)
    if not able:
        each = (
            msg("radio {radio} cannot send it: {reason}", radio=name, reason=why)
            for name, why in reasons.items()
        )
        raise BadInput(joined("; ", each))
    return SendRequest(transmission=transmission, radios=able, by=by)


async def delivery(daemon: Daemon, requests: list[SendRequest]) -> bool:
    """Wait for what `switch` has just returned. False if it is still in the queue."""
    outcomes = [daemon.reports.outcome_of(request) for request in requests]
    await daemon.stored()
    if not outcomes:
        return True
    done, waiting = await asyncio.wait(outcomes, timeout=_WAIT_FOR_AIR)
    for outcome in done:
        _radio_that_sent(outcome.result())
    return not waiting


async def answer_switched(daemon: Daemon, name: str, switched: Switched) -> dict[str, Any]:
    """Wait for the air, and say what came of `switch`. `error` is there if a step was refused."""
    queued, known = not await delivery(daemon, switched.requests), daemon.config.devices
    name = daemon.config.resolve(name, "devices", "groups", "scenes")
    named = [name] if name in known else [request.device for request in switched.requests]
    answer: dict[str, Any] = {
        "queued": queued,
        "saved": daemon.store.is_saved,
        "devices": {key: views.device(daemon, key) for key in named if key and key in known},
        "refused": [{"device": device, "error": reason} for device, reason in switched.refused],
    }
    if switched.refused:
        each = (msg("{device}: {reason}", device=d, reason=r) for d, r in switched.refused[:10])
        steps = joined("; ", each)
        answer["error"] = msg("not all of {name} was carried out. {steps}", name=name, steps=steps)
    return answer


def radio_to_record(daemon: Daemon, wanted: str) -> str:
    """`wanted` if it gives pulses; with no name, the first that does."""
    handles = daemon.air.radios
    for handle in [look_up(handles, wanted, "radio")] if wanted else handles.values():
        if handle.radio.settings.can_hear and not handle.networked:
            return handle.radio.name
    raise BadInput("only a receiver on this Pi or on an Arduino can be recorded")


@contextmanager
def recording(daemon: Daemon, radio: str, take: Callable[[list[int]], None]) -> Iterator[None]:
    """`take` gets all that the radio's receiver gives."""

    def tap(heard_by: str, durations: Sequence[int]) -> None:
        if heard_by == radio:
            take(list(durations))

    daemon.air.taps.add(tap)
    try:
        yield
    finally:
        daemon.air.taps.discard(tap)


def _radio_that_sent(outcome: Outcome) -> str:
    if outcome.result is Result.FAILED:
        raise NotSent("not sent: {reason}", reason=outcome.reason)
    if outcome.result is Result.UNCERTAIN:
        raise NotSent("perhaps not sent: {reason}", reason=outcome.reason)
    return outcome.radio or ""


def _degrees(value: object) -> float:
    try:
        degrees = float(str(value).replace(",", "."))
    except ValueError:
        degrees = math.nan
    if not math.isfinite(degrees):
        raise BadInput("the target must be a number of °C, not {value!r:.40}", value=value)
    return degrees
