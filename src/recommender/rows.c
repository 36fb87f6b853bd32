#include "recommender/rows.h"

enum { CHUNK_KEY_TAIL = 1 + sizeof(uint64_t) };

static void add_id(struct buffer *out, const char *id) {
    buffer_add(out, bytes_at(id, strlen(id) + 1));
}

/* Empty if no whole id is left. */
static struct bytes take_id(struct bytes *ids) {
    size_t size = strnlen(ids->data, ids->size);
    if (size == ids->size) return bytes_of("");
    struct bytes id = bytes_at(ids->data, size);
    *ids = bytes_after(*ids, size + 1);
    return id;
}

void rows_put_chunk(struct task *task, const struct model *model, uint32_t user, uint32_t chunk,
                    struct buffer *scratch) {
    scratch->size = 0;
    add_id(scratch, matrix_id(&model->matrix, USERS, user));
    buffer_add_be64(scratch, chunk);
    size_t key_size = scratch->size, count = 0;

    const struct history *history = &model->histories.items[user];
    Kith__FactChunk row = KITH__FACT_CHUNK__INIT;
    float ratings[CHUNK_FACTS];
    int64_t steps_ms[CHUNK_FACTS], time_ms = 0;
    for (uint32_t place = chunk * CHUNK_FACTS; place < history->count && count < CHUNK_FACTS;) {
        struct fact fact = history_fact(history, place++);
        INVARIANT(fact.subject != SUBJECT_NONE);
        add_id(scratch, matrix_id(&model->matrix, ITEMS, fact_item(fact)));
        if (fact.subject & SUBJECT_HIDING) row.hidings |= 1U << count;
        ratings[count] = fact.rating;
        steps_ms[count++] = fact.time_ms - time_ms;
        time_ms = fact.time_ms;
    }
    row.items = bytes_to_field(bytes_after(buffer_bytes(scratch), key_size));
    row.ratings = ratings;
    row.time_steps_ms = steps_ms;
    row.n_ratings = row.n_time_steps_ms = count;
    task_put(task, &facts_table, bytes_at(scratch->data, key_size), count ? &row.base : NULL);
}

static bool apply_chunk(struct model *model, struct bytes key, const Kith__FactChunk *row) {
    size_t count = row ? row->n_ratings : 0;
    if (key.size <= CHUNK_KEY_TAIL || count > CHUNK_FACTS || (row && row->n_time_steps_ms != count))
        return false;
    uint32_t user = model_node(model, USERS, bytes_at(key.data, key.size - CHUNK_KEY_TAIL));
    uint32_t first = (uint32_t)load_be64(key.data + key.size - sizeof(uint64_t)) * CHUNK_FACTS;
    struct history *history = &model->histories.items[user];
    history_drop_index(history);
    struct bytes ids = row ? bytes_of_field(row->items) : bytes_of("");
    int64_t time_ms = 0;
    for (uint32_t k = 0; k < count; k++) {
        struct bytes id = take_id(&ids);
        if (!id.size) return false;
        uint32_t subject = model_node(model, ITEMS, id) | (row->hidings >> k & 1) * SUBJECT_HIDING;
        time_ms += row->time_steps_ms[k];
        model_put_fact(model, user, first + k, (struct fact){subject, row->ratings[k], time_ms});
    }
    for (uint32_t k = (uint32_t)count; k < CHUNK_FACTS && first + k < history->count; k++)
        model_put_fact(model, user, first + k, FACT_NONE);
    if (!row) model_loosen(model, USERS, user);
    return true;
}

void rows_put_weights(struct task *task, const struct model *model, enum axis axis, uint32_t node,
                      struct buffer *scratch) {
    struct cells weights = weights_row(&model->weights, axis, node);
    scratch->size = 0;
    for (uint32_t k = 0; k < weights.count; k++)
        add_id(scratch, matrix_id(&model->matrix, axis, weights.others[k]));
    Kith__WeightRow row = KITH__WEIGHT_ROW__INIT;
    row.ids = bytes_to_field(buffer_bytes(scratch));
    row.weights = (float *)weights.values;
    row.n_weights = weights.count;
    task_put(task, weights_table(axis), bytes_of(matrix_id(&model->matrix, axis, node)),
             weights.count ? &row.base : NULL);
}

static bool apply_weights(struct model *model, enum axis axis, struct bytes key,
                          const Kith__WeightRow *row, struct arena *arena) {
    uint32_t node = model_node(model, axis, key);
    size_t count = row ? row->n_weights : 0;
    struct scored *entries = ARENA_ARRAY(arena, struct scored, count);
    struct bytes ids = row ? bytes_of_field(row->ids) : bytes_of("");
    for (size_t k = 0; k < count; k++) {
        struct bytes id = take_id(&ids);
        if (!id.size || bytes_equal(id, key) || !isnormal(row->weights[k])) return false;
        entries[k] = (struct scored){model_node(model, axis, id), row->weights[k]};
    }
    model_set_weights(model, axis, node, row_create(entries, count));
    return true;
}

void rows_put_title(struct task *task, const struct model *model, uint32_t item) {
    const struct title *title = model_title(model, item);
    Kith__ItemTitle row = KITH__ITEM_TITLE__INIT;
    if (title) {
        row.title = (char *)title->text;
        row.time_ms = title->time_ms;
    }
    task_put(task, &titles_table, bytes_of(matrix_id(&model->matrix, ITEMS, item)),
             title ? &row.base : NULL);
}

void rows_put_blend(struct task *task, const struct model *model) {
    Kith__BlendSums row = blend_sums_row(&model->blend.sums[task->partition]);
    task_put(task, &blend_table, bytes_of("sums"), &row.base);
}

static const ProtobufCMessageDescriptor *row_type(const struct topic *table) {
    return table == &facts_table    ? &kith__fact_chunk__descriptor
           : table == &titles_table ? &kith__item_title__descriptor
           : table == &blend_table  ? &kith__blend_sums__descriptor
                                    : &kith__weight_row__descriptor;
}

void rows_apply(struct model *model, struct state *state, const struct outgoing *row,
                struct arena *arena) {
    const struct topic *table = row->topic;
    void *value = row->value.data ? state_unpack(state, row_type(table), row->value, arena) : NULL;
    bool sound = true;
    if (table == &facts_table) {
        sound = apply_chunk(model, row->key, value);
    } else if (table == &titles_table) {
        const Kith__ItemTitle *title = value;
        model_set_title(model, model_node(model, ITEMS, row->key), title ? title->title : NULL,
                        title ? title->time_ms : 0);
    } else if (table == &blend_table) {
        blend_sums_load(&model->blend.sums[row->partition], value);
        blend_solve(&model->blend);
    } else {
        enum axis axis = table == &user_weights_table ? USERS : ITEMS;
        sound = apply_weights(model, axis, row->key, value, arena);
    }
    if (!sound) state_fail(state, "a stored row of %s is damaged", table->name);
}
