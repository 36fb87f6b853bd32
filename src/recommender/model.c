#include "recommender/model.h"

struct mention_list {
    VEC(uint32_t) users;
};

double model_like_at(const struct options *options, struct scale scale) {
    return options_text(options, "like-at") ? options_real(options, "like-at")
                                            : scale.low + 0.75 * (scale.high - scale.low);
}

void model_init(struct model *model, const struct state *state) {
    const struct options *options = state->options;
    *model = (struct model){0};
    /* Until there is a scale there are no ratings, so any will do. */
    struct scale scale;
    if (!scale_from_options(options, &scale)) scale = (struct scale){1, 5};
    matrix_init(&model->matrix, scale, model_like_at(options, scale), state->hash_seed);
    blend_init(&model->blend, state->partitions);
    if (!options_is(options, "model", "paper")) return;
    model->paper = NEW(struct paper);
    model->paper->alpha = options_real(options, "alpha");
    model->paper->beta = options_real(options, "beta");
}

void model_free(struct model *model) {
    matrix_free(&model->matrix);
    VEC_EACH (history, &model->histories) history_free(history);
    VEC_FREE(&model->histories);
    MAP_EACH (slot, &model->mentions) {
        struct mention_list *list = slot->value.pointer;
        VEC_FREE(&list->users);
        free(list);
    }
    map_free(&model->mentions);
    MAP_EACH (slot, &model->titles) free(slot->value.pointer);
    map_free(&model->titles);
    for (enum axis axis = USERS; axis <= ITEMS; axis++) {
        VEC_FREE(&model->listings[axis]);
        worklist_free(&model->loosened[axis]);
    }
    biases_free(&model->biases);
    best_free(&model->favourites);
    weights_free(&model->weights);
    blend_free(&model->blend);
    if (model->paper) paper_free(model->paper);
    free(model->paper);
}

size_t model_memory_bytes(const struct model *model) {
    size_t side = model->paper ? model->paper->dense.count : 0;
    return matrix_memory_bytes(&model->matrix) + model->history_bytes +
           model->histories.capacity * sizeof(struct history) + model->weights.row_bytes +
           graph_memory_bytes(&model->weights.graph) + side * side * sizeof(float);
}

uint32_t model_node(struct model *model, enum axis axis, struct bytes id) {
    uint32_t node = matrix_node(&model->matrix, axis, id);
    if (node < model->weights.rows[axis].count) return node;
    VEC_PUSH(&model->weights.rows[axis], (struct cells){0});
    VEC_PUSH(&model->listings[axis], 0);
    biases_add_node(&model->biases, axis);
    if (axis == USERS) VEC_PUSH(&model->histories, (struct history){0});
    return node;
}

static void mention(struct model *model, uint32_t user, uint32_t item) {
    union map_value *found = map_put(&model->mentions, item);
    if (!found->pointer) found->pointer = NEW(struct mention_list);
    struct mention_list *list = found->pointer;
    if (!list->users.count || list->users.items[list->users.count - 1] != user)
        VEC_PUSH(&list->users, user);
}

bool model_put_fact(struct model *model, uint32_t user, uint32_t place, struct fact fact) {
    struct history *history = &model->histories.items[user];
    struct matrix *matrix = &model->matrix;
    struct fact old = place < history->count ? history_fact(history, place) : FACT_NONE;
    uint32_t capacity = history->capacity;
    history_put(history, place, fact);
    model->history_bytes +=
        (history->capacity - capacity) * (sizeof *history->subjects + sizeof *history->entries);

    bool same_subject = old.subject == fact.subject;
    if (fact.subject != SUBJECT_NONE && !fact_rates(fact) && (!same_subject || fact_rates(old)))
        mention(model, user, fact_item(fact));
    if (!same_subject && old.subject != SUBJECT_NONE) model_loosen(model, ITEMS, fact_item(old));
    if (history->count == 0) model_loosen(model, USERS, user);
    if (!fact_rates(old) && !fact_rates(fact)) return false;
    if (same_subject && old.rating == fact.rating) return false;
    if (fact_rates(old)) matrix_remove(matrix, user, old.subject, matrix_unit(matrix, old.rating));
    if (fact_rates(fact)) {
        float value = matrix_unit(matrix, fact.rating);
        matrix_add(matrix, user, fact.subject, value);
        biases_nudge(&model->biases, matrix, user, fact.subject, value);
    }
    if (model->paper) paper_touch(model->paper, user);
    return true;
}

