"""What presses, scenes and schedules set off."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from rfcontrol.core.alerts import CLOCK, Condition
from rfcontrol.core.causes import Cause
from rfcontrol.core.errors import BadInput, Failure, look_up
from rfcontrol.core.messages import Message, msg
from rfcontrol.core.time import Now
from rfcontrol.house.bindings import Bindings, DeviceCode, RemoteButton
from rfcontrol.house.heating.commands import find_thermostat, set_thermostat
from rfcontrol.house.house import House
from rfcontrol.house.kinds.base import STOPPING_VERBS, Command
from rfcontrol.house.kinds.switch import Switch
from rfcontrol.house.presence import Presence
from rfcontrol.house.sun import is_dark
from rfcontrol.house.timetable import Timetable
from rfcontrol.model.presses import MergedPress
from rfcontrol.model.requests import MAX_CHANNEL_WAIT, SendRequest
from rfcontrol.model.settings import Action, Config, HomeOrAway, Pin
from rfcontrol.signals import Signal

#: A fob's answer waits this long for the button to be let go, as the relay would hear neither.
_FOB_CHANNEL_WAIT = 10.0
#: A missed ON is made up for within this time, or within its `for`; a missed OFF always is.
_CATCH_UP_ON = 3600.0
_CATCH_UP_ONCE = 60.0
#: 2026-01-01: a clock that says less has never been set.
_EARLIEST_WALL = 1_767_225_600.0
_CLOCK_SLACK = 7200.0


class Refusal(NamedTuple):
    device: str
    reason: Message


class Triggers:
    def __init__(self, house: House) -> None:
        self._house = house
        self.bindings = Bindings(house.config)
        self.timetable = Timetable(house.config)
        self.presence = Presence(house)
        #: The latest time seen in an earlier run.
        self.known_wall = _EARLIEST_WALL

    def follow_house(self, now: Now) -> None:
        """Straight after the house has taken a new configuration."""
        self.bindings = Bindings(self._house.config)
        self.presence.inform_thermostats(now)

    def reconfigure(self, config: Config, now: Now) -> None:
        self.timetable.reconfigure(config, now.wall)
        self._house.effects.unsaved.add(("timetable", ""))

    def note_clock(self, now: Now) -> None:
        if now.synchronised:
            self.known_wall = now.wall

    def restore_clock(self, known_wall: float) -> None:
        self.known_wall = known_wall

    def alerts(self, now: Now) -> Iterator[Condition]:
        if self.clock_is_wrong(now):
            yield CLOCK()

    def clock_is_wrong(self, now: Now) -> bool:
        return not now.synchronised and now.wall < self.known_wall - _CLOCK_SLACK

    def press(self, press: MergedPress, now: Now) -> None:
        # States first: an action on the same code must see what the fob has already done.
        meanings = self.bindings.triggered_by(press)
        for code in (meaning for meaning in meanings if isinstance(meaning, DeviceCode)):
            self._house.hear(code.device, code.verb, Cause.FOB, now, press.origin)
        for meaning in meanings:
            if isinstance(meaning, RemoteButton):
                self._button(meaning, now, maybe_ours=press.maybe_ours)

    def signal_held(self, signal: Signal, now: Now) -> None:
        """A detector that never pauses makes one endless press, and still fires after a reset."""
        for meaning in self.bindings.meanings(signal):
            if isinstance(meaning, RemoteButton):
                self._tell_detector(meaning, now, maybe_ours=True)

    def is_alarm_code(self, signal: Signal) -> bool:
        """A code that a device has too is not, or each of our resends would raise the alarm."""
        meanings, remotes = self.bindings.meanings(signal), self._house.config.remotes
        buttons = [meaning for meaning in meanings if isinstance(meaning, RemoteButton)]
        return buttons == meanings and any(remotes[button.remote].can_alarm for button in buttons)

    def why_forbidden(self, request: SendRequest) -> Message | None:
        """Whoever asks, no code goes out that would start a locked device."""
        if not self._house.lockouts.locked or request.what == "OFF":
            return None
        meanings = (m for s in request.transmission.signals for m in self.bindings.meanings(s))
        for code in (m for m in meanings if isinstance(m, DeviceCode)):
            appliance = self._house.appliances[code.device]
            is_own = appliance.sender is request.owner and request.what in ("TOGGLE", "STOP")
            if Cause.ALARM in appliance.held_off and not (is_own or code.verb in STOPPING_VERBS):
                return appliance.held_off[Cause.ALARM]
        return None

    def limited_codes(self, signals: Sequence[Signal]) -> list[DeviceCode]:
        """A bare code switches a relay as its fob would, so it must not get round its limits."""
        meanings = dict.fromkeys(m for signal in signals for m in self.bindings.meanings(signal))
        codes = (meaning for meaning in meanings if isinstance(meaning, DeviceCode))
        return [code for code in codes if self._house.config.devices[code.device].has_limit]

    def follow_shared_code(self, request: SendRequest, now: Now) -> None:
        """One device's code has gone out, and other relays with a limit may have obeyed it too."""
        for code in self.limited_codes(request.transmission.signals):
            other = self._house.appliances[code.device]
            if not isinstance(other, Switch) or other.sender is request.owner:
                continue
            will_be_put_back = other.device.resend or other.relay.is_waiting
            if not will_be_put_back and code.verb.upper() != other.state:
                self._house.hear(code.device, code.verb, request.by, now)
            elif code.verb != "off" and not other.is_on:
                other.relay.expect_on()
                self._house.follow_up([other], now)

    def input_pressed(self, pin: Pin, now: Now) -> None:
        if meaning := self.bindings.wired.get(pin):
            self._button(meaning, now)

    def switch(self, name: str, command: Command, now: Now) -> list[Refusal]:
        """Switch a device, a group or a scene. A device's refusal is raised."""
        config, verb, duration = self._house.config, command.verb, command.duration
        if name in config.groups:
            members = config.groups[name]
            steps = [
                Action(device=m, set=verb, duration=duration, toggle_with=members) for m in members
            ]
        elif name in config.scenes:
            if verb != "on" or duration:
                raise BadInput("{name} is a scene: it can only be switched on", name=name)
            steps = list(config.scenes[name])
        else:
            if name not in config.devices:
                look_up({**config.devices, **config.groups, **config.scenes}, name, "device")
            self._house.command(name, command, now)
            return []
        return self._run(steps, command.by, now)

    def tick(self, now: Now) -> None:
        if self.clock_is_wrong(now):
            return
        for wall, schedule in self.timetable.due(now.wall):
            self.presence.arrive_by(wall, now)  # what is made up for keeps its order
            self._house.effects.unsaved.add(("timetable", ""))
            self._house.effects.schedules[schedule.id] = None
            steps = [
                replace(action, when=action.when or schedule.when)
                for action in schedule.actions
                if schedule.when is None or action.when in (None, schedule.when)
            ]
            self._run(steps, f"schedule {schedule.id}", now, scheduled_for=wall)
        self.presence.arrive_by(now.wall, now)

    def next_due(self, now: Now) -> float:
        wait = min(self.timetable.next_wall, self.presence.home_by or math.inf) - now.wall
        return now.mono + wait if wait > 0 else math.inf

    def _tell_detector(self, meaning: RemoteButton, now: Now, *, maybe_ours: bool) -> None:
        house = self._house
        remote = house.config.remotes[meaning.remote]
        # An alarm counts even if it may be an echo, and even while no daemon runs.
        if remote.can_alarm or (remote.says and not maybe_ours):
            is_armed = self.presence.arms(remote, now.mono)
            house.alarms.hear(remote.id, meaning.button.id, now, is_armed=is_armed)
            house.apply_locks(now)

    def _button(self, meaning: RemoteButton, now: Now, *, maybe_ours: bool = False) -> None:
        self._tell_detector(meaning, now, maybe_ours=maybe_ours)
        if maybe_ours or not self._house.context.running:
            return
        self._house.effects.buttons.append((meaning.remote, meaning.button.id))
        self._run(meaning.button.actions, meaning.label, now, max_channel_wait=_FOB_CHANNEL_WAIT)

    def _run(
        self,
        actions: Sequence[Action],
        by: str,
        now: Now,
        *,
        max_channel_wait: float = MAX_CHANNEL_WAIT,
        scheduled_for: float | None = None,
    ) -> list[Refusal]:
        """One action that is refused stops no other."""
        house, scheduled = self._house, scheduled_for is not None
        late = 0.0 if scheduled_for is None else now.wall - scheduled_for
        base, refusals = Command("", by, None, scheduled, max_channel_wait), []
        verbs, presence = self._verbs(actions), self.presence.state
        with house.together(now):
            for action, verb in zip(actions, verbs, strict=True):
                try:
                    if reason := self._why_skipped(action, presence, now):
                        house.effects.note("skipped", action.device or "presence", by, reason)
                    else:
                        self._step(action, replace(base, verb=verb or ""), late, now)
                except Failure as error:
                    house.effects.note("refused", action.device, by, error.message)
                    refusals.append(Refusal(action.device, error.message))
        return refusals

    def _why_skipped(self, action: Action, presence: HomeOrAway, now: Now) -> Message | None:
        """`presence` is as before the first step, so that one button can switch it both ways."""
        if action.when not in (None, presence):
            return msg("nobody is at home") if presence == "away" else msg("somebody is at home")
        if action.after_dark and not self._is_dark(now):
            return msg("it is not dark")
        return None

    def _step(self, action: Action, command: Command, late: float, now: Now) -> None:
        house, name, by = self._house, action.device, command.by
        if action.presence:
            self.presence.set(action.presence, by, now)
        # An everyday schedule must not heat an empty house for weeks.
        is_everyday = command.unattended and action.target is not None and action.when is None
        if is_everyday and find_thermostat(house, name)[1].is_away:
            house.effects.note("skipped", name, by, msg("the target for away holds"))
            action = replace(action, target=None)
        sets = action.target is not None or action.mode
        if sets and _is_within(find_thermostat(house, name)[1].set_at, late, now):
            house.effects.note("skipped", name, by, msg("its time had passed"))
        elif sets:
            target, mode, scheduled = action.target, action.mode, command.unattended
            set_thermostat(house, name, by, now, target=target, mode=mode, scheduled=scheduled)
        if not command.verb:
            return
        # The `for` of a toggle is meant for when it switches on.
        duration = None if (action.set, command.verb) == ("toggle", "off") else action.duration
        switch = house.appliances[name]
        is_off_since = isinstance(switch, Switch) and _is_within(switch.off_asked_at, late, now)
        if self._is_too_late(name, command.verb, duration, late) or (
            is_off_since and command.verb != "off"
        ):
            house.effects.note("skipped", name, by, msg("its time had passed"))
            return
        house.command(name, replace(command, duration=duration and duration - late), now)

    def _verbs(self, actions: Sequence[Action]) -> list[str | None]:
        """A group toggles as one, by what its members were before the first step."""
        appliances = self._house.appliances
        any_on = cache(lambda members: any(appliances[member].is_on for member in members))
        return [
            ("off" if any_on(a.toggle_with) else "on")
            if a.set == "toggle" and a.toggle_with and appliances[a.device].device.exposes.is_on_off
            else a.set
            for a in actions
        ]

    def _is_too_late(self, name: str, verb: str, duration: float | None, late: float) -> bool:
        if late <= _CATCH_UP_ONCE:
            return late >= (duration or math.inf)
        if verb == "toggle" or not isinstance(self._house.appliances[name], Switch):
            return True
        return late >= (duration or (math.inf if verb == "off" else _CATCH_UP_ON))

    def _is_dark(self, now: Now) -> bool:
        """With a wrong clock, a light by day is better than none at night."""
        location = self._house.config.location
        return location is None or self.clock_is_wrong(now) or is_dark(location, now.wall)


def _is_within(asked_at: float | None, late: float, now: Now) -> bool:
    """A step that is made up for gives way to what a person has asked for since it was due."""
    return asked_at is not None and now.wall - late < asked_at <= now.wall
