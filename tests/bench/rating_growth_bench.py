"""What a rating costs, from a file to settled state, at one size and at ten times that."""

import argparse
from pathlib import Path

import measuring
from measuring import count, figure, print_table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=count, default=2_000_000, help="the smaller size")
    smaller = parser.parse_args().ratings
    rows, costs = [], []
    for ratings in (smaller, 10 * smaller):
        with measuring.scratch_folder() as folder:
            path = measuring.generate_ratings(Path(folder) / "ratings.jsonl", ratings)
            cost = measuring.run_embedded(path, *measuring.RATINGS_SCALE)
        costs.append([seconds / ratings * 1e6 for seconds in (cost.wall_s, cost.cpu_s)])
        growth = (now / first for now, first in zip(costs[-1], costs[0], strict=True))
        figures = ratings, *costs[-1], *growth
        rows.append([*map(figure, figures), f"{cost.peak_mib:.0f}"])
    header = ["ratings", "wall us each", "CPU us each", "wall growth", "CPU growth", "peak MiB"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
