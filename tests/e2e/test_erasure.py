"""Erasures on Kafka, where one instance may forget an id while another's rows still name it."""

import workload
from broker import eventually
from harness import kith


def test_two_instances_withdraw_erased_ids_and_take_them_back(deployment):
    first = deployment.start("--scale", "1:5", state="first")
    deployment.settle()
    second = deployment.start(state="second")
    eventually(lambda: len({r["instance"] for r in deployment.latest("status").values()}) == 2)

    def named_after(events):
        deployment.produce("ratings", events)
        deployment.settle()
        lists = deployment.latest("recommendations")
        return {*lists, *(entry["item"] for held in lists.values() for entry in held["items"])}

    erased = [("user", f"u{k}") for k in range(10)] + [("item", f"i{k}") for k in range(10)]
    ids, users = {name for _, name in erased}, {f"u{k}" for k in range(10)}
    ratings = workload.ratings(1500)
    time = ratings[-1]["time"] + 1
    erasures = [{kind: name, "deleted": True, "time": time} for kind, name in erased]
    assert named_after(ratings) & ids > users
    assert not named_after(erasures) & ids
    assert named_after(workload.ratings(1500, start=time + 1)) & ids > users

    eventually(lambda: not deployment.consume("by-user"))

    first.stop()
    eventually(lambda: len({r["instance"] for r in deployment.latest("status").values()}) == 1)
    deployment.settle()
    kith("verify", "--state", second.state)
