"""The dashboard as events arrive, and as what it depends on comes and goes."""

import contextlib
import os
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from broker import eventually
from browsing import open_tab
from harness import KITH, kith, write_events
from serving import Client, Dashboard, serve

pytest_plugins = ["browsing"]

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;#?"


def page(number):
    return {"url": f"https://a.example/{number}/", "links": ["/", f"https://b{number}.example/"]}


def ratings(users, items):
    return [{"user": user, "item": item, "rating": 5} for user in users for item in items]


@pytest.mark.threads
def test_it_starts_empty_updates_pauses_and_reconnects(browser, tmp_path):
    with (
        serve(tmp_path / "state", "--scale", "1:5") as client,
        open_tab(browser, client.url) as tab,
    ):
        for view, text in [
            ("closeness", "No ranking yet"),
            ("alerts", "No crawler traps"),
            ("accuracy", "No ratings yet"),
            ("health", "No input has been rejected"),
            ("users", "No ratings yet"),
            ("links", "No crawl yet"),
        ]:
            tab.go(view)
            expect(tab.view).to_contain_text(text)

        client.post([page(1)])
        expect(tab.tile("Crawled pages")).to_have_text("1")
        tab.page.get_by_label("Pause updates").click()
        expect(tab.phase).to_have_text("Paused")
        client.post([page(2)])
        tab.page.wait_for_timeout(1300)
        expect(tab.tile("Crawled pages")).to_have_text("1")
        tab.page.get_by_label("Resume updates").click()
        expect(tab.tile("Crawled pages")).to_have_text("2")

        # Steps are two seconds apart, and a chart needs two of them.
        tab.go("accuracy")
        for user in range(200):
            client.post(ratings([f"u{user}"], "ab"))
            tab.page.wait_for_timeout(100)
            if tab.card("Live error").locator(".line").count() == 3:
                break
        expect(tab.card("Live error").locator(".line")).to_have_count(3)
        tab.go("health")
        expect(tab.tile("Input")).to_have_text(re.compile("[1-9]"))

        tab.go("hosts")
        expect(tab.column("hosts", 1)).to_have_text(["a.example", "b1.example", "b2.example"])
        client.post([{"url": page(1)["url"], "deleted": True}])
        expect(tab.column("hosts", 1)).to_have_text(["a.example", "b2.example"])

        client.instance.stop()
        expect(tab.phase).to_have_text("Disconnected")
        expect(tab.banner).to_contain_text("These figures are from")
        expect(tab.column("hosts", 1)).to_have_count(2)
        with serve(tmp_path / "state", "--listen", client.port):
            expect(tab.phase).to_have_text("Live")
            expect(tab.column("hosts", 1)).to_have_text(["a.example", "b2.example"])


def test_markup_in_urls_ids_and_titles_stays_text(browser, tmp_path):
    directory = "/'&lt;b&gt;" * 4 + "/"
    events = [
        {"url": f"https://a'&b.example{directory}", "links": ["https://c.example/"]},
        *ratings([MARKUP, "other"], ["shared", f"also {MARKUP}"]),
        *ratings(["other"], ["new"]),
        {"item": "new", "title": f"title {MARKUP}"},
        {"url": MARKUP},
    ]
    file = write_events(tmp_path / f"{MARKUP}.jsonl", events)
    with (
        serve(tmp_path / "state", "--scale", "1:5", file) as client,
        open_tab(browser, client.rest().url) as tab,
    ):

        def shows(text):
            expect(tab.page.locator("main")).to_contain_text(text)
            expect(tab.page.locator("main img, main b b, #tooltip img")).to_have_count(0)

        tab.go("users")
        shows(f"title {MARKUP}")
        tab.link(MARKUP).click()
        expect(tab.heading).to_have_text(f"User {MARKUP}")
        expect(tab.card("Recommendations").locator("b")).to_have_text([f"title {MARKUP}"])
        tab.card("Closest users").get_by_role("link", name="other").click()
        expect(tab.column("Closest users", 1)).to_have_text([MARKUP])
        tab.go("health")
        shows(f"{MARKUP}.jsonl")
        tab.go("alerts")
        tab.link(f"a'&b.example{directory}").click()
        tab.card("Directory tree").get_by_label(directory, exact=True).hover()
        expect(tab.tooltip).to_contain_text(directory)
        tab.go("host", host=MARKUP)
        shows(MARKUP)

        tab.go("users")
        client.post([{"user": MARKUP, "deleted": True}])
        expect(tab.column("user", 1)).to_have_text(["other"])


