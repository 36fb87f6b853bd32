"""Runs the built kith as a user would, for the end-to-end tests and the benchmarks."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
KITH = os.environ.get("KITH_BINARY", str(ROOT / "build" / "kith"))


def kith(*arguments, stdin=None, expect=0, timeout=120):
    """Runs a command to its end, and checks its exit code unless `expect` is None."""
    done = subprocess.run(
        [KITH, *map(str, arguments)],
        input=stdin or "",
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert expect in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
    return done


def kith_json(*arguments):
    return json.loads(kith(*arguments, "--json").stdout)


def write_events(path, events):
    path.write_text("".join(json.dumps(event) + "\n" for event in events))
    return path


def real_data(name):
    """A file under KITH_DATA. Without that, the test is skipped."""
    if "KITH_DATA" not in os.environ:
        pytest.skip(f"KITH_DATA does not name the folder with {name}")
    return Path(os.environ["KITH_DATA"]) / name


def can_mount():
    """Whether a process may mount a small disk for itself."""
    command = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp"]
    return subprocess.run(command, capture_output=True).returncode == 0
