/* Stages the rows of a shard in the task's commit. */
#pragma once

#include "forest/shelf.h"

struct shard_store {
    struct task *task;
    size_t shard_bytes; /* the size that a rewrite aims at */
    struct segment_writer log;
};

/* Of a shard that is not loaded: learns mail_rows and mail_bytes, if a restart has lost them. */
void shard_count_mail(struct shelf *shelf, struct shard *shard);
/* Puts the stored letters in front of the inbox, and deletes their rows. */
void shard_collect_mail(struct shard_store *store, struct shelf *shelf, struct shard *shard);
/* Moves the inbox of a shard that has_mail to its rows. */
void shard_store_mail(struct shard_store *store, struct shelf *shelf, struct shard *shard);

bool shard_wants_rewrite(const struct shard_store *store, const struct shard *shard);
/* Adds a loaded shard's changes to its log. */
void shard_store_changes(struct shard_store *store, struct shelf *shelf, struct shard *shard);
/* Replaces a loaded shard's log by a snapshot. Its inbox must be empty. Returns how many shards it
 * has become: they stand together on the shelf, and are loaded if `keep`. */
size_t shard_rewrite(struct shard_store *store, struct shelf *shelf, struct shard *shard,
                     bool keep);
