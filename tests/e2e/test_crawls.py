"""The crawl commands, against the plain reference and against small sites worked out in full."""

import csv
import io
import json
import math
import random
from collections import Counter, defaultdict
from itertools import combinations

import pytest

import locality
import warc_links
from harness import ROOT, kith, kith_json, real_data, write_events

SITE = [
    {"url": "https://a.org/", "links": ["x/", "x/1", "old", "gone", "https://=b.org/"], "time": 60},
    {"url": "https://a.org/x/", "links": ["1", "../", "y/2?a,b;=c"], "time": 61},
    {"url": "https://a.org/x/1", "links": ["./", "/z/3"], "time": 62},
    {"url": "https://a.org/lonely", "links": ["lonely"], "time": 7200},
    {"url": "https://a.org/old", "redirect": "/x/", "time": 63},
    {"url": "https://a.org/gone", "deleted": True, "time": 64},
    {"source": "https://=b.org/", "target": "https://a.org/gone", "time": 65},
    {"url": "https://c.org/a/b/a/b/a/b/page", "links": [], "time": 66},
]


def ingest(folder, events, *options):
    kith("run", "--state", folder / "state", *options, write_events(folder / "in.jsonl", events))
    return folder / "state"


def json_lines(*arguments):
    return [json.loads(line) for line in kith(*arguments, "--json").stdout.splitlines()]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return ingest(tmp_path_factory.mktemp("site"), SITE)


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    """A generated web, shuffled, of which a part is then deleted or redirected."""
    stream = kith("generate", "web", "--links", 1500, "--recrawls", 0.2, "--delta", 0.15).stdout
    events = [json.loads(line) for line in stream.splitlines()]
    chance = random.Random(1)
    for event in chance.sample([event for event in events if "url" in event], 40):
        ending = chance.choice([{"deleted": True}, {"redirect": "/"}])
        events.append(
            {"url": event["url"], "time": event["time"] + chance.choice([-1, 1]), **ending}
        )
    chance.shuffle(events)
    return events, ingest(tmp_path_factory.mktemp("web"), events)


def test_counts_match_the_reference(web):
    events, state = web
    assert locality.counted(kith_json("locality", "--state", state)) == locality.count(events)
    for row in json_lines("hosts", "--state", state, "-n", 3):
        by_url = kith_json("locality", "--state", state, "--host", f"https://WWW.{row['host']}/x")
        assert by_url == row
        assert locality.counted(row) == locality.count(events, row["host"])
    assert "0 differences" in kith("verify", "--state", state).stdout


@pytest.mark.parametrize("key", ["spread", "static_spread"])
def test_random_targets_are_the_exact_expectation(web, key):
    events, state = web
    spread = kith_json("locality", "--state", state)[key]
    expected = locality.random_targets(events, static=key == "static_spread")
    for kind, share in spread["random"].items():
        links = sum(value for (each, _), value in expected.items() if each == kind)
        assert share == pytest.approx(links / sum(expected.values()), abs=1e-6)
    for kind in ["up", "down", "across"]:
        for distance, links in enumerate(spread[kind]["random"], 1):
            assert links == pytest.approx(expected[kind, distance], abs=1e-5)


def delta_code_bits(number):
    return number.bit_length() + 2 * (number.bit_length().bit_length() - 1)


def test_graph_measures_match_their_definitions(web):
    events, state = web
    crawled, links = locality.replay(events)
    graph = kith_json("locality", "--state", state, "--sample", 50000)["graph"]
    peers = defaultdict(set)
    for source, target in links:
        peers[source].add(target)
        peers[target].add(source)
    pairs = [list(combinations(sorted(each), 2)) for each in peers.values() if len(each) > 1]
    clustering = sum(sum(b in peers[a] for a, b in own) / len(own) for own in pairs) / len(pairs)
    paths = Counter((a, b) for own in pairs for a, b in own if b not in peers[a])
    for name, exact in [("clustering", clustering), ("mutuality", len(paths) / paths.total())]:
        assert 0 < graph[name]["standard_error"] < 0.003
        assert abs(graph[name]["value"] - exact) < 5 * graph[name]["standard_error"]

    urls = sorted(locality.known_urls(crawled, links), key="".join)
    place = {url: number for number, url in enumerate(urls)}
    bits, last = 0, {}
    for source, target in sorted((place[source], place[target]) for source, target in links):
        first = 2 * (target - source) + 1 if target >= source else 2 * (source - target)
        bits += delta_code_bits(target - last[source] if source in last else first)
        last[source] = target
    assert graph["bits_per_link"] == pytest.approx(bits / len(links))
    assert graph["random_bits_per_link"] == pytest.approx(math.log2(len(urls)))


def test_exports_hold_every_link(web):
    events, state = web
    _, links = locality.replay(events)
    rows = csv.DictReader(io.StringIO(kith("export", "links", "--state", state).stdout))
    assert sorted(
        (r["source"], r["target"], r["type"], int(r["tree_distance"])) for r in rows
    ) == sorted(
        ("".join(source), "".join(target), *locality.classify(source, target))
        for source, target in links
    )
    edges = kith("export", "host-graph", "--state", state, "--format", "jsonl").stdout.splitlines()
    assert {(e["source"], e["target"]): e["links"] for e in map(json.loads, edges)} == Counter(
        (source.host, target.host) for source, target in links if source.host != target.host
    )


