#include "recommender/erasures.h"

#include "recommender/tables.h"

enum { KEY_BYTES = 1 + sizeof(uint64_t) };

static const char axis_letters[] = {[USERS] = 'u', [ITEMS] = 'i'};

struct loading {
    struct erasures *erasures;
    struct arena arena;
};

static bool load_row(void *argument, struct bytes key, struct bytes value) {
    struct loading *loading = argument;
    const Kith__Erasure *row = state_unpack(loading->erasures->task->state,
                                            &kith__erasure__descriptor, value, &loading->arena);
    if (!row || key.size != KEY_BYTES) return false;
    enum axis axis = key.data[0] == axis_letters[USERS] ? USERS : ITEMS;
    map_put(&loading->erasures->times_ms[axis], load_be64(key.data + 1))->delta = row->time_ms;
    arena_reset(&loading->arena);
    return true;
}

void erasures_open(struct erasures *erasures, struct task *task) {
    *erasures = (struct erasures){.task = task};
    struct loading loading = {.erasures = erasures};
    state_scan(task->state, &erasures_table, task->partition, bytes_of(""), load_row, &loading);
    arena_free(&loading.arena);
}

void erasures_close(struct erasures *erasures) {
    map_free(&erasures->times_ms[USERS]);
    map_free(&erasures->times_ms[ITEMS]);
}

void erasures_add(struct erasures *erasures, enum axis axis, const char *id, int64_t time_ms) {
    if (erasures_cover(erasures, axis, id, time_ms)) return;
    uint64_t hash = state_hash(erasures->task->state, bytes_of(id));
    map_put(&erasures->times_ms[axis], hash)->delta = time_ms;
    char key[KEY_BYTES] = {axis_letters[axis]};
    store_be64(key + 1, hash);
    Kith__Erasure row = KITH__ERASURE__INIT;
    row.time_ms = time_ms;
    task_put(erasures->task, &erasures_table, bytes_at(key, sizeof key), &row.base);
}

bool erasures_cover(const struct erasures *erasures, enum axis axis, const char *id,
                    int64_t time_ms) {
    if (erasures->times_ms[axis].count == 0) return false;
    const union map_value *erased =
        map_find(&erasures->times_ms[axis], state_hash(erasures->task->state, bytes_of(id)));
    return erased && time_ms < erased->delta;
}
