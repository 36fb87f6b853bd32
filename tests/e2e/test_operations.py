"""What stops an instance on Kafka, what it then says, and the commands that mend it."""

import json

import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import (
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
)

from broker import Deployment, eventually, free_ports
from harness import kith, write_events


def page(number):
    return {"url": f"https://a.org/{number}", "links": []}


def pages(deployment):
    deployment.settle()
    return deployment.latest("locality")["total"]["pages"]


@pytest.fixture
def stopped(deployment):
    """A deployment that has processed one page, and whose instance has stopped."""
    instance = deployment.start("--partitions", 2)
    deployment.settle()
    deployment.produce("crawl", [page(1)], partition=0)
    deployment.settle()
    instance.stop()
    return deployment


def recreate(deployment, name):
    topic = deployment.topic(name)
    deployment.admin.delete_topics([topic])[topic].result()
    eventually(lambda: not deployment.admin.create_topics([NewTopic(topic, 2)])[topic].exception())
    eventually(lambda: deployment.admin.list_topics(topic).topics[topic].partitions)


def test_unread_input_that_retention_dropped(stopped):
    stopped.produce("crawl", [page(2), page(3), page(4)], partition=0)
    (future,) = stopped.admin.delete_records(
        [TopicPartition(stopped.topic("crawl"), 0, 3)]
    ).values()
    future.result()
    words = stopped.start().failure()
    assert "dropped unread records" in words and f"--accept-loss {stopped.topic('crawl')}" in words
    stopped.start("--accept-loss", stopped.topic("crawl"))
    assert pages(stopped) == 2


def test_a_recreated_input(stopped):
    recreate(stopped, "crawl")
    stopped.produce("crawl", [page(2), page(3)], partition=0)
    assert "was recreated" in stopped.start().failure()
    stopped.start("--accept-loss", "crawl")
    assert pages(stopped) == 3


def test_a_late_commit_does_not_skip_a_recreated_inputs_first_records(stopped):
    with Consumer({**stopped.config, "group.id": stopped.prefix}) as group:
        offsets = group.committed([TopicPartition(stopped.topic("crawl"), 0)])
        assert offsets[0].offset == 1
        recreate(stopped, "crawl")
        stopped.produce("crawl", [page(2), page(3)], partition=0)
        group.commit(offsets=offsets, asynchronous=False)
    stopped.start("--accept-loss", "crawl")
    assert pages(stopped) == 3


def test_a_mistyped_input_topic_is_neither_created_nor_stored(deployment, tmp_path):
    typo = f"crawl={deployment.topic('pagse')}"
    assert "there is no topic" in deployment.start("--topic", typo).failure()
    events = write_events(tmp_path / "events.jsonl", [page(1)])
    assert "there is no topic" in deployment.kith("send", "--topic", typo, events, expect=1).stderr
    deployment.kith("send", events)
    deployment.start()
    assert pages(deployment) == 1


def test_a_seed_beyond_the_limit_can_be_replayed(stopped):
    def seeds(*events):
        stopped.produce("seeds", events)
        stopped.settle()
        return {key.split()[0] for key in stopped.latest("closeness")}

    stopped.produce("crawl", [{"source": "https://a.org/1", "target": "https://b.org/"}])
    stopped.start()
    assert "a.org" not in seeds(*({"seed": f"h{k}.org"} for k in range(1000)))
    assert "a.org" not in seeds({"seed": "a.org"})
    seeds({"seed": "h0.org", "deleted": True})
    assert "replayed 1 " in stopped.kith("replay").stderr
    assert "a.org" in seeds()


def test_a_recreated_changelog_then_a_reset(stopped, tmp_path):
    recreate(stopped, "host-graph")
    assert "kith reset" in stopped.start().failure()
    assert "FAIL" in stopped.kith("check", expect=1).stdout

    assert "nothing was deleted" in stopped.kith("reset", stdin="no\n", expect=1).stderr
    assert stopped.latest("locality")["total"]["pages"] == 1
    stopped.kith("reset", stdin="yes\n")
    eventually(lambda: stopped.topic("settings") not in stopped.admin.list_topics().topics)
    assert "have been reset" in stopped.start().failure()
    kith("reset", "--state", tmp_path / "state", "--yes")
    instance = stopped.start()
    assert pages(stopped) == 1
    assert "stop them first" in stopped.kith("reset", "--yes", expect=1).stderr
    assert "in use" in kith("reset", "--state", instance.state, "--yes", expect=1).stderr


