#include "verify_ratings/verify.h"

#include "verify_ratings/audit.h"

struct reading {
    struct audit *audit;
    void *view;
    const struct topic *table;
    uint32_t partition;
    struct map erased_ms[2]; /* by the hash of the id */
    size_t ratings;
};

static void *unpack(struct audit *audit, const ProtobufCMessageDescriptor *type,
                    struct bytes value) {
    return state_unpack(audit->state, type, value, &audit->arena);
}

static void read_erasure(struct reading *reading, const char *key, struct bytes value) {
    const Kith__Erasure *row = unpack(reading->audit, &kith__erasure__descriptor, value);
    struct map *erased = &reading->erased_ms[key[0] == 'u' ? USERS : ITEMS];
    if (row) map_put(erased, load_be64(key + 1))->delta = row->time_ms;
}

static void check_not_erased(struct reading *reading, enum axis axis, const char *id,
                             int64_t time_ms) {
    const union map_value *erased =
        map_find(&reading->erased_ms[axis], state_hash(reading->audit->state, bytes_of(id)));
    if (erased && time_ms < erased->delta)
        audit_differs(reading->audit, "%s was erased, but is still in %s", id,
                      reading->table->name);
}

/* The id that starts at *at in a field of NUL-terminated ones. Empty past the end. */
static const char *next_id(struct audit *audit, ProtobufCBinaryData field, size_t *at) {
    struct bytes rest = bytes_after(bytes_of_field(field), *at < field.len ? *at : field.len);
    rest.size = strnlen(rest.data, rest.size);
    *at += rest.size + 1;
    return arena_text(&audit->arena, rest);
}

static void read_facts(struct reading *reading, const char *user_id, struct bytes value) {
    struct plain *plain = &reading->audit->plain;
    const Kith__FactChunk *row = unpack(reading->audit, &kith__fact_chunk__descriptor, value);
    uint32_t user = plain_node(plain, USERS, user_id);
    int64_t time_ms = 0;
    for (size_t k = 0, at = 0; row && k < row->n_ratings && k < row->n_time_steps_ms; k++) {
        const char *item_id = next_id(reading->audit, row->items, &at);
        uint32_t item = plain_node(plain, ITEMS, item_id);
        time_ms += row->time_steps_ms[k];
        check_not_erased(reading, USERS, user_id, time_ms);
        check_not_erased(reading, ITEMS, item_id, time_ms);
        if (isnan(row->ratings[k])) continue;
        if (row->hidings >> k % 32 & 1) {
            VEC_PUSH(&plain_at(plain, USERS, user)->hidden, item);
        } else {
            plain_add_rating(plain, user, item, row->ratings[k]);
            reading->ratings++;
        }
    }
}

static void read_weights(struct audit *audit, enum axis axis, const char *id, struct bytes value) {
    const Kith__WeightRow *row = unpack(audit, &kith__weight_row__descriptor, value);
    uint32_t node = plain_node(&audit->plain, axis, id);
    for (size_t k = 0, at = 0; row && k < row->n_weights; k++) {
        uint32_t other = plain_node(&audit->plain, axis, next_id(audit, row->ids, &at));
        VEC_PUSH(&plain_at(&audit->plain, axis, node)->row,
                 (struct plain_entry){other, row->weights[k]});
    }
}

static bool read_row(void *argument, struct bytes key, struct bytes value) {
    struct reading *reading = argument;
    struct audit *audit = reading->audit;
    const struct topic *table = reading->table;
    if (topics_include(recommender_view.tables, table))
        recommender_view.apply(reading->view, table, reading->partition, key, value);
    if (audit->state->failed) return false;

    arena_reset(&audit->arena);
    const char *id = arena_text(&audit->arena, key);
    if (table == &erasures_table && key.size == 1 + sizeof(uint64_t)) {
        read_erasure(reading, id, value);
    } else if (table == &facts_table) {
        read_facts(reading, id, value);
    } else if (table == &user_weights_table || table == &item_weights_table) {
        read_weights(audit, table == &user_weights_table ? USERS : ITEMS, id, value);
    } else if (table == &titles_table) {
        const Kith__ItemTitle *title = unpack(audit, &kith__item_title__descriptor, value);
        if (title) check_not_erased(reading, ITEMS, id, title->time_ms);
    } else if (table == &lists_table) {
        audit->has_lists = true;
        plain_node(&audit->plain, USERS, id);
    }
    return true;
}

/* Returns the number of ratings. */
static size_t read_tables(struct audit *audit, void *view) {
    const struct topic *const *tables =
        TOPICS(&erasures_table, &facts_table, &user_weights_table, &item_weights_table,
               &titles_table, &blend_table, &lists_table);
    struct reading reading = {audit, .view = view};
    for (; (reading.table = *tables); tables++)
        for (reading.partition = 0; reading.partition < audit->state->partitions;
             reading.partition++)
            state_scan(audit->state, reading.table, reading.partition, bytes_of(""), read_row,
                       &reading);
    map_free(&reading.erased_ms[USERS]);
    map_free(&reading.erased_ms[ITEMS]);
    return reading.ratings;
}

static void check_no_pair_twice(struct audit *audit) {
    const struct plain *plain = &audit->plain;
    uint32_t *last_user = NEW_ARRAY(uint32_t, plain->nodes[ITEMS].count);
    for (uint32_t user = 0; user < plain->nodes[USERS].count; user++) {
        VEC_EACH (rating, &plain_at(plain, USERS, user)->ratings) {
            if (last_user[rating->other] == user + 1)
                audit_differs(audit, "user %s has two ratings of %s",
                              names_text(&plain->ids[USERS], user),
                              names_text(&plain->ids[ITEMS], rating->other));
            last_user[rating->other] = user + 1;
        }
    }
    free(last_user);
}

static void check_all(struct audit *audit, size_t ratings) {
    check_no_pair_twice(audit);
    model_derive(audit->model, &workers_alone);
    plain_derive(&audit->plain);
    if (audit->model->paper) {
        size_t roots = audit_paper(audit);
        buffer_printf(audit->report,
                      "recommender: %zu ratings, and the GENs and lists of %zu users", ratings,
                      roots);
    } else {
        size_t weights = audit_rows(audit, USERS) + audit_rows(audit, ITEMS);
        size_t lists = audit_lists(audit);
        buffer_printf(audit->report, "recommender: %zu ratings, %zu weights and %zu lists", ratings,
                      weights, lists);
    }
    if (audit->differences)
        buffer_printf(audit->report, "; %zu differences\n", audit->differences);
    else
        buffer_printf(audit->report, "; no difference\n");
}

bool ratings_verify(struct state *state, struct buffer *report) {
    struct audit audit = {.state = state, .report = report};
    struct plain *plain = &audit.plain;
    if (!scale_from_options(state->options, &plain->scale)) return true;
    plain->like_at = options_text(state->options, "like-at")
                         ? options_real(state->options, "like-at")
                         : plain->scale.low + 0.75 * (plain->scale.high - plain->scale.low);
    plain->ids[USERS].seed = plain->ids[ITEMS].seed = state->hash_seed;
    struct recommender *view = recommender_view.open(state);
    audit.model = &view->model;
    audit.taste = taste_open(audit.model);

    size_t ratings = read_tables(&audit, view);
    if (!state->failed) check_all(&audit, ratings);

    taste_close(audit.taste);
    recommender_view.close(view);
    plain_free(plain);
    arena_free(&audit.arena);
    return !audit.differences && !state->failed;
}
