"""Each view on real data, held against what the commands and the API say."""

import csv
import math
import re

import pytest
from playwright.sync_api import expect

from browsing import open_tab
from harness import kith, kith_json, real_data, write_events
from serving import serve

pytest_plugins = ["browsing"]

TYPES = ["intra_directory", "up", "down", "across", "external", "self"]
VIEWS = {
    "links": "Tree distance",
    "forests": "Outdegree",
    "hosts": "hosts",
    "host?host=archive.org": "Directory tree",
    "closeness": "Closest to",
    "alerts": "1 alert",
    "accuracy": "Live error",
    "users": "users",
    "user?user=1": "Closest users",
    "health": "Recent rejects",
}
LIVE_RATINGS = 200


def read_csv(name):
    with real_data(f"ml-latest-small/{name}").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The state is made by an earlier run, so the page has to show what is already stored."""
    folder = tmp_path_factory.mktemp("dashboard")
    ratings = [
        {"user": row["userId"], "item": row["movieId"], "rating": float(row["rating"])}
        for row in read_csv("ratings.csv")[:8000]
    ]
    rated = {rating["item"] for rating in ratings}
    titles = [
        {"item": row["movieId"], "title": row["title"]}
        for row in read_csv("movies.csv")
        if row["movieId"] in rated
    ]
    live = ratings[:: len(ratings) // LIVE_RATINGS]
    old = [rating for rating in ratings if rating not in live]
    trap = {"url": "https://trap.example/a/b/a/b/a/b/x", "links": []}
    events = write_events(folder / "events.jsonl", [*titles, *old, trap, {"url": "no URL"}])
    warc = real_data("crawls/archive-org-2008.warc.gz")
    kith("run", "--state", folder / "state", "--scale", "0.5:5", warc, events)
    with serve(folder / "state") as client:
        client.rest().post(live)
        client.rest()
        client.ask = lambda *arguments: kith_json(*arguments, "--state", folder / "state")
        yield client


@pytest.fixture
def tab(browser, served):
    with open_tab(browser, served.url) as opened:
        yield opened


def test_links_stand_beside_the_papers_table(tab, served):
    total = served.ask("locality")
    tab.page.goto(served.url)
    expect(tab.phase).to_have_text("Live")
    expect(tab.tile("Crawled pages")).to_have_text(f"{total['pages']:,}")
    expect(tab.column("Link types", 2)).to_have_text([f"{total['links'][t]:,}" for t in TYPES])
    share = total["links"]["intra_directory"] / sum(total["links"].values())
    expect(tab.column("Link types", 3).first).to_have_text(f"{share:.1%}32.3%")
    returned = [f"{total['bidirectional'][kind]:,}" for kind in TYPES[:5]]
    expect(tab.column("Bidirectionality", 3)).to_have_text(returned)

    tab.page.get_by_label("Up links by distance").locator(".mark").first.hover()
    expect(tab.tooltip).to_contain_text(f"{total['spread']['up']['observed'][0]:,} links")

    times = tab.page.get_by_label("Links added", exact=True).get_by_text("2008").all_text_contents()
    assert len(set(times)) == len(times) > 1

    tab.link("Hours").click()
    hours = tab.page.get_by_label("Links added", exact=True).locator(".mark")
    expect(hours).to_have_count(2)  # the archive's, and the trap's
    hours.first.hover()
    expect(tab.tooltip).to_contain_text(re.compile(f"2008.*Across{total['links']['across']:,}"))

    tab.link("Static links").click()
    static = [f"{total['static_links'][kind]:,}" for kind in TYPES]
    expect(tab.column("Link types", 2)).to_have_text(static)


def test_forests_plot_each_bin_on_log_scales(tab, served):
    shape = served.ask("locality")["shape"]
    tab.go("forests")
    bins = shape["directories_per_host"]
    dots = tab.card("Directories per host").locator(".dot")
    expect(dots).to_have_count(len(bins["count"]))
    expect(tab.card("Directories per host")).to_contain_text(f"{bins['power_law']['exponent']:.2f}")
    assert bins["low"][:3] == [1, 2, 3]
    x, y = ([float(dots.nth(i).get_attribute(name)) for i in range(3)] for name in ("cx", "cy"))
    assert (x[2] - x[0]) / (x[1] - x[0]) == pytest.approx(math.log2(3))
    ones, twos, threes = bins["count"][:3]
    assert (y[2] - y[0]) / (y[1] - y[0]) == pytest.approx(math.log(ones / threes, ones / twos))

    tab.link("1").click()
    above_zero = [low for low in shape["by_depth"][1]["urls"]["low"] if low]
    expect(tab.card("URLs per directory at depth 1").locator(".dot")).to_have_count(len(above_zero))


def test_hosts_are_sorted_searched_paged_and_shared(tab, served, browser):
    lines = kith("export", "hosts", "--state", served.instance.state).stdout.splitlines()
    hosts = sorted(csv.DictReader(lines), key=lambda host: (-int(host["urls"]), host["host"]))
    names = [host["host"] for host in hosts]
    tab.go("hosts")
    tab.link("URLs").click()
    expect(tab.column("hosts", 1)).to_have_text(names[:25])
    tab.link("Next").click()
    expect(tab.column("hosts", 1)).to_have_text(names[25:50])

    tab.page.keyboard.press("/")
    tab.page.keyboard.type("ETREE")
    found = [name for name in names if "etree" in name]
    assert len(found) > 2
    expect(tab.column("hosts", 1)).to_have_text(found)
    with open_tab(browser, served.url) as other:
        other.page.goto(tab.page.url)
        expect(other.column("hosts", 1)).to_have_text(found)
        expect(other.page.get_by_role("searchbox")).to_have_value("ETREE")

    tab.page.keyboard.type(" and more")
    expect(tab.view).to_contain_text("No host matches")


def test_a_tree_zooms_past_the_levels_that_are_published(tab, served):
    def children(path):
        listing = served.ask("directory", f"archive.org{path}", "-n", 100)["subdirectories"]
        return {child["path"]: child["subtree_urls"] for child in listing}

    def cell(path):
        return tab.card("Directory tree").get_by_label(path, exact=True).locator("rect")

    def height(path):
        return float(cell(path).get_attribute("height")) + 1.5

    def fill(path):
        return cell(path).evaluate("rect => getComputedStyle(rect).fill")

    tab.go("hosts")
    tab.link("archive.org").click()
    top = children("/")
    expect(tab.column("Subdirectories", 2)).to_have_text([f"{urls:,}" for urls in top.values()])
    assert height("/iathreads/") / height("/details/") == pytest.approx(
        top["/iathreads/"] / top["/details/"]
    )
    assert fill("/iathreads/") != fill("/details/")

    cell("/download/").click()
    below = children("/download/")
    expect(tab.column("Subdirectories", 1)).to_have_count(len(below))
    tab.page.go_back()
    expect(cell("/")).to_be_visible()

    tab.go("host", host="trap.example", path="/a/b/a/")
    cell("/a/b/a/b/a/").click()
    expect(tab.column("Subdirectories", 1)).to_have_text(["b/"])
    expect(tab.page).to_have_url(re.compile("path=%2Fa%2Fb%2Fa%2Fb%2Fa%2F$"))


def test_the_closest_hosts_of_each_seed(tab, served):
    tab.go("closeness")
    tab.card("Seeds").get_by_role("link", name="deadlists.com").click()
    card = "Closest to deadlists.com"
    expect(tab.column(card, 2)).to_have_count(25)
    ranking = served.get("/v1/closeness", seed="deadlists.com", n=25)["rankings"][0]
    expect(tab.column(card, 2).first).to_have_text(ranking["closest"][0]["host"])
    gens = [float(text) for text in tab.column(card, 3).all_inner_texts()]
    assert gens == pytest.approx([host["gen"] for host in ranking["closest"]], rel=0.03)
    tab.link("Frontier").click()
    expect(tab.column(card, 5)).to_have_text(["not crawled"] * 25)


def test_stored_traps_and_rejects_are_listed(tab):
    tab.go("alerts")
    expect(tab.column("1 alert", 1)).to_have_text(["Repeating segments"])
    tab.link("trap.example/a/b/a/b/a/b/").click()
    expect(tab.heading).to_have_text("trap.example")
    tab.go("health")
    expect(tab.tile("State")).to_have_text("Settled")
    expect(tab.tile("Rejected")).to_have_text("1")
    expect(tab.card("Recent rejects")).to_contain_text(re.compile("no URL.*line.*events.jsonl"))


def test_live_error_stands_beside_the_baselines(tab, served):
    gauges = {one["name"]: one["now"] for one in served.get("/dashboard/history")["series"]}
    tab.go("accuracy")
    expect(tab.tile("Ratings scored")).to_have_text(str(LIVE_RATINGS))
    sums = [gauges[f"{name}_squared_error"] for name in ("live", "live_biases", "live_item_mean")]
    errors = [math.sqrt(total / LIVE_RATINGS) for total in sums]
    assert all(0.6 < error < 1.4 for error in errors)
    expect(tab.column("Against the baselines", 2)).to_have_text([f"{e:.3f}" for e in errors])


def test_a_users_list_has_reasons_and_neighbours(tab, served):
    tab.go("users")
    user = tab.column("users", 1).first.inner_text()
    tab.link(user).click()
    items = served.get("/v1/recommend", user=user, n=10, reasons=2)["items"]
    expect(tab.card("Recommendations").locator("b")).to_have_text([i["title"] for i in items])
    reasons = tab.column("Recommendations", 2).first
    expect(reasons).to_contain_text(f"Rated by {items[0]['circle_ratings']} close users")
    expect(reasons).to_contain_text(items[0]["because_items"][0]["title"])
    closest = [one["id"] for one in served.get("/v1/closest-users", user=user, n=20)["neighbours"]]
    expect(tab.column("Closest users", 1)).to_have_text(closest)
    tab.link("25").first.click()
    expect(tab.column("Recommendations", 1)).to_have_count(25)
    tab.card("Closest users").get_by_role("link").first.click()
    expect(tab.heading).to_have_text(f"User {closest[0]}")


def test_the_keyboard_reaches_views_and_charts(tab, served):
    keys = tab.page.keyboard
    tab.page.goto(served.url)
    expect(tab.heading).to_have_text("Links")
    for key in ["Tab", "Tab", "Tab", "Enter"]:
        keys.press(key)
    expect(tab.card("Outdegree")).to_be_visible()
    for key in ["Shift+Tab", "Shift+Tab", "Enter"]:
        keys.press(key)
    expect(tab.heading).to_be_focused()
    chart = tab.page.get_by_role("group", name="Directories per host")
    for _ in range(20):
        keys.press("Tab")
        if chart.evaluate("chart => chart === document.activeElement"):
            break
    keys.press("ArrowRight")
    keys.press("ArrowRight")
    expect(tab.tooltip).to_contain_text("2 directories")
    with tab.page.expect_response("**/locality"):
        pass
    expect(chart).to_be_focused()
    keys.press("Escape")
    expect(tab.tooltip).to_be_hidden()


# The contrast of each text with what lies behind it, by WCAG's formula. Returns the worst.
WORST_CONTRAST = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colors) => {
    for (const color of colors) {
      canvas.fillStyle = color;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  let worst = [21, ""];
  for (const element of document.querySelectorAll("#app *:not([aria-disabled=true])")) {
    if (![...element.childNodes].some((node) => node.data?.trim())) continue;
    const behind = [];
    for (let e = element; e; e = e.parentElement)
      behind.unshift(getComputedStyle(e).backgroundColor);
    const cell = element.closest(".cell")?.firstChild;
    if (cell) behind.push(getComputedStyle(cell).fill);
    const style = getComputedStyle(element);
    const ink = element.ownerSVGElement ? style.fill : style.color;
    const ratio = luminance([ink]) / luminance(behind);
    const contrast = Math.max(ratio, 1 / ratio);
    if (contrast < worst[0]) worst = [contrast, element.textContent];
  }
  return worst;
}"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 360), ("dark", 1440)])
def test_every_view_is_readable_and_fits(browser, served, scheme, width):
    viewport = {"width": width, "height": 800}
    with open_tab(browser, served.url, color_scheme=scheme, viewport=viewport) as tab:
        for view, card in VIEWS.items():
            tab.page.goto(f"{served.url}/#/{view}")
            expect(tab.card(card).first).to_be_visible()
            expect(tab.page.locator("kith-chart:empty")).to_have_count(0)
            assert not re.search("NaN|undefined|null|Infinity", tab.view.inner_html()), view
            assert tab.page.evaluate("document.documentElement.scrollWidth") <= width, view
            contrast, text = tab.page.evaluate(WORST_CONTRAST)
            assert contrast >= 4.5, (view, text)

        def background():
            return tab.page.evaluate("getComputedStyle(document.body).backgroundColor")

        before = background()
        assert (int(re.findall(r"\d+", before)[0]) < 128) == (scheme == "dark")
        tab.page.get_by_label("Switch between light and dark").click()
        tab.page.reload()
        assert background() != before


def test_catching_up_is_announced(tab, served):
    """These states pass too quickly to catch, so the answer that reports them is made up."""
    state = served.get("/dashboard/state")
    tab.page.route("**/dashboard/state", lambda route: route.fulfill(json=state))
    state.update(phase="READING", read_share=0.426)
    tab.go("links")
    expect(tab.banner).to_have_text(re.compile("Catching up.*has read 42% of the output topics"))
    state.update(phase="LIVE", catching_up=True)
    tab.go("hosts")
    expect(tab.banner).to_have_text(re.compile("Catching up.*working through earlier input"))


def test_a_mistaken_link_says_so(tab):
    for view, params, text in [
        ("constructor", {}, "no such view"),
        ("hosts", {"sort": "colour"}, "no such column"),
        ("host", {"host": "nowhere.example"}, "No such host"),
        ("closeness", {"seed": "nowhere.example"}, "No such seed"),
        ("user", {"user": "nobody"}, "this user is unknown"),
    ]:
        tab.go(view, **params)
        expect(tab.view).to_contain_text(text)
        expect(tab.phase).to_have_text("Live")
