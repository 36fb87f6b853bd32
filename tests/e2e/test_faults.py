"""Three instances on three brokers, under load and faults. `--faults 200` is the long form."""

import collections
import json
import math
import random
import shlex
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import workload
from broker import Broker, Deployment, eventually
from harness import KITH, ROOT, can_mount, kith

GROUP_TIMEOUT_S = 3
OPTIONS = ["--scale", "1:5", "--partitions", 4, "--commit-ms", 50, "--broker-timeout", 10]
OPTIONS += ["--threads", 2, "-X", f"session.timeout.ms={GROUP_TIMEOUT_S * 1000}"]
OPTIONS += ["-X", "transaction.timeout.ms=8000"]


class Load:
    """Sends pages, ratings and requests steadily, within a `with` block."""

    def __init__(self, deployment, pause_s=0.03):
        self.deployment = deployment
        self.pause_s = pause_s
        self.sent = collections.defaultdict(list)
        self.topics = ["crawl", "ratings", "requests"]
        self.failures = []
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.run)

    def run(self):
        producer = self.deployment.producer(self.on_delivery)
        number = len(self.sent["requests"])
        while not self.stopping.wait(self.pause_s):
            number += 1
            start = 1_700_000_000 + 10 * number
            batch = {
                "crawl": workload.crawl(4, number, start),
                "ratings": workload.ratings(2, number, start),
                "requests": [{"id": f"r{number}", "user": f"u{number % 60}", "top": 3}],
            }
            for name in self.topics:
                self.sent[name] += batch[name]
                for event in batch[name]:
                    producer.produce(
                        self.deployment.topic(name), json.dumps(event), key=str(number)
                    )
            producer.poll(0)
        self.failures += ["unsent"] * producer.flush(120)

    def on_delivery(self, error, _):
        if error:
            self.failures.append(error)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.thread.join()
        assert not self.failures


def stored_ratings(deployment, schemas):
    ratings = {}
    for key, value in dict(deployment.consume("user-facts")).items():
        chunk = schemas["rating_state"].FactChunk.FromString(value or b"")
        user = key.split(b"\0")[0].decode()
        for item, rating in zip(chunk.items.decode().split("\0"), chunk.ratings, strict=False):
            if not math.isnan(rating):
                ratings[user, item] = rating
    return ratings


def differences(deployment, load, schemas):
    """What a read_committed consumer finds on the topics that the reference does not."""
    found = []
    published = deployment.latest("locality")
    for host in [None, *(f"h{number}.example" for number in range(12))]:
        expected = workload.expected_counters(load.sent["crawl"], host)
        if workload.counters(published[f"host/{host}" if host else "total"]) != expected:
            found.append(f"the counters of {host or 'all hosts'}")
    if stored_ratings(deployment, schemas) != workload.expected_ratings(load.sent["ratings"]):
        found.append("the stored ratings")
    decode = schemas["recommendations"].Prediction.FromString
    answered = [decode(value).id for _, value in deployment.consume("predictions")]
    if sorted(filter(None, answered)) != sorted(request["id"] for request in load.sent["requests"]):
        found.append("the answers to requests")
    if deployment.consume("rejected"):
        found.append("rejected records")
    return found


class Cluster:
    """Each method in FAULTS does one harm, and leaves three instances and three brokers running."""

    def __init__(self, broker, deployment):
        self.broker = broker
        self.deployment = deployment
        self.draw = random.Random(1)
        self.instances = [self.start(number) for number in range(3)]

    def start(self, number, **keywords):
        return self.deployment.start(*OPTIONS, state=f"state{number}", **keywords)

    def pause(self, longest_s):
        time.sleep(self.draw.uniform(0, longest_s))

    def kill_9(self, number):
        self.instances[number].kill()
        self.pause(1.3 * GROUP_TIMEOUT_S if self.draw.random() < 0.3 else 0.1)
        self.instances[number] = self.start(number)

    def freeze(self, number):
        self.instances[number].process.send_signal(signal.SIGSTOP)
        time.sleep(GROUP_TIMEOUT_S + 1)
        self.pause(3)
        self.instances[number].process.send_signal(signal.SIGCONT)

    def wipe_disk(self, number):
        self.instances[number].kill()
        shutil.rmtree(self.instances[number].state, ignore_errors=True)
        self.instances[number] = self.start(number)

    def stop(self, instance):
        eventually(lambda: instance.log)  # by then it handles signals
        instance.stop()

    def join_and_leave(self, _):
        guest = self.start(3)
        eventually(lambda: "took" in guest.log)
        self.pause(1)
        self.stop(guest)

    def rolling_restart(self, _):
        for number, instance in enumerate(self.instances):
            self.stop(instance)
            self.instances[number] = self.start(number)
            self.pause(1)

    def restart_broker(self, number):
        if self.draw.random() < 0.5:
            self.broker.kill(number + 1)
        self.broker.script("stop", "--node", number + 1)
        self.broker.script("start", "--node", number + 1)
        eventually(self.all_in_sync, timeout=120)

    def all_in_sync(self):
        topics = self.deployment.admin.list_topics(timeout=60).topics.values()
        return all(len(p.isrs) == 3 for topic in topics for p in topic.partitions.values())

    def fill_disk(self, number):
        """The directory moves to a disk that fills up under the instance, and then back."""
        self.instances[number].kill()
        state = self.instances[number].state
        kith("compact", "--state", state, expect=None)  # so that opening it takes no room
        script = state.with_suffix(".sh")
        # Small enough that RocksDB cannot reserve its log's space ahead.
        script.write_text(f"""#!/bin/sh
            exec unshare -rm --pid --fork --kill-child sh -c '
                mkdir -p {state} && rm -rf {state}.kept && cp -a {state} {state}.kept
                size=$(($(du -sk {state}.kept | cut -f1) + 4000))
                mount -t tmpfs -o size=$size"k" none {state} && cp -a {state}.kept/. {state}
                (sleep 3; while sleep 0.2; do cat /dev/zero >>{state}/filler; done) 2>&- &
                {KITH} "$@"; code=$?
                kill $!; rm -rf {state}/filler {state}.kept; cp -a {state} {state}.kept; exit $code
            ' sh "$@"
        """)
        script.chmod(0o755)
        assert "disk is full" in self.start(number, binary=script).failure()
        shutil.rmtree(state)
        Path(f"{state}.kept").rename(state)
        self.instances[number] = self.start(number)

    FAULTS = [kill_9, freeze, wipe_disk, join_and_leave, rolling_restart, restart_broker]
    FAULTS += [fill_disk] if can_mount() else []

    def suffer(self, count):
        """One fault of each kind, and then mostly those that strike within a commit."""
        more = self.draw.choices(self.FAULTS + self.FAULTS[:3] * 2, k=count or 0)
        faults = (self.FAULTS + more)[:count]
        for fault in faults:
            self.pause(1.5)
            print(fault.__name__, end=" ", flush=True)
            fault(self, self.draw.randrange(3))
            for instance in self.instances:
                assert instance.process.poll() is None, instance.log[-2000:]
        return collections.Counter(fault.__name__ for fault in faults)


