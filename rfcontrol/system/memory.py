"""Gives freed memory back to the system."""

import asyncio
import ctypes

_TRIM_EVERY = 20.0


async def keep_trimming() -> None:
    """glibc would keep for ever much of what a reload, a backup or a large answer took."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    while trim:
        trim(0)
        await asyncio.sleep(_TRIM_EVERY)
