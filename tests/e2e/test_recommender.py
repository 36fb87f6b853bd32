"""The recommender's commands, and its accuracy on real data."""

import collections
import json
import math
import random
import select
import statistics
import subprocess

import pytest

import paper_model
import workload
from harness import KITH, kith, kith_json, real_data, write_events


def write_table(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def table_of(done):
    return [line.split("\t") for line in done.stdout.splitlines()]


def predicted(state, pairs):
    lines = "".join(f"{user}\t{item}\n" for user, item, *_ in pairs)
    rows = table_of(kith("predict", "--state", state, stdin=lines))
    assert [row[:2] for row in rows] == [[user, item] for user, item, *_ in pairs]
    return [float(row[2]) for row in rows]


def generated(*options):
    events = map(json.loads, kith("generate", "ratings", *options).stdout.splitlines())
    return [(event["user"], event["item"], event["rating"]) for event in events]


Community = collections.namedtuple("Community", "state train test train_path test_path")


@pytest.fixture(scope="module")
def community(tmp_path_factory):
    folder = tmp_path_factory.mktemp("community")
    rows = generated("--ratings", 20000, "--users", 400, "--items", 500)
    random.Random(1).shuffle(rows)
    train, test = rows[:16000], [*rows[16000:], ("stranger", "i1", 5), ("u1", "new", 4)]
    paths = write_table(folder / "train.tsv", train), write_table(folder / "test.tsv", test)
    titles = write_events(folder / "titles.jsonl", [{"item": "i2", "title": "Second\tFilm"}])
    kith("run", "--state", folder / "state", paths[0], titles)
    return Community(folder / "state", train, test, *paths)


def test_generated_ratings_are_skewed_distinct_and_repeatable():
    rows = generated("--ratings", 30000)
    assert len({row[:2] for row in rows}) == len(rows) == 30000
    assert {row[2] for row in rows} == {1, 2, 3, 4, 5}
    for column in (0, 1):
        counts = collections.Counter(row[column] for row in rows).values()
        assert max(counts) > 5 * statistics.median(counts)
    assert len({row[0] for row in rows}) == 300
    assert rows == generated("--ratings", 30000) != generated("--ratings", 30000, "--seed", 2)
    assert len(set(generated("--ratings", 12, "--users", 3, "--items", 4))) == 12
    kith("generate", "ratings", "--ratings", 13, "--users", 3, "--items", 4, expect=2)


def test_evaluate_reports_what_predict_and_recommend_give(community):
    figures = kith_json("evaluate", community.train_path, "--test", community.test_path)
    guesses = predicted(community.state, community.test)
    errors = [guess - row[2] for guess, row in zip(guesses, community.test, strict=True)]
    assert figures["rmse"] == pytest.approx(math.hypot(*errors) / len(errors) ** 0.5, abs=1e-5)
    assert figures["mae"] == pytest.approx(statistics.mean(map(abs, errors)), abs=1e-5)

    likes, lists = collections.defaultdict(set), collections.defaultdict(list)
    for user, item, rating in community.test:
        if rating >= 4:
            likes[user].add(item)
    rated = {row[:2] for row in community.train}
    done = kith("recommend", "--state", community.state, stdin="\n".join(likes))
    for user, rank, item, _ in table_of(done):
        lists[user].append(item)
        assert int(rank) == len(lists[user]) and (user, item) not in rated
    assert list(lists) == list(likes) and {len(top) for top in lists.values()} == {10}
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    ndcg = statistics.mean(
        sum(gain for gain, item in zip(gains, lists[user], strict=True) if item in liked)
        / sum(gains[: len(liked)])
        for user, liked in likes.items()
    )
    recall = statistics.mean(len(liked & {*lists[u]}) / len(liked) for u, liked in likes.items())
    coverage = len(set().union(*lists.values())) / len({row[1] for row in community.train})
    measured = figures["ndcg_at_10"], figures["recall_at_10"], figures["coverage"]
    assert measured == pytest.approx((ndcg, recall, coverage), abs=1e-9)

    baselines = {baseline["name"]: baseline for baseline in figures["baselines"]}
    assert figures["rmse"] < baselines["biases"]["rmse"] < baselines["item_mean"]["rmse"]
    assert figures["ndcg_at_10"] > baselines["popularity"]["ndcg_at_10"]
    assert baselines["without_gens"]["ndcg_at_10"] != figures["ndcg_at_10"]


@pytest.mark.parametrize("protocol", [("--folds", 2), ("--progressive",)])
def test_figures_repeat_on_any_number_of_threads(community, protocol):
    runs = [
        kith_json("evaluate", community.train_path, *protocol, "--quick", "--threads", threads)
        for threads in (1, 3)
    ]
    assert {**runs[0], "seconds": 0} == {**runs[1], "seconds": 0}
    assert runs[0]["ratings"] == len(community.train)


def test_a_pair_rated_twice_is_held_out_once(tmp_path):
    events = workload.ratings(3000)
    figures = kith_json("evaluate", write_events(tmp_path / "r.jsonl", events), "--folds", 3)
    assert figures["ratings"] == len(workload.expected_ratings(events))


def test_a_test_file_counts_only_the_ratings_that_stand(community, tmp_path):
    def evaluate(name, events):
        path = write_events(tmp_path / name, events)
        return kith("evaluate", community.train_path, "--test", path, "--quick", "--json")

    events = [{"user": u, "item": i, "rating": r, "time": 2} for u, i, r in community.test[:20]]
    older = [{**event, "rating": 1, "time": 1} for event in events]
    deletion = {"user": events[0]["user"], "item": events[0]["item"], "deleted": True, "time": 3}
    clean = evaluate("clean.jsonl", events[1:])
    figures = json.loads(evaluate("revised.jsonl", [*events, *older, deletion]).stdout)
    assert figures["ratings"] == 19
    assert figures["rmse"] == pytest.approx(json.loads(clean.stdout)["rmse"])

    assert "warning" not in clean.stderr
    learnt = dict(zip(("user", "item", "rating"), community.train[0], strict=True))
    assert "1 of 21 test pairs are also" in evaluate("leak.jsonl", [*events, learnt]).stderr


@pytest.mark.parametrize("protocol", [("--folds", 2), ("--protocol", "paper")])
def test_one_rating_is_too_few_to_evaluate(tmp_path, protocol):
    path = write_table(tmp_path / "r.tsv", [("u", "i", 3)])
    assert "too few" in kith("evaluate", path, *protocol, expect=1).stderr


def test_accuracy_is_the_same_on_any_scale(community, tmp_path):
    def shifted(name, rows):
        return write_table(tmp_path / name, [(u, i, 5 * rating - 15) for u, i, rating in rows])

    plain = kith_json("evaluate", community.train_path, "--test", community.test_path, "--quick")
    train, test = shifted("a.tsv", community.train), shifted("b.tsv", community.test)
    wide = kith_json("evaluate", train, "--test", test, "--quick")
    assert wide["scale"] == "-10:10"
    assert wide["rmse"] == pytest.approx(5 * plain["rmse"], rel=1e-6)
    assert wide["ndcg_at_10"] == pytest.approx(plain["ndcg_at_10"], abs=1e-9)


def test_answers_list_the_users_and_items_behind_them(community):
    given = {row[:2]: row[2] for row in community.train}
    answer = json.loads(kith("recommend", "--state", community.state, "--explain", 3, "u5").stdout)
    assert answer["support"]["source"] == "CIRCLE"
    best = answer["items"][0]
    assert best["rating"] == pytest.approx(
        predicted(community.state, [("u5", best["item"])])[0], 1e-5
    )
    assert len(best["because_users"]) == len(best["because_items"]) == 3
    for neighbour in best["because_users"]:
        assert neighbour["rating"] == given[neighbour["id"], best["item"]]
        assert neighbour["estimated_gen"] > 0
    for similar in best["because_items"]:
        assert similar["rating"] == given["u5", similar["id"]]

    answer = kith_json("predict", "--state", community.state, "nobody", "i2")["items"][0]
    assert (answer["basis"], answer["title"]) == ("ITEM_ONLY", "Second\tFilm")


def test_lists_obey_exclusions_and_candidates(community):
    def top(*options):
        return [row[2] for row in table_of(kith("recommend", "--state", community.state, *options))]

    best = top("u5", "-n", 4)
    assert top("u5", "-n", 3, "--exclude", best[0]) == best[1:]
    assert top("u5", "--candidate", best[3], "--candidate", best[1]) == [best[1], best[3]]
    likes = collections.Counter(item for _, item, rating in community.train if rating >= 4)
    assert top("nobody") == sorted(likes, key=lambda item: (-likes[item], item))[:10]


def test_guests_and_neighbours_follow_taste(tmp_path):
    rows = [
        (f"{camp}{user}", f"{genre}{item}", 5 if (camp == "fan") == (genre == "opera") else 1)
        for camp in ("fan", "foe")
        for user in range(8)
        for genre in ("opera", "rock")
        for item in range(8)
        if item != user
    ]
    at = "--state", tmp_path / "state"
    kith("run", *at, write_table(tmp_path / "ratings.tsv", rows))
    for rated, genre in (("opera0=5", "opera"), ("opera0=1", "rock")):
        top = [row[2] for row in table_of(kith("recommend", *at, "-n", 5, "--rated", rated))]
        assert len(top) == 5 and "opera0" not in top
        assert all(item.startswith(genre) for item in top)
    assert "outside the scale" in kith("recommend", *at, "--rated", "opera0=6", expect=1).stderr

    for kind, name, kin in (("--user", "fan0", "fan"), ("--item", "rock0", "rock")):
        closest = kith_json("neighbours", *at, kind, name, "-n", 7)["neighbours"]
        assert {one["id"] for one in closest} == {f"{kin}{k}" for k in range(1, 8)}
    assert "estimated_gen" in kith("neighbours", *at, "--user", "fan0").stdout
    kith("neighbours", *at, "--user", "nobody", expect=1)


def test_questions_as_people_save_them(community):
    at = "predict", "--state", community.state
    clean = kith(*at, stdin="u1\ti2\nu3\ti4\n").stdout
    assert kith(*at, stdin='\ufeffu1\t"i2"\t5\r\n\t\r\n u3\ti4 ').stdout == clean
    failed = kith(*at, stdin="u1\ti2\nu3,i4\n", expect=1)
    assert "line 2" in failed.stderr and failed.stdout == clean.splitlines(keepends=True)[0]
    assert "\x1b" not in kith(*at, "\x1b[2J", "i2").stdout


def test_predict_answers_before_its_input_ends(community):
    command = [KITH, "predict", "--state", community.state]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"u1\ti2\n")
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 60)[0]
        assert process.stdout.readline().startswith(b"u1\ti2\t")


