#include "dashboard/trends.h"

#include <math.h>

#include "forest/report.h"

struct series {
    char *name;
    double now, past[TREND_STEPS]; /* a ring, by the step */
};

void trends_advance(struct trends *trends, int64_t now_ms) {
    int64_t step = now_ms / TREND_STEP_MS, oldest = step - TREND_STEPS + 1;
    /* At the start, and if the clock was set back. */
    if (trends->all.count == 0 || step < trends->last_step - 1) {
        trends->first_step = step + 1;
        trends->last_step = step;
    }
    if (trends->first_step < oldest) trends->first_step = oldest;
    if (trends->last_step < oldest) trends->last_step = oldest - 1;
    while (trends->last_step < step) {
        int64_t place = ++trends->last_step % TREND_STEPS;
        VEC_EACH (series, &trends->all) series->past[place] = series->now;
    }
}

void trends_blank(struct trends *trends) {
    VEC_EACH (series, &trends->all) series->now = NAN;
}

void trends_add(struct trends *trends, const char *name, double amount) {
    VEC_EACH (series, &trends->all) {
        if (strcmp(series->name, name) != 0) continue;
        series->now = isnan(series->now) ? amount : series->now + amount;
        return;
    }
    if (trends->all.count == TREND_SERIES_MAX) return;
    struct series added = {memory_text(bytes_of(name)), .now = amount};
    for (size_t i = 0; i < TREND_STEPS; i++) added.past[i] = NAN;
    VEC_PUSH(&trends->all, added);
}

Kith__History *trends_describe(const struct trends *trends, struct arena *arena) {
    Kith__History *answer = REPORT_NEW(arena, Kith__History, history);
    answer->step_ms = TREND_STEP_MS;
    answer->end_ms = trends->last_step * TREND_STEP_MS;
    answer->series = ARENA_ARRAY(arena, Kith__Series *, trends->all.count);
    VEC_EACH (series, &trends->all) {
        Kith__Series *shown = REPORT_NEW(arena, Kith__Series, series);
        shown->name = arena_text(arena, bytes_of(series->name));
        shown->now = series->now;
        shown->values = ARENA_ARRAY(arena, double, TREND_STEPS);
        for (int64_t step = trends->first_step; step <= trends->last_step; step++)
            shown->values[shown->n_values++] = series->past[step % TREND_STEPS];
        answer->series[answer->n_series++] = shown;
    }
    return answer;
}

void trends_free(struct trends *trends) {
    VEC_EACH (series, &trends->all) free(series->name);
    VEC_FREE(&trends->all);
}
