#include <stdio.h>
#include <strings.h>

#include "base/random.h"
#include "dashboard/contents.h"
#include "forest/report.h"
#include "forest/topics.h"
#include "support/test.h"
#include "json/writer.h"

struct plain_row {
    char name[24];
    double value;
};

static bool by_name, descending;

static int plain_order(const void *left, const void *right) {
    const struct plain_row *a = left, *b = right;
    if (by_name) return descending ? strcmp(b->name, a->name) : strcmp(a->name, b->name);
    if (a->value == b->value) return strcmp(a->name, b->name);
    if (isinf(a->value) || isinf(b->value)) return isinf(a->value) ? 1 : -1;
    return (a->value < b->value) == descending ? 1 : -1;
}

static void check_page(const struct roster *roster, const struct plain_row *rows, size_t count,
                       const char *search, uint32_t offset) {
    struct plain_row *kept = NEW_ARRAY(struct plain_row, count + 1);
    size_t matches = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(rows[i].value) && strcasestr(rows[i].name, search)) kept[matches++] = rows[i];
    qsort(kept, matches, sizeof *kept, plain_order);

    struct arena arena = {0};
    Kith__Paging paging = {.descending = descending, .offset = offset, .limit = 10};
    struct page_rows page = roster_page(roster, roster->measures,
                                        (struct page_query){search, by_name, &paging}, &arena);
    size_t first = offset;
    if (first >= matches)
        for (first = 0; first + 10 < matches;) first += 10;
    assert_int_equal(paging.matches, matches);
    assert_int_equal(paging.offset, first);
    assert_int_equal(page.count, matches - first < 10 ? matches - first : 10);
    REQUIRE(roster->names.texts.items || !page.count, "rows from an empty roster");
    for (size_t i = 0; i < page.count; i++)
        assert_string_equal(names_text(&roster->names, page.numbers[i]), kept[first + i].name);
    arena_free(&arena);
    free(kept);
}

TEST(a_page_is_a_slice_of_the_sorted_matches) {
    static const char *const searches[] = {"", "", "hOST1", "77", "1.ex", "absent"};
    static const uint32_t sizes[] = {0, 1, 10, 11, 511, 513, 2500};
    for (uint64_t seed = 0; seed < 70; seed++) {
        struct random random = {seed};
        uint32_t count = sizes[seed % COUNT_OF(sizes)];
        struct plain_row *rows = NEW_ARRAY(struct plain_row, count + 1);
        struct roster roster = {0};
        for (size_t step = 0; step < 2 * count; step++) {
            size_t at = step < count ? step : random_below(&random, count);
            struct plain_row *row = &rows[at];
            snprintf(row->name, sizeof row->name, at % 3 ? "Host%u.example" : "same.start.%u",
                     (unsigned)at);
            uint64_t draw = random_below(&random, 20);
            row->value = draw < 2 ? NAN : draw == 2 ? INFINITY : (double)(draw * (step % 7));
            if (draw == 0)
                roster_erase(&roster, bytes_of(row->name));
            else
                roster_put(&roster, bytes_of(row->name), draw == 1 ? TOMBSTONE : bytes_of(""),
                           &row->value, 1);
        }
        for (size_t i = 0; i < 4 * COUNT_OF(searches); i++) {
            by_name = i & 1;
            descending = i & 2;
            uint32_t offset = random_below(&random, seed % 2 ? 30 : count + 5);
            check_page(&roster, rows, count, searches[i / 4], offset);
        }
        roster_free(&roster);
        free(rows);
    }
}

TEST(a_quiet_spell_keeps_its_own_values) {
    struct trends trends = {0};
    struct arena arena = {0};
    int64_t start_ms = 1000 * TREND_STEP_MS;
    trends_advance(&trends, start_ms);
    trends_add(&trends, "lag", 2);
    trends_add(&trends, "lag", 3);
    trends_advance(&trends, start_ms + 2 * TREND_STEP_MS);
    trends_blank(&trends);
    trends_add(&trends, "later", 7);
    trends_advance(&trends, start_ms + 3 * TREND_STEP_MS + 1);
    struct buffer json = {0};
    json_add_message(&json, &trends_describe(&trends, &arena)->base);
    assert_string_equal(buffer_text(&json),
                        "{\"end_ms\":2006000,\"step_ms\":2000,\"series\":["
                        "{\"name\":\"lag\",\"values\":[5,5,null],\"now\":null},"
                        "{\"name\":\"later\",\"values\":[null,null,7],\"now\":7}]}");

    trends_advance(&trends, 1000 * start_ms);
    const Kith__Series *later = trends_describe(&trends, &arena)->series[1];
    assert_int_equal(later->n_values, TREND_STEPS);
    assert_near(later->values[0], 7, 0);
    trends_advance(&trends, start_ms);
    assert_int_equal(trends_describe(&trends, &arena)->series[1]->n_values, 0);
    buffer_free(&json);
    arena_free(&arena);
    trends_free(&trends);
}

