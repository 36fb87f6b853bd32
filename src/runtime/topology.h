/* A set of operators, and the topics that follow from it. */
#pragma once

#include "dataflow/operator.h"

struct topology {
    const struct operator_type *const *operators; /* NULL-terminated */
    VEC(const struct topic *) topics;             /* by kind, then by name */
};

struct topology topology_of(const struct operator_type *const *operators);
void topology_free(struct topology *topology);

/* --partitions, --memory, and the options of every operator. */
void topology_add_options(const struct topology *topology, struct options *options);

/* These return NULL if there is no such topic. */
const struct topic *topology_find(const struct topology *topology, const char *name);
const struct topic *topology_input_for(const struct topology *topology,
                                       const ProtobufCMessageDescriptor *message);

/* The routed topic whose tasks write this table. */
const struct topic *topology_owner(const struct topology *topology, const struct topic *table);
/* Whether the tasks of `input` hold a view of this table. */
bool topology_reads(const struct topology *topology, const struct topic *input,
                    const struct topic *table);
/* How many partitions the topic is created with, given --partitions. */
uint32_t topology_partitions(const struct topology *topology, const struct topic *topic,
                             uint32_t partitions);
