"""What each released format stored opens whole. A sample is never changed or made again."""

import json
import re
import shutil

import pytest

import workload
from harness import ROOT, kith, kith_json, write_events

SAMPLES = sorted((ROOT / "tests" / "samples").glob("format-*.tar.gz"))


def test_the_current_format_has_a_sample():
    version = re.search(r"FORMAT_VERSION = (\d+)", (ROOT / "src/runtime/settings.h").read_text())[1]
    assert f"format-{version}.tar.gz" in [sample.name for sample in SAMPLES]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_stored_state_answers_and_goes_on_like_a_new_one(sample, tmp_path):
    shutil.unpack_archive(sample, tmp_path)
    stored, new = tmp_path / "state", tmp_path / "new"
    kith("run", "--state", new, "--scale", "1:5", tmp_path / "events.jsonl")
    events = [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()]
    late = [{"user": "u2", "item": "i1", "rating": 5, "time": 5}, *workload.crawl(50, 8, 5)]
    fresh = workload.crawl(100, 9, 1_710_000_000) + workload.ratings(100, 9, 1_710_000_000)

    def answers(state):
        asked = [("neighbours", "--state", state, "--user", f"u{n}", "--json") for n in range(5)]
        rated = [re.findall(r'"ratings":\d+', kith(*words, expect=None).stdout) for words in asked]
        assert rated[0]
        seeds = re.findall(r"^Seed .*", kith("closeness", "--state", state).stdout, re.MULTILINE)
        return workload.counters(kith_json("locality", "--state", state)), rated, seeds

    for more in ([], late, fresh):
        for state in (stored, new) if more else ():
            kith("run", "--state", state, write_events(tmp_path / f"{len(more)}.jsonl", more))
        events += more
        assert answers(stored) == answers(new)
        crawl = [event for event in events if "url" in event or "source" in event]
        assert answers(stored)[0] == workload.expected_counters(crawl)
        kith("verify", "--state", stored)
