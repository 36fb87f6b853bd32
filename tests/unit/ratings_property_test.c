/* Seeded streams against a table of what must stand, and against the plain recommender. */
#include <stdio.h>

#include "base/random.h"
#include "recommender/list.h"
#include "support/ratings.h"
#include "support/test.h"

enum { PEOPLE = 70, THINGS = 90, EVENTS = 5000, ALL = -1 };

struct step {
    int64_t time_ms;
    int user, item;
    const char *what; /* NULL for a rating */
    double rating;
};

struct id {
    char text[16];
};

static struct id id_of(char letter, int number) {
    struct id id = {""};
    if (number != ALL) snprintf(id.text, sizeof id.text, "%c%d", letter, number);
    return id;
}

/* In order of time, with no two times alike. */
static struct step *draw_steps(struct random *random) {
    struct step *steps = NEW_ARRAY(struct step, EVENTS);
    for (int k = 0; k < EVENTS; k++) {
        struct step step = {k + 1, (int)random_below(random, PEOPLE),
                            (int)random_below(random, THINGS),
                            .rating = 1 + random_below(random, 5)};
        uint32_t kind = random_below(random, 1000);
        if (kind < 110) step.what = kind < 70 ? "delete" : kind < 95 ? "hide" : "unhide";
        if (kind < 4) step.user = ALL;
        if (kind >= 4 && kind < 8) step.item = ALL;
        steps[k] = step;
    }
    return steps;
}

static void shuffle(struct random *random, struct step *steps) {
    for (uint32_t k = EVENTS; k > 1; k--) {
        struct step *other = &steps[random_below(random, k)], step = *other;
        *other = steps[k - 1];
        steps[k - 1] = step;
    }
}

static void send_step(struct driver *driver, struct step step) {
    struct id user = id_of('u', step.user), item = id_of('i', step.item);
    if (step.what)
        ratings_tell(driver, step.time_ms, user.text, item.text, step.what);
    else
        ratings_rate(driver, step.time_ms, user.text, item.text, step.rating);
}

static void expect_facts(struct driver *driver, const struct step *steps) {
    for (int user = 0; user < PEOPLE; user++) {
        struct step newest[THINGS] = {0};
        for (const struct step *step = steps; step < steps + EVENTS; step++) {
            if ((step->user != user && step->user != ALL) || (step->what && *step->what != 'd'))
                continue;
            for (int item = 0; item < THINGS; item++)
                if ((step->item == item || step->item == ALL) &&
                    step->time_ms > newest[item].time_ms)
                    newest[item] = *step;
        }
        for (int item = 0; item < THINGS; item++) {
            double stored = ratings_stored(driver, id_of('u', user).text, id_of('i', item).text);
            if (newest[item].what || !newest[item].time_ms)
                assert_true(isnan(stored));
            else
                assert_near(stored, newest[item].rating, 0);
        }
    }
}

TEST(any_order_batching_and_crashes_settle_to_the_facts) {
    static const char *const settings[] = {"partitions=1", "partitions=3 like-at=3",
                                           "partitions=8 list-size=25"};
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct random random = {seed};
        struct step *steps = draw_steps(&random);
        shuffle(&random, steps);
        struct driver *driver = ratings_open(settings[seed % COUNT_OF(settings)]);
        for (int k = 0, committed = 0; k < EVENTS; k++) {
            send_step(driver, steps[k]);
            if (random_below(&random, 150)) continue;
            driver->bus->engine.catching_up = random_below(&random, 3) == 0;
            embedded_drain(driver->bus);
            for (uint32_t slices = random_below(&random, 3); slices; slices--)
                engine_work(&driver->bus->engine);
            if (random_below(&random, 6)) {
                driver_commit(driver);
                committed = k + 1;
            } else {
                driver_crash(driver);
                k = committed - 1;
            }
        }
        ratings_check(driver);
        expect_facts(driver, steps);
        driver_close(driver);
        free(steps);
    }
}

static struct driver *backfilled(const char *settings, uint64_t hash_seed,
                                 const struct step *steps) {
    struct driver *driver = ratings_open(settings);
    driver->state->hash_seed = hash_seed;
    driver_crash(driver);
    driver->bus->engine.catching_up = true;
    for (int k = 0; k < EVENTS; k++) send_step(driver, steps[k]);
    driver_settle(driver);
    return driver;
}

