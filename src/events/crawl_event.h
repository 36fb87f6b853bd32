/* A valid crawl event, with texts that are borrowed. Most records are the same few fields in order,
 * and are read in place, which is several times quicker than unpacking and checking a message. */
#pragma once

#include "base/vec.h"
#include "dataflow/task.h"
#include "proto/events.pb-c.h"

/* As in events.proto. Zero it first, use it for one event after another, and free `links`. */
struct crawl_event {
    struct bytes page; /* `url` or `source` */
    struct bytes target, redirect, base_url;
    bool deleted, not_found, has_outlinks;
    int64_t time_ms;
    VEC(struct bytes) links;
};

/* False if the record is anything but an ordinary page or link, and so is left to a decoder. */
bool crawl_event_scan(struct crawl_event *event, const struct record *record, int64_t now_ms);
/* From what a decoder has handed over. */
void crawl_event_borrow(struct crawl_event *event, const Kith__CrawlEvent *message);
