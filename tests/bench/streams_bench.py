"""kith against the same crawl job on Kafka Streams, and against the floor, on one broker.

It fails if their counters differ. docs/performance.md describes the method.
"""

import argparse
import collections
import contextlib
import itertools
import json
import math
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import measuring
import real_crawl
import workload
from broker import Broker, Deployment, compile_schemas
from harness import ROOT, write_events
from measuring import count, print_table, ratio, say, summary, timed
from processors import Kith, Peer, discard, peer_class_path

TOOLS = ROOT / "build" / "tests" / "bench"
ROWS = ["counters", "throughput", "latency", "recovery", "rating-latency", "threads"]
TABLE_1 = [
    f"{links}{group}"
    for links in ("", "static_")
    for group in ("links", "both_crawled", "bidirectional")
]
COMMIT_MS = 100
RECRAWLS = 0.2
WARM_UP_BYTES = 64 << 20
SETTLING_IN_SHARE = 0.2


def table_1(deployment, topic, schemas):
    """The newest counters of the total, and of each host with any."""
    newest = {
        key: value
        for key, value in deployment.consume(topic)
        if key == b"total" or key.startswith(b"host/")
    }
    table = {}
    for key, value in newest.items():
        record = schemas["locality"].Locality.FromString(value or b"")
        counters = {"pages": record.pages} if record.pages else {}
        for group in TABLE_1:
            for field, number in getattr(record, group).ListFields():
                counters[f"{group}.{field.name}"] = number
        if counters:
            table[key.decode()] = counters
    return table


def check_equal(ours, theirs):
    if not ours.get("total"):
        sys.exit("kith has counted nothing")
    differences = [
        f"{key} {name}: kith {ours.get(key, {}).get(name)}, peer {theirs.get(key, {}).get(name)}"
        for key in sorted(ours.keys() | theirs.keys(), reverse=True)
        for name in sorted(
            {name for name, _ in ours.get(key, {}).items() ^ theirs.get(key, {}).items()}
        )
    ]
    if differences:
        sys.exit("\n".join([f"{len(differences)} counters differ:", *differences[:20]]))


def probe(deployment, *options, meanwhile=lambda: None):
    """Each marker's latency in seconds, in the order of the answers. A lost one's is infinite."""
    command = list(map(str, [TOOLS / "latency_probe", *deployment.where, *options]))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        if process.stdout.readline():
            meanwhile()
        output = process.stdout.read()
    if process.returncode:
        sys.exit("the latency probe has failed")
    result = json.loads(output)
    latencies = result["latencies_s"]
    say(
        f"    {len(latencies)} of {result['markers']} markers answered, over"
        f" {result['seconds']:.1f} s; the load was at most {result['sender_lateness_s']:.3f} s late"
    )
    return latencies + [math.inf] * (result["markers"] - len(latencies))


def p99_ms(latencies):
    steady = sorted(latencies[int(SETTLING_IN_SHARE * len(latencies)) :])
    p99 = steady[math.ceil(0.99 * len(steady)) - 1]
    say(f"    median {statistics.median(steady):.3f} s, p99 {p99:.3f} s")
    return 1000 * p99


