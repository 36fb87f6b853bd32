#include "forest/credits.h"

#include "forest/context.h"
#include "forest/edges.h"
#include "forest/topics.h"

/* A row takes up to 18 bytes for each host. */
enum { ROWS_MAX = 128, HOSTS_MAX = ROW_BYTES_MAX / 20 };

static const char row_prefix = 'c';

static void put_row(struct task *task, uint32_t number, const Kith__Chunk *row) {
    char key[9] = {row_prefix};
    store_be64(key + 1, number);
    task_put(task, &mail_table, bytes_at(key, sizeof key), row ? &row->base : NULL);
}

static bool take_row(void *argument, struct bytes key, struct bytes value) {
    (void)key;
    struct forest *forest = argument;
    const Kith__Chunk *row =
        state_unpack(forest->task->state, &kith__chunk__descriptor, value, &forest->arena);
    for (struct bytes run = row ? bytes_of_field(row->data) : bytes_of(""); run.size;) {
        struct edge credit = edge_take(&run);
        map_put(&forest->credits.stored, credit.target)->delta += credit.links;
    }
    forest->credits.rows++;
    arena_reset(&forest->arena);
    return row != NULL;
}

void credits_load(struct forest *forest) {
    state_scan(forest->task->state, &mail_table, forest->task->partition, bytes_at(&row_prefix, 1),
               take_row, forest);
}

static void absorb_news(struct credits *credits) {
    MAP_EACH (slot, &credits->news)
        map_put(&credits->stored, slot->key)->delta += slot->value.delta;
    map_clear(&credits->news);
}

void credits_send(struct forest *forest, bool may_wait) {
    struct credits *credits = &forest->credits;
    if (may_wait && credits->rows < ROWS_MAX &&
        credits->stored.count + credits->news.count <= HOSTS_MAX)
        return;
    absorb_news(credits);
    struct counts *counts = &forest->counts[0];
    MAP_EACH (slot, &credits->stored) {
        int64_t all = (int32_t)slot->value.delta, statics = (slot->value.delta - all) >> 32;
        if (!all && !statics) continue;
        counts_add(counts, by_type(COUNT_BOTH_CRAWLED, VARIANT_ALL, LINK_EXTERNAL), all);
        counts_add(counts, by_type(COUNT_BOTH_CRAWLED, VARIANT_STATIC, LINK_EXTERNAL), statics);
        ledger_send_counts(forest, slot->key, bytes_of(""), (struct stamp){0}, counts);
    }
    map_clear(&credits->stored);
    while (credits->rows) put_row(forest->task, --credits->rows, NULL);
}

void credits_store(struct forest *forest) {
    struct credits *credits = &forest->credits;
    if (credits->news.count == 0) return;
    forest->value.size = 0;
    MAP_EACH (slot, &credits->news)
        edge_add(&forest->value, (struct edge){slot->key, slot->value.delta});
    Kith__Chunk row = KITH__CHUNK__INIT;
    row.data = bytes_to_field(buffer_bytes(&forest->value));
    put_row(forest->task, credits->rows++, &row);
    absorb_news(credits);
}

void credits_free(struct credits *credits) {
    map_free(&credits->stored);
    map_free(&credits->news);
}
