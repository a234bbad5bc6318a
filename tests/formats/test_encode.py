import json
import subprocess

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from rfcontrol.recordings.writing import FORMATS
from rfcontrol.signals import parse_signals, same_signal
from tests.support.programs import program
from tests.support.recordings import codes, decoded, encoded, joined, princeton, run

NEXA = {"code": 0x12345691, "protocol": "nexa"}
MANCHESTER = {
    "raw": [
        width * (-1) ** place
        for place, width in enumerate(500 * int(d) for d in "11112211211222112111122211211")
    ]
    + [-9000]
}
SIGNALS = [
    5393,
    {"code": 5506355, "pulselength": 185},
    {"code": 2661182867, "protocol": 2, "length": 32},
    {"code": 0xA5C, "protocol": "holtek", "length": 12},
    NEXA,
    MANCHESTER,
]


def test_plain_is_the_whole_transmission_on_one_line():
    text = encoded("0x1511", "--pulselength", 300, "--length", 20, "--repeats", 40)
    assert text == joined(princeton(5393, 300, 20) * 40) + "\n"


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("signal", SIGNALS, ids=lambda signal: str(signal)[:30])
@pytest.mark.parametrize("repeats", [5, 25])
def test_every_format_reads_back(format_name, signal, repeats):
    (press,) = decoded(encoded(signal, "--format", format_name, "--repeats", repeats))
    assert same_signal(*parse_signals(press["signal"]), *parse_signals(signal))
    assert repeats - 1 <= press["frames"] <= repeats


@settings(max_examples=40)
@given(st.integers(1, 2**24 - 2), st.integers(180, 600), st.sampled_from(FORMATS))
def test_any_code_reads_back(code, pulselength, format_name):
    assert codes(encoded(code, "--pulselength", pulselength, "--format", format_name)) == [code]


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_list_reads_back_in_order(format_name):
    assert codes(encoded("5393,5396", "--format", format_name)) == [5393, 5396]


def test_tasmota_bytes():
    data = "".join("90" if bit == "1" else "81" for bit in f"{5393:024b}")
    assert encoded(5393, "--format", "b0") == f"RfRaw AA B0 21 03 09 015E 041A 2A62 {data}82 55\n"


def test_broadlink_bytes():
    data = "".join("240c" if bit == "1" else "0c24" for bit in f"{5393:024b}")
    text = encoded(5393, "--pulselength", 365, "--format", "broadlink-hex")
    assert text == f"b2093400{data}0c000174\n"


def test_esphome_is_an_action_in_valid_yaml():
    action = {"code": princeton(5393), "repeat": {"times": 10, "wait_time": "0s"}}
    text = encoded(5393, "--format", "esphome")
    assert yaml.safe_load(text) == [{"remote_transmitter.transmit_raw": action}]


def test_flipper_lines_start_high_and_hold_512_values_at_most():
    text = encoded(5393, "--format", "flipper", "--repeats", 50)
    lines = [list(map(int, line.split()[1:])) for line in text.splitlines()[5:]]
    assert all(line[0] > 0 and len(line) <= 512 for line in lines)
    assert [value for line in lines for value in line] == princeton(5393) * 50


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["5393", "--protocol", "17"], "17"),
        (["5393", "--repeats", "200"], "5 s"),
        (["{raw: [500, -70000]}", "--format", "tasmota"], "65535"),
        (["1", "--length", "128", "--format", "tasmota"], "has room for"),
        ([f"{{raw: {[(-2) ** n * 50 for n in range(10)]}}}", "--format", "tasmota"], "7 different"),
        (["{raw: [500, -500]}", "--repeats", "300", "--format", "broadlink"], "256 times"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(arguments, reason):
    result = run("encode", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert reason in result.stderr


def rtl_433(tmp_path, signal, model, *options):
    path = tmp_path / "sent.ook"
    path.write_text(encoded(signal, "--format", "ook", *options))
    command = [program("rtl_433"), "-c", "/dev/null", "-F", "json", "-r", path]
    command += ["-X", "n=plain,m=OOK_PWM,s=350,l=1050,r=12000,g=2000"]  # 5393 is ffeaee8 to it
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [event for event in map(json.loads, output.splitlines()) if event["model"] == model]


@pytest.mark.parametrize("code", [5393, 11845292])
def test_rtl_433_reads_princeton_as_the_same_code(tmp_path, code):
    events = rtl_433(tmp_path, {"code": code, "pulselength": 460}, "Generic-Remote")
    assert [event["id"] << 8 | event["cmd"] for event in events] == [code] * 10


def test_rtl_433_reads_every_frame_of_a_long_transmission(tmp_path):
    events = rtl_433(tmp_path, 5393, "plain", "--repeats", 100)
    assert [row["data"] for event in events for row in event["rows"]] == ["ffeaee8"] * 100


@pytest.mark.parametrize("code", [0x12345691, 0x00ABCD83])
def test_rtl_433_reads_nexa_as_the_same_code(tmp_path, code):
    signal = {"code": code, "protocol": "nexa"}
    (ours,) = decoded(encoded(signal))
    events = rtl_433(tmp_path, signal, "Nexa-Security")
    # rtl_433 splits the unit into two inverted halves.
    heard = [
        (e["id"], bool(e["group"]), e["state"] == "ON", 15 - (e["channel"] << 2 | e["unit"]))
        for e in events
    ]
    assert heard == [(ours["id"], ours["group"], ours["on"], ours["unit"])] * 10
