/* Random histories, in random order, through random partitions, batches, caches and crashes. The
 * stored facts must be what the events say, and all that is derived must follow from the facts. */
#include <stdio.h>

#include "base/random.h"
#include "forest/directory.h"
#include "forest/host.h"
#include "forest/reader.h"
#include "forest/report.h"
#include "forest/topics.h"
#include "support/crawl.h"
#include "support/test.h"
#include "verify_forest/facts.h"

static const char *const hosts[] = {"a.org", "b.org", "c.org:81", "d.net", "e.net"};
static const char *const paths[] = {"/",     "/x",     "/x?q",   "/a/",      "/a/y",      "/a/y?/z",
                                    "/a/b/", "/a/b/z", "/a/c/z", "/d/e/f/g", "/d/e/f/h/", "//"};

enum { URLS = COUNT_OF(hosts) * COUNT_OF(paths), EVENTS = 500 };

enum deed { LIST, SEEN, ADD, REMOVE, DELETE, REDIRECT, NOT_FOUND };

struct event {
    enum deed deed;
    uint32_t page, spelling;
    uint64_t targets; /* a bit for each URL */
    int64_t time_ms;
};

static struct event random_event(struct random *random, uint32_t pages, uint32_t times) {
    static const enum deed deeds[] = {LIST, LIST,   LIST,   SEEN,   ADD,      ADD,      ADD,
                                      ADD,  REMOVE, REMOVE, DELETE, REDIRECT, NOT_FOUND};
    struct event event = {deeds[random_below(random, COUNT_OF(deeds))], random_below(random, pages),
                          random_below(random, SPELLINGS), 0, random_below(random, times)};
    for (uint32_t n = event.deed == LIST ? random_below(random, 12) : 1; n > 0; n--)
        event.targets |= UINT64_C(1)
                         << random_below(random, random_below(random, 4) ? pages : URLS);
    return event;
}

static void add_url(struct buffer *out, uint32_t url, uint32_t spelling) {
    buffer_printf(out, "http%s://%s%s%s", spelling & SPELLING_HTTPS ? "s" : "",
                  spelling & SPELLING_WWW ? "www." : "", hosts[url / COUNT_OF(paths)],
                  paths[url % COUNT_OF(paths)]);
}

static void send_event(struct driver *driver, const struct event *event) {
    struct buffer page = {0}, targets = {0};
    add_url(&page, event->page, event->spelling);
    for (uint32_t url = 0; url < URLS; url++) {
        if (!(event->targets >> url & 1)) continue;
        if (targets.size) buffer_add_char(&targets, ' ');
        add_url(&targets, url, url % SPELLINGS);
    }
    const char *url = buffer_text(&page), *others = buffer_text(&targets);
    if (event->deed == LIST || event->deed == SEEN)
        crawl_page(driver, event->time_ms, url, event->deed == LIST ? others : NULL);
    else if (event->deed == ADD || event->deed == REMOVE)
        crawl_link(driver, event->time_ms, url, others, event->deed == REMOVE);
    else
        crawl_end(driver, event->time_ms, url,
                  event->deed == REDIRECT ? others
                  : event->deed == DELETE ? "deleted"
                                          : "not_found");
    buffer_free(&page);
    buffer_free(&targets);
}

/* A page after its events have been played in the order of their times. Each fact remembers the
 * spelling that supplied it, or is -1. */
struct plain_page {
    int seen, list, links[URLS];
};

static void play(struct plain_page *page, const struct event *event) {
    int spelling = (int)event->spelling;
    bool ends = event->deed == DELETE ||
                (event->deed == REDIRECT && event->targets != UINT64_C(1) << event->page);
    int lost = event->deed == NOT_FOUND ? spelling : -2;
    if (event->deed == LIST || event->deed == SEEN || event->deed == ADD) page->seen = spelling;
    if (event->deed == LIST) page->list = spelling;
    if (ends || page->seen == lost) page->seen = -1;
    if (ends || page->list == lost) page->list = -1;
    for (uint32_t url = 0; url < URLS; url++) {
        bool named = event->targets >> url & 1;
        if (event->deed == LIST) page->links[url] = named ? spelling : -1;
        if (event->deed == ADD && named) page->links[url] = spelling;
        if ((event->deed == REMOVE && named) || ends || page->links[url] == lost)
            page->links[url] = -1;
    }
}

