"""`rfcontrol energy`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import click

from rfcontrol.cli import output
from rfcontrol.cli.options import config_option, given, json_option
from rfcontrol.client.connection import connect


@click.command()
@click.option("--by", type=click.Choice(["day", "month"]), default="day", help="Default: day.")
@click.option("-n", "--count", type=int, help="How many. Default: 31 days or 12 months.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each period and device.")
@config_option
@json_option
def energy(by: str, count: int | None, as_csv: bool, config_path: Path, as_json: bool) -> None:
    """Show kWh and cost, estimated from watts and time on.

    \b
    Examples:
      rfcontrol energy
      rfcontrol energy --by month --csv > energy.csv
    """
    if as_csv and as_json:
        raise click.UsageError("give --csv or --json, not both")
    path = "/api/energy?" + urlencode(given(by=by, count=count))
    with connect(config_path, only_looking=True) as client:
        if as_csv:
            click.echo(client.download(f"{path}&format=csv"), nl=False)
            return
        report = client.get(path)
    output.report(as_json, report, *_lines(report))


def _lines(report: dict[str, Any]) -> Iterator[str]:
    if not report["devices"]:
        yield "No device has `watts`, so there is nothing to estimate."
        return
    periods = report["periods"]
    first = next((n for n, period in enumerate(periods) if period["devices"]), len(periods) - 1)
    width = max(10, *map(len, report["devices"]))

    def row(label: str, used: dict[str, Any]) -> str:
        cost = "" if used["cost"] is None else f"{used['cost']:12.2f} {report['currency'] or ''}"
        return f"{label:{width}}{used['kwh']:10.1f} kWh{cost}".rstrip()

    yield from (row(period["period"], period) for period in periods[first:])
    yield ""
    yield from (row(key, used) for key, used in report["devices"].items())
    yield row("In all", report)
    yield "\nThese are estimates from each device's watts and its time on."
    if report["cost"] is None:
        yield "Add a `tariff` to see what it costs."
    if report["unmetered"]:
        yield f"Not counted, as they have no `watts`: {', '.join(report['unmetered'])}"
