"""The installed command and MQTT, with the real GPIO libraries on the fake chip."""

import json
import os
import signal
import stat
import subprocess
import time
from contextlib import contextmanager

import pytest

from rfcontrol.config import load_config
from rfcontrol.signals import Code, Transmission
from tests.support.broker import Client, Mosquitto
from tests.support.daemon import DaemonProcess
from tests.support.programs import wait_for
from tests.support.rig import Rig, press
from tests.support.synthetic import decode, signed

ON, OFF = 5393, 5396
GPIO = "radios: {pi: {type: gpio, tx_pin: 17, rx_pin: 27}}"


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path / "rig")


@pytest.fixture
def house(tmp_path, rig):
    house = DaemonProcess(tmp_path, GPIO, env=rig.env())
    yield house
    house.kill()


@contextmanager
def learning(house, *arguments, stdin=subprocess.DEVNULL):
    log = house.folder / "learn.log"
    command = house.command("learn", *arguments)
    with (
        log.open("w") as stderr,
        subprocess.Popen(
            command, env=house.env, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, text=True
        ) as process,
    ):
        process.said = log.read_text
        try:
            wait_for(lambda: "Press" in process.said(), "the first prompt", 60)
            yield process
        finally:
            process.kill()


def press_until(rig, code, done):
    """As an owner does: again, if a busy machine has spoiled a press."""
    for _ in range(12):
        rig.play(27, press(code))
        time.sleep(0.8)
        if done():
            return


def press_both(rig, said):
    press_until(rig, ON, lambda: "Learned ON" in said())
    press_until(rig, OFF, lambda: "Learned OFF" in said())


def recording(folder, name, *codes):
    pulses = [p for code in codes for p in (*Transmission((Code(code),)).pulses(), -900_000)]
    (folder / name).write_text(" ".join(map(str, pulses)))
    return folder / name


@pytest.mark.parametrize("daemon", [True, False])
def test_with_nobody_there_it_saves_and_sends_nothing(house, rig, daemon):
    if daemon:
        house.start()
    with learning(house, "yard_light", "--type", "light", "--json") as process:
        press_both(rig, process.said)
        assert json.loads(process.communicate(timeout=60)[0])["stage"] == "saved"
    assert process.returncode == 0
    assert rig.durations(17) == []
    assert house.json("status")["devices"]["yard_light"]["state"] == "OFF"
    assert (house.folder / "devices.d" / "yard_light.yaml").exists()


def test_piped_answers_get_a_test_replay(house, rig):
    (answers := house.folder / "answers").write_bytes(b"Y\r\ny\r\n")
    with answers.open() as stdin, learning(house, "lamp", stdin=stdin) as process:
        press_both(rig, process.said)
        assert "Saved lamp" in process.communicate(timeout=60)[0]
    assert process.said().count("> yes") == 2
    sent = decode(signed([*rig.durations(17), 20_000]))
    assert list(dict.fromkeys(p.signal.code for p in sent if p.frames > 2)) == [ON, OFF]


def test_one_code_for_both_becomes_a_toggle_and_a_piped_yes_is_kept_for_the_test(house, rig):
    (answers := house.folder / "answers").write_text("y\n")
    with answers.open() as stdin, learning(house, "lamp", stdin=stdin) as process:
        press_until(rig, ON, lambda: "toggle or a push button" in process.said())
        assert process.wait(60) == 0
    assert load_config(house.config).devices["lamp"].code_toggle.signals[0].code == ON
    assert rig.durations(17)


def test_a_silent_pipe_does_not_hang_it(house, rig):
    with learning(house, "lamp", stdin=subprocess.PIPE) as process:
        press_both(rig, process.said)
        assert process.wait(60) == 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_client_that_goes_frees_the_daemon(house, ending):
    house.start()
    with learning(house, "lamp") as process:
        process.send_signal(ending)
        assert process.wait(60) == (130 if ending == signal.SIGINT else -ending)
    wait_for(lambda: house.api.get("/api/learn") is None, "the session to end")
    assert "Traceback" not in process.said() + house.log


def test_a_timeout_is_a_failure(house):
    done = house.cli("learn", "lamp", "--timeout", "1", check=False, input="")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Timed out" in done.stderr


