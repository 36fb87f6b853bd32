#include "api/postbox.h"

#include "system/monitor.h"

struct postbox {
    struct monitor monitor;
    /* Posters wait on this, so that an arrival wakes only the taker. */
    pthread_cond_t finished;
    struct posting *first, **end;
    void (*ring)(void *argument);
    void *ring_argument;
    bool shut;
};

static const struct error stopping = {"kith is stopping"};

struct postbox *postbox_open(void) {
    struct postbox *box = NEW(struct postbox);
    *box = (struct postbox){.finished = PTHREAD_COND_INITIALIZER, .end = &box->first};
    monitor_init(&box->monitor);
    return box;
}

void postbox_shut(struct postbox *box) {
    monitor_enter(&box->monitor);
    box->shut = true;
    monitor_wake(&box->monitor);
    monitor_leave(&box->monitor);
    postbox_finish(box, postbox_take(box), &stopping);
}

void postbox_close(struct postbox *box) {
    free(box);
}

bool postbox_post(struct postbox *box, struct posting *posting, struct error *error) {
    *error = stopping;
    posting->error = error;
    posting->next = NULL;
    monitor_enter(&box->monitor);
    posting->outcome = box->shut ? POSTING_FAILED : POSTING_WAITS;
    if (!box->shut) {
        *box->end = posting;
        box->end = &posting->next;
        monitor_wake(&box->monitor);
        if (box->ring) box->ring(box->ring_argument);
    }
    while (posting->outcome == POSTING_WAITS) pthread_cond_wait(&box->finished, &box->monitor.lock);
    monitor_leave(&box->monitor);
    return posting->outcome == POSTING_DURABLE;
}

bool postbox_wait(struct postbox *box, int wait_ms) {
    struct timespec deadline = monitor_deadline(wait_ms);
    monitor_enter(&box->monitor);
    while (!box->first && !box->shut && monitor_wait_until(&box->monitor, deadline)) {
    }
    bool open = !box->shut;
    monitor_leave(&box->monitor);
    return open;
}

void postbox_set_bell(struct postbox *box, void (*ring)(void *argument), void *argument) {
    monitor_enter(&box->monitor);
    box->ring = ring;
    box->ring_argument = argument;
    if (ring && box->first) ring(argument);
    monitor_leave(&box->monitor);
}

bool postbox_is_empty(struct postbox *box) {
    monitor_enter(&box->monitor);
    bool empty = !box->first;
    monitor_leave(&box->monitor);
    return empty;
}

struct posting *postbox_take(struct postbox *box) {
    monitor_enter(&box->monitor);
    struct posting *taken = box->first;
    box->first = NULL;
    box->end = &box->first;
    monitor_leave(&box->monitor);
    return taken;
}

void postbox_finish(struct postbox *box, struct posting *taken, const struct error *failure) {
    if (!taken) return;
    monitor_enter(&box->monitor);
    for (struct posting *posting = taken; posting; posting = posting->next) {
        if (failure) *posting->error = *failure;
        posting->outcome = failure ? POSTING_FAILED : POSTING_DURABLE;
    }
    monitor_leave(&box->monitor);
    pthread_cond_broadcast(&box->finished);
}
