"""OpenMQTTGateway's RF module.

hears  <topic>/433toMQTT[/<value>]   {"value": 1315156, "protocol": 1, "length": 24, "delay": 317}
                                     and "raw" in newer versions
sends  <topic>/commands/MQTTto433    the same keys, and "repeat"
"""

import json

from rfcontrol.radios.brokered import JsonObject
from rfcontrol.radios.gateway.firmware import Command, Firmware
from rfcontrol.radios.gateway.rc_switch import from_numbered, to_numbered
from rfcontrol.signals import Code, Signal, Transmission
from rfcontrol.signals.numbering import measured

_KEYS = ("value", "length", "protocol", "delay")


class OpenMqttGateway(Firmware):
    repeats_after = (2.5, 3.4)  # its time_avoid_duplicate is 3 s

    def __init__(self, topic: str) -> None:
        self.will_topic = f"{topic}/LWT"
        self.report_topics = (f"{topic}/433toMQTT/#",)
        self._command_topic = f"{topic}/commands/MQTTto433"

    def command(self, signal: Signal, repeats: int) -> Command:
        fields = dict(zip(_KEYS, to_numbered(signal), strict=True))
        payload = json.dumps({**fields, "repeat": repeats})
        return Command(self._command_topic, payload, Transmission((signal,), repeats).seconds)

    def heard(self, report: JsonObject) -> Code | None:
        if self.acknowledges(report) or not all(key in report for key in _KEYS):
            return None
        return measured(from_numbered(*(report[key] for key in _KEYS)), report.get("raw"))

    def acknowledges(self, report: JsonObject) -> bool:
        # It repeats each command on the topic for presses; a press never has this key.
        return "repeat" in report


FIRMWARE = OpenMqttGateway
