"""What a sender, the bot and the heartbeat share: each keeps trying to reach something."""

import asyncio
import contextlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from rfcontrol.core.alerts import Condition
from rfcontrol.core.errors import Failure
from rfcontrol.core.messages import Message
from rfcontrol.daemon.api import Daemon, views
from rfcontrol.notify.addresses import Letter

log = logging.getLogger(__name__)

#: Shorter failures are common on a mobile link, and raise no alert.
ALERT_AFTER = 60.0


class Worker(ABC):
    def __init__(self, daemon: Daemon, name: str) -> None:
        self._daemon, self.name = daemon, name
        #: Held during work that a stop or a reload should let finish.
        self.busy = asyncio.Lock()
        #: Why the last attempt failed.
        self.problem: Message | None = None
        self._failing_since = 0.0
        self._worked_at: float | None = None

    @abstractmethod
    async def run(self) -> None: ...

    @abstractmethod
    async def test(self, letter: Letter) -> None:
        """Try now. Raises a Failure."""

    @abstractmethod
    def alerts(self) -> Iterator[Condition]: ...

    def view(self) -> dict[str, Any]:
        return {"problem": self.problem, "sent_at": views.timestamp(self._daemon, self._worked_at)}

    @contextlib.contextmanager
    def _attempt(self) -> Iterator[None]:
        """Its Failure is noted and passed on."""
        try:
            yield
        except Failure as error:
            if self.problem is None:
                self._failing_since = self._daemon.now().mono
            if error.message != self.problem:
                log.warning("%s: %s", self.name, error.message)
            self.problem = error.message
            raise
        self.problem, self._worked_at = None, self._daemon.now().wall

    def _has_failed_for(self, seconds: float) -> bool:
        return bool(self.problem) and self._daemon.now().mono - self._failing_since >= seconds
