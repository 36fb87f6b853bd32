/* What rating events mean, and what is stored and published for them. */
#include "support/ratings.h"

#include <stdio.h>

#include "proto/runtime.pb-c.h"
#include "support/test.h"
#include "verify_ratings/verify.h"

/* After everything that the generator makes. */
#define LATER (DRIVER_NOW_MS - 100000)

TEST(the_newest_event_wins_and_then_the_later_one) {
    struct driver *driver = ratings_open("");
    ratings_rate(driver, 20, "ann", "a", 4);
    ratings_rate(driver, 10, "ann", "a", 1);
    ratings_rate(driver, 20, "ann", "b", 2);
    ratings_rate(driver, 20, "ann", "b", 3);
    ratings_tell(driver, 30, "ann", "c", "delete");
    ratings_rate(driver, 10, "ann", "d", 2);
    ratings_tell(driver, 5, "ann", "d", "delete");
    driver_commit(driver);
    driver_crash(driver);
    ratings_rate(driver, 29, "ann", "c", 5);
    driver_commit(driver);
    assert_near(ratings_stored(driver, "ann", "a"), 4, 0);
    assert_near(ratings_stored(driver, "ann", "b"), 3, 0);
    assert_true(isnan(ratings_stored(driver, "ann", "c")));
    assert_near(ratings_stored(driver, "ann", "d"), 2, 0);
    driver_close(driver);
}

TEST(weights_are_eq_6_on_any_scale) {
    struct driver *driver = ratings_open("scale=-10:10 partitions=1");
    ratings_rate(driver, 1, "ann", "a", 0);
    ratings_rate(driver, 1, "ann", "b", -10);
    ratings_rate(driver, 1, "ann", "c", 7);
    ratings_rate(driver, 1, "bob", "a", 0);
    ratings_rate(driver, 1, "bob", "b", 0);
    ratings_check(driver);
    const Kith__WeightRow *row = state_get(driver->state, &user_weights_table, 0, bytes_of("ann"),
                                           &kith__weight_row__descriptor, &driver->arena);
    REQUIRE(row && row->n_weights == 1, "ann has no row");
    assert_string_equal((const char *)row->ids.data, "bob");
    assert_near(row->weights[0], (625 + 81) / sqrt((3 + 10) * (2 + 10)), 1e-4);
    driver_close(driver);
}

static double gauge_sum(struct driver *driver, const char *name) {
    double sum = 0;
    VEC_EACH (running, &driver->bus->engine.tasks)
        VEC_EACH (gauge, &(*running)->task.gauges)
            if (!strcmp(gauge->name, name)) sum += gauge->value;
    return sum;
}

static Kith__Prediction *last_prediction(struct driver *driver, const char *user) {
    driver_commit(driver);
    Kith__Prediction *prediction = driver_latest(driver, &predictions_topic, bytes_of(user));
    REQUIRE(prediction, "%s has no prediction", user);
    return prediction;
}

static Kith__Prediction *ask(struct driver *driver, char *user, uint32_t top, char **items,
                             size_t count, char *excluded) {
    Kith__Request request = KITH__REQUEST__INIT;
    request.id = "r1";
    request.user = user;
    request.top = top;
    request.items = items;
    request.n_items = count;
    request.exclude = &excluded;
    request.n_exclude = excluded != NULL;
    driver_send(driver, &request.base);
    Kith__Prediction *answer = last_prediction(driver, user);
    assert_string_equal(answer->id, "r1");
    return answer;
}

static struct driver *settled_community(const char *settings) {
    struct driver *driver = ratings_open(settings);
    ratings_backfill(driver, 4000, 100, 200);
    driver_settle(driver);
    return driver;
}

static char *best_item(struct driver *driver, const char *user) {
    return ratings_list(driver, user)->items[0]->item;
}

