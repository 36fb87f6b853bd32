"""`kith gen`, as a user runs it."""

import gzip
import math
import random

import pytest

from harness import kith

TRIANGLE = "root\tA\nroot\tB\nA\tB\t10000\n"
KITE = [("a", "b", 2), ("b", "c d", 0.5), ("c d", "a", 1), ("c d", "é", 3)]


def edge_list(edges, separator="\t"):
    return "".join(separator.join(map(str, edge)) + "\n" for edge in edges)


def gen(text, *options, expect=0):
    return kith("gen", "-", *options, stdin=text, expect=expect)


def rows(done):
    return [line.split("\t") for line in done.stdout.splitlines()]


def values(done):
    return {node: float(value) for node, value in rows(done)}


def iterate(edges, root, sweeps=3000):
    """Eq. 2, as the paper solves it."""
    arcs = {}
    for a, b, weight in edges:
        arcs.setdefault(a, []).append((b, weight))
        arcs.setdefault(b, []).append((a, weight))
    gens = {node: float(node != root) for node in arcs}
    for _ in range(sweeps):
        for node in arcs.keys() - {root}:
            pull = sum(w / (gens[other] + 1 / w) for other, w in arcs[node])
            gens[node] = sum(w for _, w in arcs[node]) / pull
    return gens


def test_one_root_lists_what_it_reaches_closest_first():
    done = gen(edge_list(KITE) + "far\taway\n", "--root", "a")
    assert values(done) == pytest.approx(iterate(KITE, "a"), rel=1e-4)
    assert list(values(done).values()) == sorted(values(done).values())
    assert "proven to be within" in done.stderr


@pytest.mark.parametrize("scale", [1e-50, 1e-7, 1e-3, 1, 3e3, 1e12])
@pytest.mark.parametrize("tolerance", [1e-4, 1e-7, 1e-12])
def test_printed_values_are_within_the_tolerance(scale, tolerance):
    edges = [(a, b, scale) for a in range(8) for b in range(a)]
    found = values(gen(edge_list(edges), "--root", 0, "--tolerance", tolerance))
    assert found["5"] == pytest.approx(math.sqrt(7) / scale, rel=tolerance, abs=0)


def test_a_tolerance_out_of_reach_is_a_failure():
    chain = edge_list((i, i + 1) for i in range(300))
    done = gen(chain, "--root", 0, "--tolerance", 1e-15, expect=1)
    assert "the tolerance was not met" in done.stderr


@pytest.mark.threads
def test_all_pairs_and_both_directions():
    truth = {root: iterate(KITE, root) for root in ["a", "b", "c d", "é"]}
    lines = rows(gen(edge_list(KITE), "--all", "--both"))
    assert len(lines) == 16
    for root, node, forth, back in lines:
        assert float(forth) == pytest.approx(truth[root][node], rel=1e-4)
        assert float(back) == pytest.approx(truth[node][root], rel=1e-4)
    [[node, forth, back]] = rows(gen(TRIANGLE, "--root", "root", "--node", "A", "--both"))
    assert (node, float(forth), float(back)) == (
        "A",
        pytest.approx(1.618006, rel=1e-4),
        pytest.approx(1.00005, rel=1e-4),
    )


def test_the_closest_of_several_roots():
    chain = edge_list((i, i + 1) for i in range(500))
    expected = [["500", "499"], ["500", "498"], ["0", "1"], ["0", "2"]]
    options = ["--root", 500, "--root", 0, "--closest", 2]
    assert [row[:2] for row in rows(gen(chain, *options))] == expected
    estimated = gen(chain, *options, "--estimate")
    assert [row[:2] for row in rows(estimated)] == expected
    assert "estimates" in estimated.stderr


def test_updates_give_the_changed_graphs_values(tmp_path):
    draw = random.Random(1)
    edges = {(i, draw.randrange(i)): 1.0 for i in range(1, 25)}
    before = edge_list(edges)
    updates = [(i, draw.randrange(i), draw.uniform(0.5, 3)) for i in range(2, 30)]
    updates += [(40, 3, 1), (41, 40, 1), (40, 3, 0)]
    edges |= {(a, b): weight for a, b, weight in updates[:-3]}
    (tmp_path / "updates").write_text(edge_list(updates))
    options = ["--root", 0, "--updates", tmp_path / "updates"]
    done = gen(before, *options)
    truth = iterate([(str(a), str(b), weight) for (a, b), weight in edges.items()], "0")
    assert values(done) == pytest.approx(truth, rel=1e-4)
    assert "31 changes" in done.stderr
    work = rows(gen(before, *options, "--work"))
    assert [row[:2] for row in work] == [[str(a), str(b)] for a, b, _ in updates]
    assert all(int(row[3]) > 0 for row in work)