def test_hosts_sort_by_any_measure(web):
    _, state = web
    everyone = json_lines("hosts", "--state", state, "-n", 0)
    best = json_lines("hosts", "--state", state, "--sort", "links", "-n", 2)
    assert best == sorted(everyone, key=lambda h: (-sum(h["links"].values()), h["host"]))[:2]
    least = json_lines(
        "hosts", "--state", state, "--sort", "shape.leaf_share", "--ascending", "-n", 1
    )
    assert least == [min(everyone, key=lambda h: (h["shape"]["leaf_share"], h["host"]))]
    assert "is no number" in kith("hosts", "--state", state, "--sort", "host", expect=2).stderr


def test_exported_text_is_never_a_formula(site):
    for subject in ["hosts", "host-graph", "links"]:
        text = kith("export", subject, "--state", site).stdout
        assert "'=b.org" in text
        for delimiter in ",;":
            cells = [
                cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row
            ]
            assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_a_page_shows_both_directions(site):
    page = kith_json("page", "--state", site, "a.org/x/1")
    assert (page["status"], page["crawled_ms"]) == ("crawled", 62000)
    assert [(link["target"], link["type"], link["target_status"]) for link in page["outlinks"]] == [
        ("a.org/x/", "intra_directory", "crawled"),
        ("a.org/z/3", "across", "uncrawled"),
    ]
    assert [link["source"] for link in page["inlinks"]] == ["a.org/", "a.org/x/"]
    assert "redirected to a.org/x/" in kith("page", "--state", site, "a.org/old").stdout
    assert "not known" in kith("page", "--state", site, "a.org/never", expect=1).stderr


def test_a_directory_shows_its_children(site):
    listing = kith_json("directory", "--state", site, "a.org/x", "--type", "up")
    directory = listing["directory"]
    assert (directory["urls"], directory["subtree_urls"], directory["subtree_pages"]) == (2, 3, 2)
    assert sum(directory["subtree_links"].values()) == 5
    assert [child["path"] for child in listing["subdirectories"]] == ["/x/y/"]
    assert [page["url"] for page in listing["urls"]] == ["a.org/x/", "a.org/x/1"]
    assert [(link["source"], link["target"]) for link in listing["examples"]] == [
        ("a.org/x/", "a.org/")
    ]
    assert "/z/" in kith("directory", "--state", site, "a.org").stdout
    kith("directory", "--state", site, "a.org/none/", expect=1)


def test_audits(site):
    orphans = json_lines("audit", "orphans", "--state", site, "--host", "a.org")
    assert [page["url"] for page in orphans] == ["a.org/lonely"]
    broken = json_lines("audit", "broken", "--state", site)
    assert [(b["source"], b["target"], b["target_status"], b["redirects_to"]) for b in broken] == [
        ("=b.org/", "a.org/gone", "gone", ""),
        ("a.org/", "a.org/gone", "gone", ""),
        ("a.org/", "a.org/old", "redirected", "a.org/x/"),
    ]
    (trap,) = json_lines("audit", "traps", "--state", site)
    assert (trap["kind"], trap["sample_urls"]) == ("REPEATING_SEGMENTS", ["c.org/a/b/a/b/a/b/page"])
    for name, shown in [("orphans", "lonely"), ("broken", "redirected to"), ("traps", "repeats")]:
        assert shown in kith("audit", name, "--state", site).stdout


def test_activity(site):
    hours = json_lines("activity", "--state", site, "--host", "a.org")
    assert [(hour["start_ms"], hour["fetches"]) for hour in hours] == [(7200000, 1), (0, 3)]
    assert "1970-01-01 00:01" in kith("activity", "--state", site, "--minutes").stdout


def test_url_options_are_stored_and_slash_as_file_is_suggested(tmp_path):
    events = [{"url": f"https://a.org/{n}/", "links": [f"/{n + 1}/"]} for n in range(6)]
    (tmp_path / "plain").mkdir()
    plain = ingest(tmp_path / "plain", events)
    assert "--slash-as-file" in kith("locality", "--state", plain).stderr
    refusal = kith("run", "--state", plain, "--slash-as-file", plain.parent / "in.jsonl", expect=1)
    assert "slash-as-file" in refusal.stderr
    state = ingest(tmp_path, events, "--slash-as-file")
    shown = kith("locality", "--state", state, "--static")
    assert ["intra_directory", "6", "100.0%"] in [
        line.split()[:3] for line in shown.stdout.splitlines()
    ]
    assert not shown.stderr
    assert kith_json("explain", "a.org/1/", "/2/", "--state", state)["type"] == "intra_directory"


def test_explain_gives_the_worked_cases():
    with open(ROOT / "tests/cases/links.tsv", encoding="utf-8") as file:
        for case in csv.DictReader(file, delimiter="\t"):
            link = kith_json("explain", case["source"], case["target"])
            assert link["type"] == case["type"], case
            assert str(link.get("tree_distance", "")) == case["tree_distance"], case
            assert link["is_static"] == (case["static"] == "yes"), case
    assert "/a/ is an ancestor of /a/b/" in kith("explain", "a.org/a/b/c", "../").stdout


def test_a_real_crawl_matches_the_reference(tmp_path):
    crawl = real_data("crawls/archive-org-2008.warc.gz")
    kith("run", "--state", tmp_path / "state", crawl)
    shown = kith_json("locality", "--state", tmp_path / "state")
    assert locality.counted(shown) == locality.count(warc_links.events(crawl))
    assert shown["pages"] > 80
