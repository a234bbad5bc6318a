import contextlib

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import free_port, program
from tests.web.served import Served

_TIMEOUT_MS = 45_000
_KEEP_TO_ITSELF = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def start():
    """Starts a `Served` or a demo, until the test ends."""
    with contextlib.ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture(scope="module")
def port():
    """The same for a module's tests, so that the browser has the page's files already."""
    return free_port()


@pytest.fixture
def serve(tmp_path, start, port):
    return lambda yaml="", **options: start(Served(tmp_path, yaml, port=port, **options))


# Not for the whole session: while Playwright runs, no other event loop can.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=_TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=_KEEP_TO_ITSELF)


@pytest.fixture(scope="module")
def phone(browser):
    """Shared, as opening a window costs more than most tests. So does drawing an animation."""
    options = {"reduced_motion": "reduce", "timezone_id": "Europe/Moscow"}
    with browser.new_context(viewport={"width": 360, "height": 740}, **options) as context:
        context.set_default_timeout(_TIMEOUT_MS)
        context.new_page()  # keeps the window open
        yield context


@pytest.fixture
def page(phone):
    """A script's error, a breach of the policy or a request elsewhere fails the test."""
    faults = []

    def on_console(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def on_request(request):
        if not request.url.startswith("http://127.0.0.1:"):
            faults.append(request.url)

    page = phone.new_page()
    page.on("pageerror", faults.append)
    page.on("console", on_console)
    page.on("request", on_request)
    yield page
    if page.url.startswith("http"):
        page.evaluate("() => localStorage.clear()")
    for each in phone.pages[1:]:
        each.close()
    phone.clear_cookies()
    phone.clear_permissions()
    assert faults == []
