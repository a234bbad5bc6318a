"""The devices and rooms together: each event, and all that follows from it."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from random import Random

from rfcontrol.core.alerts import Condition
from rfcontrol.core.causes import Cause
from rfcontrol.core.errors import BadInput, look_up
from rfcontrol.core.time import Now
from rfcontrol.house.address import RelayAddress, share_a_signal
from rfcontrol.house.alarms import Alarms
from rfcontrol.house.appliances import Appliances
from rfcontrol.house.effects import Effects, PinWrite
from rfcontrol.house.heating.budget import Budget
from rfcontrol.house.heating.meter import Meter
from rfcontrol.house.heating.regulator import Regulator, power_state
from rfcontrol.house.heating.room import Room
from rfcontrol.house.heating.rooms import Rooms
from rfcontrol.house.kinds.base import Appliance, Command, Context
from rfcontrol.house.kinds.heater import Heater
from rfcontrol.house.kinds.switch import Switch
from rfcontrol.house.ledger import Ledger
from rfcontrol.house.lockouts import Lockouts
from rfcontrol.house.orphans import Orphan, Orphans
from rfcontrol.house.thermometer import Thermometer
from rfcontrol.model.presses import Origin
from rfcontrol.model.requests import Outcome
from rfcontrol.model.settings import Config
from rfcontrol.radios.settings import RadioSettings


class LiveHouse:
    appliances: Appliances
    rooms: Rooms

    def __init__(self, config: Config, now: Now, random: Random) -> None:
        self.effects = Effects()
        self.context = Context(config, self.effects, random, config.radios)
        self.ledger = Ledger(self.effects)
        self.orphans = Orphans(self.ledger, self.context, self._undo_shared_off)
        self.meter = Meter(config)
        self.alarms, self.lockouts = Alarms(self.effects), Lockouts()
        #: Each device and part of its record ("relay", "thermostat") that was set in this run.
        self.commanded: set[tuple[str, str]] = set()
        self._due: dict[Appliance, float] = {}
        #: Removed devices whose toggle has yet to go out, and to show whether they are left on.
        self._still_toggling: set[Switch] = set()
        self._postponed: dict[Appliance, None] | None = None
        self._created, self._awaits_store = now.mono, False
        self._configure(config, None, {}, now)

    @property
    def config(self) -> Config:
        return self.context.config

    @property
    def radios(self) -> Mapping[str, RadioSettings]:
        return self.context.radios

    @property
    def thermometers(self) -> Mapping[str, Thermometer]:
        return self.context.thermometers

    @property
    def heaters(self) -> list[Heater]:
        return [each for each in self.appliances.values() if isinstance(each, Heater)]

    # What happens

    def command(self, name: str, command: Command, now: Now) -> None:
        appliance = look_up(self.appliances, name, "device")
        if not (appliance.device.radios or appliance.device.pin):
            raise BadInput("{name} cannot be switched: no radio has a transmitter", name=name)
        command = replace(command, verb=appliance.device.read_verb(command.verb))
        appliance.check_not_held(command)
        self._budget.check_room_for(appliance, command, running=self.context.running)
        appliance.command(command, now)
        self._commanded(appliance, now)

    def correct(self, name: str, command: Command, now: Now) -> None:
        """The owner says what state it is in."""
        appliance = look_up(self.appliances, name, "device")
        appliance.correct(command, now)
        self._commanded(appliance, now)

    def hear(self, name: str, verb: str, by: str, now: Now, origin: Origin = Origin.PERSON) -> None:
        self.appliances[name].hear(verb, by, now, origin)
        self._commanded(self.appliances[name], now)

    def apply_locks(self, now: Now) -> None:
        """After any change to the alarms."""
        self.alarms.end_overdue_locks(now)
        changed = self.lockouts.apply(self.alarms.standing.values(), self.appliances, now)
        self.follow_up(changed, now)

    def settle(self, outcome: Outcome, now: Now) -> None:
        self._tell(outcome.request.owner, lambda owner: owner.settle(outcome, now), now)

    def pin_written(self, write: PinWrite, done: bool, now: Now) -> None:
        self._tell(write.owner, lambda owner: owner.pin_written(write, done, now), now)

    def radio_returned(self, radio: str, now: Now) -> None:
        for appliance in self.appliances.values():
            appliance.radio_returned(radio)
        self.orphans.send([orphan for orphan in self.orphans if orphan.failed], now)

    def check_rooms(self, rooms: Collection[Room], now: Now) -> None:
        self.follow_up([heater for room in rooms for heater in room.heaters], now)
        for room in rooms:
            if not room.heaters:
                room.check(now)

    def tick(self, now: Now) -> None:
        if now.mono >= self.alarms.next_due():
            self.apply_locks(now)
        if now.mono >= self.lockouts.off_again_at:
            self.lockouts.repeat_offs(now)
            self.alarms.save_deadlines()
        due = [appliance for appliance, at in self._due.items() if now.mono >= at]
        for appliance in due:
            appliance.expire(now)
        self.follow_up(due, now)
        for appliance in due:
            appliance.tick(now)
        self._note(due, now)
        self.orphans.send([o for o in self.orphans if now.mono >= o.due], now)

    def refresh(self, now: Now) -> None:
        """Decide and show again whatever changes with time alone."""
        self.check_rooms(self.rooms.values(), now)
        self.effects.sensors |= dict.fromkeys(self.rooms)
        self.alarms.check_silence(now)
        for key, appliance in self.appliances.items():
            if appliance.changes_with_time():
                self.effects.device_changed(key, save=False)

    def next_due(self) -> float:
        locks = (self.alarms.next_due(), self.lockouts.off_again_at)
        return min([*locks, *self._due.values(), *(o.due for o in self.orphans)])

    def alerts(self, now: Now) -> Iterator[Condition]:
        yield from self.orphans.alerts(now)
        for room in self.rooms.values():
            yield from room.alerts()
            yield from room.thermometer.alerts(now)
        for appliance in self.appliances.values():
            yield from appliance.alerts(now)

    def mark_commanded(self, name: str, part: str) -> None:
        """While the store is unread, even a command that changes nothing must outweigh it."""
        self.commanded.add((name, part))
        if self._awaits_store:
            self.effects.unsaved.add(("device", name))

    # What follows

    @contextmanager
    def together(self, now: Now) -> Iterator[None]:
        """Follow many changes up at once, and not each by itself."""
        outer, self._postponed = self._postponed, {}
        try:
            yield
        finally:
            touched, self._postponed = self._postponed, outer
            self.follow_up(touched, now)

    def follow_up(self, touched: Collection[Appliance], now: Now) -> None:
        """After any change: let rooms and heaters react, and note what falls due next."""
        if self._postponed is not None:
            self._postponed |= dict.fromkeys(touched)
            return
        if self.context.running:
            touched = self._regulator.regulate(touched, now)
        self._note(touched, now)

    def _commanded(self, appliance: Appliance, now: Now) -> None:
        self.mark_commanded(appliance.device.id, "relay")
        self.follow_up([appliance], now)

    def _note(self, appliances: Iterable[Appliance], now: Now) -> None:
        """Bring their deadlines and their entries in the ledger up to date."""
        for each in appliances:
            self.ledger.hold(each, each.ledger_entry(listed=each in self.ledger))
            self._due[each] = min(each.next_due(now), self._budget.next_due(each, now))
            if self._due[each] == math.inf:
                del self._due[each]
            self.meter.set_power(each.device.id, each.watts_drawn * self.context.running, now)
            if settings := each.device.thermostat:
                self.rooms[settings.sensor].note_heat(now)

    def _tell(self, owner: object, report: Callable[[Appliance | Orphan], None], now: Now) -> None:
        if isinstance(owner, Orphan):
            report(owner)
            self.orphans.review(owner)
        elif self.appliances.has(owner):
            before = power_state(owner)
            report(owner)
            # Most outcomes change nothing for others, and a large budget is slow to share out.
            follow = self._note if before == power_state(owner) else self.follow_up
            follow([owner], now)

    def _undo_shared_off(self, orphan: RelayAddress) -> None:
        """A relay with the same OFF code as an orphan has obeyed it too."""
        running = self.appliances.values() if self.context.running else ()
        for each in (each for each in running if isinstance(each, Switch) and each.is_on):
            if share_a_signal(each.address.off, orphan.off):
                each.relay.resume(Cause.RESEND, as_change=True)

    def _configure(
        self, config: Config, old: Appliances | None, old_rooms: Mapping[str, Room], now: Now
    ) -> None:
        self.context.config, self._due = config, {}
        self.rooms = Rooms(config, old_rooms, self.effects, now)
        self.context.thermometers = {key: room.thermometer for key, room in self.rooms.items()}
        self.appliances = Appliances(self.context, old, now)
        self.rooms.assign(self.heaters)
        self.meter.reconfigure(config, now)
        self.meter.rename(self.appliances.heirs)
        self.alarms.configure(config, self.appliances.fingerprints, now)
        self._budget = Budget(self.appliances.values(), config.max_watts)
        self._regulator = Regulator(self._budget, self.rooms, self.context)
