"""What the command line tells somebody who is new to it, or has made a slip."""

import pytest
from click.testing import CliRunner

from rfcontrol.cli import main
from tests.support.daemon import DaemonProcess

HOUSE = """
radios: {pi: {type: mock}}
sensors: {room: {model: nexus, id: 3}}
devices:
  yard: {type: light, code_on: 5393, code_off: 5396}
  stove: {type: heater, code_on: 4433, code_off: 4436, thermostat: {sensor: room}}
  bell: {type: button, code: 99887}
groups: {outside: [yard]}
"""


@pytest.fixture
def house(tmp_path):
    """With no daemon running."""
    return DaemonProcess(tmp_path, HOUSE)


def test_help_lists_every_command_with_a_whole_sentence():
    text = CliRunner().invoke(main, ["--help"]).stdout
    listed = text.partition("Setting up:")[2]
    assert [name for name in main.list_commands(None) if f"\n  {name} " not in listed] == []
    assert "..." not in listed


def test_help_has_the_types_that_can_be_learned():
    assert "heater|button|cover" in CliRunner().invoke(main, ["learn", "--help"]).stdout


def test_a_misspelled_command_gets_a_guess():
    result = CliRunner().invoke(main, ["stats"])
    assert (result.exit_code, "Did you mean status?" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["yard", "outside"])
def test_thermostat_says_when_there_is_none(house, name):
    done = house.cli("thermostat", name, check=False)
    assert (done.returncode, f"{name} has no thermostat" in done.stderr) == (2, True)


def test_a_button_is_said_to_be_pressed(house):
    assert house.cli("switch", "bell", "on").stdout == "bell  pressed\n"


def test_a_heater_that_is_switched_off_is_not_said_to_stay_on(house):
    assert "nothing will switch it off" in house.cli("switch", "stove", "on").stderr
    assert "nothing keeps the room warm" in house.cli("switch", "stove", "off").stderr


def test_pair_does_not_ask_to_wait_while_nothing_listens(house):
    assert "not running" in house.cli("pair", "room", check=False).stderr
    assert "follows id 9" in house.cli("pair", "room", "--id", "9").stdout


def test_an_unknown_type_is_refused_with_the_known_ones(house):
    done = house.cli("learn", "lamp", "--type", "lamp", check=False)
    assert (done.returncode, "switch, light, heater" in done.stderr) == (2, True)


def test_sniff_says_that_radio_does_not_filter(tmp_path):
    result = CliRunner().invoke(main, ["sniff", "--radio", "pi", "-c", str(tmp_path / "none.yaml")])
    assert "--radio chooses only what --record saves" in result.stderr


@pytest.mark.parametrize("command", ["check", "status", "doctor"])
def test_a_missing_configuration_gets_advice(house, command):
    house.config.unlink()
    done = house.cli(command, check=False)
    assert done.returncode
    assert "name your configuration with -c" in done.stdout + done.stderr
