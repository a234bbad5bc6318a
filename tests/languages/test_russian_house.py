"""The real daemon, asked in Russian. Its ids have a digit, so a Latin word is English left over."""

import re
from urllib.parse import quote

import pytest

from rfcontrol.signals import Raw, Transmission
from tests.learning.conftest import Owner
from tests.support.asgi import ask
from tests.support.daemon import DaemonProcess
from tests.support.phone import API_URL, TOKEN, Internet
from tests.support.premises import Premises, folder_in_memory

HOUSE = f"""
location: {{timezone: UTC}}
max_watts: 2000
tariff: {{price: 6.5, currency: ₽}}
radios: {{r1: {{type: mock}}}}
sensors:
  s1: {{name: Спальня, topic: s1, min: 5}}
devices:
  d1: {{name: Тёплая печка, type: heater, code_on: 1001, code_off: 1002, watts: 1000,
       thermostat: {{sensor: s1, target: 10, away: 6}}}}
  d2: {{name: Свет во дворе, type: light, code_on: 2001, code_off: 2002}}
  d3: {{name: Духовка, code_on: 3001, code_off: 3002, watts: 1500}}
  d4: {{name: Чайник, code_on: 4001, code_off: 4002, watts: 1500}}
  d5: {{name: Фонарь, code_toggle: 5001}}
  d6: {{name: Штора, type: cover, code_open: 6001, code_close: 6002, code_stop: 6003,
       travel_time: 10s}}
groups:
  g1: {{name: Кухня, devices: [d3, d4]}}
remotes:
  a1: {{name: Чердак, type: smoke, buttons: {{alarm: 900001}}, lock_off: [d1]}}
schedules:
  t1: {{name: Вечер, at: "12:02", action: {{device: d2, set: on}}}}
notify:
  language: ru
  title: Дача
  daily: "12:30"
  telegram: {{token: '{TOKEN}', chats: [42], api_url: '{API_URL}'}}
"""
#: Where an answer has words for the owner.
SPOKEN = {"text", "error", "remedy", "problem", "warning", "warnings", "message", "summary"}
SPOKEN |= {"label", "labels", "help", "prompt", "notice", "held_off", "reason_text"}
#: The page has its own words for these.
STATES = re.compile(r"ON|OFF|UNKNOWN|OPEN(ING)?|CLOS(ED|ING)|[a-z]\d[ .]\w+")


@pytest.fixture
def home():
    with folder_in_memory() as folder:
        home = Premises(folder, HOUSE)
        Internet(home)
        home.start().publish("s1", 15)
        yield home
        home.close()


def in_russian(home, method, path, body=...):
    return ask(home, method, f"/api/{path}", body, X_Page_Language="ru").json


def sentences(data, is_spoken=False):
    if isinstance(data, dict):
        return [s for k, v in data.items() for s in sentences(v, k in SPOKEN)]
    if isinstance(data, list):
        return [s for item in data for s in sentences(item, is_spoken)]
    return [data] if is_spoken and isinstance(data, str) and not STATES.fullmatch(data) else []


def assert_russian(texts):
    assert texts
    assert [t for t in texts if re.search(r"(?<![/\w])(?!rfcontrol|JSON)[A-Za-z_]{2,}\b", t)] == []


def say(home, text):
    telegram = home.network.telegram
    telegram.sent.clear()
    telegram.write(text)
    home.wait(5)
    return "\n".join(text for _, text in telegram.sent)


def live_through_a_bad_day(home):
    home.press(2001, ["r1"])
    home.press(777777, ["r1"])
    home.do(home.play, Transmission((Raw((300, -900, 1500, -400) * 6 + (700, -9000)),), 8), ["r1"])
    in_russian(home, "POST", "devices/d1/thermostat", {"target": 19.5, "mode": "heat"})
    in_russian(home, "POST", "devices/d6/set", {"state": "open"})
    in_russian(home, "POST", "devices/g1/set", {"state": "on"})
    in_russian(home, "POST", "send", {"signal": 123456})
    in_russian(home, "POST", "presence", {"state": "away"})
    for degrees in range(14, 2, -1):
        home.publish("s1", degrees + 0.5)
        home.wait(180)
    home.publish("s1", "{")
    home.press(900001, ["r1"])
    home.wait(10)


