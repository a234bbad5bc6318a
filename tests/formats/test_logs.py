"""Logs and configurations of other tools, and frames whose ends are missing."""

import json
from pathlib import Path

import pytest

from rfcontrol.config import load_config
from rfcontrol.signals import Code, SignalError, frame_pulses, parse_signals
from rfcontrol.signals.durations import merged
from tests.formats.logs import (
    BITS,
    FRAME,
    GAP_FIRST,
    SELF_LEARNING,
    TASMOTA,
    TIMED,
    UNTIMED,
    WIDTHS,
)
from tests.support.recordings import codes, decoded, joined, princeton, refusal, run

CASES = Path(__file__).parent / "cases"


def remarks(content):
    return run("decode", "-", stdin=content).stderr


def signal_in(content):
    (press,) = decoded(content)
    (signal,) = parse_signals(press["signal"])
    return signal


@pytest.mark.parametrize("tool", TIMED)
def test_a_code_with_its_timing(tool):
    (press,) = decoded(TIMED[tool])
    assert (press["code"], press["protocol"], press["length"]) == (5393, 1, 24)
    assert press["pulselength"] == pytest.approx(320, abs=2)


@pytest.mark.parametrize("tool", UNTIMED)
def test_a_code_without_timing_says_what_is_assumed(tool):
    assert signal_in(UNTIMED[tool]) == Code(5393)
    assert "usual length is assumed" in remarks(UNTIMED[tool])


@pytest.mark.parametrize(
    "tool",
    [
        *("rpi-rf", "rc-switch", "RFSniffer", "Tasmota", "bridge", "OpenMQTTGateway", "ESPHome"),
        *("RFLink", "RFLink timings", "SIGNALduino", "pimatic", "rtl_433_ESP", "pilight-raw"),
    ],
)
def test_a_log_with_times_colours_and_other_lines(tool):
    line = (TIMED | UNTIMED)[tool].removeprefix("2026-01-05 18:20:09 - ")
    times = ("10:00:01.100", "10:00:01.150", "10:00:07.000", "10:00:07.050")
    log = "".join(
        f"\x1b[0;32m{time} -> {line}\x1b[0m\r\n{time} -> wifi: 3 dB\r\n" for time in times
    )
    assert codes(log) == [5393, 5393]


def test_a_log_gives_each_press_once_with_its_median_pulse():
    heard = [(5393, 318), (5393, 320), (5393, 390), (2661182867, 200)]
    log = "".join(f"{code} [pulselength {pulse}, protocol 1]\n" for code, pulse in heard)
    assert [(e["code"], e["length"], e["pulselength"], e["frames"]) for e in decoded(log)] == [
        (5393, 24, 320, 3),
        (2661182867, 32, 200, 1),
    ]


@pytest.mark.parametrize(
    ("text", "protocol"),
    [
        ("5393 [pulselength 200, protocol 6]", 6),
        ("Received 5393 / 24bit Protocol: 6", "ht6p20b"),
        (UNTIMED["ESPHome"].replace("protocol=1", "protocol=6"), "ht6p20b"),
        ("Received 2486 / 12bit Protocol: 11", "holtek"),
        ('{"RfReceived":{"Data":"0x9B6","Bits":12,"Protocol":8,"Pulse":320}}', "holtek"),
    ],
)
def test_each_tool_has_its_own_protocol_numbers(text, protocol):
    assert signal_in(text).protocol == protocol


def test_infrared_reports_and_other_values_are_passed_over():
    infrared = '{"IrReceived":{"Protocol":"NEC","Bits":32,"Data":"0x20DF10EF"}}'
    assert codes(f'{infrared}\n{json.dumps(TASMOTA)}\n{{"value": 7}}') == [5393]


def test_named_codes_count_where_the_raw_dumps_are_noise():
    noise = "[I][remote.raw:028]: Received Raw: 120, -4310, 75, -90, 2210\n"
    assert codes(f"{noise}{UNTIMED['ESPHome']}\n{noise}") == [5393]


def test_a_tool_named_in_a_title_leaves_plain_durations_alone():
    assert codes(f"# from pilight\nraw: {joined(FRAME * 3)}") == [5393]


