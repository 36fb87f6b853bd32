"""kith and its peer on Kafka Streams, behind the same few calls.

Both read a deployment's crawl topic. Use them in a `with` block.
"""

import functools
import os
import shutil
import subprocess
import sys
import time

from confluent_kafka import ConsumerGroupTopicPartitions, KafkaException, TopicPartition
from confluent_kafka.admin import NewTopic, OffsetSpec

from harness import ROOT
from measuring import RATINGS_SCALE, Meter

PARTITIONS = 8
PATIENCE_S = 3600
PEER = ROOT / "tests" / "bench" / "streams"
# The last keeps the compiler threads alive, so that their time can be told apart.
JVM_OPTIONS = ["-Xmx1536m", "-XX:+UseParallelGC", "-XX:-UseDynamicNumberOfCompilerThreads"]
# Closing a job undoes some compiled code, which a second warm-up compiles for good.
WARM_UPS = 2


def wait_for_all(futures):
    return {key: future.result() for key, future in futures.items()}


def discard(deployment):
    """Frees the disk that a deployment's topics and states take."""
    topics = deployment.admin.list_topics(timeout=30).topics
    ours = [topic for topic in topics if topic.startswith(deployment.topic(""))]
    if ours:
        wait_for_all(deployment.admin.delete_topics(ours))
    shutil.rmtree(deployment.folder, ignore_errors=True)


class Processor:
    process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def catch_up(self):
        """Starts, and works off what is on the input topics. Returns what that cost."""
        self.start()
        meter = Meter(self.process)
        self.settle()
        return meter.cost()


class Kith(Processor):
    output = "locality"

    def __init__(self, deployment, *options):
        self.deployment = deployment
        self.options = [*RATINGS_SCALE, "--partitions", PARTITIONS, *options]

    def prepare(self):
        """Creates the topics, so that this is not timed."""
        self.start()
        self.settle()
        self.stop()

    def launch(self):
        self.instance = self.deployment.start(*self.options)
        self.process = self.instance.process

    start = launch

    def settle(self):
        self.deployment.settle(PATIENCE_S)

    def stop(self):
        self.instance.stop()


@functools.cache
def peer_class_path():
    return subprocess.check_output([PEER / "build"], text=True).strip()


class Peer(Processor):
    """`warm_up` is a deployment whose input the JVM works off in start()."""

    output = "peer.locality"

    def __init__(self, deployment, warm_up, *properties):
        self.deployment = deployment
        self.warm_up = warm_up
        self.properties = properties
        self.log_path = deployment.folder / "peer.log"
        self.name = deployment.topic("peer")
        self.input = deployment.topic("crawl")

    def create_topics(self, name):
        config = {"max.message.bytes": 32 << 20}
        topics = [
            NewTopic(f"{name}.letters", PARTITIONS, config=config),
            NewTopic(f"{name}.locality", PARTITIONS, config={"cleanup.policy": "compact"}),
        ]
        wait_for_all(self.deployment.admin.create_topics(topics))

    def prepare(self):
        self.create_topics(self.name)

    def launch_jvm(self):
        properties = [
            f"bootstrap.servers={self.deployment.config['bootstrap.servers']}",
            f"state.dir={self.deployment.folder / 'peer'}",
            f"num.stream.threads={len(os.sched_getaffinity(0))}",
            *(option for option in self.properties if not option.startswith("-")),
        ]
        command = [
            "java",
            *JVM_OPTIONS,
            *(option for option in self.properties if option.startswith("-")),
            f"-Djava.io.tmpdir={self.deployment.folder}",  # a killed JVM leaves its JNI libraries
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            *("-cp", peer_class_path(), "kith.peer.Main", PEER / "streams.properties"),
            *properties,
        ]
        with self.log_path.open("ab") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self.process = subprocess.Popen(command, text=True, **pipes)

    def order(self, source, name):
        print(source, name, PARTITIONS, file=self.process.stdin, flush=True)

    def run_job(self, source, name):
        self.order(source, name)
        while (line := self.process.stdout.readline()) != f"running {name}\n":
            if not line:
                self.give_up()

    def launch(self):
        """As after a crash: with a cold JVM, and without waiting."""
        self.launch_jvm()
        self.order(self.input, self.name)

    def start(self):
        """Returns once its tasks run in a warmed JVM."""
        self.launch_jvm()
        for number in range(WARM_UPS):
            source, name = self.warm_up.topic("crawl"), f"{self.name}-warm{number}"
            self.create_topics(name)
            self.run_job(source, name)
            self.settle_job(source, name)
        self.run_job(self.input, self.name)

    def give_up(self):
        sys.exit(f"the peer has failed:\n{self.log_path.read_text()[-5000:]}")

    def is_settled(self, source, name):
        """Whatever a commit wrote lies below the ends that are read after its offsets."""
        admin = self.deployment.admin
        topics = source, f"{name}.letters"
        places = [TopicPartition(topic, n) for topic in topics for n in range(PARTITIONS)]
        request = [ConsumerGroupTopicPartitions(name, places)]
        try:
            committed = admin.list_consumer_group_offsets(request)[name].result().topic_partitions
            ends = wait_for_all(admin.list_offsets(dict.fromkeys(places, OffsetSpec.latest())))
        except KafkaException:
            return False
        next_offsets = {(place.topic, place.partition): place.offset for place in committed}
        return all(
            max(next_offsets[place.topic, place.partition], 0) >= end.offset
            for place, end in ends.items()
        )

    def settle_job(self, source, name):
        deadline = time.monotonic() + PATIENCE_S
        while not self.is_settled(source, name):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.give_up()
            time.sleep(0.05)

    def settle(self):
        self.settle_job(self.input, self.name)

    def stop(self):
        self.process.stdin.close()
        if self.process.wait(300):
            self.give_up()
