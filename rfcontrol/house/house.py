"""The house through starts, edits and stops, in which no relay that may be on is forgotten."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping

from rfcontrol.core.causes import Cause
from rfcontrol.core.time import Now
from rfcontrol.house.kinds.switch import Switch
from rfcontrol.house.ledger import Entry
from rfcontrol.house.live import LiveHouse
from rfcontrol.model.requests import Outcome
from rfcontrol.model.settings import Config
from rfcontrol.radios.settings import RadioSettings

_STOP_CHANNEL_WAIT = 0.5


class House(LiveHouse):
    def start(self, now: Now, catch_up: Callable[[Now], None]) -> None:
        """End what is overdue, let schedules catch up, then say every wanted state."""
        self.context.running = True
        with self.together(now):
            self.apply_locks(now)
            for appliance in self.lockouts.locked:
                appliance.switch_off(Cause.ALARM, now)
            for appliance in self.appliances.values():
                appliance.adopt_rules(now)
            catch_up(now)
        self._resume(Cause.START, now)

    def use_radios(self, radios: Mapping[str, RadioSettings]) -> None:
        self.context.radios = radios
        self.effects.unsaved.add(("ledger", ""))  # its plan for a stop names them

    def wait_for_store(self, until: float | None) -> None:
        """Its records could not be read yet; None says that they have been."""
        self._awaits_store = until is not None
        self.context.frost_only_until = -math.inf if until is None else until

    def resume_alerts(self, keys: Collection[str]) -> None:
        for room in self.rooms.values():
            room.resume_alerts(keys)
        for detector in self.alarms.detectors.values():
            detector.resume_alerts(keys)

    def lose_states(self, keys: Iterable[str], now: Now) -> None:
        """Their records are lost, or may be older than an OFF."""
        lost = [self.appliances[key] for key in sorted(keys)]
        for appliance in lost:
            appliance.lose_state(now)
        self._note(lost, now)

    def lose_power(self, now: Now) -> None:
        for appliance in self.appliances.values():
            appliance.lose_power(now)

    def save_deadlines(self) -> None:
        for key, appliance in self.appliances.items():
            if appliance.is_on or appliance.changes_with_time():
                self.effects.device_changed(key)

    def reconfigure(self, config: Config, now: Now) -> None:
        old = {key: (each, each.address) for key, each in self.appliances.items()}
        entries = (each.ledger_entry(listed=True) for each in self.appliances.values())
        leaving = [*filter(None, entries), *(o.entry for o in self.orphans if o.stored_entry)]
        for appliance in self.appliances.values():
            self.ledger.release(appliance)
        self._configure(config, self.appliances, self.rooms, now)
        self.effects.unsaved |= {("device", key) for key in old.keys() - self.appliances.keys()}
        for removed, _ in (old[key] for key in old.keys() - self.appliances.heirs.keys()):
            if isinstance(removed, Switch) and removed.relay.is_toggle and removed.relay.unsent:
                self._still_toggling.add(removed)
        self.lockouts.apply(self.alarms.standing.values(), self.appliances, now)
        self.find_owners(leaving, now, self.appliances.heirs)
        for key, appliance in self.appliances.items():
            appliance.adopt_rules(now)
            self.effects.device_changed(key, save=old.get(key) != (appliance, appliance.address))
        self._resume(Cause.RELOAD, now)

    def settle(self, outcome: Outcome, now: Now) -> None:
        super().settle(outcome, now)
        if isinstance(removed := outcome.request.owner, Switch) and removed in self._still_toggling:
            removed.settle(outcome, now)
            if not removed.relay.unsent:
                self._still_toggling.remove(removed)
                self.find_owners(filter(None, [removed.ledger_entry(listed=False)]), now)

    def find_owners(
        self, entries: Iterable[Entry], now: Now, heirs: Mapping[str, str] | None = None
    ) -> None:
        """Hand each relay that may be on to its device, or else have it switched off.

        After an edit, `heirs` maps old ids to those of the devices that have taken their states.
        """
        for entry in entries:
            owners = self.appliances.owners_of(entry.address, self.radios)
            heir = self.appliances.get((heirs or {}).get(entry.id, ""))
            if entry.address.is_toggle and heir and heir.is_on:
                owners = [heir]  # new codes for a toggle relay mean a new mode, not a new relay
            if not owners:
                self.orphans.add(entry, now)
                continue
            self.orphans.remove(entry)
            if not any(owner.is_on for owner in owners):
                self.ledger.hold(owners[0], entry)
                owners[0].expect_on(now)
            self._note(owners, now)

    def end_trial(self, holder: object, now: Now, *, is_off: bool) -> None:
        """Release what a test or a bare code has held in the ledger."""
        if (entry := self.ledger.release(holder)) and not is_off:
            self.find_owners([entry], now)

    def halt(self) -> None:
        """From now on no thermostat or timer switches anything."""
        self.context.running = False

    def stop(self, now: Now) -> None:
        """Order one round of OFFs for what must not stay on unwatched."""
        unsafe = [each for each in self.appliances.values() if each.is_unsafe_to_leave]
        for appliance in unsafe:
            appliance.stop(now, _STOP_CHANNEL_WAIT)
        self._note(unsafe, now)
        self.orphans.send(self.orphans, now, _STOP_CHANNEL_WAIT)

    @property
    def is_safe_to_leave(self) -> bool:
        unsafe = any(each.is_unsafe_to_leave for each in self.appliances.values())
        return not (unsafe or self.orphans)

    @property
    def owes_offs(self) -> bool:
        """The ledger lists a relay that a stop would switch off."""
        return any(not self.appliances.has(each) or each.is_unsafe_to_leave for each in self.ledger)

    def repeat_offs(self, now: Now) -> None:
        """One round for the OFFs that a one-off command has left owing."""
        for heater in self.heaters:
            if heater.state == "OFF" and heater.relay.offs_owed and heater.relay.has_sent:
                heater.relay.resume(Cause.RESEND)
        self.orphans.send([o for o in self.orphans if o.since > self._created], now)

    def _resume(self, by: str, now: Now) -> None:
        if self.context.running:
            self.orphans.send(self.orphans, now)
        self.check_rooms([room for room in self.rooms.values() if not room.heaters], now)
        self.follow_up(self.appliances.values(), now)
        sending = {key for key, request in self.effects.requests if request}
        # Heaters first, and OFFs before ONs.
        order = sorted(self.appliances.values(), key=lambda a: (not a.device.CRITICAL, a.is_on))
        for each in order:
            if each.device.id not in sending and self.context.running:
                each.resume(by)