@pytest.mark.parametrize(
    ("line", "digits"),
    [
        ("20;06;Kaku;ID=41;SWITCH=1;CMD=ON;", "000000000FFF"),
        ("10;Kaku;000043;16;OFF;", "0F00FFFF0FF0"),
        ("20;07;AB400D;ID=42;SWITCH=02;CMD=ON;", "0FFFFF0FFF0F"),
        ("20;1B;TriState;ID=08000a;SWITCH=2;CMD=OFF;", "F0000000FF10"),
        ("transmit_rc_switch_type_a: {group: '10000', device: '01000', state: on}", "0FFFFF0FFF0F"),
        ("transmit_rc_switch_type_b: {address: 2, channel: 4, state: off}", "F0FFFFF0FFF0"),
        ("transmit_rc_switch_type_c: {family: c, group: 4, device: 4, state: no}", "0F00FFFF0FF0"),
        ("transmit_rc_switch_type_d: {group: b, device: 3, state: on}", "F1FFFF100010"),
        ('sw.switchOn("10000", "01000");', "0FFFFF0FFF0F"),
        ('sw.switchOff("10000", 2);', "0FFFFF0FFFF0"),
        ("sw.switchOff(2, 4);", "F0FFFFF0FFF0"),
        ("sw.switchOff('c', 4, 4);", "0F00FFFF0FF0"),
        ("sw.switchOff('B', 3);", "F1FFFF100001"),
        ("sudo ./send 10000 2 1", "0FFFFF0FFF0F"),
        ("sending systemCode[10000] unitCode[2] command[0]", "0FFFFF0FFFF0"),
        ("pilight-send -p elro_800_switch -s 1 -u 2 -t", "0FFFFF0FFF0F"),
        ("pilight-send -p kaku_switch_old --id=15 --unit=2 --off", "0F00FFFF0FF0"),
    ],
)
def test_sockets_that_are_set_with_switches(line, digits):
    assert codes(line) == [int("".join({"0": "00", "F": "01", "1": "11"}[d] for d in digits), 2)]


def test_rflink_counts_a_self_learning_sockets_units_from_one():
    (press,) = decoded("20;4D;NewKaku;ID=02594ff2;SWITCH=10;CMD=ON;")
    assert (press["id"], press["unit"], press["on"], press["group"]) == (0x2594FF2, 15, True, False)


@pytest.mark.parametrize("text", SELF_LEARNING.values(), ids=SELF_LEARNING)
def test_a_self_learning_socket_by_its_address(text):
    (press,) = decoded(text)
    assert (press["id"], press["unit"], press["on"], press["group"]) == (8233228, 3, True, False)


@pytest.mark.parametrize(
    "text",
    [
        "devices:\n  newkaku_007da10c_4:\n    name: Porch",
        '"porch": {\n"protocol": ["kaku_switch"],\n"id": [{\n"id": 8233228,\n"unit": 3\n}],\n'
        '"state": "off"\n}',
    ],
    ids=["RFLink", "pilight"],
)
def test_a_configured_socket_gives_on_and_off(text):
    assert [(e["id"], e["unit"], e["on"]) for e in decoded(text)] == [
        (8233228, 3, True),
        (8233228, 3, False),
    ]


def test_an_rpi_rf_switch_with_a_list_of_codes_keeps_its_settings():
    text = "lamp:\n  protocol: 5\n  code_on:\n    - 7001\n    - 7002\n  code_off: 7003"
    assert [(e["name"], e["code"], e["protocol"]) for e in decoded(text)] == [
        ("lamp on", 7001, 5),
        ("lamp on", 7002, 5),
        ("lamp off", 7003, 5),
    ]


def test_esphome_dims_a_nexa():
    (press,) = decoded(SELF_LEARNING["ESPHome"].replace("state=1", "state=2"))
    assert (press["id"], press["unit"], press["level"]) == (8233228, 3, 9)


@pytest.mark.parametrize(
    ("context", "code"),
    [
        ("value_template: '{{ value_json.RfReceived.Data }}'", 0x123456),
        ("command_topic: cmnd/bridge/rfcode", 123456),
    ],
)
def test_six_digits_are_hex_or_decimal_as_their_entity_has_them(context, code):
    assert codes(f'payload_on: "123456"\n{context}') == [code]


def test_home_assistants_switches_name_their_codes():
    text = (
        "- name: Stove\n  command_on: codesend 7001\n  command_off: codesend 7002\n"
        "- command_on: codesend 7003\n  name: Pump\n"
    )
    named = [(event["name"], event["code"]) for event in decoded(text)]
    assert named == [("Stove on", 7001), ("Stove off", 7002), ("on", 7003)]


def test_signalduinos_manchester_code():
    halves = [-500, 500, 500, -500]  # a 1 and a 0
    frame = merged(halves * 3 + halves[:2] * 10 + halves * 8)[1:-1]
    heard = "MC;LL=-1000;LH=1000;SL=-500;SH=500;D=ABFFAAAA0;C=500;L=32;R=20;"
    assert signal_in(heard).pulses[:-1] == tuple(frame)
    assert "command CDC" in remarks(heard)
    sent = "SC;R=6;SR;P0=2500;P1=-500;P2=-9000;D=01;SM;C=500;D=ABFFAAAA;SR;D=2;"
    assert signal_in(sent).pulses == (2500, -1000, *frame, -9500)


def key_file(protocol, length, code):
    key = code.to_bytes(8).hex(" ")
    return f"Filetype: Flipper SubGhz Key File\nProtocol: {protocol}\nBit: {length}\nKey: {key}\n"


def test_flipper_keys_of_gatetx_and_intertechno():
    bits = [pulse for bit in BITS for pulse in ((-700, 350) if bit == "1" else (-350, 700))]
    assert frame_pulses(signal_in(key_file("GateTX", 24, 5393))) == [700, *bits, -17150]
    assert signal_in(key_file("Intertechno_V3", 32, 0x3F86C59F)) == Code(
        0x3F86C59F, "nexa", 275, 32
    )


