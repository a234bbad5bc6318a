"""A load on a relay, kept in its wanted state through time, edits, stops and restarts.

What it is told, by commands and fobs, is in switch.py.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self

from rfcontrol.core import values
from rfcontrol.core.alerts import OFF_NOT_SENT, Condition
from rfcontrol.core.causes import Cause
from rfcontrol.core.durations import format_hms
from rfcontrol.core.keys import key
from rfcontrol.core.messages import Message, msg
from rfcontrol.core.time import Downtime, Now
from rfcontrol.house.address import RelayAddress
from rfcontrol.house.effects import PinWrite
from rfcontrol.house.kinds.base import Appliance, Context, Timestamp
from rfcontrol.house.ledger import Entry
from rfcontrol.house.records import Record
from rfcontrol.house.relay import OFF_OVERDUE_AFTER, Relay, State
from rfcontrol.house.timers import Override, Timers
from rfcontrol.model.devices import OPTIONAL_SPAN, Device
from rfcontrol.model.requests import Outcome

#: Each try is a write to the card, so a dead radio must not be tried often.
_RETRY_TOGGLE_AFTER = 120.0
#: A toggle relay whose state is unknown for one of these may be on, and no limit can end that.
_LOST_TRACK = (Cause.FAILED_SEND, Cause.OVERTAKEN_SEND, Cause.LOST_STATE)
_ON_STOP = values.choice({"off": msg("Switch off"), "keep": msg("Leave as it is")})


@dataclass(frozen=True, kw_only=True)
class LoadSettings(Device):
    """Its timers and its power."""

    auto_off: float | None = key(
        OPTIONAL_SPAN, None, "Switch off after", "Switch off this long after it goes on."
    )
    max_on: float | None = key(
        OPTIONAL_SPAN,
        None,
        "Longest time on",
        "The longest that it stays on, however it was switched on.",
    )
    resend: float | None = key(
        OPTIONAL_SPAN,
        None,
        "Resend every",
        "Repeat the wanted state. Not for a toggle code.",
        advanced=True,
    )
    on_stop: Literal["off", "keep"] = key(
        _ON_STOP,
        "keep",
        "When the daemon stops",
        "Nothing watches it then.",
        advanced=True,
    )
    watts: float = key(values.watts, 0, "Power", "Its load, counted towards the power limit.")


class Load(Appliance):
    address: RelayAddress

    def __init__(self, device: Device, context: Context) -> None:
        super().__init__(device, context)
        self.relay = Relay(device, context.effects, context.random, owner=self)
        self.timers = Timers(device, context.effects)
        self.address = RelayAddress.of(device, context.config.radios)
        #: `off_at` as it was when last on.
        self._last_off_at: float | None = None
        self._needs_repeat = True

    @property
    def state(self) -> State:
        return self.relay.state

    @property
    def watts_drawn(self) -> float:
        return 0.0 if self.relay.unsent or self.relay.unreachable else super().watts_drawn

    @property
    def has_limit(self) -> bool:
        """Something is meant to switch it off, so it must never be forgotten while on."""
        return self.device.has_limit or bool(self.held_off) or self.timers.off_at is not None

    def view(self, now: Now, timestamp: Timestamp) -> dict[str, Any]:
        relay, off_at = self.relay, self.timers.off_at
        left = None if off_at is None else max(0.0, off_at - now.mono)
        return super().view(now, timestamp) | {
            "time_left": None if left is None else format_hms(left),
            "seconds_left": None if left is None else round(left, 1),
            "off_at": None if left is None else timestamp(now.wall + left),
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

    def switch(self, state: State, by: str, now: Now) -> None:
        self.relay.switch(state, by, now)
        self._follow_relay(now)

    def switch_off(self, by: str, now: Now) -> None:
        """Whoever has asked for it to be on."""
        if self.timers.asked_on:
            self.timers.end_override()
        if not (self.relay.is_toggle and self.state == "UNKNOWN"):
            self.switch("OFF", by, now)

    def hold_off(self, cause: str, reason: Message | None, now: Now) -> None:
        """Meanwhile its OFF is as urgent as a heater's, and does not wait for airtime."""
        others = self.held_off.keys() - {cause}
        self.relay.urgent = bool(self.device.CRITICAL or reason or others)
        super().hold_off(cause, reason, now)

    def repeat_off(self, by: str) -> None:
        if self.relay.repeats.due == math.inf and not self.relay.unsent:
            self.relay.resume(by)

    def _follow_relay(self, now: Now) -> None:
        timers = self.timers
        if self.is_on:
            timers.on_since = now.mono if timers.on_since is None else timers.on_since
            self._last_off_at = timers.off_at
        elif self.relay.is_toggle:
            timers.override = timers.on_since = None
        elif not timers.asked_on:
            # A heater that waits for its turn keeps `on_since`, so waiting does not renew `max_on`.
            timers.on_since = None

    # Sending

    def settle(self, outcome: Outcome, now: Now) -> None:
        relay, was_on = self.relay, self.is_on
        stored, shown = relay.record()["may_be_on"], relay.is_undelivered
        relay.settle(outcome, now)
        if self.is_on and not was_on and self._last_off_at is not None:
            # The toggle that was to end it never went out, so its timer is still needed.
            until = max(self._last_off_at, now.mono + _RETRY_TOGGLE_AFTER)
            self.timers.override = Override(True, Cause.FAILED_SEND, now.mono, until)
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
        if wired or (radio in device.radios and self.relay.repeats.due < math.inf):
            self.relay.resume(Cause.RESEND)

    # Time

    def next_due(self, now: Now) -> float:
        return min(self.timers.next_due(), self.relay.repeats.due)

    def changes_with_time(self) -> bool:
        return self.timers.off_at is not None

    def expire(self, now: Now) -> None:
        override, limit_at = self.timers.override, self.timers.limit_at
        if limit_at is not None and now.mono >= limit_at:
            self.timers.end_override()
            self.switch("OFF", Cause.MAX_ON, now)
        elif override and override.until is not None and now.mono >= override.until:
            self.timers.end_override()
            if not self.device.thermostat:
                self.switch("OFF", override.timer, now)

    def tick(self, now: Now) -> None:
        self.relay.tick(now)

    # Edits, starts and stops

    def follow_edit(self, edited: Self, now: Now) -> bool:
        if edited.relay.is_toggle and not self.relay.is_toggle:
            return False  # a toggle must not be sent on the strength of another code's state
        before, device = self.device, edited.device
        same_relay = edited.address.is_same_relay(self.address, self.context.config.radios)
        super().follow_edit(edited, now)
        self.timers.device = device
        self.relay.reconfigure(device, same_relay=same_relay)
        if before.thermostat and not device.thermostat and self.is_on:
            self.timers.end_thermostats_run(now)
        # Its board may have been restarted, or its relay may never have heard the state.
        self._needs_repeat = device.pin is not None or _sending(before) != _sending(device)
        return True

    def retire(self) -> None:
        if not self.relay.is_toggle:  # a waiting toggle is already counted in the state
            self.relay.take_back()

    def adopt_rules(self, now: Now) -> None:
        output = self.address.output
        if self.state == "UNKNOWN" and output:
            self.switch("ON" if output.safe_on else "OFF", Cause.START, now)
        elif self.state == "UNKNOWN" and self.relay.was_on:
            self.switch("OFF", Cause.LOST_STATE, now)
        if self.timers.asked_on and not self.is_on and not self._may_wait():
            self.timers.end_override()
        if self.is_on and self.device.auto_off and self.timers.off_at is None:
            self.timers.set_override("ON", self.relay.by or Cause.RELOAD, None, now)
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
        self.timers.override = None
        self.relay.stop(now, max_channel_wait)
        self._follow_relay(now)
        if not self.relay.is_toggle:
            unsaved.discard(key)

    def _may_wait(self) -> bool:
        """Something will switch it on later, if it is asked to be on and is not."""
        return False

    # What is stored

    def record(self) -> Record:
        own = {"relay": self.address.fingerprint, "thermostat": None}
        return self.timers.record() | self.relay.record() | own

    def restore(self, record: Record, downtime: Downtime) -> None:
        if not self._is_own(record):
            return
        self.relay.restore(record, downtime)
        self.timers.restore(record, downtime)
        if record["thermostat"] and not self.device.thermostat and self.is_on:
            self.timers.end_thermostats_run(downtime.now)
        self._follow_relay(downtime.now)

    def _is_own(self, record: Record) -> bool:
        """False if it was another kind of device then."""
        return "kind" not in record and (record.get("toggle", True) or not self.relay.is_toggle)

    def lose_state(self, now: Now) -> None:
        if self.has_limit and not self.relay.is_toggle:
            self.relay.expect_on(seen=False)
            self.switch_off(Cause.LOST_STATE, now)
        elif self.is_on or (self.relay.is_toggle and self.state == "OFF"):
            self.timers.end_override()
            self.relay.forget(Cause.LOST_STATE, now)
            self._follow_relay(now)

    def lose_power(self, now: Now) -> None:
        """A toggle relay that lost its power too is off, and its next OFF would switch it on."""
        if self.relay.is_toggle and self.is_on:
            self.relay.forget(Cause.POWER_CUT, now)
            self._follow_relay(now)

    # The ledger

    def ledger_entry(self, *, listed: bool) -> Entry | None:
        if self.relay.may_be_on and (self.has_limit or (listed and not self.is_on)):
            return Entry(self.address, self.device.id, self.device.name)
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