def test_nothing_is_lost_or_repeated(tmp_path, schemas, request):
    lively = [
        "--set",
        "broker.session.timeout.ms=4000",
        "--set",
        "broker.heartbeat.interval.ms=500",
    ]
    with (
        Broker(tmp_path / "kafka", *lively, nodes=3) as broker,
        Deployment(broker, tmp_path) as deployment,
    ):
        cluster = Cluster(broker, deployment)
        deployment.settle()
        with Load(deployment) as load:
            suffered = cluster.suffer(request.config.getoption("--faults"))
        deployment.settle()
        assert differences(deployment, load, schemas) == []
        print(dict(suffered), {name: len(events) for name, events in load.sent.items()})

        # The weights and all else that is derived: in a survivor, and as rebuilt from Kafka alone.
        survivor, *others = cluster.instances
        for instance in others:
            cluster.stop(instance)
        verify_once_it_holds_all(deployment, survivor)
        cluster.stop(survivor)
        verify_once_it_holds_all(deployment, cluster.start(4))
        assert differences(deployment, load, schemas) == []
    shutil.rmtree(tmp_path / "kafka")


def verify_once_it_holds_all(deployment, instance):
    name = eventually(lambda: instance.log.partition("instance ")[2][:16])
    eventually(lambda: {s["instance"] for s in deployment.latest("status").values()} == {name})
    deployment.settle()
    kith("verify", "--state", instance.state)


def build_with_the_offsets_committed_first(folder):
    """kith with one file changed, by the build's own commands."""
    source = (ROOT / "src/cluster/transaction.c").read_text()
    begin = "TRY(session->client->calls->begin(session->client));"
    offsets = "transaction->offsets.items, transaction->offsets.count"
    assert source.count(begin) == 1
    pause = "usleep(20000);"  # for a kill to fall into
    commit = f"TRY(session->client->calls->commit(session->client, {offsets}));"
    early = f"{begin} if (transaction->offsets.count) {{ {commit} {pause} {begin} }}"
    (folder / "transaction.c").write_text("#include <unistd.h>\n" + source.replace(begin, early))
    listed = subprocess.check_output(
        ["ninja", "-C", ROOT / "build", "-t", "commands", "kith"], text=True
    )
    (compile_it,) = [line for line in listed.splitlines() if line.endswith("cluster/transaction.c")]
    words = shlex.split(compile_it.partition(" -MD ")[0])
    subprocess.run([*words, "-c", "transaction.c"], cwd=folder, check=True)
    link = listed.splitlines()[-1].replace(
        " -o kith ", f" {folder}/transaction.o -o {folder}/kith "
    )
    subprocess.run(link, shell=True, cwd=ROOT / "build", check=True)
    return folder / "kith"


def test_the_checker_fails_when_offsets_commit_before_their_records(deployment, schemas, tmp_path):
    broken = build_with_the_offsets_committed_first(tmp_path)
    instance = deployment.start(*OPTIONS, "--commit-ms", 1, binary=broken)
    deployment.settle()
    # Forests that have lost some of their records may stop the broken kith altogether.
    with Load(deployment) as before:
        eventually(lambda: len(before.sent["crawl"]) > 100)
    deployment.settle()
    assert differences(deployment, before, schemas) == []

    load = Load(deployment, pause_s=0.002)
    load.sent, load.topics = before.sent, ["requests"]
    with load:
        for _ in range(12):
            eventually(lambda instance=instance: "took" in instance.log)
            time.sleep(0.4)
            instance.kill()
            instance = deployment.start(*OPTIONS, "--commit-ms", 1, binary=broken)
    deployment.settle()
    assert differences(deployment, load, schemas) == ["the answers to requests"]
