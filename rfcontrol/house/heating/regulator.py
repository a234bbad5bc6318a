"""Switches the heaters that a room, a thermostat or the power budget decides on."""

from collections.abc import Collection, Iterable, Mapping

from rfcontrol.core.causes import Cause
from rfcontrol.core.time import Now
from rfcontrol.house.heating.budget import Budget
from rfcontrol.house.heating.planner import Planner
from rfcontrol.house.heating.room import Room
from rfcontrol.house.kinds.base import Appliance, Context
from rfcontrol.house.kinds.heater import Heater
from rfcontrol.house.kinds.switch import Switch


class Regulator:
    def __init__(self, budget: Budget, rooms: Mapping[str, Room], context: Context) -> None:
        self._budget, self._rooms = budget, rooms
        self._planner = Planner(budget, rooms, context)

    def regulate(self, changed: Collection[Appliance], now: Now) -> list[Appliance]:
        """Decide anew whatever depends on these devices. Returns them, and those decided on."""
        thermostats = (each.device.thermostat for each in changed)
        rooms = [self._rooms[key] for key in dict.fromkeys(t.sensor for t in thermostats if t)]
        for room in rooms:
            room.check(now)
        touched = dict.fromkeys([*changed, *(heater for room in rooms for heater in room.heaters)])
        self._planner.review(touched, now)
        heaters = [a for a in touched if isinstance(a, Heater) and a not in self._budget.loads]
        for heater in heaters:
            demand = heater.demand(now)
            if demand and heater.state != ("ON" if demand.on else "OFF"):
                heater.switch("ON" if demand.on else "OFF", demand.by, now)
            heater.watch(now, wanted=bool(demand and demand.on))
        if self._budget.loads.isdisjoint(touched):
            return list(touched)
        return [*touched, *self._shed(now), *self._share(now)]

    def _shed(self, now: Now) -> Iterable[Switch]:
        """Switch off the other loads that do not fit, keeping those that were on first."""
        spare, shed = self._budget.max_watts, []
        for load in sorted(self._budget.other_loads, key=lambda load: load.relay.changed_at):
            if load.is_on and load.device.watts > spare:
                if load.relay.by != Cause.FAILED_SEND:  # a toggle is tried again by its timer
                    load.switch_off(Cause.POWER_BUDGET, now)
                    shed.append(load)
            elif load.is_on:
                spare -= load.device.watts
        return shed

    def _share(self, now: Now) -> Iterable[Heater]:
        heaters = self._budget.heaters
        demands = {heater: demand for heater in heaters if (demand := heater.demand(now))}
        wanting = [heater for heater, demand in demands.items() if demand.on]
        granted = self._budget.grant(wanting, now)
        for heater, demand in demands.items():
            if not demand.on and heater.state != "OFF":
                heater.switch("OFF", demand.by, now)
            elif demand.on and heater.is_on and heater not in granted:
                heater.switch("OFF", Cause.POWER_BUDGET, now)
        # Power is free only once the OFFs of the heater that had it have gone out.
        drawn = sum(heater.device.watts for heater in heaters if heater.relay.may_draw_power)
        spare = self._budget.for_heaters - drawn
        for heater in wanting:
            extra = 0.0 if heater.relay.may_draw_power else heater.device.watts
            if heater in granted and not heater.is_on and extra <= spare:
                heater.switch("ON", demands[heater].by, now)
                spare -= extra
        for heater in heaters:
            heater.watch(now, wanted=heater in demands and demands[heater].on)
        return heaters


def power_state(appliance: Appliance) -> object:
    """All that the regulator reads of a relay, and that an outcome can change."""
    if not isinstance(appliance, Switch):
        return None
    relay = appliance.relay
    is_starting = relay.unsent and appliance.is_on
    is_ending_max_on = relay.offs_owed > 0 and relay.by == Cause.MAX_ON
    return relay.state, relay.may_draw_power, relay.unreachable, is_starting, is_ending_max_on