def test_over_mqtt_it_runs_unattended(tmp_path, rig):
    with (
        Mosquitto(tmp_path) as broker,
        Client(broker) as client,
        DaemonProcess(tmp_path, GPIO, broker=broker, env=rig.env()),
    ):
        client.wait("rfcontrol/bridge/state", "online")
        client.publish("rfcontrol/bridge/request/learn", {"name": "Yard light", "transaction": 7})
        client.wait("rfcontrol/bridge/learn")
        press_both(rig, lambda: " ".join(client.payloads("rfcontrol/bridge/learn")))
        response = client.wait("rfcontrol/bridge/response/learn").json
        assert (response["status"], response["transaction"]) == ("ok", 7)
        assert response["data"]["id"] == "yard_light"
        client.wait_last("rfcontrol/yard_light/state", "OFF")
        assert rig.durations(17) == []

        client.clear()
        client.publish("rfcontrol/bridge/request/learn", {"name": "other"})
        client.wait("rfcontrol/bridge/learn")
        client.publish("rfcontrol/bridge/request/learn", {"cancel": True})
        client.wait("rfcontrol/bridge/response/learn", lambda m: m.json["error"] == "Cancelled.")


def test_recordings_need_no_radio(tmp_path):
    house = DaemonProcess(tmp_path, GPIO)
    on, off = recording(tmp_path, "on.txt", ON), recording(tmp_path, "off.txt", OFF, 777001, OFF)
    assert "777001" in house.cli("learn", "lamp", "--from", on, off).stderr
    house.cli("learn", "gate", "--from", recording(tmp_path, "gate.txt", 88888))
    devices = load_config(house.config).devices
    assert devices["lamp"].code_off.signals == (Code(OFF),)
    assert devices["gate"].code_toggle.signals == (Code(88888),)


@pytest.mark.parametrize(
    ("codes", "reason"),
    [
        ([ON], "same code"),
        ([OFF, 777001], "different codes"),
        ([0xA00001, 0x0B0F02, 0x00C0F3], "rolling code"),
    ],
)
def test_unclear_recordings_are_refused(tmp_path, codes, reason):
    house = DaemonProcess(tmp_path, GPIO)
    on, off = recording(tmp_path, "on.txt", ON), recording(tmp_path, "off.txt", *codes)
    done = house.cli("learn", "lamp", "--from", on, off, check=False)
    assert done.returncode == 2
    assert "off.txt" in done.stderr
    assert reason in done.stderr
    assert not (tmp_path / "devices.d").exists()


def test_learning_from_files_says_what_it_ignores(tmp_path):
    house = DaemonProcess(tmp_path, GPIO)
    done = house.cli("learn", "gate", "--replace", "--from", recording(tmp_path, "gate.txt", 88888))
    assert "Warning: there is no gate to replace" in done.stderr
    assert "Toggle  88888 (protocol 1, 24 bits" in done.stdout


def test_a_running_daemon_takes_what_is_saved_beside_it(tmp_path):
    (old := tmp_path / "ha.yaml").write_text(
        "switch: [{platform: rpi_rf, gpio: 17, switches: {pump: {code_on: 1111, code_off: 2222}}}]"
    )
    with DaemonProcess(tmp_path, "radios: {pi: {type: mock}}") as house:
        house.cli("learn", "gate", "--from", recording(tmp_path, "gate.txt", 88888))
        assert house.state("gate") == "UNKNOWN"
        house.cli("import", old, "--save")
        assert house.state("pump") == "UNKNOWN"


def test_a_strict_umask_shuts_nobody_out(tmp_path):
    house = DaemonProcess(tmp_path / "etc", GPIO)
    house.folder.chmod(0o775)
    if os.geteuid() == 0:
        os.chown(house.folder, 1234, 1234)
    command = house.command("learn", "gate", "--from", recording(tmp_path, "gate.txt", 88888))
    subprocess.run(command, check=True, umask=0o077)
    folder, above = (house.folder / "devices.d").stat(), house.folder.stat()
    assert (folder.st_uid, folder.st_mode) == (above.st_uid, above.st_mode)
    assert stat.S_IMODE((house.folder / "devices.d" / "gate.yaml").stat().st_mode) == 0o644
