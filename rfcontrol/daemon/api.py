"""All that a face may use of the daemon.

A face asks with `commands`, `editing` and `patching`, reads with `views` and `backups`, and is told
by `events`. Of a `Daemon` it uses only `config`, `events`, `learning`, `now`, `note`, `show`,
`stored`, `reload`, `alive`, `passive`, `notifier` and `outbox`.
"""

from rfcontrol.air.watch import JAMMED_CARRIER_SHARE
from rfcontrol.daemon import (
    alarms,
    backups,
    commands,
    editing,
    energy,
    events,
    names,
    nearby,
    patching,
    presence,
    receipts,
    schedules,
    views,
)
from rfcontrol.daemon.core import Daemon
from rfcontrol.daemon.engine import Role
from rfcontrol.daemon.outbox import Notice
from rfcontrol.daemon.when import parse_when
from rfcontrol.learning.plan import TYPES as LEARNING_TYPES
from rfcontrol.learning.steps import ENDED as LEARNING_ENDED
from rfcontrol.model.detectors import Says
from rfcontrol.model.notify import MOST_ADDRESSES, Heartbeat, Notify, checked_address, checked_token
from rfcontrol.model.settings import Config, Device, Mqtt, Remote, Sensor, Tls, Web
from rfcontrol.radios.settings import RadioSettings

__all__ = [
    "JAMMED_CARRIER_SHARE",
    "LEARNING_ENDED",
    "LEARNING_TYPES",
    "MOST_ADDRESSES",
    "Config",
    "Daemon",
    "Device",
    "Heartbeat",
    "Mqtt",
    "Notice",
    "Notify",
    "RadioSettings",
    "Remote",
    "Role",
    "Says",
    "Sensor",
    "Tls",
    "Web",
    "alarms",
    "backups",
    "checked_address",
    "checked_token",
    "commands",
    "editing",
    "energy",
    "events",
    "names",
    "nearby",
    "parse_when",
    "patching",
    "presence",
    "receipts",
    "schedules",
    "views",
]
