"""A WARC as JSON lines of page events and of single-link events, with re-crawls."""

import json
import random
from urllib.parse import urljoin


def fetches(deployment, warc, schemas):
    """The archive's events as kith reads them, oldest first."""
    deployment.kith("send", warc, timeout=None)
    event_type = schemas["events"].CrawlEvent
    events = (event_type.FromString(value) for _, value in deployment.consume("crawl"))
    return sorted(events, key=lambda event: event.time_ms)


def with_recrawls(events, share):
    draw = random.Random(1)
    for number, event in enumerate(events):
        yield event
        while draw.random() < share:
            yield events[draw.randrange(number + 1)]


def absolute(base, href):
    try:
        return urljoin(base, href)
    except ValueError:
        return href


def as_pages(event):
    if event.deleted or event.not_found or event.redirect:
        yield {"url": event.url} | (
            {"redirect": event.redirect} if event.redirect else {"deleted": True}
        )
    elif event.HasField("outlinks"):
        base, links = event.outlinks.base_url, list(event.outlinks.links)
        if base:
            links = [absolute(absolute(event.url, base), href) for href in links]
        yield {"url": event.url, "links": links}


def as_links(event):
    for page in as_pages(event):
        for href in page.get("links", []):
            yield {"source": event.url, "target": absolute(event.url, href)}


def write(path, events, form, recrawls):
    """`form` is "pages" or "links". The fetches are given a second each."""
    convert = {"pages": as_pages, "links": as_links}[form]
    with path.open("w") as out:
        for time, event in enumerate(with_recrawls(events, recrawls), 1_700_000_000):
            out.writelines(json.dumps(line | {"time": time}) + "\n" for line in convert(event))
    return path
