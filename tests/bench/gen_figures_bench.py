"""Redraws Figures 2 and 3 of Morrison and Mahadevan (EPL 93, 40002) from `kith gen`, and prints
the paper's numbers beside ours.

Figure 3 needs the Erdős Number Project's list of co-authors, which may not be redistributed.
"""

import argparse
import math
import re
from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import numpy

from harness import ROOT, kith

ERDOS = "ERDOS, PAUL"
BLUE, RED, GREY = "#2166ac", "#b2182b", "#555555"


def edge_list(edges):
    return "".join("\t".join(map(str, edge)) + "\n" for edge in edges)


def solve(edges, root, *options, tolerance=1e-8):
    """Each node's columns of `kith gen`."""
    arguments = ["gen", "-", "--root", root, "--tolerance", tolerance, *options]
    lines = kith(*arguments, stdin=edge_list(edges)).stdout.splitlines()
    return {name: [*map(float, rest)] for name, *rest in (line.split("\t") for line in lines)}


def gen(edges, root, node):
    return solve(edges, root, "--node", node)[str(node)][0]


def compare(what, printed, found):
    print(f"  {what:<52}{printed:>14}{found:>14}")


def heading(title):
    print(f"\n{title:<54}{'paper':>14}{'kith':>14}")


def small_graphs():
    heading("Small graphs")
    triangle = [(0, "A"), (0, "B"), ("A", "B", 1e4)]
    compare("triangle with w = 1e4: E_0A", "1.62", f"{gen(triangle, 0, 'A'):.6f}")
    compare("E_AB", "1e-4", f"{gen(triangle, 'A', 'B'):.4e}")
    compare("E_A0 (the paper's is the value at w = 1)", "1.41", f"{gen(triangle, 'A', 0):.5f}")
    complete = [(a, b, 2) for a in range(26) for b in range(a)]
    compare("complete graph, N = 25 and w = 2", "2.5", f"{gen(complete, 0, 1):.6f}")


def chain(length, closed):
    edges = [(i, i + 1) for i in range(length)] + [(length, 0)] * closed
    gens = solve(edges, 0)
    return [gens[str(i)][0] for i in range(1, length + 1)]


def tree(links, levels):
    """E at each level of a branch. Every inner node has `links` edges."""
    edges, level, firsts = [(0, 1)], [1], [1]
    for _ in range(levels - 1):
        firsts.append(len(edges) + 1)
        edges += [(stem, firsts[-1] + i) for i, stem in enumerate(level * (links - 1))]
        level = list(range(firsts[-1], len(edges) + 1))
    gens = solve(edges, 0, *(word for node in firsts for word in ("--node", node)))
    return [gens[str(node)][0] for node in firsts]


def draw_chains(axes):
    heading("Figure 2: chains")
    steps = numpy.arange(1, 61)
    axes.plot(steps, steps * (steps + 4) / 3, color=RED, label="i(i + 4)/3")
    for length, marker in [(40, "o"), (80, "s")]:
        for closed in (False, True):
            axes.plot(
                range(1, length + 1),
                chain(length, closed),
                marker,
                color=BLUE if length == 40 else GREY,
                markerfacecolor="none" if closed else None,
                markersize=3.5,
                label=f"{'closed' if closed else 'open'}, {length} nodes",
            )
    axes.set(xlabel="i", ylabel="$E_{0i}$", title="Chains")
    axes.legend(frameon=False)
    gens = chain(40, False)
    for i in (1, 4, 10, 20, 40):
        what = f"open chain of 40, i = {i}, against i(i + 4)/3"
        compare(what, f"{i * (i + 4) / 3:.3f}", f"{gens[i - 1]:.3f}")
    print("  The law holds near the root, and fails towards the far end, as the paper says.")


def draw_trees(axes):
    heading("Trees: E_0i - E_0,i-1, against (m - 1)^i")
    for links, levels, colour in [(3, 14, GREY), (5, 9, BLUE), (10, 6, RED)]:
        gens = numpy.array(tree(links, levels))
        depth = numpy.arange(1, levels + 1)
        axes.semilogy(depth, gens, "o", color=colour, markersize=4, label=f"m = {links}")
        axes.semilogy(depth, numpy.cumsum((links - 1.0) ** depth), color=colour, linewidth=0.8)
        steps = numpy.diff(gens, prepend=0)
        for i in (1, 2, 3, levels - 1):
            what = f"m = {links}, {levels} levels, i = {i}"
            compare(what, f"{(links - 1) ** i}", f"{steps[i - 1]:.2f}")
    print("  The printed law holds for the first few levels; then E levels off.")
    axes.set(xlabel="i", ylabel="$E_{0i}$", title="Trees; lines add $(m - 1)^i$ at each level")
    axes.set_ylim(top=1e5)
    axes.legend(frameon=False)


