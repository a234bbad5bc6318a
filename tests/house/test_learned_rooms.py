"""The daemon keeps what it has learned of a room, and acts on what the room says."""

import math
import sqlite3
from random import Random

import pytest

from benchmarks import building
from rfcontrol.house.heating.least_squares import Sums
from rfcontrol.house.heating.outlook import first_to_freeze
from rfcontrol.store.history import Sample
from tests.support.home import Home
from tests.support.rooms import HOUR, MONDAY, STEP, Room, configuration

ON, OFF = 1001, 1002
RADIOS = "radios: {pi: {type: mock}, shed: {type: mock}}"


def with_history(folder, config):
    """A home that starts on three days of history and no model, as after an upgrade."""
    home, room, on = Home(folder, config, wall=MONDAY).start(), Room(), False
    for ago in range(72 * HOUR, 0, -STEP):
        target = 14 if ago > 48 * HOUR else 7
        on = room.air < target + (0.5 if on else -0.5)
        home.daemon.history.sample(Sample(MONDAY - ago, "hall", round(room.air, 1), target, on))
        room.live(on, -8)
    home.stop()
    home.start().wait(10)
    live(home, room, 0.5)
    return home, room


def live(home, room, hours, hears=("pi", "shed"), name="hall"):
    for _ in range(round(hours * HOUR / STEP)):
        home.publish(name, round(room.air, 1))
        home.wait(STEP)
        codes = [sent.code for sent in home.sent if sent.radio in hears]
        room.live(codes[-1:] == [ON], -8)


def thermostat(home, name="hall"):
    return home.view(name)["thermostat"]


@pytest.fixture
def learned(tmp_path):
    home, room = with_history(tmp_path, configuration(["hall"], top=RADIOS))
    yield home, room
    home.stop()


def test_it_starts_from_the_history_that_exists(learned):
    home, _ = learned
    assert thermostat(home)["learned"]
    sentence = first_to_freeze([home.daemon.house.appliances["hall"].thermostat], home.daemon.now())
    hours = thermostat(home)["hours_to_frost"]
    assert sentence == f"Unheated, hall_air would reach 0 °C in about {hours} h."
    assert 40 < hours < 90


@pytest.mark.parametrize("how", ["reload", "stop", "power cut"])
def test_the_model_follows_a_room_whose_heater_and_sensor_are_renamed(learned, how):
    home, room = learned
    live(home, room, 1)
    before, renamed = thermostat(home)["hours_to_frost"], configuration(["porch"], top=RADIOS)
    if how == "reload":
        home.reload(renamed)
    else:
        home.stop() if how == "stop" else home.reboot(after=60)
        home.write_config(renamed)
        home.start()
    live(home, room, 0.1, name="porch")
    assert thermostat(home, "porch")["hours_to_frost"] == pytest.approx(before, rel=0.3)


def test_a_damaged_model_is_learned_again_from_the_history(learned, tmp_path):
    home, room = learned
    home.stop()
    connection = sqlite3.connect(tmp_path / "state/state.sqlite3")
    with connection:
        connection.execute("UPDATE room_models SET body = replace(body, '0.', '9.')")
    connection.close()
    assert not thermostat(home.start())["learned"]
    live(home, room, 0.2)
    assert thermostat(home)["learned"]


def test_an_off_that_the_relay_missed_is_sent_by_another_radio_before_any_alert(learned):
    home, room = learned
    home.switch("hall", "on", "10m")
    live(home, room, 0.1)
    home.thermostat("hall", mode="off")
    for _ in range(60):  # the relay has gone deaf to the first radio
        room.forced = not any(sent.radio == "shed" for sent in home.sent)
        live(home, room, STEP / HOUR)
        assert "stuck_on:hall" not in home.alerts()
    assert room.forced is False
    assert any(entry.by == "room check" for entry in home.history("hall"))

    home.thermostat("hall", mode="heat", target=25)
    live(home, room, 0.5)
    home.crash()
    home.sent.clear()
    live(home.start(), room, 0.2)
    home.thermostat("hall", mode="off")
    home.wait(200)
    sent = [(each.radio, each.code) for each in home.sent]
    assert set(sent) == {("pi", ON), ("pi", OFF), ("shed", OFF)}
    assert [radio for radio, code in sent if code == OFF][:3] == ["pi"] * 3