def small_ratings(users, items, each):
    draw = random.Random(4)
    ratings = {
        f"u{user}": {f"i{item}": draw.randint(0, 10) for item in draw.sample(range(items), each)}
        for user in range(users)
    }
    return {**ratings, "loner": {"rare": 7}}


def rows_of(ratings):
    return [(user, item, value) for user, given in ratings.items() for item, value in given.items()]


@pytest.mark.parametrize(("alpha", "beta"), [(4, 2), (1.5, 0.5)])
def test_the_paper_model_matches_the_printed_equations(tmp_path, alpha, beta):
    ratings = small_ratings(25, 20, 6)
    at = "--state", tmp_path / "state"
    options = ["--alpha", alpha, "--beta", beta] if alpha != 4 else []
    kith(
        "run", *at, "--model", "paper", *options, write_table(tmp_path / "r.tsv", rows_of(ratings))
    )
    graph = paper_model.weights(ratings, 0, 10, alpha)
    pairs, expected = [("loner", "i1"), ("u0", "rare")], []
    expected += [statistics.mean(r["i1"] for r in ratings.values() if "i1" in r), 7]
    for user in ("u0", "u7", "u19"):
        gen = paper_model.gens(graph, user)
        for item in sorted({row[1] for row in rows_of(ratings)} - {"rare", *ratings[user]}):
            pairs.append((user, item))
            expected.append(paper_model.predict(ratings, graph, gen, user, item, beta))
    assert predicted(tmp_path / "state", pairs) == pytest.approx(expected, abs=1e-3)


