"""The API of `kith run --listen`, without a broker."""

import json
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

import pytest
from prometheus_client.parser import text_string_to_metric_families

import workload
from broker import eventually
from contract import serve
from harness import ROOT, kith, kith_json, write_events
from serving import Client

CRAWL, RATINGS = workload.crawl(1500), workload.ratings(2000)
SCALE = ("--scale", "1:5")


def items(prediction):
    return [item["item"] for item in prediction["items"]]


def rating_count(api, user):
    return api.get("/v1/closest-users", user=user)["ratings"]


def assert_same_items(answer, printed):
    assert answer["support"] == printed["support"]
    assert items(answer) == items(printed) != []
    for ours, theirs in zip(answer["items"], printed["items"], strict=True):
        assert ours["rating"] == pytest.approx(theirs["rating"], abs=1e-4)
        for reasons in ("because_users", "because_items"):
            assert [each["id"] for each in ours[reasons]] == [e["id"] for e in theirs[reasons]]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """Half from a file and half posted. The tests that share it store nothing."""
    folder = tmp_path_factory.mktemp("api")
    first = write_events(folder / "first.jsonl", CRAWL[:700] + RATINGS[:1000])
    with serve(folder / "state", first) as api:
        api.rest().get("/v1/recommend", user="u1")
        assert api.post(CRAWL[700:]) == {"accepted": 800}
        for start in range(1000, 2000, 250):
            api.post("\n".join(map(json.dumps, RATINGS[start : start + 250])))
        api.post({"seed": "h1.example"})
        yield api.rest()


def command(api, name, *arguments):
    return kith_json(name, "--state", api.instance.state, *arguments)


@pytest.mark.parametrize(
    ("route", "asked", "arguments"),
    [
        ("recommend", {"user": "u1"}, "u1"),
        ("recommend", {"user": "stranger", "n": 3}, "stranger -n 3"),
        ("recommend", {"user": "u2", "n": 4, "reasons": 2}, "u2 -n 4 --explain 2"),
        ("recommend", {"user": "u3", "exclude": ["i0", "i3"]}, "u3 --exclude i0 --exclude i3"),
        ("recommend", {"user": "u4", "item": ["new", "i2"]}, "u4 --candidate new --candidate i2"),
        ("recommend", {"like": ["i3", "i6"]}, "--rated i3=5 --rated i6=5"),
        ("predict", {"user": "u5", "item": ["i7"], "reasons": 1}, "u5 i7 --explain 1"),
    ],
)
def test_ratings_are_answered_as_the_commands_answer(loaded, route, asked, arguments):
    printed = command(loaded, route, *arguments.split())
    body = {{"item": "items", "like": "likes"}.get(key, key): value for key, value in asked.items()}
    for _ in range(2):  # the second may come from a kept list
        assert_same_items(loaded.get(f"/v1/{route}", **asked), printed)
        assert_same_items(loaded.succeed("POST", f"/v1/{route}", body), printed)


def test_an_anonymous_list_of_ratings(loaded):
    body = {"ratings": [{"item": "i3", "rating": 5}, {"item": "i4", "rating": 1}]}
    printed = command(loaded, "recommend", "--rated", "i3=5", "--rated", "i4=1")
    assert_same_items(loaded.succeed("POST", "/v1/recommend", body), printed)
    nothing_yet = loaded.succeed("POST", "/v1/recommend", {"likes": []})
    assert items(nothing_yet) == items(loaded.get("/v1/recommend", user="stranger"))


@pytest.mark.parametrize(
    ("route", "kind", "name"), [("closest-users", "user", "u1"), ("similar-items", "item", "i1")]
)
def test_neighbours_are_those_of_the_command(loaded, route, kind, name):
    answer = loaded.get(f"/v1/{route}", n=7, **{kind: name})
    printed = command(loaded, "neighbours", f"--{kind}", name, "-n", 7)
    assert len(answer["neighbours"]) == 7
    assert [each["id"] for each in answer["neighbours"]] == [e["id"] for e in printed["neighbours"]]
    assert loaded.get(f"/v1/{route}", **{kind: "unknown"})["neighbours"] == []


