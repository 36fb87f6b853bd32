#include "support/counting_job.h"

#include <stdio.h>

#include "base/names.h"
#include "proto/runtime.pb-c.h"

const struct topic words_topic = {"words", TOPIC_INPUT, .message = &kith__gauge__descriptor};
static const struct topic routed_topic = {"routed", TOPIC_ROUTED,
                                          .message = &kith__gauge__descriptor};
const struct topic echoes_topic = {"echoes", TOPIC_LOG, .message = &kith__gauge__descriptor,
                                   .single = true};
const struct topic totals_topic = {"totals", TOPIC_LATEST, .message = &kith__gauge__descriptor,
                                   .single = true};
const struct topic counts_table = {"counts", TOPIC_STATE, .message = &kith__gauge__descriptor};
const struct topic sums_table = {"sums", TOPIC_SHARED, .message = &kith__gauge__descriptor};

static void *route_open(struct task *task, void *view) {
    (void)view;
    return task;
}

static void route(void *self, const struct record *record) {
    struct task *task = self;
    const Kith__Gauge *word = message_unpack(&task->arena, &kith__gauge__descriptor, record->value);
    if (word)
        task_send(task, &routed_topic,
                  state_partition(task->state, state_hash(task->state, bytes_of(word->name))),
                  &word->base);
    else
        task_reject(task, record, "not a word");
}

static const struct operator_type route_operator = {.name = "route",
                                                    .input = &words_topic,
                                                    .writes = TOPICS(&routed_topic),
                                                    .open = route_open,
                                                    .on_record = route};

struct sums {
    struct state *state;
    double *by_partition;
};

static void *sums_open(struct state *state) {
    struct sums *sums = NEW(struct sums);
    *sums = (struct sums){state, NEW_ARRAY(double, state->partitions)};
    return sums;
}

static void sums_apply(void *view, const struct topic *table, uint32_t partition, struct bytes key,
                       struct bytes value) {
    (void)table, (void)key;
    struct arena arena = {0};
    const Kith__Gauge *sum = message_unpack(&arena, &kith__gauge__descriptor, value);
    ((struct sums *)view)->by_partition[partition] = sum->value;
    arena_free(&arena);
}

static void sums_close(void *view) {
    free(((struct sums *)view)->by_partition);
    free(view);
}

static const struct view_type sums_view = {
    .tables = TOPICS(&sums_table), .open = sums_open, .apply = sums_apply, .close = sums_close};

struct counter {
    struct task *task;
    struct sums *sums;
    struct names words; /* since the last commit */
    VEC(int) counts;
    double published_total;
};

static void *count_open(struct task *task, void *view) {
    struct counter *counter = NEW(struct counter);
    *counter = (struct counter){.task = task, .sums = view, .published_total = -1};
    return counter;
}

static void put(struct task *task, const struct topic *topic, const char *key, double value) {
    Kith__Gauge gauge = KITH__GAUGE__INIT;
    gauge.value = value;
    task_put(task, topic, bytes_of(key), &gauge.base);
}

static void count(void *self, const struct record *record) {
    struct counter *counter = self;
    struct task *task = counter->task;
    const Kith__Gauge *word = message_unpack(&task->arena, &kith__gauge__descriptor, record->value);
    uint32_t number = names_add(&counter->words, bytes_of(word->name));
    if (number == counter->counts.count) {
        const Kith__Gauge *stored =
            state_get(task->state, &counts_table, task->partition, bytes_of(word->name),
                      &kith__gauge__descriptor, &task->arena);
        VEC_PUSH(&counter->counts, stored ? (int)stored->value : 0);
    }
    counter->counts.items[number]++;
    counter->sums->by_partition[task->partition]++;
    put(task, &echoes_topic, word->name, word->value);
}

static double total_of(const struct sums *sums) {
    double total = 0;
    for (uint32_t p = 0; p < sums->state->partitions; p++) total += sums->by_partition[p];
    return total;
}

static size_t total_is_stale(const void *self) {
    const struct counter *counter = self;
    return counter->published_total != total_of(counter->sums);
}

static void publish_total(void *self) {
    struct counter *counter = self;
    char key[16];
    snprintf(key, sizeof key, "%u", counter->task->partition);
    counter->published_total = total_of(counter->sums);
    put(counter->task, &totals_topic, key, counter->published_total);
}

static void forget_words(struct counter *counter) {
    names_free(&counter->words);
    VEC_FREE(&counter->counts);
}

static void write_counts(void *self) {
    struct counter *counter = self;
    struct task *task = counter->task;
    for (uint32_t number = 0; number < counter->counts.count; number++) {
        const char *word = names_text(&counter->words, number);
        int wrapped = counter->counts.items[number] % COUNT_WRAPS_AT;
        if (wrapped)
            put(task, &counts_table, word, wrapped);
        else
            task_put(task, &counts_table, bytes_of(word), NULL);
    }
    if (counter->counts.count)
        put(task, &sums_table, "sum", counter->sums->by_partition[task->partition]);
    forget_words(counter);
}

static void count_close(void *self) {
    forget_words(self);
    free(self);
}

static const struct operator_type count_operator = {
    .name = "count",
    .input = &routed_topic,
    .writes = TOPICS(&echoes_topic, &totals_topic, &counts_table, &sums_table),
    .view = &sums_view,
    .open = count_open,
    .on_record = count,
    .backlog = total_is_stale,
    .work = publish_total,
    .before_commit = write_counts,
    .close = count_close};

const struct operator_type *const counting_job[] = {&route_operator, &count_operator, NULL};
