"""`rfcontrol history`."""

from pathlib import Path
from urllib.parse import urlencode

import click

from rfcontrol.cli.options import config_option, given, json_option
from rfcontrol.cli.output import report
from rfcontrol.cli.status import local_time
from rfcontrol.client.connection import connect


@click.command()
@click.argument("name", required=False)
@click.option("-n", "--limit", default=40, show_default=True, help="How many of the newest lines.")
@config_option
@json_option
def history(name: str | None, limit: int, config_path: Path, as_json: bool) -> None:
    """Show what was heard, sent and refused, and who asked.

    \b
    Examples:
      rfcontrol history
      rfcontrol history bedroom_heater -n 200
    """
    query = urlencode(given(limit=limit, subject=name or None), errors="replace")
    with connect(config_path, only_looking=True) as client:
        entries = client.get(f"/api/history?{query}")
    if not entries:
        click.echo(f"Nothing in the history{f' about {name}' if name else ''}.", err=True)
    width = min(24, max((len(entry["subject"]) for entry in entries), default=0))
    for entry in entries:
        line = f"{local_time(entry['at'])}  {entry['subject']:{width}}  {entry['kind']:7}  "
        line += f"{entry['text']} ({entry['by']})"
        if entry["count"] > 1:
            line += f", {entry['count']} times until {local_time(entry['last_at'])}"
        report(as_json, entry, line)
