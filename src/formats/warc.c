#include "formats/warc.h"

#include <inttypes.h>

#include "base/ascii.h"
#include "formats/http.h"
#include "formats/wat.h"
#include "html/links.h"

enum {
    HEAD_BYTES_MAX = 256 << 10,
    BLOCK_BYTES_MAX = RECORD_BYTES_MAX + HEAD_BYTES_MAX,
    REMEMBERED_BYTES_MAX = 64 << 20,
    /* Each body is bounded alone. This is for an archive of little else than huge ones. */
    FREE_BODY_BYTES = 32 * RECORD_BYTES_MAX,
};

struct warc_record {
    uint64_t number, size;
    struct bytes head, block; /* the block is cut at BLOCK_BYTES_MAX */
    struct bytes type, url, date, content_type, digest;
};

struct warc {
    struct reading *reading;
    struct stream *stream;
    struct warc_record record;
    struct buffer head, body;
    uint64_t body_bytes;
    /* The links of recent pages by their digest, for revisits, which have no body. */
    struct map packed_by_digest;
    struct arena packed;
    size_t packed_bytes;
};

bool warc_detect(struct bytes start) {
    start = ascii_trim_start(start);
    return ascii_starts_with(start, "WARC/") && start.size > 5 && ascii_is_digit(start.data[5]);
}

static void reject(struct warc *warc, const char *reason) {
    reading_reject(warc->reading, warc->record.head, warc->record.number, "%s", reason);
}

static void remember_links(struct warc *warc, const Kith__Outlinks *outlinks) {
    if (!warc->record.digest.size) return;
    if (warc->packed_bytes > REMEMBERED_BYTES_MAX) {
        map_clear(&warc->packed_by_digest);
        arena_reset(&warc->packed);
        warc->packed_bytes = 0;
    }
    struct bytes *packed = arena_alloc(&warc->packed, sizeof *packed);
    *packed = message_pack_in(&warc->packed, &outlinks->base);
    warc->packed_bytes += packed->size + sizeof *packed + 4 * sizeof(struct map_slot);
    map_put(&warc->packed_by_digest, hash_bytes(warc->record.digest, 0))->pointer = packed;
}

static Kith__Outlinks *recall_links(struct warc *warc) {
    union map_value *found = map_find(&warc->packed_by_digest, hash_bytes(warc->record.digest, 0));
    if (!found) return NULL;
    const struct bytes *packed = found->pointer;
    warc->body_bytes += packed->size;
    return message_unpack(&warc->reading->arena, &kith__outlinks__descriptor, *packed);
}

static void give(struct warc *warc, const struct fetch *fetch, enum fetch_kind kind,
                 Kith__Outlinks *outlinks) {
    Kith__CrawlEvent event = fetch_event(&warc->reading->arena, fetch, kind);
    event.outlinks = outlinks;
    if (warc->record.date.size) {
        int64_t time_ms;
        struct error error;
        if (time_parse(warc->record.date, TIME_AUTO, &time_ms, &error) != TIME_READ) {
            reject(warc, error.text);
            return;
        }
        event_default_time(&event.base, time_ms);
    }
    reading_event(warc->reading, &event.base, warc->record.head, warc->record.number);
}

/* Sees to every fetch but one that may be a page. */
static bool is_page(struct warc *warc, const struct fetch *fetch) {
    const char *skipped;
    enum fetch_kind kind = fetch_classify(fetch, &skipped);
    if (kind == FETCH_SKIPPED)
        reading_skip(warc->reading, skipped);
    else if (kind != FETCH_PAGE)
        give(warc, fetch, kind, NULL);
    return kind == FETCH_PAGE;
}

static void read_page(struct warc *warc, const struct http_response *response) {
    struct reading *reading = warc->reading;
    struct bytes type = response->fetch.content_type, body;
    struct error error;
    bool decoded =
        warc->record.size <= BLOCK_BYTES_MAX
            ? http_decode_body(response, &warc->body, &body, &error)
            : FAIL(&error, "the page is larger than the limit of %d bytes", RECORD_BYTES_MAX);
    warc->body_bytes += warc->body.size;
    warc->body.size = 0;
    if (!type.size && !html_is_likely(decoded ? body : response->body)) {
        reading_skip(reading, FETCH_NOT_HTML);
    } else if (!decoded) {
        reject(warc, error.text);
    } else {
        Kith__Outlinks *outlinks = outlinks_of_html(&reading->arena, body, html_charset_of(type));
        remember_links(warc, outlinks);
        give(warc, &response->fetch, FETCH_PAGE, outlinks);
    }
}

static void read_response(struct warc *warc) {
    struct http_response response = {
        .fetch = {.status = 200, .content_type = warc->record.content_type},
        .body = warc->record.block};
    if (ascii_is(warc->record.type, "response") && !http_parse(warc->record.block, &response)) {
        reject(warc, "the response has no HTTP status line");
        return;
    }
    response.fetch.url = warc->record.url;
    if (is_page(warc, &response.fetch)) read_page(warc, &response);
}

/* The content is that of an earlier record. If this file lacks it, the links are unknown, which
 * leaves those from an earlier crawl in place. */
static void read_revisit(struct warc *warc) {
    struct http_response response;
    if (!http_parse(warc->record.block, &response))
        response = (struct http_response){.fetch.status = 200};
    response.fetch.url = warc->record.url;
    if (!is_page(warc, &response.fetch)) return;
    Kith__Outlinks *outlinks = recall_links(warc);
    if (outlinks || response.fetch.content_type.size)
        give(warc, &response.fetch, FETCH_PAGE, outlinks);
    else
        reading_skip(warc->reading, "revisits of unknown content");
}

