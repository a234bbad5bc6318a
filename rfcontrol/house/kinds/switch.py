"""A relay that is on or off, and follows commands and its fobs."""

import math
from collections.abc import Iterator
from typing import Any

from rfcontrol.core.alerts import OFF_NOT_SENT, Condition
from rfcontrol.core.causes import Cause
from rfcontrol.core.errors import BadInput, Failure
from rfcontrol.core.messages import Message
from rfcontrol.core.time import Downtime, Now
from rfcontrol.house import records
from rfcontrol.house.address import RelayAddress
from rfcontrol.house.effects import PinWrite
from rfcontrol.house.kinds.base import Appliance, Command, Context, Timestamp
from rfcontrol.house.kinds.presses import Verdict, judge
from rfcontrol.house.kinds.timed import Override, Timed
from rfcontrol.house.ledger import Entry
from rfcontrol.house.records import Record
from rfcontrol.house.relay import OFF_OVERDUE_AFTER, Relay, State, opposite
from rfcontrol.house.slow_echoes import SlowEchoes
from rfcontrol.model.presses import Origin
from rfcontrol.model.requests import Outcome
from rfcontrol.model.settings import Device

#: Each try is a write to the card, so a dead radio must not be tried often.
_RETRY_TOGGLE_AFTER = 120.0
#: A toggle relay whose state is unknown for one of these may be on, and no limit can end that.
_LOST_TRACK = (Cause.FAILED_SEND, Cause.OVERTAKEN_SEND, Cause.LOST_STATE)
#: The same code so soon after ours is not put down to a fob.
_LATE_ECHO = 10.0


