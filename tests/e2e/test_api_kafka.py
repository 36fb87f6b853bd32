"""The API of instances that share a deployment."""

import os
import secrets
import select
import signal
import socket
import time

import pytest

import workload
from broker import eventually
from contract import Client
from harness import kith

CRAWL, RATINGS = workload.crawl(1500), workload.ratings(1500)
HOSTS = [f"h{number}.example" for number in range(12)]
TOKEN = secrets.token_hex(16)


def start(deployment, name, **environment):
    environment = {**os.environ, "KITH_TOKEN": TOKEN, **environment}
    instance = deployment.start("--listen", 0, "--scale", "1:5", state=name, env=environment)
    return Client(instance, TOKEN)


def crawl_answers(api):
    answers = {"total": workload.counters(api.get("/v1/locality"))}
    (ranking,) = api.get("/v1/closeness")["rankings"]
    answers["closest"] = [entry["host"] for entry in ranking["closest"]]
    for host in HOSTS:
        listing = api.get("/v1/directories", host=host, path="/d1/")
        answers[host] = api.get("/v1/locality", host=host), listing["subdirectories"]
    return answers


def lists(api):
    answers = (api.get("/v1/recommend", user=f"u{user}") for user in range(0, 60, 4))
    return [[item["item"] for item in answer["items"]] for answer in answers]


@pytest.mark.threads
def test_any_instance_answers_for_any_user_and_host(deployment):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxied = {"http_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}", "no_proxy": ""}
        first = start(deployment, "first", **proxied).rest()
        assert first.post([*CRAWL, *RATINGS, {"seed": HOSTS[1]}]) == {"accepted": 3001}
        assert len(deployment.consume("ratings")) == len(RATINGS)
        deployment.settle()
        alone = crawl_answers(first.rest())
        assert alone["total"] == workload.expected_counters(CRAWL)

        all_tasks = first.tasks()
        second = start(deployment, "second", **proxied)
        eventually(lambda: second.tasks() and first.tasks() + second.tasks() == all_tasks)
        deployment.settle()
        assert crawl_answers(first.rest()) == crawl_answers(second.rest()) == alone
        assert lists(first) == lists(second)
        assert all(lists(second))
        assert not select.select([proxy], [], [], 0)[0], "the token went to a proxy"

    # A request that was handed on is answered by the owner, or not at all.
    handed_on = {**first.headers, "Kith-Handed-On": "1"}
    for host in HOSTS:
        answers = (
            api.request("GET", "/v1/locality", None, handed_on, host=host)
            for api in (first, second)
        )
        assert sorted(answer.status for answer in answers) == [200, 503]

    second.succeed("DELETE", "/v1/users", user="u4")
    deployment.settle()
    for api in (first, second):
        assert api.rest().get("/v1/closest-users", user="u4")["ratings"] == 0

    # The survivor's partitions change, and what it knew of their owners is out of date.
    first.instance.stop()
    third = start(deployment, "third")
    eventually(lambda: third.tasks() and second.tasks() + third.tasks() == all_tasks)
    deployment.settle()
    assert crawl_answers(second.rest()) == alone
    forests = 'kith_tasks{topic="forest-letters"}'
    survivor, lost = sorted((second, third), key=lambda api: api.metrics().get(forests, 0))
    lost.instance.kill()
    statuses = {survivor.request("GET", "/v1/locality", host=host).status for host in HOSTS}
    assert 502 in statuses
    assert statuses <= {200, 502}
    survivor.instance.stop()


def test_without_the_broker_writes_fail_and_reads_go_on(broker, deployment):
    instance = deployment.start("--listen", 0, "--scale", "1:5", "-X", "message.timeout.ms=1500")
    api = Client(instance).rest()
    api.post(RATINGS)
    deployment.settle()
    before = lists(api.rest())
    pid = int((broker.folder / "1" / "pid").read_text())
    os.kill(pid, signal.SIGSTOP)
    try:
        assert api.request("POST", "/v1/events", CRAWL[:5]).status == 503
        assert lists(api) == before
    finally:
        os.kill(pid, signal.SIGCONT)
    api.post(CRAWL[:5])
    deployment.settle()
    assert workload.counters(api.get("/v1/locality")) == workload.expected_counters(CRAWL[:5])


def test_an_instance_is_not_ready_before_it_has_read_what_waits(deployment):
    path = deployment.folder / "web.jsonl"
    path.write_text(kith("generate", "web", "--links", 300_000, "--events", "links").stdout)
    deployment.kith("send", path)
    api = start(deployment, "only")
    deadline = time.monotonic() + 120
    while api.request("GET", "/readyz").status != 200:
        assert time.monotonic() < deadline
    assert api.metrics()["kith_input_records_total"] > 250_000
