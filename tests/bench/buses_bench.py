"""Links and ratings per second from a file to settled state, embedded and through a real broker."""

import argparse
import functools
from pathlib import Path

import measuring
from broker import Broker, Deployment
from harness import KITH
from measuring import RATINGS_SCALE, Cost, count, print_table, ratio, say, summary, timed
from processors import Kith, discard

PARTS = ["embedded", "kafka", "threads"]


def through_kafka(broker, folder, path):
    """A running instance is fed by `kith send`. The CPU time is that of both."""
    folder.mkdir()
    with Deployment(broker, folder) as deployment, Kith(deployment) as kith:
        kith.start()
        kith.settle()
        meter = measuring.Meter(kith.process)
        sending = timed(KITH, "send", *deployment.where, *RATINGS_SCALE, path)
        kith.settle()
        cost = meter.cost()
    discard(deployment)
    return Cost(cost.wall_s, cost.cpu_s + sending.cpu_s, cost.peak_mib)


def inputs(arguments, path):
    """Fills the file with each in turn, and yields its name and its number of links or ratings."""
    for kind in arguments.inputs:
        for factor in 1, 10:
            if kind == "ratings":
                measuring.generate_ratings(path, arguments.ratings * factor)
                yield "ratings", arguments.ratings * factor
            else:
                measuring.generate_web(path, arguments.links * factor, kind)
                yield f"links, as {kind[:-1]} events", arguments.links * factor


def measure_bus(bus, run, arguments, path):
    rows = []
    for name, size in inputs(arguments, path):
        say(f"{bus}: {size} {name}")
        costs = [run(path) for _ in range(arguments.repeats)]
        per_second = summary([size / cost.wall_s for cost in costs])
        per_cpu_second = summary([size / cost.cpu_s for cost in costs])
        peak = summary([cost.peak_mib for cost in costs])
        rows.append([name, measuring.figure(size), per_second, per_cpu_second, peak])
    print_table([bus, "Size", "Per second", "Per CPU-second", "Peak, MiB"], rows)


def measure_threads(arguments, path):
    links = 10 * arguments.links
    measuring.generate_web(path, links)
    one, two = measuring.thread_rates(path, links, arguments.repeats)
    row = [measuring.figure(links), summary(one), summary(two), f"{ratio(two, one):.2f}"]
    print_table(["Links, embedded", "Per second, 1 thread", "2 threads", "Ratio"], [row])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--links", type=count, default=1_000_000, help="in the smaller crawl")
    add("--ratings", type=count, default=100_000, help="in the smaller file")
    kinds = ["pages", "links", "ratings"]
    add("--inputs", nargs="+", choices=kinds, default=kinds)
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with measuring.scratch_folder() as name:
        folder = Path(name)
        path = folder / "events.jsonl"
        if "embedded" in arguments.parts:
            measure_bus("Embedded", measuring.run_embedded, arguments, path)
        if "kafka" in arguments.parts:
            with Broker(folder / "kafka") as broker:
                run = functools.partial(through_kafka, broker, folder / "deployment")
                measure_bus("Through Kafka", run, arguments, path)
        if "threads" in arguments.parts:
            measure_threads(arguments, path)


if __name__ == "__main__":
    main()