def test_alerts_history_and_messages(home):
    live_through_a_bad_day(home)
    home.reboot(600)
    home.start().wait(3600)
    status = in_russian(home, "GET", "status")
    assert {"alarm", "sensor_silent"} <= {alert["kind"] for alert in status["alerts"]}
    history = sentences(in_russian(home, "GET", "history?limit=1000"))
    assert "Спальня: слишком холодно, 4,5 °C при пороге 5 °C" in history
    assert "режим: обогрев, цель 19,5 °C" in history
    assert_russian([*sentences(status), *history])
    messages = [text for _, text in home.network.telegram.sent]
    assert any("пн 04.01.2027 12:" in text and "Дым: Чердак." in text for text in messages)
    assert_russian([re.sub("`.*?`", "", text) for text in messages])


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "devices/g1/set", {"state": "on"}),
        ("POST", "devices/d5/set", {"state": "off"}),
        ("POST", "devices/d2/set", {"state": "off", "for": "5m"}),
        ("POST", "devices/Баня/set", {"state": "on"}),
        ("POST", "devices/d2/thermostat", {"target": 20}),
        ("POST", "devices/d1/thermostat", {"target": 99.5}),
        ("POST", "presence", {"home_by": "2020-01-01 10:00"}),
        ("POST", "sensors/s1/pair", {}),
        ("POST", "learn", {"name": "Баня", "pasted": ["1 2 3 4 5 6"] * 2}),
        ("POST", "config/devices", {"name": "Духовка", "code_on": 1, "code_off": 2}),
        ("PUT", "config/devices/d9", {"code_on": 7001, "watts": "много"}),
        ("PUT", "config/devices/d9", {"type": "heater", "code_toggle": 7001}),
        ("PUT", "config/sensors/s9", {"topic": "а/#", "min": 10, "max": 5.5}),
    ],
)
def test_refusals(home, method, path, body):
    answer = in_russian(home, method, path, body)
    assert answer["error"]
    assert_russian(sentences(answer.get("problems") or answer))


def test_the_labels_of_every_form(home):
    texts = sentences(in_russian(home, "GET", "schema"))
    names = {"MQTT", "TLS", "Home Assistant", "°C", "°F"}
    assert len(texts) > 200
    assert [text for text in texts if not re.search("[а-я]", text) and text not in names] == []


def test_learning(home):
    owner, seen = Owner(home), []
    radio, play = home.radio("r1"), home.play
    home.radio, home.play = lambda name=None: radio, lambda *a, **k: play(*a, ["r1"], **k)

    def step(*codes, answer=None):
        owner.answer(answer) if answer else owner.press(*codes)
        seen.append(in_russian(home, "GET", "learn"))

    owner.start("Баня")
    for code in (2001, 8001, 9001, 8001, 8001, 8001, 8001):
        step(code)
    step(answer="restart")
    for code in (8001, 8001, 8004, 8004):
        step(code)
    step(answer="test")
    step(answer="tune")
    step(answer="no")
    home.wait(180)
    seen.append(in_russian(home, "GET", "learn"))
    assert len({session["prompt"] for session in seen}) > 6
    assert_russian(sentences(seen))


def test_a_script_gets_english_whatever_its_browser_prefers(home):
    answer = ask(home, "POST", "/api/devices/d2/thermostat", {"target": 20}, Accept_Language="ru")
    assert answer.json == {"error": "d2 has no thermostat"}
    in_russian(home, "POST", "devices/d2/thermostat", {"target": 20})
    assert home.history("d2")[-1].text == "d2 has no thermostat"


