"""Replacing a file so that a power cut leaves the old one or the new one, never half of either."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def write_beside(file: Path, data: bytes, mode: int) -> Iterator[Path]:
    """A hidden file with `data` on the disk. Rename it to `file`, or it is removed."""
    descriptor, name = tempfile.mkstemp(prefix=".", suffix=".tmp", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as draft:
            os.fchmod(descriptor, mode)
            draft.write(data)
            draft.flush()
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Wait until it is on the disk. For a folder, that makes the renames in it last."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
