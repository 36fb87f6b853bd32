"""A `kith run --listen`, and a client for it."""

import contextlib
import http.client
import json
import re
import subprocess
from dataclasses import dataclass
from urllib.parse import urlencode

from broker import Instance, eventually
from harness import KITH


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    """For an instance that was started with `--listen 0`. Each request has its own connection."""

    def __init__(self, instance, token=None):
        self.instance = instance
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.port = int(eventually(self._listening)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def _listening(self):
        found = re.search(r"listening on http://\S+:(\d+)\b.*\n", self.instance.log)
        assert found or self.instance.process.poll() is None, self.instance.log
        return found

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))

    def request(self, method, route, body=None, headers=None, **arguments):
        """A list or a dict goes as JSON."""
        if isinstance(body, list | dict):
            body = json.dumps(body)
        target = f"{route}?{urlencode(arguments, doseq=True)}" if arguments else route
        with self.connect() as connection:
            connection.request(method, target, body, self.headers if headers is None else headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def succeed(self, method, route, body=None, **arguments):
        answer = self.request(method, route, body, **arguments)
        assert answer.status == 200, answer.text
        return answer.json

    def get(self, route, **arguments):
        return self.succeed("GET", route, **arguments)

    def post(self, events):
        return self.succeed("POST", "/v1/events", events)

    def metrics(self):
        lines = self.request("GET", "/metrics").text.splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def tasks(self):
        return sum(n for name, n in self.metrics().items() if name.startswith("kith_tasks{"))

    def rest(self, timeout=60):
        """Waits until nothing is left to do, and queries show all of it."""

        def rests():
            now = self.metrics()
            return (
                now["kith_ready"] and not now["kith_backlog"] + now["kith_query_staleness_seconds"]
            )

        eventually(rests, timeout)
        return self


class Dashboard:
    """One `kith dashboard`, as much of an Instance as a Client needs. Use it in a `with` block."""

    def __init__(self, deployment, *options):
        self.log_path = deployment.folder / "dashboard.log"
        with self.log_path.open("wb") as log:
            command = [KITH, "dashboard", *deployment.where, "--listen", "0", *options]
            self.process = subprocess.Popen(command, stderr=log)

    @property
    def log(self):
        return self.log_path.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(30) == 0, self.log


@contextlib.contextmanager
def serve(state, *arguments, client=Client, token=None, **popen):
    """Without a broker. It must end cleanly, unless the block has killed it."""
    popen.setdefault("stdin", subprocess.DEVNULL)
    instance = Instance(["--listen", "0", *arguments], state, **popen)
    try:
        yield client(instance, token)
        if instance.process.returncode is None:
            instance.stop()
    finally:
        instance.kill()
