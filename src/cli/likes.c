#include "cli/likes.h"

#include "cli/tally.h"
#include "recommender/model.h"
#include "system/log.h"

static bool is_like(const struct options *options, struct scale scale, double rating) {
    struct matrix empty;
    matrix_init(&empty, scale, model_like_at(options, scale), 0);
    return matrix_unit(&empty, (float)rating) >= empty.like_at;
}

void likes_check(const struct options *options, struct scale scale, struct scale seen) {
    if (is_like(options, scale, seen.high)) return;
    struct buffer cure = {0};
    if (seen.low < seen.high && !options_text(options, "like-at"))
        buffer_printf(&cure, "--scale %g:%g or ", seen.low, seen.high);
    log_warning("no rating is a like, so lists will be poor: ratings run from %g to %g, and on the "
                "scale %s a like is %g or more; load them with %s--like-at %g",
                seen.low, seen.high, scale_format(scale).text, model_like_at(options, scale),
                buffer_text(&cure), seen.high);
    buffer_free(&cure);
}

struct search {
    struct state *state;
    struct scale scale;
    struct tally tally;
    struct arena arena;
    bool found;
};

static bool search_chunk(void *argument, struct bytes key, struct bytes value) {
    (void)key;
    struct search *search = argument;
    const Kith__FactChunk *chunk =
        state_unpack(search->state, &kith__fact_chunk__descriptor, value, &search->arena);
    for (size_t k = 0; chunk && k < chunk->n_ratings && k < CHUNK_FACTS; k++)
        if (!(chunk->hidings >> k & 1) && !isnan(chunk->ratings[k]))
            tally_rating(&search->tally, chunk->ratings[k]);
    arena_reset(&search->arena);
    search->found = search->tally.ratings &&
                    is_like(search->state->options, search->scale, search->tally.ratings_seen.high);
    return !search->found;
}

void likes_check_state(struct state *state) {
    struct search search = {.state = state};
    if (!scale_from_options(state->options, &search.scale)) return;
    for (uint32_t partition = 0; partition < state->partitions && !search.found; partition++)
        state_scan(state, &facts_table, partition, bytes_of(""), search_chunk, &search);
    arena_free(&search.arena);
    if (search.tally.ratings) likes_check(state->options, search.scale, search.tally.ratings_seen);
}
