"""Pulses <-> codes and readings. No I/O and no clock."""

from rfcontrol.signals.decoder import Decoder
from rfcontrol.signals.encoder import (
    Transmission,
    base_pulse,
    frame_pulses,
    frame_widths,
    with_pulselength,
)
from rfcontrol.signals.identity import SignalIndex, same_signal
from rfcontrol.signals.model import (
    DEFAULT_REPEATS,
    MAX_BITS,
    MAX_RAW_PULSES,
    MAX_TRANSMISSION_SECONDS,
    Code,
    Press,
    Raw,
    Reading,
    Signal,
    SignalError,
    Timings,
)
from rfcontrol.signals.protocols.keeloq import as_fixed_code, is_rolling
from rfcontrol.signals.report import describe, event_json, to_spec
from rfcontrol.signals.spec import parse_signals
from rfcontrol.signals.thermometers import SENSOR_MODELS, as_model, own_model
from rfcontrol.signals.tracker import PressTracker
from rfcontrol.signals.traffic import is_gapless, looks_like_sensor

__all__ = [
    "DEFAULT_REPEATS",
    "MAX_BITS",
    "MAX_RAW_PULSES",
    "MAX_TRANSMISSION_SECONDS",
    "SENSOR_MODELS",
    "Code",
    "Decoder",
    "Press",
    "PressTracker",
    "Raw",
    "Reading",
    "Signal",
    "SignalError",
    "SignalIndex",
    "Timings",
    "Transmission",
    "as_fixed_code",
    "as_model",
    "base_pulse",
    "describe",
    "event_json",
    "frame_pulses",
    "frame_widths",
    "is_gapless",
    "is_rolling",
    "looks_like_sensor",
    "own_model",
    "parse_signals",
    "same_signal",
    "to_spec",
    "with_pulselength",
]
