"""Files as people save them: compressed, archived, piped, cut short, or built to exhaust."""

import bz2
import gzip
import lzma
import os
import random
import re
import resource
import subprocess
import zlib

import pytest
import zstandard

from archives import tarred, warc_response, zipped
from broker import eventually
from harness import KITH, kith, kith_json

ROWS = 30_000
PACKERS = {
    "gzip": gzip.compress,
    "zstd": zstandard.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "bzip2": lambda data: bz2.compress(data, 1),
    "zip": lambda data: zipped({"__MACOSX/._r": b"\0", "bewertungen/é.csv": data}),
    "tar.gz": lambda data: gzip.compress(tarred({"r.csv": data})),
}


@pytest.fixture(scope="module")
def table():
    rng = random.Random(1)
    rows = (f"u{rng.randrange(10**6)},i{n},{rng.randrange(1, 5)}.5\n" for n in range(ROWS))
    return "".join(rows).encode()


def dry_run(path, content, *options, expect=0):
    path.write_bytes(content)
    done = kith("run", "--dry-run", *options, path, expect=expect)
    return done.stdout + done.stderr


def count(report, what):
    found = re.search(rf"(\d+) {what}", report)
    return int(found[1]) if found else 0


@pytest.mark.parametrize("packer", PACKERS)
def test_a_packed_table_loads_whole_from_a_file_and_a_pipe(packer, table, tmp_path):
    packed = PACKERS[packer](table)
    assert count(dry_run(tmp_path / "data", packed), "ratings") == ROWS
    command = [KITH, "run", "--dry-run", "--scale", "1:5", "-"]
    piped = subprocess.run(command, input=packed, capture_output=True, check=True)
    assert count(piped.stdout.decode() + piped.stderr.decode(), "ratings") == ROWS