TEST(a_rating_is_predicted_before_it_is_learnt) {
    double predicted[2];
    for (int k = 0; k < 2; k++) {
        struct driver *driver = settled_community("");
        assert_true(last_prediction(driver, "u1")->backfill);
        assert_near(gauge_sum(driver, "live_ratings"), 0, 0);

        char *item = best_item(driver, "u1");
        double rating = k ? 5 : 1;
        ratings_rate(driver, LATER, "u1", item, rating);
        const Kith__Prediction *made = last_prediction(driver, "u1");
        assert_false(made->backfill);
        assert_near(made->actual, rating, 0);
        assert_int_equal(made->items[0]->basis, KITH__SCORED_ITEM__BASIS__NEIGHBOURS);
        predicted[k] = made->items[0]->rating;

        ratings_rate(driver, LATER + 1, "u1", item, 3);
        driver_commit(driver);
        driver_crash(driver);
        driver_commit(driver);
        assert_int_equal(driver_count(driver, &predictions_topic), 4001);
        assert_near(gauge_sum(driver, "live_ratings"), 1, 0);
        assert_near(gauge_sum(driver, "live_absolute_error"), fabs(predicted[k] - rating), 1e-5);
        assert_near(gauge_sum(driver, "live_squared_error"), pow(predicted[k] - rating, 2), 1e-5);
        driver_close(driver);
    }
    assert_near(predicted[0], predicted[1], 0);
}

TEST(a_backfill_defers_all_weights_and_lists) {
    struct driver *driver = ratings_open("");
    ratings_backfill(driver, 4000, 100, 200);
    assert_int_equal(ratings_view(driver)->model.weights.graph.arcs, 0);
    assert_int_equal(worklist_count(&ratings_view(driver)->refresh.urgent[USERS]), 0);
    ratings_check(driver);
    assert_int_equal(driver_count(driver, &recommendations_topic), 100);
    assert_int_equal(ratings_list(driver, "u7")->n_items, 10);
    driver_close(driver);
}

TEST(requests_name_what_they_rest_on) {
    struct driver *driver = settled_community("");
    const Kith__Recommendations *list = ratings_list(driver, "u1");
    char *first = list->items[0]->item, *second = list->items[1]->item;

    const Kith__Prediction *answer = ask(driver, "u1", 0, (char *[]){first, "new"}, 2, NULL);
    assert_int_equal(answer->support->source, KITH__SUPPORT__SOURCE__CIRCLE);
    assert_near(answer->items[0]->rating, list->items[0]->rating, 1e-6);
    assert_int_equal(answer->items[1]->basis, KITH__SCORED_ITEM__BASIS__USER_ONLY);

    answer = ask(driver, "stranger", 0, (char *[]){first, "new"}, 2, NULL);
    assert_int_equal(answer->support->source, KITH__SUPPORT__SOURCE__EVERYONE);
    assert_int_equal(answer->items[0]->basis, KITH__SCORED_ITEM__BASIS__ITEM_ONLY);
    assert_int_equal(answer->items[1]->basis, KITH__SCORED_ITEM__BASIS__OVERALL_MEAN);

    answer = ask(driver, "u1", 3, NULL, 0, first);
    assert_int_equal(answer->n_items, 3);
    assert_string_equal(answer->items[0]->item, second);

    answer = ask(driver, "u1", 9, (char *[]){"new", second, "new", "out", first, first}, 6, "out");
    assert_int_equal(answer->n_items, 3);
    assert_string_equal(answer->items[0]->item, first);
    assert_string_equal(answer->items[1]->item, second);
    assert_string_equal(answer->items[2]->item, "new");

    /* More than there are gives every item that the user has not rated. */
    answer = ask(driver, "u1", 1000, NULL, 0, NULL);
    assert_int_equal(answer->n_items + answer->support->user_ratings, gauge_sum(driver, "items"));
    driver_close(driver);
}

TEST(a_newcomer_counts_at_once) {
    struct driver *driver = settled_community("");
    ratings_rate(driver, LATER, "newcomer", "i1", 5);
    driver_commit(driver);
    const Kith__Prediction *answer = ask(driver, "newcomer", 10, NULL, 0, NULL);
    assert_int_equal(answer->support->source, KITH__SUPPORT__SOURCE__SIMILAR_USERS);
    assert_int_equal(answer->n_items, 10);
    driver_close(driver);
}

