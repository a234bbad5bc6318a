"""Opens, creates and sets aside the SQLite file. Errors are left to the caller."""

import contextlib
import os
import sqlite3
import stat
import unicodedata
from itertools import count
from pathlib import Path

from rfcontrol.core.errors import Failure
from rfcontrol.core.messages import Message, msg
from rfcontrol.store import salvage, schema

#: A version beyond this is a flipped bit, not a later release.
_HIGHEST_LIKELY_VERSION = 16
#: Where the header says which SQLite may write the file; above 2, none can.
_WRITE_VERSION_AT = 18
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Damaged(Exception):
    def __str__(self) -> Message:
        reason: Message = self.args[0]
        return reason


def is_damage(error: Exception) -> bool:
    return isinstance(error, Damaged) or salvage.error_code(error) in _DAMAGE_CODES


def is_absent(path: Path) -> bool:
    """False also where there is no telling, as in a folder that cannot be read."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def connect(path: Path, wait: float) -> sqlite3.Connection:
    """Open and check the file, waiting up to `wait` seconds for another program's lock."""
    status = path.stat()
    if not (stat.S_ISREG(status.st_mode) and status.st_size):
        raise Damaged(msg("it is empty, or not a file"))
    connection = sqlite3.connect(path, timeout=wait)
    try:
        connection.text_factory = salvage.lenient_text
        # It takes bytes, as text with a damaged letter cannot be passed to Python.
        connection.create_function(
            "folded", 1, lambda data: folded(salvage.lenient_text(data or b""))
        )
        connection.execute("PRAGMA cache_size = -256")
        _check(connection, path)
        # A rollback journal, unlike a write-ahead log, can be read on a full or read-only disk.
        connection.execute("PRAGMA journal_mode = TRUNCATE")
        connection.execute("PRAGMA synchronous = FULL")
    except Exception as error:
        connection.close()
        # These statements are sound, so any complaint about them is about the file.
        garbled = salvage.error_code(error) in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG)
        if garbled or isinstance(error, UnicodeDecodeError | MemoryError):
            raise Damaged(msg("its tables cannot be read")) from error
        raise
    return connection


def folded(text: str) -> str:
    """For comparing without case. SQLite's own `lower` knows only ASCII."""
    return unicodedata.normalize("NFKC", text).casefold().replace("ё", "е")


def create(path: Path) -> None:
    fresh = _build(path, salvaging=False)
    _journal(path).unlink(missing_ok=True)
    fresh.rename(path)


def replace_damaged(path: Path) -> Path:
    """Put a new file with all that is readable in its place. Returns where the old one is kept."""
    fresh = _build(path, salvaging=True)
    aside = next(filter(is_absent, (Path(f"{path}.damaged-{n}") for n in count(1))))
    path.rename(aside)
    if not is_absent(_journal(path)):
        _journal(path).rename(_journal(aside))
    fresh.rename(path)
    return aside


def _check(connection: sqlite3.Connection, path: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if schema.VERSION < version <= _HIGHEST_LIKELY_VERSION:
        raise Failure("it was written by a newer rfcontrol: {remedy}", remedy=msg("upgrade"))
    with path.open("rb") as file:
        write_version = file.read(100)[_WRITE_VERSION_AT:][:1]
    if (
        version != schema.VERSION
        or write_version > b"\2"
        or not schema.is_intact(connection)
        or connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]
    ):
        raise Damaged(msg("it fails its integrity check"))


def _build(path: Path, *, salvaging: bool) -> Path:
    """Built under another name, so that an empty store can only mean damage."""
    path.parent.mkdir(parents=True, exist_ok=True)
    fresh, folder = path.with_suffix(".new"), path.parent.stat()
    for leftover in (fresh, _journal(fresh)):
        leftover.unlink(missing_ok=True)
    try:
        with contextlib.closing(sqlite3.connect(fresh)) as connection, connection:
            connection.execute("BEGIN")
            schema.create(connection)
            if salvaging:
                salvage.copy(path, connection)
    except Exception:
        fresh.unlink(missing_ok=True)
        raise
    # A command run under sudo must not leave a file that the service cannot write.
    with contextlib.suppress(OSError):
        fresh.chmod(folder.st_mode & 0o666)
        os.chown(fresh, -1, folder.st_gid)
        os.chown(fresh, folder.st_uid, -1)
    return fresh


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")