def test_a_heater_that_misses_its_on_gets_it_by_its_second_radio(tmp_path):
    config = configuration(["hall"], top=RADIOS, device="radio: [pi, shed],")
    home, room = with_history(tmp_path, config)
    home.thermostat("hall", target=20)
    live(home, room, 4, hears=("shed",))
    assert room.air > 10
    assert not any("no heat" in entry.text for entry in home.history("hall"))
    home.sent.clear()
    home.stop()
    assert {(each.radio, each.code) for each in home.sent} == {("pi", OFF), ("shed", OFF)}


@pytest.mark.parametrize(("forced", "alert"), [(True, "stuck_on"), (False, "not_warming")])
def test_a_verdict_outlasts_a_restart(learned, forced, alert):
    home, room = learned
    home.thermostat("hall", target=7 if forced else 12)
    room.forced = forced
    live(home, room, 4)
    assert f"{alert}:hall" in home.alerts()
    home.reboot(after=600)
    live(home.start(), room, 2)
    assert f"{alert}:hall" in home.alerts()


@pytest.mark.parametrize("how", ["reload", "stop"])
def test_a_heater_that_is_replaced_by_a_small_one_is_no_fault(learned, how):
    home, room = learned
    room.kilowatts, smaller = 0.6, configuration(["hall"], top=RADIOS).replace("2000", "600")
    if how == "reload":
        home.reload(smaller)
    else:
        home.stop()
        home.write_config(smaller)
        home.start()
    live(home, room, 8)
    assert not thermostat(home)["learned"]
    assert [entry.text for entry in home.history("hall") if entry.kind == "alert"] == []


def test_a_second_heater_in_a_learned_room_is_no_stuck_relay(learned):
    home, room = learned
    second = "  more: {type: heater, code_on: 9001, code_off: 9002, watts: 900,"
    config = configuration(["hall"], top=RADIOS) + second + " thermostat: {sensor: hall_air}}"
    home.reload(config)
    home.thermostat("hall", target=20)
    room.kilowatts, room.forced = 2.9, True
    live(home, room, 5)
    assert (home.state("hall"), home.state("more")) == ("ON", "ON")
    assert [entry.text for entry in home.history("hall") if entry.kind == "alert"] == []


def test_watts_that_are_corrected_a_little_keep_the_model(learned):
    home, _ = learned
    home.reload(configuration(["hall"], top=RADIOS).replace("2000", "1800"))
    assert thermostat(home)["learned"]


@pytest.mark.parametrize("seed", range(20))
def test_least_squares_finds_the_best_coefficients_that_are_not_negative(seed):
    random, sums, rows = Random(seed), Sums(6), []
    true = [random.uniform(-1, 2) for _ in range(6)]
    for _ in range(60):
        common = random.gauss(0, 1)
        terms = [common + random.gauss(0, 0.3) for _ in range(5)] + [0.0]
        rows.append([*terms, sum(t * x for t, x in zip(true, terms, strict=True))])
        sums.add(rows[-1], 1.0)

    def error(weights):
        return sum(
            (sum(w * x for w, x in zip(weights, r, strict=False)) - r[-1]) ** 2 for r in rows
        )

    found, _ = sums.fit([random.choice((0, 1)) for _ in range(6)])
    assert min(found) >= 0
    for _ in range(30):
        assert error(found) <= error([max(0, w + random.gauss(0, 0.02)) for w in found]) + 1e-6


def test_the_building_benchmark_foretells_a_simulated_room(tmp_path):
    room, random, on, lines = Room(), Random(1), False, ["hours,inside,outside,heat"]
    for step in range(8 * 288):
        outside = -5 + 4 * math.sin(step / 70)
        on ^= step % 12 == 0 and random.random() < 0.25
        lines.append(f"{step / 12},{room.air:.1f},{outside:.1f},{on:d}")
        room.live(on, outside)
    (tmp_path / "room.csv").write_text("\n".join(lines))
    model, unchanged = building.errors(building.read(tmp_path / "room.csv"))
    assert model < 0.3 < 2 < unchanged
