"""A plain recount of crawl events, to hold `kith locality --json` against."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import NamedTuple

from ada_url import URL

TYPES = ["external", "self", "intra_directory", "up", "down", "across"]
GROUPS = ["links", "both_crawled", "bidirectional"]
COUNTED = ["pages", "urls", "directories", "hosts", *GROUPS, *(f"static_{g}" for g in GROUPS)]


class Page(NamedTuple):
    host: str
    path: str

    @property
    def folders(self):
        return tuple(self.path.split("?")[0].split("/")[1:-1])

    @property
    def static(self):
        return "?" not in self.path


def parse(text, base=None):
    """The page that a URL names and its spelling, or None twice."""
    try:
        url = URL(text, base)
    except ValueError:
        return None, None
    if url.protocol not in ("http:", "https:"):
        return None, None
    name = url.hostname.removesuffix(".") or "."
    bare = name.removeprefix("www.") or name
    href = url.href.split("#")[0]
    page = Page(bare + (f":{url.port}" if url.port else ""), href[href.index("/", 8) :])
    return page, (url.protocol, bare != name)


def moment(event):
    """Events without a time are taken to be the newest, as they are when read today."""
    time = event.get("time", float("inf"))
    return datetime.fromisoformat(time).timestamp() if isinstance(time, str) else time


def base_of(event):
    try:
        return URL(event.get("base_url", ""), event["url"]).href
    except ValueError:
        return event["url"]


def replay(events):
    """The crawled pages and the links that are left after the events, played in time order."""
    facts = defaultdict(dict)  # for each page, the spelling that supplied each fact about it
    for event in sorted(events, key=moment):
        url = event.get("url") or event["source"]
        page, spelling = parse(url)
        if page is None:
            continue
        if "source" in event:
            target, _ = parse(event["target"], url)
            if event.get("deleted"):
                facts[page].pop(target, None)
            elif target:
                facts[page] |= {"seen": spelling, target: spelling}
        elif event.get("deleted"):
            facts[page] = {}
        elif event.get("not_found"):
            facts[page] = {fact: by for fact, by in facts[page].items() if by != spelling}
        elif event.get("redirect"):
            if parse(event["redirect"], url)[0] != page:
                facts[page] = {}
        elif "links" in event:
            base = base_of(event)
            targets = {parse(href, base)[0] for href in set(event["links"])} - {None}
            facts[page] = dict.fromkeys(["seen", "list", *targets], spelling)
        else:
            facts[page]["seen"] = spelling
    links = {(page, fact) for page in facts for fact in facts[page] if isinstance(fact, Page)}
    return {page for page in facts if facts[page]}, links


def classify(source, target):
    """A link's type and tree distance."""
    if source.host != target.host:
        return "external", 0
    if source == target:
        return "self", 0
    here, there = source.folders, target.folders
    while here and there and here[0] == there[0]:
        here, there = here[1:], there[1:]
    kind = "across" if here and there else "up" if here else "down" if there else "intra_directory"
    return kind, len(here) + len(there)


def known_urls(crawled, links):
    return crawled | {target for _, target in links}


def count(events, host=None):
    """The keys in COUNTED, for all hosts or for one."""
    crawled, links = replay(events)
    urls = {url for url in known_urls(crawled, links) if host in (None, url.host)}
    result = {key: dict.fromkeys(TYPES, 0) for key in COUNTED}
    result["pages"] = len(crawled & urls)
    result["urls"] = len(urls)
    result["hosts"] = len({url.host for url in urls})
    result["directories"] = len(
        {(url.host, url.folders[:n]) for url in urls for n in range(len(url.folders) + 1)}
    )
    for source, target in links:
        if source not in urls:
            continue
        kind, _ = classify(source, target)
        holds = [True, target in crawled, kind != "self" and (target, source) in links]
        for group, counts in zip(GROUPS, holds, strict=True):
            result[group][kind] += counts
            result[f"static_{group}"][kind] += counts and source.static and target.static
    return result


def counted(locality):
    """The part of kith's answer that count() gives too."""
    return {key: locality[key] for key in COUNTED}


def random_targets(events, static=False):
    """Expected links by type and distance, by trying every URL of the host for every link."""
    crawled, links = replay(events)
    urls = [url for url in known_urls(crawled, links) if url.static or not static]
    expected = Counter()
    for source, target in links:
        if source.host == target.host and source != target and {source, target} <= set(urls):
            others = [url for url in urls if url.host == source.host and url != source]
            for other in others:
                expected[classify(source, other)] += 1 / len(others)
    return expected
