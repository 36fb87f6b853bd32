/* Named measures, now and at even steps over the last while. Zeroed, it is empty. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "proto/dashboard.pb-c.h"

enum { TREND_STEP_MS = 2000, TREND_STEPS = 450, TREND_SERIES_MAX = 64 };

struct trends {
    VEC(struct series) all;
    /* Counted from 1970. */
    int64_t first_step, last_step;
};

/* Records the present values for each step that has ended since the last call. Call it before any
 * change, so that a quiet spell keeps its own values. */
void trends_advance(struct trends *trends, int64_t now_ms);
/* Makes every present value unknown. */
void trends_blank(struct trends *trends);
/* Adds to a present value, of which an unknown one counts as 0. */
void trends_add(struct trends *trends, const char *name, double amount);
Kith__History *trends_describe(const struct trends *trends, struct arena *arena);
void trends_free(struct trends *trends);
