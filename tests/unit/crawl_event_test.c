/* The scan of ordinary crawl records, held against the decoder. */
#include "events/crawl_event.h"

#include "base/limits.h"
#include "base/random.h"
#include "events/decoder.h"
#include "support/test.h"
#include "support/transcript.h"

enum { NOW_MS = 1000000, LINKS_MAX = 4 };

struct comparison {
    struct crawl_event scanned, decoded;
    size_t events;
};

static void compare(void *argument, const void *message, const struct record *record) {
    (void)record;
    struct comparison *both = argument;
    const struct crawl_event *a = &both->scanned, *b = &both->decoded;
    crawl_event_borrow(&both->decoded, message);
    both->events++;
    assert_true(bytes_equal(a->page, b->page) && bytes_equal(a->target, b->target));
    assert_true(!b->redirect.size && !b->base_url.size && !b->deleted && !b->not_found);
    assert_int_equal(a->has_outlinks, b->has_outlinks);
    assert_int_equal(a->time_ms, b->time_ms);
    assert_int_equal(a->links.count, b->links.count);
    for (size_t i = 0; i < a->links.count; i++)
        assert_true(bytes_equal(a->links.items[i], b->links.items[i]));
}

static char *draw_text(struct random *random) {
    static char too_long[URL_BYTES_MAX + 2] = {'h', 't', 't', 'p', [4 ... URL_BYTES_MAX] = 'x'};
    static char *const texts[] = {
        "http://a.org/", "https://b.org/some/longer/path?q#f", "http://c.org/é", "a", "", too_long,
        too_long + 1};
    return texts[random_below(random, random_below(random, 4) ? 3 : COUNT_OF(texts))];
}

static void draw_record(struct random *random, struct buffer *wire) {
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    Kith__Outlinks outlinks = KITH__OUTLINKS__INIT;
    char *links[LINKS_MAX];
    for (size_t i = 0; i < LINKS_MAX; i++) links[i] = draw_text(random);
    outlinks.links = links;
    outlinks.n_links = random_below(random, LINKS_MAX + 1);
    bool is_page = random_below(random, 2);
    *(is_page ? &event.url : &event.source) = draw_text(random);
    if (!is_page) event.target = draw_text(random);
    if (is_page && random_below(random, 4)) event.outlinks = &outlinks;
    char **extras[] = {&event.redirect, &outlinks.base_url, &event.url, &event.target};
    if (random_below(random, 8) == 0) *extras[random_below(random, 4)] = draw_text(random);
    event.deleted = random_below(random, 16) == 0;
    event.time_case = random_below(random, 2) ? KITH__CRAWL_EVENT__TIME_TIME_MS : 0;
    event.time_ms = (int64_t)random_below(random, 2 * TIME_AHEAD_MS_MAX) - TIME_AHEAD_MS_MAX / 2;
    wire->size = 0;
    if (random_below(random, 8) == 0) buffer_add(wire, bytes_at("\0\0\0\0\1\0", 6));
    message_pack(wire, &event.base);
    if (wire->size == 0 || random_below(random, 2)) return;
    uint32_t at = random_below(random, (uint32_t)wire->size);
    wire->data[at] = (char)(random_below(random, 3) ? random_below(random, 256) : 0);
    if (random_below(random, 4) == 0) wire->size = at;
}

TEST(what_is_scanned_is_what_the_decoder_gives) {
    struct options options = reading_options("");
    struct state state = {.options = &options};
    struct task task = {.input = &crawl_topic, .state = &state, .now_ms = NOW_MS};
    struct comparison both = {0};
    struct decoder *decoder = decoder_open(&task, compare, &both);
    struct random random = {1};
    struct buffer wire = {0};
    size_t scanned = 0;
    for (int i = 0; i < 50000; i++) {
        draw_record(&random, &wire);
        struct record record = {.value = buffer_bytes(&wire), .time_ms = 7};
        if (!crawl_event_scan(&both.scanned, &record, NOW_MS)) continue;
        decoder_run(decoder, &record);
        REQUIRE(both.events == ++scanned, "record %d: %s", i, task.last_rejection.text);
    }
    assert_in_range(scanned, 10000, 40000);
    decoder_close(decoder);
    buffer_free(&wire);
    VEC_FREE(&both.scanned.links);
    VEC_FREE(&both.decoded.links);
    options_free(&options);
}

RUN_TESTS(CASE(what_is_scanned_is_what_the_decoder_gives))
