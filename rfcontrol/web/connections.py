"""Keeps slow and idle clients from using up the connections.

uvicorn alone waits for ever for a request that never ends, and for a client that never reads.
"""

import asyncio
import time

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_CONNECTIONS = 64
#: Seconds for a request to arrive whole, and for a client to take what was sent.
CLIENT_TIMEOUT = 20.0


class ImpatientProtocol(H11Protocol):
    _timer: asyncio.TimerHandle | None = None
    _waiting_since = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_waiting()
        if len(self.connections) > MAX_CONNECTIONS:
            self._make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer:
            self._timer.cancel()

    def on_response_complete(self) -> None:
        self._start_waiting()
        super().on_response_complete()

    def pause_writing(self) -> None:
        self._start_waiting()
        super().pause_writing()

    @property
    def _waits_for_client(self) -> bool:
        unfinished = self.conn.their_state in (h11.IDLE, h11.SEND_BODY)
        return unfinished or self.transport.get_write_buffer_size() > 0

    def _start_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._waiting_since = time.monotonic()
        self._timer = self.loop.call_later(CLIENT_TIMEOUT, self._give_up)

    def _give_up(self) -> None:
        if self._waits_for_client:
            self.transport.abort()

    def _make_room(self) -> None:
        """Drop whoever has kept us waiting longest, which is the newcomer if all others work."""
        ours = (c for c in self.connections if isinstance(c, ImpatientProtocol))
        longest = min((c for c in ours if c._waits_for_client), key=lambda c: c._waiting_since)
        self.connections.discard(longest)
        longest.transport.abort()
