"""The guard, as a browser meets it."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from tests.end_to_end.pi import LIGHTS
from tests.web.finding import button, card
from tests.web.served import PASSWORD


def sign_in(page, password):
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def test_the_login(page, serve):
    pi, porch = serve(LIGHTS, password=PASSWORD), card(page, "porch")
    page.goto(pi.url)
    sign_in(page, "a wrong guess")
    expect(page.get_by_role("status")).to_contain_text("Wrong password")
    expect(porch).to_have_count(0)
    sign_in(page, PASSWORD)
    expect(porch).to_be_visible()
    assert page.evaluate("() => document.cookie") == ""

    pi.stop()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    pi.start()
    expect(page.get_by_text("Live", exact=True)).to_be_visible()

    pi.set_password("another password")
    expect(page.get_by_text("The password was changed")).to_be_visible()
    expect(porch).to_have_count(0)
    sign_in(page, "another password")
    expect(porch).to_be_visible()
    second_window = page.context.new_page()
    second_window.goto(pi.url)
    expect(card(second_window, "porch")).to_be_visible()
    cookies = page.context.cookies()
    button(page, "Sign out").click()
    expect(page.get_by_label("Password")).to_be_focused()
    expect(second_window.get_by_label("Password")).to_be_visible()
    pi.restart()
    page.context.add_cookies(cookies)
    page.reload()
    expect(page.get_by_label("Password")).to_be_visible()


def test_a_page_on_another_port_can_link_here_but_not_switch(page, serve, tmp_path, start):
    pi = serve(LIGHTS)
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "index.html").write_text(f'<a href="{pi.url}">House</a>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "other")
    other = start(ThreadingHTTPServer(("127.0.0.1", 0), handler))
    threading.Thread(target=other.serve_forever, daemon=True).start()
    try:
        page.goto(f"http://127.0.0.1:{other.server_port}/")
    finally:
        other.shutdown()
    page.evaluate(
        """(url) => fetch(url, {method: "POST", mode: "no-cors", body: '{"state": "ON"}'})
            .catch(() => {})""",
        pi.url + "api/devices/yard/set",
    )
    page.get_by_role("link").click()
    expect(card(page, "porch")).to_be_visible()
    assert pi.state("yard") == "UNKNOWN"
