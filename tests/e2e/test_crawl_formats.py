"""Links from crawls against an independent extraction, and topics that other software writes."""

import base64
import gzip
import json
import os
import random
import zlib

import brotli
import zstandard
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

import warc_links
from archives import warc_response
from harness import kith, kith_json, real_data


def comparable(event):
    """Leaves out the two ways in which an HTML5 tree differs from the page's own tags.

    Building the tree repeats an `a` that is left open across a block, and turns CRLF into LF.
    Links are a set, and URL parsing drops both CR and LF.
    """
    links = {link.replace("\r\n", "\n") for link in event.get("links", ())}
    return {**event, "links": links} if "links" in event else event


def expect_agreement(deployment, schemas, path):
    """Returns the events, by URL and time."""
    deployment.kith("send", path)
    ours = {}
    for _, value in deployment.consume("crawl"):
        event = schemas["events"].CrawlEvent.FromString(value)
        fields = {"redirect": event.redirect, "not_found": event.not_found}
        fields = {name: value for name, value in fields.items() if value}
        if event.outlinks.base_url:
            fields["base_url"] = event.outlinks.base_url
        if event.HasField("outlinks"):
            fields["links"] = event.outlinks.links
        ours[event.url, event.time_ms / 1000] = comparable(fields)
    theirs = {(e.pop("url"), e.pop("time")): comparable(e) for e in warc_links.events(path)}
    assert ours == theirs
    return ours


def test_real_crawls_agree_with_warcio_and_html5lib(deployment, schemas, tmp_path):
    names = ["archive-org-2008.warc.gz", "whirlwind.warc.gz"]
    both = tmp_path / "both.warc.gz"
    both.write_bytes(b"".join(real_data(f"crawls/{name}").read_bytes() for name in names))
    events = expect_agreement(deployment, schemas, both)
    assert sum("links" in event for event in events.values()) == 94 + 1


MARKUP = (
    "<a href=N>|<A\nHREF = 'N'>|<area href=\"N\"/>|<a/href=N/>|<a x='>' href=N href=no>|<a href>|"
    "<a href='N?a&amp;b&copy=1&copy &notit;&#x2F;&#128&#0;&colon;&eacute;&AMP&x;'>|<base href=N>|"
    "<a href=\"N|<a =href=N>|<abbr href=N>|</a href=N>|</p x='>'>|<!--|-->|--!>|<!-->|<!--->|<!|<?|"
    "</|<|>|-|'|\"| |x\0|é|<script>|</script>|</SCRIPT |<scripts>|<style>|</style>|<title/>|"
    "<textarea>|</textarea>|<iframe>|</iframe>|<noscript>|<noframes>|</noframes>|<xmp>|</xmp>|<p>|"
    "</title>|<![CDATA[|]]>|<svg><title/><![CDATA[><a href=no>]]><a href=N></a></svg>"
)


def test_tag_soup_agrees_with_html5lib(deployment, schemas, tmp_path):
    rng = random.Random(7)
    records = []
    for page in range(3000):
        parts = rng.choices(MARKUP.split("|"), k=rng.randrange(1, 25))
        body = "<body>" + "".join(part.replace("N", f"p{n}") for n, part in enumerate(parts))
        records.append(warc_response(f"http://a.org/{page}", body.encode()))
    (tmp_path / "soup.warc").write_bytes(b"".join(records))
    events = expect_agreement(deployment, schemas, tmp_path / "soup.warc")
    assert sum(len(event["links"]) for event in events.values()) > 2000


