"""A light: a switch that is shown as a lamp."""

from dataclasses import replace

from rfcontrol.core.controls import ON_OFF
from rfcontrol.core.messages import msg
from rfcontrol.house.kinds.switch import SwitchSettings


class LightSettings(SwitchSettings):
    LABEL = msg("Light")
    exposes = replace(ON_OFF, look="light")
