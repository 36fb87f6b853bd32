"""Events through a real broker to the output topics."""

import json
import threading
import time

from confluent_kafka.admin import NewTopic

import warc_links
import workload
from broker import eventually
from harness import kith, kith_json, real_data, write_events
from workload import counters, expected_counters


def test_real_data_gives_the_same_on_kafka_as_embedded(deployment, tmp_path):
    ratings = real_data("ml-latest-small/ratings.csv")
    warc = real_data("crawls/archive-org-2008.warc.gz")
    instance = deployment.start("--scale", "0.5:5")
    deployment.kith("send", warc, ratings)
    deployment.settle()
    deployment.produce("requests", [{"id": "r1", "user": "1", "items": ["2"]}])
    deployment.settle()
    embedded = tmp_path / "embedded"
    kith("run", "--state", embedded, warc, ratings)

    published = deployment.latest("locality")
    assert counters(published["total"]) == counters(kith_json("locality", "--state", embedded))
    assert counters(published["total"]) == expected_counters(warc_links.events(warc))
    assert counters(published["total"]) == counters(
        kith_json("locality", "--state", instance.state)
    )
    assert counters(published["host/archive.org"]) == counters(
        kith_json("locality", "--state", embedded, "--host", "archive.org")
    )

    recommendations = deployment.latest("recommendations")
    assert len(recommendations) == 610
    users = "".join(f"{user}\n" for user in recommendations)
    rows = [
        line.split("\t")
        for line in kith("recommend", "--state", embedded, stdin=users).stdout.splitlines()
    ]
    on_topic = {
        (user, entry["item"]) for user, top in recommendations.items() for entry in top["items"]
    }
    assert len(rows) == len(on_topic) == 6100
    assert sum((user, item) in on_topic for user, _, item, _ in rows) >= 0.99 * len(rows)

    (answer,) = [record for record in deployment.tail("predictions") if record.get("id") == "r1"]
    expected = kith("predict", "--state", embedded, stdin="1\t2\n").stdout.split("\t")[2]
    assert abs(answer["items"][0]["rating"] - float(expected)) < 0.1
    assert deployment.tail("rejected") == []


def test_another_client_produces_and_decodes_protobuf(deployment, schemas):
    events = schemas["events"]
    deployment.start("--scale", "1:5")
    deployment.settle()
    page = events.CrawlEvent(
        url="https://a.org/x/", outlinks=events.Outlinks(links=["y.html", "../", "https://b.org/"])
    )
    back = events.CrawlEvent(source="https://b.org/", target="https://a.org/x/", time_ms=5)
    deployment.produce("crawl", [page.SerializeToString(), back.SerializeToString()])
    rated = [("ann", "a", 5), ("ann", "b", 5), ("bob", "a", 5), ("bob", "b", 5), ("bob", "c", 5)]
    deployment.produce(
        "ratings",
        [events.RatingEvent(user=u, item=i, rating=r).SerializeToString() for u, i, r in rated],
    )
    deployment.settle()
    request = events.Request(id="r1", user="ann", items=["c"])
    deployment.produce("requests", [request.SerializeToString()])
    deployment.settle()

    total = schemas["locality"].Locality.FromString(dict(deployment.consume("locality"))[b"total"])
    assert (total.pages, total.links.intra_directory, total.links.up) == (2, 1, 1)
    assert (total.links.external, total.both_crawled.external, total.bidirectional.external) == (
        2,
        2,
        2,
    )
    outputs = schemas["recommendations"]
    top = outputs.Recommendations.FromString(dict(deployment.consume("recommendations"))[b"ann"])
    assert [entry.item for entry in top.items] == ["c"]
    predictions = [
        outputs.Prediction.FromString(value) for _, value in deployment.consume("predictions")
    ]
    (answer,) = [prediction for prediction in predictions if prediction.id == "r1"]
    assert answer.items[0].item == "c" and 4 < answer.items[0].rating <= 5
    assert len(predictions) == len(rated) + 1


