"""The keys of whatever is on or off."""

from dataclasses import InitVar, dataclass
from typing import ClassVar, Literal

from rfcontrol.core import values
from rfcontrol.core.fields import Fields
from rfcontrol.core.keys import include, key
from rfcontrol.core.messages import msg
from rfcontrol.model.devices import OPTIONAL_SPAN, Device, Pin, Wiring, pin_field
from rfcontrol.signals import Signal, Transmission

ON_STOP = values.choice({"off": msg("Switch off"), "keep": msg("Leave as it is")})


@dataclass(frozen=True, kw_only=True)
class LoadSettings(Device):
    """Its timers and its power."""

    auto_off: float | None = key(
        OPTIONAL_SPAN, None, "Switch off after", "Switch off this long after it goes on."
    )
    max_on: float | None = key(
        OPTIONAL_SPAN,
        None,
        "Longest time on",
        "The longest that it stays on, however it was switched on.",
    )
    resend: float | None = key(
        OPTIONAL_SPAN,
        None,
        "Resend every",
        "Repeat the wanted state. Not for a toggle code.",
        advanced=True,
    )
    on_stop: Literal["off", "keep"] = key(
        ON_STOP,
        "keep",
        "When the daemon stops",
        "Nothing watches it then.",
        advanced=True,
    )
    watts: float = key(values.watts, 0, "Power", "Its load, counted towards the power limit.")


@dataclass(frozen=True, kw_only=True)
class SwitchSettings(LoadSettings):
    LABEL = msg("Switch")
    MISPLACED: ClassVar = {
        "code": msg("is for `type: button`: use code_on and code_off, or code_toggle"),
        "thermostat": msg("only a heater has one: add `type: heater`"),
    }
    CODE_KEYS: ClassVar = {"on": "code_on", "off": "code_off", "toggle": "code_toggle"}
    BUTTONS = ("on", "off")

    code_on: Transmission | None = key(values.signal, None, "On code", "Switches it on.")
    code_off: Transmission | None = key(values.signal, None, "Off code", "Switches it off.")
    code_toggle: Transmission | None = key(values.signal, None, "Toggle code", "Flips it.")
    also_on: tuple[Signal, ...] = key(
        values.signal, (), "Other fobs: on", "Followed, never sent.", advanced=True
    )
    also_off: tuple[Signal, ...] = key(
        values.signal, (), "Other fobs: off", "Followed, never sent.", advanced=True
    )
    also_toggle: tuple[Signal, ...] = key(
        values.signal, (), "Other fobs: toggle", "Followed, never sent.", advanced=True
    )
    pin: Pin | None = pin_field()
    wiring: InitVar[None] = include(Wiring)

    def check(self, fields: Fields) -> None:
        if "pin" in fields:
            return
        if fields.lacks(*self.CODE_KEYS.values(), "code", "pin"):
            fields.error(None, msg("needs code_on and code_off, or code_toggle, or a pin"))
        elif "code_toggle" in fields:
            if fields.given("code_on", "code_off"):
                fields.error(
                    "code_toggle", msg("stands alone: beside code_on, call it also_toggle")
                )
            if "resend" in fields and self.resend:
                fields.error(
                    "resend", msg("sending a toggle code again would flip the relay: remove this")
                )
        else:
            for one, other in (("code_on", "code_off"), ("code_off", "code_on")):
                if one in fields and fields.lacks(other):
                    advice = msg(
                        "{other} is missing: add it, or make this a code_toggle", other=other
                    )
                    fields.error(one, advice)
