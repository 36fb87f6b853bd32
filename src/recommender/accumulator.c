#include "recommender/accumulator.h"

#include "recommender/terms.h"

enum { BLOCK = 128 };

void accumulator_start(struct accumulator *totals, uint32_t size) {
    if (size >= totals->capacity) {
        free(totals->sums);
        totals->capacity = size + size / 2 + 1;
        totals->sums = NEW_ARRAY(int32_t, totals->capacity);
    }
    totals->size = size;
    totals->touched.count = totals->visits = 0;
}

void accumulator_add(struct accumulator *totals, struct cells cells, const int32_t *terms) {
    int32_t *restrict sums = totals->sums;
#pragma GCC unroll 4
    for (size_t k = 0; k < cells.count; k++) sums[cells.others[k]] += terms[k];
    VEC_PUSH(&totals->touched, cells);
    totals->visits += cells.count;
}

static void collect_touched(struct accumulator *totals, const float *factors, struct best *best) {
    VEC_EACH (cells, &totals->touched) {
        for (uint32_t k = 0; k < cells->count; k++) {
            uint32_t node = cells->others[k];
            best_offer(best, node, (float)totals->sums[node] * (factors ? factors[node] : 1));
            totals->sums[node] = 0;
        }
    }
}

static void collect_all(struct accumulator *totals, const float *factors, struct best *best) {
    for (uint32_t first = 0; first < totals->size; first += BLOCK) {
        size_t count = totals->size - first < BLOCK ? totals->size - first : BLOCK, passed = 0;
        float scores[BLOCK], floor = best->floor;
        if (!terms_to_scores(totals->sums + first, factors ? factors + first : NULL, count, floor,
                             scores))
            continue;
        uint8_t places[BLOCK] = {0};
        for (uint32_t k = 0; k < count; k++) {
            places[passed] = (uint8_t)k;
            passed += scores[k] >= floor;
        }
        for (size_t k = 0; k < passed; k++) best_offer(best, first + places[k], scores[places[k]]);
    }
}

void accumulator_collect(struct accumulator *totals, const float *factors, struct best *best) {
    if (totals->visits < totals->size / 12)
        collect_touched(totals, factors, best);
    else
        collect_all(totals, factors, best);
}

void accumulator_free(struct accumulator *totals) {
    free(totals->sums);
    VEC_FREE(&totals->touched);
}
