"""Every page, and each dialog that it offers, under axe-core.

A new route is visited without being listed. One that needs a value, or finds nothing, fails.
"""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from moot.catalog import ENGINE
from tests.support.audit import DESKTOP, PHONE, faults
from tests.support.browser import button
from tests.support.environment import ROOT
from tests.support.labs import Lab
from tests.support.processes import Moot
from tests.support.routes import routes

pytestmark = pytest.mark.slow

LOGS = {name: name for name in ENGINE.formats} | {"debate": "instruments"}
FOR_PROGRAMS = r"\^?api/.*|mcp|a2a|metrics|\.well-known/.*"
# These answer with a part of a page, or a file, and only about something that exists.
NO_PAGES = (
    r".*/(dialogs/<name>|evidence/<.*|review(/find)?|document|rows|export\.<kind>)"
    r"|(policies|presets|lessons)/<.*|settings/phone/codes/.*"
)
OPENERS = "[hx-get][hx-target='#dialog'], [data-open]"

# A target that lies under the dock just now can be scrolled out from under it.
SMALL_TARGETS = """async () => {
  const scope = document.querySelector("dialog[open]") ?? document;
  const options = { runOnly: ["target-size"], resultTypes: ["violations"], preload: false };
  const covered = ({ data }) => data?.messageKey?.startsWith("partiallyObscured");
  const { violations } = await axe.run(scope, options);
  return violations.flatMap(({ nodes }) => nodes).filter((node) => !node.any.some(covered))
    .slice(0, 3).map((node) => node.html.slice(0, 160));
}"""


def all_faults(page):
    """With WCAG 2.2's rule of 24px for a target, which axe leaves off by default."""
    found = faults(page)
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        small = page.evaluate(SMALL_TARGETS)
        found += [f"serious target-size: {html} ({size['width']}px)" for html in small]
    return found


class Tour:
    """Gathers the faults, so that one run shows them all."""

    opened = set()  # Once in a run is enough for each dialog.

    def __init__(self, page, server):
        self.page, self.server, self.found = page, server, []

    def look(self, what=""):
        expect(self.page.locator(".htmx-request, #gap")).to_have_count(0)
        where = f"{self.page.url.removeprefix(self.server.url)} {what}"
        self.found += [f"{where}: {fault}" for fault in all_faults(self.page)]

    def visit(self, path):
        self.page.goto(self.server.url + path)
        self.look()
        self.open_dialogs()

    def open_dialogs(self):
        addresses = "all => all.map((each) => each.getAttribute('hx-get') ?? each.dataset.open)"
        for n, address in enumerate(self.page.locator(OPENERS).evaluate_all(addresses)):
            name = re.sub(r"[\da-f-]{32,}|\d+", "", urlsplit(address).path)
            if name not in self.opened:
                self.opened.add(name)
                self.page.locator(OPENERS).nth(n).dispatch_event("click")
                self.page.locator("dialog[open]").wait_for()
                self.look(name)
                self.page.locator("dialog[open]").evaluate("dialog => dialog.close()")

    def read(self, file):
        self.page.goto(file.as_uri())
        self.look()

    def load(self, log):
        """The id of this saved log, imported."""
        self.page.goto(f"{self.server.url}/sessions/")
        self.page.locator("[type=file]").set_input_files(ROOT / f"tests/moot/saved/v1-{log}.json")
        self.page.locator("#console").wait_for()
        return self.page.url.split("/")[-2]

    def end(self):
        assert not self.found, "\n".join(self.found)


@pytest.fixture(scope="module")
def shared_server(shared_provider, tmp_path_factory):
    """Its own, since the tour leaves lessons and an invitation behind."""
    with Moot(tmp_path_factory.mktemp("tour"), **shared_provider.environment) as moot:
        yield moot.serve()


@pytest.fixture
def tour(page, server):
    return Tour(page, server)


def test_faults_are_found(page):
    page.evaluate("""() => {
      const [wide, faint] = document.querySelectorAll("h1, h2");
      wide.append(document.createElement("button"));
      wide.style.minWidth = "400px";
      faint.style.color = "#222";
      for (const fold of document.querySelectorAll("#ask details")) {
        fold.firstElementChild.style.cssText = "min-height: 0; line-height: 8px";
        fold.parentElement.style.gap = 0;
      }
    }""")
    found = "\n".join(all_faults(page))
    assert "critical button-name" in found
    assert "serious target-size: <summary" in found
    assert re.search(r"serious color-contrast.*\(dark, 1280px\)", found)
    assert re.search(r"serious sideways-scroll.*360px\)", found)


