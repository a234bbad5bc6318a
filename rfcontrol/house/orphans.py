"""Relays that may be on, and that no device owns any more: each is switched off."""

import math
from collections.abc import Callable, Iterable, Iterator

from rfcontrol.core.alerts import OFF_NOT_SENT, Condition
from rfcontrol.core.causes import Cause
from rfcontrol.core.messages import msg
from rfcontrol.core.time import Now
from rfcontrol.house.address import RelayAddress
from rfcontrol.house.effects import PinWrite
from rfcontrol.house.kinds.base import Context
from rfcontrol.house.ledger import Entry, Ledger
from rfcontrol.house.relay import OFF_OVERDUE_AFTER
from rfcontrol.house.repeats import RETRY_AFTER, URGENT_OFF_GAPS, URGENT_OFFS
from rfcontrol.model.requests import MAX_CHANNEL_WAIT, Outcome, Priority, Result, SendRequest
from rfcontrol.radios import why_unsendable


class Orphan:
    """Switches off a relay that no device owns."""

    def __init__(self, entry: Entry, context: Context, now: Now) -> None:
        self.entry = entry
        self._context, self._effects = context, context.effects
        self.since = self.due = now.mono
        self.failed = False
        once = entry.address.is_toggle or entry.address.output
        self._rounds_left = 1 if once else URGENT_OFFS
        self._under_way: set[SendRequest] = set()
        self._round_sent = False

    @property
    def is_done(self) -> bool:
        return self._rounds_left <= 0

    @property
    def stored_entry(self) -> Entry | None:
        """After a crash nobody could know whether a toggle went out, so it is struck off first."""
        return None if self.entry.address.is_toggle and self._under_way else self.entry

    def send(self, now: Now, max_channel_wait: float) -> None:
        address, radios = self.entry.address, self._context.radios
        if self._under_way:
            return
        self.due = math.inf
        if address.output:
            pin = address.pin(radios)
            if pin and address.output.pin in (o.pin for o in radios[pin.radio].outputs):
                self._effects.writes.append(PinWrite(pin, False, self))
            else:
                # Its pin has another job now, or its board is left to its own failsafe.
                self._end_round(True, now)
            return
        assert address.off
        self._round_sent = False
        for number, route in enumerate(self._routes()):
            request = SendRequest(
                transmission=address.off,
                radios=route,
                by=Cause.REMOVAL,
                device=f"{address.fingerprint} {number}",
                subject=self.entry.id,
                what="TOGGLE" if address.is_toggle else "OFF",
                priority=Priority.SAFETY,
                max_channel_wait=max_channel_wait,
                owner=self,
            )
            self._under_way.add(request)
            self._effects.send(request)
        if not self._under_way:
            self._end_round(False, now)

    def settle(self, outcome: Outcome, now: Now) -> None:
        if outcome.request not in self._under_way:
            return
        self._under_way.remove(outcome.request)
        self._round_sent |= outcome.result is Result.SENT
        if outcome.result is Result.UNCERTAIN and self.entry.address.is_toggle:
            text = msg("it may still be on, and a second toggle might switch it on: check it")
            self._effects.note("failed", self.entry.id, Cause.REMOVAL, text)
            self._round_sent = True
        if not self._under_way:
            self._end_round(self._round_sent, now)

    def pin_written(self, write: PinWrite, done: bool, now: Now) -> None:
        self._end_round(done, now)

    def take_back(self) -> None:
        for request in self._under_way:
            self._effects.withdraw(request.device or "")
        self._under_way = set()

    def _routes(self) -> list[tuple[str, ...]]:
        """Its own radios, then the others. Where its own are gone, each of the others has a go."""
        address, radios = self.entry.address, self._context.radios
        assert address.off
        able = [name for name, radio in radios.items() if not why_unsendable(radio, address.off)]
        own = [name for name in address.radios if name in able]
        firsts = own[:1] or (able[:1] if address.is_toggle else able)
        return [tuple(dict.fromkeys((first, *own, *able))) for first in firsts]

    def _end_round(self, sent: bool, now: Now) -> None:
        self.failed, self._rounds_left = not sent, self._rounds_left - sent
        gap = URGENT_OFF_GAPS[-self._rounds_left] if sent else RETRY_AFTER
        self.due = now.mono + gap


class Orphans:
    def __init__(
        self, ledger: Ledger, context: Context, on_off: Callable[[RelayAddress], None]
    ) -> None:
        """`on_off` is told when a relay's last OFF has gone."""
        self._ledger, self._context, self._on_off = ledger, context, on_off
        self._orphans: list[Orphan] = []

    def __iter__(self) -> Iterator[Orphan]:
        return iter(list(self._orphans))

    def __len__(self) -> int:
        return len(self._orphans)

    def add(self, entry: Entry, now: Now) -> None:
        radios = self._context.radios
        if not any(entry.address.is_same_relay(each.entry.address, radios) for each in self):
            self._orphans.append(orphan := Orphan(entry, self._context, now))
            self._ledger.hold(orphan, entry)

    def remove(self, entry: Entry) -> None:
        for orphan in (each for each in self if each.entry == entry):
            orphan.take_back()
            self._orphans.remove(orphan)
            self._ledger.hold(orphan, None)

    def send(self, orphans: Iterable[Orphan], now: Now, wait: float = MAX_CHANNEL_WAIT) -> None:
        for orphan in orphans:
            orphan.send(now, wait)
            self.review(orphan)

    def review(self, orphan: Orphan) -> None:
        """After it has sent, or been told an outcome."""
        if orphan in self._orphans:
            self._ledger.hold(orphan, orphan.stored_entry)
            if orphan.is_done:
                self.remove(orphan.entry)
                self._on_off(orphan.entry.address)

    def alerts(self, now: Now) -> Iterator[Condition]:
        for orphan in self:
            if orphan.failed or now.mono >= orphan.since + OFF_OVERDUE_AFTER:
                yield OFF_NOT_SENT(orphan.entry.id, name=orphan.entry.name)
