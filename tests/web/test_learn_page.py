"""From a fob in the hand to a working switch, in Chromium."""

import re

from playwright.sync_api import expect

from tests.demo.running import Demo
from tests.end_to_end.pi import CAR_A, LIGHTS, STRANGER, YARD_OFF, YARD_ON, Sent
from tests.support.programs import wait_for
from tests.web.finding import (
    before_and_after_a_restart,
    button,
    card,
    expect_state,
    fits,
    restart,
    sheet,
    tab,
    visit,
)
from tests.web.served import Served


def prompt(page):
    return page.locator(".prompt").get_by_role("heading")


def test_learn_a_fob_and_switch_it(page, serve):
    pi = serve()
    visit(page, pi.url)
    button(page, "Learn a fob").click()
    page.get_by_label("Name").fill("Сарай <b>")
    button(page, "Start").click()
    expect(page.locator(".dialogue")).to_be_visible()
    expect(page.locator("main:focus-within")).to_be_visible()
    for label, code in (("ON", YARD_ON), ("OFF", YARD_OFF)):
        for words in (f"Press {label} on", f"Press {label} again"):
            expect(prompt(page)).to_contain_text(words)
            pi.press(code)
    expect(page.locator(".signal.confirmed")).to_have_text([re.compile("good")] * 2)
    expect(page.get_by_role("img", name="Waveform: 50 pulses")).to_have_count(2)
    assert fits(page)

    button(page, "Test it").click()
    pi.wait_sent(YARD_ON, YARD_OFF)
    button(page, "Yes, save it").click()
    button(page, "Show it in the house").click()
    button(card(page, "Сарай <b>"), "On").click()
    pi.wait_sent(YARD_ON, YARD_OFF, YARD_ON)
    tab(page, "Air")
    expect(button(page, "Add as device")).to_have_count(0)
    restart(page, pi)
    tab(page, "House")
    expect_state(page, "Сарай <b>", "OnWeb page")


def test_an_unknown_press_becomes_a_remote_whose_button_switches_a_light(page, serve):
    pi = serve(LIGHTS + "location: {latitude: 59.2, longitude: 39.9}")
    visit(page, pi.url + "#air")
    pi.press(CAR_A)
    pi.press(STRANGER)
    button(page, "Add as device").click()
    page.get_by_label("Name").fill("Key ring")
    page.get_by_role("radio", name="Remote").check()
    page.get_by_label("Buttons").fill("открыть")
    button(page, "Start").click()
    expect(prompt(page)).to_contain_text("again")
    pi.press(STRANGER)
    button(page, "Save it").click()
    button(page, "Choose what its buttons do").click()

    details = page.get_by_role("dialog")
    button(details, "Add an action").click()
    details.get_by_label("Acts on").select_option(label="Свет во дворе")
    details.get_by_label("Does").select_option(label="Switch on")
    details.get_by_label("For", exact=True).fill("15")
    assert fits(page)
    button(details, "Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    pi.press(STRANGER)
    pi.wait_sent(YARD_ON)

    sheet(page, "Key ring").get_by_text("Conditions").click()
    details.get_by_label("Only after dark").check()
    button(details, "Save").click()
    action = {"device": "yard", "set": "on", "for": "15m", "after_dark": True}
    wait_for(lambda: pi.learned("remotes", "key_ring")["buttons"]["otkryt"]["action"] == action)

    button(details, "Send").click()
    pi.wait_sent(YARD_ON, STRANGER)

    button(details, "Learn it again").click()
    for words in ("Press button открыть on", "again"):
        expect(prompt(page)).to_contain_text(words)
        pi.press(7654321)
    button(page, "There are no more buttons").click()
    button(page, "Save it").click()
    button(page, "Show it in the house").click()
    for _ in before_and_after_a_restart(page, pi):
        expect(card(page, "Key ring")).to_contain_text("открыть")
        kept = pi.learned("remotes", "key_ring")["buttons"]["otkryt"]
        assert (kept["action"], "7654321" in str(kept)) == (action, True)


def test_a_learned_device_is_renamed_tuned_and_removed(page, tmp_path, start, port):
    body = {"name": "Shed", "code_on": YARD_ON, "code_off": YARD_OFF}
    pi = start(Served(tmp_path, "", port=port).has_learned("devices", shed=body))
    visit(page, pi.url)
    details = sheet(page, "Shed")
    details.get_by_label("Name").fill("Barn")
    details.get_by_text("More settings").click()
    details.get_by_label("Pulse length").fill("500")
    details.get_by_label("Repeats").fill("7")
    details.get_by_label("Switch off after").fill("soon")
    button(details, "Save").click()
    expect(details).to_contain_text("'soon' is not a duration")
    details.get_by_label("Switch off after").fill("20m")
    button(details, "Save").click()
    expect(details.get_by_role("heading").first).to_have_text("Barn")

    pi.known = [Sent(YARD_ON, pulselength=500, repeats=7)]
    button(details, "On").click()
    pi.wait_sent(YARD_ON)
    expect_state(page, "Barn", re.compile(r"(19|20):\d\d left"))

    restart(page, pi)
    button(sheet(page, "Barn"), "Learn it again").click()
    expect(prompt(page)).to_contain_text("Press ON")
    button(page, "Cancel").click()
    tab(page, "House")
    questions = []
    page.on("dialog", lambda question: (questions.append(question.message), question.accept()))
    button(sheet(page, "Barn"), "Remove").click()
    expect(page.get_by_text("No devices yet")).to_be_visible()
    expect(details).to_be_hidden()
    assert questions == [
        "Remove Barn? It is on, and will be switched off. Its codes are forgotten."
    ]
    assert list((tmp_path / "devices.d").iterdir()) == []


def test_only_the_demo_has_fobs_and_relays_on_every_tab(page, tmp_path, start, serve):
    panel, asked = page.get_by_role("complementary", name="Simulated house"), []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, serve().url)
    assert not [url for url in asked if "api/demo" in url]
    expect(panel).to_have_count(0)

    visit(page, start(Demo(tmp_path)).url)
    button(panel, "Demo fobs").click()
    for title in ("Learn", "History", "House", "Air"):
        tab(page, title)
        expect(panel).to_be_in_viewport()
        assert fits(page), title
    button(panel.get_by_role("group", name="Spare fob"), "ON").click()
    expect(panel.locator(".lit", has_text="Garage light")).to_be_visible()
    expect(button(page, "Add as device")).to_be_visible()


