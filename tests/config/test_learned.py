import errno
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfcontrol.config import ConfigError, edits, load_config
from rfcontrol.config.learned import (
    add_buttons,
    add_fob,
    read_learned,
    save_all,
    save_learned,
)
from rfcontrol.core.errors import BadInput, Failure, NotFound
from rfcontrol.core.ids import make_id, why_not_id
from rfcontrol.signals import Code

LAMP = {"name": 'on: "Свет" # {x}', "code_on": {"code": 5393, "pulselength": 318}, "code_off": 5396}
OWNED = """
    devices:
      heater: {type: heater, protocol: 2, code_on: 1, code_off: 2, also_on: 3}
    remotes:
      fob: {protocol: 2, buttons: {a: 4}}
"""


@pytest.fixture
def config(load):
    return load(OWNED)


@pytest.fixture
def files(tmp_path):
    return lambda: {file.name: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}


def remove_learned(config, section, id):
    return edits.apply(config, section, id, lambda *_: None, None)[0]


def test_save_read_replace_remove(config, files):
    before = files()
    saved = save_learned(config, "devices", "lamp", LAMP)
    assert saved == load_config(config.path)
    assert saved.devices["lamp"].name == LAMP["name"]
    assert saved.devices["lamp"].source.stat().st_mode & 0o777 == 0o644
    assert read_learned(saved, "devices", "lamp") == LAMP
    renamed = save_learned(saved, "devices", "lamp", LAMP | {"name": "no"})
    assert renamed.devices["lamp"].name == "no"
    assert remove_learned(renamed, "devices", "lamp") == config
    assert files() == before


@pytest.mark.parametrize(
    ("section", "id", "body", "reason"),
    [
        ("devices", "lamp", {"code_on": 1}, "code_off is missing"),
        ("devices", "../lamp", LAMP, "cannot be an id"),
        ("devices", "heater", LAMP, "already in"),
        ("remotes", "heater", {"buttons": {"a": 9}}, "already in"),
        ("devices", "lamp", {"code_toggle": object()}, "cannot be written"),
        ("devices", "lamp", [1], "must be a mapping"),
    ],
)
def test_a_refused_change_changes_nothing(config, files, section, id, body, reason):
    before = files()
    with pytest.raises(BadInput, match=reason):
        save_learned(config, section, id, body)
    assert files() == before


def test_an_edited_file_becomes_the_owners(config, files):
    config = save_learned(config, "devices", "lamp", LAMP)
    with config.devices["lamp"].source.open("a") as file:
        file.write("# by the shed\n")
    before = files()
    assert read_learned(config, "devices", "lamp") is None
    with pytest.raises(BadInput, match="change it there"):
        save_learned(config, "devices", "lamp", LAMP)
    with pytest.raises(BadInput, match="which you wrote or edited"):
        remove_learned(config, "devices", "lamp")
    assert files() == before


def test_the_owners_file_of_that_name_is_kept(load):
    config = load("", lamp="devices: {other: {code_toggle: 1}}")
    with pytest.raises(BadInput, match="never rewritten"):
        save_learned(config, "devices", "lamp", LAMP)


def test_a_device_in_use_cannot_be_removed(config, load):
    save_learned(config, "devices", "lamp", LAMP)
    with pytest.raises(BadInput, match="is still used by all"):
        remove_learned(load("groups: {all: [lamp]}"), "devices", "lamp")
    assert "lamp" in load_config(config.path).devices


def test_a_disk_that_fills_up_changes_nothing(config, files, monkeypatch):
    config = save_learned(config, "devices", "lamp", LAMP)
    before, room = files(), [None]

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(Failure, match="No space left"):
        save_all(config, {"devices": {"lamp": {"code_toggle": 7}, "fan": {"code_toggle": 8}}})
    assert files() == before


def test_additions_to_the_owners_entries_go_to_files_of_their_own(config, files):
    main = config.path.read_bytes()
    config = add_fob(config, "heater", {"also_on": 11})
    config = add_fob(config, "heater", {"also_on": [11, 12], "also_off": {"code": 13}})
    config = add_buttons(config, "fob", {"b": 14})
    assert config.devices["heater"].also_on == (Code(3, 2, 650), Code(11), Code(12))
    assert config.devices["heater"].also_off == (Code(13),)
    buttons = config.remotes["fob"].buttons
    assert (buttons["a"].signals, buttons["b"].signals) == ((Code(4, 2, 650),), (Code(14),))
    assert set(files()) == {"rfcontrol.yaml", "heater.added.yaml", "fob.added.yaml"}
    assert config.path.read_bytes() == main


def test_additions_to_learned_entries_stay_in_their_file(config):
    button = {"code": 21, "action": {"device": "heater", "set": "on"}}
    config = save_learned(config, "devices", "lamp", LAMP)
    config = save_learned(config, "remotes", "car", {"buttons": {"on": button}})
    config = add_fob(config, "lamp", {"also_toggle": 20})
    config = add_buttons(config, "car", {"on": 22, "off": 23})
    assert read_learned(config, "devices", "lamp") == LAMP | {"also_toggle": [20]}
    assert read_learned(config, "remotes", "car") == {
        "buttons": {"on": button | {"code": 22}, "off": 23}
    }


def test_refused_additions(config):
    with pytest.raises(ConfigError, match="also in code_off"):
        add_fob(config, "heater", {"also_on": {"code": 2, "protocol": 2}})
    with pytest.raises(BadInput, match="not one of also_on"):
        add_fob(config, "heater", {"code_on": 9})
    with pytest.raises(NotFound):
        add_fob(config, "ghost", {"also_on": 9})
    with pytest.raises(ConfigError, match="a is also at"):
        add_buttons(config, "fob", {"a": 9})


def test_additions_do_not_outlive_their_entry(config, load):
    add_fob(config, "heater", {"also_on": 11})
    emptied = load("")
    assert "heater is no longer among the devices" in emptied.warnings[0]
    assert save_learned(emptied, "devices", "heater", LAMP).devices["heater"].also_on == ()


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("Свет во дворе", "svet_vo_dvore"),
        ("Küche / Straße", "kuche_strasse"),
        ("Φως", "fos"),
        ("暖房", "device"),
        ("Lamp", "lamp_3"),
        ("Bridge", "bridge_2"),
    ],
)
def test_ids_from_names(name, id):
    assert make_id(name, ["LAMP", "lamp_2"]) == id


@given(st.text())
def test_any_name_gives_a_valid_new_id(name):
    first = make_id(name, ())
    second = make_id(name, [first])
    assert first != second
    assert why_not_id(first) is why_not_id(second) is None


def test_a_button_that_is_learned_again_keeps_its_name(config):
    config = save_learned(
        config, "remotes", "car", {"buttons": {"a": {"code": 8, "name": "Открыть"}}}
    )
    button = add_buttons(config, "car", {"a": 9}).remotes["car"].buttons["a"]
    assert (button.name, button.signals[0].code) == ("Открыть", 9)