def test_a_token_guards_the_page_and_its_data(browser, tmp_path):
    token = "a-token-of-some-length-0123456789"
    (tmp_path / "token").write_text(token)
    with serve(tmp_path / "state", "--token-file", tmp_path / "token", token=token) as client:
        client.post([page(1)])
        assert client.request("GET", "/dashboard/hosts", headers={}).status == 401
        credentials = {"username": "", "password": token}
        with open_tab(browser, client.url, http_credentials=credentials) as tab:
            tab.go("hosts")
            expect(tab.column("hosts", 1)).to_have_text(["a.example", "b1.example"])


@pytest.fixture
def dashboard(deployment):
    with Dashboard(deployment, "--broker-timeout", "1") as started:
        yield Client(started)


@contextlib.contextmanager
def frozen(broker):
    pid = int((broker.folder / "1" / "pid").read_text())
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_on_kafka_it_shows_the_cluster_through_outages(browser, broker, deployment, dashboard):
    options = ["--scale", "1:5", "--partitions", 2, "--output-format", "json"]
    with open_tab(browser, dashboard.url) as tab:
        tab.go("links")
        expect(tab.banner).to_contain_text("No instance has run")
        expect(tab.view).to_contain_text("No crawl yet")

        plain = deployment.start(*options)
        eventually(lambda: deployment.kith("status", expect=None).returncode == 0)
        deployment.produce("crawl", [*map(page, range(30)), b"garbage"])
        deployment.produce("ratings", ratings("uv", "ab") + ratings("v", "c"))
        expect(tab.tile("Crawled pages")).to_have_text("30")
        tab.go("closeness")
        expect(tab.card("Closest to a.example")).to_contain_text("of 30")
        tab.go("user", user="u")
        expect(tab.card("Recommendations").locator("b")).to_have_text(["c"])
        expect(tab.card("Closest users")).to_contain_text("no instance was started with --listen")

        plain.stop()
        instance = Client(deployment.start(*options, "--listen", 0))
        expect(tab.column("Closest users", 1)).to_have_text(["v"])
        tab.go("health")
        expect(tab.column("Instances", 2)).to_have_text([f"127.0.0.1:{instance.port}"])
        expect(tab.card("Recent rejects")).to_contain_text("garbage")
        expect(tab.tile("Lag")).to_have_text("0")
        assert dashboard.get("/dashboard/state")["instances"] == 1

        # An instance's own board starts to read when asked, and is live only once it has read all.
        assert instance.get("/dashboard/hosts")["paging"]["matches"] == 0
        eventually(lambda: instance.get("/dashboard/state")["phase"] == "LIVE")
        assert instance.get("/dashboard/hosts")["paging"]["matches"] == 31

        instance.instance.stop()
        deployment.produce("crawl", [page(30)] * 7)
        expect(tab.tile("Lag")).to_have_text("7")
        with frozen(broker):
            expect(tab.banner).to_contain_text("Kafka cannot be read")
            expect(tab.tile("State")).to_have_text("Unknown")
            tab.go("accuracy")
            expect(tab.tile("Ratings held")).to_have_text("5")
        expect(tab.phase).to_have_text("Stalled")
        restarted = deployment.start(*options)
        expect(tab.phase).to_have_text("Live")
        deployment.settle()
        restarted.stop()

        tab.go("links")
        expect(tab.tile("Crawled pages")).to_have_text("31")
        deployment.kith("reset", "--yes")
        expect(tab.view).to_contain_text("No crawl yet")


def test_a_reset_outlasts_a_frozen_coordinator(broker, deployment):
    instance = deployment.start("--partitions", 1)
    deployment.settle()
    instance.stop()
    command = [KITH, "reset", *deployment.where, "--broker-timeout"]
    for timeout_s, code in ("1", 1), ("30", 0):
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([*command, timeout_s], **pipes) as reset:
            assert "will be deleted" in reset.stderr.readline()
            with frozen(broker):
                print("yes", file=reset.stdin, flush=True)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    reset.wait(3)
            assert reset.wait(60) == code, reset.stderr.read()


def test_a_dashboard_needs_brokers():
    assert "--brokers is missing" in kith("dashboard", expect=2).stderr
