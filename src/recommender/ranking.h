/* The items to recommend to the user in focus. The order is not that of predicted ratings, which
 * favours items that few people would ever choose. The circle's votes make a shortlist, and the
 * user's own ratings of similar items put it in order. */
#pragma once

#include "recommender/taste.h"

struct wish {
    size_t count;
    /* If not NULL, the only items to choose from. Both lists may hold NAME_NONE, and repeats. */
    const uint32_t *candidates, *excluded;
    size_t candidate_count, excluded_count;
};

/* Never an item that the user has rated or hidden, or that has no rating. The result is best
 * first, and lasts until the taste is next used. */
const struct scored *ranking_top(struct taste *taste, const struct wish *wish, size_t *count);
/* The same for the baseline that ignores taste: the items with the most likes. */
const struct scored *ranking_most_liked(struct taste *taste, size_t wanted, size_t *count);

/* After ranking_top(): whether the item is hidden, excluded or already considered. */
static inline bool ranking_bars(const struct taste *taste, uint32_t item) {
    return map_find(&taste->barred, item) != NULL;
}
