"""A relay that is on or off, and follows commands and its fobs."""

import math
from dataclasses import InitVar, dataclass
from typing import Any, ClassVar

from rfcontrol.core import values
from rfcontrol.core.causes import Cause
from rfcontrol.core.errors import BadInput, Failure
from rfcontrol.core.fields import Fields
from rfcontrol.core.keys import include, key
from rfcontrol.core.messages import msg
from rfcontrol.core.time import Downtime, Now
from rfcontrol.house import records
from rfcontrol.house.kinds.base import Command, Context, Timestamp
from rfcontrol.house.kinds.load import Load, LoadSettings
from rfcontrol.house.kinds.presses import PressJudge, Verdict
from rfcontrol.house.records import Record
from rfcontrol.house.relay import State, opposite
from rfcontrol.model.devices import Device, Pin, Wiring, pin_field
from rfcontrol.model.presses import Origin
from rfcontrol.signals import Signal, Transmission

#: The same code so soon after ours is not put down to a fob.
_LATE_ECHO = 10.0


@dataclass(frozen=True, kw_only=True)
class SwitchSettings(LoadSettings):
    LABEL = msg("Switch")
    MISPLACED: ClassVar = {
        "code": msg("is for `type: button`: use code_on and code_off, or code_toggle"),
        "thermostat": msg("only a heater has one: add `type: heater`"),
    }
    CODE_KEYS: ClassVar = {"on": "code_on", "off": "code_off", "toggle": "code_toggle"}
    BUTTONS = ("on", "off")

    code_on: Transmission | None = key(values.signal, None, "On code", "Switches it on.")
    code_off: Transmission | None = key(values.signal, None, "Off code", "Switches it off.")
    code_toggle: Transmission | None = key(values.signal, None, "Toggle code", "Flips it.")
    also_on: tuple[Signal, ...] = key(
        values.signal, (), "Other fobs: on", "Followed, never sent.", advanced=True
    )
    also_off: tuple[Signal, ...] = key(
        values.signal, (), "Other fobs: off", "Followed, never sent.", advanced=True
    )
    also_toggle: tuple[Signal, ...] = key(
        values.signal, (), "Other fobs: toggle", "Followed, never sent.", advanced=True
    )
    pin: Pin | None = pin_field()
    wiring: InitVar[None] = include(Wiring)

    def check(self, fields: Fields) -> None:
        if "pin" in fields:
            return
        if fields.lacks(*self.CODE_KEYS.values(), "code", "pin"):
            fields.error(None, msg("needs code_on and code_off, or code_toggle, or a pin"))
        elif "code_toggle" in fields:
            if fields.given("code_on", "code_off"):
                fields.error(
                    "code_toggle", msg("stands alone: beside code_on, call it also_toggle")
                )
            if "resend" in fields and self.resend:
                fields.error(
                    "resend", msg("sending a toggle code again would flip the relay: remove this")
                )
        else:
            for one, other in (("code_on", "code_off"), ("code_off", "code_on")):
                if one in fields and fields.lacks(other):
                    advice = msg(
                        "{other} is missing: add it, or make this a code_toggle", other=other
                    )
                    fields.error(one, advice)