static void read_wat(struct warc *warc) {
    struct reading *reading = warc->reading;
    struct error error;
    const struct json *record = json_parse(reading->parser, warc->record.block, &error);
    struct fetch fetch;
    if (!record) reject(warc, error.text);
    if (!record || !wat_fetch(record, &fetch, &warc->record.date)) return;
    fetch.url = warc->record.url;
    if (!is_page(warc, &fetch)) return;
    Kith__Outlinks *outlinks = wat_outlinks(&reading->arena, record);
    if (outlinks || fetch.content_type.size)
        give(warc, &fetch, FETCH_PAGE, outlinks);
    else
        reading_skip(reading, FETCH_NOT_HTML);
}

static bool is_wat(const struct warc_record *record) {
    return ascii_is(record->type, "metadata") &&
           ascii_starts_with(record->content_type, "application/json");
}

static void read_record(struct warc *warc) {
    const struct warc_record *record = &warc->record;
    bool fetched = ascii_is_among(record->type, "response resource revisit");
    if (!fetch_url_is_http(record->url)) {
        if (fetched && !record->url.size)
            reject(warc, "the record has no WARC-Target-URI");
        else if (fetched)
            reading_skip(warc->reading, "records of other schemes than http and https");
    } else if (is_wat(record)) {
        read_wat(warc);
    } else if (ascii_is(record->type, "revisit")) {
        read_revisit(warc);
    } else if (fetched) {
        read_response(warc);
    }
}

/* False if it states no length. */
static bool parse_head(struct warc_record *record) {
    struct bytes headers = record->head;
    double size = -1;
    ascii_take_until(&headers, '\n');
    for (struct bytes name, value; header_take(&headers, &name, &value);) {
        if (ascii_is(name, "warc-type")) record->type = value;
        if (ascii_is(name, "warc-target-uri")) record->url = value;
        if (ascii_is(name, "warc-date")) record->date = value;
        if (ascii_is(name, "warc-payload-digest")) record->digest = value;
        if (ascii_is(name, "content-type")) record->content_type = value;
        if (ascii_is(name, "content-length") && !number_parse(value, false, &size)) size = -1;
    }
    /* The grammar of WARC 1.0 puts angle brackets around the URL, and wget followed it. */
    if (ascii_ends_with(record->url, ">") && ascii_take(&record->url, '<')) record->url.size--;
    if (size < 0 || size > 0x1p53) return false;
    record->size = (uint64_t)size;
    return true;
}

/* Moves to the next record's first line. Anything but empty lines before it is damage. */
static bool find_record(struct warc *warc, struct bytes *line, bool damage_known) {
    while (stream_line(warc->stream, line)) {
        if (warc_detect(*line)) return true;
        if (damage_known || !ascii_trim_start(*line).size) continue;
        if (warc->stream->ended && bytes_start_with(bytes_of("WARC/"), *line))
            reading_refuse(warc->reading, "it is cut short after record %" PRIu64,
                           warc->record.number);
        else
            reading_reject(warc->reading, *line, warc->record.number,
                           "no record begins where this one's Content-Length says that it ends");
        damage_known = true;
    }
    return false;
}

/* From the version line on. False if the file ends first. */
static bool take_head(struct warc *warc, struct bytes line) {
    warc->head.size = 0;
    while (line.size) {
        if (warc->head.size < HEAD_BYTES_MAX) {
            buffer_add(&warc->head, line);
            buffer_add_char(&warc->head, '\n');
        }
        if (!stream_line(warc->stream, &line)) return false;
    }
    warc->record.head = buffer_bytes(&warc->head);
    return true;
}

/* False if the file ends first. */
static bool take_block(struct warc *warc) {
    struct warc_record *record = &warc->record;
    size_t size = record->size < BLOCK_BYTES_MAX ? record->size : BLOCK_BYTES_MAX;
    struct bytes ahead = stream_peek(warc->stream, size + 1);
    if (ahead.size < size) return false;
    /* A WAT's JSON is one line, which still shows its end when an editor has changed its length. */
    if (is_wat(record) && ahead.size > size && !ascii_is_space(ahead.data[size])) {
        if (!stream_line(warc->stream, &record->block)) return false;
        read_record(warc);
        return true;
    }
    record->block = bytes_at(ahead.data, size);
    read_record(warc);
    return warc->reading->stopped || stream_skip(warc->stream, record->size);
}

void warc_read(struct reading *reading, struct stream *stream) {
    struct warc warc = {.reading = reading, .stream = stream};
    reading_note(reading, "read as WARC");
    bool framed = reading->in_warc = true;
    for (struct bytes line; !reading->stopped && find_record(&warc, &line, !framed);) {
        warc.record = (struct warc_record){.number = warc.record.number + 1};
        bool whole = take_head(&warc, line);
        framed = whole && parse_head(&warc.record);
        if (whole && !framed)
            reject(&warc, "the record has no valid Content-Length");
        else if (!whole || !take_block(&warc))
            reading_refuse(reading, "it is cut short in record %" PRIu64, warc.record.number);
        if (!origin_allows(&reading->origin, warc.body_bytes, FREE_BODY_BYTES)) break;
    }
    reading->in_warc = false;
    buffer_free(&warc.head);
    buffer_free(&warc.body);
    map_free(&warc.packed_by_digest);
    arena_free(&warc.packed);
}
