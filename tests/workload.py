"""Seeded events for the broker tests, and what they must come to."""

import random

import locality

counters = locality.counted
expected_counters = locality.count


def crawl(count, seed=1, start=1_700_000_000):
    """Pages, re-crawls, single links and deletions on a web small enough to overlap."""
    draw = random.Random(seed)

    def url(host):
        folder = "".join(f"d{draw.randrange(3)}/" for _ in range(draw.randrange(3)))
        return f"https://h{host}.example/{folder}p{draw.randrange(12)}{draw.choice(['', '', '?q'])}"

    def target(host):
        return url(host if draw.random() < 0.7 else draw.randrange(12))

    events = []
    for time in range(start, start + count):
        host, kind = draw.randrange(12), draw.random()
        if kind < 0.7:
            event = {"url": url(host), "links": [target(host) for _ in range(draw.randrange(12))]}
        elif kind < 0.95:
            event = {"source": url(host), "target": target(host), "deleted": kind > 0.9}
        else:
            event = {"url": url(host), "deleted": True}
        events.append({**event, "time": time})
    return events


def ratings(count, seed=1, start=1_700_000_000):
    """On the scale 1:5, with changes of mind and removals."""
    draw = random.Random(seed)
    events = []
    for time in range(start, start + count):
        user, item = draw.randrange(60), draw.randrange(80)
        liked = (user + item) % 3 == 0
        change = {"rating": draw.choice([4, 5] if liked else [1, 2, 3])}
        if draw.random() < 0.05:
            change = {"deleted": True}
        events.append({"user": f"u{user}", "item": f"i{item}", **change, "time": time})
    return events


def expected_ratings(events):
    newest = {
        (e["user"], e["item"]): e.get("rating") for e in sorted(events, key=lambda e: e["time"])
    }
    return {pair: rating for pair, rating in newest.items() if rating is not None}
