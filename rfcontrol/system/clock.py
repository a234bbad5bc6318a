"""The machine's clocks."""

import asyncio
import ctypes
import os
import time
from pathlib import Path

from rfcontrol.core.time import Now

_TIME_ERROR = 5
_TIMEX_BYTES = 512  # more than `struct timex` takes on any platform
_ASK_KERNEL_EVERY = 10.0


def is_synchronised() -> bool:
    """Whether a time server has confirmed the wall clock since boot."""
    if Path("/run/systemd/timesync/synchronized").exists():
        return True
    adjtimex = getattr(ctypes.CDLL(None), "adjtimex", None)
    # A zeroed request changes nothing and only reads the clock's state.
    return (
        adjtimex is not None
        and 0 <= adjtimex(ctypes.create_string_buffer(_TIMEX_BYTES)) < _TIME_ERROR
    )


class SystemClock:
    def __init__(self) -> None:
        try:
            self._boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        except OSError:
            self._boot = os.urandom(16).hex()
        self._synchronised = False
        self._ask_at = 0.0

    def __call__(self) -> Now:
        mono = asyncio.get_running_loop().time()
        if not self._synchronised and mono >= self._ask_at:
            self._synchronised = is_synchronised()
            self._ask_at = mono + _ASK_KERNEL_EVERY
        return Now(mono, time.time(), self._boot, self._synchronised)
