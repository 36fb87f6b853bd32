"""What the benchmarks of whole processes share: costs, inputs, and tables of figures."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import KITH

MIB = 1 << 20


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float


def say(text):
    print(text, file=sys.stderr, flush=True)


def scratch_folder():
    return tempfile.TemporaryDirectory(prefix="kith-bench-")


def count(text):
    """For argparse: a whole number that may be written as 2e6."""
    return int(float(text))


def timed(*command, stdin=os.devnull, stdout=os.devnull):
    """Runs a command between two files. It must succeed."""
    # A child's peak starts from its parent's size, so GNU time stands between it and Python.
    with (
        open(stdin, "rb") as source,
        open(stdout, "wb") as sink,
        tempfile.NamedTemporaryFile("r") as usage,
    ):
        words = list(map(str, ["time", "-o", usage.name, "-f", "%U %S %M", *command]))
        started = time.monotonic()
        done = subprocess.run(words, stdin=source, stdout=sink, stderr=subprocess.PIPE, text=True)
        wall_s = time.monotonic() - started
        if done.returncode:
            sys.exit(f"{' '.join(words[5:])} failed:\n{done.stderr}")
        user_s, system_s, peak_kib = map(float, usage.read().split())
    return Cost(wall_s, user_s + system_s, peak_kib / 1024)


def cpu_s_in(folder):
    """Of a process or thread in /proc."""
    user, system = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Meter:
    """What a running process costs from now on. The peak is that of its whole life.

    A JVM is not charged for its compiler threads, which fall idle in a job that runs for days.
    """

    def __init__(self, process):
        self.proc = Path(f"/proc/{process.pid}")
        self.compilers = []
        for thread in (self.proc / "task").iterdir():
            with contextlib.suppress(OSError):  # it has ended
                if "CompilerThre" in (thread / "comm").read_text():
                    self.compilers.append(thread)
        self.started = time.monotonic()
        self.cpu_before_s = self.cpu_s()

    def cpu_s(self):
        return cpu_s_in(self.proc) - sum(map(cpu_s_in, self.compilers))

    def cost(self):
        peak_kib = (self.proc / "status").read_text().split("VmHWM:")[1].split()[0]
        wall_s = time.monotonic() - self.started
        return Cost(wall_s, self.cpu_s() - self.cpu_before_s, int(peak_kib) / 1024)


def generate(path, *options):
    timed(KITH, "generate", *options, stdout=path)
    return path


def generate_web(path, links, events="pages", recrawls=0):
    """A finished web in crawl order. From 20 million links on, 10,000 hosts start level."""
    options = ["--events", events, "--recrawls", recrawls, "--first-hosts", max(1, links // 2000)]
    return generate(path, "web", "--links", links, *options)


def generate_ratings(path, ratings):
    return generate(path, "ratings", "--ratings", ratings)


RATINGS_SCALE = ("--scale", "1:5")


def run_embedded(path, *options):
    """From the file to settled state."""
    with scratch_folder() as folder:
        return timed(KITH, "run", "--state", Path(folder) / "state", *options, path)


@contextlib.contextmanager
def on_one_core():
    """For the processes that are started meanwhile."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def thread_rates(path, links, repeats):
    """Links per second with one thread, and with two. The runs take turns."""
    runs = [[run_embedded(path, "--threads", n).wall_s for n in (1, 2)] for _ in range(repeats)]
    return [[links / wall_s for wall_s in walls] for walls in zip(*runs, strict=True)]


def figure(value):
    for size, suffix in ((1e6, "M"), (1e3, "k"), (0, "")):
        if abs(value) >= size:
            scaled = value / size if size else value
            return f"{scaled:.3g}{suffix}" if scaled < 999 else f"{scaled:.0f}{suffix}"
    return str(value)


def summary(values):
    """The median and, if there are several values, their range."""
    median = figure(statistics.median(values))
    return f"{median} ({figure(min(values))}-{figure(max(values))})" if len(values) > 1 else median


def ratio(ours, theirs):
    return statistics.median(ours) / statistics.median(theirs)


def print_table(header, rows):
    """In Markdown, lined up for a terminal."""
    widths = [max(len(row[column]) for row in [header, *rows]) for column in range(len(header))]
    for row in [header, ["-" * width for width in widths], *rows]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
