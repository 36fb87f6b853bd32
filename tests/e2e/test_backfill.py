"""A crawl that outgrows the cache: its letters wait in the store, which keeps no log meanwhile."""

import re
import subprocess

import pytest

from broker import eventually
from harness import KITH, kith, kith_json
from workload import counters

SMALL = "--memory", "256M", "--shard-size", "16K"


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    """The file, and its counters from a run that has memory enough."""
    folder = tmp_path_factory.mktemp("backfill")
    path = folder / "web.jsonl"
    options = "--links", 600_000, "--events", "pages", "--recrawls", 0.2, "--first-hosts", 400
    path.write_text(kith("generate", "web", *options).stdout)
    kith("run", "--state", folder / "state", "--memory", "16G", path)
    return path, counters(kith_json("locality", "--state", folder / "state"))


def assert_whole(state, expected):
    assert counters(kith_json("locality", "--state", state)) == expected
    assert "600000 links, 0 differences" in kith("verify", "--state", state).stdout


def has_flushed(state):
    return any(path.stat().st_size > 1 << 20 for path in state.glob("rocksdb/*.sst"))


def test_a_killed_run_on_a_file_resumes(web, tmp_path):
    path, expected = web
    state = tmp_path / "state"
    with subprocess.Popen([KITH, "run", "--state", state, *SMALL, path]) as run:
        while not has_flushed(state):
            assert run.poll() is None
        run.kill()
    assert run.returncode != 0
    kith("run", "--state", state, *SMALL, path)
    assert_whole(state, expected)


def test_a_killed_instance_goes_on_and_settles(web, deployment):
    path, expected = web
    first = deployment.start(*SMALL)
    deployment.settle()
    first.stop()
    deployment.kith("send", path)
    killed = deployment.start(*SMALL)
    eventually(lambda: has_flushed(killed.state))
    killed.kill()
    deployment.start(*SMALL)
    deployment.settle()
    assert_whole(killed.state, expected)
    assert counters(deployment.latest("locality")["total"]) == expected


def test_two_instances_share_it(web, deployment):
    path, expected = web
    deployment.start(*SMALL, state="one")
    deployment.settle()
    other = deployment.start(*SMALL, state="other")
    eventually(lambda: re.search("took [1-9]", other.log))
    deployment.kith("send", path)
    deployment.settle()
    assert counters(deployment.latest("locality")["total"]) == expected
