"""A real Kafka on loopback, and kith deployments on it."""

import contextlib
import importlib
import itertools
import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from harness import KITH, ROOT, kith


def free_ports(count):
    """The first of `count` free ports in a row, below those that the kernel hands out."""
    while True:
        first = random.SystemRandom().randrange(20000, 32000)
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError):
            for port in range(first, first + count):
                stack.enter_context(socket.socket()).bind(("127.0.0.1", port))
            return first


def eventually(condition, timeout=60):
    """For what `kith status --wait` cannot tell. Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


class Broker:
    """Use it in a `with` block."""

    def __init__(self, folder, *options, nodes=1):
        self.folder = Path(folder)
        self.nodes = nodes
        self.options = options
        self.prefixes = (f"t{number}" for number in itertools.count())

    def script(self, *arguments):
        command = [ROOT / "deploy" / "kafka", *arguments, "--dir", self.folder]
        return subprocess.check_output(list(map(str, command)), text=True).strip()

    def __enter__(self):
        port = free_ports(3 * self.nodes)
        self.address = self.script("start", "--nodes", self.nodes, "--port", port, *self.options)
        return self

    def kill(self, node):
        pid = (self.folder / str(node) / "pid").read_text().strip()
        with contextlib.suppress(OSError):
            if str(self.folder) in Path(f"/proc/{pid}/cmdline").read_text():
                os.kill(int(pid), signal.SIGKILL)

    def __exit__(self, *_):
        for node in range(1, self.nodes + 1):
            self.kill(node)
        self.script("stop")


class Instance:
    """One `kith run --brokers`."""

    def __init__(self, arguments, state, binary=KITH, **popen):
        self.state = Path(state)
        self.log_path = self.state.with_suffix(".log")
        with self.log_path.open("ab") as log:
            self.log_start = log.tell()
            command = [binary, "run", "--state", state, *arguments]
            self.process = subprocess.Popen(list(map(str, command)), stderr=log, **popen)

    @property
    def log(self):
        return self.log_path.read_bytes()[self.log_start :].decode()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.log

    def failure(self):
        """Waits for it to stop by itself, and returns its last words."""
        assert self.process.wait(60) == 1, self.log
        return self.log.splitlines()[-1]


class Deployment:
    """A prefix of its own on a broker. Use it in a `with` block."""

    def __init__(self, broker, folder, client_config=None):
        self.prefix = next(broker.prefixes)
        self.folder = Path(folder)
        self.where = ["--brokers", broker.address, "--prefix", self.prefix]
        self.config = {"bootstrap.servers": broker.address, "log_level": 0, **(client_config or {})}
        self.admin = AdminClient(self.config)
        self.instances = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for instance in self.instances:
            instance.kill()

    def topic(self, name):
        return f"{self.prefix}.{name}"

    def start(self, *options, state="state", **popen):
        self.instances.append(Instance([*self.where, *options], self.folder / state, **popen))
        return self.instances[-1]

    def kith(self, command, *arguments, **keywords):
        return kith(command, *self.where, *arguments, **keywords)

    def settle(self, timeout=120):
        try:
            self.kith("status", "--wait", "--timeout", timeout, timeout=timeout + 90)
        except AssertionError as failure:
            logs = "\n".join(instance.log[-3000:] for instance in self.instances[-4:])
            raise AssertionError(f"{failure}\n{self.kith('status').stdout}\n{logs}") from None

    def tail(self, name):
        return [json.loads(line) for line in self.kith("tail", name).stdout.splitlines()]

    def latest(self, name):
        """The newest record under each key that is not deleted."""
        records = {record["key"]: record for record in self.tail(name)}
        return {key: record for key, record in records.items() if not record.get("deleted")}

    def producer(self, on_delivery):
        """Confluent's client, set so that a new topic neither loses nor swaps its records."""
        config = {"enable.idempotence": True, "max.in.flight": 1, "on_delivery": on_delivery}
        producer = Producer({**self.config, **config})
        for _ in range(2):  # or it waits half a second for its id
            producer.list_topics(timeout=30)
        return producer

    def produce(self, name, values, **keywords):
        """With Confluent's client. A dict goes as JSON."""
        failures = []
        producer = self.producer(lambda error, _: failures.append(error))
        for value in values:
            data = json.dumps(value) if isinstance(value, dict) else value
            producer.produce(self.topic(name), data, **keywords)
        assert producer.flush(60) == 0
        assert not any(failures), failures

    def consume(self, name):
        """With Confluent's client: each committed record of a topic, as a key and a value."""
        config = {
            "group.id": "tests",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "isolation.level": "read_committed",
            "fetch.wait.max.ms": 20,
            "fetch.queue.backoff.ms": 10,
        }
        consumer = Consumer({**self.config, **config})
        topic = self.topic(name)
        unread = set(consumer.list_topics(topic, timeout=30).topics[topic].partitions)
        consumer.assign([TopicPartition(topic, partition, -2) for partition in unread])
        records = []
        while unread:
            message = consumer.poll(60)
            assert message is not None
            if message.error():
                assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
                unread.discard(message.partition())
            else:
                records.append((message.key(), message.value()))
        consumer.close()
        return records


def compile_schemas(folder):
    """Compiles proto/ as a user would, and returns its modules by the names of the files."""
    schemas = sorted((ROOT / "proto").glob("*.proto"))
    command = ["protoc", f"-I{ROOT / 'proto'}", f"--python_out={folder}", *schemas]
    subprocess.run(command, check=True)
    sys.path.insert(0, str(folder))
    return {schema.stem: importlib.import_module(f"{schema.stem}_pb2") for schema in schemas}
