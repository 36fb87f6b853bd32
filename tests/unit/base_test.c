#include "base/names.h"
#include "base/options.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/text.h"
#include "proto/events.pb-c.h"
#include "support/test.h"
#include "json/writer.h"

TEST(a_map_agrees_with_an_array) {
    enum { KEYS = 300 };
    uint64_t plain[KEYS] = {0};
    struct map map = {0};
    struct random random = {7};
    for (uint64_t step = 1; step <= 50000; step++) {
        uint32_t key = random_below(&random, KEYS);
        plain[key] = random_below(&random, 3) ? step : 0;
        if (plain[key])
            map_put(&map, key)->number = step;
        else
            map_remove(&map, key);
        key = random_below(&random, KEYS);
        const union map_value *found = map_find(&map, key);
        assert_int_equal(found ? found->number : 0, plain[key]);
    }
    size_t present = 0, visited = 0;
    for (size_t key = 0; key < KEYS; key++) present += plain[key] != 0;
    MAP_EACH (slot, &map) visited += slot->value.number == plain[slot->key];
    assert_int_equal(visited, present);
    assert_int_equal(map.count, present);
    map_free(&map);
}

TEST(names_keep_their_numbers) {
    struct names names = {0};
    assert_int_equal(names_add(&names, bytes_of("7")), 0);
    assert_int_equal(names_add(&names, bytes_of("007")), 1);
    assert_int_equal(names_add(&names, bytes_of("7")), 0);
    names_forget(&names, 0);
    assert_int_equal(names_find(&names, bytes_of("7")), NAME_NONE);
    assert_int_equal(names_add(&names, bytes_of("7")), 2);
    assert_string_equal(names_text(&names, 1), "007");
    names_free(&names);
}

TEST(outside_text_cannot_steer_a_terminal) {
    struct buffer out = {0};
    text_add_printable(&out, bytes_of("b\xc3\xbc\n\x1b[2J\xff\xc2\x9b"));
    assert_string_equal(buffer_text(&out), "b\xc3\xbc\\x0a\\x1b[2J\\xff\\xc2\\x9b");
    buffer_free(&out);
}

TEST(options_check_their_values) {
    static const struct option_spec table[] = {
        {"size", OPTION_SIZE, "SIZE", "1K", .help = ""},
        {"count", OPTION_INT, "N", "1", "", .low = 1, .high = 9},
        {"mode", OPTION_CHOICE, "fast|exact", "fast", .help = ""},
        {0},
    };
    struct options options = {0};
    struct error error;
    options_add(&options, table);
    assert_int_equal(options_int(&options, "size"), 1024);
    assert_true(options_set(&options, "size", "1.5G", &error));
    assert_int_equal(options_int(&options, "size"), 3 << 29);
    assert_false(options_set(&options, "count", "10", &error));
    assert_string_equal(error.text, "--count: 10 is not between 1 and 9");
    assert_false(options_set(&options, "count", "1.5", &error));
    assert_false(options_set(&options, "mode", "exac", &error));
    assert_true(options_set(&options, "mode", "exact", &error));
    options_free(&options);
}

TEST(a_message_prints_as_json) {
    Kith__RatingEvent event = KITH__RATING_EVENT__INIT;
    event.user = "a\"\n\xff";
    event.value_case = KITH__RATING_EVENT__VALUE_RATING;
    event.rating = 0.1;
    struct buffer out = {0};
    json_add_message(&out, &event.base);
    assert_string_equal(buffer_text(&out),
                        "{\"user\":\"a\\\"\\u000a\\ufffd\",\"item\":\"\",\"rating\":0.1,"
                        "\"deleted\":false,\"hidden\":false,\"title\":\"\"}");
    buffer_free(&out);
}

TEST(a_sort_is_ascending_and_stable) {
    struct random random = {1};
    keyed_list list = {0};
    for (int round = 0; round < 400; round++) {
        size_t count = random_below(&random, 1U << round % 14);
        uint64_t *keys = NEW_ARRAY(uint64_t, count);
        uint64_t bits = random_next(&random) & random_next(&random) >> round % 64;
        list.count = 0;
        for (size_t i = 0; i < count; i++) {
            keys[i] = (random_next(&random) & bits) >> (round % 3 ? 0 : random_below(&random, 64));
            VEC_PUSH(&list, (struct keyed){keys[i], i});
        }
        keyed_sort(&list);
        assert_int_equal(list.count, count);
        VEC_EACH (item, &list) {
            assert_true(item->key == keys[item->value]);
            assert_true(item == list.items || item[-1].key < item->key ||
                        (item[-1].key == item->key && item[-1].value < item->value));
        }
        free(keys);
    }
    VEC_FREE(&list);
}

RUN_TESTS(CASE(a_sort_is_ascending_and_stable), CASE(a_map_agrees_with_an_array),
          CASE(names_keep_their_numbers), CASE(outside_text_cannot_steer_a_terminal),
          CASE(options_check_their_values), CASE(a_message_prints_as_json))
