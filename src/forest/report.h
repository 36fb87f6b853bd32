/* Counters as the messages that users see. The results live in the arena. */
#pragma once

#include "base/arena.h"
#include "forest/activity.h"
#include "proto/locality.pb-c.h"

/* A message of the type, initialised. */
#define REPORT_NEW(arena, type, name) ((type *)report_new((arena), &kith__##name##__descriptor))
void *report_new(struct arena *arena, const ProtobufCMessageDescriptor *type);

/* From the measures of one host, whose name is left to the caller, or from those of all. */
Kith__Locality *report_host(struct arena *arena, const struct counts *measures);
Kith__Locality *report_total(struct arena *arena, const struct counts *measures);

/* From a directory's counts. */
Kith__Directory *report_directory(struct arena *arena, struct bytes path,
                                  const struct counts *counts);
void report_activity(struct arena *arena, Kith__Locality *record, const struct window *windows,
                     size_t count, int64_t length_ms);

/* From LINK_TYPES counters, and back. */
Kith__LinkCounts *report_links(struct arena *arena, const int64_t *by_type);
uint64_t report_links_of(const Kith__LinkCounts *links, enum link_type type);
uint64_t report_links_sum(const Kith__LinkCounts *links);

/* In distribution.c. From BINS counters. */
Kith__Distribution *report_distribution(struct arena *arena, const int64_t *bins);