def test_repeats_that_add_up_beyond_the_range_are_refused():
    refusal = kith("gen", "-", "--root", "a", stdin="a\tb\t9e59\nb\ta\t9e59\n", expect=1)
    assert 'between "a" and "b" add up to over 1e60' in refusal.stderr


def test_repeats_add_up_and_self_loops_are_ignored():
    done = gen("a\tb\t1\nb\ta\t3\nb\tb\t9\nb\tc\t0\n", "--root", "a")
    assert values(done) == pytest.approx({"a": 0, "b": 0.25}, rel=1e-4)
    assert "added up: 1" in done.stderr and "ignored: 1" in done.stderr


GML = """Creator "a test" # a comment
graph [ directed 0
  edge [ source 1 target 2 value 2 ]
  node [ id 1 label "a" graphics [ x 1 fill "[" ] ] node [ id 2 label "b" ]
  node [ id 3 label "c d" ] node [ id 4 label "&#233;" ]
  edge [ source 2 target 3 weight 0.5 value 7 ] edge [ source 3 target 1 ]
  edge [ source 3 target 4 weight 3.0 ]
]
"""


@pytest.mark.parametrize(
    "text",
    [
        GML,
        "\ufeff# a comment\r\n\r\n" + edge_list(KITE).replace("\n", "\t\r\n"),
        "Co-authors,,\n,,\nSource,Target,Weight\n" + edge_list(KITE, ", "),
        "weight;type;to;from\n" + "".join(f"{w};x;{b};{a}\n" for a, b, w in KITE).replace(".", ","),
        '% KONECT\na  b 2\nb "c d" .5\n"c d" a\n"c d" é 3e0',
    ],
    ids=["gml", "windows", "csv", "spreadsheet", "spaces"],
)
def test_other_layouts_give_the_same(text):
    assert values(gen(text, "--root", "a")) == pytest.approx(iterate(KITE, "a"), rel=1e-4)


def test_compressed_files_and_gml_without_labels(tmp_path):
    path = tmp_path / "graph.gml.gz"
    path.write_bytes(gzip.compress(GML.replace('label "b"', "").encode()))
    assert values(kith("gen", path, "--root", 1))["4"] == pytest.approx(
        iterate(KITE, "a")["é"], rel=1e-4
    )


def test_names_are_only_text():
    assert values(gen("source\ttarget\t4\n", "--root", "source"))["target"] == 0.25
    names = ["#tag", "1,5", '"Q" Smith', "007", "7", "%d"]
    done = gen(edge_list((name, "hub") for name in [*names, "\x1b[2J"]), "--root", "hub")
    assert values(done).keys() == {*names, "hub", "\\x1b[2J"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\nb\tc\t-1\n", 'line 2: the weight "-1" is negative'),
        ("a\tb\tnan\n", "is not a finite number"),
        ("a\tb\tinf\n", "is not a finite number"),
        ("a\tb\t1e999\n", "is not a finite number"),
        ("a\tb\t1e-999\n", "outside the range"),
        ("a\tb\t1,234\n", "is ambiguous"),
        ("a;b;1.200\nb;c;2,5\n", "line 2: weights have both commas and points"),
        ("a\tb\nc\n", "line 2: expected two names"),
        ("a b\nc d e f\n", "line 2: expected two names"),
        ("aa\tb\n", 'no node is named "a"; did you mean "aa"?'),
        ("", "there are no edges"),
        (GML.replace("target 4", "target 9"), "line 7: no node has the id 9"),
        (GML.replace("0.5", "-0.5"), "is negative"),
        (GML.replace("id 4", "id 3"), "a second node has the id 3"),
        (GML[:-3], "ends in the middle"),
    ],
)
def test_bad_input_names_its_fault(text, message):
    done = gen(text, "--root", "a", expect=1)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("options", [[], ["--all", "--root", "A"], ["--root", "A", "--estimate"]])
def test_misuse(options):
    assert "--help" in gen(TRIANGLE, *options, expect=2).stderr


def test_edges_and_updates_cannot_share_standard_input():
    done = kith("gen", "-", "--root", "a", "--updates", "-", stdin="a\tb\n", expect=2)
    assert "cannot both be standard input" in done.stderr
