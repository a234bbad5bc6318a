from collections import Counter

import pytest

from rfcontrol.core.errors import BadInput
from rfcontrol.radios.mock import MockRadio

CONFIG = """
max_watts: 2500
sensors: {a: {topic: a}, b: {topic: b}}
devices:
  a: {type: heater, code_on: 1001, code_off: 1002, watts: 2000, thermostat: {sensor: a}}
  b: {type: heater, code_on: 2001, code_off: 2002, watts: 2000, thermostat: {sensor: b}}
  c: {type: heater, code_on: 3001, code_off: 3002, watts: 1500, max_on: 1h}
  kettle: {code_on: 4001, code_off: 4002, watts: 1500}
  pump: {code_on: 5001, code_off: 5002, watts: 1500}
"""
B_IN_THE_BARN = CONFIG.replace("2002,", "2002, radio: barn,") + (
    "radios: {pi: {type: mock}, barn: {type: mock}}"
)


@pytest.fixture
def home(start_home):
    return start_home(CONFIG)


def running(home):
    return [name for name in home.daemon.config.devices if home.state(name) == "ON"]


def run(home, minutes, **temperatures):
    """Minutes for which each device ran."""
    counts = Counter()
    for _ in range(minutes):
        for topic, temperature in temperatures.items():
            home.publish(topic, temperature)
        home.wait(60)
        assert len(running(home)) <= 1
        counts.update(running(home))
    return counts


def test_the_coldest_room_goes_first_but_the_other_gets_turns(home):
    counts = run(home, 180, a=17, b=10)
    assert counts["b"] > 3 * counts["a"] > 0


def test_equally_cold_rooms_share_evenly_without_flapping(home):
    counts = run(home, 240, a=15, b=15.2)
    assert abs(counts["a"] - counts["b"]) <= 15
    assert len([e for e in home.history("a") if e.kind == "changed"]) <= 17


def test_the_next_heater_waits_until_the_offs_of_the_last_have_gone_out(home):
    run(home, 5, a=17)
    home.codes()
    home.publish("b", 3)
    assert home.view("b")["waiting_for_power"]
    home.wait(9)
    assert (home.codes(), running(home)) == ([1002, 1002, 1002, 2001], ["b"])


def test_a_heater_switched_on_by_fob_makes_the_others_give_way(home):
    run(home, 1, a=17)
    home.press(3001)
    assert running(home) == ["c"]


def test_taking_turns_does_not_extend_max_on(home):
    home.switch("c", "on")
    assert run(home, 61, a=10)["a"] > 0
    assert run(home, 120, a=10)["c"] == 0


def test_other_loads_push_heaters_out_and_are_refused_when_that_is_not_enough(home):
    run(home, 5, a=17)
    home.codes()
    home.switch("kettle", "on")
    home.wait(1)
    assert (home.codes(), running(home)) == ([1002, 4001], ["kettle"])
    with pytest.raises(BadInput, match="3000 W"):
        home.switch("pump", "on")
    home.switch("kettle", "off")
    assert run(home, 5, a=17)["a"] > 0


def test_off_ends_the_wait_for_power(home):
    run(home, 1, a=2)
    home.switch("c", "on")
    assert home.view("c")["waiting_for_power"]
    home.switch("c", "off")
    assert run(home, 30, a=25)["c"] == 0


def test_a_load_that_a_fob_puts_past_the_budget_is_switched_off_again(home):
    home.switch("kettle", "on")
    home.wait(1)
    home.press(5001)
    assert (running(home), home.codes()[-1]) == (["kettle"], 5002)


def test_a_lowered_budget_switches_off_the_load_that_came_last(start_home):
    home = start_home(CONFIG.replace("2500", "3000"))
    for name in ("pump", "kettle"):
        home.switch(name, "on")
        home.wait(1)
    home.reload(CONFIG)
    assert running(home) == ["pump"]


def test_after_a_crash_the_next_heater_still_waits_for_the_offs_of_the_last(home):
    run(home, 5, a=17)
    home.publish("b", 3)
    home.crash()
    home.codes()
    home.start().publish("b", 3)
    home.wait(12)
    codes = home.codes()
    assert codes[: codes.index(2001)].count(1002) == 3


def test_heaters_take_turns_even_with_no_min_cycle(start_home):
    home = start_home(CONFIG.replace("{sensor:", "{min_cycle: 0, sensor:"))
    assert run(home, 40, a=17, b=10)["a"] > 0


async def start_without_the_barn(radio):
    radio.health.problem = "unplugged" if radio.name == "barn" else None


@pytest.mark.parametrize("restart", [False, True])
def test_a_heater_that_no_radio_reaches_takes_no_power_from_the_others(
    start_home, restart, monkeypatch
):
    home = start_home(B_IN_THE_BARN)
    run(home, 4, b=25)
    home.do(home.radio("barn").set_problem, "unplugged")
    run(home, 1, b=1)
    if restart:
        home.crash()
        monkeypatch.setattr(MockRadio, "start", start_without_the_barn)
        home.start()
    assert run(home, 60, a=4, b=1)["a"] >= 59


def test_a_heater_out_of_reach_that_a_fob_switched_on_keeps_its_watts(start_home):
    home = start_home(B_IN_THE_BARN)
    run(home, 4, b=25)
    home.do(home.radio("barn").set_problem, "unplugged")
    run(home, 1, b=1)
    home.press(2001)
    assert run(home, 30, a=4, b=1)["a"] == 0


def test_a_freezing_room_gets_its_turns_though_it_would_preheat_too(start_home):
    home = start_home("""
        max_watts: 2000
        location: {latitude: 55, longitude: 0, timezone: UTC}
        tariff: {prices: {"11:00": 1, "18:00": 6}}
        sensors: {a: {topic: a}, b: {topic: b}}
        devices:
          a: {type: heater, code_on: 1, code_off: 2, watts: 1500,
              thermostat: {sensor: a, target: 1, preheat: 6}}
          b: {type: heater, code_on: 3, code_off: 4, watts: 1500, thermostat: {sensor: b}}
    """)
    states = []
    for temperature in [0] + [3] * 150:
        home.publish("a", temperature)
        home.publish("b", 4)
        home.wait(60)
        states.append(home.state("a"))
    assert states[-90:].count("ON") >= 30