def test_the_crawl_is_answered_as_the_commands_answer(loaded):
    assert workload.counters(loaded.get("/v1/locality")) == workload.expected_counters(CRAWL)
    host = loaded.get("/v1/locality", host="https://WWW.h2.example/any")
    assert host == command(loaded, "locality", "--host", "h2.example")
    listing = command(loaded, "directory", "h2.example/d1/", "-n", 5)
    assert loaded.get("/v1/directories", host="h2.example", path="/d1/", n=5) == listing
    assert loaded.get("/v1/directories", host="h2.example/d1", n=5) == listing
    assert loaded.request("GET", "/v1/directories", host="unknown.example").status == 404
    assert loaded.request("GET", "/v1/locality", host="not a host").status == 400


@pytest.mark.threads
def test_a_large_host_is_listed_in_turn_while_others_are_answered(tmp_path):
    """Page n has 1 + n % 7 inlinks, and the directory /dn/ has 1 + n % 3 URLs."""
    pages, askers = range(60_000), 60
    events = [
        {"url": f"https://big.example/s/{s}", "links": [f"/p{n}" for n in part if n % 7 >= s % 7]}
        for s in range(7 * 11)
        for part in [pages[s % 11 :: 11]]
    ]
    events += [
        {"url": f"https://big.example/d{n}/{k}"} for n in range(40) for k in range(n % 3 + 1)
    ]
    file = write_events(tmp_path / "crawl.jsonl", [*events, {"url": "https://small.example/"}])
    with serve(tmp_path / "state", file) as api, ThreadPoolExecutor(askers) as pool:
        listing = api.rest().get("/v1/directories", host="big.example", n=5)
        most_linked = sorted(f"big.example/p{n}" for n in pages[6::7])
        assert [page["url"] for page in listing["urls"]] == most_linked[:5]
        largest = ["/s/", "/d11/", "/d14/", "/d17/", "/d2/"]
        assert [each["path"] for each in listing["subdirectories"]] == largest
        only = api.get("/v1/directories", host="big.example", n=5, only="subdirectories")
        assert only == listing | {"urls": [], "examples": []}
        assert api.request("GET", "/v1/directories", host="big.example", only="x").status == 400

        def status(host):
            return api.request("GET", "/v1/directories", host=host).status

        statuses = [pool.submit(status, "big.example") for _ in range(askers)]
        eventually(lambda: any(each.done() and each.result() == 503 for each in statuses))
        assert status("small.example") == 200
        assert {each.result() for each in statuses} == {200, 503}
        assert status("big.example") == 200


@pytest.mark.threads
def test_closeness_is_that_of_the_command_and_follows_the_graph(loaded, tmp_path):
    assert loaded.get("/v1/closeness", n=5)["rankings"] == [command(loaded, "closeness", "-n", 5)]
    printed = command(loaded, "closeness", "--seed-host", "h7.example")
    for _ in range(2):
        assert loaded.get("/v1/closeness", seed="h7.example") == {"rankings": [printed]}
    assert loaded.request("GET", "/v1/closeness", seed="unknown.example").status == 404
    assert loaded.request("GET", "/v1/closeness", seed="not a host").status == 400

    with serve(tmp_path / "state") as api:
        for number, host in enumerate("bcd", 1):
            api.post({"source": "https://a.example/", "target": f"https://{host}.example/"})
            (ranking,) = api.rest().get("/v1/closeness", seed="a.example")["rankings"]
            assert len(ranking["frontier"]) == number


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ({}, "give a user"),
        ({"user": "u1", "likes": ["i1"]}, "not both"),
        ({"user": ["u1", "u2"]}, "one user"),
        ({"user": "u1", "top": 3}, "no field 'top'"),
        ({"user": "u1", "items": []}, "empty"),
        ({"user": "u1", "exclude": [{}]}, "strings or numbers"),
        ({"user": "u\0"}, "NUL"),
        ({"user": "u" * 2000}, "limit"),
        ({"likes": ["i1"] * 10001}, "limit of 10000"),
        ({"ratings": [{"item": "i1", "rating": 9}]}, "outside the scale 1:5"),
        ({"ratings": [{"item": "i1"}]}, "an item and a rating"),
        ("user=u1", "JSON"),
    ],
)
def test_a_bad_question_says_what_is_wrong(loaded, body, reason):
    answer = loaded.request("POST", "/v1/recommend", body)
    assert answer.status == 400
    assert reason in answer.json["error"]


