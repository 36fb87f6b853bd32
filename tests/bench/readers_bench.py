"""Times each reader through `kith run --dry-run`, beside pandas and FastWARC with Resiliparse.

Without arguments the inputs are generated, small and large. Files given are timed instead.
Times are processor time, as all three read on one core.
kith's include starting the process. The peers' leave out starting Python and the imports.
"""

import gzip
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas
from fastwarc.warc import ArchiveIterator, WarcRecordType
from resiliparse.parse.html import HTMLTree

from archives import warc_response
from harness import KITH

TABLE_ROWS_PER_S = 3e6
WARC_RATIO = 2
LARGE_BYTES = 1 << 20


def fastwarc_links(path):
    links = 0
    with path.open("rb") as file:
        for record in ArchiveIterator(file, record_types=WarcRecordType.response):
            if record.http_content_type != "text/html" or record.http_headers.status_code != 200:
                continue
            tree = HTMLTree.parse_from_bytes(record.reader.read(), record.http_charset or "utf-8")
            anchors = tree.document.query_selector_all("a[href], area[href]")
            links += len([anchor.getattr("href") for anchor in anchors])
    return links


def peer_for(path):
    """Its name, and a function that reads the file and returns the count."""
    if ".warc" in path.suffixes:
        return "FastWARC", fastwarc_links
    if ".csv" in path.suffixes:
        return "pandas", lambda path: len(pandas.read_csv(path))
    if path.suffix in (".tsv", ".txt"):
        return "pandas", lambda path: len(pandas.read_csv(path, sep="\t", header=None))
    return None, None


def kith_count(path):
    site = ["--base-url", "https://example.org/"] if path.is_dir() else []
    done = subprocess.run([KITH, "run", "--dry-run", *site, path], capture_output=True, check=True)
    return int(re.search(rb"(\d+) (?:links|ratings)\b", done.stdout + done.stderr)[1])


def processor_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_time(read, path):
    """The count, and the best of up to five runs within about two seconds."""
    times = []
    while len(times) < 5 and sum(times) < 2:
        start = processor_seconds()
        count = read(path)
        times.append(processor_seconds() - start)
    return count, min(times)


def rating_files(count, rng):
    rows = [
        (n // 150, rng.randrange(60000), rng.randrange(1, 11) / 2, rng.randrange(10**9, 17 * 10**8))
        for n in range(count)
    ]
    table = "userId,movieId,rating,timestamp\n" + "".join(
        f"{u},{i},{r},{t}\n" for u, i, r, t in rows
    )
    yield "ratings.csv", table.encode()
    yield "ratings.csv.gz", gzip.compress(table.encode(), 1)
    yield "ratings.dat", table.partition("\n")[2].replace(",", "::").encode()
    netflix = (f"{i}:\n" * (i < 99) + f"{u},{r},2005-09-{t % 28 + 1:02}\n" for u, i, r, t in rows)
    yield "netflix", ("1:\n" + "".join(netflix)).encode()
    events = [f'{{"user":{u},"item":{i},"rating":{r},"time":{t}}}' for u, i, r, t in rows]
    yield "ratings.jsonl", "\n".join(events).encode()
    yield "ratings.json", ("[" + ",\n".join(events) + "]").encode()


def wat_record(url, links):
    response = {
        "Response-Message": {"Status": "200"},
        "Headers": {"Content-Type": "text/html"},
        "HTML-Metadata": {"Links": [{"path": "A@/href", "url": link} for link in links]},
    }
    block = json.dumps({"Envelope": {"Payload-Metadata": {"HTTP-Response-Metadata": response}}})
    return (
        f"WARC/1.0\r\nWARC-Type: metadata\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(block)}\r\n\r\n{block}\r\n\r\n"
    ).encode()


def crawl_files(folder, count, rng):
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randrange(2, 10))) for _ in range(5000)]
    pages = []
    for number in range(count):
        links = ["/" + "/".join(rng.choices(words, k=3)) + ".html" for _ in range(80)]
        body = "<!doctype html><title>Page</title><script>var a = 1 < 2;</script>" + "".join(
            f'<div class="entry"><a class="link" href="{link}">{rng.choice(words)}</a>'
            f"<p>{' '.join(rng.choices(words, k=25))}</p></div>\n"
            for link in links
        )
        pages.append((f"https://example.org/{number}.html", links, body))
    records = (warc_response(url, body.encode()) for url, _, body in pages)
    yield "crawl.warc.gz", b"".join(gzip.compress(record, 4) for record in records)
    yield "crawl.wat", b"".join(wat_record(url, links) for url, links, _ in pages)
    scraped = ({"url": url, "status_code": 200, "body": body} for url, _, body in pages)
    yield "scrapy.jsonl", "\n".join(map(json.dumps, scraped)).encode()
    events = ({"url": url, "links": links} for url, links, _ in pages)
    yield "pages.jsonl", "\n".join(map(json.dumps, events)).encode()
    rows = (f"{url},https://example.org{link}\n" for url, links, _ in pages for link in links)
    yield "links.csv", ("source,target\n" + "".join(rows)).encode()
    (folder / "site").mkdir()
    for number, (_, _, body) in enumerate(pages):
        (folder / "site" / f"{number}.html").write_text(body)
    yield "site", None


def generated(folder, ratings, pages):
    rng = random.Random(1)
    for name, content in (*rating_files(ratings, rng), *crawl_files(folder, pages, rng)):
        if content:
            (folder / name).write_bytes(content)
        yield folder / name


def report(path):
    """Prints a line, and returns whether the file's target, if it has one, is met."""
    count, seconds = best_time(kith_count, path)
    line = f"{path.name:26}{count:>11,}{seconds * 1000:>9.1f}{count / seconds / 1e6:>8.2f}"
    peer, read = peer_for(path)
    met = True
    if peer:
        peer_count, peer_seconds = best_time(read, path)
        # A tree repeats an `a` that is left open, so the counts of links may differ a little.
        assert abs(peer_count - count) <= (count / 100 if peer == "FastWARC" else 0), peer_count
        ratio = peer_seconds / seconds
        line += f"   {ratio:.1f} times {peer}"
        if path.stat().st_size >= LARGE_BYTES:
            fast_enough = ratio >= 1 or count / seconds >= TABLE_ROWS_PER_S
            met = ratio >= WARC_RATIO if peer == "FastWARC" else fast_enough
    print(line if met else f"{line}   TARGET MISSED", flush=True)
    return met


def main():
    print(f"{'input':26}{'records':>11}{'ms':>9}{'M/s':>8}   (records are ratings or links)")
    results = [report(Path(name)) for name in sys.argv[1:]]
    for ratings, pages in [] if results else [(1000, 10), (1_000_000, 5000)]:
        with tempfile.TemporaryDirectory() as folder:
            results += [report(path) for path in generated(Path(folder), ratings, pages)]
        print()
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
