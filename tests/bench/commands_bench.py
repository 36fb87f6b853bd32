"""Times every command, reader and route at two sizes, ten times apart, to show how each grows."""

import argparse
import bz2
import collections
import contextlib
import functools
import itertools
import json
import lzma
import random
import re
import shutil
import statistics
import time
from pathlib import Path

import measuring
from archives import tarred, zipped
from broker import Broker, Deployment, eventually
from harness import KITH, kith, write_events
from measuring import RATINGS_SCALE, Cost, Meter, count, figure, print_table, say, timed
from processors import Kith, discard
from readers_bench import crawl_files, rating_files
from serving import Client, Dashboard, serve

QUERIES = 1000
# A job that grows more than this, on ten times the input, is marked.
GROWTH_MAX = {"constant": 3, "linear": 15}


class Timings:
    """The commands at one size."""

    def __init__(self, folder, repeats):
        self.folder = folder
        self.samples = folder / "samples"
        self.samples.mkdir()
        self.repeats = repeats
        self.host_edges = 1
        self.costs = collections.defaultdict(list)
        self.commands, self.routes, self.known_routes = set(), set(), set()

    def add(self, label, expected, cost):
        self.costs[label, expected].append(cost)

    def once(self, label, expected, *words, **files):
        """For a command that changes something."""
        self.commands.add(words[0])
        self.add(label, expected, timed(KITH, *words, **files))

    def repeat(self, label, expected, *words, **files):
        for _ in range(self.repeats):
            self.once(label, expected, *words, **files)

    def ask(self, api, expected, label, body=None, once=False, **arguments):
        """The label starts with the method and the route."""
        method, route = label.partition(",")[0].split()
        self.routes.add(f"{method} {route}")
        for _ in range(1 if once else 3 * self.repeats):
            meter, started = Meter(api.instance.process), time.monotonic()
            answer = api.request(method, route, body, **arguments)
            wall_s = time.monotonic() - started
            assert answer.status == 200, answer.text
            self.add(label, expected, meter.cost()._replace(wall_s=wall_s))

    @contextlib.contextmanager
    def serving(self, kind, state):
        started = time.monotonic()
        with serve(state) as api:
            meter = Meter(api.instance.process)
            api.rest(timeout=1800)
            cost = meter.cost()._replace(wall_s=time.monotonic() - started)
            self.add(f"run --listen, until ready, {kind}", "linear", cost)
            served = r'route="(\w+ /(?!assets)[^"]*)"'
            self.known_routes |= set(re.findall(served, api.request("GET", "/metrics").text))
            yield api
            api.instance.kill()

    def lines(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        return self.folder / name


def events_in(path, most=None):
    with path.open() as lines:
        yield from map(json.loads, itertools.islice(lines, most))


def time_readers(timings, files):
    for name, content in files:
        path = timings.samples / name
        if content:
            path.write_bytes(content)
        site = ["--base-url", "https://example.org/"] if path.is_dir() else []
        timings.repeat(f"run --dry-run, {name}", "linear", "run", "--dry-run", *site, path)


def packings(name, content):
    yield f"{name}.bz2", bz2.compress(content, 1)
    yield f"{name}.xz", lzma.compress(content, preset=0)
    yield f"{name}.zip", zipped({name: content})
    yield f"{name}.tar", tarred({name: content})


def time_crawl_routes(timings, state, host, events):
    with timings.serving("crawl", state) as api:
        ask = functools.partial(timings.ask, api)
        for route in "/", "/healthz", "/readyz", "/metrics", "/v1/locality":
            ask("constant", f"GET {route}")
        ask("constant", "GET /v1/locality, one host", host=host)
        ask("constant", "GET /v1/directories", host=host)
        ask("host graph", "GET /v1/closeness, solved", seed=host, once=True)
        ask("constant", "GET /v1/closeness, kept", seed=host)
        for route in "state", "locality", "activity", "alerts", "rejected", "history", "instances":
            ask("constant", f"GET /dashboard/{route}")
        ask("constant", "GET /dashboard/tree", host=host, path="/")
        ask("linear", "GET /dashboard/hosts")
        ask("linear", "GET /dashboard/closeness")
        moved = [{"url": event["url"], "links": ["/moved"]} for event in events]
        ask("constant", f"POST /v1/events, {len(moved)} pages", moved, once=True)


def time_one_host(timings, links):
    """Pages are stored in the order of their hashes, so listing a directory reads their host."""
    path, state = timings.folder / "host.jsonl", timings.folder / "host"
    measuring.generate(path, "web", "--links", links, "--events", "pages", "--epsilon", 0)
    host = next(events_in(path))["url"].split("/")[2]
    timings.once("run, one host", "linear", "run", "--state", state, path)
    timings.repeat("directory, one host", "linear", "directory", "--state", state, host)
    with timings.serving("one host", state) as api:
        ask = functools.partial(timings.ask, api, "linear", host=host)
        ask("GET /v1/directories, one host")
        ask("GET /v1/directories, its subdirectories", only="subdirectories")
        ask("GET /dashboard/tree, one host", path="/")


def time_rating_routes(timings, state, user, item, rows):
    with timings.serving("ratings", state) as api:
        ask = functools.partial(timings.ask, api)
        ask("constant", "GET /v1/recommend, kept", user=user)
        # A circle's members have more items to choose from.
        ask("linear", "GET /v1/recommend, with reasons", user=user, reasons=3)
        ask("linear", "POST /v1/recommend, anonymous", {"likes": [item]})
        ask("constant", "GET /v1/predict", user=user, item=item)
        ask("linear", "POST /v1/predict, anonymous", {"likes": [item], "items": [rows[-1][1]]})
        ask("constant", "GET /v1/closest-users", user=user)
        ask("constant", "GET /v1/similar-items", item=item)
        ask("linear", "GET /dashboard/users")
        ask("constant", "GET /dashboard/user", user=user)
        ratings = [{"user": u, "item": item, "rating": r} for u, _, r in rows[:100]]
        ask("linear", "POST /v1/events, 100 ratings", ratings, once=True)
        ask("linear", "DELETE /v1/users", user=user, once=True)


def time_upkeep(timings, kind, state, erasure):
    at, backup = ("--state", state), timings.folder / f"{kind}-backup"
    timings.repeat(f"verify, {kind}", "linear", "verify", *at)
    timings.once(f"backup, {kind}", "linear", "backup", *at, backup)
    copy = "--state", timings.folder / f"{kind}-copy"
    timings.once(f"restore, {kind}", "linear", "restore", *copy, backup)
    path = write_events(timings.folder / "erasure.jsonl", [erasure | {"deleted": True}])
    # Ratings are held in memory, so whatever opens their state reads all of it.
    expected = "constant" if kind == "crawl" else "linear"
    timings.once(f"run, to erase one {next(iter(erasure))}", expected, "run", *copy, path)
    timings.once(f"compact, {kind}", "linear", "compact", *copy)
    timings.once(f"reset, {kind}", "linear", "reset", *copy, "--yes")


def time_crawl(timings, links):
    path, state = timings.folder / "crawl.jsonl", timings.folder / "crawl"
    at = "--state", state
    web = "web", "--links", links, "--events", "pages", "--first-hosts", links // 2000 + 1
    timings.repeat("generate web", "linear", "generate", *web, stdout=path)
    time_readers(timings, crawl_files(timings.samples, links // 1000, random.Random(1)))
    timings.once("run, crawl", "linear", "run", *at, path)
    timings.repeat("run, the same crawl again", "linear", "run", *at, path)
    timings.host_edges = kith("export", "host-graph", *at).stdout.count("\n")
    url = next(events_in(path))["url"]
    host = url.split("/")[2]
    for label, expected, *words in [
        ("locality", "constant", "locality"),
        ("locality --host", "constant", "locality", "--host", host),
        ("locality --sample", "linear", "locality", "--sample", QUERIES),
        ("hosts", "linear", "hosts"),
        ("page", "constant", "page", url),
        ("directory", "constant", "directory", host),
        ("activity", "constant", "activity"),
        ("explain", "constant", "explain", url, "../a.html"),
        *((f"audit {what}", "linear", "audit", what) for what in ("orphans", "broken", "traps")),
        *(
            (f"export {what}", "linear", "export", what)
            for what in ("hosts", "host-graph", "links")
        ),
        ("closeness", "host graph", "closeness", "--seed-host", host),
    ]:
        timings.repeat(label, expected, *words, *at)
    time_upkeep(timings, "crawl", state, {"url": url})
    time_crawl_routes(timings, state, host, events_in(path, 100))
    time_one_host(timings, links // 2)
    return path


def time_ratings(timings, ratings):
    path, state = timings.folder / "ratings.jsonl", timings.folder / "ratings"
    at = "--state", state
    stream = "ratings", "--ratings", ratings
    timings.repeat("generate ratings", "linear", "generate", *stream, stdout=path)
    rows = [(event["user"], event["item"], event["rating"]) for event in events_in(path)]
    files = dict(rating_files(ratings, random.Random(1)))
    time_readers(timings, [*files.items(), *packings("ratings.csv", files["ratings.csv"])])
    timings.once("run, ratings", "linear", "run", *at, *RATINGS_SCALE, path)
    asked = rows[:: max(1, len(rows) // QUERIES)]
    pairs = timings.lines("pairs", (f"{a[0]}\t{b[1]}" for a, b in itertools.pairwise(asked)))
    users = timings.lines("users", (user for user, _, _ in asked))
    edges = timings.lines("edges", (f"user {u}\titem {i}\t{r}" for u, i, r in rows))
    user, item, _ = rows[0]
    timings.repeat("predict, one pair", "linear", "predict", *at, user, item)
    timings.repeat(f"predict, {QUERIES} pairs", "linear", "predict", *at, stdin=pairs)
    timings.repeat("recommend, one user", "linear", "recommend", *at, user)
    timings.repeat(f"recommend, {QUERIES} users", "linear", "recommend", *at, stdin=users)
    timings.repeat("neighbours", "linear", "neighbours", *at, "--user", user)
    timings.repeat("gen", "linear", "gen", edges, "--root", f"user {user}")
    timings.once("evaluate", "linear", "evaluate", path)
    timings.once("evaluate --progressive", "linear", "evaluate", path, "--progressive")
    time_upkeep(timings, "ratings", state, {"user": user})
    time_rating_routes(timings, state, user, item, asked)
    return path


def time_dashboard(timings, kind, deployment):
    timings.commands.add("dashboard")
    with Dashboard(deployment) as dashboard:
        meter, client = Meter(dashboard.process), Client(dashboard)
        eventually(lambda: client.get("/dashboard/state")["phase"] == "LIVE", timeout=600)
        timings.add(f"Kafka: dashboard, until live, {kind}", "linear", meter.cost())


def time_kafka(timings, broker, kind, path):
    folder = timings.folder / f"{kind}-deployment"
    folder.mkdir()
    output = {"crawl": "locality", "ratings": "recommendations"}[kind]
    with Deployment(broker, folder) as deployment, Kith(deployment) as instance:
        where = deployment.where
        timings.add("Kafka: first start", "constant", instance.catch_up())
        instance.stop()
        timings.once(f"Kafka: send, {kind}", "linear", "send", *where, *RATINGS_SCALE, path)
        timings.add(f"Kafka: catch up, {kind}", "linear", instance.catch_up())
        timings.repeat(f"Kafka: tail {output}", "linear", "tail", *where, output)
        for command in "status", "check", "replay":
            timings.repeat(f"Kafka: {command}", "constant", command, *where)
        time_dashboard(timings, kind, deployment)
        # The topics alone look settled, so one more event shows when the instance is at work.
        event = next(events_in(path))
        for label, keeps_state in ("restart", True), ("restore from changelogs", False):
            instance.stop()
            if not keeps_state:
                shutil.rmtree(folder / "state")
            deployment.produce(kind, [event])
            timings.add(f"Kafka: {label}, {kind}", "linear", instance.catch_up())
    discard(deployment)


def time_two_instances(timings, broker, kind, path):
    folder = timings.folder / f"{kind}-pair"
    folder.mkdir()
    with Deployment(broker, folder) as deployment:

        def start(name):
            return Client(deployment.start("--listen", 0, *RATINGS_SCALE, state=name))

        def add(label, meters):
            deployment.settle(1800)
            walls, cpus, peaks = zip(*(meter.cost() for meter in meters), strict=True)
            timings.add(f"Kafka: {label}, {kind}", "linear", Cost(walls[0], sum(cpus), max(peaks)))

        first = start("first").rest()
        all_tasks, second = first.tasks(), start("second")
        eventually(lambda: second.tasks() and first.tasks() + second.tasks() == all_tasks)
        meters = [Meter(api.instance.process) for api in (first, second)]
        deployment.kith("send", *RATINGS_SCALE, path, timeout=None)
        add("send to two instances", meters)

        events = list(events_in(path, 100))
        timings.ask(first.rest(), "constant", f"POST /v1/events, on Kafka, {kind}", events)
        # One of the two has to ask the other.
        for api in (first, second) if kind == "crawl" else ():
            host = events[0]["url"].split("/")[2]
            timings.ask(api.rest(), "constant", "GET /v1/locality, of two instances", host=host)

        meter = Meter(second.instance.process)
        first.instance.stop()
        eventually(lambda: second.tasks() == all_tasks, timeout=1800)
        add("take over from an instance", [meter])
    discard(deployment)


def measure(arguments, folder, broker, factor):
    folder.mkdir()
    timings = Timings(folder, arguments.repeats)
    timings.repeat("--version", "constant", "--version")
    timings.repeat("manual", "constant", "manual", "man")
    for kind in arguments.inputs:
        size = factor * (arguments.links if kind == "crawl" else arguments.ratings)
        say(f"{kind}: {size}")
        path = (time_crawl if kind == "crawl" else time_ratings)(timings, size)
        if broker:
            time_kafka(timings, broker, kind, path)
            time_two_instances(timings, broker, kind, path)
    shutil.rmtree(folder)
    return timings


def report(small, large):
    rows = []
    # The generated web's host graph grows faster than its links.
    limits = GROWTH_MAX | {"host graph": 1.5 * large.host_edges / small.host_edges}
    for label, expected in small.costs:
        costs = [timings.costs[label, expected] for timings in (small, large)]
        walls = [statistics.median(cost.wall_s for cost in some) for some in costs]
        growth = walls[1] / walls[0]
        cpu_s, peak_mib = (statistics.median(cost[i] for cost in costs[1]) for i in (1, 2))
        verdict = expected + (", EXCEEDED" if growth > limits[expected] else "")
        cells = [*(f"{s:.4f}" for s in (*walls, cpu_s)), figure(peak_mib), f"{growth:.1f}"]
        rows.append([label, *cells, verdict])
    print_table(["Command", "Small, s", "Large, s", "CPU-s", "MiB", "Growth", "Expected"], rows)
    commands = set(re.findall(r"^  ([a-z]+) ", kith("--help").stdout, re.MULTILINE))
    missed = (commands - small.commands) | (small.known_routes - small.routes)
    print("Not timed:", ", ".join(sorted(missed)) or "none")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--links", type=count, default=500_000, help="in the smaller crawl")
    add("--ratings", type=count, default=50_000, help="in the smaller file")
    add("--inputs", nargs="+", choices=["crawl", "ratings"], default=["crawl", "ratings"])
    add("--no-kafka", action="store_true")
    add("--repeats", type=int, default=3, help="of the commands that change nothing")
    arguments = parser.parse_args()
    with measuring.scratch_folder() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        broker = None if arguments.no_kafka else stack.enter_context(Broker(folder / "kafka"))
        report(*(measure(arguments, folder / str(n), broker, n) for n in (1, 10)))


if __name__ == "__main__":
    main()
