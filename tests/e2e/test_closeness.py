"""Closeness through the command, and through a real broker."""

import json
import math

import pytest

from harness import kith, write_events

PAGES = [
    {"url": "https://a.org/", "links": ["//b.org/", "//b.org/2", "//near.org/"], "time": 1},
    {"url": "https://b.org/", "links": ["//a.org/", "//c.org/"], "time": 2},
    {"url": "https://c.org/", "links": ["//far.org/"], "time": 3},
    {"url": "https://island.org/", "links": ["//reef.org/"], "time": 4},
]
EDGES = f"a.org\tb.org\t{1 + math.log(3)}\na.org\tnear.org\nb.org\tc.org\nc.org\tfar.org\n"


def expected(seed, edges=EDGES):
    lines = kith("gen", "-", "--root", seed, "--tolerance", 1e-8, stdin=edges).stdout.splitlines()
    return {host: float(gen) for host, gen in map(str.split, lines) if host != seed}


def rankings(state, *options):
    lines = kith("closeness", "--state", state, "--json", *options).stdout.splitlines()
    return {ranking["seed"]: ranking for ranking in map(json.loads, lines)}


def test_the_closest_hosts_and_the_frontier(tmp_path):
    state = tmp_path / "state"
    kith("run", "--state", state, write_events(tmp_path / "crawl.jsonl", PAGES))
    found = rankings(state)
    assert list(found) == ["a.org", "b.org", "c.org"]
    closest = {entry["host"]: entry["gen"] for entry in found["a.org"]["closest"]}
    assert closest == pytest.approx(expected("a.org"), rel=1e-4)
    assert [entry["host"] for entry in found["a.org"]["frontier"]] == ["near.org", "far.org"]

    options = ["closeness", "--state", state, "--seed-host"]
    assert kith(*options, "http://WWW.c.org/x", "--frontier", "-n", 1).stdout.split()[:2] == [
        "c.org",
        "far.org",
    ]
    assert "island.org reaches 1 host, with 1 uncrawled" in kith(*options, "island.org").stdout
    assert "has no host nowhere.org" in kith(*options, "nowhere.org", expect=1).stderr
    assert "the seed" in kith(*options, "not a host", expect=2).stderr


def test_seeds_come_from_options_and_events(tmp_path):
    state = tmp_path / "state"
    events = write_events(tmp_path / "crawl.jsonl", [*PAGES, {"seed": "far.org"}])
    kith("run", "--state", state, events, "--seed-host", "island.org")
    assert list(rankings(state)) == ["far.org", "island.org"]
    kith("run", "--state", state, write_events(tmp_path / "more.jsonl", PAGES[:1]))
    assert list(rankings(state)) == ["far.org"]


@pytest.mark.parametrize("options", [(), ("--print", "closeness")])
def test_seeds_beyond_the_limit_are_refused(tmp_path, options):
    def run(name, events):
        path = write_events(tmp_path / name, events)
        return kith("run", "--state", tmp_path / "state", path, *options, expect=None).stderr

    assert "limit of" not in run("full.jsonl", [{"seed": f"h{k}.org"} for k in range(1000)])
    assert "limit of" not in run("again.jsonl", [{"seed": "h1.org"}])
    assert "a.org is beyond the limit of 1000 seeds" in run("over.jsonl", [{"seed": "a.org"}])
    run("less.jsonl", [{"seed": "h0.org", "deleted": True}])
    run("room.jsonl", [{"seed": "b.org"}])
    assert set(rankings(tmp_path / "state")) == {"b.org", *(f"h{k}.org" for k in range(1, 1000))}

    options = [f"--seed-host=h{k}.org" for k in range(1001)]
    assert "more than the limit of 1000" in run("crawl.jsonl", PAGES)


def test_two_instances_publish_and_take_over(deployment):
    def check(*seeds, edges=EDGES):
        deployment.settle()
        found = {key: record["gen"] for key, record in deployment.latest("closeness").items()}
        truth = {f"{s} {host}": gen for s in seeds for host, gen in expected(s, edges).items()}
        assert found == pytest.approx(truth, rel=0.0201)

    first = deployment.start("--partitions", 4, state="first")
    deployment.settle()
    deployment.start(state="second")
    deployment.produce("crawl", PAGES)
    check("a.org", "b.org", "c.org")
    first.stop()
    deployment.produce("seeds", [{"seed": "near.org"}])
    deployment.produce("crawl", [{"url": "https://c.org/", "deleted": True}])
    check("near.org", edges=EDGES.replace("c.org\tfar.org\n", ""))
