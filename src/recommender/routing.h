/* What the routers of ratings and of requests share: all but the handling of an event. */
#pragma once

#include "events/decoder.h"
#include "recommender/tables.h"

/* The handler's argument is the task. */
void *routing_open(struct task *task, event_handler *handle);
void routing_on_record(void *self, const struct record *record);
void routing_close(void *self);

/* To the partition that owns this user or item. */
void routing_send(struct task *task, const char *id, const Kith__UserRecord *routed);
