"""Times every command on a small input and on one ten times larger, and shows how each grows."""

import argparse
import collections
import contextlib
import gzip
import itertools
import json
import re
import shutil
import statistics
from pathlib import Path

import measuring
from broker import Broker, Deployment
from harness import KITH, kith, write_events
from measuring import RATINGS_SCALE, count, figure, print_table, say, timed
from processors import Kith, discard

QUERIES = 1000
# A job that grows more than this, on ten times the input, is marked.
GROWTH_MAX = {"constant": 3, "linear": 15}


class Timings:
    """The commands at one size."""

    def __init__(self, folder, repeats):
        self.folder = folder
        self.repeats = repeats
        self.costs = collections.defaultdict(list)
        self.commands = set()

    def add(self, label, expected, cost):
        self.costs[label, expected].append(cost)

    def once(self, label, expected, *words, **files):
        """For a command that changes something."""
        self.commands.add(words[0])
        self.add(label, expected, timed(KITH, *words, **files))

    def repeat(self, label, expected, *words, **files):
        for _ in range(self.repeats):
            self.once(label, expected, *words, **files)

    def lines(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        return self.folder / name


def events_in(path, most=None):
    with path.open() as lines:
        yield from map(json.loads, itertools.islice(lines, most))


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
    packed = path.with_suffix(".jsonl.gz")
    packed.write_bytes(gzip.compress(path.read_bytes(), 1))
    timings.repeat("run --dry-run, JSON lines", "linear", "run", "--dry-run", path)
    timings.repeat("run --dry-run, gzip", "linear", "run", "--dry-run", packed)
    timings.once("run, crawl", "linear", "run", *at, path)
    timings.repeat("run, the same crawl again", "linear", "run", *at, path)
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
        ("closeness", "linear", "closeness", "--seed-host", host),
    ]:
        timings.repeat(label, expected, *words, *at)
    time_upkeep(timings, "crawl", state, {"url": url})
    return path


def time_ratings(timings, ratings):
    path, state = timings.folder / "ratings.jsonl", timings.folder / "ratings"
    at = "--state", state
    stream = "ratings", "--ratings", ratings
    timings.repeat("generate ratings", "linear", "generate", *stream, stdout=path)
    rows = [(event["user"], event["item"], event["rating"]) for event in events_in(path)]
    table = timings.lines(
        "ratings.csv", ["user,item,rating", *(f"{u},{i},{r}" for u, i, r in rows)]
    )
    timings.repeat("run --dry-run, CSV", "linear", "run", "--dry-run", table)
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
    return path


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
        # The topics alone look settled, so one more event shows when the instance is at work.
        event = next(events_in(path))
        for label, keeps_state in ("restart", True), ("restore from changelogs", False):
            instance.stop()
            if not keeps_state:
                shutil.rmtree(folder / "state")
            deployment.produce(kind, [event])
            timings.add(f"Kafka: {label}, {kind}", "linear", instance.catch_up())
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
    shutil.rmtree(folder)
    return timings


def report(small, large):
    rows = []
    for label, expected in small.costs:
        costs = [timings.costs[label, expected] for timings in (small, large)]
        walls = [statistics.median(cost.wall_s for cost in some) for some in costs]
        growth = walls[1] / walls[0]
        cpu_s, peak_mib = (statistics.median(cost[i] for cost in costs[1]) for i in (1, 2))
        verdict = expected + (", EXCEEDED" if growth > GROWTH_MAX[expected] else "")
        cells = [*(f"{s:.3f}" for s in (*walls, cpu_s)), figure(peak_mib), f"{growth:.1f}"]
        rows.append([label, *cells, verdict])
    print_table(["Command", "Small, s", "Large, s", "CPU-s", "MiB", "Growth", "Expected"], rows)
    commands = set(re.findall(r"^  ([a-z]+) ", kith("--help").stdout, re.MULTILINE))
    print("Not timed:", ", ".join(sorted(commands - small.commands)) or "none")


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