@pytest.mark.parametrize("packer", PACKERS)
def test_a_truncated_archive_keeps_its_whole_rows_and_fails(packer, table, tmp_path):
    packed = PACKERS[packer](table)
    report = dry_run(tmp_path / "data", packed[: len(packed) * 3 // 4], expect=1)
    assert "cut short" in report
    assert ROWS / 2 < count(report, "ratings") < ROWS
    # Half a row would be rejected, or lose its ".5".
    assert "rejected" not in report and "from 1.5 to 4.5" in report


@pytest.mark.parametrize("packer", ["gzip", "zstd", "xz", "bzip2"])
def test_joined_parts_are_all_read(packer, table, tmp_path):
    parts = [PACKERS[packer](part) for part in (table[:1001], table[1001:])]
    assert count(dry_run(tmp_path / "data", b"".join(parts) + bytes(8)), "ratings") == ROWS


def test_a_wrong_checksum_is_a_failure(table, tmp_path):
    packed = gzip.compress(table, 0).replace(b",i77,", b",i78,")
    assert "damaged" in dry_run(tmp_path / "data", packed, expect=1)


def test_a_truncated_crawl_is_stored_as_far_as_it_goes(tmp_path):
    pages = [gzip.compress(warc_response(f"http://a.org/{n}", b"<a href=/>")) for n in range(5)]
    path = tmp_path / "crawl.warc.gz"
    path.write_bytes(b"".join(pages)[:-60])
    assert "cut short" in kith("run", "--state", tmp_path / "state", path, expect=1).stderr
    assert kith_json("locality", "--state", tmp_path / "state")["pages"] == 4


def test_a_download_with_other_files_in_it(tmp_path):
    files = {
        "ml/README": b"These files hold 2 ratings.\n",
        "ml/movies.dat": b"1::Heat (1995)::Crime\n",
        "ml/ratings.dat.gz": gzip.compress(b"1::1::5::978300760\n2::1::3::978300761\n"),
        "ml/users.dat": b"1::F::1::10::48067\n2::M::56::16::70072\n",
    }
    report = dry_run(tmp_path / "ml.zip", zipped(files))
    assert count(report, "ratings") == 2 and "ml/users.dat: not read" in report
    assert "--columns" in dry_run(tmp_path / "a.zip", zipped({"r": b"a,b,c\n1,2,3\n"}), expect=1)
    workbook = zipped({"xl/workbook.xml": b"<x/>", "[Content_Types].xml": b"<x/>"})
    assert "save it as CSV" in dry_run(tmp_path / "book.xlsx", workbook, expect=1)


def test_an_ambiguous_table_among_others_is_a_failure(tmp_path):
    files = {"1.csv": b"Kunde,Artikel,Note\na,b,3\n", "2.csv": b"user,item,rating\nc,d,4\n"}
    report = dry_run(tmp_path / "months.zip", zipped(files), expect=1)
    assert "1.csv was not read" in report and "--columns" in report
    assert count(report, "rating") == 1


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize(
    "lines",
    [
        ["Links\nsource,target\nhttp://a.org/1,http://b.org/\n", "http://a.org/2,http://b.org/\r"],
        ['{"url": "http://a.org/1"}\n', '{"url": "http://a.org/2"}\n'],
        [warc_response(f"http://a.org/{n}", b"").decode() for n in range(2)],
    ],
    ids=["table", "json", "warc"],
)
def test_a_live_pipe_gives_each_record_as_it_comes(lines, compressed, tmp_path):
    state = tmp_path / "state"
    packer = zlib.compressobj(wbits=31)

    def pages():
        done = kith("locality", "--state", state, "--json", expect=None)
        return int(re.search(r'"pages":(\d+)', done.stdout)[1]) if done.returncode == 0 else 0

    with subprocess.Popen([KITH, "run", "--state", state, "-"], stdin=subprocess.PIPE) as run:
        for sent, line in enumerate(lines, 1):
            data = line.encode()
            if compressed:
                data = packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH)
            os.write(run.stdin.fileno(), data)
            eventually(lambda sent=sent: pages() == sent, timeout=20)
        if compressed:
            run.stdin.write(packer.flush())
    assert run.returncode == 0


def test_a_gzip_member_may_be_split_between_reads_at_any_byte(tmp_path):
    plain = gzip.compress(b"1,2,3\n")
    member = plain[:3] + b"\x0c" + plain[4:10] + b"\4\0xy\0\0" + b"name\0" + plain[10:]
    assert len(member) % 2 == 1  # so that reads of 128 KiB end at each of its bytes in turn
    report = dry_run(tmp_path / "members.gz", member * (1 << 17))
    assert count(report, "ratings") == 1 << 17


def test_untimed_rows_take_the_time_option_or_else_the_files_time(tmp_path):
    state, page, gone = tmp_path / "state", tmp_path / "page.jsonl", tmp_path / "gone.jsonl"
    page.write_text('{"url": "http://a.org/"}')
    gone.write_text('{"url": "http://a.org/", "deleted": true}')
    os.utime(page, (2000, 2000))
    os.utime(gone, (1000, 1000))
    kith("run", "--state", state, page, gone)
    assert kith_json("locality", "--state", state)["pages"] == 1
    kith("run", "--state", state, "--time", "2024-05-01", gone.rename(tmp_path / "again.jsonl"))
    assert kith_json("locality", "--state", state)["pages"] == 0


def expanding(start, filler, gibibytes=50):
    """A zstd file of a few megabytes."""
    frame = zstandard.compress(filler * ((16 << 20) // len(filler)))
    return zstandard.compress(start) + frame * (64 * gibibytes)


BOMBS = {
    "one line": lambda: expanding(b"1,2,3\n", b"x"),
    "empty lines": lambda: expanding(b"1,2,3\n", b"\n"),
    "bad rows": lambda: expanding(b"1,2,3\n" * 200, b"x\n"),
    "open quotes": lambda: expanding(b"1,2,3\n", b'a","b\n'),
    "good rows": lambda: expanding(b"", b"user-1234567,item-1234567,3\n"),
    "one object": lambda: expanding(b'[{"url":', b"["),
    "one record": lambda: expanding(b"WARC/1.0\r\nContent-Length: 99999999999\r\n\r\n", b"\0"),
    "zip": lambda: zipped({".hidden": bytes(100 << 20), "r.csv": b"1,2,3\n"}),
    "bodies": lambda: (
        warc_response("http://a/", zstandard.compress(bytes(17 << 20)), "Content-Encoding: zstd")
        * 200
    ),
}


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_archive_that_expands_hugely_is_refused_under_a_cap(bomb, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    (tmp_path / "bomb").write_bytes(BOMBS[bomb]())
    command = [KITH, "run", "--dry-run", tmp_path / "bomb"]
    done = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 1 and "--max-expansion" in done.stderr


SITE = {
    "docs/index.html": b"<a href=/>Home</a>",
    "index.html": b"<a href=/docs/>Docs</a>",
    ".cache/old.html": b"<a href=/>Home</a>",
    "style.css": b"",
}
SERVED = ("--base-url", "https://a.org")


def site_under(folder):
    return {folder + name: content for name, content in SITE.items()}


def test_an_archived_site_gives_the_folders_result(tmp_path):
    for name, content in site_under("build/site/").items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)

    def locality(name, *options):
        state = tmp_path / f"{name}.state"
        kith("run", "--state", state, *SERVED, *options, tmp_path / name)
        found = kith_json("locality", "--state", state)
        return found["pages"], found["links"], found["both_crawled"]

    expected = locality("build/site")
    assert expected[0] == 2 and expected[2]["up"] == expected[2]["down"] == 1
    ways = [("build", "site"), ("build", "./site"), (".", "build/site"), ("build/site", ".")]
    for number, (start, folder) in enumerate(ways):
        command = ["tar", "czf", f"{number}.tgz", "-C", start, folder]
        subprocess.run(command, cwd=tmp_path, check=True)
        assert locality(f"{number}.tgz") == expected
    for name, folder in [("top.zip", "site/"), ("flat.zip", "")]:
        (tmp_path / name).write_bytes(zipped(site_under(folder)))
        assert locality(name) == expected
    mixed = zipped({**site_under("site/"), "README": b"x"})
    assert "--site-root site" in dry_run(tmp_path / "mixed.zip", mixed, *SERVED, expect=1)
    assert locality("mixed.zip", "--site-root", "site/") == expected


def test_a_piped_site_needs_its_folder_named():
    command = [KITH, "run", "--dry-run", *SERVED, "-"]
    packed = tarred(site_under("site/"))
    refused = subprocess.run(command, input=packed, capture_output=True, check=False)
    assert refused.returncode == 1 and b"--site-root site" in refused.stderr
    command += ["--site-root", "site"]
    read = subprocess.run(command, input=packed, capture_output=True, check=True)
    assert count((read.stdout + read.stderr).decode(), "pages") == 2
