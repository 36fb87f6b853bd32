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
        costs.append(cost.cpu_s / ratings * 1e6)
        figures = ratings, cost.wall_s, costs[-1], costs[-1] / costs[0]
        rows.append([*map(figure, figures), f"{cost.peak_mib:.0f}"])
    print_table(["ratings", "wall s", "CPU us a rating", "growth", "peak MiB"], rows)


if __name__ == "__main__":
    main()