def test_garbage_is_rejected_and_the_next_record_counts(deployment, schemas):
    garbage = [b"\xff\x00garbage", b'{"url": ', b'{"url": "not a URL", "links": []}']
    deployment.start("--scale", "1:5")
    deployment.settle()
    deployment.produce("crawl", [*garbage, {"url": "https://a.org/", "links": ["/x"]}], partition=3)
    deployment.produce(
        "ratings",
        [{"user": "u", "item": "i", "rating": 11}, {"user": "u", "item": "i", "rating": 4}],
    )
    deployment.settle()

    rejected = [
        schemas["runtime"].Rejected.FromString(value) for _, value in deployment.consume("rejected")
    ]
    from_crawl = [record for record in rejected if record.source == "crawl"]
    assert [(r.partition, r.offset, r.value) for r in from_crawl] == [
        (3, n, g) for n, g in enumerate(garbage)
    ]
    assert all(record.reason for record in from_crawl)
    (rating,) = [record for record in rejected if record.source == "ratings"]
    assert "11" in rating.reason
    assert deployment.latest("locality")["total"]["links"]["intra_directory"] == 1
    assert len(deployment.tail("predictions")) == 1


def test_kill_9_in_mid_stream_changes_no_counter(deployment):
    events = workload.crawl(12000)
    instance = deployment.start("--commit-ms", 20)
    deployment.settle()

    def trickle():
        for start in range(0, len(events), 100):
            deployment.produce("crawl", events[start : start + 100])
            time.sleep(0.02)

    feeder = threading.Thread(target=trickle)
    feeder.start()
    kills, seen = 0, 0
    while feeder.is_alive() or kills == 0:
        eventually(lambda s=seen: len(deployment.consume("status")) > s or not feeder.is_alive())
        instance.kill()
        kills += 1
        seen = len(deployment.consume("status")) + 100
        instance = deployment.start("--commit-ms", 20)
    deployment.settle()
    assert counters(deployment.latest("locality")["total"]) == expected_counters(events)


def test_untimed_events_keep_the_order_of_their_file(deployment, tmp_path):
    spellings = ["https://a.org/p", "http://www.a.org/p", "https://A.org:443/p"]
    events = [
        {"url": spellings[n % 3], "links": [f"/{k}" for k in range(n)]} for n in range(30, 0, -1)
    ]
    deployment.kith("send", write_events(tmp_path / "events.jsonl", events))
    deployment.start()
    deployment.settle()
    assert deployment.latest("locality")["total"]["links"]["intra_directory"] == 1
    assert deployment.tail("crawl")[0]["links"] == events[0]["links"]


def test_an_existing_topic_can_be_the_input(deployment):
    theirs = deployment.topic("elsewhere")
    deployment.admin.create_topics([NewTopic(theirs, 13)])[theirs].result()
    deployment.produce("elsewhere", [{"url": f"https://a.org/{n}"} for n in range(50)])
    deployment.start("--topic", f"crawl={theirs}")
    deployment.settle()
    deployment.kith("send", "-", stdin='{"url": "https://b.org/"}')
    deployment.settle()
    assert (
        deployment.latest("locality")["total"]["pages"]
        == len(deployment.consume("elsewhere"))
        == 51
    )
    assert deployment.topic("crawl") not in deployment.admin.list_topics().topics


def test_outputs_can_be_json(deployment):
    deployment.start("--output-format", "json")
    deployment.settle()
    deployment.produce("crawl", [{"url": "https://a.org/", "links": ["/x/"]}, b"\xff"])
    deployment.settle()
    total = json.loads(dict(deployment.consume("locality"))[b"total"])
    assert total["links"]["down"] == 1
    assert deployment.latest("locality")["total"] == {"key": "total", **total}
    assert deployment.tail("rejected")[0]["value"] == "/w=="


def test_a_page_larger_than_kafkas_usual_limit(deployment, tmp_path):
    links = [f"https://b{n % 50}.example/some/long/path/{n}.html" for n in range(60000)]
    deployment.start()
    deployment.kith(
        "send", write_events(tmp_path / "big.jsonl", [{"url": "https://a.org/", "links": links}])
    )
    deployment.settle()
    assert deployment.latest("locality")["total"]["links"]["external"] == len(links)
