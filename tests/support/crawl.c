#include "support/crawl.h"

#include "forest/topics.h"
#include "support/test.h"
#include "synthetic/web.h"
#include "verify_forest/verify.h"

extern const struct operator_type crawl_router_operator, forest_operator, totals_operator;

bool crawl_cache_is_tiny;

static void trim_cache(void *self, size_t keep_bytes) {
    forest_operator.after_commit(self, crawl_cache_is_tiny ? 0 : keep_bytes);
}

struct driver *crawl_open(const char *settings) {
    static struct operator_type forest;
    static const struct operator_type *const operators[] = {&crawl_router_operator, &forest,
                                                            &totals_operator, NULL};
    forest = forest_operator;
    forest.after_commit = trim_cache;
    crawl_cache_is_tiny = false;
    return driver_open(operators, settings);
}

static void send_at(struct driver *driver, int64_t time_ms, Kith__CrawlEvent *event) {
    event->time_case = KITH__CRAWL_EVENT__TIME_TIME_MS;
    event->time_ms = time_ms;
    driver_send(driver, &event->base);
}

void crawl_page(struct driver *driver, int64_t time_ms, const char *url, const char *links) {
    VEC(char *) hrefs = {0};
    char *rest = arena_text(&driver->arena, bytes_of(links ? links : ""));
    for (char *href; (href = strtok_r(rest, " ", &rest));) VEC_PUSH(&hrefs, href);
    Kith__Outlinks outlinks = KITH__OUTLINKS__INIT;
    outlinks.links = hrefs.items;
    outlinks.n_links = hrefs.count;
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.url = (char *)url;
    event.outlinks = links ? &outlinks : NULL;
    send_at(driver, time_ms, &event);
    VEC_FREE(&hrefs);
}

void crawl_link(struct driver *driver, int64_t time_ms, const char *source, const char *target,
                bool deleted) {
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.source = (char *)source;
    event.target = (char *)target;
    event.deleted = deleted;
    send_at(driver, time_ms, &event);
}

void crawl_end(struct driver *driver, int64_t time_ms, const char *url, const char *how) {
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.url = (char *)url;
    event.deleted = strcmp(how, "deleted") == 0;
    event.not_found = strcmp(how, "not_found") == 0;
    if (!event.deleted && !event.not_found) event.redirect = (char *)how;
    send_at(driver, time_ms, &event);
}

static bool send_generated(void *driver, ProtobufCMessage *event) {
    driver_send(driver, event);
    if (((struct driver *)driver)->bus->position % 4096 == 0) driver_commit(driver);
    return true;
}

void crawl_generate_into(stream_sink *sink, void *argument, const char *settings) {
    struct options options = {0};
    options_add(&options, web_model_options);
    options_add(&options, stream_options);
    struct error error;
    char *copy = memory_text(bytes_of(settings)), *rest = copy;
    for (char *value; (value = strtok_r(rest, " ", &rest));) {
        const char *name = strsep(&value, "=");
        REQUIRE(options_set(&options, name, value, &error), "%s", error.text);
    }
    REQUIRE(web_generate(&options, sink, argument, &error), "%s", error.text);
    options_free(&options);
    free(copy);
}

void crawl_generate(struct driver *driver, const char *settings) {
    crawl_generate_into(send_generated, driver, settings);
}

Kith__Locality *crawl_locality(struct driver *driver, const char *key) {
    driver_settle(driver);
    return driver_latest(driver, &locality_topic, bytes_of(key));
}

void crawl_verify(struct driver *driver) {
    driver_settle(driver);
    struct buffer report = {0};
    REQUIRE(forest_verify(driver->state, &report), "%s", buffer_text(&report));
    buffer_free(&report);
}