def test_the_papers_protocol_matches_a_cold_solve_for_each_rating(tmp_path):
    ratings = small_ratings(9, 7, 4)
    path = write_table(tmp_path / "r.tsv", rows_of(ratings))
    points = kith_json("evaluate", path, "--protocol", "paper")["points"]
    errors = {beta: collections.defaultdict(list) for beta in (0, 2)}
    for user, item, value in rows_of(ratings)[:-1]:
        without = {**ratings, user: {i: r for i, r in ratings[user].items() if i != item}}
        graph = paper_model.weights(without, 0, 10, 4)
        gen = paper_model.gens(graph, user)
        for beta, by_user in errors.items():
            by_user[user].append(paper_model.predict(without, graph, gen, user, item, beta) - value)
    rho = {
        beta: statistics.mean(math.hypot(*own) / len(own) ** 0.5 for own in by_user.values())
        for beta, by_user in errors.items()
    }
    point = next(point for point in points if point["beta"] == 2)
    assert (point["n_min"], point["users"]) == (1, 9)
    assert (point["rho"], point["kappa"]) == pytest.approx((rho[2], 1 - rho[2] / rho[0]), abs=1e-3)


def test_the_paper_model_refuses_too_many_users(tmp_path):
    path = write_table(tmp_path / "r.tsv", [(f"u{user}", "i1", 3) for user in range(25001)])
    done = kith("run", "--state", tmp_path / "state", "--model", "paper", path, expect=1)
    assert "at most 25000 users" in done.stderr


