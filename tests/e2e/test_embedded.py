"""`kith run` on files and pipes, and the command line around it."""

import io
import json
import os
import pty
import subprocess
import threading

import pytest

import workload
from broker import eventually
from harness import KITH, can_mount, kith, kith_json, write_events
from workload import counters, expected_counters


@pytest.fixture
def state(tmp_path):
    return tmp_path / "deep" / "state"


def total(state):
    return counters(kith_json("locality", "--state", state))


def committed_pages(state):
    done = kith("locality", "--state", state, "--json", expect=None)
    return json.loads(done.stdout)["pages"] if done.returncode == 0 else 0


def test_the_same_file_twice_changes_nothing(state, tmp_path):
    one = write_events(
        tmp_path / "one.jsonl", [{"url": "https://a.org/", "links": ["/x"], "time": 5}]
    )
    two = write_events(
        tmp_path / "two.jsonl", [{"url": "https://a.org/", "links": ["/y/"], "time": 5}]
    )
    kith("run", "--state", state, one, two)
    again = kith("run", "--state", state, one)
    assert "nothing new" in again.stderr
    assert total(state)["links"]["down"] == 1


@pytest.mark.threads
def test_a_file_that_grew_adds_its_new_part_and_a_changed_one_is_read_anew(state, tmp_path):
    events = workload.crawl(300)
    path = write_events(tmp_path / "crawl.jsonl", events[:200])
    kith("run", "--state", state, path)
    grown = kith("run", "--state", state, write_events(path, events))
    assert "passed over 200 records" in grown.stderr
    assert total(state) == expected_counters(events)
    for other in (workload.crawl(400, 2, 1_700_001_000), workload.crawl(20, 3, 1_700_002_000)):
        assert "passed over" not in kith("run", "--state", state, write_events(path, other)).stderr
        events += other
        assert total(state) == expected_counters(events)


