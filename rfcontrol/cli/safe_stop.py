"""`rfcontrol safe-stop`. A heater may be on until it has run, so it must start quickly."""

import gc
from pathlib import Path

import click

from rfcontrol.cli.options import config_option, last_good_option
from rfcontrol.core.errors import Failure


@click.command("safe-stop")
@config_option
@last_good_option
def safe_stop(config_path: Path, copy: Path | None) -> None:
    """After a crash, set the transmit pin low and switch the heaters off.

    The service runs this whenever the daemon has ended. After a clean stop it sends nothing.

    \b
    Example:
      rfcontrol safe-stop -c rfcontrol.yaml
    """
    # Looking for garbage would take a tenth of this short life: while importing, and at the exit.
    gc.disable()
    try:
        import asyncio

        asyncio.run(_stop(config_path, copy))
    finally:
        gc.freeze()
        gc.enable()


async def _stop(config_path: Path, copy: Path | None) -> None:
    from rfcontrol.client.planned_stop import stop_as_planned
    from rfcontrol.radios import create_radio
    from rfcontrol.system.clock import SystemClock
    from rfcontrol.system.control_socket import RUNTIME_FOLDER
    from rfcontrol.system.systemd import configure_logging, stop_on_signals

    configure_logging()
    stop_on_signals()
    if not await stop_as_planned(config_path, RUNTIME_FOLDER, SystemClock(), create_radio):
        await _stop_by_the_rules(config_path, copy, RUNTIME_FOLDER)


async def _stop_by_the_rules(config_path: Path, copy: Path | None, runtime_dir: Path) -> None:
    from dataclasses import replace

    from rfcontrol.config import last_good
    from rfcontrol.store.last_stop import LastRun

    config, _ = last_good.load_or_recall(config_path, copy)
    # Claiming the pins would also move wired relays that a clean stop has left as they were.
    if config.devices and LastRun(config.state_dir, runtime_dir).has_stopped_safely():
        return
    if not any(radio.needs_broker for radio in config.radios.values()):
        config = replace(config, mqtt=None)

    from rfcontrol.client.bare_daemon import bare_daemon
    from rfcontrol.daemon import Role

    async with bare_daemon(config, Role.STAND_IN) as daemon:
        if not await daemon.safe_stop():
            raise Failure("not every OFF could be sent")
