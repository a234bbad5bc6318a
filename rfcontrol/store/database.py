"""The stored records. No failure of the file is raised: a heater must still go off.

- A file that is locked, unreadable or from a newer release is left alone until it can be read.
- A damaged file is renamed, and what is readable in it is copied to a new one.
- Only the records that the caller names are ever written or deleted.
"""

import contextlib
import logging
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from rfcontrol.core.errors import Failure
from rfcontrol.core.messages import msg
from rfcontrol.store import files, salvage, schema
from rfcontrol.store.records import Key, Record, decode_rows, encode

log = logging.getLogger(__name__)

FILE_NAME = "state.sqlite3"

#: Seconds to wait for another program's lock. Later waits hold up the daemon.
WAIT_AT_OPEN, _WAIT_LATER = 2.0, 0.2

# A body gets some room to grow, and is padded to the length that it had. SQLite then overwrites it
# where it lies, and does not scatter it over new pages, each of which costs the card a block.
_UPSERT = (
    "INSERT INTO records VALUES (?1, ?2, printf('%-*s', length(?3) + 60, ?3)) "
    "ON CONFLICT (kind, id) DO UPDATE "
    "SET body = printf('%-*s', min(length(body), length(?3) + 200), ?3) WHERE rtrim(body) IS NOT ?3"
)


class Database:
    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        self.path = folder / FILE_NAME
        #: What was read, with the changes since.
        self.records: dict[Key, Record] = {}
        #: The records that were damaged when the file was read.
        self.bad_records: set[Key] = set()
        #: The file exists but could not be read yet. Nothing is written until `read_again` can.
        self.pending_read = False
        #: Why the last attempt to read or write failed.
        self.problem: str | None = None
        #: Damaged files that were set aside, by this run or an earlier one.
        self.damaged: list[Path] = []
        self._read_only = read_only
        self._connection: sqlite3.Connection | None = None
        self._has_read = self._was_damaged = self._must_replace = False
        self._unwritten: set[Key] = set()
        self._extra_tables: dict[str, str] = {}
        self._tables_added = False
        with contextlib.suppress(OSError):
            self.damaged = sorted(folder.glob(f"{FILE_NAME}.damaged-*[0-9]"))
        self._read(WAIT_AT_OPEN)

    @property
    def was_read(self) -> bool:
        """False if there may have been states that could not be read, besides `bad_records`."""
        return self._has_read and not self._was_damaged

    def read_again(self) -> bool:
        """True if a pending read has just succeeded: `records` is now what the file holds."""
        if not self.pending_read:
            return False
        self._read(wait=0)
        return not self.pending_read

    def add_table(self, name: str, columns: str) -> None:
        """Have the next write create a table. Until then, queries of it find nothing.

        Its columns must never change, as other releases use the same file: add another table.
        """
        if name not in self._extra_tables:
            self._extra_tables[name] = columns
            self._tables_added = False

    def write(
        self,
        changes: Mapping[Key, Record | None],
        more: Callable[[sqlite3.Connection], None] = lambda _: None,
    ) -> bool:
        """Commit `changes` (None deletes) and `more`. What fails is tried again next time."""
        # A file may turn up late, as when its disk is mounted after the start.
        self.pending_read |= not (self._has_read or files.is_absent(self.path))
        if self.pending_read or self._read_only:
            return False
        for key, record in changes.items():
            if record is None:
                self.records.pop(key, None)
            else:
                self.records[key] = record
        self._unwritten |= changes.keys()
        if self._commit(more):
            return True
        # A file found damaged or gone is replaced at once, so that the change is not left unsaved.
        return (self._must_replace or files.is_absent(self.path)) and self._commit(more)

    def query(self, sql: str, parameters: Iterable[object] = ()) -> list[Any]:
        """The rows, or none if the file cannot be read. Values may be of any type."""
        if not self._has_read or (self._read_only and not self._connection):
            return []
        try:
            return self._connected().execute(sql, tuple(parameters)).fetchall()
        except Exception as error:
            missing, table = str(error).partition("no such table: ")[1:]
            if not missing or table in schema.TABLES:
                self._failed(error)
            return []

    def close(self) -> None:
        # Now, not at the start, where it would hold up a heater's OFF.
        if self._connection and self._tables_added and not self.problem:
            with contextlib.suppress(*salvage.SQLITE_ERRORS):
                schema.shrink_pages(self._connection)
        self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            with contextlib.suppress(sqlite3.Error):
                self._connection.close()
        self._connection, self._tables_added = None, False

    def _read(self, wait: float) -> None:
        try:
            self.records, self.bad_records = decode_rows(self._record_rows(wait))
        except Exception as error:
            self._failed(error)
            self._must_replace, self.pending_read = False, not files.is_absent(self.path)
            return
        self._has_read, self.pending_read = True, False
        self._unwritten.clear()
        for kind, name in self.bad_records:
            log.error("the stored record of %r %r is damaged", kind, name)
        if self._must_replace:
            self.write({})
        else:
            self.problem = None

    def _record_rows(self, wait: float) -> list[Any]:
        if self._read_only and files.is_absent(self.path):
            return []
        try:
            sql = "SELECT kind, id, CAST(body AS TEXT) FROM records"
            return self._connected(wait).execute(sql).fetchall()
        except Exception as error:
            if not files.is_damage(error):
                raise
            self._failed(error)
            return salvage.record_rows(self.path)

    def _connected(self, wait: float = _WAIT_LATER) -> sqlite3.Connection:
        if self._connection is None:
            if files.is_absent(self.path):
                files.create(self.path)
                self._unwritten |= self.records.keys()
            elif self._must_replace:
                self.damaged.append(files.replace_damaged(self.path))
                log.error("the damaged store is kept as %s", self.damaged[-1])
            self._must_replace = False
            self._connection = files.connect(self.path, wait)
            self._connection.execute(f"PRAGMA busy_timeout = {_WAIT_LATER * 1000:.0f}")
        return self._connection

    def _commit(self, more: Callable[[sqlite3.Connection], None]) -> bool:
        try:
            with self._connected() as connection:
                self._has_read = True
                connection.execute("BEGIN IMMEDIATE")
                if not self._tables_added:
                    for name, columns in self._extra_tables.items():
                        schema.add_table(connection, name, columns)
                for key in sorted(self._unwritten):
                    if key in self.records:
                        connection.execute(_UPSERT, (*key, encode(key, self.records[key])))
                    else:
                        connection.execute("DELETE FROM records WHERE kind = ? AND id = ?", key)
                more(connection)
        except Exception as error:
            self._failed(error)
            return False
        self._unwritten.clear()
        self._tables_added, self.problem = True, None
        return True

    def _failed(self, error: Exception) -> None:
        # Opening the file again checks it all, which a lock or a full disk does not call for.
        if salvage.error_code(error) not in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL):
            self._disconnect()
        reason = error.message if isinstance(error, Failure) else str(error) or repr(error)
        problem = msg("cannot use {path}: {reason}", path=str(self.path), reason=reason)
        if problem != self.problem:
            log.error("%s", problem)
        self.problem = problem
        if files.is_damage(error):
            self._was_damaged = self._must_replace = True
            self._unwritten |= self.records.keys()