static void expect_same_list(const Kith__Recommendations *a, const Kith__Recommendations *b) {
    assert_int_equal(a == NULL, b == NULL);
    if (!a || !b) return;
    assert_int_equal(a->n_items, b->n_items);
    for (size_t k = 0; k < a->n_items; k++) {
        assert_string_equal(a->items[k]->item, b->items[k]->item);
        assert_near(a->items[k]->rating, b->items[k]->rating, 1e-5);
        assert_near(a->items[k]->score, b->items[k]->score, 1e-5);
    }
}

TEST(lists_do_not_depend_on_order_partitions_or_hash_seed) {
    struct random random = {7};
    struct step *steps = draw_steps(&random);
    struct driver *first = backfilled("partitions=1", 11, steps);
    shuffle(&random, steps);
    struct driver *second = backfilled("partitions=5", 12, steps);
    for (int user = 0; user < PEOPLE; user++)
        expect_same_list(ratings_list(first, id_of('u', user).text),
                         ratings_list(second, id_of('u', user).text));
    driver_close(first);
    driver_close(second);
    free(steps);
}

/* Gives another view what is staged, with the keys in any order and some twice, then commits. */
static void replicate(struct driver *driver, struct random *random, void *follower) {
    driver_begin_commit(driver);
    VEC(const struct outgoing *) rows = {0};
    VEC_EACH (running, &driver->bus->engine.tasks)
        VEC_EACH (row, &(*running)->prepared.staged)
            if (topics_include(recommender_view.tables, row->topic)) VEC_PUSH(&rows, row);
    while (rows.count) {
        const struct outgoing **place = &rows.items[random_below(random, (uint32_t)rows.count)];
        const struct outgoing *row = *place;
        recommender_view.apply(follower, row->topic, row->partition, row->key, row->value);
        if (random_below(random, 8)) *place = rows.items[--rows.count];
    }
    VEC_FREE(&rows);
    driver_end_commit(driver);
}

TEST(another_instance_follows_rows_in_any_order) {
    struct random random = {3};
    struct step *steps = draw_steps(&random);
    struct driver *driver = ratings_open("partitions=3");
    struct recommender *follower = recommender_view.open(driver->state);
    for (int k = 0; k < EVENTS; k++) {
        send_step(driver, steps[k]);
        if ((k + 1) % 250) continue;
        embedded_drain(driver->bus);
        while (engine_work(&driver->bus->engine)) continue;
        replicate(driver, &random, follower);
    }
    assert_true(follower->refresh.wanted);
    assert_int_equal(follower->model.matrix.count, ratings_view(driver)->model.matrix.count);
    model_derive(&follower->model, &workers_alone);
    struct model *models[] = {&follower->model, &ratings_view(driver)->model};
    struct taste *tastes[] = {taste_open(models[0]), taste_open(models[1])};
    for (int user = 0; user < PEOPLE; user++) {
        struct id id = id_of('u', user);
        const Kith__Recommendations *lists[2];
        for (int k = 0; k < 2; k++)
            lists[k] =
                list_compute(tastes[k], matrix_find(&models[k]->matrix, USERS, bytes_of(id.text)),
                             10, &driver->arena);
        expect_same_list(lists[0], lists[1]);
    }
    taste_close(tastes[0]);
    taste_close(tastes[1]);

    ratings_tell(driver, DRIVER_NOW_MS, "u1", "", "delete");
    ratings_tell(driver, DRIVER_NOW_MS, "", "i1", "delete");
    for (int settled = 0; settled < 2; settled++) {
        assert_int_equal(matrix_find(&models[0]->matrix, USERS, bytes_of("u1")) == NAME_NONE,
                         settled);
        assert_int_equal(matrix_find(&models[0]->matrix, ITEMS, bytes_of("i1")) == NAME_NONE,
                         settled);
        embedded_drain(driver->bus);
        while (engine_work(&driver->bus->engine)) continue;
        replicate(driver, &random, follower);
        model_derive(&follower->model, &workers_alone);
    }
    recommender_view.close(follower);
    driver_close(driver);
    free(steps);
}