GOOD = '{"user": "newcomer", "item": "i1", "rating": 3}'


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (GOOD + '\n{"user": "u1", "item": "i1", "rating": 6}', "line 2: the rating 6 is outside"),
        (GOOD + '\n{"url": "mailto:a@h1.example"}', "line 2: the URL"),
        (GOOD + '\n{"seed": "not a host"}', "line 2: the URL"),
        (GOOD + '\n{"user": "u1"', "line 2"),
        (GOOD.encode() + b'\n{"user": "\xff", "item": "i1", "rating": 1}', "UTF-8"),
        (f"[{GOOD}", "cut short"),
        (f"[{GOOD}, 7]", "line 1"),
        ('{"events": [' + GOOD + "]}", "no url, source, user"),
        ("[" * 100000, "cut short"),
        ("newcomer,i1,3", "must be JSON"),
        ("", "must be JSON"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_batch_is_refused_whole(loaded, body, reason):
    answer = loaded.request("POST", "/v1/events", body)
    assert answer.status == 400
    assert reason in answer.json["error"]
    assert rating_count(loaded, "newcomer") == 0


def test_metrics_are_well_formed_documented_and_right(loaded):
    families = list(text_string_to_metric_families(loaded.request("GET", "/metrics").text))
    served = {family.name + "_total" * (family.type == "counter") for family in families}
    manual = (ROOT / "docs" / "api.md").read_text()
    assert served == set(re.findall(r"`((?:kith|process)_[a-z_]+)[`{]", manual))
    metrics = loaded.metrics()
    assert metrics["kith_input_records_total"] == len(CRAWL) + len(RATINGS) + 1
    assert metrics["kith_posted_events_total"] == 1801
    assert metrics['kith_http_requests_total{route="POST /v1/events",code="2xx"}'] == 6
    ratings = metrics['kith_task_gauge{topic="by-user",name="ratings"}']
    assert ratings == len(workload.expected_ratings(RATINGS))


def test_a_batch_is_read_however_it_was_saved(tmp_path):
    def batch(user):
        return [{"user": user, "item": f"é{item}", "rating": 4} for item in range(3)]

    lines = "\r\n".join(json.dumps(event, ensure_ascii=False) for event in batch("a"))
    with serve(tmp_path / "state", *SCALE) as api:
        api.post(("\ufeff" + lines + "\r\n\r\n").encode())
        api.post(json.dumps(batch("b"), indent=2))
        api.post("".join(json.dumps(event, indent=1) for event in batch("c")))
        api.post(iter(json.dumps(batch("d")).encode().partition(b",")))  # chunked
        assert api.post([]) == {"accepted": 0}
        assert [rating_count(api, user) for user in "abcd"] == [3] * 4


def test_an_acknowledged_write_survives_a_kill(tmp_path):
    acknowledged = []

    def write(writer):
        try:
            for item in range(10**6):
                api.post({"user": f"w{writer}", "item": f"i{item}", "rating": 3})
                acknowledged.append(writer)
        except (OSError, HTTPException):
            return

    with serve(tmp_path / "state", *SCALE) as api, ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, writer) for writer in range(4)]
        try:
            eventually(lambda: len(acknowledged) > 100)
        finally:
            api.instance.kill()
        for writer in writers:
            writer.result()
    with serve(tmp_path / "state") as api:
        for writer in range(4):
            assert rating_count(api, f"w{writer}") - acknowledged.count(writer) in (0, 1)


