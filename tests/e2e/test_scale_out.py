"""Several instances, and state that moves between them."""

import shutil

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import NewPartitions

import workload
from broker import eventually
from harness import kith, kith_json
from workload import counters, expected_counters


def owners(deployment):
    return {key: record["instance"] for key, record in deployment.latest("status").items()}


def total(deployment):
    deployment.settle()
    return counters(deployment.latest("locality")["total"])


@pytest.mark.threads
def test_instances_share_the_work_and_hand_it_over(deployment):
    events, ratings = workload.crawl(3000), workload.ratings(1500)
    first = deployment.start("--scale", "1:5", state="first")
    deployment.settle()
    deployment.produce("crawl", events[:1000])
    deployment.produce("ratings", ratings[:500])

    second = deployment.start("--threads", 3, state="second")
    eventually(lambda: len(set(owners(deployment).values())) == 2)
    deployment.produce("crawl", events[1000:2000])
    deployment.produce("ratings", ratings[500:1000])
    assert total(deployment) == expected_counters(events[:2000])
    forests = [
        owner for key, owner in owners(deployment).items() if key.startswith("forest-letters")
    ]
    assert sorted(map(forests.count, set(forests))) == [4, 4]
    for instance in (first, second):
        refusal = kith(
            "locality", "--state", instance.state, "--host", "h1.example", "--json", expect=None
        )
        assert refusal.returncode == 0 or "another instance" in refusal.stderr
        assert "another instance" in kith("verify", "--state", instance.state, expect=1).stderr
    answers = [
        kith("recommend", "--state", i.state, stdin="u1\nu2\n").stdout for i in (first, second)
    ]
    assert answers[0] == answers[1] != ""

    # Far sooner than the group's timeout, so it must have left by itself.
    first.stop()
    eventually(lambda: len(set(owners(deployment).values())) == 1, timeout=12)
    deployment.produce("crawl", events[2000:])
    deployment.produce("ratings", ratings[1000:])
    assert total(deployment) == expected_counters(events)
    assert counters(kith_json("locality", "--state", second.state)) == expected_counters(events)
    kith("verify", "--state", second.state)
    assert "going back" not in first.log + second.log


def test_a_lost_disk_is_rebuilt_after_the_inputs_and_offsets_are_gone(deployment):
    events = workload.crawl(2000)
    instance = deployment.start("--scale", "1:5")
    deployment.settle()
    deployment.produce("crawl", events[:1500])
    deployment.produce("ratings", workload.ratings(500))
    deployment.produce("requests", [{"id": "once", "user": "u1", "top": 3}])
    deployment.settle()
    instance.stop()
    shutil.rmtree(instance.state)
    everything = [TopicPartition(deployment.topic("crawl"), p, -1) for p in range(8)]
    for future in deployment.admin.delete_records(everything).values():
        future.result()
    deployment.admin.delete_consumer_groups([deployment.prefix])[deployment.prefix].result()

    instance = deployment.start()
    deployment.produce("crawl", events[1500:])
    assert total(deployment) == expected_counters(events)
    kith("verify", "--state", instance.state)
    assert sum(record.get("id") == "once" for record in deployment.tail("predictions")) == 1


def test_a_restored_backup_catches_up(deployment, tmp_path):
    events = workload.crawl(1500)
    instance = deployment.start()
    deployment.settle()
    deployment.produce("crawl", events[:500])
    deployment.settle()
    kith("backup", "--state", instance.state, tmp_path / "backup")
    deployment.produce("crawl", events[500:1000])
    deployment.settle()
    instance.stop()
    assert counters(kith_json("locality", "--state", tmp_path / "backup")) == expected_counters(
        events[:500]
    )

    kith("restore", "--state", tmp_path / "restored", tmp_path / "backup")
    restored = deployment.start(state="restored")
    deployment.produce("crawl", events[1000:])
    assert total(deployment) == expected_counters(events)
    assert instance.log.split("instance ")[1][:16] not in restored.log


def test_an_input_may_gain_partitions(deployment):
    deployment.start("-X", "topic.metadata.refresh.interval.ms=500")
    deployment.settle()
    topic = deployment.topic("crawl")
    deployment.admin.create_partitions([NewPartitions(topic, 11)])[topic].result()
    eventually(lambda: len(deployment.admin.list_topics(topic).topics[topic].partitions) == 11)
    deployment.produce("crawl", [{"url": "https://a.org/", "links": ["/x"]}], partition=10)
    assert total(deployment)["pages"] == 1


def test_a_rebalance_within_a_commit_restarts_nothing(deployment):
    busy = deployment.start("--commit-ms", 1, "--scale", "1:5", "-X", "heartbeat.interval.ms=50")
    deployment.settle()
    events = []
    for number in range(4):
        other = deployment.start("--commit-ms", 1, state=f"other{number}")
        while "took" not in other.log:
            more = workload.crawl(20, len(events), 1_700_000_000 + len(events))
            deployment.produce("crawl", more)
            events += more
            assert "going back" not in busy.log and other.process.poll() is None
        other.stop()
        eventually(lambda: busy.log.rpartition(", and has ")[2].startswith("36"))
    assert total(deployment) == expected_counters(events)
    assert "going back" not in busy.log


def test_routed_records_cross_kafka_only_between_instances_and_are_purged(deployment):
    one = deployment.start("--partitions", 2)
    deployment.settle()
    deployment.produce("crawl", workload.crawl(50))
    deployment.settle()
    assert deployment.consume("forest-letters") == []

    other = deployment.start(state="other")
    eventually(lambda: "gave up" in one.log and "took" in other.log)
    deployment.produce("crawl", workload.crawl(200, 2))
    deployment.settle()
    assert deployment.consume("forest-letters")
    one.stop()
    other.stop()
    deployment.start()
    eventually(lambda: deployment.consume("forest-letters") == [])
