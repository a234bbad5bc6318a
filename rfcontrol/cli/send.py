"""`rfcontrol send`."""

from pathlib import Path

import click

from rfcontrol.cli.options import config_option, given, json_option
from rfcontrol.cli.output import report
from rfcontrol.cli.signal_options import signal_options
from rfcontrol.client.connection import connect
from rfcontrol.signals import Transmission, to_spec


@click.command()
@signal_options
@click.option("--hold", metavar="TIME", help="Keep sending for this long, as a held button does.")
@click.option("--radio", metavar="NAME", help="Default: the first that can send it.")
@config_option
@json_option
def send(
    transmission: Transmission, config_path: Path, as_json: bool, **options: str | None
) -> None:
    """Send a signal, whether or not a device has it.

    Only heaters and devices with max_on follow it in their state.

    \b
    Examples:
      rfcontrol send 5393
      rfcontrol send 5393 --hold 3s            to pair a learning relay
      rfcontrol send '{code: 2661182867, length: 32, protocol: 2}'
    """
    signals = [to_spec(signal) for signal in transmission.signals]
    body = given(signal=signals, repeats=transmission.repeats, **options)
    with connect(config_path) as client:
        sent = client.post("/api/send", body)
    report(as_json, sent, f"Sent {sent['repeats']} repeats on radio {sent['radio']}")
