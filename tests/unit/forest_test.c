#include <stdio.h>

#include "base/limits.h"
#include "forest/report.h"
#include "forest/topics.h"
#include "forest/traps.h"
#include "hosts/table.h"
#include "runtime/tables.h"
#include "support/crawl.h"
#include "support/test.h"
#include "verify_forest/verify.h"

#define TOTAL(driver) crawl_locality((driver), "total")

static void expect_links(const Kith__LinkCounts *links, const char *expected) {
    struct buffer text = {0};
    for (enum link_type type = 0; type < LINK_TYPES; type++)
        if (report_links_of(links, type))
            buffer_printf(&text, "%s%s=%d", text.size ? " " : "", link_type_names[type],
                          (int)report_links_of(links, type));
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

/* The columns are source, target, type, tree distance and static. */
static void check_worked_case(char *line) {
    char *cells[5];
    for (size_t i = 0; i < COUNT_OF(cells); i++) cells[i] = strsep(&line, "\t\n");
    struct driver *driver = crawl_open("partitions=2");
    crawl_link(driver, 1, cells[0], *cells[1] ? cells[1] : "#", false);
    const Kith__Locality *total = TOTAL(driver);
    char expected[32] = "";
    if (strcmp(cells[2], "skipped") != 0) snprintf(expected, sizeof expected, "%s=1", cells[2]);
    expect_links(total->links, expected);
    expect_links(total->static_links, strcmp(cells[4], "yes") == 0 ? expected : "");
    assert_int_equal(total->skipped->other_scheme + total->skipped->invalid, !*expected);
    const Kith__Distances *rows[] = {total->spread->up, total->spread->down, total->spread->across};
    long distance = 0;
    for (size_t row = 0; row < COUNT_OF(rows); row++)
        for (size_t i = 0; i < rows[row]->n_observed; i++)
            distance += (long)((i + 1) * rows[row]->observed[i]);
    assert_int_equal(distance, strtol(cells[3], NULL, 10));
    driver_close(driver);
}

TEST(a_long_list_counts_repeated_hrefs_once_but_tallies_each_useless_one) {
    struct driver *driver = crawl_open("");
    struct buffer links = {0};
    for (int i = 0; i < 20; i++) buffer_printf(&links, "b#%d b\1#%d #%d mailto:x ", i, i, i);
    buffer_add(&links, bytes_of("b\1"));
    crawl_page(driver, 1, "http://a.org/1/", buffer_text(&links));
    crawl_page(driver, 1, "http://a.org/2/", buffer_text(&links));
    expect_links(TOTAL(driver)->links, "self=2 intra_directory=4");
    assert_int_equal(TOTAL(driver)->skipped->other_scheme, 40);
    buffer_free(&links);
    driver_close(driver);
}

TEST(worked_cases) {
    FILE *file = fopen(TESTS_FOLDER "/cases/links.tsv", "re");
    REQUIRE(file, "no cases");
    char line[256];
    size_t count = 0;
    while (fgets(line, sizeof line, file))
        if (count++) check_worked_case(line);
    fclose(file);
    assert_int_equal(count, 34);
}

TEST(table_one_spans_hosts) {
    struct driver *driver = crawl_open("partitions=4");
    crawl_page(driver, 1, "https://a.org/x/", "../ y y#z y?q https://b.org/ https://c.org/ ./");
    crawl_page(driver, 2, "https://a.org/", "x/");
    crawl_link(driver, 3, "https://b.org/", "http://www.a.org/x/", false);
    const Kith__Locality *a = crawl_locality(driver, "host/a.org");
    expect_links(a->links, "external=2 self=1 intra_directory=2 up=1 down=1");
    expect_links(a->static_links, "external=2 self=1 intra_directory=1 up=1 down=1");
    expect_links(a->both_crawled, "external=1 self=1 up=1 down=1");
    expect_links(a->bidirectional, "external=1 up=1 down=1");
    expect_links(TOTAL(driver)->bidirectional, "external=2 up=1 down=1");
    assert_int_equal(TOTAL(driver)->hosts, 3);

    crawl_end(driver, 4, "https://b.org/", "https://c.org/");
    expect_links(crawl_locality(driver, "host/a.org")->both_crawled, "self=1 up=1 down=1");
    assert_int_equal(crawl_locality(driver, "host/b.org")->health->links_to_redirects, 1);
    crawl_page(driver, 5, "https://a.org/x/", "");
    assert_null(crawl_locality(driver, "host/b.org"));
    crawl_verify(driver);
    driver_close(driver);
}

TEST(a_page_outlives_what_does_not_concern_it) {
    struct driver *driver = crawl_open("");
    crawl_page(driver, 1, "https://a.org/", "x");
    crawl_page(driver, 2, "https://a.org/", NULL);
    crawl_end(driver, 3, "http://a.org/", "https://www.a.org/#top");
    crawl_end(driver, 4, "https://www.a.org/", "not_found");
    crawl_end(driver, 0, "https://a.org/", "deleted");
    expect_links(TOTAL(driver)->links, "intra_directory=1");
    assert_int_equal(TOTAL(driver)->skipped->self_redirects, 1);
    crawl_end(driver, 5, "https://a.org/", "not_found");
    assert_int_equal(TOTAL(driver)->urls, 0);
    driver_close(driver);
}

TEST(a_bad_link_costs_only_itself) {
    struct buffer links = {0};
    buffer_printf(&links, "ok mailto:x http://[ /%08190d ", 0);
    for (int i = 0; i <= DIRECTORY_DEPTH_MAX; i++) buffer_printf(&links, "d/");
    buffer_printf(&links, " %.*s", 2 * DIRECTORY_DEPTH_MAX,
                  links.data + links.size - 2 * DIRECTORY_DEPTH_MAX);
    struct driver *driver = crawl_open("");
    crawl_page(driver, 1, "https://a.org/", buffer_text(&links));
    crawl_page(driver, 1, "ftp://a.org/", "x");
    const Kith__Locality *total = TOTAL(driver);
    expect_links(total->links, "intra_directory=1 down=1");
    assert_int_equal(total->directories, DIRECTORY_DEPTH_MAX + 1);
    assert_true(total->skipped->other_scheme == 1 && total->skipped->invalid == 1 &&
                total->skipped->too_long == 1 && total->skipped->too_deep == 1);
    assert_int_equal(driver_count(driver, &rejected_topic), 1);
    crawl_verify(driver);
    driver_close(driver);
    buffer_free(&links);
}

TEST(a_base_applies_to_its_own_event_only) {
    struct driver *driver = crawl_open("");
    Kith__Outlinks outlinks = KITH__OUTLINKS__INIT;
    outlinks.links = (char *[]){"y"};
    outlinks.n_links = 1;
    outlinks.base_url = "../";
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.url = "https://a.org/x/";
    event.outlinks = &outlinks;
    driver_send(driver, &event.base);
    crawl_link(driver, DRIVER_NOW_MS, event.url, "y", false);
    expect_links(TOTAL(driver)->links, "intra_directory=1 up=1");
    driver_close(driver);
}

TEST(options_change_the_counts) {
    const char *cases[][2] = {{"", "external=1 self=1 intra_directory=2 across=1"},
                              {"keep-www", "external=2 intra_directory=2 across=1"},
                              {"fold-index", "external=1 self=1 intra_directory=1 across=1"},
                              {"drop-sessions", "external=1 self=1 intra_directory=1 across=1"},
                              {"by-domain", "self=1 intra_directory=2 across=2"},
                              {"slash-as-file", "external=1 self=1 intra_directory=2 down=1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct driver *driver = crawl_open(cases[i][0]);
        crawl_page(driver, 1, "https://a.org/x/",
                   "//www.a.org/x/ index.html ?sid=1 ../y/ //m.a.org/x/");
        expect_links(TOTAL(driver)->links, cases[i][1]);
        crawl_verify(driver);
        driver_close(driver);
    }
}

TEST(activity_follows_event_time) {
    struct driver *driver = crawl_open("");
    crawl_page(driver, 59999, "https://a.org/", "x y?q");
    crawl_page(driver, 60000, "https://a.org/", "x d/");
    crawl_end(driver, HOUR_MS, "https://a.org/", "deleted");
    const Kith__Activity *minute = crawl_locality(driver, "minute/1970-01-01T00:01Z")->activity[0];
    assert_true(minute->fetches == 1 && minute->pages_added == 0);
    expect_links(minute->links_added, "down=1");
    expect_links(minute->links_removed, "intra_directory=1");
    expect_links(minute->static_links_removed, "");
    expect_links(crawl_locality(driver, "hour/1970-01-01T00:00Z")->activity[0]->links_added,
                 "intra_directory=2 down=1");
    const Kith__Locality *host = crawl_locality(driver, "activity/a.org");
    assert_true(host->n_activity == 2 && host->activity[0]->pages_removed == 1);

    driver_crash(driver);
    for (int i = 1; i <= TOTAL_MINUTES_KEPT; i++)
        crawl_page(driver, HOUR_MS + i * MINUTE_MS, "https://a.org/", NULL);
    assert_null(crawl_locality(driver, "minute/1970-01-01T00:01Z"));
    assert_int_equal(crawl_locality(driver, "hour/1970-01-01T01:00Z")->activity[0]->fetches, 59);
    assert_int_equal(crawl_locality(driver, "activity/a.org")->n_activity, HOST_HOURS_KEPT);
    driver_close(driver);
}

TEST(paths_that_are_traps) {
    const char *repeating[] = {"/a/b/a/b/a/b/", "/x/a/a/a/a/", "/a/1/a/2/a/3/a/4/a/"};
    const char *harmless[] = {"/", "/2001/01/01/01/", "/a/b/a/b/", "/a/b/a/b/a/b/a/"};
    for (size_t i = 0; i < COUNT_OF(repeating); i++)
        assert_int_equal(traps_by_path(bytes_of(repeating[i])),
                         1 << KITH__ALERT__KIND__REPEATING_SEGMENTS);
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        assert_int_equal(traps_by_path(bytes_of(harmless[i])), 0);
}

static void expect_alert(struct driver *driver, const char *host, Kith__Alert__Kind kind,
                         const char *directory, const char *sample_start) {
    const Kith__Alert *alert = driver_latest(driver, &alerts_topic, bytes_of(host));
    REQUIRE(alert && alert->n_sample_urls, "no alert with samples for %s", host);
    assert_int_equal(alert->kind, kind);
    assert_string_equal(alert->directory, directory);
    assert_true(bytes_start_with(bytes_of(alert->sample_urls[0]), bytes_of(sample_start)));
}

static void crawl_numbered(struct driver *driver, const char *url, const char *start, int count,
                           const char *end) {
    struct buffer links = {0};
    for (int i = 0; i < count; i++) buffer_printf(&links, "%s%d%s ", start, i, end);
    crawl_page(driver, 1, url, buffer_text(&links));
    buffer_free(&links);
}

TEST(traps_raise_alerts_once) {
    const char *deep = "/a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/q/r/s/t/u/v/w/x/";
    struct driver *driver = crawl_open("partitions=2");
    crawl_page(driver, 1, "https://loop.org/", "a/b/a/b/a/b/a/b/x");
    crawl_page(driver, 1, "https://deep.org/a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/q/r/s/t/u/v/w/x/y/z",
               "");
    crawl_numbered(driver, "https://wide.org/d/", "", TRAP_ENTRIES, "");
    crawl_numbered(driver, "https://query.org/c/", "?day=", TRAP_QUERIES - 1, "");
    driver_settle(driver);
    assert_int_equal(driver_count(driver, &alerts_topic), 3);
    crawl_page(driver, 1, "https://query.org/c/?last", NULL);
    crawl_page(driver, 1, "https://wide.org/d/more", NULL);
    driver_settle(driver);
    assert_int_equal(driver_count(driver, &alerts_topic), 4);
    expect_alert(driver, "loop.org", KITH__ALERT__KIND__REPEATING_SEGMENTS, "/a/b/a/b/a/b/",
                 "loop.org/a/b/a/b/a/b/a/b/x");
    expect_alert(driver, "deep.org", KITH__ALERT__KIND__RUNAWAY_DEPTH, deep, "deep.org/a/b/");
    expect_alert(driver, "wide.org", KITH__ALERT__KIND__DIRECTORY_EXPLOSION, "/d/", "wide.org/d/");
    expect_alert(driver, "query.org", KITH__ALERT__KIND__QUERY_EXPLOSION, "/c/",
                 "query.org/c/?last");

    crawl_numbered(driver, "https://many.org/", "", 100, "/a/a/a/a/");
    driver_settle(driver);
    assert_int_equal(driver_count(driver, &alerts_topic), 4 + 8 + 3);
    driver_close(driver);
}

/* Its shard is larger than a row may be, both as mail and as a log. */
TEST(a_huge_page_spans_rows) {
    struct driver *driver = crawl_open("partitions=1");
    crawl_page(driver, 0, "https://a.org/", "x");
    driver->bus->engine.catching_up = crawl_cache_is_tiny = true;
    driver_commit(driver);
    crawl_numbered(driver, "https://a.org/", "https://b.org/", 110000, "");
    driver_commit(driver);
    driver_crash(driver);
    crawl_link(driver, 2, "https://b.org/7", "https://a.org/", false);
    expect_links(TOTAL(driver)->links, "external=110001");
    expect_links(TOTAL(driver)->bidirectional, "external=2");
    crawl_verify(driver);
    driver_close(driver);
}

TEST(the_host_graph_has_the_first_crawl) {
    struct driver *driver = crawl_open("partitions=1");
    crawl_page(driver, 9, "https://a.org/", "//b.org/1 //b.org/2");
    crawl_page(driver, 7, "https://a.org/", "");
    driver_settle(driver);
    char key[EDGE_BLOCK_KEY_BYTES];
    store_be64(key, state_hash(driver->state, bytes_of("a.org")));
    store_be64(key + 8, FIRST_BLOCK);
    const Kith__EdgeBlock *block = state_get(driver->state, &host_graph_table, 0, bytes_at(key, 16),
                                             &kith__edge_block__descriptor, &driver->arena);
    const Kith__HostFacts *host = state_get(driver->state, &host_graph_table, 0, bytes_at(key, 8),
                                            &kith__host_facts__descriptor, &driver->arena);
    REQUIRE(block && host, "a row is missing");
    assert_true(block->n_targets == 1 && block->links[0] == 2);
    assert_true(block->targets[0] == state_hash(driver->state, bytes_of("b.org")));
    assert_true(host->first_time_ms == 7 && host->first_position == 1);
    driver_close(driver);
}

/* One slice of work to a commit, as under a stream that leaves no spare time. */
TEST(steady_traffic_after_a_backfill_is_published_and_cached) {
    struct driver *driver = crawl_open("partitions=1");
    struct engine *engine = &driver->bus->engine;
    engine->catching_up = crawl_cache_is_tiny = true;
    crawl_generate(driver, "links=20000");
    driver_commit(driver);
    engine->catching_up = crawl_cache_is_tiny = false;
    char url[64];
    for (int page = 0; page < 20; page++) {
        snprintf(url, sizeof url, "https://live.org/%d", page);
        crawl_page(driver, 1, url, "//other.org/");
        embedded_drain(driver->bus);
        engine_work(engine);
        driver_commit(driver);
    }
    assert_int_equal(engine_backlog(engine), 0);
    assert_true(engine->backfill.live_cache_bytes > 0);
    const Kith__Locality *live = driver_latest(driver, &locality_topic, bytes_of("host/live.org"));
    REQUIRE(live && live->pages == 20, "its host is not up to date");
    driver_close(driver);
}

static bool drop_row(void *argument, struct bytes key, struct bytes value) {
    (void)value;
    const struct outgoing *where = ((void **)argument)[1];
    tables_put(((void **)argument)[0], where->topic, 0, key, TOMBSTONE);
    return true;
}

TEST(verify_notices_damage) {
    /* The logs of the pages, directories, edges and hosts, and then whole tables. */
    struct outgoing losses[] = {
        {&forest_table, .key = {"\0r", 2}},  {&forest_table, .key = {"\1r", 2}},
        {&forest_table, .key = {"\2r", 2}},  {&forest_table, .key = {"\3r", 2}},
        {&host_graph_table, .key = {"", 0}}, {&totals_table, .key = {"", 0}}};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        struct driver *driver = crawl_open("partitions=1");
        crawl_generate(driver, "links=500");
        crawl_verify(driver);
        struct tables *tables = driver->bus->engine.tables;
        struct error error;
        state_scan(driver->state, losses[i].topic, 0, losses[i].key, drop_row,
                   (void *[]){tables, &losses[i]});
        assert_true(tables_write(tables, &error));
        struct buffer report = {0};
        assert_false(forest_verify(driver->state, &report));
        buffer_free(&report);
        driver_close(driver);
    }
}

RUN_TESTS(CASE(a_long_list_counts_repeated_hrefs_once_but_tallies_each_useless_one),
          CASE(worked_cases), CASE(table_one_spans_hosts),
          CASE(a_page_outlives_what_does_not_concern_it), CASE(a_bad_link_costs_only_itself),
          CASE(a_base_applies_to_its_own_event_only), CASE(options_change_the_counts),
          CASE(activity_follows_event_time), CASE(paths_that_are_traps),
          CASE(traps_raise_alerts_once), CASE(a_huge_page_spans_rows),
          CASE(the_host_graph_has_the_first_crawl), CASE(verify_notices_damage),
          CASE(steady_traffic_after_a_backfill_is_published_and_cached))
