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
from rfcontrol.model.requests import MAX_CHANNEL_WAIT, Outcome, Priority, Result, SendRequest
from rfcontrol.model.settings import Device
from rfcontrol.radios import why_unsendable
from rfcontrol.radios.settings import RadioSettings

State = Literal["ON", "OFF", "UNKNOWN"]

#: Pauses between the urgent repeats of a heater's OFF.
URGENT_OFF_GAPS = (2.0, 4.0)
RETRY_AFTER = 30.0
OFF_OVERDUE_AFTER = 60.0

#: Early repeats after a change, so that a lost one is not left wrong until the next `resend`.
_SETTLING_GAPS = (10.0, 20.0, 40.0, 80.0)
_SOONEST_RETRY = 1.0
_GARBLED_RETRIES = 2
#: No more than the OFFs that a heater is owed, so that each radio sends one.
_MOST_RADIOS = 1 + len(URGENT_OFF_GAPS)


def opposite(state: State) -> State:
    return "UNKNOWN" if state == "UNKNOWN" else "OFF" if state == "ON" else "ON"


class Relay:
    def __init__(self, device: Device, effects: Effects, random: Random, *, urgent: bool) -> None:
        self.device = device
        #: What ON sends. A fan changes it with its speed.
        self.code_on = device.code_on
        #: A heater's: its OFF goes out several times, and before anything else.
        self.urgent = urgent
        self._effects = effects
        self._random = random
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
        self.repeat_at: float | None = None
        #: When each state last went out.
        self.sent_at = {"ON": -math.inf, "OFF": -math.inf}
        #: An ON was sent or heard. Without that, OFFs are owed only because nothing is known.
        self._seen_on = False
        self._ons_under_way: set[SendRequest] = set()
        self._gaps: list[float] = []
        self._latest: SendRequest | None = None
        self._toggles: set[SendRequest] = set()
        self._garbled = 0
        #: Once it has been doubted: the radios that its OFFs take turns on.
        self._spread: tuple[str, ...] = ()
        self._turn = 0

    @property
    def is_toggle(self) -> bool:
        return self.device.code_toggle is not None

    @property
    def is_doubted(self) -> bool:
        """Its OFFs take turns on several radios."""
        return bool(self._spread)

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

    def reconfigure(self, device: Device, *, urgent: bool, same_relay: bool) -> None:
        """What was waiting went by the old name or codes; `resume` sends it anew."""
        if not same_relay or device.radios != self.device.radios:
            self._spread = ()
        if not same_relay or (device.id != self.device.id and not self.is_toggle):
            unsent = self.unsent and not self.is_toggle
            self.take_back()
            self.unsent = unsent
        self.device, self.code_on, self.urgent = device, device.code_on, urgent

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
            # The relay may have missed what we heard, but the fob has just had its go.
            if self._gaps:
                self._gaps.insert(0, _SETTLING_GAPS[0])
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
        self._effects.requests.append((self.device.id, None))
        self._latest, self.unsent, self.repeat_at = None, False, None
        self.unreachable = False
        self._toggles.clear()

    def resume(self, by: str, *, as_change: bool = False) -> None:
        """Say the wanted state again. `as_change` is for a relay that has probably left it."""
        if self.state != "UNKNOWN" and not self.is_toggle:
            self.unsent |= as_change
            self._plan_repeats(settle=False)
            self._send(by)

    def spread_over(self, radios: Mapping[str, RadioSettings]) -> None:
        """From now on the radios take turns, as the relay may not hear the first.

        A radio that is not the device's own may be out of range. It sends no ON, and none of the
        OFFs that are owed: only their later repeats.
        """
        own, off = self.device.radios, self.device.code_off
        able = [name for name, radio in radios.items() if off and not why_unsendable(radio, off)]
        spread = tuple(dict.fromkeys([*own, *able]))[:_MOST_RADIOS]
        if len(spread) > 1 and spread != self._spread:
            self._spread, self._turn = spread, 0
            self._effects.unsaved.add(("device", self.device.id))

    def tick(self, now: Now) -> None:
        if self.repeat_at is not None and now.mono >= self.repeat_at:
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
            self._gaps.insert(0, self._gap_until_repeat(now))
            self._send(Cause.ECHO_CHECK, like=request)
            self._garbled = retries
        elif result in (Result.FAILED, Result.UNCERTAIN):
            self._failed(now, unreachable=result is Result.FAILED)

    def pin_written(self, write: PinWrite, done: bool, now: Now) -> None:
        if write.on != (self.state == "ON"):
            return
        if done:
            self._sent(now)
        else:
            self._failed(now, unreachable=True)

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
        return {
            "toggle": self.is_toggle,
            "may_be_on": self.was_on or (self.state == "ON" and not self.unreachable),
            "state": "UNKNOWN" if cut_short else self.state,
            "by": Cause.FAILED_SEND if cut_short else self.by,
            "changed_wall": self.changed_wall,
            "changed_at": records.storable(self.changed_at),
            **({"spread": list(self._spread)} if self._spread else {}),
            **(
                {"undelivered": True} if self.is_undelivered or self._was_stored_undelivered else {}
            ),
        }

    def restore(self, record: Record, downtime: Downtime) -> None:
        if record["state"] not in ("ON", "OFF", "UNKNOWN"):
            raise ValueError(f"unknown state {record['state']!r}")
        self.by = record["by"] and records.text(record["by"])
        self.changed_wall = records.optional_number(record["changed_wall"])
        if record["changed_at"] is not None:
            self.changed_at = downtime.earliest(records.number(record["changed_at"]))
        self.state = record["state"]
        self._spread = tuple(map(records.text, record.get("spread", ())))
        self._was_stored_undelivered = record.get("undelivered") is True
        # Release 0.1 had no ledger to say that an OFF was still owed.
        in_doubt = self.state == "ON" or "relay" not in record
        if in_doubt and record.get("may_be_on", self.state == "ON"):
            self.expect_on()

    @property
    def _offs_needed(self) -> int:
        by_air = self.urgent and not self.device.pin
        return 1 + len(URGENT_OFF_GAPS) if by_air else int(not self.is_toggle)

    def _set(self, state: State, by: str, now: Now) -> None:
        # Our own ON counts only once it is sent, or a flood could drain the safety reserve.
        heard_on = state == "ON" and not self.unsent
        if heard_on or self.state == "UNKNOWN":
            self.expect_on(seen=heard_on)
        if state == self.state != "UNKNOWN":
            return
        self.state, self.by, self._was_stored_undelivered = state, by, False
        self.changed_at, self.changed_wall = now.mono, now.wall
        self._effects.device_changed(self.device.id)
        self._effects.note("changed", self.device.id, by, state)

    def _plan_repeats(self, *, settle: bool) -> None:
        resend = self.device.resend
        urgent = self.state == "OFF" and self._offs_needed > 1
        self._gaps = list(URGENT_OFF_GAPS if urgent else ())
        if not self.device.pin and (resend or (settle and self.state == "OFF")):
            self._gaps += [gap for gap in _SETTLING_GAPS if gap < (resend or math.inf)]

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
        self.repeat_at, self._garbled = None, 0
        transmission = device.code_toggle or (self.code_on if on else device.code_off)
        if transmission is None:
            assert device.pin
            if on:
                self.expect_on()  # a board that is away is told when it returns
            self._effects.writes.append(PinWrite(device.pin, on, self))
            return
        self._latest = SendRequest(
            transmission=transmission,
            radios=self._next_radios(),
            by=by,
            device=device.id,
            what="TOGGLE" if self.is_toggle else self.state,
            priority=like.priority if like else self._priority(),
            is_repeat=like.is_repeat if like else not self.unsent,
            max_channel_wait=max_channel_wait,
            owner=self,
        )
        if self.is_toggle:
            self._toggles.add(self._latest)
        elif on:
            self._ons_under_way.add(self._latest)
        self._effects.send(self._latest)

    def _next_radios(self) -> tuple[str, ...]:
        own = self.device.radios
        extra = self.state == "OFF" and not self.offs_owed
        turns = [name for name in self._spread if extra or name in own]
        if not turns:
            return own
        self._turn += 1
        return tuple(dict.fromkeys([turns[self._turn % len(turns)], *own]))

    def _sent(self, now: Now) -> None:
        if self.state == "OFF":
            self.offs_owed = max(0, self.offs_owed - 1)
        self.unsent = self.unreachable = self._was_stored_undelivered = False
        self.sent_at[self.state] = now.mono
        if not self.device.pin:
            self._schedule_repeat(now)

    def _failed(self, now: Now, *, unreachable: bool) -> None:
        self.unreachable = unreachable
        wait = min(RETRY_AFTER, self.device.resend or math.inf)
        self.repeat_at = now.mono + max(_SOONEST_RETRY, wait)

    def _schedule_repeat(self, now: Now) -> None:
        gap = self._gaps.pop(0) if self._gaps else math.inf
        if gap == math.inf and self.state == "OFF" and self.was_on:
            gap = URGENT_OFF_GAPS[-1]
        elif gap == math.inf and self.device.resend:
            # Early rather than late, as a relay may drop out when its time is up.
            gap = self.device.resend * self._random.uniform(0.8, 1.0)
        self.repeat_at = None if gap == math.inf else now.mono + gap

    def _gap_until_repeat(self, now: Now) -> float:
        return math.inf if self.repeat_at is None else max(0.0, self.repeat_at - now.mono)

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
