"""`rfcontrol notify`: how messages to the phone are getting on, and a test of the whole way."""

from pathlib import Path

import click

from rfcontrol.cli.options import config_option, json_option
from rfcontrol.cli.output import report
from rfcontrol.cli.status import notify_lines
from rfcontrol.client.connection import connect
from rfcontrol.core.errors import Failure


@click.command()
@click.option("--test", is_flag=True, help="Send a message to every address, and a heartbeat.")
@config_option
@json_option
def notify(test: bool, config_path: Path, as_json: bool) -> None:
    """Show whether messages reach the phone, or try it.

    \b
    Examples:
      rfcontrol notify
      rfcontrol notify --test
    """
    with connect(config_path, only_looking=True) as client:
        answer = client.post("/api/notify/test") if test else client.get("/api/health")
    if test:
        lines = [f"{each['id']}: {each['problem'] or 'ok'}" for each in answer["results"]]
        report(as_json, answer, *lines)
        if not answer["ok"]:
            raise Failure("not every message got through")
    elif answer["running"]:
        lines = notify_lines(answer["notify"]) or ["Nothing is set up under `notify`."]
        report(as_json, answer["notify"], *lines)
    else:
        report(as_json, answer["notify"], "The daemon is not running, so no messages are sent.")