def test_character_sets_and_body_encodings(deployment, tmp_path):
    def chunked(data):
        pieces = [data[:7], data[7:], b""]
        return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)

    def page(link, codec, meta=""):
        return f"{meta}<a href='{link}'>".encode(codec)

    plain = page("x", "ascii")
    pragma = "<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>"
    cases = [
        ("x", gzip.compress(plain), "", "Content-Encoding: gzip"),
        ("x", zlib.compress(plain), "", "Content-Encoding: deflate"),
        ("x", zlib.compress(plain, wbits=-15), "", "Content-Encoding: deflate"),
        ("x", brotli.compress(plain), "", "Content-Encoding: br"),
        ("x", zstandard.compress(plain), "", "Content-Encoding: zstd"),
        ("x", brotli.compress(gzip.compress(plain)), "", "Content-Encoding: gzip, br"),
        (
            "x",
            chunked(gzip.compress(plain)),
            "",
            "Transfer-Encoding: chunked",
            "content-encoding:gzip",
        ),
        ("é€", page("é€", "utf-8"), ""),
        ("é€", page("é€", "cp1252"), ""),
        ("é€", page("é€", "cp1252"), "; charset=ISO-8859-1"),
        ("é€", page("é€", "utf-8-sig"), "; charset=ISO-8859-1"),
        ("é€", page("é€", "utf-16"), ""),
        ("мир", page("мир", "cp1251", "<meta charset=utf-8>"), '; charset="windows-1251"'),
        ("мир", page("мир", "koi8-r", "<meta charset=koi8-r>"), "; charset=nonsense"),
        ("表~", page("表~", "cp932", pragma), ""),
        ("表", page("表", "iso-2022-jp"), "; charset=iso-2022-jp"),
    ]
    (tmp_path / "crawl.warc").write_bytes(
        b"".join(
            warc_response(f"http://a.org/{n}", body, *headers, content_type=f"text/html{charset}")
            for n, (_, body, charset, *headers) in enumerate(cases)
        )
    )
    deployment.kith("send", tmp_path / "crawl.warc")
    links = {event["url"]: event["links"] for event in deployment.tail("crawl")}
    assert links == {f"http://a.org/{n}": [case[0]] for n, case in enumerate(cases)}


def test_sent_rows_without_a_time_take_the_files(deployment, tmp_path):
    path = tmp_path / "links.tsv"
    path.write_text("https://a.org/\thttps://b.org/\n")
    os.utime(path, (2000, 2000))
    deployment.kith("send", path)
    assert [event["time"] for event in deployment.tail("crawl")] == [2000]


def test_a_folder_of_html_needs_no_crawler(tmp_path):
    site = tmp_path / "site"
    (site / "docs").mkdir(parents=True)
    (site / "index.html").write_text("<a href=docs/>Docs</a> <a href='a b.html'>Other</a>")
    (site / "a b.html").write_text("<a href=https://b.org/>Away</a>")
    (site / "docs" / "index.html").write_text("<a href=../index.html>Home</a>")
    kith("run", "--state", tmp_path / "state", "--base-url", "https://a.org", site)
    locality = kith_json("locality", "--state", tmp_path / "state")
    assert locality["pages"] == 3 and locality["links"]["external"] == 1
    both = {name: count for name, count in locality["both_crawled"].items() if count}
    assert both == {"down": 1, "up": 1, "intra_directory": 1}
    assert locality["bidirectional"]["up"] == 1


def test_topics_take_confluents_framing_scrapy_mapped_json_and_tombstones(deployment, schemas):
    events = schemas["events"]
    registry = SchemaRegistryClient.new_client({"url": "mock://"})

    def serialized(topic, message):
        serializer = ProtobufSerializer(type(message), registry)
        return serializer(message, SerializationContext(topic, MessageField.VALUE))

    instance = deployment.start("--scale", "1:5", "--field", "url=page.address")
    deployment.settle()
    # The first message of a schema and the later ones are framed differently.
    page = events.CrawlEvent(url="https://a.org/", outlinks=events.Outlinks(links=["x/"]))
    deployment.produce("crawl", [serialized("crawl", page)])
    request = events.Request(id="framed", user="u", items=["i"])
    deployment.produce("requests", [serialized("requests", request)])
    scraped = {
        "response_url": "https://a.org/x/",
        "status_code": 200,
        "links": [],
        "body": base64.b64encode(b"<a href=../>").decode(),
    }
    mapped = {"page": {"address": "https://b.org/"}, "links": ["https://a.org/"]}
    deployment.produce("crawl", [scraped, json.dumps(mapped, indent=1)])
    deployment.settle()
    locality = kith_json("locality", "--state", instance.state)
    assert [answer["id"] for answer in deployment.tail("predictions")] == ["framed"]
    assert locality["pages"] == 3
    assert [locality["links"][name] for name in ("down", "up", "external")] == [1, 1, 1]

    deployment.produce("crawl", [None], key="https://b.org/")
    deployment.settle()
    locality = kith_json("locality", "--state", instance.state)
    assert (locality["pages"], locality["links"]["external"]) == (2, 0)
    assert deployment.tail("rejected") == []