TEST(a_hidden_item_leaves_the_list_until_it_is_shown_again) {
    struct driver *driver = settled_community("");
    char *item = best_item(driver, "u1");
    ratings_tell(driver, LATER, "u1", item, "hide");
    ratings_tell(driver, LATER - 1, "u1", item, "unhide");
    ratings_check(driver);
    assert_string_not_equal(best_item(driver, "u1"), item);
    ratings_tell(driver, LATER + 1, "u1", item, "unhide");
    ratings_check(driver);
    assert_string_equal(best_item(driver, "u1"), item);
    driver_close(driver);
}

TEST(the_newest_title_reaches_the_lists) {
    struct driver *driver = settled_community("");
    char *item = best_item(driver, "u1");
    ratings_tell(driver, 20, "", item, "New Name");
    ratings_tell(driver, 10, "", item, "Old Name");
    driver_settle(driver);
    assert_string_equal(ratings_list(driver, "u1")->items[0]->title, "New Name");
    driver_close(driver);
}

static bool holds_secret(struct bytes bytes) {
    return bytes.data && memmem(bytes.data, bytes.size, "secret", 6);
}

static bool count_secret(void *found, struct bytes key, struct bytes value) {
    *(size_t *)found += holds_secret(key) || holds_secret(value);
    return true;
}

/* In the model, in any table, or in what a compacted recommendations topic would hold. */
static size_t secrets_left(struct driver *driver) {
    size_t found = 0;
    for (enum axis axis = USERS; axis <= ITEMS; axis++)
        found +=
            matrix_find(&ratings_view(driver)->model.matrix, axis, bytes_of("secret")) != NAME_NONE;
    VEC_EACH (topic, &driver->topology.topics)
        for (uint32_t partition = 0; partition < driver->state->partitions; partition++)
            if (topic_is_table(*topic))
                state_scan(driver->state, *topic, partition, bytes_of(""), count_secret, &found);
    struct names seen = {0};
    for (size_t k = driver->outputs.count; k-- > 0;) {
        const struct outgoing *record = &driver->outputs.items[k];
        uint32_t known = names_count(&seen);
        if (record->topic == &recommendations_topic && names_add(&seen, record->key) == known)
            found += holds_secret(record->value);
    }
    names_free(&seen);
    return found;
}

static void check_erasure(const char *settings, const char *user, const char *item, bool crash) {
    struct driver *driver = settled_community(settings);
    char other[16];
    for (int k = 1; k <= 60; k++) {
        snprintf(other, sizeof other, "%c%d", *user ? 'i' : 'u', k);
        ratings_rate(driver, LATER, *user ? user : other, *item ? item : other, 5);
        if (k % 10 == 0)
            ratings_tell(driver, LATER, *user ? user : other, *item ? item : other,
                         k % 20 ? "hide" : "delete");
    }
    if (*item) ratings_tell(driver, LATER, "", item, "A secret title");
    ratings_check(driver);
    /* The paper's model stores no weights to name it. */
    assert_true(secrets_left(driver) > (ratings_view(driver)->model.paper ? 2 : 20));

    ratings_tell(driver, LATER + 10, user, item, "delete");
    driver_commit(driver);
    if (crash) driver_crash(driver);
    ratings_rate(driver, LATER + 9, *user ? user : "u70", *item ? item : "i70", 5);
    if (*item) ratings_tell(driver, LATER + 9, "", item, "A secret title");
    ratings_check(driver);
    assert_int_equal(secrets_left(driver), 0);

    ratings_rate(driver, LATER + 11, *user ? user : "u70", *item ? item : "i70", 2);
    ratings_check(driver);
    assert_near(ratings_stored(driver, *user ? user : "u70", *item ? item : "i70"), 2, 0);
    driver_close(driver);
}

TEST(an_erased_user_is_nowhere_and_stays_so) {
    check_erasure("", "secret", "", false);
    check_erasure("", "secret", "", true);
    check_erasure("model=paper", "secret", "", false);
}

TEST(an_erased_item_is_nowhere_and_stays_so) {
    check_erasure("", "", "secret", false);
    check_erasure("", "", "secret", true);
    check_erasure("model=paper", "", "secret", false);
}

