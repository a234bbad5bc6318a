"""What the daemon's last run left behind, and how far that can be relied on."""

import contextlib
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rfcontrol.core.time import Now
from rfcontrol.store.database import Database
from rfcontrol.store.ledger import LedgerFile

RUN = ("run", "")


class LastRun:
    def __init__(self, state_dir: Path, runtime_dir: Path) -> None:
        self.ledger = LedgerFile(state_dir, runtime_dir)
        with contextlib.closing(Database(state_dir, read_only=True)) as database:
            self.record: dict[str, Any] = database.records.get(RUN, {}) if database.was_read else {}
            self._is_damaged = bool(database.bad_records)

    def has_stopped_safely(self) -> bool:
        clean = self.record.get("clean") is True and not self.ledger.content.get("owes_offs")
        return clean and self._is_up_to_date()

    def stop_plan(self, config_files: Iterable[bytes], now: Now) -> dict[str, Any] | None:
        """The plan for after a crash, if it is from this boot and from today's files."""
        plan: dict[str, Any] | None = self.ledger.content.get("stop")
        # The first release keeps no ledger, so after it has run the plan is an old one.
        if not (plan and self.record.get("plans_stop")) or self._is_damaged:
            return None
        fits = plan["files"] == checksum(config_files) and self.record["saved"]["boot"] == now.boot
        return plan if fits and self._is_up_to_date() else None

    def _is_up_to_date(self) -> bool:
        """A store that cannot be written may not have been told of a later run."""
        is_behind = self.ledger.is_marked or self.ledger.content.get("unsaved")
        return not is_behind and self.ledger.probe()


def checksum(files: Iterable[bytes]) -> int:
    """The same in any order."""
    return sum(map(zlib.crc32, files))
