"""Eq. 6, 2 and 5 of Morrison and Mahadevan (2011) as they are printed, for small data."""

import math


def weights(ratings, low, high, alpha):
    """`ratings` maps each user to a dict of their ratings by item."""
    graph = {user: {} for user in ratings}
    for a, mine in ratings.items():
        for b, theirs in ratings.items():
            gaps = [abs(mine[item] - theirs[item]) for item in mine if item in theirs]
            if a != b and gaps:
                graph[a][b] = sum((5 - 4 * gap / (high - low)) ** alpha for gap in gaps)
    return graph


def gens(graph, root):
    """Of the users that the root can reach. Sweeps until nothing moves in the 11th digit."""
    reached = [root]
    for user in reached:
        reached += [other for other in graph[user] if other not in reached]
    gen = {user: 0.0 for user in reached}
    moved = True
    while moved:
        moved = False
        for user in reached[1:]:
            edges = graph[user]
            new = sum(edges.values()) / sum(w / (gen[other] + 1 / w) for other, w in edges.items())
            moved |= abs(new - gen[user]) > 1e-11 * new
            gen[user] = new
    return gen


def predict(ratings, graph, gen, user, item, beta):
    """None if the user can reach nobody who rated the item."""
    raters = [other for other in gen if other != user and item in ratings[other]]
    if not raters:
        return None
    edges = [w for row in graph.values() for w in row.values()]
    exponent = beta * sum(edges) / len(edges)
    closest = min(gen[other] for other in raters)
    share = {other: math.exp(exponent * (closest - gen[other])) for other in raters}
    return sum(share[other] * ratings[other][item] for other in raters) / sum(share.values())
