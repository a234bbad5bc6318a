"""Whether somebody is at home, and when they are expected."""

import math
from collections.abc import Iterator

from rfcontrol.core.causes import Cause
from rfcontrol.core.messages import msg
from rfcontrol.core.time import Downtime, Now
from rfcontrol.house import records
from rfcontrol.house.heating.thermostat import Thermostat, WarmBy
from rfcontrol.house.house import House
from rfcontrol.house.kinds.heater import Heater
from rfcontrol.house.records import Record
from rfcontrol.model.settings import HomeOrAway, Remote

PRESENCE = ("presence", "")

#: After a longer outage the visit may be over, and "home" would heat and disarm an empty house.
_ARRIVAL_LAPSES_AFTER = 12 * 3600.0


class Presence:
    def __init__(self, house: House) -> None:
        self._house = house
        self.state: HomeOrAway = "home"
        self.by: str | None = None
        self.changed_wall: float | None = None
        #: The wall-clock time for which the rooms are warmed, and at which it becomes "home".
        self.home_by: float | None = None
        self._changed_at = -math.inf
        self._was_set = False

    def arms(self, remote: Remote, at: float) -> bool:
        """Whether the detector raises an alarm then. An expected arrival disarms nothing early."""
        if remote.alarm_when == "away" and self.state == "away":
            return at >= self._changed_at + (remote.exit_delay or 0)
        return remote.alarm_when == "always"

    def set(self, state: HomeOrAway, by: str, now: Now) -> None:
        """Either ends an expected arrival. Saying "away" again sets the rooms back again."""
        house = self._house
        for heater, thermostat in self._thermostats():
            plan = thermostat.plan
            if plan and plan.wall == self.home_by:
                thermostat.set_plan(None)
                if state == "home":
                    thermostat.set(plan.target, "heat")
            if state == "away" and thermostat.settings.away is not None and heater.timers.asked_on:
                heater.timers.end_override()
        if state != self.state or self.home_by is not None:
            text = msg("away") if state == "away" else msg("home")
            house.effects.note("changed", "presence", by, text)
        if state != self.state:
            self.state, self.by = state, by
            self.changed_wall, self._changed_at = now.wall, now.mono
        self.home_by = None
        for _, thermostat in self._thermostats():
            thermostat.follow_presence(is_away=state == "away")
        self._changed(now)

    def expect(self, wall: float | None, by: str, now: Now) -> None:
        """Warm every room for `wall`. None drops the plan."""
        for _, thermostat in self._thermostats():
            if wall is not None or (thermostat.plan and thermostat.plan.wall == self.home_by):
                _plan(thermostat, wall)
        if wall != self.home_by:
            text = msg("an arrival is planned") if wall else msg("the arrival is called off")
            self._house.effects.note("changed", "presence", by, text)
        self.home_by = wall
        self._changed(now)

    def arrive_by(self, wall: float, now: Now) -> None:
        if self.home_by is None or wall < self.home_by:
            return
        if now.wall > self.home_by + _ARRIVAL_LAPSES_AFTER:
            self.expect(None, Cause.ARRIVAL, now)
        else:
            self.set("home", Cause.ARRIVAL, now)

    def inform_thermostats(self, now: Now) -> None:
        """After a start or a reload: some may be new, or may have lost their records."""
        is_away, effects = self.state == "away", self._house.effects
        for heater, thermostat in self._thermostats():
            if thermostat.is_away != (is_away and thermostat.settings.away is not None):
                thermostat.follow_presence(is_away=is_away)
                effects.device_changed(heater.device.id)
            if self.home_by and self.home_by > now.wall and thermostat.is_new:
                _plan(thermostat, self.home_by)
                effects.device_changed(heater.device.id)
            thermostat.is_new = False

    def record(self) -> Record:
        return {
            "state": self.state,
            "by": self.by,
            "changed_wall": self.changed_wall,
            "home_by": self.home_by,
        }

    def restore(self, record: Record, _downtime: Downtime) -> None:
        if self._was_set:  # the store was read late, and this is newer
            return
        self.state = "away" if record["state"] == "away" else "home"
        self.by = records.optional_text(record["by"])
        self.changed_wall = records.optional_number(record["changed_wall"])
        self.home_by = records.optional_number(record["home_by"])

    def _thermostats(self) -> Iterator[tuple[Heater, Thermostat]]:
        return ((heater, heater.thermostat) for heater in self._house.heaters if heater.thermostat)

    def _changed(self, now: Now) -> None:
        house, self._was_set = self._house, True
        house.effects.unsaved.add(PRESENCE)
        house.effects.remotes |= dict.fromkeys(house.alarms.detectors)
        heaters = [heater for heater, _ in self._thermostats()]
        for heater in heaters:
            house.effects.device_changed(heater.device.id)
        house.follow_up(heaters, now)


def _plan(thermostat: Thermostat, wall: float | None) -> None:
    thermostat.set_plan(None)
    if wall is not None:
        thermostat.set_plan(WarmBy(thermostat.arrival_target, wall))
