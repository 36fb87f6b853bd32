#include "hosts/view.h"

#include "hosts/table.h"

/* Each is a few milliseconds of work. */
enum { SLICE_PAIRS = 10000, SLICE_ARC_VISITS = 200000, SLICE_ARC_COPIES = 500000 };

static void *view_open(struct state *state) {
    struct host_view *view = NEW(struct host_view);
    view->hosts.state = state;
    for (uint32_t partition = 0; partition < state->partitions; partition++)
        host_graph_load(&view->hosts, &seed_table, partition);
    return view;
}

static void view_apply(void *argument, const struct topic *table, uint32_t partition,
                       struct bytes key, struct bytes value) {
    struct host_view *view = argument;
    if (table == &seed_table || partition < view->loaded_partitions)
        host_graph_apply(&view->hosts, table, key, value);
}

static size_t view_memory_bytes(const void *argument) {
    const struct host_view *view = argument;
    size_t bytes = host_graph_memory_bytes(&view->hosts);
    VEC_EACH (watch, &view->watches) bytes += standing_memory_bytes((*watch)->standing);
    return bytes;
}

static void drop_parts(struct host_view *view) {
    VEC_EACH (part, &view->parts) rows_close(*part);
    VEC_FREE(&view->parts);
    free(view->row_of);
    view->row_of = NULL;
    view->unfinished_part = NULL;
}

static void view_close(void *argument) {
    struct host_view *view = argument;
    drop_parts(view);
    host_graph_free(&view->hosts);
    VEC_FREE(&view->watches);
    VEC_FREE(&view->applying);
    free(view);
}

const struct view_type host_view_type = {
    .tables = TOPICS(&host_graph_table, &seed_table),
    .loads_itself = true,
    .open = view_open,
    .apply = view_apply,
    .memory_bytes = view_memory_bytes,
    .close = view_close,
};

bool host_view_load(struct host_view *view) {
    if (view->loaded_partitions == view->hosts.state->partitions) return true;
    host_graph_load(&view->hosts, &host_graph_table, view->loaded_partitions++);
    return false;
}

struct watch *host_view_watch(struct host_view *view, uint32_t seed, double tolerance) {
    struct watch *watch = NEW(struct watch);
    *watch = (struct watch){standing_open(&view->hosts.graph, seed, tolerance), .seed = seed,
                            .starts_over = true};
    VEC_PUSH(&view->watches, watch);
    return watch;
}

void host_view_unwatch(struct host_view *view, struct watch *watch) {
    size_t at = 0;
    while (view->watches.items[at] != watch) at++;
    view->watches.items[at] = view->watches.items[--view->watches.count];
    standing_close(watch->standing);
    VEC_FREE(&watch->doubted);
    free(watch);
}

static bool is_solved(const struct watch *watch) {
    return !watch->starts_over && standing_settled(watch->standing);
}

static size_t watch_backlog(const struct watch *watch) {
    return !is_solved(watch) + standing_changed_count(watch->standing) + watch->doubted.count;
}

size_t host_view_backlog(const struct host_view *view, const struct watch *watch) {
    const struct host_graph *hosts = &view->hosts;
    return !hosts->is_built + hosts->pending.count + hosts->restated.count + view->applying.count +
           watch_backlog(watch);
}

static void start_round(struct host_view *view) {
    struct host_graph *hosts = &view->hosts;
    drop_parts(view);
    VEC_EACH (node, &hosts->restated) {
        hosts->hosts.items[*node].restated = false;
        VEC_EACH (watch, &view->watches) VEC_PUSH(&(*watch)->doubted, *node);
    }
    VEC_FREE(&hosts->restated);
    if (hosts->is_built) {
        view->applying = hosts->pending;
        hosts->pending = (host_pairs){0};
    } else {
        VEC_EACH (watch, &view->watches) (*watch)->starts_over = true;
        host_graph_build(hosts);
    }
}

static void apply_pair(struct host_view *view, struct host_pair pair) {
    double old_weight, weight;
    host_graph_update(&view->hosts, pair, &old_weight, &weight);
    VEC_EACH (watch, &view->watches)
        standing_edge_changed((*watch)->standing, pair.a, pair.b, old_weight, weight);
}

/* The copy of the part that holds the node, which may have just been begun. */
static const struct rows *part_with(struct host_view *view, uint32_t node) {
    if (!view->row_of) view->row_of = rows_new_index(&view->hosts.graph);
    uint32_t row = view->row_of[node];
    VEC_EACH (part, &view->parts)
        if (row < (*part)->count && (*part)->nodes[row] == node) return *part;
    view->unfinished_part = rows_begin(&view->hosts.graph, node, view->row_of);
    VEC_PUSH(&view->parts, view->unfinished_part);
    return view->unfinished_part;
}

/* False if copying a part takes more slices. */
static bool finish_part(struct host_view *view) {
    if (view->unfinished_part &&
        rows_copy_slice(view->unfinished_part, &view->hosts.graph, view->row_of, SLICE_ARC_COPIES))
        view->unfinished_part = NULL;
    return !view->unfinished_part;
}

static bool start_over(struct host_view *view, struct watch *watch) {
    if (!finish_part(view)) return false;
    const struct rows *part =
        graph_node(&view->hosts.graph, watch->seed)->degree ? part_with(view, watch->seed) : NULL;
    if (!finish_part(view)) return false;
    standing_start_over(watch->standing, part, part ? view->row_of[watch->seed] : 0);
    watch->starts_over = false;
    return true;
}

static void work_on_watch(void *view, size_t index, size_t worker) {
    (void)worker;
    struct watch *watch = ((struct host_view *)view)->watches.items[index];
    watch->starts_over = !standing_work_or_give_up(watch->standing, SLICE_ARC_VISITS);
}

static bool round_is_over(const struct host_view *view) {
    size_t backlog = view->applying.count;
    VEC_EACH (watch, &view->watches)
        backlog += !(*watch)->starts_over ? watch_backlog(*watch) : view->unfinished_part != NULL;
    return backlog == 0;
}

void host_view_work(struct host_view *view, struct workers *workers) {
    if (view->hosts.links.build)
        host_graph_build(&view->hosts);
    else if (round_is_over(view))
        start_round(view);
    if (view->hosts.links.build) return;
    for (size_t done = 0; done < SLICE_PAIRS && view->applying.count > 0; done++)
        apply_pair(view, view->applying.items[--view->applying.count]);
    if (view->applying.count > 0) return;
    VEC_FREE(&view->applying);
    VEC_EACH (watch, &view->watches)
        if ((*watch)->starts_over && !start_over(view, *watch)) return;
    workers_for(workers, view->watches.count, work_on_watch, view);
    bool needed = false;
    VEC_EACH (watch, &view->watches) needed |= standing_needs_part((*watch)->standing);
    if (!needed) drop_parts(view);
}

bool host_view_take_news(const struct host_view *view, struct watch *watch, uint32_t *node) {
    if (view->applying.count > 0 || !is_solved(watch)) return false;
    if (standing_take_changed(watch->standing, node)) return true;
    if (watch->doubted.count == 0) return false;
    *node = watch->doubted.items[--watch->doubted.count];
    return true;
}
