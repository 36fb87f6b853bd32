"""What deploy/ gives: the demo, an installation, a package, and files for other tools."""

import json
import re
import shutil
import subprocess
import urllib.parse
import urllib.request

import pytest
import yaml

import workload
from broker import eventually, free_ports
from harness import KITH, ROOT, kith, real_data, write_events

DEPLOY = ROOT / "deploy"


def run(*command, **keywords):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_demo_on_generated_events():
    printed = run(DEPLOY / "demo")
    assert re.search(r"intra.directory", printed) and "== kith closeness" in printed
    assert len(re.findall(r"^\S+\t[1-5]\t\S+\t\S+$", printed, re.MULTILINE)) == 15


def test_the_demo_prints_the_same_counters_through_kafka():
    files = [real_data("crawls/archive-org-2008.warc.gz"), real_data("ml-latest-small/ratings.csv")]
    embedded, on_kafka = run(DEPLOY / "demo", *files), run(DEPLOY / "demo", "--kafka", *files)

    def locality(printed):
        return printed.partition("== kith locality")[2].partition("==")[0]

    assert locality(embedded) == locality(on_kafka) != ""
    assert re.search(r"kith.predictions +100836", on_kafka) and "== kith predict" in on_kafka


def test_the_demo_serves_a_live_stream():
    with subprocess.Popen([DEPLOY / "demo", "--serve"], stderr=subprocess.PIPE, text=True) as demo:
        try:
            address = next(
                found[0] for line in demo.stderr if (found := re.search(r"http://\S+", line))
            )

            def pages():
                try:
                    return json.load(urllib.request.urlopen(f"{address}v1/locality"))["pages"]
                except OSError:
                    return 0

            at_first = eventually(pages)
            eventually(lambda: pages() > at_first)
            assert b"<title>" in urllib.request.urlopen(address).read()
        finally:
            demo.terminate()


def check_installation(prefix, folder):
    events = workload.crawl(100) + workload.ratings(500)
    binary = prefix / "bin" / "kith"
    run(
        binary, "run", "--state", "state", write_events(folder / "events.jsonl", events), cwd=folder
    )
    counted = json.loads(run(binary, "locality", "--state", "state", "--json", cwd=folder))
    assert workload.counters(counted) == workload.expected_counters(events[:100])
    assert (
        len(run(binary, "recommend", "--state", "state", cwd=folder, input="u1\n").splitlines())
        == 10
    )
    assert not re.search(r"=> (?!/(usr/)?lib)", run("ldd", binary))

    share = prefix / "share"
    page = run(
        "sh", "-c", f"zcat {share}/man/man1/kith.1.gz | groff -Kutf8 -man -ww -Tutf8 -P-cbou 2>&1"
    )
    assert "--commit-ms" in page and "warning:" not in page
    run("protoc", f"-I{share}/kith/proto", f"--python_out={folder}", *share.glob("kith/proto/*"))

    def complete(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _kith'
        script += "; echo ${COMPREPLY[*]}"
        return run("bash", "-c", script, share / "bash-completion/completions/kith", *words).split()

    assert complete("kith", "sta") == ["status"]
    assert complete("kith", "run", "--comm") == ["--commit-ms"]
    assert complete("kith", "run", "--output-format", "") == ["protobuf", "json"]


def test_an_installation_from_a_fresh_clone_outlives_the_clone(tmp_path):
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", ROOT, clone)
    run(clone / "deploy" / "setup")
    run("cmake", "--install", clone / "build", "--prefix", tmp_path / "prefix")
    shutil.rmtree(clone)
    check_installation(tmp_path / "prefix", tmp_path)


def test_the_debian_package(tmp_path):
    package = run(DEPLOY / "package").strip()
    assert "librocksdb" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    check_installation(tmp_path / "root" / "usr", tmp_path)


def test_the_systemd_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    unit = tmp_path / "kith.service"
    unit.write_text((DEPLOY / "kith.service").read_text().replace("=kith run", f"={KITH} run"))
    assert "kith.service" not in run("sh", "-c", f"systemd-analyze verify --man=no {unit} 2>&1")
    kith("run", "--config", DEPLOY / "kith.conf", "--help")


def test_the_compose_and_kubernetes_files():
    run("check-jsonschema", "--builtin-schema", "vendor.compose-spec", DEPLOY / "compose.yaml")
    run("kubernetes-validate", "--strict", DEPLOY / "kubernetes.yaml")
    variables = set(
        yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["kith"]["environment"]
    )
    for name in ("kubernetes.yaml", "Dockerfile"):
        variables |= set(re.findall(r"(?:name: |ENV )(KITH_\w+)", (DEPLOY / name).read_text()))
    known = kith("run", "--help").stdout
    for variable in variables - {"KITH_TOKEN"}:
        assert f"--{variable[5:].lower().replace('_', '-')} " in known


def test_prometheus_scrapes_what_the_rules_and_the_dashboard_ask_for(tmp_path):
    port = free_ports(2)
    rules = DEPLOY / "monitoring" / "alerts.yaml"
    run("promtool", "check", "rules", rules)
    scrape = {"job_name": "kith", "static_configs": [{"targets": [f"127.0.0.1:{port}"]}]}
    config = {
        "global": {"scrape_interval": "200ms"},
        "rule_files": [str(rules)],
        "scrape_configs": [scrape],
    }
    (tmp_path / "prometheus.yaml").write_text(yaml.safe_dump(config))

    panels = json.loads((DEPLOY / "monitoring" / "grafana.json").read_text())["panels"]
    queries = [t["expr"].replace("$__rate_interval", "1m") for p in panels for t in p["targets"]]
    for rule in yaml.safe_load(rules.read_text())["groups"][0]["rules"]:
        queries += re.findall(r"\bkith_\w+", rule["expr"])

    def answer(query):
        url = f"http://127.0.0.1:{port + 1}/api/v1/query?query={urllib.parse.quote(query)}"
        try:
            return json.load(urllib.request.urlopen(url))["data"]["result"]
        except OSError:
            return None

    serve = [
        KITH,
        "run",
        "--state",
        tmp_path / "state",
        "--scale",
        "1:5",
        "--listen",
        str(port),
        "-",
    ]
    watch = ["prometheus", "--config.file=prometheus.yaml", "--storage.tsdb.path=tsdb"]
    watch += [f"--web.listen-address=127.0.0.1:{port + 1}", "--log.level=error"]
    with (
        subprocess.Popen(serve, stdin=subprocess.PIPE, text=True) as server,
        subprocess.Popen(watch, cwd=tmp_path) as prometheus,
    ):
        try:
            server.stdin.writelines(json.dumps(event) + "\n" for event in workload.ratings(200))
            server.stdin.flush()
            for query in queries:
                eventually(lambda query=query: answer(query))
        finally:
            server.kill()
            prometheus.kill()