def read_coauthors(path):
    """Each of Erdős's co-authors is at the margin, with their own co-authors indented below."""
    pairs, author = [], None
    for line in path.read_text(errors="replace").splitlines():
        if found := re.match(r"(\S.*?)\*?\s+\d{4}", line):
            author = found[1]
            pairs.append((ERDOS, author))
        elif author and line[:1].isspace() and line.strip():
            pairs.append((author, line.strip().rstrip("*")))
    return pairs


def fit_power_law(degrees, gens):
    """Least squares on the values themselves, as the paper's nonlinear fit. Returns a and b."""
    exponents = numpy.arange(-1, 1, 0.0005)
    powers = degrees[None, :] ** exponents[:, None]
    factors = powers @ gens / (powers**2).sum(axis=1)
    best = ((factors[:, None] * powers - gens) ** 2).sum(axis=1).argmin()
    return factors[best], exponents[best]


def measure_coauthors(edges, title):
    strengths = Counter(name for edge in edges for name in edge)
    direct = [b for a, b in edges if a == ERDOS]
    nodes = (word for name in direct for word in ("--node", name))
    gens = solve(edges, ERDOS, "--both", *nodes, tolerance=1e-4)
    degrees = numpy.array([float(strengths[name]) for name in direct])
    felt = numpy.array([gens[name] for name in direct]).T
    fits = [fit_power_law(degrees, values) for values in felt]
    crossover = math.pow(fits[1][0] / fits[0][0], 1 / (fits[0][1] - fits[1][1]))
    heading(title)
    compare("authors", "9778", len(strengths))
    compare("edges", "17724", len(edges))
    compare("exponent of E_0i in the degree", "0.34", f"{fits[0][1]:.3f}")
    compare("exponent of E_i0", "-0.45", f"{fits[1][1]:.3f}")
    compare("degree at which the two fits cross", "465", f"{crossover:.0f}")
    return degrees, felt, fits, crossover


def draw_coauthors(axes, edges, pairs):
    degrees, felt, fits, crossover = measure_coauthors(edges, "Figure 3: Erdős's co-authors")
    measure_coauthors(pairs, "The same, with edges counted as often as listed")
    print("  The printed exponent of E_i0 and the crossover follow from neither count.")
    span = numpy.array([1, 1.5 * max(crossover, degrees.max())])
    styles = [("o", BLUE, "$E_{0i}$, felt towards Erdős"), ("s", RED, "$E_{i0}$, felt by Erdős")]
    for values, (factor, exponent), (marker, colour, label) in zip(felt, fits, styles, strict=True):
        label = f"{label}: exponent {exponent:.3f}"
        axes.loglog(degrees, values, marker, color=colour, markersize=3, alpha=0.5, label=label)
        axes.loglog(span, factor * span**exponent, color=colour, linewidth=1)
    axes.axvline(crossover, color=GREY, linestyle=":", label=f"crossover at {crossover:.0f}")
    axes.set(xlabel="degree $W_i$", ylabel="GEN", title="The co-authors of Paul Erdős")
    axes.legend(frameon=False, loc="lower center")


def save(figure, path):
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
    print(f"\nWrote {path}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coauthors", nargs="?", type=Path, help="the project's file Erdos1")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "figures")
    parser.add_argument("--format", choices=["svg", "png"], default="svg")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kith"})

    small_graphs()
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
    draw_chains(left)
    draw_trees(right)
    save(figure, arguments.out / f"gen-chains-trees.{arguments.format}")
    if not arguments.coauthors:
        print("Figure 3 was skipped: give the path of the Erdős Number Project's file Erdos1.")
        return
    figure, axes = plt.subplots(figsize=(6.5, 4.5), layout="constrained")
    pairs = read_coauthors(arguments.coauthors)
    edges = list({frozenset(pair): pair for pair in pairs}.values())
    (arguments.out / "coauthors.tsv").write_text(edge_list(edges))
    draw_coauthors(axes, edges, pairs)
    save(figure, arguments.out / f"gen-coauthors.{arguments.format}")


if __name__ == "__main__":
    main()
