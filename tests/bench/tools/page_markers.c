#include <inttypes.h>
#include <stdio.h>

#include "markers.h"
#include "proto/locality.pb-c.h"

/* Enough to reach every partition. */
enum { HOSTS = 64, TEXT_BYTES = 96 };

static struct subject *make(struct markers *markers, union event *event) {
    char key[TEXT_BYTES / 2], *url = arena_alloc(&markers->arena, TEXT_BYTES);
    snprintf(key, sizeof key, "host/m%zu-%" PRId64 ".test", markers->turn++ % HOSTS,
             markers->run_id);
    struct subject *host = markers_subject(markers, bytes_of(key));
    snprintf(url, TEXT_BYTES, "https://%s/%zu", key + strlen("host/"), host->due_s.count);
    event->crawl = (Kith__CrawlEvent)KITH__CRAWL_EVENT__INIT;
    event->crawl.url = url;
    return host;
}

static struct subject *read_host(struct markers *markers, const struct delivery *record,
                                 size_t *answered) {
    uint32_t number = names_find(&markers->names, record->key);
    if (number == NAME_NONE) return NULL;
    const Kith__Locality *host =
        message_unpack(&markers->arena, &kith__locality__descriptor, record->value);
    INVARIANT(host);
    *answered = host->pages;
    return &markers->subjects.items[number];
}

const struct marker_kind page_markers = {&crawl_topic, make, read_host};