class Switch(Timed):
    def __init__(self, device: Device, context: Context) -> None:
        super().__init__(device, context)
        self.relay = Relay(device, context.effects, context.random, urgent=device.CRITICAL)
        self._address = RelayAddress.of(device, context.config.radios)
        #: `off_at` as it was when last on.
        self._last_off_at: float | None = None
        self._echoes = SlowEchoes()
        self._needs_repeat = True
        #: Who last asked for the state that it already had, and when by the wall clock.
        self._confirmed: tuple[str, float] | None = None
        #: When a person last asked for OFF, by the wall clock.
        self.off_asked_at: float | None = None

    @property
    def state(self) -> State:
        return self.relay.state

    @property
    def watts_drawn(self) -> float:
        return 0.0 if self.relay.unsent or self.relay.unreachable else super().watts_drawn

    def view(self, now: Now, timestamp: Timestamp) -> dict[str, Any]:
        relay = self.relay
        by, at = self._confirmed or (None, None)
        return super().view(now, timestamp) | {
            "confirmed_by": by,
            "confirmed_at": timestamp(at),
            "toggle": relay.is_toggle,
            "changed_by": relay.by,
            "changed_at": timestamp(relay.changed_wall),
            "not_sent": relay.is_undelivered,
        }

    def alerts(self, now: Now) -> Iterator[Condition]:
        relay = self.relay
        if relay.is_toggle and self.state == "UNKNOWN":
            overdue = self._must_go_off and relay.by in _LOST_TRACK
        elif relay.is_toggle:
            overdue = self.is_on and relay.by == Cause.FAILED_SEND and self.has_limit
        else:
            late = relay.unsent and now.mono >= relay.changed_at + OFF_OVERDUE_AFTER
            owed = self._must_go_off and not self.is_on and relay.was_on
            overdue = owed and (relay.unreachable or late)
        if overdue:
            yield OFF_NOT_SENT(self.device.id, name=self.device.name)

    @property
    def _must_go_off(self) -> bool:
        """It has a limit, or had a timer when it was last on."""
        return self.has_limit or self._last_off_at is not None

    # Commands and presses

    def resolve(self, command: Command) -> State:
        """The state that a command asks for. Raises if it must be refused."""
        relay, name, verb = self.relay, self.device.id, command.verb
        state: State = "ON" if verb == "on" else "OFF"
        if verb == "toggle":
            state = "OFF" if self.is_on or self.asked_on else "ON"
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
        if state != "OFF" and self.held_off:
            raise BadInput(next(iter(self.held_off.values())))
        if verb != "off" and self.device.pin and not self.context.running:
            raise Failure(
                "{name} is a wired relay, which stays on only while the daemon runs", name=name
            )
        return state

    def command(self, command: Command, now: Now) -> None:
        state = self.resolve(command)
        self._set_override(state, command.by, command.duration, now)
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
        if command.verb == "on" and self.is_on and self.asked_on and not command.duration:
            return  # it was known already, and its timer runs on
        self._observe(command.verb, command.by, command.duration, now)

    def hear(self, verb: str, by: str, now: Now, origin: Origin) -> None:
        # Only where a press starts a time. Elsewhere a wall thermostat may be repeating its code.
        renewable = self.device.thermostat or self.device.auto_off
        if (
            origin is Origin.PERSON
            and renewable
            and self._echoes.doubts(verb.upper(), self.relay, now)
        ):
            origin = Origin.DOUBTFUL
        match judge(verb, origin, self.relay):
            case Verdict.CHANGE:
                self._observe(verb, by, None, now)
            case Verdict.SAME_AGAIN if self._may_renew():
                self._observe(verb, by, None, now)
            case Verdict.LAST_WAS_ECHO:
                self._observe(verb, Cause.ECHO_CHECK, None, now)
                if self.device.thermostat:
                    self.end_override()
            case Verdict.STALE_ECHO:
                if verb == "on":
                    self.relay.expect_on()
                self.relay.resume(Cause.ECHO_CHECK, as_change=True)

    def switch(self, state: State, by: str, now: Now) -> None:
        self.relay.switch(state, by, now)
        self._follow_relay(now)

    def switch_off(self, by: str, now: Now) -> None:
        """Whoever has asked for it to be on."""
        if self.asked_on:
            self.end_override()
        if not (self.relay.is_toggle and self.state == "UNKNOWN"):
            self.switch("OFF", by, now)

    def hold_off(self, cause: str, reason: Message | None, now: Now) -> None:
        """Meanwhile its OFF is as urgent as a heater's, and does not wait for airtime."""
        others = self.held_off.keys() - {cause}
        self.relay.urgent = bool(self.device.CRITICAL or reason or others)
        super().hold_off(cause, reason, now)

    def repeat_off(self, by: str) -> None:
        if self.relay.repeat_at is None and not self.relay.unsent:
            self.relay.resume(by)

    def check_not_held(self, command: Command) -> None:
        """Left to `resolve`, which knows whether a toggle means off."""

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
        self._set_override(state, by, duration, now)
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
        if self.is_on:
            self.on_since = now.mono if self.on_since is None else self.on_since
            self._last_off_at = self.off_at
        elif self.relay.is_toggle:
            self.override = self.on_since = None
        elif not self.asked_on:
            # A heater that waits for its turn keeps `on_since`, so waiting does not renew `max_on`.
            self.on_since = None

    # Sending

    @property
    def sender(self) -> Relay:
        return self.relay

    def settle(self, outcome: Outcome, now: Now) -> None:
        relay, was_on = self.relay, self.is_on
        stored, shown = relay.record()["may_be_on"], relay.is_undelivered
        relay.settle(outcome, now)
        if self.is_on and not was_on and self._last_off_at is not None:
            # The toggle that was to end it never went out, so its timer is still needed.
            until = max(self._last_off_at, now.mono + _RETRY_TOGGLE_AFTER)
            self.override = Override(True, Cause.FAILED_SEND, now.mono, until)
        self._follow_relay(now)
        if self.is_on and self.device.CRITICAL and stored != relay.record()["may_be_on"]:
            self.effects.device_changed(self.device.id)
        elif shown != relay.is_undelivered:
            # The OFF of a stop must not be stored over what the next start is to resume.
            self.effects.device_changed(self.device.id, save=self.context.running)

    def pin_written(self, write: PinWrite, done: bool, now: Now) -> None:
        if done == self.relay.unreachable:
            self.effects.device_changed(self.device.id, save=False)
        self.relay.pin_written(write, done, now)

    def radio_returned(self, radio: str) -> None:
        """Whatever took the radio away may have cut the relay's power too."""
        device = self.device
        wired = device.pin and device.pin.radio == radio
        if wired or (radio in device.radios and self.relay.repeat_at is not None):
            self.relay.resume(Cause.RESEND)

    # Time

    def next_due(self, now: Now) -> float:
        repeat_at = self.relay.repeat_at
        return min(super().next_due(now), math.inf if repeat_at is None else repeat_at)

    def expire(self, now: Now) -> None:
        override, limit_at = self.override, self.limit_at
        if limit_at is not None and now.mono >= limit_at:
            self.end_override()
            self.switch("OFF", Cause.MAX_ON, now)
        elif override and override.until is not None and now.mono >= override.until:
            self.end_override()
            if not self.device.thermostat:
                self.switch("OFF", override.timer, now)

    def tick(self, now: Now) -> None:
        self.relay.tick(now)

    # Edits, starts and stops

    def take_over(self, old: Appliance, now: Now) -> bool:
        # A toggle must not be sent on the strength of another code's state.
        if not isinstance(old, Switch) or (self.relay.is_toggle and not old.relay.is_toggle):
            return False
        before, device = old.device, self.device
        self.relay, self.override, self.on_since = old.relay, old.override, old.on_since
        self._last_off_at, self._echoes = old._last_off_at, old._echoes
        self._confirmed, self.off_asked_at = old._confirmed, old.off_asked_at
        same_relay = self._address.is_same_relay(old.address, self.context.config.radios)
        self.relay.reconfigure(device, urgent=device.CRITICAL, same_relay=same_relay)
        if before.thermostat and not device.thermostat:
            self._end_thermostats_run(now)
        # Its board may have been restarted, or its relay may never have heard the state.
        self._needs_repeat = device.pin is not None or _sending(before) != _sending(device)
        return True

    def retire(self) -> None:
        if not self.relay.is_toggle:  # a waiting toggle is already counted in the state
            self.relay.take_back()

    def adopt_rules(self, now: Now) -> None:
        output = self._address.output
        if self.state == "UNKNOWN" and output:
            self.switch("ON" if output.safe_on else "OFF", Cause.START, now)
        elif self.state == "UNKNOWN" and self.relay.was_on:
            self.switch("OFF", Cause.LOST_STATE, now)
        if self.asked_on and not self.is_on and not self._may_wait():
            self.end_override()
        if self.is_on and self.device.auto_off and self.off_at is None:
            self._set_override("ON", self.relay.by or Cause.RELOAD, None, now)
        self._follow_relay(now)
        self.expire(now)

    def resume(self, by: str) -> None:
        if by == Cause.START and self.is_on and self.device.on_stop == "off":
            self.effects.note("changed", self.device.id, by, "ON")  # the stop's OFF was noted
        if self._needs_repeat or by == Cause.START:
            self.relay.resume(by)

    @property
    def is_unsafe_to_leave(self) -> bool:
        relay = self.relay
        if self.device.on_stop != "off":
            return self._must_go_off and relay.was_on and not self.is_on
        unknown = relay.state == "UNKNOWN" and not relay.is_toggle
        return self.is_on or relay.may_be_on or relay.offs_owed > 0 or unknown

    def stop(self, now: Now, max_channel_wait: float) -> None:
        """What was wanted stays stored for the next start; only a toggle cannot resume."""
        unsaved, key = self.effects.unsaved, ("device", self.device.id)
        self.override = None
        self.relay.stop(now, max_channel_wait)
        self._follow_relay(now)
        if not self.relay.is_toggle:
            unsaved.discard(key)

    def _may_wait(self) -> bool:
        """Something will switch it on later, if it is asked to be on and is not."""
        return False

    # What is stored

    def record(self) -> Record:
        own = {
            "relay": self._address.fingerprint,
            "confirmed": self._confirmed and [*self._confirmed],
            "off_asked_at": self.off_asked_at,
        }
        return super().record() | self.relay.record() | own

    def restore(self, record: Record, downtime: Downtime) -> None:
        if "kind" in record or (self.relay.is_toggle and not record.get("toggle", True)):
            return  # it was another kind of device then
        self.relay.restore(record, downtime)
        super().restore(record, downtime)
        self._follow_relay(downtime.now)
        self.off_asked_at = records.optional_number(record.get("off_asked_at"))
        if confirmed := record.get("confirmed"):
            self._confirmed = records.text(confirmed[0]), records.number(confirmed[1])

    def lose_state(self, now: Now) -> None:
        if self.has_limit and not self.relay.is_toggle:
            self.relay.expect_on(seen=False)
            self.switch_off(Cause.LOST_STATE, now)
        elif self.is_on or (self.relay.is_toggle and self.state == "OFF"):
            self.end_override()
            self.relay.forget(Cause.LOST_STATE, now)
            self._follow_relay(now)

    def lose_power(self, now: Now) -> None:
        """A toggle relay that lost its power too is off, and its next OFF would switch it on."""
        if self.relay.is_toggle and self.is_on:
            self.relay.forget(Cause.POWER_CUT, now)
            self._follow_relay(now)

    # The ledger

    @property
    def address(self) -> RelayAddress:
        return self._address

    def ledger_entry(self, *, listed: bool) -> Entry | None:
        if self.relay.may_be_on and (self.has_limit or (listed and not self.is_on)):
            return Entry(self._address, self.device.id, self.device.name)
        return None

    def expect_on(self, now: Now) -> None:
        if self.is_on or (self.relay.is_toggle and self.state == "OFF"):
            return
        self._last_off_at = now.mono  # the ledger had it, so something was to switch it off
        if self.relay.is_toggle:
            self.relay.forget(Cause.LOST_STATE, now)
            return
        self.relay.expect_on()
        if self.context.running:
            self.switch("OFF", Cause.LOST_STATE, now)


def _sending(device: Device) -> tuple[object, ...]:
    return device.id, device.codes, device.radios, device.resend
