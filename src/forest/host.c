#include "forest/host.h"

#include <math.h>

#include "forest/context.h"
#include "forest/report.h"
#include "forest/topics.h"
#include "hosts/table.h"

enum {
    /* In a backfill, a host is published when its changes reach this, plus half its size. */
    PUBLISHED_CHANGES_MIN = 4096,
    ALERTS_ALL_PUBLISHED = 8,
};

struct host {
    struct stamp first_crawl;
    uint64_t changes; /* since it was published */
    uint64_t alerts[TRAP_KINDS];
};

static struct host take_host(struct bytes *value) {
    struct host host = {0};
    if (value->size == 0) return host;
    stamp_take(value, &host.first_crawl);
    host.changes = wire_take(value);
    int64_t count;
    for (size_t next = 0; counts_take_one(value, &next, &count) && next <= TRAP_KINDS;)
        host.alerts[next - 1] = (uint64_t)count;
    return host;
}

static void add_host(struct buffer *value, const struct host *host) {
    stamp_add(value, &(struct stamp){0}, host->first_crawl);
    wire_add(value, host->changes);
    size_t next = 0;
    for (size_t kind = 0; kind < TRAP_KINDS; kind++)
        counts_pack_one(value, &next, kind, (int64_t)host->alerts[kind]);
    counts_pack_end(value);
}

void host_add_measures(const struct node *node, struct counts *measures, int sign) {
    struct bytes value = tally_value(node);
    take_host(&value);
    int64_t amount, first[COUNT_HOSTS] = {0};
    for (size_t next = 0; counts_take_one(&value, &next, &amount);) {
        size_t index = next - 1;
        INVARIANT(index < COUNTS_MAX);
        if (index < COUNT_HOSTS) first[index] = amount;
        if (index >= COUNT_RANDOM && index < COUNT_RANDOM_END) {
            bool is_static = index >= by_distance(COUNT_RANDOM, VARIANT_STATIC, LINK_UP, 0);
            int64_t others = first[COUNT_URLS + is_static] - 1;
            amount = others > 0 ? llrint((double)amount / (double)others * EXPECTED_ONE) : 0;
        }
        counts_add(measures, index, sign * amount);
    }
    if (first[COUNT_URLS] == 0) return;
    counts_add(measures, COUNT_HOSTS, sign);
    counts_add(measures, in_bin(COUNT_HOST_PAGES, 0, (uint64_t)first[COUNT_PAGES]), sign);
    counts_add(measures, in_bin(COUNT_HOST_DIRECTORIES, 0, (uint64_t)first[COUNT_DIRECTORIES]),
               sign);
}

/* Publishes under "kind/name" and the path, if any. A NULL record is a tombstone. */
static void put_locality(struct forest *forest, const char *kind, const struct node *node,
                         const char *path, Kith__Locality *record) {
    struct buffer *key = &forest->value;
    key->size = 0;
    buffer_add(key, bytes_of(kind));
    buffer_add(key, node_text(node));
    buffer_add(key, bytes_of(path));
    if (record) record->host = arena_text(&forest->arena, node_text(node));
    task_put(forest->task, &locality_topic, buffer_bytes(key), record ? &record->base : NULL);
    arena_reset(&forest->arena);
}

static void show_directory(struct forest *forest, const struct node *node, struct bytes message) {
    Kith__Locality record = KITH__LOCALITY__INIT;
    record.directory =
        state_unpack(forest->task->state, &kith__directory__descriptor, message, &forest->arena);
    if (!record.directory) return;
    put_locality(forest, "directory/", node, record.directory->path,
                 record.directory->urls || record.directory->subdirectories ? &record : NULL);
}

/* One trap can show in thousands of branches, so a host's alerts thin out. */
static void raise_alert(struct forest *forest, const struct node *node, struct host *host,
                        struct bytes message) {
    Kith__Alert *alert =
        state_unpack(forest->task->state, &kith__alert__descriptor, message, &forest->arena);
    if (!alert) return;
    INVARIANT((size_t)alert->kind < TRAP_KINDS);
    uint64_t count = alert->occurrences = ++host->alerts[alert->kind];
    alert->time_ms = forest->task->now_ms;
    trap_set_host(&forest->arena, alert, node_text(node));
    if (count <= ALERTS_ALL_PUBLISHED || (count & (count - 1)) == 0)
        task_put(forest->task, &alerts_topic, node_text(node), &alert->base);
    arena_reset(&forest->arena);
}

static void add_counts(struct host *host, struct counts *counts, struct bytes body) {
    struct stamp crawl = stamp_take(&body, &(struct stamp){0});
    if (crawl.order && (!host->first_crawl.order || stamp_newer(host->first_crawl, crawl)))
        host->first_crawl = crawl;
    int64_t amount;
    for (size_t next = 0; counts_take_one(&body, &next, &amount);) {
        INVARIANT(next <= COUNTS_MAX);
        counts_add(counts, next - 1, amount);
        host->changes += next <= COUNT_PLAIN_END ? (uint64_t)llabs(amount) : 1;
    }
}