class Switch(Load):
    def __init__(self, device: Device, context: Context) -> None:
        super().__init__(device, context)
        self._presses = PressJudge()
        #: Who last asked for the state that it already had, and when by the wall clock.
        self._confirmed: tuple[str, float] | None = None
        #: When a person last asked for OFF, by the wall clock.
        self.off_asked_at: float | None = None

    def view(self, now: Now, timestamp: Timestamp) -> dict[str, Any]:
        by, at = self._confirmed or (None, None)
        return super().view(now, timestamp) | {"confirmed_by": by, "confirmed_at": timestamp(at)}

    def resolve(self, command: Command) -> State:
        """The state that a command asks for. Raises if it must be refused."""
        relay, name, verb = self.relay, self.device.id, command.verb
        state: State = "ON" if verb == "on" else "OFF"
        if verb == "toggle":
            state = "OFF" if self.is_on or self.timers.asked_on else "ON"
        if relay.is_toggle and relay.state == "UNKNOWN":
            if verb == "off" or (verb == "toggle" and command.duration):
                raise BadInput(
                    "{name} has only a toggle code and its state is unknown, so this might leave "
                    "it on. Say what it is first: rfcontrol switch {name} on|off --no-send",
                    name=name,
                )
            state = "UNKNOWN" if verb == "toggle" else state
        if command.duration and verb == "off" and not self.device.thermostat:
            raise BadInput("`for` goes with ON; with OFF it only pauses a thermostat")
        if state != "OFF" and (reason := self.why_held_off):
            raise BadInput(reason)
        if verb != "off" and self.device.pin and not self.context.running:
            raise Failure(
                "{name} is a wired relay, which stays on only while the daemon runs", name=name
            )
        return state

    def command(self, command: Command, now: Now) -> None:
        state = self.resolve(command)
        self.timers.set_override(state, command.by, command.duration, now)
        self._confirm(state, command.by, now)
        if state == "OFF" and not command.unattended:
            self.off_asked_at = now.wall
            if not self.context.running:
                self.effects.device_changed(self.device.id)
        if not self._waits_for_power(state):
            wait = command.max_channel_wait
            self.relay.switch(
                state, command.by, now, unattended=command.unattended, max_channel_wait=wait
            )
            self._follow_relay(now)

    def correct(self, command: Command, now: Now) -> None:
        if self.device.pin:
            self.resolve(command)
        if command.verb == "on" and self.is_on and self.timers.asked_on and not command.duration:
            return  # it was known already, and its timer runs on
        self._observe(command.verb, command.by, command.duration, now)

    def hear(self, verb: str, by: str, now: Now, origin: Origin) -> None:
        match self._presses.judge(verb, origin, self.relay, now):
            case Verdict.CHANGE:
                self._observe(verb, by, None, now)
            case Verdict.SAME_AGAIN if self._may_renew():
                self._observe(verb, by, None, now)
            case Verdict.LAST_WAS_ECHO:
                self._observe(verb, Cause.ECHO_CHECK, None, now)
                if self.device.thermostat:
                    self.timers.end_override()
            case Verdict.STALE_ECHO:
                if verb == "on":
                    self.relay.expect_on()
                self.relay.resume(Cause.ECHO_CHECK, as_change=True)

    def check_not_held(self, command: Command) -> None:
        """Left to `resolve`, which knows whether a toggle means off."""

    def record(self) -> Record:
        confirmed = self._confirmed and [*self._confirmed]
        return super().record() | {"confirmed": confirmed, "off_asked_at": self.off_asked_at}

    def restore(self, record: Record, downtime: Downtime) -> None:
        super().restore(record, downtime)
        if self._is_own(record):
            self.off_asked_at = records.optional_number(record.get("off_asked_at"))
            if confirmed := record.get("confirmed"):
                self._confirmed = records.text(confirmed[0]), records.number(confirmed[1])

    def _may_renew(self) -> bool:
        """Whether a press of the present state starts its time again."""
        return True

    def _observe(self, verb: str, by: str, duration: float | None, now: Now) -> None:
        relay = self.relay
        state: State = opposite(self.state) if verb == "toggle" else "ON" if verb == "on" else "OFF"
        if state == "UNKNOWN" and not relay.is_toggle:
            state = "ON"  # then its limits apply, and the repeats make it true
        if relay.is_toggle and relay.unsent and verb != "toggle":
            relay.take_back()  # it was meant for a state that no longer holds
            self.effects.device_changed(self.device.id)
        if state == "ON" and self.device.pin and (self.held_off or not self.context.running):
            return
        self.timers.set_override(state, by, duration, now)
        self._confirm(state, by, now)
        self.off_asked_at = now.wall if state == "OFF" else self.off_asked_at
        relay.observe(state, by, now)
        self._follow_relay(now)
        if self.held_off and self.is_on:
            self.switch_off(next(iter(self.held_off)), now)
        if not self.context.running:
            self.effects.device_changed(self.device.id)  # a start must not resume over this

    def _confirm(self, state: State, by: str, now: Now) -> None:
        last_by = self._confirmed[0] if self._confirmed else self.relay.by
        may_be_echo = (
            by == Cause.FOB and now.mono < self.relay.sent_at.get(state, -math.inf) + _LATE_ECHO
        )
        if state == self.state != "UNKNOWN" and by != last_by and not may_be_echo:
            self._confirmed = by, now.wall
            self.effects.device_changed(self.device.id)

    def _waits_for_power(self, state: State) -> bool:
        return False

    def _follow_relay(self, now: Now) -> None:
        if self.relay.changed_at >= now.mono:
            self._confirmed = None
        super()._follow_relay(now)
