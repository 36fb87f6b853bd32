"""kith's recommender beside Surprise, River, LensKit and EASE: accuracy and speed on one split.

A file has the columns user, item, rating and perhaps a time in seconds, divided by tabs, commas or
"::". Without files, generated ratings are used.
"""

import argparse
import collections
import json
import math
import random
import re
import time
from pathlib import Path

import measuring
from harness import KITH, kith_json
from measuring import print_table, say, timed

LISTS = 1000


def read_rows(path):
    if path.suffix == ".jsonl":
        events = map(json.loads, path.open())
        return [(e["user"], e["item"], e["rating"], place) for place, e in enumerate(events)]
    rows = (re.split(r"\t|,|::", line.strip()) for line in path.open())
    return [(r[0], r[1], float(r[2]), *map(int, r[3:4])) for r in rows if r[2] != "rating"]


def write_rows(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


class Data:
    """A random 80/20 split, in memory and as files."""

    def __init__(self, path, folder):
        self.folder = folder
        self.rows = read_rows(path)
        shuffled = random.Random(1).sample(self.rows, len(self.rows))
        cut = len(shuffled) * 4 // 5
        self.train, self.test = shuffled[:cut], shuffled[cut:]
        self.train_path = write_rows(folder / "train.tsv", self.train)
        self.test_path = write_rows(folder / "test.tsv", self.test)
        self.scale = min(row[2] for row in self.rows), max(row[2] for row in self.rows)
        self.like_at = self.scale[0] + 0.75 * (self.scale[1] - self.scale[0])
        self.state = folder / "state"
        self.run = timed(KITH, "run", "--state", self.state, self.train_path)


def rmse(errors):
    return math.sqrt(sum(error * error for error in errors) / len(errors))


class Stopwatch:
    def __enter__(self):
        self.wall_s, self.cpu_s = -time.monotonic(), -time.process_time()
        return self

    def __exit__(self, *_):
        self.wall_s += time.monotonic()
        self.cpu_s += time.process_time()


def result(name, figure, cost, ours, per=1):
    times = (f"{seconds / per:.3g}" for seconds in (cost.wall_s, cost.cpu_s))
    return [name, figure, *times, f"{cost.wall_s / ours.wall_s:.1f}"]


def print_results(figure, unit, rows):
    print_table(["", figure, f"wall {unit}", f"CPU {unit}", "times kith's wall"], rows)


def batch(data, peers=("SVD",)):
    """From the training file to predictions of the test file."""
    import surprise

    answers = data.folder / "answers.tsv"
    asked = timed(KITH, "predict", "--state", data.state, stdin=data.test_path, stdout=answers)
    ours = measuring.Cost(data.run.wall_s + asked.wall_s, data.run.cpu_s + asked.cpu_s, 0)
    guesses = [float(line.split("\t")[2]) for line in answers.open()]
    errors = [guess - row[2] for guess, row in zip(guesses, data.test, strict=True)]
    rows = [result("kith run, predict", f"{rmse(errors):.4f}", ours, ours)]
    algorithms = {
        "SVD": surprise.SVD(random_state=1),
        "KNNBaseline": surprise.KNNBaseline(verbose=False),
        "KNNBaseline, items": surprise.KNNBaseline(
            sim_options={"name": "pearson_baseline", "user_based": False}, verbose=False
        ),
    }
    reader = surprise.Reader(line_format="user item rating", sep="\t", rating_scale=data.scale)
    for name in peers:
        with Stopwatch() as cost:
            train = surprise.Dataset.load_from_file(data.train_path, reader).build_full_trainset()
            fitted = algorithms.pop(name).fit(train)
            lines = (line.split("\t") for line in data.test_path.open())
            errors = [fitted.predict(row[0], row[1]).est - float(row[2]) for row in lines]
        rows.append(result(f"Surprise {name}", f"{rmse(errors):.4f}", cost, ours))
    print_results("RMSE", "s", rows)


def neighbours(data):
    """The same with Surprise's neighbour models too, which take gigabytes on sparse data."""
    batch(data, ("SVD", "KNNBaseline", "KNNBaseline, items"))


def stream(data):
    """Predict, then learn, in order of time. kith's time includes reading the file."""
    from river import optim, reco

    rows = sorted(data.rows, key=lambda row: row[3:])
    path, figures = write_rows(data.folder / "stream.tsv", rows), data.folder / "figures.json"
    ours = timed(KITH, "evaluate", path, "--progressive", "--quick", "--json", stdout=figures)
    # The settings of River's own tutorial on MovieLens 100K.
    model = reco.BiasedMF(
        n_factors=10,
        bias_optimizer=optim.SGD(0.025),
        latent_optimizer=optim.SGD(0.05),
        weight_initializer=optim.initializers.Zeros(),
        latent_initializer=optim.initializers.Normal(mu=0, sigma=0.1, seed=73),
        l2_bias=0,
        l2_latent=0,
    )
    errors, (low, high) = [], data.scale
    with Stopwatch() as cost:
        for user, item, rating, *_ in rows:
            errors.append(min(high, max(low, model.predict_one(user, item))) - rating)
            model.learn_one(user, item, rating)
    our_rmse, per = json.loads(figures.read_text())["rmse"], len(rows) / 1e6
    results = [
        result("kith evaluate --progressive", f"{our_rmse:.4f}", ours, ours, per),
        result("River BiasedMF", f"{rmse(errors):.4f}", cost, ours, per),
    ]
    print_results("RMSE", "us a rating", results)


def top(data):
    """One top 10 after another. kith has one thread, and its time includes loading the state."""
    import pandas
    from lenskit import recommend, topn_pipeline
    from lenskit.data import from_interactions_df
    from lenskit.knn import UserKNNScorer

    users = sorted({row[0] for row in data.train})
    asked = write_rows(data.folder / "users.txt", [(user,) for user in users])
    ours = timed(KITH, "recommend", "--state", data.state, "--threads", 1, stdin=asked)
    ours = measuring.Cost(ours.wall_s / len(users), ours.cpu_s / len(users), 0)

    frame = pandas.DataFrame([row[:3] for row in data.train], columns=["user", "item", "rating"])
    pipeline = topn_pipeline(UserKNNScorer(max_nbrs=30))
    pipeline.train(from_interactions_df(frame))
    sample = random.Random(1).sample(users, min(LISTS, len(users)))
    recommend(pipeline, sample[0], 10)
    with Stopwatch() as cost:
        for user in sample:
            recommend(pipeline, user, 10)
    theirs = measuring.Cost(cost.wall_s / len(sample), cost.cpu_s / len(sample), 0)
    results = [
        result("kith recommend", str(len(users)), ours, ours, 1e-3),
        result("LensKit user k-NN", str(len(sample)), theirs, ours, 1e-3),
    ]
    print_results("lists", "ms a list", results)


def ease(data):
    """EASE (Steck, 2019) is given its best penalty on the test split itself, and kith no tuning."""
    import numpy

    users, items = (collections.defaultdict(lambda: len(users)), {})
    for row in data.train:
        items.setdefault(row[1], len(items))
    likes = collections.defaultdict(set)
    for user, item, rating, *_ in data.test:
        if rating >= data.like_at:
            likes[users[user]].add(items.get(item, item))
    at = [users[row[0]] for row in data.train], [items[row[1]] for row in data.train]
    rated, liked = numpy.zeros((2, len(users), len(items)), numpy.float32)
    rated[at], liked[at] = 1, [row[2] >= data.like_at for row in data.train]
    gains = 1 / numpy.log2(numpy.arange(2, 12))

    def ndcg(matrix, gram, penalty):
        inverse = numpy.linalg.inv(gram + penalty * numpy.eye(len(items), dtype=numpy.float32))
        scores = numpy.where(rated, -numpy.inf, -(matrix @ inverse) / numpy.diag(inverse) + matrix)
        best = numpy.argsort(-scores, axis=1)[:, :10]
        return numpy.mean(
            [
                gains @ [item in own for item in best[user]] / gains[: len(own)].sum()
                for user, own in likes.items()
            ]
        )

    figures = kith_json("evaluate", data.train_path, "--test", data.test_path, "--quick")
    rows = [["kith", "", f"{figures['ndcg_at_10']:.4f}"]]
    for name, matrix in (("EASE on all ratings", rated), ("EASE on likes", liked)):
        gram = matrix.T @ matrix
        best, penalty = max((ndcg(matrix, gram, p), p) for p in (125, 250, 500, 1000, 2000))
        rows.append([name, str(penalty), f"{best:.4f}"])
    print_table(["", "penalty", "nDCG@10"], rows)


def main():
    parts = {part.__name__: part for part in (batch, neighbours, stream, top, ease)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--parts", default="batch,stream,top,ease", help=", ".join(parts))
    arguments = parser.parse_args()
    for path in arguments.files or [None]:
        with measuring.scratch_folder() as name:
            folder = Path(name)
            data = Data(path or measuring.generate_ratings(folder / "r.jsonl", 500_000), folder)
            for part in arguments.parts.split(","):
                say(f"{path or 'generated'}: {parts[part].__doc__}")
                parts[part](data)


if __name__ == "__main__":
    main()
