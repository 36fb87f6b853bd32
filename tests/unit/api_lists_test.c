/* When a kept top list may be served. */
#include "support/test.h"

#include <stdio.h>

#include "api/lists.h"
#include "recommender/model.h"

enum { ANN, BOB };
enum { LISTED, ANNS, OTHER, SECOND, SPARE };

static struct {
    struct options options;
    struct model model;
    struct model_lease lease;
    struct lists *lists;
    double now_s;
} world;

static void put(uint32_t user, uint32_t place, struct fact fact) {
    model_put_fact(&world.model, user, place, fact);
    world.lease.version++;
    world.lease.changed_s = world.now_s;
}

/* A list of 2 has a spare. */
static void keep(uint32_t size, double cost_s) {
    const char *ids[] = {"listed", "second", "spare"};
    Kith__ScoredItem items[COUNT_OF(ids)];
    Kith__Prediction list = KITH__PREDICTION__INIT;
    list.items = (Kith__ScoredItem *[]){items, items + 1, items + 2};
    for (; list.n_items < COUNT_OF(ids); list.n_items++) {
        kith__scored_item__init(&items[list.n_items]);
        items[list.n_items].item = (char *)ids[list.n_items];
    }
    lists_keep(world.lists, &(struct list_query){&world.lease, ANN, size, world.now_s}, &list,
               cost_s);
}

/* The ids in the list that is served, each followed by a space. */
static const char *served_ids(uint32_t user, uint32_t size) {
    static char ids[64];
    struct buffer out = {0};
    bool found =
        lists_serve(world.lists, &(struct list_query){&world.lease, user, size, world.now_s}, &out);
    assert_int_equal(found, out.size > 0);
    const char *mark = "\"item\":\"";
    int length = 0;
    *ids = '\0';
    for (const char *at = buffer_text(&out); (at = strstr(at, mark));) {
        at += strlen(mark);
        length += snprintf(ids + length, sizeof ids - (size_t)length, "%.*s ",
                           (int)strcspn(at, "\""), at);
    }
    buffer_free(&out);
    return ids;
}

static bool served(uint32_t user, uint32_t size) {
    return *served_ids(user, size);
}

/* Another list goes out of date, and is renewed at this cost if there is time to spare. */
static void spend(double cost_s) {
    keep(5, cost_s);
    put(BOB, 3, (struct fact){OTHER, (float)(1 + world.lease.version % 5), 0});
    served(ANN, 5);
}

static void end(void) {
    lists_close(world.lists);
    model_free(&world.model);
    options_free(&world.options);
}

/* Ann's list is kept, and Bob has since changed the model. */
static void begin(double renewals_s) {
    memset(&world, 0, sizeof world);
    options_add(&world.options, scale_options);
    options_add(&world.options, model_options);
    model_init(&world.model, &(struct state){&world.options, .partitions = 1});
    for (const char *const *id = (const char *[]){"ann", "bob", NULL}; *id; id++)
        model_node(&world.model, USERS, bytes_of(*id));
    for (const char *const *id =
             (const char *[]){"listed", "ann's", "other", "second", "spare", NULL};
         *id; id++)
        model_node(&world.model, ITEMS, bytes_of(*id));
    world.lease.model = &world.model;
    world.lists = lists_open(1 << 20);
    world.now_s = 100;
    put(ANN, 0, (struct fact){ANNS, 4, 0});
    put(BOB, 0, (struct fact){LISTED, 4, 0});
    put(BOB, 1, (struct fact){SECOND, 4, 0});
    put(BOB, 2, (struct fact){SPARE, 4, 0});
    keep(10, 0);
    assert_string_equal(served_ids(ANN, 10), "listed second spare ");
    spend(renewals_s);
}

TEST(with_time_to_spare_a_list_is_computed_again) {
    begin(0.001);
    assert_false(served(ANN, 10));
    end();
}

TEST(one_renewal_under_way_holds_back_the_next) {
    begin(0);
    keep(10, 0.01);
    spend(0);
    assert_false(served(ANN, 10));
    assert_true(served(ANN, 10));
    end();
}

TEST(under_load_it_stands_in_for_its_own_question_only) {
    begin(10);
    assert_true(served(ANN, 10));
    assert_false(served(ANN, 11));
    assert_false(served(BOB, 10));
    world.lease.load++;
    assert_false(served(ANN, 10));
    end();
}

TEST(it_never_stands_in_once_it_would_be_wrong) {
    const struct {
        uint32_t user, place;
        struct fact fact;
    } changes[] = {
        {ANN, 1, {LISTED, 1, 0}},
        {ANN, 1, {LISTED | SUBJECT_HIDING, 0, 0}},
        {ANN, 0, {ANNS, NAN, 0}},
        {BOB, 0, {LISTED, NAN, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        begin(10);
        put(changes[i].user, changes[i].place, changes[i].fact);
        assert_false(served(ANN, 10));
        end();
    }
}

TEST(spares_replace_closed_items_while_they_last) {
    begin(10);
    keep(2, 0);
    assert_string_equal(served_ids(ANN, 2), "listed second ");
    put(ANN, 1, (struct fact){LISTED, 1, 0});
    assert_string_equal(served_ids(ANN, 2), "second spare ");
    assert_string_equal(served_ids(ANN, 2), "second spare ");
    put(ANN, 2, (struct fact){SPARE | SUBJECT_HIDING, 0, 0});
    assert_false(served(ANN, 2));
    end();
}

TEST(a_rater_is_renewed_before_others) {
    begin(0.00375);
    assert_true(served(ANN, 10));
    put(ANN, 1, (struct fact){OTHER, 5, 0});
    assert_false(served(ANN, 10));
    end();
}

TEST(a_model_at_rest_gives_exact_lists) {
    begin(10);
    world.now_s += 1.1;
    assert_false(served(ANN, 10));
    end();
}

TEST(no_load_keeps_a_list_beyond_the_limit) {
    begin(10);
    for (int second = 1; second <= LIST_STALE_S_MAX + 1; second++) {
        world.now_s++;
        spend(10);
        assert_int_equal(served(ANN, 10), second <= LIST_STALE_S_MAX);
    }
    end();
}

TEST(a_reader_of_an_earlier_model_gets_no_later_list) {
    begin(10);
    world.lease.version -= 2;
    assert_false(served(ANN, 10));
    end();
}

TEST(lists_stay_within_their_memory) {
    begin(0);
    lists_close(world.lists);
    world.lists = lists_open(50);
    keep(10, 0);
    assert_false(served(ANN, 10));
    end();
}

RUN_TESTS(CASE(with_time_to_spare_a_list_is_computed_again),
          CASE(one_renewal_under_way_holds_back_the_next),
          CASE(under_load_it_stands_in_for_its_own_question_only),
          CASE(it_never_stands_in_once_it_would_be_wrong),
          CASE(spares_replace_closed_items_while_they_last), CASE(a_rater_is_renewed_before_others),
          CASE(a_model_at_rest_gives_exact_lists), CASE(no_load_keeps_a_list_beyond_the_limit),
          CASE(a_reader_of_an_earlier_model_gets_no_later_list),
          CASE(lists_stay_within_their_memory))
