"""How long the dashboard's tables take over HTTP, with some hosts and with ten times as many."""

import argparse
import json
import random
import statistics
import time
from pathlib import Path

from measuring import Meter, count, figure, print_table, say, scratch_folder
from serving import serve

LINKS_PER_PAGE = 20
# A table is one pass over the hosts. Twice that allows for the processor's caches.
GROWTH_MAX = 20
REQUESTS = {
    "Hosts by pages": ("hosts", {}),
    "Hosts by inbound links": ("hosts", {"sort": "inbound"}),
    "Hosts by locality, mostly ties": ("hosts", {"sort": "locality"}),
    "Hosts by name, descending": ("hosts", {"sort": "name", "order": "descending"}),
    "Hosts, page 400": ("hosts", {"offset": 9975}),
    "Search for a host": ("hosts", {"search": "4242"}),
    "Closest hosts": ("closeness", {}),
    "Totals": ("locality", {}),
}


def write_crawl(path, hosts):
    """Each crawled host links to hosts that are new, and to one that was crawled before."""
    draw = random.Random(1)
    names = [f"https://{draw.getrandbits(40):x}-{n}.example/" for n in range(hosts)]
    with path.open("w") as file:
        for at in range(0, hosts, LINKS_PER_PAGE):
            earlier = names[draw.randrange(0, max(at, 1), LINKS_PER_PAGE)]
            links = ["about", earlier, *names[at + 1 : at + LINKS_PER_PAGE]]
            print(json.dumps({"url": names[at], "links": links}), file=file)
    return path


def median_ms(client, route, arguments):
    times = []
    for _ in range(9):
        started = time.perf_counter()
        client.get(f"/dashboard/{route}", **arguments)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def measure(hosts):
    say(f"Loading {hosts:,} hosts")
    with scratch_folder() as folder:
        crawl = write_crawl(Path(folder) / "crawl.jsonl", hosts)
        with serve(Path(folder) / "state", crawl) as client:
            client.rest(timeout=1800)
            assert client.get("/dashboard/hosts")["paging"]["matches"] == hosts
            assert client.get("/dashboard/closeness")["paging"]["matches"] == hosts - 1
            peak_mib = Meter(client.instance.process).cost().peak_mib
            say(f"Peak memory of the whole process: {peak_mib:.0f} MiB")
            return [median_ms(client, *request) for request in REQUESTS.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=count, default=1_000_000)
    hosts = parser.parse_args().hosts
    pairs = list(zip(measure(hosts // 10), measure(hosts), strict=True))
    print_table(
        ["Request", f"ms, {figure(hosts // 10)} hosts", f"ms, {figure(hosts)} hosts", "Growth"],
        [
            [name, f"{few:.1f}", f"{many:.1f}", f"{many / few:.1f}"]
            for name, (few, many) in zip(REQUESTS, pairs, strict=True)
        ],
    )
    worst = max(many / few for few, many in pairs)
    print(f"Target, growth of {GROWTH_MAX} at most: {'met' if worst <= GROWTH_MAX else 'MISSED'}")


if __name__ == "__main__":
    main()
