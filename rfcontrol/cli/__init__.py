"""The command line. Each command is imported only when it runs, to keep the daemon small."""

import signal
from importlib import import_module
from typing import Any

import click

from rfcontrol.core.errors import BadInput, Failure, closest

#: The headings of `--help`.
_SECTIONS = {
    "Setting up": ("demo", "learn", "import", "pair", "password", "check", "reload"),
    "Every day": ("status", "switch", "thermostat", "home", "away", "reset", "schedule", "energy"),
    "Looking after it": ("doctor", "history", "notify", "backup", "restore"),
    "Signals": ("sniff", "send", "decode", "encode"),
    "Run by the service": ("run", "node", "safe-stop"),
    "Apart from the house": ("collide",),
}
_COMMANDS = [name for names in _SECTIONS.values() for name in names]
#: Every other command is in the module of its own name.
_MODULES = {
    **dict.fromkeys(("switch", "thermostat", "pair", "reload"), "control"),
    **dict.fromkeys(("home", "away", "reset", "schedule"), "household"),
    **dict.fromkeys(("history", "energy", "notify"), "reports"),
    "restore": "backup",
    "import": "import_",
    "safe-stop": "safe_stop",
}


def _command(name: str) -> click.Command:
    members = vars(import_module(f"{__name__}.{_MODULES.get(name, name)}")).values()
    return next(m for m in members if isinstance(m, click.Command) and m.name == name)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            return _command(cmd_name)
        if not ctx.resilient_parsing and (guess := closest(cmd_name, _COMMANDS)):
            ctx.fail(f"No such command {cmd_name!r}. Did you mean {guess}?")
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for heading, names in _SECTIONS.items():
            with formatter.section(heading):
                rows = [
                    (name.ljust(width), _command(name).get_short_help_str(100)) for name in names
                ]
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Failure as failure:
            click.echo(f"Error: {failure}", err=True)
            if failure.hint:
                click.echo(f"Hint: {failure.hint}", err=True)
            ctx.exit(2 if isinstance(failure, BadInput) else 1)


def _show_version(ctx: click.Context, _option: click.Parameter, asked: bool) -> None:
    if asked:
        from rfcontrol.core.version import VERSION, build_id

        click.echo(f"rfcontrol, version {VERSION}+{build_id()}")
        ctx.exit()


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and the build, and exit.",
)
def main() -> None:
    """Learn 433 MHz remotes and switch their relays.

    \b
    Examples:
      rfcontrol demo                  try it on a simulated house
      rfcontrol learn yard_light      press the fob when asked
      rfcontrol switch yard_light on
    """
    # A script's background jobs inherit an ignored SIGINT, and `kill -INT` should still end them.
    signal.signal(signal.SIGINT, signal.default_int_handler)
