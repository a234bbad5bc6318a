"""/metrics, read by Prometheus's own parser, and the reference of the API."""

import re

from prometheus_client.parser import text_string_to_metric_families

from rfcontrol.web import api, sessions
from tests.end_to_end.pi import LIGHTS, YARD_ON
from tests.support.programs import ROOT, wait_for

REFERENCE = ROOT / "docs" / "api.md"


def scrape(pi):
    families = text_string_to_metric_families(pi.ask("GET", "/metrics").text)
    return {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}


def test_metrics_follow_the_house(serve):
    pi = serve(LIGHTS)
    assert ("rfcontrol_device_on", "light", "yard") not in scrape(pi)
    pi.press(YARD_ON)
    wait_for(lambda: scrape(pi)["rfcontrol_radio_heard_total", "pi"] == 1)
    assert scrape(pi)["rfcontrol_device_on", "light", "yard"] == 1
    pi.ask("POST", "/api/devices/yard/set", {"state": "OFF"})
    pi.ask("POST", "/api/devices/yard/set", {"state": "DIM"})
    metrics = scrape(pi)
    assert metrics["rfcontrol_device_on", "light", "yard"] == 0
    assert metrics["rfcontrol_events_total", "refused"] == 1
    assert metrics["rfcontrol_radio_up", "pi"] == 1
    assert metrics["rfcontrol_radio_airtime_used_seconds", "pi"] > 0.3
    assert metrics[("process_resident_memory_bytes",)] > 10e6

    names = re.findall(r"# TYPE (\S+)", pi.ask("GET", "/metrics").text)
    assert [name for name in names if f"`{name}`" not in REFERENCE.read_text()] == []


def test_every_route_is_in_the_reference():
    paths = {route.path.replace("{name}", "ID") for route in [*api.ROUTES, *sessions.ROUTES]}
    paths = {path.replace("{section}", "SECTION").replace("/{id}", "[/ID]") for path in paths}
    reference = REFERENCE.read_text()
    assert [path for path in paths if "/api/" in path and f"{path}`" not in reference] == []