def test_a_killed_run_resumes(state, tmp_path):
    events = workload.crawl(20000)
    bad = [{"url": "nowhere" * 100}] * 500
    path = write_events(tmp_path / "crawl.jsonl", bad + events)
    # After its first commit it has more to print than the pipe takes, and so cannot finish.
    command = [KITH, "run", "--state", state, "--print", "rejected", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        run.kill()
    resumed = kith("run", "--state", state, path)
    assert "passed over" in resumed.stderr and "nothing new" not in resumed.stderr
    assert total(state) == expected_counters(events)


@pytest.mark.threads
def test_a_live_pipe_commits_as_it_goes_and_on_sigterm(state):
    command = [KITH, "run", "--state", state, "--scale", "1:5", "--print", "recommendations", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        for event in [{"url": "https://a.org/", "links": []}, *workload.ratings(300)]:
            print(json.dumps(event), file=run.stdin, flush=True)
        assert json.loads(run.stdout.readline())["key"].startswith("u")
        eventually(lambda: committed_pages(state) == 1)
        assert "in use" in kith("run", "--state", state, "-", expect=1).stderr
        run.terminate()
        run.stdout.read()
        assert run.wait(30) == 0


def test_a_steady_trickle_is_not_held_back(state):
    with subprocess.Popen([KITH, "run", "--state", state, "-"], stdin=subprocess.PIPE) as run:
        seen = threading.Event()

        def trickle():
            # Fewer lines than would fill the sample that the format is told by.
            for number in range(1500):
                print(f'{{"url": "http://a.org/{number}"}}', file=text, flush=True)
                if seen.wait(0.005):
                    return

        with io.TextIOWrapper(run.stdin) as text:
            writer = threading.Thread(target=trickle)
            writer.start()
            eventually(lambda: committed_pages(state))
            assert writer.is_alive()
            seen.set()
            writer.join()


def test_stored_options_may_be_spelt_another_way(state, tmp_path):
    path = write_events(tmp_path / "ratings.jsonl", workload.ratings(5))
    run = "run", "--state", state, path
    kith(*run, "--scale", "1:5", "--drop-parameter", "a", "--drop-parameter", "b")
    kith(*run, "--scale", "1.0:5", "--alpha", "4.0", "--drop-parameter=b", "--drop-parameter=a")
    for other in "--scale=1:6", "--alpha=4.5", "--drop-parameter=a":
        assert "was created with" in kith(*run, other, expect=1).stderr


def test_an_overlong_link_is_tallied_as_such(state, tmp_path):
    page = {"url": "https://a.org/", "links": ["/" + "x" * 9000, "http://"]}
    kith("run", "--state", state, write_events(tmp_path / "page.jsonl", [page]))
    skipped = kith_json("locality", "--state", state)["skipped"]
    assert (skipped["too_long"], skipped["invalid"]) == (1, 1)


def test_the_scale_is_guessed_widened_and_checked(state, tmp_path):
    def run(name, rating, *options, expect=0):
        path = write_events(tmp_path / name, [{"user": name, "item": "i", "rating": rating}])
        return kith("run", "--state", state, path, *options, expect=expect).stderr

    assert "taken to be 1:5" in run("a", 4)
    assert "taken to be 1:10" in run("b", 9)
    assert "taken to be 4:200" in run("c", 200)
    assert "does not hold the stored ratings" in run("d", 5, "--scale", "1:10", expect=1)
    assert "taken to be" not in run("d", 5, "--scale", "0:500")
    assert "created with '0:500'" in run("e", 5, "--scale", "0:600", expect=1)
    assert "501" in run("f", 501, expect=1)


def test_ratings_from_a_pipe_need_a_scale(state):
    line = '{"user": "u", "item": "i", "rating": 4}\n'
    assert "--scale" in kith("run", "--state", state, "-", stdin=line, expect=2).stderr


def test_rejected_records_are_kept_and_counted(state, tmp_path):
    path = tmp_path / "crawl.jsonl"
    path.write_text('{"url": "https://a.org/", "links": []}\n{"url": \x1b[2J\n{"url": "nowhere"}\n')
    stderr = kith("run", "--state", state, path).stderr
    assert "2 rejected" in stderr and "\x1b" not in stderr
    kept = [json.loads(line) for line in (state / "rejected.jsonl").read_text().splitlines()]
    assert [(record["source"], record["line"]) for record in kept] == [
        (str(path), 2),
        (str(path), 3),
    ]
    assert total(state)["pages"] == 1
    unusable = write_events(tmp_path / "unusable.jsonl", [{"url": "nowhere"}])
    assert "every record was rejected" in kith("run", "--state", state, unusable, expect=1).stderr


def test_a_file_that_is_nearly_all_rejected_fails_each_time(state, tmp_path):
    events = [{"url": "https://a.org/"}, *({"url": f"nowhere {n}"} for n in range(2000))]
    path = write_events(tmp_path / "crawl.jsonl", events)
    for _ in range(2):
        assert "nearly every record" in kith("run", "--state", state, path, expect=1).stderr
    kith("run", "--state", state, path, "--max-rejected", 1)


def test_memory_bounds_the_process(state, tmp_path):
    def peak_mib(memory):
        command = [KITH, "run", "-q", "--state", state / memory, "--memory", memory, path]
        timed = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
        return int(timed.stderr) / 1024

    path = tmp_path / "crawl.jsonl"
    with path.open("w") as file:
        subprocess.run([KITH, "generate", "web", "--links", "3e6"], stdout=file, check=True)
    assert peak_mib("256M") < 256 < peak_mib("16G")
    assert total(state / "256M") == total(state / "16G")


def test_a_missing_file_or_a_dry_run_stores_nothing(state, tmp_path):
    path = write_events(tmp_path / "ratings.jsonl", workload.ratings(50))
    assert "No such file" in kith("run", "--state", state, path, tmp_path / "typo", expect=1).stderr
    assert "the scale is 1:5" in kith("run", "--state", state, "--dry-run", path).stdout
    assert not state.exists()
    assert "holds no state" in kith("locality", "--state", state, expect=1).stderr


def test_a_full_disk_is_named_and_the_run_resumes(tmp_path):
    if not can_mount():
        pytest.skip("this system allows no private mounts")
    events = workload.crawl(5000)
    events += [{"url": f"https://a.org/{hash((n,))}", "time": 1} for n in range(60000)]
    path, disk = write_events(tmp_path / "crawl.jsonl", events), tmp_path / "disk"
    disk.mkdir()
    script = """
        mount -t tmpfs -o size=1200k none "$1"
        "$0" run --state "$1" "$2"; echo $?
        "$0" run --state "$1" "$2"; echo $?
        mount -o remount,size=200m "$1"
        "$0" run --state "$1" "$2" && "$0" locality --json --state "$1"
    """
    command = ["unshare", "-rm", "sh", "-c", script, KITH, disk, path]
    done = subprocess.run(command, capture_output=True, text=True)
    while_writing, while_opening, answer = done.stdout.splitlines()
    assert (while_writing, while_opening, done.stderr.count("disk is full")) == ("1", "1", 2)
    assert counters(json.loads(answer)) == expected_counters(events)


def test_a_long_run_shows_its_progress_on_a_terminal(state):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [KITH, "run", "--state", state, "-"], stdin=subprocess.PIPE, stderr=theirs
    ) as run:
        run.stdin.write(b'{"url": "https://a.org/"}\n')
        run.stdin.flush()
        shown = b""
        while b"1 read" not in shown or b"a second" not in shown:
            shown += os.read(ours, 1000)
    assert run.returncode == 0


def test_backup_and_restore(state, tmp_path):
    events = workload.crawl(200)
    kith("run", "--state", state, write_events(tmp_path / "crawl.jsonl", events))
    kith("backup", "--state", state, tmp_path / "backup")
    assert "not empty" in kith("restore", "--state", state, tmp_path / "backup", expect=1).stderr
    (state / "mine.txt").write_text("not kith's")
    kith("reset", "--state", state, "--yes")
    assert os.listdir(state) == ["mine.txt"]
    kith("restore", "--state", tmp_path / "restored", tmp_path / "backup")
    assert total(tmp_path / "restored") == expected_counters(events)


def test_compacting_gives_back_the_space_of_erased_users(state, tmp_path):
    kith("run", "--state", state, write_events(tmp_path / "ratings.jsonl", workload.ratings(5000)))
    gone = [{"user": f"u{number}", "deleted": True} for number in range(60)]
    kith("run", "--state", state, write_events(tmp_path / "gone.jsonl", gone))
    before = sum(path.stat().st_size for path in state.rglob("*.sst"))
    kith("compact", "--state", state)
    assert sum(path.stat().st_size for path in state.rglob("*.sst")) < before / 4
    kith("verify", "--state", state)


def test_flags_override_variables_which_override_the_file(tmp_path, monkeypatch):
    events = write_events(tmp_path / "crawl.jsonl", workload.crawl(5))
    config = tmp_path / "kith.conf"
    config.write_text(
        f"# for all commands\nstate = {tmp_path / 'file'}\nwait = true\n[kafka]\nlinger.ms = 1\n"
    )
    kith("run", "--config", config, events)
    assert kith_json("locality", "--config", config)["pages"] > 0
    monkeypatch.setenv("KITH_CONFIG", str(config))
    monkeypatch.setenv("KITH_STATE", str(tmp_path / "variable"))
    kith("run", events)
    kith("run", events, f"--state={tmp_path / 'flag'}")
    assert {path.name for path in tmp_path.iterdir() if path.is_dir()} == {
        "file",
        "variable",
        "flag",
    }
    config.write_text("stat = x\n")
    assert "kith.conf:1: there is no option stat" in kith("run", events, expect=2).stderr


@pytest.mark.parametrize(
    "words, complaint",
    [
        ("frobnicate", "no command"),
        ("run --state", "needs a value"),
        ("run --state x", "name files"),
        ("run --stat x y", "no option --stat"),
        ("run --state x --partitions 0 y", "not between"),
        ("run --state x --scale 5:1 y", "LOW:HIGH"),
        ("run --state x --print nothing y", "not one of the topics"),
        ("tail --brokers 127.0.0.1:1", "argument is missing"),
        ("status", "--brokers is missing"),
        ("status -X no.such=1", "No such configuration property"),
        ("status -X sasl.password=x", "is a secret"),
    ],
)
def test_misuse_exits_with_2(words, complaint):
    assert complaint in kith(*words.split(), expect=2).stderr


def test_every_command_has_help():
    names = [
        line.split()[0] for line in kith("--help").stdout.splitlines() if line.startswith("  ")
    ]
    assert {"run", "send", "tail", "status", "locality", "predict", "recommend", "gen"} <= set(
        names
    )
    for name in names:
        assert f"Usage: kith {name} " in kith(name, "--help").stdout
