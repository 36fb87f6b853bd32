/* The inside of a board, for the files that fill it and answer from it. */
#pragma once

#include "dashboard/board.h"
#include "dashboard/crawl.h"
#include "dashboard/recent.h"
#include "dashboard/trends.h"
#include "system/monitor.h"

struct board {
    /* Guards all the rest. */
    struct monitor monitor;
    bool has_api, was_asked;
    const char *token; /* for relayed requests */

    struct crawl crawl;
    struct roster users; /* Recommendations, by user_measures */
    struct recent alerts, rejected;
    struct trends trends;
    uint64_t outputs;

    /* The last report: a BoardState and an InstanceTable. */
    struct buffer state, instances;
    int64_t reported_ms;
    char *folder; /* without a broker, once loaded */
};

/* What users can be sorted by, NULL-terminated. */
extern const char *const user_measures[];

/* Each of these takes the lock itself. */

/* `time_ms` orders alerts and rejected records. */
void board_take_at(struct board *board, const struct outgoing *record, int64_t time_ms);
/* The same for a message, which it may change. NULL is a tombstone. */
void board_take_message(struct board *board, const struct topic *topic, struct bytes key,
                        ProtobufCMessage *message, int64_t time_ms);
/* Forgets all records and history. */
void board_clear(struct board *board);

struct board_news {
    /* The board adds its own counts, the time and the version. */
    Kith__BoardState state;
    Kith__InstanceTable instances;
    /* Kept in the history if the phase is LIVE, with the lag and backlog of the state's summary. */
    uint64_t events;
    VEC(struct gauge) gauges;
};

#define BOARD_NEWS_INIT                                                                            \
    { .state = KITH__BOARD_STATE__INIT, .instances = KITH__INSTANCE_TABLE__INIT }

void board_tell(struct board *board, const struct board_news *news);

/* Inside the lock. */
Kith__BoardState *board_state(const struct board *board, struct arena *arena);