def test_a_read_shows_the_write_before_it(tmp_path):
    with serve(tmp_path / "state", write_events(tmp_path / "r.jsonl", RATINGS)) as api:
        api.rest()
        for change in (
            {"user": "u1", "rating": 2},
            {"user": "u1", "hidden": True},
            {"deleted": True},
        ):
            best = items(api.get("/v1/recommend", user="u1"))[0]
            api.post({"item": best, **change})
            assert best not in items(api.get("/v1/recommend", user="u1"))

        neighbour = api.get("/v1/closest-users", user="u1")["neighbours"][0]["id"]
        api.get("/v1/recommend", user=neighbour)
        assert api.succeed("DELETE", "/v1/users", user=neighbour) == {"accepted": 1}
        assert api.get("/v1/recommend", user=neighbour)["support"]["user_ratings"] == 0
        circle = api.get("/v1/closest-users", user="u1", n=1000)["neighbours"]
        assert neighbour not in [each["id"] for each in circle]
        api.post({"user": neighbour, "item": "i1", "rating": 5, "time": 1_700_000_000})
        assert rating_count(api, neighbour) == 0


@pytest.mark.threads
def test_readers_beside_a_writer_see_whole_commits_in_order(tmp_path):
    """A batch spans several stored rows, and small shards split all the time."""
    size, batches = 50, 30

    def read(count):
        seen = [0]
        while seen[-1] < size * batches and not ended.is_set():
            seen.append(count())
        assert seen == sorted(seen)
        assert not any(each % size for each in seen)

    def pages():
        answer = api.request("GET", "/v1/directories", host="a.example", n=10000)
        return len(answer.json["urls"]) if answer.status != 404 else 0

    ended = threading.Event()
    server = serve(tmp_path / "state", *SCALE, "--shard-size", "1K", client=Client)
    with server as api, ThreadPoolExecutor() as pool:
        counts = [pages, *[lambda: rating_count(api, "ann")] * 2]
        readers = [pool.submit(read, count) for count in counts]
        try:
            for start in range(0, size * batches, size):
                names = range(start, start + size)
                events = [{"user": "ann", "item": f"i{name}", "rating": 3} for name in names]
                api.post(events + [{"url": f"https://a.example/{name}"} for name in names])
                assert rating_count(api, "ann") == start + size
            for reader in readers:
                reader.result(60)
        finally:
            ended.set()


def test_ids_stay_text(tmp_path):
    user, item, title = "<img src=x> & ü/+%20?#\"'", "a=b&c\\\t", "</script>\u2028\x1b[2J"
    with serve(tmp_path / "state", *SCALE) as api:
        api.post([{"user": user, "item": item, "rating": 5}, {"item": item, "title": title}])
        answer = api.get("/v1/predict", user=user, item=item)
        assert (answer["user"], items(answer), answer["items"][0]["title"]) == (user, [item], title)
        assert answer["support"]["user_ratings"] == 1
        # Cut at the NUL, it would erase somebody else.
        assert api.request("DELETE", "/v1/users", user=user + "\0x").status == 400
        assert rating_count(api, user) == 1


def test_reads_go_on_while_a_commit_is_stuck(tmp_path):
    """Nobody reads standard output, so the thread that commits blocks in printing."""
    with serve(tmp_path / "state", *SCALE, "--print", "predictions", stdout=subprocess.PIPE) as api:
        api.post(CRAWL + RATINGS[:20])
        before = api.rest().get("/v1/recommend", user="u1")
        with ThreadPoolExecutor() as pool:
            stuck = pool.submit(api.post, RATINGS[20:])
            try:
                api.instance.process.stdout.read(30000)
                assert (
                    api.get("/v1/recommend", user="u1", reasons=1)["support"] == before["support"]
                )
                assert api.get("/v1/directories", host="h1.example")["directory"]["subtree_urls"]
                assert api.metrics()["kith_ready"]
                assert not stuck.done()
            finally:
                threading.Thread(target=api.instance.process.stdout.read).start()
            assert stuck.result() == {"accepted": 1980}