static uint32_t url_of(struct driver *driver, const struct url_fact *fact) {
    for (uint32_t url = 0; url < URLS; url++)
        if (state_hash(driver->state, bytes_of(hosts[url / COUNT_OF(paths)])) == fact->key.host &&
            strcmp(paths[url % COUNT_OF(paths)], fact->path) == 0)
            return url;
    REQUIRE(false, "%s was never sent", fact->path);
}

static void check_facts(struct driver *driver, const struct event *events, uint32_t times) {
    struct plain_page pages[URLS];
    memset(pages, -1, sizeof pages);
    for (int64_t time_ms = 0; time_ms < times; time_ms++)
        for (size_t i = 0; i < EVENTS; i++)
            if (events[i].time_ms == time_ms) play(&pages[events[i].page], &events[i]);

    uint64_t links[URLS] = {0};
    bool crawled[URLS] = {0};
    struct facts facts = facts_load(driver->state);
    VEC_EACH (fact, &facts.urls) {
        uint32_t url = url_of(driver, fact);
        crawled[url] = fact->status == PAGE_CRAWLED;
        for (size_t i = fact->first_link; i < fact[1].first_link; i++)
            links[url] |= UINT64_C(1) << url_of(driver, &facts.urls.items[facts.targets.items[i]]);
    }
    facts_free(&facts);
    for (uint32_t url = 0; url < URLS; url++) {
        uint64_t expected = 0;
        for (uint32_t to = 0; to < URLS; to++)
            expected |= (uint64_t)(pages[url].links[to] >= 0) << to;
        assert_int_equal(links[url], expected);
        assert_int_equal(crawled[url], pages[url].seen >= 0 || pages[url].list >= 0 || expected);
    }
}

struct publication {
    struct driver *driver;
    const char *host;
    size_t records;
    struct counts counts;
};

/* `stored` is NULL if the key should be absent. */
static void expect_published(struct publication *check, const char *kind, struct bytes path,
                             Kith__Locality *stored) {
    struct arena *arena = &check->driver->arena;
    char key[64];
    snprintf(key, sizeof key, "%s/%s%.*s", kind, check->host, BYTES_ARG(path));
    Kith__Locality *published = driver_latest(check->driver, &locality_topic, bytes_of(key));
    REQUIRE(!published == !stored, "%s is%s published", key, published ? "" : " not");
    counts_clear(&check->counts);
    if (!stored) return;
    stored->host = (char *)check->host;
    REQUIRE(bytes_equal(message_pack_in(arena, &published->base),
                        message_pack_in(arena, &stored->base)),
            "%s is out of date", key);
    check->records++;
}

static bool check_host_record(void *argument, const struct node *node) {
    struct publication *check = argument;
    if (node->key.id != ID_HOST) return true;
    host_add_measures(node, &check->counts, 1);
    Kith__Locality *record = report_host(&check->driver->arena, &check->counts);
    expect_published(check, "host", bytes_of(""), record->urls ? record : NULL);
    return true;
}

static bool check_directory_record(void *argument, const struct node *node) {
    struct publication *check = argument;
    struct bytes value = tally_value(node);
    bool shown = value.size && path_depth(node_text(node)) < 3;
    counts_take(&check->counts, &value);
    Kith__Locality record = KITH__LOCALITY__INIT;
    record.directory = report_directory(&check->driver->arena, node_text(node), &check->counts);
    expect_published(check, "directory", node_text(node), shown ? &record : NULL);
    return true;
}