TEST(an_item_stays_known_while_a_title_or_a_hiding_names_it) {
    struct driver *driver = ratings_open("");
    const char *items[] = {"titled", "hidden", "plain"};
    for (size_t k = 0; k < COUNT_OF(items); k++) ratings_rate(driver, 10, "ann", items[k], 4);
    ratings_tell(driver, 10, "", "titled", "A Title");
    ratings_tell(driver, 10, "bob", "hidden", "hide");
    ratings_check(driver);
    ratings_tell(driver, 20, "ann", "", "delete");
    ratings_check(driver);
    const struct matrix *matrix = &ratings_view(driver)->model.matrix;
    for (size_t k = 0; k < COUNT_OF(items); k++)
        assert_int_equal(matrix_find(matrix, ITEMS, bytes_of(items[k])) != NAME_NONE, k < 2);

    ratings_tell(driver, 30, "", "titled", "delete");
    ratings_tell(driver, 30, "bob", "", "delete");
    ratings_check(driver);
    for (enum axis axis = USERS; axis <= ITEMS; axis++)
        for (uint32_t node = 0; node < matrix_size(matrix, axis); node++)
            assert_string_equal(matrix_id(matrix, axis, node), "");
    driver_close(driver);
}

static size_t staged_rows(struct driver *driver) {
    driver_begin_commit(driver);
    size_t rows = 0;
    VEC_EACH (running, &driver->bus->engine.tasks)
        VEC_EACH (row, &(*running)->prepared.staged) rows += topic_is_table(row->topic);
    driver_end_commit(driver);
    return rows;
}

TEST(a_heavy_users_rating_rewrites_one_chunk) {
    struct driver *driver = ratings_open("");
    ratings_backfill(driver, 6000, 1, 12000);
    driver->bus->engine.catching_up = true;
    ratings_rate(driver, LATER, "u1", "new", 3);
    assert_int_equal(staged_rows(driver), 1);
    ratings_rate(driver, LATER + 1, "u1", "new", 4);
    driver_commit(driver);
    assert_int_equal(ratings_view(driver)->model.matrix.count, 6001);
    assert_near(ratings_stored(driver, "u1", "new"), 4, 0);
    driver_close(driver);
}

TEST(a_restart_republishes_nothing_that_is_unchanged) {
    struct driver *driver = settled_community("");
    driver_crash(driver);
    assert_true(engine_backlog(&driver->bus->engine) > 0);
    while (engine_work(&driver->bus->engine)) continue;
    assert_int_equal(staged_rows(driver), 0);
    driver_close(driver);
}

TEST(the_rater_comes_first_and_no_list_starves) {
    struct driver *driver = ratings_open("partitions=1");
    ratings_backfill(driver, 20000, 1000, 300);
    driver_settle(driver);
    char *erased = best_item(driver, "u1000"), user[16];
    ratings_tell(driver, LATER, "", erased, "delete");
    /* Every round brings a rating, so the model never settles. */
    for (int round = 1; round <= 150; round++) {
        snprintf(user, sizeof user, "u%d", round);
        char *item = best_item(driver, user);
        ratings_rate(driver, LATER + round, user, strcmp(item, erased) ? item : "i300", 5);
        embedded_drain(driver->bus);
        engine_work(&driver->bus->engine);
        driver_commit(driver);
        assert_string_not_equal(best_item(driver, user), item);
    }
    assert_true(engine_backlog(&driver->bus->engine) > 0);
    for (int number = 1; number <= 1000; number++) {
        snprintf(user, sizeof user, "u%d", number);
        const Kith__Recommendations *list = ratings_list(driver, user);
        for (size_t k = 0; k < list->n_items; k++)
            assert_string_not_equal(list->items[k]->item, erased);
    }
    driver_close(driver);
}

static void expect_difference(struct driver *driver, const char *words) {
    struct buffer report = {0};
    assert_false(ratings_verify(driver->state, &report));
    REQUIRE(strstr(buffer_text(&report), words), "%s", buffer_text(&report));
    buffer_free(&report);
}

static void overwrite(struct driver *driver, const struct topic *table, const char *key,
                      const ProtobufCMessage *row) {
    tables_put(driver->bus->engine.tables, table, 0, bytes_of(key),
               row ? message_pack_in(&driver->arena, row) : TOMBSTONE);
    driver_commit(driver);
}

