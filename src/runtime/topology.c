#include "runtime/topology.h"

#include "runtime/settings.h"

static const struct option_spec runtime_options[] = {
    {"partitions", OPTION_INT, "N", PARTITIONS_DEFAULT,
     "Shares of the state, and so the most threads in all", .low = 1, .high = 1024, .stored = true},
    {"memory", OPTION_SIZE, "SIZE", "2G", "What the process may use", .low = 0x1p28,
     .high = 0x1p46},
    {0},
};

static void add_topic(struct topology *topology, const struct topic *topic) {
    const struct topic *known = topology_find(topology, topic->name);
    INVARIANT(!known || known == topic);
    if (!known) VEC_PUSH(&topology->topics, topic);
}

static int by_kind_and_name(const void *left, const void *right) {
    const struct topic *a = *(const struct topic *const *)left;
    const struct topic *b = *(const struct topic *const *)right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

struct topology topology_of(const struct operator_type *const *operators) {
    struct topology topology = {.operators = operators};
    VEC_PUSH(&topology.topics, &rejected_topic);
    VEC_PUSH(&topology.topics, &status_topic);
    for (const struct operator_type *const *type = operators; *type; type++) {
        add_topic(&topology, (*type)->input);
        for (const struct topic *const *topic = (*type)->writes; topic && *topic; topic++) {
            add_topic(&topology, *topic);
            INVARIANT(!topic_is_table(*topic) ||
                      topology_owner(&topology, *topic) == (*type)->input);
        }
    }
    qsort(topology.topics.items, topology.topics.count, sizeof *topology.topics.items,
          by_kind_and_name);
    return topology;
}

void topology_free(struct topology *topology) {
    VEC_FREE(&topology->topics);
}

void topology_add_options(const struct topology *topology, struct options *options) {
    options_add(options, runtime_options);
    for (const struct operator_type *const *type = topology->operators; *type; type++)
        for (const struct option_spec *const *table = (*type)->options; table && *table; table++)
            options_add(options, *table);
}

const struct topic *topology_find(const struct topology *topology, const char *name) {
    VEC_EACH (topic, &topology->topics)
        if (strcmp((*topic)->name, name) == 0) return *topic;
    return NULL;
}

const struct topic *topology_input_for(const struct topology *topology,
                                       const ProtobufCMessageDescriptor *message) {
    VEC_EACH (topic, &topology->topics)
        if ((*topic)->kind == TOPIC_INPUT && (*topic)->message == message) return *topic;
    return NULL;
}

const struct topic *topology_owner(const struct topology *topology, const struct topic *table) {
    const struct operator_type *const *type = topology->operators;
    while (*type && !topics_include((*type)->writes, table)) type++;
    INVARIANT(*type && (*type)->input->kind == TOPIC_ROUTED);
    return (*type)->input;
}

bool topology_reads(const struct topology *topology, const struct topic *input,
                    const struct topic *table) {
    for (const struct operator_type *const *type = topology->operators; *type; type++)
        if ((*type)->input == input && (*type)->view &&
            topics_include((*type)->view->tables, table))
            return true;
    return false;
}

uint32_t topology_partitions(const struct topology *topology, const struct topic *topic,
                             uint32_t partitions) {
    if (topic_is_table(topic)) topic = topology_owner(topology, topic);
    return topic->single ? 1 : partitions;
}
