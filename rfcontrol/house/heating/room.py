"""A room. Its limits are the last line of defence, and trust nothing but its thermometer."""

import math
from collections.abc import Callable, Collection, Iterator

from rfcontrol.core.alerts import NOT_WARMING, STUCK_ON, TOO_COLD, TOO_HOT, Condition
from rfcontrol.core.causes import Cause
from rfcontrol.core.messages import msg
from rfcontrol.core.time import Now
from rfcontrol.house.heating.tracker import Tracker
from rfcontrol.house.kinds.heater import Heater
from rfcontrol.house.thermometer import Thermometer

_UNDER_FROST = 2.0
#: Too hot is this far over the target, and hotter than people like.
_OVER_TARGET, _HOT = 5.0, 26.0
#: Or it is this far over a low target, having risen as much within about a day with no heating.
_UNHEATED_RISE = 8.0
_FORGET_DEGREES_PER_SECOND = _UNHEATED_RISE / 86400
#: How far back inside its limit a room must come.
_HYSTERESIS = 1.0
_OFF_AGAIN_EVERY = 300.0


class Room:
    """A thermometer, and the heaters whose thermostats use it."""

    def __init__(self, thermometer: Thermometer) -> None:
        self.thermometer = thermometer
        self.heaters: list[Heater] = []
        #: Of the room's heating power; equal ones unless every heater has its watts.
        self.shares: dict[Heater, float] = {}
        self.tracker = Tracker()
        self._too_cold = self._too_hot = False
        self._checked_at = self._off_again_at = -math.inf

    @property
    def fingerprint(self) -> str | None:
        """Of its heaters' relays, by which its model is found when ids have changed."""
        return " ".join(sorted(heater.address.fingerprint for heater in self.heaters)) or None

    def adopt_heaters(self, same_heaters: "Room | None", rooms: Collection[str]) -> None:
        """After an edit. A room whose thermometer has a new id keeps what was learned."""
        if same_heaters and same_heaters.thermometer.sensor.id not in rooms:
            self.tracker = same_heaters.tracker
        known = all(heater.device.watts for heater in self.heaters)
        power = {heater: heater.device.watts if known else 1.0 for heater in self.heaters}
        self.shares = {heater: watts / sum(power.values()) for heater, watts in power.items()}
        if self.heaters:
            self.tracker.expect_heaters([heater.device.watts for heater in self.heaters])
        for heater in self.heaters:
            assert heater.thermostat
            heater.thermostat.tracker = self.tracker
            heater.thermostat.advice.expire()

    def note_heat(self, now: Now) -> None:
        """After any change to a heater's relay."""
        heat = 0.0
        for heater, share in self.shares.items():
            relay = heater.relay
            if relay.state == "UNKNOWN" or relay.unsent or relay.unreachable:
                self.tracker.set_heat(None, now.mono)
                return
            heat += share * (relay.state == "ON")
        self.tracker.set_heat(heat, now.mono)

    def learn(self, outside: float | None, is_daylight: Callable[[], bool], now: Now) -> None:
        """After a reading."""
        if self.heaters and (air := self.thermometer.temperature) is not None:
            self.tracker.smallest_heater = min(self.shares.values())
            failing = any(heater.gives_no_heat for heater in self.heaters)
            if self.tracker.read(air, outside, now.mono, is_daylight, is_failing=failing):
                for heater in self.heaters:
                    heater.doubt_relay()

    @property
    def lowest(self) -> float:
        if (limit := self.thermometer.sensor.min) is not None:
            return limit
        floors = (h.thermostat.settings.frost for h in self.heaters if h.thermostat)
        return max((f for f in floors if f is not None), default=-math.inf) - _UNDER_FROST

    @property
    def highest(self) -> float:
        if (limit := self.thermometer.sensor.max) is not None:
            return limit
        targets = (h.thermostat.highest_target for h in self.heaters if h.thermostat)
        target = max(targets, default=math.inf)
        coolest = self.thermometer.coolest
        after_rise = math.inf if coolest is None else max(target, coolest) + _UNHEATED_RISE
        return round(min(max(target + _OVER_TARGET, _HOT), after_rise), 1)

    def check(self, now: Now) -> None:
        thermometer = self.thermometer
        temperature = thermometer.fresh(thermometer.timeout, now)
        if temperature is not None:
            self._follow_coolest(temperature, now)
            self._too_cold = temperature < self.lowest + _HYSTERESIS * self._too_cold
            self._too_hot = temperature > self.highest - _HYSTERESIS * self._too_hot
        elif thermometer.is_silent(now):
            self._too_hot = False  # or a dead sensor would keep the room unheated for good
        self._keep_heaters_off(self._too_hot, now)

    def alerts(self) -> Iterator[Condition]:
        sensor, temperature = self.thermometer.sensor, self.thermometer.temperature
        if temperature is None:
            return
        if self._too_cold and math.isfinite(limit := self.lowest):
            yield TOO_COLD(sensor.id, name=sensor.name, temperature=temperature, limit=limit)
        if self._too_hot and math.isfinite(limit := self.highest):
            yield TOO_HOT(sensor.id, name=sensor.name, temperature=temperature, limit=limit)

    def resume_alerts(self, keys: Collection[str]) -> None:
        sensor = self.thermometer.sensor.id
        self.thermometer.resume_alerts(keys)
        self._too_cold, self._too_hot = TOO_COLD.key(sensor) in keys, TOO_HOT.key(sensor) in keys
        for heater in self.heaters:
            heater.resume_alerts(keys)
            self.tracker.verdict.no_heat.stands |= NOT_WARMING.key(heater.device.id) in keys
            self.tracker.verdict.stuck_on.stands |= STUCK_ON.key(heater.device.id) in keys

    def _follow_coolest(self, temperature: float, now: Now) -> None:
        coolest = self.thermometer.coolest
        if coolest is None or any(heater.is_on for heater in self.heaters):
            self.thermometer.coolest = temperature
        elif not self._too_hot:
            forgotten = (now.mono - self._checked_at) * _FORGET_DEGREES_PER_SECOND
            self.thermometer.coolest = min(temperature, coolest + forgotten)
        self._checked_at = now.mono

    def _keep_heaters_off(self, hold: bool, now: Now) -> None:
        again = hold and now.mono >= self._off_again_at
        for heater in self.heaters:
            if again and Cause.TOO_HOT in heater.held_off:
                heater.relay.resume(Cause.TOO_HOT)
            reason = msg("{name} is held off, as its room is too hot", name=heater.device.name)
            heater.hold_off(Cause.TOO_HOT, reason if hold else None, now)
        if again:
            self._off_again_at = now.mono + _OFF_AGAIN_EVERY
