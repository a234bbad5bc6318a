"""Carries out the plan that the daemon left in the ledger for after a crash.

That needs neither the configuration nor the rules, which take a Pi Zero seconds to load. At the
least doubt it gives up, and `safe-stop` works everything out anew.
"""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rfcontrol.client.state_folder import guess_state_dir
from rfcontrol.core.causes import Cause
from rfcontrol.core.messages import msg
from rfcontrol.core.time import Now
from rfcontrol.radios import RADIO_TYPES
from rfcontrol.radios.base import QUIET_GAP, Listener, Radio, RadioError
from rfcontrol.radios.settings import Output, RadioSettings
from rfcontrol.signals import Press, Reading, Transmission, parse_signals
from rfcontrol.store.database import Database
from rfcontrol.store.history import History
from rfcontrol.store.last_stop import RUN, LastRun
from rfcontrol.store.lock import FolderLock

log = logging.getLogger(__name__)

_SEND_WITHIN = 15.0


async def stop_as_planned(
    config_path: Path,
    runtime_dir: Path,
    clock: Callable[[], Now],
    make_radio: Callable[[RadioSettings, Listener], Radio],
) -> bool:
    """True if the house is safe, and the store knows it."""
    try:
        state_dir, is_sure = guess_state_dir(config_path)
        if not (is_sure and state_dir.is_dir()):
            return False
        with ExitStack() as held:
            files = _read_config_files(config_path)
            held.callback(FolderLock(state_dir).release)
            run = LastRun(state_dir, runtime_dir)
            if not (plan := run.stop_plan(files, clock())):
                return False
            if run.has_stopped_safely():
                return True
            database = held.enter_context(closing(Database(state_dir)))
            if not _has_states(database, plan["states"]):
                return False
            async with asyncio.timeout(_SEND_WITHIN):
                sent = await _switch_off(plan, make_radio)
            return _record(run, database, plan, sent, clock())
    except Exception as error:  # whatever it is, the full stop is tried next, and reports it
        log.debug("the planned stop failed: %r", error)
        return False


def _read_config_files(config_path: Path) -> list[bytes]:
    extra = config_path.parent.glob("devices.d/[!.]*.y*ml")
    return [path.read_bytes() for path in (config_path, *extra)]


def _has_states(database: Database, states: Mapping[str, str]) -> bool:
    """The database is written before the ledger, so a crash between them leaves an old plan."""
    return all(_state(database, name) == state for name, state in states.items())


def _state(database: Database, device: str) -> object:
    return database.records.get(("device", device), {}).get("state", "UNKNOWN")


async def _switch_off(
    plan: Mapping[str, Any], make_radio: Callable[[RadioSettings, Listener], Radio]
) -> list[tuple[Mapping[str, Any], float]]:
    """Returns each OFF that went on the air, with its seconds."""
    offs, sent = plan["offs"], list[tuple[Mapping[str, Any], float]]()
    async with AsyncExitStack() as running:
        radios = {}
        for settings in map(_radio_settings, plan["radios"]):
            radios[settings.name] = radio = make_radio(settings, _Deaf())
            running.push_async_callback(radio.stop)
            await radio.start()
            if radio.health.problem:
                raise RadioError(radio.health.problem)
        for off in offs:
            if not off["code"]:
                radios[off["radio"]].set_output(off["pin"], False)
        turns = [(turn, off) for off in offs if off["code"] for turn in range(off["times"])]
        # Each relay has its first OFF before any has its second, and heaters lead.
        for _, off in sorted(turns, key=lambda each: (each[0], -each[1]["times"])):
            code = Transmission(parse_signals(off["code"]["signals"]), off["code"]["repeats"])
            await asyncio.sleep(QUIET_GAP if sent else 0)
            await radios[off["radio"]].send(code)
            sent.append((off, code.seconds))
    return sent


def _radio_settings(stored: Mapping[str, Any]) -> RadioSettings:
    keys = stored["keys"]
    outputs = tuple(Output(**output) for output in keys["outputs"])
    return RADIO_TYPES[stored["type"]](**keys | {"outputs": outputs, "inputs": ()})


def _record(
    run: LastRun,
    database: Database,
    plan: Mapping[str, Any],
    sent: Sequence[tuple[Mapping[str, Any], float]],
    now: Now,
) -> bool:
    """Leave the store as a clean stop does: what was wanted stays, for the next start."""
    history, done = History(database), [off["device"] for off in plan["offs"]]
    lines = [("changed", name, "OFF") for name in done if _state(database, name) != "OFF"]
    for off, seconds in sent:
        run.record["airtime"].setdefault(off["radio"], []).append([now.mono, seconds])
        text = msg("{what} on radio {radio}", what="OFF", radio=off["radio"])
        lines.append(("sent", off["device"], text))
    for kind, device, words in lines:
        if history.add(now.wall, kind, device, Cause.STOP, words).count == 1:
            log.info("%s %s: %s (%s)", device, kind, words, Cause.STOP)
    if not database.write({RUN: run.record | {"clean": True, "saved": asdict(now)}}, history.write):
        return False
    left = [relay for relay in run.ledger.content["relays"] if relay["id"] not in done]
    states = plan["states"] | dict.fromkeys(done, "OFF")
    news = {"relays": left, "owes_offs": False, "stop": {**plan, "offs": [], "states": states}}
    return run.ledger.write(run.ledger.content | news)


class _Deaf:
    def heard(self, radio: str, event: Press | Reading) -> None: ...

    def pulses_arrived(self, radio: str, durations: Sequence[int]) -> None: ...

    def input_pressed(self, radio: str, pin: int) -> None: ...

    def availability_changed(self, radio: str) -> None: ...
