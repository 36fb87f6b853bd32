/* What one user has said of each item, and when. Facts keep their places, and are stored by chunks
 * of places, so a new one rewrites one small row however many there are. Zeroed, it is empty. */
#pragma once

#include <math.h>

#include "recommender/matrix.h"

enum { CHUNK_FACTS = 32 };

/* A subject is an item's number, with this bit set if the fact is about hiding the item. */
#define SUBJECT_HIDING (UINT32_C(1) << 31)
/* An empty place, while another instance's chunks are still arriving. */
#define SUBJECT_NONE UINT32_MAX

struct fact {
    uint32_t subject;
    float rating; /* on the scale; 0 for a hiding; NaN if either was taken back */
    int64_t time_ms;
};

struct history {
    uint32_t *subjects;
    struct history_entry {
        float rating;
        int64_t time_ms;
    } __attribute__((packed)) * entries;
    uint32_t count, capacity;
    struct map *places; /* by subject, in a long history that has been searched */
};

static inline struct fact history_fact(const struct history *history, uint32_t place) {
    return (struct fact){history->subjects[place], history->entries[place].rating,
                         history->entries[place].time_ms};
}

static inline uint32_t fact_item(struct fact fact) {
    return fact.subject & ~SUBJECT_HIDING;
}

static inline bool fact_rates(struct fact fact) {
    return !(fact.subject & SUBJECT_HIDING) && !isnan(fact.rating);
}

static inline bool fact_hides(struct fact fact) {
    return fact.subject & SUBJECT_HIDING && !isnan(fact.rating);
}

#define FACT_NONE ((struct fact){SUBJECT_NONE, NAN, 0})

/* The subject's place, or history->count. */
uint32_t history_find(struct history *history, uint32_t subject);
/* The history grows to hold the place, and shrinks by the empty places at its end. */
void history_put(struct history *history, uint32_t place, struct fact fact);
/* Call before putting facts that may repeat a subject. */
void history_drop_index(struct history *history);
void history_free(struct history *history);