def test_codes_pasted_from_another_tool_become_a_switch(page, serve):
    pi = serve()
    visit(page, pi.url + "#learn")
    page.get_by_label("Name").fill("Shed")
    page.get_by_label("I have its codes from another tool").check()
    page.get_by_label("Code for ON").fill(f"[INFO] {YARD_ON} [pulselength 350, protocol 1]")
    page.get_by_label("Code for OFF").fill("Dear neighbour")
    button(page, "Start").click()
    expect(page.get_by_text("not a recording that rfcontrol knows")).to_be_visible()
    assert fits(page)

    page.get_by_label("Code for OFF").fill(f"Received {YARD_OFF}")
    button(page, "Start").click()
    expect(page.get_by_text("usual length is assumed")).to_be_visible()
    button(page, "Test it").click()
    pi.wait_sent(YARD_ON, YARD_OFF)
    button(page, "Yes, save it").click()
    button(page, "Show it in the house").click()
    for _ in before_and_after_a_restart(page, pi):
        expect(card(page, "Shed")).to_be_visible()


def test_a_new_kind_of_device_needs_nothing_in_the_learn_tab(page, serve):
    pi = serve()
    schema = pi.ask("GET", "/api/schema").json
    schema["kinds"]["valve"] = {"label": "Valve", "buttons": ["ajar"], "named_codes": "speeds"}
    variants = schema["sections"]["devices"]["variants"]
    variants["valve"] = variants["fan"]
    page.route("**/api/schema", lambda route: route.fulfill(json=schema))
    visit(page, pi.url + "#learn")
    labels = [kind["label"] for kind in schema["kinds"].values()]
    expect(page.locator(".tiles label")).to_have_text([*labels, "Remote", "Detector"])
    page.get_by_role("radio", name="Valve").check()
    expect(page.get_by_label("Speeds")).to_have_attribute("placeholder", "ajar")
    page.get_by_label("Name").fill("Mains")
    with page.expect_request(lambda request: request.method == "POST") as asked:
        button(page, "Start").click()
    assert asked.value.post_data_json["type"] == "valve"


def test_a_heater_that_is_learned_again_keeps_its_second_fob_and_its_thermostat(
    page, tmp_path, start, port
):
    kept = {"type": "heater", "repeats": 7, "thermostat": {"sensor": "room"}}
    pi = Served(tmp_path, "sensors: {room: {model: nexus, id: 181}}", port=port)
    codes = {"code_on": YARD_ON, "code_off": YARD_OFF, "also_on": 9001}
    start(pi.has_learned("devices", stove=kept | codes))
    visit(page, pi.url)
    button(sheet(page, "stove"), "Learn it again").click()
    for label, code in (("ON", YARD_ON), ("OFF", STRANGER)):
        for words in (f"Press {label} on", f"Press {label} again"):
            expect(prompt(page)).to_contain_text(words)
            pi.press(code)
    button(page, "Save it").click()
    button(page, "Show it in the house").click()
    for _ in before_and_after_a_restart(page, pi):
        expect(card(page, "stove")).to_contain_text("Waiting for the thermometer")
        expect(card(page, "stove")).not_to_contain_text(re.compile("Held on|Paused"))
        assert {key: pi.learned("devices", "stove")[key] for key in kept} == kept
    expect(sheet(page, "stove").locator(".signal").last).to_contain_text(str(STRANGER))
    expect(page.locator(".other-fobs li")).to_have_text(["On 9001"])
