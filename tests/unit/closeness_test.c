/* Crawl and seed events in, closeness records out, through every operator between. */
#include <stdio.h>

#include "events/topics.h"
#include "hosts/topics.h"
#include "reference/gens.h"
#include "support/driver.h"
#include "support/graphs.h"
#include "support/test.h"

enum { HOSTS = 12, TARGETS = 3 };

struct crawl {
    struct driver *driver;
    int64_t time_ms;
    bool links[HOSTS][HOSTS][TARGETS], crawled[HOSTS];
};

static void send_link(struct crawl *crawl, uint32_t from, uint32_t to, uint32_t page,
                      bool present) {
    char source[64], target[64];
    snprintf(source, sizeof source, "https://h%u.org/", from);
    snprintf(target, sizeof target, "http://www.H%u.org/%u", to, page);
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.source = source;
    event.target = target;
    event.deleted = !present;
    event.time_case = KITH__CRAWL_EVENT__TIME_TIME_MS;
    event.time_ms = ++crawl->time_ms;
    driver_send(crawl->driver, &event.base);
    crawl->links[from][to][page] = present;
    crawl->crawled[from] |= present;
}

static void delete_page(struct crawl *crawl, uint32_t host) {
    char url[64];
    snprintf(url, sizeof url, "https://h%u.org/", host);
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.url = url;
    event.deleted = true;
    event.time_case = KITH__CRAWL_EVENT__TIME_TIME_MS;
    event.time_ms = ++crawl->time_ms;
    driver_send(crawl->driver, &event.base);
    memset(crawl->links[host], 0, sizeof crawl->links[host]);
    crawl->crawled[host] = false;
}

static void send_seed(struct crawl *crawl, char *seed, bool deleted, int64_t time_ms) {
    Kith__SeedEvent event = KITH__SEED_EVENT__INIT;
    event.seed = seed;
    event.deleted = deleted;
    event.time_case = KITH__SEED_EVENT__TIME_TIME_MS;
    event.time_ms = time_ms;
    driver_send(crawl->driver, &event.base);
}

static const Kith__Closeness *published(struct crawl *crawl, uint32_t seed, uint32_t host) {
    char key[64];
    snprintf(key, sizeof key, "h%u.org h%u.org", seed, host);
    return driver_latest(crawl->driver, &closeness_topic, bytes_of(key));
}

static struct graph expected_graph(const struct crawl *crawl) {
    struct graph graph = {0};
    graph_grow(&graph, HOSTS);
    for (uint32_t a = 0; a < HOSTS; a++) {
        for (uint32_t b = 0; b < a; b++) {
            int links = 0;
            for (size_t i = 0; i < TARGETS; i++)
                links += crawl->links[a][b][i] + crawl->links[b][a][i];
            if (links) graph_set(&graph, a, b, 1 + log(links));
        }
    }
    return graph;
}

/* Settles, and holds all that is published against the reference. `seeds` has a bit for each. */
static void check(struct crawl *crawl, unsigned seeds) {
    driver_settle(crawl->driver);
    struct graph graph = expected_graph(crawl);
    for (uint32_t seed = 0; seed < HOSTS; seed++) {
        double *truth = seeds >> seed & 1 ? reference_gens(&graph, seed) : NULL;
        for (uint32_t host = 0; host < HOSTS; host++) {
            const Kith__Closeness *record = published(crawl, seed, host);
            bool expected = truth && host != seed && isfinite(truth[host]);
            REQUIRE(expected == (record != NULL), "seed %u, host %u: expected %d", seed, host,
                    expected);
            if (!expected) continue;
            assert_true(record->error_bound < 0.0202);
            assert_near(record->gen, truth[host], record->error_bound * truth[host]);
            assert_int_equal(record->crawled, crawl->crawled[host]);
        }
        free(truth);
    }
    graph_free(&graph);
}

static void send_chain(struct crawl *crawl) {
    for (uint32_t host = 7; host > 0; host--) send_link(crawl, host, host - 1, 0, true);
}

TEST(records_follow_links_through_commits_and_crashes) {
    struct random random = {1};
    struct crawl crawl = {
        .driver = driver_open(NULL, "partitions=3 seed-host=h0.org seed-host=WWW.h5.org")};
    for (int round = 0; round < 60; round++) {
        for (uint32_t left = 1 + random_below(&random, 6); left > 0; left--) {
            uint32_t from = random_below(&random, HOSTS - 3), to = random_below(&random, HOSTS);
            if (random_below(&random, 4) == 0)
                delete_page(&crawl, from);
            else if (from != to)
                send_link(&crawl, from, to, random_below(&random, TARGETS),
                          random_below(&random, 5));
        }
        /* The links are then stored, but their records have not been written. */
        if (round % 4 == 0) {
            driver_commit(crawl.driver);
            driver_crash(crawl.driver);
        }
        check(&crawl, 1 << 0 | 1 << 5);
    }
    driver_close(crawl.driver);
}

TEST(the_first_hosts_crawled_are_seeds_until_an_event_names_one) {
    struct crawl crawl = {.driver = driver_open(NULL, "partitions=4"), .time_ms = 1000};
    send_chain(&crawl);
    check(&crawl, 1 << 7 | 1 << 6 | 1 << 5);
    delete_page(&crawl, 7);
    check(&crawl, 1 << 6 | 1 << 5 | 1 << 4);
    crawl.time_ms = 0;
    send_link(&crawl, 9, 2, 0, true);
    check(&crawl, 1 << 9 | 1 << 6 | 1 << 5);

    send_seed(&crawl, "https://www.h0.org/any/page", false, 10);
    check(&crawl, 1 << 0);
    send_seed(&crawl, "h0.org", true, 9);
    send_seed(&crawl, "h3.org", false, 10);
    driver_commit(crawl.driver);
    driver_crash(crawl.driver);
    check(&crawl, 1 << 0 | 1 << 3);

    send_seed(&crawl, "h0.org", true, 11);
    send_seed(&crawl, "h3.org", true, 10);
    send_seed(&crawl, "h6.org", true, 10);
    driver_commit(crawl.driver);
    driver_crash(crawl.driver);
    check(&crawl, 1 << 9 | 1 << 5 | 1 << 4);
    driver_close(crawl.driver);
}

TEST(only_a_move_beyond_the_tolerance_is_published) {
    struct crawl crawl = {.driver = driver_open(NULL, "seed-host=h0.org")};
    send_chain(&crawl);
    check(&crawl, 1);
    assert_int_equal(driver_count(crawl.driver, &closeness_topic), 7);
    double near = published(&crawl, 0, 1)->gen, far = published(&crawl, 0, 7)->gen;
    send_link(&crawl, 7, 6, 1, true);
    check(&crawl, 1);
    assert_true(published(&crawl, 0, 1)->gen == near && published(&crawl, 0, 7)->gen != far);
    driver_close(crawl.driver);
}

TEST(a_seed_that_is_no_host_is_rejected) {
    struct crawl crawl = {.driver = driver_open(NULL, "default-seeds=0")};
    send_chain(&crawl);
    send_seed(&crawl, "ftp://h1.org/", false, 1);
    send_seed(&crawl, "not a host", false, 1);
    check(&crawl, 0);
    assert_int_equal(driver_count(crawl.driver, &rejected_topic), 2);
    driver_close(crawl.driver);
}

RUN_TESTS(CASE(records_follow_links_through_commits_and_crashes),
          CASE(the_first_hosts_crawled_are_seeds_until_an_event_names_one),
          CASE(only_a_move_beyond_the_tolerance_is_published),
          CASE(a_seed_that_is_no_host_is_rejected))
