"""The server's defaults and limits. All traffic is on loopback, to servers that the tests start."""

import base64
import contextlib
import os
import secrets
import select
import socket

import pytest

from broker import eventually
from contract import OPERATIONS, serve
from harness import kith

TOKEN = secrets.token_hex(16)
RATING = {"user": "ann", "item": "i1", "rating": 3}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    state = tmp_path_factory.mktemp("safety") / "state"
    with serve(state, "--scale", "1:5", "--allow-host", "a.example,kith.example") as client:
        yield client.rest()


def connect(api):
    return socket.create_connection(("127.0.0.1", api.port), timeout=30)


def is_closed(connection, wait=0.0):
    with contextlib.suppress(ConnectionError):
        return bool(select.select([connection], [], [], wait)[0]) and not connection.recv(4096)
    return True


def test_a_port_alone_is_on_loopback(api):
    assert f"listening on http://127.0.0.1:{api.port}" in api.instance.log


def test_only_an_instance_is_advertised():
    assert "--advertise" in kith("run", "--help").stdout
    assert "--advertise" not in kith("dashboard", "--help").stdout


def test_it_does_not_start_unsafely(api, tmp_path):
    def failure(*arguments, expect=1):
        return kith("run", "--state", tmp_path / "state", *arguments, expect=expect).stderr

    (tmp_path / "short").write_text("secret\n")
    (tmp_path / "empty").write_text("")
    assert "needs a token" in failure("--listen", "0.0.0.0:0")
    for name in ("short", "empty"):
        message = failure("--listen", 0, "--token-file", tmp_path / name)
        assert "16 to 1024" in message
        assert "secret" not in message
    assert "No such file" in failure("--listen", 0, "--token-file", tmp_path / "missing")
    assert "in use" in failure("--listen", api.port)
    assert "HOST:PORT" in failure("--listen", "localhost", expect=2)
    assert "HOST:PORT" in failure("--listen", "70000", expect=2)
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize("source", ["file", "environment"])
def test_a_token_guards_reads_and_writes(tmp_path, source):
    (tmp_path / "token").write_bytes(f"\ufeff{TOKEN}\r\n".encode())
    arguments = ["--token-file", tmp_path / "token"] if source == "file" else []
    environment = os.environ if arguments else {**os.environ, "KITH_TOKEN": TOKEN}

    def basic(password):
        return "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()

    with serve(tmp_path / "s", "--scale", "1:5", *arguments, token=TOKEN, env=environment) as api:
        api.rest()
        for method, path in [*OPERATIONS, ("GET", "/"), ("GET", "/nothing")]:
            status = api.request(method, path, headers={}).status
            assert status == (200 if path in ("/healthz", "/readyz") else 401)
        for wrong in ("Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}0", basic(""), "Basic !"):
            answer = api.request("POST", "/v1/events", RATING, {"Authorization": wrong})
            assert answer.status == 401
            assert answer.headers["WWW-Authenticate"].startswith("Basic ")
        assert api.get("/v1/closest-users", user="ann")["ratings"] == 0
        assert (
            api.request("POST", "/v1/events", RATING, {"Authorization": basic(TOKEN)}).status == 200
        )
        assert TOKEN not in api.request("GET", "/metrics").text
    assert TOKEN not in api.instance.log


def test_with_a_token_it_may_listen_on_every_address(tmp_path):
    environment = {**os.environ, "KITH_TOKEN": TOKEN}
    with serve(tmp_path / "state", "--listen", "0.0.0.0:0", token=TOKEN, env=environment) as api:
        hosts = ("192.0.2.1:80", socket.gethostname(), "other.example")
        statuses = [
            api.request("GET", "/metrics", headers={**api.headers, "Host": host}).status
            for host in hosts
        ]
        assert statuses == [200, 200, 403]
        assert api.request("GET", "/metrics", headers={}).status == 401


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9", 200),
        ("LOCALHOST", 200),
        ("[::1]:9", 200),
        ("kith.example", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1.other.example", 403),
        ("localhost@other.example", 403),
        ("192.0.2.1", 403),
        ("", 403),
    ],
)
def test_foreign_hosts_are_refused(api, host, status):
    for path in ("/healthz", "/v1/locality"):
        assert api.request("GET", path, headers={"Host": host}).status == status


