"""A relay is checked by its room, and what is no fault raises no alert."""

import math

import pytest

from tests.support.rooms import Cottage, Room

SENSORS = pytest.mark.parametrize(
    "top", ["outdoor_sensor: outdoors", ""], ids=["outdoors", "no outdoors"]
)


def learned(folder, hours=0, room=None, *, swung=True, **keys):
    """With `swung`, the owners were there on Monday and Tuesday, so its walls are known too."""
    cottage = Cottage(folder, {"hall": room or Room()}, **keys)
    if swung:
        cottage.set_target(16)
        cottage.live(24)
        cottage.set_target(7)
    cottage.live(72 + hours)
    assert cottage.view()["learned"]
    return cottage, cottage.rooms["hall"]


@pytest.mark.slow
@SENSORS
@pytest.mark.parametrize("hour", [0, 6, 9, 13])
def test_a_welded_relay_is_found_by_night_and_by_day(tmp_path, top, hour):
    cottage, room = learned(tmp_path, hour, top=top)
    room.forced = True
    assert cottage.hours_until("stuck_on") <= 4
    cottage.live(12)
    assert "stuck_on" in cottage.alerts()
    room.forced = None
    cottage.live(3)
    assert "stuck_on" not in cottage.alerts()


@pytest.mark.slow
@SENSORS
def test_a_dead_heater_is_found_with_its_time_to_frost_and_teaches_nothing(tmp_path, top):
    cottage, room = learned(tmp_path, top=top)
    gain, room.forced = cottage.model().gain, False
    assert cottage.hours_until("not_warming") <= 4.5
    assert "would reach 0 °C in about" in cottage.alerts()["not_warming"]
    cottage.live(5 * 24)
    assert "not_warming" in cottage.alerts()
    assert "too_small" not in cottage.alerted
    assert cottage.model().gain == pytest.approx(gain, rel=0.1)
    room.forced = None
    cottage.live(2)
    assert "not_warming" not in cottage.alerts()


@pytest.mark.parametrize("walls", [0.5, 5])
@pytest.mark.parametrize(("forced", "kind"), [(True, "stuck_on"), (False, "not_warming")])
def test_faults_are_found_in_a_room_that_has_never_swung(tmp_path, walls, forced, kind):
    cottage, room = learned(tmp_path, room=Room(walls=walls), swung=False)
    room.forced = forced
    assert cottage.hours_until(kind) <= 4.5
    assert forced or "in as little as" in cottage.alerts()[kind]


@pytest.mark.slow
def test_weeks_at_one_temperature_do_not_make_it_forget_its_walls(tmp_path):
    cottage, _ = learned(tmp_path, room=Room(walls=0.5))
    cottage.live(42 * 24)
    assert cottage.model().cooling_hours == pytest.approx((0.5 + 0.65) / 0.028, rel=0.25)


@pytest.mark.slow
@pytest.mark.parametrize("walls", [0.5, 4])
@SENSORS
def test_the_time_to_frost_is_about_what_the_room_takes(tmp_path, walls, top):
    cottage, room = learned(tmp_path, room=Room(walls=walls), top=top)
    foretold, room.forced, hours = cottage.view()["hours_to_frost"], False, 0
    while cottage.live(1)[0] > 0:
        hours += 1
    assert (0.8 if top else 0.55) * hours <= foretold <= 1.2 * hours


@pytest.mark.slow
@SENSORS
@pytest.mark.parametrize("kilowatts", [0.6, 1.5, 2.0, 2.6])
@pytest.mark.parametrize("swung", [True, False])
def test_sun_is_no_fault(tmp_path, top, kilowatts, swung):
    cottage, room = learned(tmp_path, top=top, swung=swung)
    for step in range(2 * 96):
        room.other_heat = kilowatts * max(0, 2 * math.cos(2 * math.pi * (step / 96 - 0.5)) - 1)
        cottage.live(0.25)
    assert not cottage.alerted & {"stuck_on", "not_warming"}


@SENSORS
def test_a_stove_and_an_open_window_are_no_faults_and_teach_nothing(tmp_path, top):
    cottage, room = learned(tmp_path, 17, top=top)
    cottage.set_target(20)
    before = cottage.model()
    for step in range(48):
        room.other_heat = 5 * math.exp(-max(0, step / 4 - 3) / 3)
        cottage.live(0.25)
    room.other_heat, room.window = 0, 0.15
    cottage.live(1.5)
    room.window = 0
    cottage.live(8)
    assert not cottage.alerted & {"stuck_on", "not_warming"}
    assert cottage.model().gain == pytest.approx(before.gain, rel=0.1)
    assert cottage.model().cooling_hours == pytest.approx(before.cooling_hours, rel=0.35)


@pytest.mark.slow
@SENSORS
@pytest.mark.parametrize("mild_days", [0, 4])
def test_a_heater_flat_out_in_a_cold_spell_is_called_too_small_once(tmp_path, top, mild_days):
    cottage = Cottage(
        tmp_path, {"hall": Room(walls=1, temperatures=[20, 20, 20], loss=0.05)}, top=top
    )
    cottage.set_target(20)
    cottage.outside = 0
    for hours, outside in [(24 * mild_days, 0), *((1, -3 * n) for n in range(1, 11))]:
        cottage.outside = outside
        hours and cottage.live(hours)
    stood = [cottage.live(1) and "too_small" in cottage.alerts() for _ in range(96)]
    assert stood == sorted(stood) and stood[24]
    assert cottage.alerted == {"too_small"}
    cottage.outside = 0
    cottage.live(72)
    assert cottage.alerts() == {}


def test_a_heavy_room_that_warms_slowly_on_its_first_day_is_no_fault(tmp_path):
    cottage = Cottage(tmp_path, {"hall": Room(walls=9)})
    cottage.set_target(20)
    cottage.live(60)
    assert cottage.alerted == set()


@pytest.mark.slow
def test_a_summer_without_heating_forgets_nothing(tmp_path):
    cottage, _ = learned(tmp_path)
    gain, cottage.outside = cottage.model().gain, 14
    cottage.live(30 * 24)
    assert cottage.view()["hours_to_frost"] == 336
    assert cottage.model().gain == pytest.approx(gain, rel=0.1)
    assert cottage.alerted == set()
