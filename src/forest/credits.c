#include "forest/credits.h"

#include "forest/context.h"
#include "forest/topics.h"

enum { ROWS_MAX = 128, HOSTS_MAX = 40000, NEWS_BYTES_MAX = ROW_BYTES_MAX - 16 };

static const char row_prefix = 'c';

static void put_row(struct task *task, uint32_t number, const Kith__Chunk *row) {
    char key[9] = {row_prefix};
    store_be64(key + 1, number);
    task_put(task, &mail_table, bytes_at(key, sizeof key), row ? &row->base : NULL);
}

static void add_up(struct credits *credits, struct bytes run) {
    while (run.size) {
        struct edge credit = edge_take(&run);
        map_put(&credits->sums, credit.target)->delta +=
            credit.links % 2 + credit.links / 2 * (1 + (INT64_C(1) << 32));
    }
}

static void take_news(struct credits *credits) {
    add_up(credits, buffer_bytes(&credits->news));
    buffer_free(&credits->news);
}

static bool take_row(void *argument, struct bytes key, struct bytes value) {
    (void)key;
    struct forest *forest = argument;
    const Kith__Chunk *row =
        state_unpack(forest->task->state, &kith__chunk__descriptor, value, &forest->arena);
    if (row) add_up(&forest->credits, bytes_of_field(row->data));
    forest->credits.rows++;
    arena_reset(&forest->arena);
    return row != NULL;
}

void credits_load(struct forest *forest) {
    state_scan(forest->task->state, &mail_table, forest->task->partition, bytes_at(&row_prefix, 1),
               take_row, forest);
}

void credits_send(struct forest *forest, bool may_wait) {
    struct credits *credits = &forest->credits;
    if (may_wait && credits->rows < ROWS_MAX && credits->sums.count <= HOSTS_MAX &&
        credits->news.size <= NEWS_BYTES_MAX)
        return;
    take_news(credits);
    struct counts *counts = &forest->counts[0];
    MAP_EACH (slot, &credits->sums) {
        int64_t all = (int32_t)slot->value.delta, statics = (slot->value.delta - all) >> 32;
        if (!all && !statics) continue;
        counts_add(counts, by_type(COUNT_BOTH_CRAWLED, VARIANT_ALL, LINK_EXTERNAL), all);
        counts_add(counts, by_type(COUNT_BOTH_CRAWLED, VARIANT_STATIC, LINK_EXTERNAL), statics);
        ledger_send_counts(forest, slot->key, bytes_of(""), (struct stamp){0}, counts);
    }
    map_free(&credits->sums);
    while (credits->rows) put_row(forest->task, --credits->rows, NULL);
}

void credits_store(struct forest *forest) {
    struct credits *credits = &forest->credits;
    if (credits->news.size == 0) return;
    Kith__Chunk row = KITH__CHUNK__INIT;
    row.data = bytes_to_field(buffer_bytes(&credits->news));
    put_row(forest->task, credits->rows++, &row);
    take_news(credits);
}

void credits_free(struct credits *credits) {
    map_free(&credits->sums);
    buffer_free(&credits->news);
}
