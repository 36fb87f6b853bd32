/* Runs a topology's tasks on worker threads, in rounds. It knows no bus: one fills the inboxes,
 * carries away what the tasks sent and staged, and says when that has committed. */
#pragma once

#include "runtime/backfill.h"
#include "runtime/budget.h"
#include "runtime/observer.h"
#include "runtime/topology.h"

/* More than this many records in one burst, or still unread after it, are a backfill. */
enum { BACKFILL_RECORDS = 10000 };

/* --max-rejected judges no fewer records than this together. */
enum { JUDGED_RECORDS_MIN = 1000 };

struct running_operator {
    const struct operator_type *type;
    void *self;
};

/* A task's part in the commit that is under way. */
struct prepared {
    outgoing_list staged;
    struct arena arena;
    uint64_t inputs;
};

struct running_task {
    struct task task;
    VEC(struct record) inbox;
    VEC(struct running_operator) operators;
    bool has_view;
    bool has_worked; /* since engine_process() */
    bool has_sent;   /* straight to another task, in this commit */
    uint64_t unprepared_inputs;
    struct prepared prepared;
};

struct open_view {
    const struct view_type *type;
    void *view;
};

struct engine {
    const struct topology *topology;
    struct tables *tables;
    struct workers *workers;
    /* Outputs that go nowhere, NULL-terminated. */
    const struct topic *const *unwanted;
    const struct observer *observer; /* optional */
    int64_t now_ms;
    bool catching_up;
    /* This commit has records from outside, though perhaps only routed ones. */
    bool has_received;
    /* What a crash takes from the store can be read again, from changelogs or from files. */
    bool can_replay;
    /* The engine counts, and the bus says what is restored and unread. */
    struct health health;

    VEC(struct running_task *) tasks; /* in the order started */
    VEC(struct open_view) views;
    struct backfill backfill;
    uint64_t rounds;
    bool is_open;
};

/* Set the first fields, then open. That loads the views. */
void engine_open(struct engine *engine);
/* Drops whatever is not committed. */
void engine_close(struct engine *engine);

struct running_task *engine_start(struct engine *engine, const struct topic *input,
                                  uint32_t partition);
void engine_stop(struct engine *engine, struct running_task *running);

/* The task that is to get a routed record at once, or NULL if the bus is to carry it. */
typedef struct running_task *engine_addressee(void *argument, const struct outgoing *sent);

/* Empties the inboxes through the operators, until they have sent each other all that they can.
 * It must come between deferred work and the commit. */
void engine_process(struct engine *engine, engine_addressee *addressee, void *argument);
/* Only the inboxes of the input topics. Their tasks have no state, so they alone may run while a
 * commit is under way. What they write belongs to the next one. Returns the bytes of that. */
size_t engine_process_inputs(struct engine *engine);
/* One slice of deferred work for each task that has some. Returns whether any had. */
bool engine_work(struct engine *engine);
/* Whether some of that work has filled the commit. */
bool engine_wants_commit(const struct engine *engine);
bool engine_work_is_awaited(const struct engine *engine);
size_t engine_task_backlog(const struct running_task *running);
size_t engine_backlog(const struct engine *engine);

/* Has the operators stage all that belongs to this commit, and sets it aside as `prepared`. The
 * bus then empties `routed`. Fails if the state has. */
MUST_USE bool engine_prepare(struct engine *engine, struct error *error);
/* Adds the prepared rows to the tables' batch. */
void engine_store_rows(struct engine *engine);
/* After the tables are written: updates the views, forgets what was prepared and trims caches. */
void engine_committed(struct engine *engine);

/* Tells the observer how things stand. engine_committed() does that too. */
void engine_report(struct engine *engine);

/* A committed row from elsewhere: adds it to the tables' batch and to the views. */
void engine_follow_row(struct engine *engine, const struct topic *table, uint32_t partition,
                       struct bytes key, struct bytes value);
