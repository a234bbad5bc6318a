"""Alarms, for the faces."""

from rfcontrol.daemon.core import Daemon
from rfcontrol.daemon.views import alarms as standing
from rfcontrol.daemon.views import remote

__all__ = ["remote", "reset", "standing"]


def reset(daemon: Daemon, name: str, by: str) -> bool:
    """End a detector's alarm and its lock-out, or else its warnings. False if it had neither."""
    daemon.check_running()
    is_standing = name in daemon.house.alarms.standing
    with daemon.changing() as now:
        was_reset = daemon.house.alarms.reset(
            name if is_standing else daemon.config.resolve(name, "remotes"), by
        )
        daemon.house.apply_locks(now)
    return was_reset
