"""Apprise, in a process of its own: it takes more memory than the daemon may keep.

Each line of stdin is a JSON request, and each gets a line on stdout when it is done, in any order.
The process ends with its stdin. Apprise's own words may hold a token, so none are passed on.
"""

import contextlib
import json
import logging
import os
import re
import sys
import threading
from contextvars import ContextVar
from pathlib import Path
from typing import Any

#: What is found out about the request in hand. Apprise carries it into its own threads.
_found: ContextVar[dict[str, Any]] = ContextVar("found")


class _StatusFinder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # ntfy's codes are the HTTP status and two more digits.
        if status := re.search(r"\berror=([1-5][0-9]{2})", record.getMessage()):
            _found.get({})["status"] = int(status[1])


def _note_server(event: str, arguments: tuple[Any, ...]) -> None:
    """Only the service's plugin knows where it connects. The daemon can then watch that cheaply."""
    if event == "socket.getaddrinfo" and str(arguments[1]).isdigit():
        _found.get({})["server"] = [arguments[0], int(arguments[1])]


def _send(request: dict[str, Any]) -> str:
    import apprise

    url = request["url"]
    if request["is_alarm"] and re.match("ntfys?:", url) and "priority=" not in url:
        url += "&priority=max" if "?" in url else "?priority=max"
    # Without the blank masks, a phone would fetch Apprise's logo from the internet.
    # A redirect to an operator's "top up" page ends in 200, which would pass for a delivery.
    asset = apprise.AppriseAsset(
        app_id="rfcontrol",
        async_mode=False,
        image_url_mask="",
        image_url_logo="",
        http_redirects=False,
    )
    services = apprise.Apprise(asset=asset)
    if not services.add(url):
        return "invalid"
    if "overflow=" not in url:  # or a service with a short limit would refuse it for ever
        services[0].overflow_mode = apprise.OverflowMode.SPLIT
    sent = services.notify(
        title=request["title"],
        body=request["body"],
        body_format=apprise.NotifyFormat.TEXT,
        notify_type=apprise.NotifyType.FAILURE if request["is_alarm"] else apprise.NotifyType.INFO,
    )
    return "sent" if sent else "failed"


def _answer(request: dict[str, Any], answers: int) -> None:
    _found.set(answer := {"number": request["number"], "result": "failed"})
    try:
        answer["result"] = _send(request)
    except ImportError:
        answer["result"] = "missing"
    finally:
        os.write(answers, json.dumps(answer).encode() + b"\n")


def main() -> None:
    # The radios come first, for the processor and for memory.
    os.nice(10)
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("500")
    answers = os.dup(1)
    os.dup2(2, 1)  # a plugin may print
    logging.getLogger("apprise").addHandler(_StatusFinder())
    sys.addaudithook(_note_server)
    for line in sys.stdin.buffer:
        threading.Thread(target=_answer, args=(json.loads(line), answers), daemon=True).start()
    os._exit(0)


if __name__ == "__main__":
    main()
