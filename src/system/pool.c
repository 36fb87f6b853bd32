#include "system/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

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
    pthread_mutex_t lock;
    pthread_cond_t loop_posted, helper_left;
    /* Helpers join the posted loop only while `turn` is set. */
    workers_turn *turn;
    void *argument;
    size_t turns, helpers_inside;
    atomic_size_t next_index;
    bool closing;
};

static void take_turns(struct pool *pool, workers_turn *turn, size_t worker) {
    for (size_t index; (index = atomic_fetch_add(&pool->next_index, 1)) < pool->turns;)
        turn(pool->argument, index, worker);
}

static void *help(void *argument) {
    struct helper *helper = argument;
    struct pool *pool = helper->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        workers_turn *turn = pool->turn;
        if (!turn || atomic_load(&pool->next_index) >= pool->turns) {
            pthread_cond_wait(&pool->loop_posted, &pool->lock);
            continue;
        }
        pool->helpers_inside++;
        pthread_mutex_unlock(&pool->lock);
        take_turns(pool, turn, helper->worker);
        pthread_mutex_lock(&pool->lock);
        if (--pool->helpers_inside == 0) pthread_cond_signal(&pool->helper_left);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void run(struct workers *workers, size_t turns, workers_turn *turn, void *argument) {
    struct pool *pool = (struct pool *)workers;
    if (turns < 2 || workers->count < 2) {
        workers_for(&workers_alone, turns, turn, argument);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    INVARIANT(!pool->turn);
    pool->turn = turn;
    pool->argument = argument;
    pool->turns = turns;
    atomic_store(&pool->next_index, 0);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->loop_posted);

    take_turns(pool, turn, 0);

    pthread_mutex_lock(&pool->lock);
    pool->turn = NULL;
    while (pool->helpers_inside) pthread_cond_wait(&pool->helper_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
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
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->loop_posted, NULL);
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
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->loop_posted);
    for (size_t i = 1; i < workers->count; i++) pthread_join(pool->helpers[i].thread, NULL);
    free(pool->helpers);
    free(pool);
}