TEST(samples_of_blockbusters_and_bots_survive_removals) {
    struct driver *driver = ratings_open("partitions=2");
    ratings_backfill(driver, 12000, 4400, 1500);
    struct random random = {5};
    driver->bus->engine.catching_up = true;
    for (int k = 1; k <= 4400; k++) {
        int64_t time_ms = DRIVER_NOW_MS - 10;
        ratings_rate(driver, time_ms, id_of('u', k).text, "hit", 1 + random_below(&random, 5));
        if (k < 1400) ratings_rate(driver, time_ms, "bot", id_of('i', k).text, 1 + k % 5);
    }
    for (int k = 0; k < 250; k++) {
        int user = (int)random_below(&random, 4400), item = (int)random_below(&random, 1400);
        ratings_tell(driver, DRIVER_NOW_MS, id_of('u', user).text, "hit", "delete");
        ratings_tell(driver, DRIVER_NOW_MS, "bot", id_of('i', item).text, "delete");
    }
    ratings_check(driver);
    driver_close(driver);
}

TEST(the_paper_model_follows_live_changes) {
    struct random random = {9};
    struct step *steps = draw_steps(&random);
    struct driver *driver = ratings_open("model=paper alpha=2.5 beta=1");
    for (int k = 0; k < 600; k++) {
        send_step(driver, steps[k]);
        if (k % 200 == 199) ratings_check(driver);
    }
    assert_int_equal(ratings_view(driver)->model.weights.graph.arcs, 0);
    assert_int_equal(ratings_list(driver, "u1")->items[0]->basis, KITH__SCORED_ITEM__BASIS__PAPER);
    driver_close(driver);
    free(steps);
}

TEST(the_blend_learns_from_all_partitions) {
    struct random random = {1};
    struct blend blend;
    blend_init(&blend, 2);
    for (int k = 0; k < 400000; k++) {
        float terms[TERMS] = {1};
        for (int i = 1; i < TERMS; i++) terms[i] = (float)random_unit(&random) - 0.5F;
        terms[TERM_MOMENT] += terms[TERM_CIRCLE];
        blend_learn(&blend.sums[k % 2], terms,
                    (k % 2 ? 3.0 : 1.0) * terms[TERM_CIRCLE] - terms[TERM_MOMENT]);
    }
    blend_solve(&blend);
    assert_near(blend.timed[TERM_CIRCLE], 2, 0.03);
    assert_near(blend.timed[TERM_MOMENT], -1, 0.03);
    assert_near(blend.timed[TERM_ITEMS], 0, 0.03);
    /* With no time, the circle stands in for the term that goes with it. */
    assert_near(blend.timeless[TERM_CIRCLE], 1, 0.03);
    blend_free(&blend);
}

TEST(the_best_are_found_with_ties_by_id) {
    struct random random = {2};
    struct names names = {0};
    for (int k = 0; k < 3000; k++) names_add(&names, bytes_of(id_of('n', k).text));
    struct best best = {0};
    float scores[3000];
    for (int round = 0; round < 40; round++) {
        uint32_t count = random_below(&random, 3000), levels = 1U << random_below(&random, 20);
        size_t wanted = random_below(&random, 80);
        best_start(&best, &names, wanted, 0);
        for (uint32_t k = 0; k < count; k++)
            best_offer(&best, k, scores[k] = (float)random_below(&random, levels));
        best_sort(&best);
        assert_int_equal(best.kept.count, count < wanted ? count : wanted);
        for (size_t rank = 0; rank < best.kept.count; rank++) {
            uint32_t node = best.kept.items[rank].node, better = 0;
            for (uint32_t k = 0; k < count; k++)
                better += scores[k] > scores[node] ||
                          (scores[k] == scores[node] &&
                           strcmp(names_text(&names, k), names_text(&names, node)) < 0);
            assert_int_equal(better, rank);
        }
    }
    best_free(&best);
    names_free(&names);
}

RUN_TESTS(CASE(any_order_batching_and_crashes_settle_to_the_facts),
          CASE(lists_do_not_depend_on_order_partitions_or_hash_seed),
          CASE(another_instance_follows_rows_in_any_order),
          CASE(samples_of_blockbusters_and_bots_survive_removals),
          CASE(the_paper_model_follows_live_changes), CASE(the_blend_learns_from_all_partitions),
          CASE(the_best_are_found_with_ties_by_id))
