#include "recommender/panel.h"

struct panel panel_open(const struct model *model, struct workers *workers) {
    struct panel panel = {model, workers, .tastes = NEW_ARRAY(struct taste *, workers->count)};
    for (size_t worker = 0; worker < workers->count; worker++)
        panel.tastes[worker] = taste_open(model);
    return panel;
}

void panel_close(struct panel *panel) {
    for (size_t worker = 0; worker < panel->workers->count; worker++)
        taste_close(panel->tastes[worker]);
    free(panel->tastes);
    VEC_FREE(&panel->questions);
}

struct sitting {
    struct panel *panel;
    panel_visitor *visit;
    void *argument;
    VEC(uint32_t) users;
    VEC(size_t) starts; /* of each user's questions, and then their end */
};

static void visit_users(void *argument, size_t turn, size_t worker) {
    const struct sitting *sitting = argument;
    struct taste *taste = sitting->panel->tastes[worker];
    size_t first = turn * DENSE_BATCH, count = sitting->users.count - first;
    if (count > DENSE_BATCH) count = DENSE_BATCH;
    taste_expect(taste, sitting->users.items + first, count);
    for (size_t k = first; k < first + count; k++) {
        const size_t *start = &sitting->starts.items[k];
        taste_focus(taste, sitting->users.items[k]);
        sitting->visit(sitting->argument, taste, sitting->panel->questions.items + start[0],
                       start[1] - start[0], worker);
    }
}

void panel_run(struct panel *panel, panel_visitor *visit, void *argument) {
    struct sitting sitting = {panel, visit, .argument = argument};
    keyed_sort(&panel->questions);
    const struct keyed *questions = panel->questions.items;
    for (size_t k = 0; k < panel->questions.count; k++) {
        if (k && questions[k].key == questions[k - 1].key) continue;
        VEC_PUSH(&sitting.users, (uint32_t)questions[k].key);
        VEC_PUSH(&sitting.starts, k);
    }
    VEC_PUSH(&sitting.starts, panel->questions.count);
    workers_for(panel->workers, (sitting.users.count + DENSE_BATCH - 1) / DENSE_BATCH, visit_users,
                &sitting);
    VEC_FREE(&sitting.users);
    VEC_FREE(&sitting.starts);
    panel->questions.count = 0;
}