@pytest.mark.parametrize(
    ("pulses", "guess"),
    [
        (FRAME, None),
        (WIDTHS, None),
        ([FRAME[-1], *FRAME[:-1]], None),
        ([FRAME[-1], *FRAME], None),
        ([*FRAME[-2:], *FRAME[:-2]], None),
        (FRAME[:-1], "lacks the gap"),
        (FRAME[:-2], "before the sync pulse"),
        ([FRAME[-1], *FRAME[:-2]], "before the sync pulse"),
    ],
    ids=[
        "whole",
        "unsigned",
        "gap first",
        "two gaps",
        "sync first",
        "no gap",
        "neither",
        "no sync",
    ],
)
@pytest.mark.parametrize("form", ["{}", "RAW_Data: {}"])
def test_a_single_frame_however_it_ends(pulses, guess, form):
    text = (form if min(pulses) < 0 else "{}").format(joined(pulses))
    assert signal_in(text) == Code(5393, pulselength=320)
    assert guess in remarks(text) if guess else remarks(text) == ""


def test_a_frame_without_its_sync_pulse_never_loses_a_bit():
    assert [e["code"] for e in decoded(GAP_FIRST, "--min-frames", 1)] == [5393]


@pytest.mark.parametrize("code", [2486, 2487])
def test_rc_switch_leaves_out_half_of_an_inverted_frames_last_bit(code):
    halves = [w for bit in f"{code:012b}" for w in ((640, 320) if bit == "1" else (320, 640))]
    text = f"Raw data: {joined([11520, 320, *halves[:-1]], ',')},"
    assert signal_in(text) == Code(code, "holtek", 320, 12)


def test_one_burst_of_a_sensor_is_no_press():
    burst = [p for bit in f"{0xB5A3C96E1:036b}" for p in (500, -4000 if bit == "1" else -2000)]
    assert [e for e in decoded(joined([*burst, 500, -9000])) if e["kind"] != "sensor"] == []


def test_one_frame_of_an_unknown_shape_counts_unless_a_recorder_made_the_file():
    frame = joined([400, -400, 800, -800, 400, -800, 800, -400] * 2 + [1200, -400, 400, -9000])
    assert [event["kind"] for event in decoded(frame)] == ["raw"]
    assert decoded(f"RAW_Data: {frame}") == []


def test_parts_of_two_frames_are_not_taken_for_one():
    assert codes(joined(FRAME[20:] + princeton(777001, 320)[:20])) == []


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("20;09;Eurodomest;ID=2ab03a;SWITCH=07;CMD=ON;", "10;RFDEBUG=ON;"),
        ("MC;LL=-577;LH=610;SL=-358;SH=371;D=FB5AB5B6C;", "lacks its clock"),
        ("sw.switchOn(5, 1);", "no socket of this kind"),
        ("pilight-send -p quigg_gt7000 -i 5 -u 1 -t", "pilight-debug"),
        ('payload_on: "123456"', "decimal or hex"),
        ("Decimal: 7 (3Bit) Binary: 111 PulseLength: 37 microseconds Protocol: 0", "noise"),
        ("Received 39 bits (x2): 31 a7 d6 80 2a", "not a"),
        ("MS;P0=240;P1=-725;D=0101017;CP=0;", "names the duration 7"),
        ("Received 5393 / 24bit Protocol: 77", "protocol 77 are not known"),
        (TIMED["Pronto"][:99], "cut short"),
        ("transmit_rc_switch_raw:\n  code: !lambda return x;", "line 1: this rc_switch code"),
        ("000011110000", "add length: 12 if these are bits, or write 65280"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals_name_the_cause(content, reason):
    assert reason in refusal(content)


def test_other_tools_spellings_in_a_signal():
    assert parse_signals("F0F0FF0FFF01") == parse_signals("#445153") == (Code(4477267),)
    assert parse_signals("f0f0ff0f", length=16) == (Code(0x4451, length=16),)
    packet = run("encode", 5393, "--pulselength", 365, "--format", "broadlink").stdout.strip()
    assert parse_signals(f"[b64:{packet}, 7]") == (Code(5393, pulselength=365), Code(7))
    assert parse_signals("0", length=2) == (Code(0, length=2),)
    with pytest.raises(SignalError, match="tri-state, add length: 16"):
        parse_signals("F0F0FF0F")
    with pytest.raises(SignalError, match="rc-switch's 7 is `hs2303`"):
        parse_signals(5393, protocol=7)


def test_check_warns_of_what_another_tool_means_otherwise(tmp_path):
    config = load_config(CASES / "protocol-6.yaml")
    assert config.devices["fan_light"].code.signals[0].protocol == 6
    assert ["ht6p20b" in warning for warning in config.warnings] == [True]
    livolo = (CASES / "livolo-broadlink.txt").read_text().strip()
    (path := tmp_path / "c.yaml").write_text(
        "radios: {pi: {type: mock}}\n"
        f"devices: {{a: {{code_toggle: 'b64:{livolo}'}}, b: {{code_toggle: 7, protocol: 6}}}}"
    )
    assert ["add `repeats: 129`" in warning for warning in load_config(path).warnings] == [True]
