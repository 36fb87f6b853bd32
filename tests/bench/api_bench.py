"""The API under wrk: top 10s for random users against /healthz, idle and during ingestion.

    tests/bench/run api [RATINGS]

RATINGS has lines `user TAB item TAB rating`, such as MovieLens 1M. Without it, a million are
generated. wrk and the writer share the machine with kith.
"""

import itertools
import json
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import quote

from harness import kith
from serving import serve

SECONDS, CONNECTIONS = 4, 16
RATE_TARGET, P99_TARGET = 0.5, 5
SEEDS = itertools.count(1)

# Both routes go through the script, so that wrk does the same work for each.
SCRIPT = """
local requests = {}
function init(arguments)
  for path in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("GET", path) end
  math.randomseed(tonumber(arguments[2]))
end
function request() return requests[math.random(#requests)] end
function done(summary, latency)
  local errors = 0
  for _, count in pairs(summary.errors) do errors = errors + count end
  local rate = summary.requests / summary.duration * 1e6
  print(rate, latency:percentile(50), latency:percentile(99), errors)
end
"""


def read_ratings():
    if len(sys.argv) > 1:
        return [line.split("\t")[:3] for line in Path(sys.argv[1]).read_text().splitlines()]
    lines = kith("generate", "ratings", "--ratings", 10**6).stdout.splitlines()
    return [(e["user"], e["item"], e["rating"]) for e in map(json.loads, lines)]


def wrk(api, folder, name, paths, seconds=SECONDS):
    """Returns the rate and the p99."""
    (folder / "paths").write_text("".join(f"{path}\n" for path in paths))
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", folder / "script.lua"]
    command += [api.url, "--", folder / "paths", str(next(SEEDS))]
    cpu_before = api.metrics()["process_cpu_seconds_total"]
    summary = subprocess.check_output(command, text=True).splitlines()[-1]
    rate, p50, p99, errors = map(float, summary.split())
    assert errors == 0, summary
    cpu_us = (api.metrics()["process_cpu_seconds_total"] - cpu_before) / (rate * seconds) * 1e6
    print(f"{name:<42}{rate:>12,.0f}{p50 / 1000:>9.2f}{p99 / 1000:>9.2f}{cpu_us:>9.1f}", flush=True)
    return rate, p99


def new_batches(ratings, size, total):
    """Ratings that the set's users have not given, spread over users and items as it is."""
    draw = random.Random(size)
    users, items, values = (draw.choices(ratings, k=total) for _ in range(3))
    lines = [
        f'{{"user":{json.dumps(user[0])},"item":{json.dumps(item[1])},"rating":{value[2]}}}'
        for user, item, value in zip(users, items, values, strict=True)
    ]
    return ["\n".join(lines[start : start + size]).encode() for start in range(0, total, size)]


def while_posting(api, batches, measure):
    """Posts one batch after another, as fast as they are taken, for as long as `measure` runs."""
    stop, statuses = threading.Event(), []

    def post():
        with api.connect() as connection:
            for batch in itertools.takewhile(lambda _: not stop.is_set(), itertools.cycle(batches)):
                connection.request("POST", "/v1/events", batch)
                response = connection.getresponse()
                response.read()
                statuses.append(response.status)

    before, started = api.metrics()["kith_posted_events_total"], time.monotonic()
    writer = threading.Thread(target=post)
    writer.start()
    result = measure()
    stop.set()
    writer.join()
    assert set(statuses) == {200}
    posted = api.metrics()["kith_posted_events_total"] - before
    print(f"{'  events made durable meanwhile':<42}{posted / (time.monotonic() - started):>12,.0f}")
    return result


def measure_all(api, folder, ratings):
    users = [quote(user, safe="") for user in sorted({row[0] for row in ratings})]
    tops = [f"/v1/recommend?user={user}" for user in users]
    print(f"{len(ratings):,} ratings, {len(users):,} users, {CONNECTIONS} connections")
    print(f"{'':<42}{'per second':>12}{'p50 ms':>9}{'p99 ms':>9}{'CPU µs':>9}")
    health, _ = wrk(api, folder, "/healthz", ["/healthz"] * len(users))
    wrk(api, folder, "top 10, never kept", [f"{top}&exclude=-" for top in tops], seconds=1)
    cold, _ = wrk(api, folder, "top 10, from a cold start", tops)
    with api.connect() as connection:
        for top in tops:
            connection.request("GET", top)
            connection.getresponse().read()
    rate, idle_p99 = wrk(api, folder, "top 10", tops)
    worst_p99 = 0
    for size, total in ((100, 100_000), (50_000, 500_000)):
        name = f"top 10, posting batches of {size:,}"
        batches = new_batches(ratings, size, total)
        _, p99 = while_posting(api, batches, lambda name=name: wrk(api, folder, name, tops))
        worst_p99 = max(worst_p99, p99)
    print(f"\ntop 10 over /healthz: {rate / health:.2f} (target {RATE_TARGET} or more)", end="")
    print(f"; {cold / health:.2f} from a cold start")
    print(f"p99 in ingestion over idle: {worst_p99 / idle_p99:.2f} (target {P99_TARGET} or less)")
    return rate / health >= RATE_TARGET and worst_p99 / idle_p99 <= P99_TARGET


def main():
    if not shutil.which("wrk"):
        sys.exit("this benchmark needs wrk: apt-get install wrk")
    ratings = read_ratings()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "script.lua").write_text(SCRIPT)
        (folder / "ratings.tsv").write_text("".join(f"{u}\t{i}\t{r}\n" for u, i, r in ratings))
        with serve(
            folder / "state", folder / "ratings.tsv", "--columns", "user,item,rating"
        ) as api:
            met = measure_all(api.rest(timeout=600), folder, ratings)
            api.instance.kill()
    sys.exit(0 if met else "a target was missed")


if __name__ == "__main__":
    main()
