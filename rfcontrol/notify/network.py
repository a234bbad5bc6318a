"""All that this face does over the network. Tests and the demo put their own in its place."""

import asyncio
import contextlib
import itertools
import json
import socket
import ssl
import sys
from base64 import b64encode
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from rfcontrol.core.errors import Failure
from rfcontrol.core.messages import Message, msg
from rfcontrol.core.threads import in_daemon_thread
from rfcontrol.core.version import VERSION
from rfcontrol.system.tls import client_context

#: A host and a port.
Server = tuple[str, int]

#: With room for a Pi Zero to load Apprise.
_CHILD_ANSWERS_WITHIN = 90.0
_CONNECT_WITHIN = 10.0
_LARGEST_RESPONSE = 1 << 20
_TLS_PORTS = (443, 465)
MAIL_PORTS = (25, 465, 587)

_tls = cache(client_context)


class Unreachable(Failure):
    """Its message names no URL, as that holds the token."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    body: bytes
    #: The server's clock.
    wall: float | None = None


class Network:
    def __init__(self) -> None:
        self._child: _Child | None = None
        #: Kept open between long polls, as each handshake costs kilobytes of mobile data.
        self._idle: dict[tuple[str, str], HTTPConnection] = {}

    async def apprise(self, url: str, title: str, body: str, is_alarm: bool) -> dict[str, Any]:
        """The child's answer. Requests that overlap share one child."""
        if self._child is None or self._child.is_closed:
            self._child = _Child()
        return await self._child.ask(
            {"url": url, "title": title, "body": body, "is_alarm": is_alarm}
        )

    async def can_reach(self, server: Server) -> bool:
        def connect() -> None:
            with socket.create_connection(server, _CONNECT_WITHIN) as connection:
                # A mobile operator's "top up" page takes any connection, but fails at TLS
                # and does not greet as a mail server does.
                if server[1] in _TLS_PORTS:
                    _tls().wrap_socket(connection, server_hostname=server[0]).close()
                elif server[1] in MAIL_PORTS and not connection.recv(512).startswith(b"220"):
                    raise ConnectionError

        try:
            await in_daemon_thread(connect, "notify-probe")
        except (OSError, ValueError):
            return False
        return True

    async def request(
        self, url: str, body: object = None, *, timeout: float = 20.0, keep_open: bool = False
    ) -> Response:
        """A POST of `body` as JSON, or a GET without one."""
        parts = urlsplit(url)
        place = (parts.scheme, parts.netloc)
        idle = self._idle.pop(place, None) if keep_open else None
        try:
            async with asyncio.timeout(timeout + _CONNECT_WITHIN):
                connection, response = await in_daemon_thread(
                    lambda: _exchange(idle, url, body, timeout), "notify-request"
                )
        except (OSError, HTTPException, ValueError) as error:
            raise Unreachable(_why_unreachable(error)) from None
        if keep_open:
            self._idle[place] = connection
        else:
            connection.close()
        return response

    async def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1].close()
        if self._child:
            await self._child.close()


class _Child:
    """One run of child.py. It is ended as soon as nobody waits for it."""

    def __init__(self) -> None:
        self.is_closed = False
        self._numbers = itertools.count()
        self._requests: asyncio.Queue[bytes] = asyncio.Queue()
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._running = asyncio.create_task(self._run())

    async def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        number = next(self._numbers)
        answer = self._waiting[number] = asyncio.get_running_loop().create_future()
        self._requests.put_nowait(json.dumps(request | {"number": number}).encode() + b"\n")
        try:
            await asyncio.wait(
                [answer, self._running],
                timeout=_CHILD_ANSWERS_WITHIN,
                return_when=asyncio.FIRST_COMPLETED,
            )
            return answer.result() if answer.done() else {"result": "no answer"}
        finally:
            del self._waiting[number]
            if not self._waiting:
                self._end()

    async def close(self) -> None:
        self._end()
        await asyncio.wait([self._running])

    def _end(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self._running.cancel()

    async def _run(self) -> None:
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "rfcontrol.notify.child"),
                stdin=pipe,
                stdout=pipe,
                stderr=asyncio.subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the daemon, which lets it finish
            )
        except OSError:
            self.is_closed = True
            return
        assert process.stdin and process.stdout
        feeding = asyncio.create_task(self._feed(process.stdin))
        try:
            async for line in process.stdout:
                answer = json.loads(line)
                if waiting := self._waiting.get(answer["number"]):
                    waiting.set_result(answer)
        finally:
            self.is_closed = True
            feeding.cancel()
            process.stdin.close()
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def _feed(self, stdin: asyncio.StreamWriter) -> None:
        while True:
            stdin.write(await self._requests.get())


def _exchange(
    connection: HTTPConnection | None, url: str, body: object, timeout: float
) -> tuple[HTTPConnection, Response]:
    parts = urlsplit(url)
    host = parts.hostname or ""
    if connection is None and parts.scheme == "https":
        connection = HTTPSConnection(host, parts.port or 443, timeout=timeout, context=_tls())
    elif connection is None:
        connection = HTTPConnection(host, parts.port or 80, timeout=timeout)
    headers = {"User-Agent": f"rfcontrol/{VERSION}"}
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    path = quote(parts.path or "/", "%/:@+,;=")
    path += f"?{quote(parts.query, '%/:@+,;=&?')}" if parts.query else ""
    try:
        if body is None:
            connection.request("GET", path, headers=headers)
        else:
            headers["Content-Type"] = "application/json"
            connection.request("POST", path, json.dumps(body).encode(), headers)
        answer, wall = connection.getresponse(), None
        with contextlib.suppress(ValueError):
            wall = parsedate_to_datetime(answer.getheader("Date", "")).timestamp()
        return connection, Response(answer.status, answer.read(_LARGEST_RESPONSE), wall)
    except BaseException:
        connection.close()
        raise


def _why_unreachable(error: Exception) -> Message:
    if isinstance(error, ssl.SSLCertVerificationError):
        return msg("its certificate is not trusted, or this machine's clock is wrong")
    if isinstance(error, socket.gaierror):
        return msg("its name cannot be looked up: the internet may be down")
    return msg("it cannot be reached")