TEST(the_newest_rejects_are_kept_whatever_their_order) {
    struct board *board = board_open();
    struct arena arena = {0};
    static char large[5000];
    for (int64_t i = 0; i < 300; i++) {
        Kith__Rejected record = KITH__REJECTED__INIT;
        record.value = bytes_to_field(bytes_at(large, sizeof large));
        struct bytes wire = message_pack_in(&arena, &record.base);
        board_take_at(board, &(struct outgoing){&rejected_topic, .value = wire}, i * 7 % 300);
    }
    assert_int_equal(board->rejected.seen, 300);
    assert_int_equal(board->rejected.count, RECENT_KEPT);
    Kith__Rejected **kept = recent_list(&board->rejected, &kith__rejected__descriptor, &arena);
    for (int64_t i = 0; i < RECENT_KEPT; i++) assert_int_equal(kept[i]->time_ms, 299 - i);
    assert_in_range(kept[0]->value.len, 1, 1000);
    arena_free(&arena);
    board_close(board);
}

static void take(struct board *board, const char *key, const char *json) {
    board_take(board, &(struct outgoing){&locality_topic, .key = bytes_of(key),
                                         .value = json ? bytes_of(json) : TOMBSTONE});
}

TEST(a_tree_follows_records_and_tombstones) {
    struct board *board = board_open();
    struct arena arena = {0};
    take(board, "directory/a.org/x/", "{\"directory\":{\"path\":\"/x/\",\"subtree_urls\":1}}");
    take(board, "directory/a.org/", "{\"directory\":{\"path\":\"/\",\"subtree_urls\":9}}");
    take(board, "directory/a.org/xy/", "{\"directory\":{\"path\":\"/xy/\",\"subtree_urls\":5}}");
    take(board, "directory/a.org.uk/z/", "{\"directory\":{\"path\":\"/z/\",\"subtree_urls\":3}}");
    const Kith__DirectoryListing *tree = crawl_tree(&board->crawl, "a.org", "/", &arena);
    assert_int_equal(tree->directory->subtree_urls, 9);
    assert_int_equal(tree->n_subdirectories, 2);
    assert_string_equal(tree->subdirectories[0]->path, "/xy/");
    assert_int_equal(crawl_tree(&board->crawl, "a.org", "/x/", &arena)->n_subdirectories, 0);

    take(board, "directory/a.org/xy/", NULL);
    assert_int_equal(crawl_tree(&board->crawl, "a.org", "/", &arena)->n_subdirectories, 1);
    take(board, "directory/a.org/xy/", "{\"directory\":{\"path\":\"/xy/\"}}");
    assert_int_equal(crawl_tree(&board->crawl, "a.org", "/", &arena)->n_subdirectories, 2);
    arena_free(&arena);
    board_close(board);
}

TEST(records_that_kith_would_not_write_show_nothing) {
    static const char *const keys[] = {"",           "host/",       "host/a",
                                       "directory/", "directory/a", "hour/x"};
    static const char *const values[] = {"{}", "\xff\xff", "{\"links\":{}}", "", NULL};
    struct board *board = board_open();
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(keys) * COUNT_OF(values); i++) {
        take(board, keys[i / COUNT_OF(values)], values[i % COUNT_OF(values)]);
        struct page_query all = {"", .paging = &(Kith__Paging){.limit = 5}};
        assert_int_equal(crawl_hosts(&board->crawl, 0, all, &arena)->n_hosts, 0);
        assert_int_equal(crawl_activity(&board->crawl, true, &arena)->n_activity, 0);
        assert_null(crawl_tree(&board->crawl, "a", "", &arena)->directory);
    }
    arena_free(&arena);
    board_close(board);
}

TEST(a_seed_goes_with_its_last_host) {
    struct crawl crawl = {0};
    struct arena arena = {0};
    crawl_take_closeness(&crawl, bytes_of("t"), bytes_of("far"), 9, false);
    crawl_take_closeness(&crawl, bytes_of("s"), bytes_of("far"), 3, false);
    crawl_take_closeness(&crawl, bytes_of("s"), bytes_of("near"), 5, false);
    crawl_take_closeness(&crawl, bytes_of("s"), bytes_of("near"), 1, true);
    struct page_query all = {"", .paging = &(Kith__Paging){.limit = 5}};
    const Kith__ClosenessTable *table = crawl_closeness(&crawl, "", false, all, &arena);
    assert_int_equal(table->n_seeds, 2);
    assert_string_equal(table->seed, "s");
    assert_int_equal(table->n_hosts, 2);
    assert_string_equal(table->hosts[0]->host, "near");
    assert_int_equal(crawl_closeness(&crawl, "s", true, all, &arena)->n_hosts, 1);

    crawl_take_closeness(&crawl, bytes_of("s"), bytes_of("far"), MEASURE_ABSENT, false);
    crawl_take_closeness(&crawl, bytes_of("s"), bytes_of("near"), MEASURE_ABSENT, false);
    table = crawl_closeness(&crawl, "", false, all, &arena);
    assert_int_equal(table->n_seeds, 1);
    assert_near(table->hosts[0]->gen, 9, 0);
    arena_free(&arena);
    crawl_free(&crawl);
}

RUN_TESTS(CASE(a_page_is_a_slice_of_the_sorted_matches), CASE(a_quiet_spell_keeps_its_own_values),
          CASE(the_newest_rejects_are_kept_whatever_their_order),
          CASE(a_tree_follows_records_and_tombstones),
          CASE(records_that_kith_would_not_write_show_nothing),
          CASE(a_seed_goes_with_its_last_host))