def test_an_internal_topic_with_the_wrong_policy_or_partitions(stopped):
    topic = stopped.topic("host-graph")
    entry = ConfigEntry("cleanup.policy", "delete", incremental_operation=AlterConfigOpType.SET)
    resource = ConfigResource("topic", topic, incremental_configs=[entry])
    stopped.admin.incremental_alter_configs([resource])[resource].result()
    eventually(lambda: "FAIL" in stopped.kith("check", expect=None).stdout)
    assert f"{topic} has cleanup.policy=delete" in stopped.start().failure()
    stopped.admin.create_partitions([NewPartitions(topic, 3)])[topic].result()
    eventually(lambda: len(stopped.admin.list_topics(topic).topics[topic].partitions) == 3)
    assert f"{topic} has 3 partitions, and must have 2" in stopped.start().failure()


def test_state_of_another_prefix_setting_or_bus(stopped, broker, tmp_path):
    assert "created with '2'" in stopped.start("--partitions", 3).failure()
    assert "created with '2'" in stopped.start("--partitions", 3, state="new").failure()
    with Deployment(broker, tmp_path) as other:
        assert f"belongs to the prefix {stopped.prefix}" in other.start().failure()
    events = write_events(tmp_path / "events.jsonl", [page(1)])
    assert (
        "follows a Kafka cluster"
        in kith("run", "--state", tmp_path / "state", events, expect=1).stderr
    )
    kith("run", "--state", tmp_path / "embedded", events)
    assert "without a broker" in stopped.start(state="embedded").failure()


def test_a_directory_in_use(deployment):
    deployment.start()
    deployment.settle()
    assert "in use by another kith" in deployment.start().failure()


def test_nearly_all_input_rejected_then_replayed(stopped):
    shaped_otherwise = [{"address": f"https://a.org/{n}", "links": []} for n in range(2, 1202)]
    stopped.produce("crawl", shaped_otherwise, partition=1)
    assert "--max-rejected 1" in stopped.start().failure()

    instance = stopped.start("--max-rejected", 1)
    assert pages(stopped) == 1
    instance.stop()
    printed = stopped.kith("replay", "--raw").stdout.splitlines()
    assert [json.loads(line) for line in printed] == shaped_otherwise
    assert "replayed 0" in stopped.kith("replay", "--reason", "no such reason").stderr
    stopped.kith("replay")
    stopped.start("--field", "url=address")
    assert pages(stopped) == 1201


def test_ratings_wait_for_a_scale(stopped):
    stopped.produce("ratings", [{"user": "u", "item": "i", "rating": 4}])
    without = stopped.start()
    assert "--scale" in stopped.kith("status", "--wait", "--timeout", 30, expect=1).stderr
    stopped.start("--scale", "1:5", state="second")
    eventually(lambda: stopped.tail("predictions"))
    stopped.settle()
    assert len(stopped.tail("predictions")) == 1
    assert without.process.poll() is None


def test_status_and_check_and_json_logs(stopped):
    stopped.produce("crawl", [page(2), page(3)])
    summary = json.loads(stopped.kith("status", "--json").stdout)
    assert not summary["settled"]
    assert {topic["topic"]: topic["lag"] for topic in summary["topics"]}["crawl"] == 2
    assert (
        "not settled after" in stopped.kith("status", "--wait", "--timeout", 0.2, expect=1).stderr
    )
    assert "FAIL" not in stopped.kith("check").stdout

    instance = stopped.start("--log-format", "json")
    assert pages(stopped) == 3
    instance.stop()
    lines = [json.loads(line) for line in instance.log.splitlines()]
    assert lines[-1]["message"] == "stopped" and lines[-1]["level"] == "info"


def test_no_broker(tmp_path):
    where = ["--brokers", f"127.0.0.1:{free_ports(1)}", "--broker-timeout", 0.5]
    assert "cannot reach Kafka" in kith("run", "--state", tmp_path, *where, expect=1).stderr
    assert "Connection refused" in kith("status", *where, expect=1).stderr


def test_properties_that_would_break_the_guarantee_are_refused(deployment):
    assert (
        "kith sets isolation.level"
        in deployment.start("-X", "isolation.level=read_uncommitted").failure()
    )


@pytest.mark.parametrize("other", ["both", "PREFIX.locality"])
def test_one_topic_cannot_serve_twice(deployment, other):
    ratings = other.replace("PREFIX", deployment.prefix)
    words = deployment.start("--topic", "crawl=both", "--topic", f"ratings={ratings}").failure()
    assert f"{ratings} cannot stand for both" in words
