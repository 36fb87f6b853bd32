#include "forest/ledger.h"

#include "forest/context.h"
#include "forest/edges.h"
#include "forest/host.h"
#include "hosts/table.h"

static void close_minute(struct ledger *ledger) {
    window_pack(&ledger->minute, &ledger->earlier_minutes);
    memset(ledger->minute.counts, 0, sizeof ledger->minute.counts);
}

void ledger_send_counts(struct forest *forest, uint64_t host, struct bytes name,
                        struct stamp first_crawl, struct counts *counts) {
    if (!first_crawl.order && !counts->words_in_use) return;
    struct draft draft = draft_begin(forest, LETTER_HOST, (struct node_key){host, ID_HOST}, name);
    stamp_add(draft.out, &(struct stamp){0}, first_crawl);
    counts_pack(counts, draft.out);
    draft_end(draft);
    counts_clear(counts);
}

static void send_for_host(struct forest *forest, struct ledger *ledger) {
    ledger_send_counts(forest, ledger->host, ledger->name, ledger->first_crawl, &ledger->counts);
    edges_sum(&ledger->edges);
    edges_send(forest, (struct node_key){ledger->host, FIRST_BLOCK}, ledger->edges.items,
               ledger->edges.count);
    ledger->edges.count = 0;
    close_minute(ledger);
    if (ledger->earlier_minutes.size) {
        struct draft draft = draft_begin(
            forest, LETTER_ACTIVITY, (struct node_key){ledger->host, ID_ACTIVITY}, ledger->name);
        buffer_add(draft.out, buffer_bytes(&ledger->earlier_minutes));
        draft_end(draft);
        windows_add(&forest->minutes, buffer_bytes(&ledger->earlier_minutes));
    }
    ledger->earlier_minutes.size = 0;
    ledger->first_crawl = (struct stamp){0};
    ledger->name = (struct bytes){0};
    arena_reset(&ledger->arena);
}

struct ledger *ledger_for(struct forest *forest, uint64_t host) {
    struct ledger *ledger = &forest->ledger;
    if (ledger->host != host) send_for_host(forest, ledger);
    ledger->host = host;
    return ledger;
}

void ledger_name(struct ledger *ledger, struct bytes name) {
    if (ledger->name.size == 0) ledger->name = arena_copy(&ledger->arena, name);
}

int64_t *ledger_activity(struct ledger *ledger, int64_t time_ms) {
    if ((uint64_t)time_ms - (uint64_t)ledger->minute.start_ms >= MINUTE_MS) {
        close_minute(ledger);
        ledger->minute.start_ms = window_start(time_ms, MINUTE_MS);
    }
    return ledger->minute.counts;
}

void ledger_flush(struct forest *forest) {
    send_for_host(forest, &forest->ledger);
}

void ledger_free(struct ledger *ledger) {
    buffer_free(&ledger->earlier_minutes);
    VEC_FREE(&ledger->edges);
    arena_free(&ledger->arena);
}
