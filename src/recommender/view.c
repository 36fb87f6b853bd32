#include "recommender/view.h"

#include "recommender/rows.h"

static void *view_open(struct state *state) {
    struct recommender *view = NEW(struct recommender);
    model_init(&view->model, state);
    refresh_init(&view->refresh, &view->model, state);
    return view;
}

static void view_apply(void *self, const struct topic *table, uint32_t partition, struct bytes key,
                       struct bytes value) {
    struct recommender *view = self;
    rows_apply(&view->model, view->refresh.state, &(struct outgoing){table, partition, key, value},
               &view->arena);
    arena_reset(&view->arena);
    if (table == &facts_table)
        refresh_all(&view->refresh);
    else
        view->refresh.era++;
}

static size_t view_memory_bytes(const void *self) {
    const struct recommender *view = self;
    return model_memory_bytes(&view->model) + companies_memory_bytes(&view->refresh.companies);
}

static void view_close(void *self) {
    struct recommender *view = self;
    refresh_free(&view->refresh);
    model_free(&view->model);
    arena_free(&view->arena);
    free(view);
}

const struct view_type recommender_view = {
    .tables =
        TOPICS(&facts_table, &user_weights_table, &item_weights_table, &titles_table, &blend_table),
    .open = view_open,
    .apply = view_apply,
    .memory_bytes = view_memory_bytes,
    .close = view_close,
};