@pytest.mark.threads
def test_a_live_pipe_is_read_beside_posts_and_serving_outlasts_it(tmp_path):
    with serve(tmp_path / "state", "-", *SCALE, stdin=subprocess.PIPE, text=True) as api:
        api.post({"user": "ann", "item": "posted", "rating": 4})
        print('{"user": "ann", "item": "piped", "rating": 2}', file=api.instance.process.stdin)
        api.instance.process.stdin.flush()
        eventually(lambda: rating_count(api, "ann") == 2)
        assert api.rest().get("/readyz") == {"status": "ready"}
        api.instance.process.stdin.close()
        eventually(lambda: "serving until stopped" in api.instance.log)
        api.post({"user": "ann", "item": "later", "rating": 4})
        assert rating_count(api, "ann") == 3


def test_it_settles_before_it_stops(tmp_path):
    with serve(tmp_path / "state", *SCALE) as api:
        api.post(workload.ratings(10001))  # a backfill, whose relaxation is put off
    kith("verify", "--state", tmp_path / "state")


def test_it_is_alive_but_not_ready_while_it_loads(tmp_path):
    events = write_events(tmp_path / "r.jsonl", RATINGS)
    with serve(tmp_path / "state", events, "--print", "predictions", stdout=subprocess.PIPE) as api:
        api.instance.process.stdout.read(1)
        assert api.get("/healthz") == {"status": "alive"}
        assert api.request("GET", "/readyz").status == 503
        threading.Thread(target=api.instance.process.stdout.read).start()
        assert api.rest().get("/readyz") == {"status": "ready"}


def test_a_scale_that_a_later_file_widens_reaches_the_queries(tmp_path):
    narrow = write_events(tmp_path / "narrow.jsonl", RATINGS)
    wide = write_events(tmp_path / "wide.jsonl", [{"user": "u1", "item": "best", "rating": 10}])
    with serve(tmp_path / "state", narrow, wide) as api:
        api.rest().post({"user": "u2", "item": "best", "rating": 9})
        assert api.request("POST", "/v1/events", {**RATINGS[0], "rating": 50}).status == 400
        printed = command(api.rest(), "recommend", "u3")
        assert_same_items(api.get("/v1/recommend", user="u3"), printed)


def test_the_paper_model_is_served_too(tmp_path):
    with serve(tmp_path / "state", *SCALE, "--model", "paper") as api:
        api.post(RATINGS[:1000])
        api.post(RATINGS[1000:])
        answer = api.rest().get("/v1/predict", user="u1", item="i2")
        assert answer["items"][0]["basis"] == "PAPER"
        assert_same_items(answer, command(api, "predict", "u1", "i2"))


def test_the_example_in_the_manual(tmp_path):
    example = re.search(r"```sh\n.*?&\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1]
    with serve(tmp_path / "state", *SCALE) as api:
        script = example.replace("localhost:8080", api.url).replace(
            "curl ", "curl -f --noproxy '*' "
        )
        lines = subprocess.check_output(["sh", "-ec", script], text=True).splitlines()
    _, posted, for_ann, for_guest, host, erased = map(json.loads, lines)
    assert (posted, erased) == ({"accepted": 4}, {"accepted": 1})
    assert (items(for_ann), items(for_guest), host["links"]["up"]) == (["ronin"], ["heat"], 1)


def test_ratings_need_a_scale(tmp_path):
    with serve(tmp_path / "state") as api:
        assert "--scale" in api.request("POST", "/v1/events", GOOD).json["error"]
        assert api.post(CRAWL[:3]) == {"accepted": 3}


def test_a_file_that_cannot_be_read_ends_the_run(tmp_path):
    (tmp_path / "notes.txt").write_text("nothing to see\n")
    kith("run", "--state", tmp_path / "state", "--listen", 0, tmp_path / "notes.txt", expect=1)


def test_requests_in_a_file_are_answered_once_it_has_settled(tmp_path):
    events = write_events(tmp_path / "r.jsonl", [*RATINGS, {"id": "r", "user": "u1", "top": 10}])
    printed = kith("run", "--state", tmp_path / "state", events, "--print", "predictions").stdout
    answer = json.loads(printed.splitlines()[-1])
    settled = kith_json("recommend", "--state", tmp_path / "state", "u1")
    assert_same_items(answer.get("value", answer), settled)
