"""One relay, which never answers: what it is wanted to be, and what is sent to keep it so.

- Separate ON and OFF codes are sent whenever asked for, and repeated as `resend` says.
- A toggle code is sent once, only to change the state, and never again.
- A fob overrules whatever was waiting to be sent.
"""

import math
from collections.abc import Mapping
from random import Random
from typing import Literal

from rfcontrol.core.causes import Cause
from rfcontrol.core.time import Downtime, Now
from rfcontrol.house import records
from rfcontrol.house.effects import Effects, PinWrite
from rfcontrol.house.records import Record
from rfcontrol.house.repeats import URGENT_OFFS, RadioTurns, Repeats
from rfcontrol.model.requests import MAX_CHANNEL_WAIT, Outcome, Priority, Result, SendRequest
from rfcontrol.model.settings import Device
from rfcontrol.radios.settings import RadioSettings

State = Literal["ON", "OFF", "UNKNOWN"]

OFF_OVERDUE_AFTER = 60.0
_GARBLED_RETRIES = 2


def opposite(state: State) -> State:
    return "UNKNOWN" if state == "UNKNOWN" else "OFF" if state == "ON" else "ON"


class Relay:
    def __init__(self, device: Device, effects: Effects, random: Random, owner: object) -> None:
        self.device = device
        #: What ON sends. A fan changes it with its speed.
        self.code_on = device.code_on
        #: A heater's: its OFF goes out several times, and before anything else.
        self.urgent = device.CRITICAL
        self._effects, self._owner = effects, owner
        self.state: State = "UNKNOWN"
        self.by: str | None = None
        self.changed_wall: float | None = None
        self.changed_at = -math.inf
        #: OFFs still to go out before the load counts as gone.
        self.offs_owed = 0
        #: The latest change is not yet on the air.
        self.unsent = False
        #: No radio could send the latest request.
        self.unreachable = False
        self._was_stored_undelivered = False
        #: When each state last went out.
        self.sent_at = {"ON": -math.inf, "OFF": -math.inf}
        #: An ON was sent or heard. Without that, OFFs are owed only because nothing is known.
        self._seen_on = False
        self._ons_under_way: set[SendRequest] = set()
        self._latest: SendRequest | None = None
        self._toggles: set[SendRequest] = set()
        self._garbled = 0
        self.repeats, self._turns = Repeats(random), RadioTurns()

    @property
    def is_toggle(self) -> bool:
        return self.device.code_toggle is not None

    @property
    def is_doubted(self) -> bool:
        """Its OFFs take turns on several radios."""
        return bool(self._turns.radios)

    @property
    def has_sent(self) -> bool:
        """Something was to be sent in this run."""
        return self._latest is not None

    @property
    def is_waiting(self) -> bool:
        """A change, or a repeat of its ON, is still to go out."""
        return self.unsent or bool(self._ons_under_way)

    @property
    def is_undelivered(self) -> bool:
        """No radio has sent its present state, in this run or the last, and none can now."""
        return self.unreachable and (self.unsent or self._was_stored_undelivered)

    @property
    def was_on(self) -> bool:
        """It has been on, and not all of its OFFs have gone out since."""
        return self._seen_on and self.offs_owed > 0

    @property
    def may_be_on(self) -> bool:
        if self.is_toggle:
            return self.state == "ON" and not self.unsent
        return self.state == "ON" or self.was_on or bool(self._ons_under_way)

    @property
    def may_draw_power(self) -> bool:
        """One that was never seen on and is out of reach keeps no power from the others."""
        return self.may_be_on or self.state == "ON" or (self.offs_owed > 0 and not self.unreachable)

    def reconfigure(self, device: Device, *, same_relay: bool) -> None:
        """What was waiting went by the old name or codes; `resume` sends it anew."""
        if not same_relay or device.radios != self.device.radios:
            self._turns = RadioTurns()
        if not same_relay or (device.id != self.device.id and not self.is_toggle):
            unsent = self.unsent and not self.is_toggle
            self.take_back()
            self.unsent = unsent
        self.device, self.code_on, self.urgent = device, device.code_on, device.CRITICAL

    def switch(
        self,
        state: State,
        by: str,
        now: Now,
        *,
        unattended: bool = True,
        max_channel_wait: float = MAX_CHANNEL_WAIT,
    ) -> None:
        """Want `state`, and send for it. `unattended` says that nobody is there to try again."""
        if self.is_toggle:
            if state != self.state or state == "UNKNOWN":
                self.unsent = True
                self._set(state, by, now)
                self._send(by, max_channel_wait)
            return
        self.unsent, self.unreachable = True, False
        self._set(state, by, now)
        self._plan_repeats(settle=unattended)
        self._send(by, max_channel_wait)

    def observe(self, state: State, by: str, now: Now) -> None:
        """Learn that something else has put the relay in `state`."""
        if self.device.pin:
            self.switch(state, by, now, unattended=False)
        elif self.is_toggle:
            self._set(state, by, now)
        elif state != self.state:
            self.take_back()
            self._set(state, by, now)
            self._plan_repeats(settle=False)
            if self.repeats.gaps:
                self.repeats.wait_for_fob()
            else:
                self.offs_owed, self._seen_on = int(state == "ON"), state == "ON"
            self._schedule_repeat(now)
        elif state == "ON":
            self.expect_on()

    def forget(self, by: str, now: Now) -> None:
        """Its state is no longer known, so there is nothing to keep it in."""
        self.take_back()
        self._set("UNKNOWN", by, now)
        self.offs_owed = 0

    def take_back(self) -> None:
        """Send nothing more, not even what is waiting."""
        self._effects.withdraw(self.device.id)
        self._latest, self.repeats.due = None, math.inf
        self.unsent = self.unreachable = False
        self._toggles.clear()

    def resume(self, by: str, *, as_change: bool = False) -> None:
        """Say the wanted state again. `as_change` is for a relay that has probably left it."""
        if self.state != "UNKNOWN" and not self.is_toggle:
            self.unsent |= as_change
            self._plan_repeats(settle=False)
            self._send(by)

    def spread_over(self, radios: Mapping[str, RadioSettings]) -> None:
        if self._turns.spread(self.device, radios):
            self._effects.unsaved.add(("device", self.device.id))

    def tick(self, now: Now) -> None:
        if now.mono >= self.repeats.due:
            self._send(Cause.RESEND)

    def settle(self, outcome: Outcome, now: Now) -> None:
        request, result = outcome.request, outcome.result
        self._ons_under_way.discard(request)
        if request.what == "ON" and result in (Result.SENT, Result.UNCERTAIN):
            self.expect_on()
        if request.what == "TOGGLE":
            self._settle_toggle(request, result, now)
        elif request is not self._latest:
            if result is Result.SENT and self._latest is None and request.what != self.state:
                # It was taken back too late, and has gone out over the fob's press.
                self.resume(Cause.RESEND, as_change=True)
        elif result is Result.SENT:
            self._sent(now)
        elif result is Result.GARBLED and self._garbled < _GARBLED_RETRIES:
            retries = self._garbled + 1
            self.repeats.put_back(now)
            self._send(Cause.ECHO_CHECK, like=request)
            self._garbled = retries
        elif result in (Result.FAILED, Result.UNCERTAIN):
            self.unreachable = result is Result.FAILED
            self.repeats.retry(self.device.resend, now)

    def pin_written(self, write: PinWrite, done: bool, now: Now) -> None:
        if write.on != (self.state == "ON"):
            return
        if done:
            self._sent(now)
        else:
            self.unreachable = True
            self.repeats.retry(self.device.resend, now)

    def expect_on(self, *, seen: bool = True) -> None:
        """The relay may be on, whatever is wanted."""
        self.offs_owed, self._seen_on = self._offs_needed, seen or self.was_on

    def stop(self, now: Now, max_channel_wait: float) -> None:
        """One OFF. A relay that nothing is known of is owed no more than that."""
        unknown = self.state == "UNKNOWN" and not self.was_on
        self.switch("OFF", Cause.STOP, now, max_channel_wait=max_channel_wait)
        if unknown:
            self.offs_owed = 1

    def record(self) -> Record:
        # Nobody can know whether a toggle that was about to go out did.
        cut_short = self.is_toggle and self.unsent
        undelivered = self.is_undelivered or self._was_stored_undelivered
        return {
            "toggle": self.is_toggle,
            "may_be_on": self.was_on or (self.state == "ON" and not self.unreachable),
            "state": "UNKNOWN" if cut_short else self.state,
            "by": Cause.FAILED_SEND if cut_short else self.by,
            "changed_wall": self.changed_wall,
            "changed_at": records.storable(self.changed_at),
            **({"spread": list(self._turns.radios)} if self.is_doubted else {}),
            **({"undelivered": True} if undelivered else {}),
        }

    def restore(self, record: Record, downtime: Downtime) -> None:
        if record["state"] not in ("ON", "OFF", "UNKNOWN"):
            raise ValueError(f"unknown state {record['state']!r}")
        self.by = records.optional_text(record["by"])
        self.changed_wall = records.optional_number(record["changed_wall"])
        if record["changed_at"] is not None:
            self.changed_at = downtime.earliest(records.number(record["changed_at"]))
        self.state = record["state"]
        self._turns = RadioTurns(tuple(map(records.text, record.get("spread", ()))))
        self._was_stored_undelivered = record.get("undelivered") is True
        # Release 0.1 had no ledger to say that an OFF was still owed.
        in_doubt = self.state == "ON" or "relay" not in record
        if in_doubt and record.get("may_be_on", self.state == "ON"):
            self.expect_on()

    @property
    def _offs_needed(self) -> int:
        by_air = self.urgent and not self.device.pin
        return URGENT_OFFS if by_air else int(not self.is_toggle)

    def _set(self, state: State, by: str, now: Now) -> None:
        # Our own ON counts only once it is sent, or a flood could drain the safety reserve.
        heard_on = state == "ON" and not self.unsent
        if heard_on or self.state == "UNKNOWN":
            self.expect_on(seen=heard_on)
        if state == self.state != "UNKNOWN":
            return
        self.state, self.by, self._was_stored_undelivered = state, by, False
        self.changed_at, self.changed_wall = now.mono, now.wall
        self._effects.note_change(self.device.id, by, state)

    def _plan_repeats(self, *, settle: bool) -> None:
        is_off = self.state == "OFF"
        if self.device.pin:
            self.repeats.gaps = []
        else:
            urgent = is_off and self._offs_needed > 1
            self.repeats.plan(self.device.resend, urgent=urgent, settle=settle and is_off)

    def _priority(self) -> Priority:
        if self.urgent and self.state == "OFF" and self.offs_owed:
            return Priority.SAFETY
        if self.urgent:
            return Priority.HEATER
        return Priority.COMMAND if self.unsent else Priority.RESEND

    def _send(
        self, by: str, max_channel_wait: float = MAX_CHANNEL_WAIT, like: SendRequest | None = None
    ) -> None:
        device, on = self.device, self.state == "ON"
        self.repeats.due, self._garbled = math.inf, 0
        transmission = device.code_toggle or (self.code_on if on else device.code_off)
        if transmission is None:
            assert device.pin
            if on:
                self.expect_on()  # a board that is away is told when it returns
            self._effects.writes.append(PinWrite(device.pin, on, self._owner))
            return
        is_spare_off = self.state == "OFF" and not self.offs_owed
        self._latest = SendRequest(
            transmission=transmission,
            radios=self._turns.next(device.radios, is_spare_off=is_spare_off),
            by=by,
            device=device.id,
            what="TOGGLE" if self.is_toggle else self.state,
            priority=like.priority if like else self._priority(),
            is_repeat=like.is_repeat if like else not self.unsent,
            max_channel_wait=max_channel_wait,
            owner=self._owner,
        )
        if self.is_toggle:
            self._toggles.add(self._latest)
        elif on:
            self._ons_under_way.add(self._latest)
        self._effects.send(self._latest)

    def _sent(self, now: Now) -> None:
        if self.state == "OFF":
            self.offs_owed = max(0, self.offs_owed - 1)
        self.unsent = self.unreachable = self._was_stored_undelivered = False
        self.sent_at[self.state] = now.mono
        if not self.device.pin:
            self._schedule_repeat(now)

    def _schedule_repeat(self, now: Now) -> None:
        owes_off = self.state == "OFF" and self.was_on
        self.repeats.schedule(self.device.resend, now, owes_off=owes_off)

    def _settle_toggle(self, request: SendRequest, result: Result, now: Now) -> None:
        if request not in self._toggles:
            if self.is_toggle and result in (Result.SENT, Result.UNCERTAIN):  # taken back too late
                self._set("UNKNOWN", Cause.OVERTAKEN_SEND, now)
            return
        self._toggles.remove(request)
        self.unsent = bool(self._toggles)
        self._effects.unsaved.add(("device", self.device.id))
        if result is Result.FAILED:
            self._set(opposite(self.state), Cause.FAILED_SEND, now)
        elif result is Result.UNCERTAIN:
            self._set("UNKNOWN", Cause.FAILED_SEND, now)
