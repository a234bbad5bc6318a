"""`rfcontrol check`: validate the configuration, and show how it was understood."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path

import click

from rfcontrol.cli.options import config_option, json_option
from rfcontrol.cli.output import warn
from rfcontrol.config import Config, ConfigError, load_config
from rfcontrol.config.loader import SECTIONS
from rfcontrol.model.devices import DEFAULT_WARM_RATE, ThermostatSettings
from rfcontrol.signals import Code, Raw, Transmission, to_spec


@click.command()
@config_option
@json_option
def check(config_path: Path, as_json: bool) -> None:
    """Validate the configuration.

    Every problem is listed with its file and line. No radio or broker is touched, so this is
    safe while the daemon runs. With --json, every setting is printed as it was understood.

    \b
    Examples:
      rfcontrol check
      rfcontrol check -c house.yaml --json
    """
    try:
        config = load_config(config_path)
    except ConfigError as error:
        if as_json:
            _print_json({"valid": False, "problems": error.problems})
        raise
    warn(*config.warnings)
    if as_json:
        _print_json({"valid": True, "problems": [], **_members(config)})
    else:
        click.echo(f"{config.path} is valid: {_summary(config)}.")


def _summary(config: Config) -> str:
    counts = {section: len(getattr(config, section)) for section in SECTIONS}
    return ", ".join(
        f"{count} {section[:-1] if count == 1 else section}"
        for section, count in counts.items()
        if count or section == "devices"
    )


def _print_json(result: Mapping[str, object]) -> None:
    click.echo(json.dumps(result, default=_plain))


def _members(value: object) -> dict[str, object]:
    assert is_dataclass(value)
    return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}


def _plain(value: object) -> object:
    if isinstance(value, Code | Raw):
        return to_spec(value)
    if isinstance(value, Transmission):
        return {"signals": value.signals, "repeats": value.repeats}
    if isinstance(value, ThermostatSettings):  # programs that read this expect a number
        given = value.warm_rate
        return _members(value) | {"warm_rate": given or DEFAULT_WARM_RATE, "learns": not given}
    if isinstance(value, frozenset):
        return sorted(value)
    return _members(value) if is_dataclass(value) else str(value)
