"""Crawl events from a WARC file by warcio and html5lib, which share nothing with kith's reader."""

import json
import sys
from datetime import datetime
from email.message import Message

import html5lib
from warcio.archiveiterator import ArchiveIterator

HTML_TYPES = {"text/html", "application/xhtml+xml"}
REDIRECTS = {301, 302, 303, 307, 308}


def hyperlinks(body, charset=None):
    """The hrefs of a page's `a` and `area` elements, and that of its first `base`."""
    is_utf8 = body.decode("utf-8", "ignore").encode() == body
    tree = html5lib.parse(
        body,
        namespaceHTMLElements=False,
        transport_encoding=charset,
        likely_encoding="utf-8" if is_utf8 else None,
        useChardet=False,
    )
    links, bases = [], []
    for element in tree.iter():
        name = str(element.tag).rpartition("}")[2]
        if name in ("a", "area", "base") and "href" in element.attrib:
            (bases if name == "base" else links).append(element.attrib["href"])
    return links, bases[0] if bases else ""


def response_event(record):
    status = int(record.http_headers.get_statuscode())
    location = record.http_headers.get_header("Location")
    content_type = Message()
    content_type["Content-Type"] = record.http_headers.get_header("Content-Type", "")
    if status in (404, 410):
        return {"not_found": True}
    if status in REDIRECTS and location:
        return {"redirect": location}
    if status // 100 != 2 or content_type.get_content_type() not in HTML_TYPES:
        return None
    links, base = hyperlinks(record.content_stream().read(), content_type.get_content_charset())
    return {"links": links, "base_url": base} if base else {"links": links}


def events(path):
    """Yields kith's JSON events as dicts. Links and redirects stay as the page wrote them."""
    with open(path, "rb") as file:
        for record in ArchiveIterator(file):
            if record.rec_type != "response" or not record.http_headers:
                continue
            event = response_event(record)
            if event is not None:
                time = datetime.fromisoformat(record.rec_headers.get_header("WARC-Date"))
                url = record.rec_headers.get_header("WARC-Target-URI")
                yield {"url": url, **event, "time": time.timestamp()}


if __name__ == "__main__":
    for event in events(sys.argv[1]):
        print(json.dumps(event))
