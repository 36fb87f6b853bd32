/* A node that holds a short value, logged whole at each change: a directory, host or edge block. */
#pragma once

#include "forest/segment.h"

struct tally {
    struct node node;
    char *value;
    uint32_t size, capacity;
};

static inline struct bytes tally_value(const struct node *node) {
    const struct tally *tally = (const struct tally *)node;
    return bytes_at(tally->size ? tally->value : "", tally->size);
}

/* Sets the value and logs it, with node->unreported. A node with neither need not exist. */
void tally_set(struct segment_writer *log, const struct node_type *type, struct node *node,
               struct bytes value);

/* For a struct node_type. */
void tally_write(struct segment_writer *log, const struct node_type *type, struct node *node);
void tally_read(struct segment_reader *log, struct node *node);
void tally_prefetch(const struct node *node, const struct letter *letter);