@pytest.mark.parametrize("part", ["session", "network", "other"])
def test_every_page(tour, page, server, provider, tmp_path, part):
    """In parts, so that none comes near the browser's watchdog."""
    provider.answer_all()
    session = server.start(rounds=1)
    session.until("waiting")
    fork = server.api.post(f"/sessions/{session.id}/forks", json={"round": 1}).json()["id"]
    server.api.post("/lessons", json={"text": f"Check each {part} page."}).raise_for_status()
    with Lab(server, tmp_path) as lab:
        scout = lab.join("Scout")
        scout.call("POST", "messages", text="**Steel** rails.")
        values = {"session_id": session.id, "other_id": fork, "decision_id": "d1"}
        values |= {"network_id": lab.id, "member": "Scout", "group": "members"}
        values |= {"plugin": "messaging", "thread": "1", "action": "messaging.send"}
        # Only ever posted to.
        values |= dict.fromkeys(["token_id", "link_id", "user_id", "device_id", "listing_id"], "1")
        values |= dict.fromkeys(["precedent_id", "name", "username"], "1")
        seen = set()
        for route in routes():
            about = re.search(r"<(session|network)_id>", route)
            belongs = part == (about[1] if about else "other")
            if not belongs or re.fullmatch(f"{FOR_PROGRAMS}|{NO_PAGES}", route):
                continue
            path = "/" + re.sub(r"<(\w+)>", lambda name: values[name[1]], route)
            answer = page.request.get(server.url + path)
            if answer.status == 404 and "<" in route:
                tour.found.append(f"{route} was not reached: {path} is not there")
            elif answer.text().lstrip().startswith("<!doctype") and answer.url not in seen:
                seen.add(answer.url)
                tour.visit(path)
    tour.end()


def test_the_tabs_of_a_network(tour, page, server, tmp_path):
    with Lab(server, tmp_path) as lab:
        scout = lab.join("Scout")
        scout.call("POST", "forum/topics", title="Rails", text="Steel?")
        scout.call("POST", "forum/posts/1/replies", text="**Steel.**")
        scout.call("POST", "wiki/revisions", title="Plan", text="Lay rails in May.")
        page.goto(f"{server.url}/networks/{lab.id}/")
        for tab in page.locator("#network nav a").evaluate_all("all => all.map((a) => a.pathname)"):
            if tab.endswith("/"):
                tour.visit(tab)
        for place in ("forum/?thread=1", "wiki/?key=Plan&history", "wiki/?key=Plan"):
            tour.visit(f"/networks/{lab.id}/{place}")
        edit = page.get_by_role("link", name="Edit", exact=True)
        tour.visit(edit.evaluate("a => a.pathname + a.search"))
    tour.end()


def test_the_pages_of_someone_who_is_not_signed_in(tour, page, server):
    page.goto(f"{server.url}/team")
    button(page, "Make a link").click()
    invitation = page.locator("#shown-once").inner_text()
    tour.look("with an invitation")
    tour.visit("/nowhere")
    page.context.clear_cookies()
    for path in ("/sign-in", "/pair", invitation.removeprefix(server.url)):
        tour.visit(path)
    tour.end()


def test_a_live_console(tour, watch, provider):
    seats = [{"name": "Ada"}, {"name": "Ben"}, {"name": "Cy", "model": "manual"}]
    page = watch(seats=seats)
    provider.call("Ada").send("Build it, since")
    provider.call("Ben").refuse(400)
    expect(page.locator(".turn.failed")).to_be_visible()
    tour.look()
    page.set_viewport_size(PHONE)
    button(page, "Controls").click()
    tour.look("with its panels")
    tour.end()


def test_the_report_of_an_evaluation(tour, server, provider, tmp_path):
    provider.answer_all()
    (questions := tmp_path / "sums.csv").write_text("question,answer\nWhat is 2 + 2?,4\n")
    done = server.run("eval", questions, "--model", provider.model, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    tour.read(tmp_path / "out/report.html")
    tour.end()


@pytest.mark.parametrize("name", LOGS)
def test_a_format(tour, page, server, tmp_path, name):
    tour.visit(f"/?format={name}")
    session = f"/sessions/{tour.load(LOGS[name])}/"
    tabs = page.locator(".tabs a, .panes a").evaluate_all("all => all.map((tab) => tab.hash)")
    for tab in tabs or [""]:
        tour.visit(session + tab)
    tour.visit(f"{session}replay")
    report = tmp_path / "report.html"
    report.write_bytes(page.request.get(f"{server.url}{session}export.html").body())
    tour.read(report)
    tour.end()
