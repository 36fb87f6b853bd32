#include "cli/tally.h"

#include <inttypes.h>
#include <math.h>

#include "events/topics.h"
#include "system/log.h"

enum { REJECTIONS_LOGGED_MAX = 5 };

void tally_rating(struct tally *tally, double rating) {
    struct scale *seen = &tally->ratings_seen;
    *seen = tally->ratings++ ? (struct scale){fmin(seen->low, rating), fmax(seen->high, rating)}
                             : (struct scale){rating, rating};
}

void tally_event(struct tally *tally, const ProtobufCMessage *event) {
    if (event->descriptor == crawl_topic.message) {
        const Kith__CrawlEvent *crawl = (const Kith__CrawlEvent *)event;
        if (crawl->deleted || crawl->not_found || *crawl->redirect)
            tally->other_events++;
        else if (*crawl->source)
            tally->links++;
        else
            tally->pages++;
        if (crawl->outlinks) tally->links += crawl->outlinks->n_links;
    } else if (event->descriptor == ratings_topic.message &&
               ((const Kith__RatingEvent *)event)->value_case) {
        tally_rating(tally, ((const Kith__RatingEvent *)event)->rating);
    } else {
        tally->other_events++;
    }
}

uint64_t tally_events(const struct tally *tally) {
    return tally->pages + tally->links + tally->ratings + tally->other_events;
}

void tally_describe(const struct tally *tally, struct buffer *out) {
    const struct {
        uint64_t count;
        const char *noun;
    } parts[] = {{tally->pages, "page"},
                 {tally->links, "link"},
                 {tally->ratings, "rating"},
                 {tally->other_events, "other event"},
                 {tally->rejected, "rejected record"}};
    size_t start = out->size;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].count)
            buffer_printf(out, "%s%" PRIu64 " %s%s", out->size > start ? ", " : "", parts[i].count,
                          parts[i].noun, parts[i].count == 1 ? "" : "s");
    if (out->size == start) buffer_printf(out, "nothing new");
}

void tally_log_rejection(uint64_t earlier, const char *file, uint64_t line, const char *reason) {
    if (earlier >= REJECTIONS_LOGGED_MAX) return;
    if (line)
        log_warning("%s:%" PRIu64 ": %s", file, line, reason);
    else
        log_warning("%s: %s", file, reason);
}

void tally_log_notes(const char *path, struct buffer *notes) {
    char *rest = buffer_text(notes);
    for (const char *line; (line = strtok_r(rest, "\n", &rest));) log_info("%s: %s", path, line);
}