def test_two_instances_publish_the_lists_of_one(deployment, tmp_path):
    events = [*workload.ratings(2500), {"item": "i3", "deleted": True, "time": 1_700_009_000}]
    path = write_events(tmp_path / "ratings.jsonl", events)
    instances = [deployment.start("--scale", "1:5", state=name) for name in ("a", "b")]
    deployment.settle()
    deployment.kith("send", path)
    deployment.settle()
    published = deployment.latest("recommendations")
    for instance in instances:
        instance.stop()

    kith("run", "--state", tmp_path / "alone", path)
    done = kith("recommend", "--state", tmp_path / "alone", stdin="\n".join(published))
    assert set(published) == {user for user, _ in workload.expected_ratings(events[:-1])}
    for user, rank, _, score in table_of(done):
        listed = published[user]["items"][int(rank) - 1]
        assert listed["item"] != "i3" and listed["score"] == pytest.approx(float(score), rel=0.06)


# What the defaults reach, with a margin of about 0.002. The splits are the command's own.
@pytest.mark.parametrize(
    ("name", "rmse", "ndcg", "progressive_rmse"),
    [
        ("ml-latest-small/ratings.csv", 0.842, 0.317, 0.85),
        ("movietweetings/ratings.dat", 1.534, 0.129, 1.587),
    ],
)
def test_accuracy_on_real_data(name, rmse, ndcg, progressive_rmse):
    figures = kith_json("evaluate", real_data(name), "--quick")
    assert figures["rmse"] < rmse and figures["ndcg_at_10"] > ndcg
    figures = kith_json("evaluate", real_data(name), "--progressive", "--quick")
    assert figures["rmse"] < progressive_rmse


@pytest.mark.parametrize(
    ("values", "scale", "cures"),
    [
        ((0, 1), (), ["--scale 0:1", "--like-at 1"]),
        ((1,), (), ["--like-at 1"]),
        ((1, 2, 3), (), ["--scale 1:3", "--like-at 3"]),
        ((1, 5), ("--scale", "1:10"), ["--like-at 5"]),
    ],
)
def test_ratings_without_a_like_get_a_warning_whose_advice_works(tmp_path, values, scale, cures):
    rows = [(f"u{k % 7}", f"i{k % 11}", values[k % len(values)]) for k in range(40)]
    path = write_table(tmp_path / "ratings.tsv", [("user", "item", "rating"), *rows])

    def complaints(state, *options):
        runs = [
            kith("run", "--dry-run", path, *options),
            kith("evaluate", path, *options),
            kith("run", "--state", state, path, *options),
            kith("recommend", "--state", state, "u1"),
        ]
        return [done.stderr for done in runs if "no rating is a like" in done.stderr]

    for number, cure in enumerate(cures):
        state = tmp_path / f"state{number}"
        assert sum(cure in text for text in complaints(state, *scale)) == 4
        assert not complaints(state, *scale, *cure.split())