def test_foreign_origins_are_refused(api):
    foreign = ["https://other.example", "null", "http://127.0.0.1", f"{api.url}.other.example"]
    for origin in [*foreign, f"http://127.0.0.1:{api.port + 1}", "https://kith.example:8443"]:
        answer = api.request("POST", "/v1/events", RATING, {"Origin": origin})
        assert answer.status == 403
        assert "Access-Control-Allow-Origin" not in answer.headers
    assert api.get("/v1/closest-users", user="ann")["ratings"] == 0
    for origin in (api.url, "https://kith.example"):
        assert api.request("POST", "/v1/events", [], {"Origin": origin}).status == 200


def test_answers_cannot_be_taken_for_pages(api):
    headers = api.request("GET", "/v1/predict", user="<b>", item="<i>").headers
    assert headers["Content-Type"] == "application/json"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Cache-Control"] == "no-store"
    policy = api.request("GET", "/metrics").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy


def test_wrong_paths_and_methods(api):
    assert api.request("GET", "/v1/../healthz").status == 404
    answer = api.request("GET", "/v1/users", user="ann")
    assert (answer.status, answer.headers["Allow"]) == (405, "DELETE")
    head = api.request("HEAD", "/healthz")
    assert (head.status, head.text) == (200, "")
    assert api.request("GET", "/healthz", "body").status == 413
    assert api.request("GET", "/" + "a" * 40000).status == 414


def test_a_large_body_is_refused_before_it_is_sent(api):
    answer = api.request("POST", "/v1/events", headers={"Content-Length": str((32 << 20) + 1)})
    assert answer.status == 413
    assert "32 MiB" in answer.json["error"]


def test_a_chunked_body_has_the_same_limit(api):
    def body(size):
        return iter([b"[", b" " * (size - 2), b"]"])

    assert api.request("POST", "/v1/events", body(32 << 20)).status == 200
    assert api.request("POST", "/v1/events", body((32 << 20) + 1)).status == 413


def test_bodies_under_way_have_a_limit_together(api):
    head = b"POST /v1/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % (32 << 20)
    batch = "[" + " " * 100 + "]"
    with contextlib.ExitStack() as stack:
        for _ in range(8):
            stack.enter_context(connect(api)).sendall(head + bytes((32 << 20) - 10))
        eventually(lambda: api.metrics()["kith_http_body_bytes"] == (256 << 20) - 80)
        assert api.request("POST", "/v1/events", batch).status == 503
        assert api.get("/healthz")
    eventually(lambda: api.metrics()["kith_http_body_bytes"] == 0)
    assert api.request("POST", "/v1/events", batch).status == 200


def test_slow_clients_are_cut_off_and_hold_nobody_up(tmp_path):
    starts = [
        b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nSlow: ",
        b"POST /v1/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n",
    ]
    with serve(tmp_path / "state", "--http-timeout", 1) as api, contextlib.ExitStack() as stack:
        silent, *trickling = (stack.enter_context(connect(api)) for _ in range(3))
        for connection, start in zip(trickling, starts, strict=True):
            connection.sendall(start)

        def all_are_closed():
            assert api.get("/healthz")
            for connection in trickling:
                with contextlib.suppress(OSError):
                    connection.send(b" ")
            return all(map(is_closed, [silent, *trickling]))

        eventually(all_are_closed, timeout=20)
        assert api.metrics()["kith_http_timeouts_total"] >= 3


def test_connections_are_limited(tmp_path):
    with serve(tmp_path / "state", "--http-connections", 3) as api:
        with contextlib.ExitStack() as stack:
            *held, extra = (stack.enter_context(connect(api)) for _ in range(4))
            assert is_closed(extra, wait=20)
            assert not any(map(is_closed, held))

        def answers():
            with contextlib.suppress(ConnectionError):
                return api.get("/healthz")

        eventually(answers)