/* Returns how many hosts and directories are published, having checked each against the state. */
static size_t check_publications(struct driver *driver) {
    struct publication check = {.driver = driver};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        uint64_t host = state_hash(driver->state, bytes_of(check.host = hosts[i]));
        forest_scan(driver->state, SHELF_HOSTS, &host, check_host_record, &check);
        forest_scan(driver->state, SHELF_DIRECTORIES, &host, check_directory_record, &check);
    }
    struct map live = {0};
    VEC_EACH (output, &driver->outputs) {
        if (!bytes_start_with(output->key, bytes_of("host/")) &&
            !bytes_start_with(output->key, bytes_of("directory/")))
            continue;
        map_put(&live, hash_bytes(output->key, 0));
        if (!output->value.data) map_remove(&live, hash_bytes(output->key, 0));
    }
    assert_int_equal(live.count, check.records);
    map_free(&live);
    return check.records;
}

static void send_with_mishaps(struct driver *driver, struct random *random,
                              const struct event *events) {
    uint32_t batch = 1 + random_below(random, 60);
    for (size_t next = 0, committed = 0; next < EVENTS;) {
        send_event(driver, &events[next++]);
        if (random_below(random, batch)) continue;
        driver->bus->engine.catching_up = random_below(random, 4) > 0;
        crawl_cache_is_tiny = random_below(random, 3) > 0;
        uint32_t choice = random_below(random, 16);
        if (choice < 4) embedded_drain(driver->bus);
        if (choice % 4 == 1) engine_work(&driver->bus->engine);
        if (choice == 0 || choice == 1) {
            driver_crash(driver);
            next = committed;
        } else if (choice >= 4) {
            driver_commit(driver);
            committed = next;
        }
    }
}

static void check_all_zero(struct driver *driver) {
    Kith__Locality *total = crawl_locality(driver, "total");
    static const struct counts zero;
    Kith__Locality *empty = report_total(&driver->arena, &zero);
    empty->skipped = total->skipped;
    assert_true(bytes_equal(message_pack_in(&driver->arena, &total->base),
                            message_pack_in(&driver->arena, &empty->base)));
    assert_int_equal(check_publications(driver), 0);
}

TEST(settled_state_matches_the_reference) {
    for (uint64_t seed = 0; seed < 64; seed++) {
        struct random random = {seed};
        char settings[80];
        snprintf(settings, sizeof settings, "partitions=%d shard-size=%d %s", (int)seed % 8 + 1,
                 64 << random_below(&random, 8), seed % 5 ? "" : "slash-as-file");
        struct driver *driver = crawl_open(settings);
        uint32_t pages = seed % 3 ? URLS : 14, times = seed % 2 ? 20 : 1000;
        struct event events[EVENTS];
        for (size_t i = 0; i < EVENTS; i++)
            events[i] = i && random_below(&random, 10) == 0
                            ? events[random_below(&random, (uint32_t)i)]
                            : random_event(&random, pages, times);
        send_with_mishaps(driver, &random, events);
        crawl_verify(driver);
        check_facts(driver, events, times);
        assert_true(check_publications(driver) > 0);

        driver->bus->engine.catching_up = seed % 2;
        for (uint32_t page = 0; page < pages; page++)
            send_event(driver, &(struct event){.deed = DELETE, .page = page, .time_ms = times});
        crawl_verify(driver);
        check_all_zero(driver);
        driver_close(driver);
    }
}

TEST(a_generated_web_matches_with_and_without_a_cache) {
    const char *streams[] = {"links=40000 recrawls=0.3", "links=40000 events=links first-hosts=30",
                             "links=40000 events=pages recrawls=0.5 delta=0.2"};
    for (size_t i = 0; i < 2 * COUNT_OF(streams); i++) {
        struct driver *driver = crawl_open("partitions=3 shard-size=4K");
        driver->bus->engine.catching_up = crawl_cache_is_tiny = i % 2;
        crawl_generate(driver, streams[i / 2]);
        crawl_verify(driver);
        assert_int_equal(report_links_sum(crawl_locality(driver, "total")->links), 40000);
        driver_close(driver);
    }
}

RUN_TESTS(CASE(settled_state_matches_the_reference),
          CASE(a_generated_web_matches_with_and_without_a_cache))