@pytest.mark.parametrize("is_stored", [False, True])
def test_the_history_is_searched_as_it_is_shown(home, is_stored):
    live_through_a_bad_day(home)
    if is_stored:
        home.stop()
        home.start()

    def found(search, more=""):
        return in_russian(home, "GET", f"history?limit=1000&search={quote(search)}{more}")

    for entry in found(""):
        if sentences(entry):
            assert entry["id"] in [each["id"] for each in found(entry["text"])], entry["text"]
    assert {entry["subject"] for entry in found("СЛИШКОМ холодно")} == {"s1"}
    assert [entry["text"] for entry in found("теплая 19,5")] == ["режим: обогрев, цель 19,5 °C"]
    assert {entry["by"] for entry in found("вечер")} == {"schedule t1"}
    assert {e["subject"] for e in found("свет вкл", f"&shown=ON={quote('Вкл')}")} == {"d2"}
    assert found("холодно чайник") == []


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("/on свет во дворе на 15 мин", "Свет во дворе: вкл., ещё 15 мин"),
        ("/on Свет во дворе 1ч 30м", "Свет во дворе: вкл., ещё 1 ч 30 мин"),
        ("/switch штора открыть", "Штора: открывается"),
        ("/switch Свет во дворе вкл на 2 часа", "Свет во дворе: вкл., ещё 2 ч 0 мин"),
        ("/target теплая печка 12,5", "Тёплая печка: выкл., 15,0 °C, цель 12,5 °C"),
        ("/target чайник 20", "Не выполнено: у «Чайник» нет термостата"),
        ("/off Баня", "Не выполнено: не найдено: устройство 'Баня'"),
    ],
)
def test_the_bot_understands_and_answers(home, text, reply):
    assert say(home, text) == reply


@pytest.mark.parametrize("when", ["в пятницу в 18:00", "Пт 18:00", "к пятнице 18:00", "fri 18:00"])
def test_the_bot_takes_a_weekday(home, when):
    say(home, "/away")
    assert "пт 08.01.2027 18:00" in say(home, f"/home {when}")


def test_the_bots_help_and_status(home):
    assert_russian([say(home, "/help"), say(home, "/status"), say(home, "привет")])


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("devices/СВЕТ во дворе/set", {"state": "on"}),
        ("devices/кухня/set", {"state": "off"}),
        ("devices/Теплая печка/thermostat", {"target": 12}),
        ("schedules/вечер/pause", {"paused": True}),
        ("alarms/чердак/reset", {}),
        ("devices/Штора", ...),
        ("devices/тёплая печка/temperatures", ...),
        ("sensors/спальня/temperatures", ...),
        ("learn", {"add_to": "Свет во дворе"}),
    ],
)
def test_a_command_takes_a_name(home, path, body):
    assert ask(home, "GET" if body is ... else "POST", f"/api/{path}", body).status < 300


def test_a_command_over_mqtt_takes_a_name(tmp_path, broker, mqtt):
    house = HOUSE.partition("notify:")[0]
    with DaemonProcess(tmp_path, house, broker=broker):
        mqtt.wait("rfcontrol/d2/attributes")
        for topic, payload, answer, value in (
            ("СВЕТ во дворе/set", "ON", "d2/state", "ON"),
            ("Теплая печка/target/set", "12,5", "d1/target", "12.5"),
            ("кухня/set", "OFF", "d3/state", "OFF"),
            ("штора/set", "OPEN", "d6/state", "OPENING"),
        ):
            mqtt.publish(f"rfcontrol/{topic}", payload)
            mqtt.wait(f"rfcontrol/{answer}", value)
        mqtt.publish("rfcontrol/bridge/schedules/вечер/set", "pause")
        mqtt.wait("rfcontrol/bridge/schedules/t1", lambda message: message.json["paused"])
