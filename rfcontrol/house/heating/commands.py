"""What thermostats are told: targets, modes and plans."""

from rfcontrol.core.errors import BadInput, look_up
from rfcontrol.core.messages import msg
from rfcontrol.core.phrases import keyword
from rfcontrol.core.time import Now
from rfcontrol.house.heating.thermostat import Thermostat, WarmBy, check_target
from rfcontrol.house.house import House
from rfcontrol.house.kinds.heater import Heater
from rfcontrol.model.settings import Mode


def set_thermostat(
    house: House,
    name: str,
    by: str,
    now: Now,
    *,
    target: float | None = None,
    mode: Mode | None = None,
    scheduled: bool = False,
) -> None:
    heater, thermostat = find_thermostat(house, name)
    if target is not None and not (scheduled or thermostat.is_away):
        thermostat.home_target = check_target(target)
    target = thermostat.target if target is None else check_target(target)
    mode, plan = mode or thermostat.mode, thermostat.plan
    if scheduled and plan and plan.started:
        return
    if (target, mode) != (thermostat.target, thermostat.mode):
        text = msg("mode {mode}, target {target:g} °C", mode=keyword(mode), target=target)
        house.effects.note_change(name, by, text)
    thermostat.set(target, mode)
    if thermostat.plan != plan:
        house.effects.device_changed(name)
    if not scheduled:
        heater.timers.end_override()  # the owner has handed the heater back to its thermostat
        house.mark_commanded(name, "thermostat")
        thermostat.set_at = now.wall
        if not house.context.running:
            house.effects.device_changed(name)
    house.follow_up([heater], now)


def warm_by(
    house: House, name: str, wall: float | None, target: float | None, by: str, now: Now
) -> None:
    """Plan to reach `target` (else the configured one) by `wall`; None drops the plan."""
    heater, thermostat = find_thermostat(house, name)
    target = thermostat.settings.target if target is None else check_target(target)
    if wall is not None and wall <= now.wall:
        raise BadInput("that time has passed")
    thermostat.set_plan(None if wall is None else WarmBy(target, wall))
    planned = msg("warm to {target:g} °C in time", target=target)
    house.effects.note_change(name, by, planned if wall else msg("plan dropped"))
    house.mark_commanded(name, "thermostat")
    house.follow_up([heater], now)


def find_thermostat(house: House, name: str) -> tuple[Heater, Thermostat]:
    heater = look_up(house.appliances, name, "device")
    if not (isinstance(heater, Heater) and heater.thermostat):
        raise BadInput("{name} has no thermostat", name=name)
    return heater, heater.thermostat
