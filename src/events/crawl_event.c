#include "events/crawl_event.h"

#include "base/ascii.h"
#include "base/limits.h"
#include "base/text.h"
#include "events/check.h"
#include "events/foreign.h"

/* A field's first byte: its number, and its wire type. */
enum tag {
    TAG_URL = 1 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
    TAG_OUTLINKS = 2 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
    TAG_SOURCE = 6 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
    TAG_TARGET = 7 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
    TAG_TIME = 8 << 3 | PROTOBUF_C_WIRE_TYPE_VARINT,
    TAG_LINK = 1 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
};

static inline bool comes_next(struct bytes wire, enum tag tag) {
    return wire.size && wire.data[0] == (char)tag;
}

static inline bool take_number(struct bytes *wire, enum tag tag, uint64_t *number) {
    if (!comes_next(*wire, tag)) return false;
    *wire = bytes_after(*wire, 1);
    return foreign_take_varint(wire, number);
}

static inline bool take_payload(struct bytes *wire, enum tag tag, struct bytes *payload) {
    uint64_t size;
    if (!take_number(wire, tag, &size) || size > wire->size) return false;
    *payload = bytes_at(wire->data, size);
    *wire = bytes_after(*wire, size);
    return true;
}

static inline bool take_text(struct bytes *wire, enum tag tag, struct bytes *text) {
    return take_payload(wire, tag, text) && text->size <= URL_BYTES_MAX &&
           (ascii_only(*text) || (!memchr(text->data, '\0', text->size) && text_is_utf8(*text)));
}

/* A URL that starts otherwise could make the record look like JSON. */
static bool take_page(struct crawl_event *event, struct bytes *wire) {
    if (!take_text(wire, TAG_URL, &event->page) || !bytes_start_with(event->page, bytes_of("http")))
        return false;
    event->has_outlinks = comes_next(*wire, TAG_OUTLINKS);
    struct bytes list = {0};
    if (event->has_outlinks && !take_payload(wire, TAG_OUTLINKS, &list)) return false;
    for (struct bytes link; list.size;) {
        if (event->links.count == PAGE_LINKS_MAX || !take_text(&list, TAG_LINK, &link))
            return false;
        VEC_PUSH(&event->links, link);
    }
    return true;
}

static bool take_link(struct crawl_event *event, struct bytes *wire) {
    return take_text(wire, TAG_SOURCE, &event->page) && event->page.size &&
           take_text(wire, TAG_TARGET, &event->target) && event->target.size;
}

bool crawl_event_scan(struct crawl_event *event, const struct record *record, int64_t now_ms) {
    struct bytes wire = record->value;
    struct error unheeded;
    if (wire.size > RECORD_BYTES_MAX || !foreign_strip_framing(&wire, &unheeded)) return false;
    *event = (struct crawl_event){.links = event->links};
    event->links.count = 0;
    if (!(comes_next(wire, TAG_URL) ? take_page(event, &wire) : take_link(event, &wire)))
        return false;
    uint64_t time_ms = (uint64_t)record->time_ms;
    if (wire.size && (!take_number(&wire, TAG_TIME, &time_ms) || wire.size)) return false;
    event->time_ms = (int64_t)time_ms;
    return event_check_time(event->time_ms, now_ms, &unheeded);
}

void crawl_event_borrow(struct crawl_event *event, const Kith__CrawlEvent *message) {
    const Kith__Outlinks *outlinks = message->outlinks;
    *event = (struct crawl_event){.page = bytes_of(*message->url ? message->url : message->source),
                                  .target = bytes_of(message->target),
                                  .redirect = bytes_of(message->redirect),
                                  .base_url = bytes_of(outlinks ? outlinks->base_url : ""),
                                  .deleted = message->deleted,
                                  .not_found = message->not_found,
                                  .has_outlinks = outlinks != NULL,
                                  .time_ms = message->time_ms,
                                  .links = event->links};
    event->links.count = 0;
    for (size_t i = 0; outlinks && i < outlinks->n_links; i++)
        VEC_PUSH(&event->links, bytes_of(outlinks->links[i]));
}