/* What the host graph says of a host. */
struct facts {
    struct stamp first_crawl; /* if it has a crawled page */
    uint64_t is_known;
};

static struct facts facts_of(const struct host *host, const struct counts *counts) {
    return (struct facts){counts->values[COUNT_PAGES] ? host->first_crawl : (struct stamp){0},
                          counts->values[COUNT_URLS] != 0};
}

static void put_facts(struct forest *forest, const struct node *node, struct facts facts) {
    char key[HOST_FACTS_KEY_BYTES];
    store_be64(key, node->key.host);
    Kith__HostFacts row = KITH__HOST_FACTS__INIT;
    row.host = arena_text(&forest->arena, node_text(node));
    row.crawled = facts.first_crawl.order != 0;
    row.first_time_ms = facts.first_crawl.time_ms;
    row.first_position = row.crawled ? (facts.first_crawl.order >> 2) - 1 : 0;
    task_put(forest->task, &host_graph_table, bytes_at(key, sizeof key),
             facts.is_known ? &row.base : NULL);
    arena_reset(&forest->arena);
}

static bool is_worth_publishing(const struct host *host, const struct counts *counts) {
    int64_t size = 0;
    for (size_t index = 0; index < COUNT_PLAIN_END; index++) size += counts->values[index];
    return (int64_t)host->changes >= PUBLISHED_CHANGES_MIN + size / 2;
}

static void receive_for_host(struct forest *forest, struct node *node, const struct letter *letters,
                             size_t count) {
    struct counts *counts = &forest->counts[0];
    struct bytes stored = tally_value(node);
    struct host host = take_host(&stored);
    counts_take(counts, &stored);
    struct facts old_facts = facts_of(&host, counts);
    for (const struct letter *letter = letters; letter < letters + count; letter++) {
        if (letter->kind == LETTER_HOST) add_counts(&host, counts, letter->body);
        if (letter->kind == LETTER_SHOW_DIRECTORY) show_directory(forest, node, letter->body);
        if (letter->kind == LETTER_ALERT) raise_alert(forest, node, &host, letter->body);
    }
    struct facts facts = facts_of(&host, counts);
    if (memcmp(&facts, &old_facts, sizeof facts) != 0) put_facts(forest, node, facts);

    if (!task_wants(forest->task, &locality_topic)) host.changes = 0;
    if (host.changes && (forest->eager || count == 0 || is_worth_publishing(&host, counts))) {
        node->due = true;
        host.changes = 0;
    }
    node->unreported = host.changes > 0;

    forest->value.size = 0;
    add_host(&forest->value, &host);
    counts_pack(counts, &forest->value);
    counts_clear(counts);
    if (count) host_add_measures(node, &forest->total, -1);
    tally_set(&forest->store.log, &host_type, node, buffer_bytes(&forest->value));
    if (count) host_add_measures(node, &forest->total, 1);
}

static void receive_activity(struct forest *forest, struct node *node, const struct letter *letters,
                             size_t count) {
    windows_add(&forest->hours, tally_value(node));
    for (size_t i = 0; i < count; i++) windows_add(&forest->hours, letters[i].body);
    windows_trim(&forest->hours, HOST_HOURS_KEPT);
    forest->value.size = 0;
    windows_pack(&forest->hours, &forest->value);
    windows_clear(&forest->hours);
    set_and_publish(forest, &host_type, node, task_wants(forest->task, &locality_topic),
                    count == 0);
}

static void host_receive(struct forest *forest, struct node *node, const struct letter *letters,
                         size_t count) {
    if (node->key.id == ID_HOST)
        receive_for_host(forest, node, letters, count);
    else
        receive_activity(forest, node, letters, count);
}

static void publish_host(struct forest *forest, const struct node *node) {
    struct counts *measures = &forest->counts[0];
    host_add_measures(node, measures, 1);
    put_locality(forest, "host/", node, "",
                 measures->values[COUNT_URLS] ? report_host(&forest->arena, measures) : NULL);
    counts_clear(measures);
}

static void publish_activity(struct forest *forest, const struct node *node) {
    Kith__Locality record = KITH__LOCALITY__INIT;
    windows_add(&forest->hours, tally_value(node));
    report_activity(&forest->arena, &record, forest->hours.all.items, forest->hours.all.count,
                    HOUR_MS);
    windows_clear(&forest->hours);
    put_locality(forest, "activity/", node, "", &record);
}

static void host_publish(struct forest *forest, struct node *node) {
    if (node->key.id == ID_HOST)
        publish_host(forest, node);
    else
        publish_activity(forest, node);
}

const struct node_type host_type = {
    .size = sizeof(struct tally),
    .receive = host_receive,
    .publish = host_publish,
    .write = tally_write,
    .prefetch = tally_prefetch,
    .read = tally_read,
};