uint32_t *model_users_of(const struct model *model, uint32_t item, size_t *count) {
    struct cells raters = matrix_cells(&model->matrix, ITEMS, item);
    const union map_value *found = map_find(&model->mentions, item);
    const struct mention_list *list = found ? found->pointer : &(struct mention_list){0};
    uint32_t *users = NEW_ARRAY(uint32_t, raters.count + list->users.count);
    *count = 0;
    /* Last first, so that a full sample is not refilled over and over as they are taken out. */
    for (uint32_t k = raters.count; k-- > 0;) users[(*count)++] = raters.others[k];
    VEC_EACH (user, &list->users) users[(*count)++] = *user;
    return users;
}

void model_set_weights(struct model *model, enum axis axis, uint32_t node, struct cells row) {
    uint32_t *listings = model->listings[axis].items;
    struct cells old = weights_row(&model->weights, axis, node);
    for (uint32_t k = 0; k < row.count; k++) listings[row.others[k]]++;
    for (uint32_t k = 0; k < old.count; k++)
        if (--listings[old.others[k]] == 0) model_loosen(model, axis, old.others[k]);
    if (row.count == 0) model_loosen(model, axis, node);
    weights_set(&model->weights, axis, node, row);
}

const struct title *model_title(const struct model *model, uint32_t item) {
    const union map_value *found = map_find(&model->titles, item);
    return found ? found->pointer : NULL;
}

void model_set_title(struct model *model, uint32_t item, const char *text, int64_t time_ms) {
    free((void *)model_title(model, item));
    map_remove(&model->titles, item);
    if (!text) {
        model_loosen(model, ITEMS, item);
        return;
    }
    size_t size = strlen(text) + 1;
    struct title *title = memory_zeroed(1, sizeof *title + size);
    title->time_ms = time_ms;
    memcpy(title->text, text, size);
    map_put(&model->titles, item)->pointer = title;
}

void model_loosen(struct model *model, enum axis axis, uint32_t node) {
    worklist_add(&model->loosened[axis], node);
}

static bool is_mentioned(const struct model *model, uint32_t item) {
    const union map_value *found = map_find(&model->mentions, item);
    if (!found) return false;
    VEC_EACH (user, &((const struct mention_list *)found->pointer)->users) {
        const struct history *history = &model->histories.items[*user];
        for (uint32_t place = 0; place < history->count; place++)
            if (fact_item(history_fact(history, place)) == item) return true;
    }
    return false;
}

static bool is_used(const struct model *model, enum axis axis, uint32_t node) {
    if (matrix_profile(&model->matrix, axis, node)->count || model->listings[axis].items[node] ||
        weights_row(&model->weights, axis, node).count)
        return true;
    return axis == USERS ? model->histories.items[node].count > 0
                         : model_title(model, node) || is_mentioned(model, node);
}

void model_forget(struct model *model, bool (*keeps)(void *argument, uint32_t user),
                  void *argument) {
    for (enum axis axis = USERS; axis <= ITEMS; axis++) {
        while (worklist_count(&model->loosened[axis])) {
            uint32_t node = (uint32_t)worklist_take(&model->loosened[axis]);
            if (is_used(model, axis, node) || (axis == USERS && keeps && keeps(argument, node)))
                continue;
            matrix_forget(&model->matrix, axis, node);
        }
    }
}

void model_most_liked(const struct model *model, size_t wanted, struct best *best) {
    const struct side *items = &model->matrix.sides[ITEMS];
    best_start(best, &items->names, wanted, 0);
    for (uint32_t item = 0; item < items->profiles.count; item++)
        if (items->profiles.items[item].count)
            best_offer(best, item, (float)items->profiles.items[item].likes);
    best_sort(best);
}

void model_derive_rest(struct model *model, struct workers *workers) {
    model_most_liked(model, FAVOURITES_KEPT, &model->favourites);
    if (model->paper) paper_update(model->paper, &model->matrix, workers);
}

void model_derive(struct model *model, struct workers *workers) {
    for (int pass = 0; pass < BIAS_PASSES; pass++)
        for (uint32_t node = 0; node < matrix_size(&model->matrix, bias_pass_axis(pass)); node++)
            biases_pass(&model->biases, &model->matrix, pass, node);
    model_derive_rest(model, workers);
    model_forget(model, NULL, NULL);
}
