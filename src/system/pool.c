#include "system/pool.h"

#include <sched.h>
#include <stdatomic.h>

#include "system/monitor.h"
#include "system/priority.h"

const struct option_spec pool_options[] = {
    {"threads", OPTION_INT, "N", "0", "Worker threads; 0 is one for each core", .high = 1024},
    {0},
};

struct helper {
    struct pool *pool;
    size_t worker;
    pthread_t thread;
};

struct pool {
    struct workers workers;
    struct helper *helpers;
    struct monitor monitor;
    /* The caller waits on this, so that a helper who leaves wakes no others. */
    pthread_cond_t helper_left;
    /* Helpers join the posted loop only while `turn` is set. */
    workers_turn *turn;
    void *argument;
    size_t turns, helpers_inside;
    atomic_size_t next_index;
    bool closing;
};

static void take_turns(struct pool *pool, workers_turn *turn, size_t worker) {
    for (size_t index; (index = atomic_fetch_add(&pool->next_index, 1)) < pool->turns;) {
        turn(pool->argument, index, worker);
        priority_offer_core();
    }
}

static void *help(void *argument) {
    struct helper *helper = argument;
    struct pool *pool = helper->pool;
    monitor_enter(&pool->monitor);
    while (!pool->closing) {
        workers_turn *turn = pool->turn;
        if (!turn || atomic_load(&pool->next_index) >= pool->turns) {
            monitor_wait(&pool->monitor);
            continue;
        }
        pool->helpers_inside++;
        monitor_leave(&pool->monitor);
        take_turns(pool, turn, helper->worker);
        monitor_enter(&pool->monitor);
        if (--pool->helpers_inside == 0) pthread_cond_signal(&pool->helper_left);
    }
    monitor_leave(&pool->monitor);
    return NULL;
}

static void run(struct workers *workers, size_t turns, workers_turn *turn, void *argument) {
    struct pool *pool = (struct pool *)workers;
    if (turns < 2 || workers->count < 2) {
        for (size_t index = 0; index < turns; index++) {
            turn(argument, index, 0);
            priority_offer_core();
        }
        return;
    }
    monitor_enter(&pool->monitor);
    INVARIANT(!pool->turn);
    pool->turn = turn;
    pool->argument = argument;
    pool->turns = turns;
    atomic_store(&pool->next_index, 0);
    monitor_leave(&pool->monitor);
    monitor_wake(&pool->monitor);

    take_turns(pool, turn, 0);

    monitor_enter(&pool->monitor);
    pool->turn = NULL;
    while (pool->helpers_inside) pthread_cond_wait(&pool->helper_left, &pool->monitor.lock);
    monitor_leave(&pool->monitor);
}

static size_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

struct workers *pool_open(size_t count) {
    struct pool *pool = NEW(struct pool);
    if (count == 0) count = usable_cores();
    pool->workers = (struct workers){1, run};
    pool->helpers = NEW_ARRAY(struct helper, count);
    monitor_init(&pool->monitor);
    pthread_cond_init(&pool->helper_left, NULL);
    /* Where the system allows fewer threads, the work is shared among those that it gave. */
    for (; pool->workers.count < count; pool->workers.count++) {
        struct helper *helper = &pool->helpers[pool->workers.count];
        *helper = (struct helper){.pool = pool, .worker = pool->workers.count};
        if (pthread_create(&helper->thread, NULL, help, helper) != 0) break;
    }
    return &pool->workers;
}

void pool_close(struct workers *workers) {
    struct pool *pool = (struct pool *)workers;
    monitor_enter(&pool->monitor);
    pool->closing = true;
    monitor_leave(&pool->monitor);
    monitor_wake(&pool->monitor);
    for (size_t i = 1; i < workers->count; i++) pthread_join(pool->helpers[i].thread, NULL);
    free(pool->helpers);
    free(pool);
}