TEST(the_raters_of_a_burst_are_awaited_but_not_those_of_a_first_backfill) {
    struct driver *driver = ratings_open("partitions=1");
    struct engine *engine = &driver->bus->engine;
    ratings_backfill(driver, 20000, 1000, 300);
    assert_false(engine_work_is_awaited(engine));
    driver_settle(driver);
    char *item = best_item(driver, "u500");
    ratings_rate(driver, LATER, "u500", item, 5);
    engine->catching_up = true;
    embedded_drain(driver->bus);
    assert_true(engine_work_is_awaited(engine));
    engine_work(engine);
    assert_false(engine_work_is_awaited(engine));
    driver_commit(driver);
    assert_string_not_equal(best_item(driver, "u500"), item);
    ratings_check(driver);
    driver_close(driver);
}

TEST(verify_sees_a_wrong_list_or_weight) {
    struct driver *driver = settled_community("partitions=1");
    Kith__Recommendations *list = ratings_list(driver, "u1");
    list->items[0]->rating -= 0.05F;
    overwrite(driver, &lists_table, "u1", &list->base);
    expect_difference(driver, "is predicted as");
    list->items++;
    list->n_items--;
    overwrite(driver, &lists_table, "u1", &list->base);
    expect_difference(driver, "is not on the list");
    overwrite(driver, &lists_table, "u1", NULL);
    expect_difference(driver, "ratings but no list");

    Kith__WeightRow *row = state_get(driver->state, &user_weights_table, 0, bytes_of("u2"),
                                     &kith__weight_row__descriptor, &driver->arena);
    row->weights[0] *= 1.01F;
    overwrite(driver, &user_weights_table, "u2", &row->base);
    expect_difference(driver, "is stored as");
    overwrite(driver, &user_weights_table, "u2", NULL);
    expect_difference(driver, "is not stored");
    driver_close(driver);
}

/* Nothing is settled, as that would weigh all pairs. */
TEST(a_user_beyond_the_papers_limit_is_rejected_as_an_event_that_can_be_sent_again) {
    struct driver *driver = ratings_open("model=paper partitions=1");
    driver->bus->engine.catching_up = true;
    for (int number = 0; number < PAPER_USERS_MAX; number++) {
        char user[16];
        snprintf(user, sizeof user, "u%d", number);
        ratings_tell(driver, 1, user, "a", "hide");
    }
    ratings_rate(driver, 7, "last", "a", 4.5);
    driver_commit(driver);
    assert_int_equal(driver_count(driver, &rejected_topic), 1);
    const Kith__Rejected *rejected =
        driver_latest(driver, &rejected_topic, bytes_of("ratings/-1@-1"));
    const Kith__RatingEvent *event = message_unpack(&driver->arena, &kith__rating_event__descriptor,
                                                    bytes_of_field(rejected->value));
    assert_string_equal(rejected->source, "ratings");
    assert_string_equal(event->user, "last");
    assert_true(event->rating == 4.5 && event->time_ms == 7 && !event->hidden && !event->deleted);
    driver_close(driver);
}

RUN_TESTS(CASE(a_user_beyond_the_papers_limit_is_rejected_as_an_event_that_can_be_sent_again),
          CASE(the_raters_of_a_burst_are_awaited_but_not_those_of_a_first_backfill),
          CASE(the_newest_event_wins_and_then_the_later_one), CASE(weights_are_eq_6_on_any_scale),
          CASE(a_rating_is_predicted_before_it_is_learnt),
          CASE(a_backfill_defers_all_weights_and_lists), CASE(requests_name_what_they_rest_on),
          CASE(a_newcomer_counts_at_once),
          CASE(a_hidden_item_leaves_the_list_until_it_is_shown_again),
          CASE(the_newest_title_reaches_the_lists), CASE(an_erased_user_is_nowhere_and_stays_so),
          CASE(an_erased_item_is_nowhere_and_stays_so),
          CASE(an_item_stays_known_while_a_title_or_a_hiding_names_it),
          CASE(a_heavy_users_rating_rewrites_one_chunk),
          CASE(a_restart_republishes_nothing_that_is_unchanged),
          CASE(the_rater_comes_first_and_no_list_starves), CASE(verify_sees_a_wrong_list_or_weight))
