"""`rfcontrol doctor`."""

import json
import os
import sys
import threading
from dataclasses import asdict
from pathlib import Path

import click

from rfcontrol.cli.options import config_option, json_option
from rfcontrol.doctor.examination import Examination
from rfcontrol.doctor.findings import Finding

_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red", "skip": None}
_TITLE_WIDTH = 16
_INDENT = " " * (_TITLE_WIDTH + 7)


@click.command()
@click.option(
    "--no-send", is_flag=True, help="Transmit nothing: leave out the loop and the test message."
)
@config_option
@json_option
def doctor(no_send: bool, config_path: Path, as_json: bool) -> None:
    """Check the whole installation, and say how to mend what is wrong.

    It asks the running daemon, or else tries the radios itself. No device is switched: the
    loop from transmitter to receiver uses a code that none has. Exits with 1 if a check fails.

    \b
    Examples:
      rfcontrol doctor
      rfcontrol doctor --json | jq '.findings[] | select(.status == "fail")'
    """
    findings = []
    for finding in Examination(config_path, send=not no_send).run():
        findings.append(finding)
        if not as_json:
            click.echo(_lines(finding))
    failed, warned = (sum(f.status == status for f in findings) for status in ("fail", "warn"))
    if as_json:
        click.echo(json.dumps({"ok": not failed, "findings": [asdict(f) for f in findings]}))
    else:
        click.echo(f"\n{failed or 'Nothing'} failed, {warned} warning{'s' * (warned != 1)}.")
    if failed and sum(not thread.daemon for thread in threading.enumerate()) > 1:
        os._exit(1)  # the thread of a check that hung would be waited for
    sys.exit(1 if failed else 0)


def _lines(finding: Finding) -> str:
    status = click.style(f"{finding.status.upper():4}", fg=_COLOURS[finding.status])
    title = " ".join(filter(None, (finding.check, finding.subject)))
    text = finding.text + (f"\nRemedy: {finding.remedy}" if finding.remedy else "")
    return f"{status}  {title + '  ':{_TITLE_WIDTH + 1}}" + text.replace("\n", f"\n{_INDENT}")
