"""Reaches the daemon over its socket, or stands in for it when none is running."""

import contextlib
import json
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from rfcontrol.client.state_folder import guess_state_dir
from rfcontrol.core.errors import BadInput, Failure
from rfcontrol.core.messages import msg
from rfcontrol.system import control_socket
from rfcontrol.system.permissions import join_command

_ANSWER_WITHIN = 120.0
#: A daemon that holds the state folder but does not answer is starting or stopping.
_WAIT_FOR_SOCKET = 20.0
_STATUS_LINE = re.compile(rb"HTTP/1\.[01] ([0-9]{3}) ")


def path_part(name: str) -> str:
    if not name:
        raise BadInput("{name!r} is not a name", name=name)
    return quote(name, safe="", errors="replace")


class Client:
    def __init__(self, socket_path: Path, *, direct: bool = False) -> None:
        self._socket_path = socket_path
        #: No daemon is running: this process has the radios until the command ends.
        self.direct = direct

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def post(self, path: str, body: dict[str, Any] | None = None) -> Any:
        return self.call("POST", path, body or {})

    def call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        with self._request(method, path, body) as response:
            return json.load(response)

    def download(self, path: str) -> bytes:
        with self._request("GET", path, None) as response:
            return response.read()

    def events(self, path: str = "/api/events") -> Iterator[tuple[str, Any]]:
        """Each server-sent event's name and data: `hello` first, and a `ping` when idle."""
        with self._request("GET", path, None) as response:
            name = ""
            for line in response:
                if line.startswith(b"event: "):
                    name = line[7:].decode().strip()
                elif line.startswith(b"data: "):
                    yield name, json.loads(line[6:])
        raise Failure("the daemon has stopped")

    @contextlib.contextmanager
    def _request(self, method: str, path: str, body: dict[str, Any] | None) -> Iterator[BinaryIO]:
        """Yields the answer's body.

        http.client is slow to import, as it brings `email` and `ssl`. In HTTP/1.0 the body simply
        runs until the socket closes.
        """
        payload = "" if body is None else json.dumps(body)
        head = f"{method} {path} HTTP/1.0\r\nHost: localhost\r\nContent-Length: {len(payload)}"
        try:
            with control_socket.connect(self._socket_path) as sock, sock.makefile("rb") as answer:
                sock.settimeout(_ANSWER_WITHIN)
                sock.sendall(f"{head}\r\n\r\n{payload}".encode())
                if not (status := _STATUS_LINE.match(answer.readline())):
                    raise ConnectionError("it closed the connection")
                while answer.readline().strip():
                    pass  # the headers
                if int(status[1]) >= 400:
                    raise _refusal(int(status[1]), answer)
                yield answer
        except (OSError, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise Failure("lost the daemon: {error}", error=error) from None


def find_daemon(state_dir: Path) -> Client | None:
    for path in control_socket.places(state_dir):
        try:
            control_socket.connect(path).close()
        except PermissionError:
            raise Failure(
                "no permission to use {path}: {remedy}",
                path=path,
                remedy=msg(
                    "use sudo, or run `{command}` and log in again",
                    command=join_command(path, "rfcontrol"),
                ),
            ) from None
        except OSError:
            continue
        return Client(path)
    return None


@contextlib.contextmanager
def connect(config_path: Path, *, only_looking: bool = False) -> Iterator[Client]:
    state_dir, sure = guess_state_dir(config_path)
    if sure and (client := find_daemon(state_dir)):
        yield client
        return

    from rfcontrol.config import ConfigError, load_config
    from rfcontrol.store.lock import AlreadyRunning

    try:
        config = load_config(config_path)
    except ConfigError:
        # A half-edited file must not keep the owner from switching a heater off.
        if client := find_daemon(state_dir):
            yield client
            return
        raise
    deadline = time.monotonic() + _WAIT_FOR_SOCKET
    with contextlib.ExitStack() as stack:
        while not (client := find_daemon(config.state_dir)):
            from rfcontrol.client.stand_in import stand_in

            try:
                client = Client(stack.enter_context(stand_in(config, only_looking)), direct=True)
                break
            except AlreadyRunning:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        yield client


def _refusal(status: int, answer: BinaryIO) -> Failure:
    try:
        reason = json.load(answer)["error"]
    except (ValueError, KeyError):
        reason = msg("the daemon answered {status}; see its log", status=status)
    return BadInput(reason) if status < 500 else Failure(reason)
