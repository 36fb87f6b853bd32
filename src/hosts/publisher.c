#include "hosts/publisher.h"

#include <math.h>

struct published {
    double gen; /* NaN for a record whose contents are not known */
    bool exists, crawled;
};

static struct published *published_of(struct publisher *self, uint32_t node) {
    while (self->published.count <= node) VEC_PUSH(&self->published, (struct published){0});
    return &self->published.items[node];
}

void publisher_recall(struct publisher *publisher, uint32_t node) {
    *published_of(publisher, node) = (struct published){.gen = NAN, .exists = true};
    publisher->unchecked = publisher->published.count;
}

void publisher_start(struct publisher *publisher, double tolerance) {
    publisher->tolerance = tolerance;
    publisher->watch = host_view_watch(publisher->view, publisher->seed, tolerance);
}

void publisher_stop(struct publisher *publisher) {
    if (publisher->watch) host_view_unwatch(publisher->view, publisher->watch);
    publisher->watch = NULL;
    publisher->unchecked = publisher->published.count;
}

void publisher_free(struct publisher *publisher) {
    publisher_stop(publisher);
    VEC_FREE(&publisher->published);
}

size_t publisher_backlog(const struct publisher *publisher) {
    return publisher->unchecked +
           (publisher->watch ? host_view_backlog(publisher->view, publisher->watch) : 0);
}

/* The row says only that a record exists, so a GEN that moves costs no write to the store. */
static void put_row(const struct publisher *self, const struct graph_host *seed,
                    const struct graph_host *host, bool exists) {
    char key[2 * sizeof(uint64_t)];
    store_be64(key, seed->hash);
    store_be64(key + sizeof(uint64_t), host->hash);
    Kith__PublishedCloseness row = KITH__PUBLISHED_CLOSENESS__INIT;
    row.seed = seed->name;
    row.host = host->name;
    task_put(self->task, &published_table, bytes_at(key, sizeof key), exists ? &row.base : NULL);
}

static void put_record(const struct publisher *self, const struct graph_host *seed,
                       const struct graph_host *host, double gen, struct buffer *key) {
    key->size = 0;
    buffer_add(key, bytes_of(seed->name));
    buffer_add_char(key, ' ');
    buffer_add(key, bytes_of(host->name));
    if (!self->watch || gen == INFINITY) {
        task_put(self->task, &closeness_topic, buffer_bytes(key), NULL);
        return;
    }
    Kith__Closeness record = KITH__CLOSENESS__INIT;
    record.seed = seed->name;
    record.host = host->name;
    record.gen = gen;
    record.crawled = host->crawled;
    record.error_bound = (1 + standing_bound(self->watch->standing)) * (1 + self->tolerance) - 1;
    record.time_ms = self->task->now_ms;
    task_put(self->task, &closeness_topic, buffer_bytes(key), &record.base);
}

static void update(struct publisher *self, uint32_t node, struct buffer *key) {
    const struct graph_host *hosts = self->view->hosts.hosts.items;
    if (node == self->seed || !*hosts[node].name) return;
    struct published *old = published_of(self, node);
    double gen = self->watch ? standing_gen(self->watch->standing, node) : INFINITY;
    struct published now = {gen, gen < INFINITY, hosts[node].crawled};
    if (now.exists != old->exists)
        put_row(self, &hosts[self->seed], &hosts[node], now.exists);
    else if (!now.exists ||
             (now.crawled == old->crawled && fabs(old->gen - gen) <= self->tolerance * gen))
        return;
    put_record(self, &hosts[self->seed], &hosts[node], gen, key);
    *old = now;
}

size_t publisher_work(struct publisher *publisher, size_t hosts) {
    struct buffer key = {0};
    size_t done = 0;
    for (uint32_t node; done < hosts; done++) {
        if (publisher->watch && host_view_take_news(publisher->view, publisher->watch, &node))
            update(publisher, node, &key);
        else if (publisher->unchecked == 0)
            break;
        else if (publisher->watch)
            VEC_PUSH(&publisher->watch->doubted, (uint32_t)--publisher->unchecked);
        else
            update(publisher, (uint32_t)--publisher->unchecked, &key);
    }
    if (!publisher->watch && publisher->unchecked == 0) VEC_FREE(&publisher->published);
    buffer_free(&key);
    return done;
}