class Run:
    """Collects each figure's samples, by measure and then by who was measured."""

    def __init__(self, arguments, folder, broker):
        self.arguments = arguments
        self.folder = folder
        self.broker = broker
        self.schemas = compile_schemas(folder)
        self.numbers = itertools.count()
        self.rows = []

    @contextlib.contextmanager
    def deployment(self):
        folder = self.folder / f"deployment{next(self.numbers)}"
        folder.mkdir()
        with Deployment(self.broker, folder) as deployment:
            yield deployment
        discard(deployment)

    def kith(self, deployment):
        return Kith(deployment, "--commit-ms", COMMIT_MS, *self.arguments.kith_option)

    def peer(self, deployment, warm_up):
        commit = f"commit.interval.ms={COMMIT_MS}"
        return Peer(deployment, warm_up, commit, *self.arguments.peer_option)

    def add_row(self, title, measure, ours, other, theirs, at_least=None, at_most=None):
        found = ratio(ours, theirs)
        met = found >= at_least if at_least else found <= at_most
        target = f">= {at_least}" if at_least else f"<= {at_most}"
        cells = [summary(ours), f"{other} {summary(theirs)}", f"{found:.2f}", target]
        self.rows.append([title, measure, *cells, "met" if met else "MISSED"])

    def crawls(self):
        """Yields the name and file of each, and deletes the file afterwards."""
        path, links = self.folder / "crawl.jsonl", self.arguments.links
        for form in self.arguments.events if links else []:
            yield f"generated {form}", measuring.generate_web(path, links, form, RECRAWLS)
        if self.arguments.warc:
            with self.deployment() as deployment:
                fetches = real_crawl.fetches(deployment, self.arguments.warc, self.schemas)
            for form in self.arguments.events:
                yield f"real {form}", real_crawl.write(path, fetches, form, RECRAWLS)
        path.unlink(missing_ok=True)

    def catch_up(self, path, warm_up, samples):
        """The floor, kith and the peer each work off the same topic."""
        with (
            self.deployment() as deployment,
            self.kith(deployment) as kith,
            self.peer(deployment, warm_up) as peer,
        ):
            kith.prepare()
            peer.prepare()
            deployment.kith("send", path, timeout=None)
            report = deployment.folder / "floor.json"
            costs = {"floor": timed(TOOLS / "floor", *deployment.where, stdout=report)}
            links = json.loads(report.read_text())["links"]
            for name, processor in ("kith", kith), ("peer", peer):
                costs[name] = processor.catch_up()
                processor.stop()
            for name, cost in costs.items():
                say("  {}: {:.2f} s, {:.2f} CPU-s, {:.0f} MiB".format(name, *cost))
                samples["cpu", name].append(links / cost.cpu_s)
                samples["wall", name].append(links / cost.wall_s)
                samples["memory", name].append(cost.peak_mib)
            say(f"  {links} links were read")
            self.check_counters(kith, peer)
            if "recovery" in self.arguments.rows:
                for name, processor in ("kith", kith), ("peer", peer):
                    say(f"  {name} is killed")
                    samples["recovery", name].append(self.outage_s(processor))

    def outage_s(self, processor):
        """The longest that a marker waits when the processor is killed and restarted at once."""

        def crash():
            time.sleep(1)
            processor.kill()
            processor.launch()

        markers = "--output", processor.output, "--patience", 600
        processor.launch()
        probe(processor.deployment, *markers, "--seconds", 1)
        longest = max(probe(processor.deployment, *markers, "--seconds", 2, meanwhile=crash))
        processor.kill()
        return longest

    def counter_latencies(self, path, warm_up, samples):
        rate = statistics.median(samples["wall", "peer"]) / 2
        for name in "kith", "peer":
            say(f"  {name} at {rate:.0f} links/s")
            with self.deployment() as deployment:
                kith = self.kith(deployment)
                kith.prepare()
                with kith if name == "kith" else self.peer(deployment, warm_up) as processor:
                    if name == "peer":
                        processor.prepare()
                    processor.start()
                    probe(deployment, "--output", processor.output, "--seconds", 1)
                    load = "--rate", rate, "--seconds", self.arguments.seconds, path
                    latencies = probe(deployment, "--output", processor.output, *load)
            samples["latency", name].append(p99_ms(latencies))

    def counters(self):
        """Shows that the peer does the whole job: deletions, and events out of their order."""
        events = workload.crawl(20_000)
        random.Random(1).shuffle(events)
        say("deletions and late events, not timed")
        with self.deployment() as deployment:
            kith, peer = self.kith(deployment), self.peer(deployment, None)
            kith.prepare()
            peer.prepare()
            deployment.kith("send", write_events(deployment.folder / "events.jsonl", events))
            for processor in kith, peer:
                with processor:
                    processor.launch()
                    processor.settle()
            self.check_counters(kith, peer)

    def check_counters(self, *processors):
        ours, theirs = (table_1(p.deployment, p.output, self.schemas) for p in processors)
        check_equal(ours, theirs)
        say(f"  the counters of {len(ours) - 1} hosts and the total are equal")

    def compare(self, title, path):
        samples = collections.defaultdict(list)
        repeats, rows = range(1, self.arguments.repeats + 1), self.arguments.rows
        with self.deployment() as warm_up:
            head = warm_up.folder / "head.jsonl"
            with path.open("rb") as whole:
                head.write_bytes(whole.read(WARM_UP_BYTES) + whole.readline())
            warm_up.kith("send", head, timeout=None)
            for repeat in repeats:
                say(f"{title}, run {repeat}")
                self.catch_up(path, warm_up, samples)
            for repeat in repeats if "latency" in rows else []:
                say(f"{title}, latency, run {repeat}")
                self.counter_latencies(path, warm_up, samples)

        def row(measure, key, other="peer", **target):
            if ours := samples[key, "kith"]:
                self.add_row(title, measure, ours, other, samples[key, other], **target)

        row("links per CPU-second", "cpu", at_least=5)
        if title.endswith("pages"):
            row("links per CPU-second", "cpu", "floor", at_least=0.4)
        row("links per second", "wall", at_least=3)
        row("peak memory, MiB", "memory", at_most=0.25)
        row("p99 to the counter, ms", "latency", at_most=1)
        row("back after kill -9, s", "recovery", at_most=0.2)

    def rating_latency(self):
        """Works off half of the ratings, and sends the others at half of that rate."""
        path = measuring.generate_ratings(self.folder / "ratings.jsonl", self.arguments.ratings)
        lines = path.read_text().splitlines(keepends=True)
        known, rest = len(lines) // 2, self.folder / "rest.jsonl"
        path.write_text("".join(lines[:known]))
        rest.write_text("".join(lines[known:]))
        samples = []
        for _ in range(self.arguments.repeats):
            with self.deployment() as deployment, self.kith(deployment) as kith:
                kith.prepare()
                deployment.kith("send", *measuring.RATINGS_SCALE, path, timeout=None)
                rate = known / kith.catch_up().wall_s / 2
                say(f"ratings at {rate:.0f}/s")
                markers = "--markers", "ratings", "--output", "recommendations", "--marker-rate", 20
                load = "--rate", rate, "--seconds", self.arguments.seconds, rest
                samples.append(p99_ms(probe(deployment, *markers, *load)))
        measure = "p99 to the top N, ms"
        self.add_row("generated ratings", measure, samples, "commit", [COMMIT_MS], at_most=6)

    def threads(self):
        links = self.arguments.links
        path = measuring.generate_web(self.folder / "crawl.jsonl", links)
        one, two = measuring.thread_rates(path, links, self.arguments.repeats)
        measure = "links per second, 2 threads"
        self.add_row("embedded pages", measure, two, "1 thread", one, at_least=1.7)
        # With one worker, the file's reader and RocksDB still have threads of their own.
        with measuring.on_one_core():
            runs = [measuring.run_embedded(path, "--threads", 1) for _ in one]
        confined = [links / run.wall_s for run in runs]
        self.add_row("embedded pages", measure, two, "1 core", confined, at_least=1.7)

    def measure(self):
        rows = self.arguments.rows
        if "counters" in rows:
            self.counters()
        if {"throughput", "latency", "recovery"} & set(rows):
            for title, path in self.crawls():
                self.compare(title, path)
        if "rating-latency" in rows:
            self.rating_latency()
        if "threads" in rows and self.arguments.links:
            self.threads()


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--links", type=count, default=20_000_000, help="of the generated web; 0 for none")
    add("--ratings", type=count, default=1_000_000)
    add("--warc", type=Path, help="a real crawl to measure as well")
    add("--events", nargs="+", choices=["pages", "links"], default=["pages", "links"])
    add("--rows", nargs="+", choices=ROWS, default=ROWS, help="latency and recovery add throughput")
    add("--repeats", type=int, default=3)
    add("--seconds", type=float, default=15, help="of load in a latency run, if the input lasts")
    add("--kith-option", action="append", default=[], help="as in --kith-option=--memory=1G")
    add("--peer-option", action="append", default=[], help="a Streams NAME=VALUE, or a JVM option")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    timed("cmake", "--build", ROOT / "build", "--target", "floor", "latency_probe")
    peer_class_path()
    with (
        measuring.scratch_folder() as folder,
        Broker(Path(folder) / "kafka", "--set", "log.segment.delete.delay.ms=0") as broker,
    ):
        run = Run(arguments, Path(folder), broker)
        try:
            run.measure()
        finally:
            print_table(["Input", "Measure", "kith", "Against", "Ratio", "Target", ""], run.rows)


if __name__ == "__main__":
    main()
