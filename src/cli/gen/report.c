#include "cli/gen/report.h"

#include <math.h>
#include <stdio.h>

#include "gen/circle.h"

/* Roots are taken in waves, so that the lines in memory stay bounded. */
enum { WAVE_VALUES = 1 << 21, WAVE_ROOTS_MAX = 1 << 12 };

/* One root's part of a wave. */
struct page {
    listing_entries entries;
    struct buffer text;
    double bound;
};

struct wave {
    const struct report *report;
    struct solver *solver;
    const uint32_t *roots;
    size_t count;
    struct page *pages;

    /* For the reverse direction: the nodes listed, and for each the GENs of the wave's roots. */
    VEC(uint32_t) listed;
    struct map place_of_root;
    double *reverses, *reverse_bounds;
};

static void take_solution(void *argument, size_t index, const struct solution *solution) {
    const struct wave *wave = argument;
    wave->pages[index].entries = listing_select(wave->report->listing, solution);
    wave->pages[index].bound = solution->bound;
}

static void take_reverse(void *argument, size_t index, const struct solution *solution) {
    const struct wave *wave = argument;
    wave->reverse_bounds[index] = solution->bound;
    for (size_t i = 0; i < solution->count; i++) {
        const union map_value *place = map_find(&wave->place_of_root, solution->nodes[i]);
        if (place) wave->reverses[index * wave->count + place->number] = solution->gens[i];
    }
}

static void add_reverses(struct wave *wave) {
    struct map place_of_node = {0};
    for (size_t i = 0; i < wave->count; i++) {
        map_put(&wave->place_of_root, wave->roots[i])->number = i;
        VEC_EACH (entry, &wave->pages[i].entries) {
            if (map_find(&place_of_node, entry->node)) continue;
            map_put(&place_of_node, entry->node)->number = wave->listed.count;
            VEC_PUSH(&wave->listed, entry->node);
        }
    }
    wave->reverses = NEW_ARRAY(double, wave->listed.count * wave->count);
    wave->reverse_bounds = NEW_ARRAY(double, wave->listed.count);
    solver_run(wave->solver, wave->listed.items, wave->listed.count, wave->report->tolerance,
               take_reverse, wave);
    for (size_t i = 0; i < wave->count; i++) {
        size_t column = map_put(&wave->place_of_root, wave->roots[i])->number;
        VEC_EACH (entry, &wave->pages[i].entries) {
            size_t row = map_put(&place_of_node, entry->node)->number;
            entry->reverse = wave->reverses[row * wave->count + column];
            wave->pages[i].bound = fmax(wave->pages[i].bound, wave->reverse_bounds[row]);
        }
    }
    free(wave->reverses);
    free(wave->reverse_bounds);
    VEC_FREE(&wave->listed);
    map_free(&wave->place_of_root);
    map_free(&place_of_node);
}

static void format_page(void *argument, size_t index, size_t worker) {
    (void)worker;
    const struct wave *wave = argument;
    struct page *page = &wave->pages[index];
    listing_format(wave->report->listing, wave->roots[index], &page->entries, &page->text);
    VEC_FREE(&page->entries);
}

/* Fills in the entries of each page, for the roots from `first` on. */
typedef void wave_filler(struct wave *wave, size_t first, const void *argument);

static double print_waves(const struct report *report, wave_filler *fill, const void *argument) {
    size_t unit = report->workers->count * LANES_MAX;
    size_t size = unit + WAVE_VALUES / (report->graph->nodes.count + 1) / LANES_MAX * LANES_MAX;
    size = size < WAVE_ROOTS_MAX ? size : WAVE_ROOTS_MAX;
    struct wave wave = {.report = report,
                        .solver = solver_open(report->graph, kernel_available(0), report->workers),
                        .pages = NEW_ARRAY(struct page, size)};
    double bound = 0;
    for (size_t first = 0; first < report->count && !ferror(stdout); first += size) {
        wave.roots = report->roots + first;
        wave.count = report->count - first < size ? report->count - first : size;
        fill(&wave, first, argument);
        if (report->both) add_reverses(&wave);
        workers_for(report->workers, wave.count, format_page, &wave);
        for (struct page *page = wave.pages; page < wave.pages + wave.count; page++) {
            fwrite(buffer_text(&page->text), 1, page->text.size, stdout);
            page->text.size = 0;
            bound = fmax(bound, page->bound);
        }
    }
    for (size_t i = 0; i < size; i++) buffer_free(&wave.pages[i].text);
    free(wave.pages);
    solver_close(wave.solver);
    return bound;
}

static void fill_solved(struct wave *wave, size_t first, const void *argument) {
    (void)first, (void)argument;
    solver_run(wave->solver, wave->roots, wave->count, wave->report->tolerance, take_solution,
               wave);
}

double report_solved(const struct report *report) {
    return print_waves(report, fill_solved, NULL);
}

static void fill_standing(struct wave *wave, size_t first, const void *argument) {
    struct standing *const *standings = argument;
    uint32_t node_count = graph_node_count(wave->report->graph);
    uint32_t *nodes = NEW_ARRAY(uint32_t, node_count);
    double *gens = NEW_ARRAY(double, node_count);
    for (size_t i = 0; i < wave->count; i++) {
        const struct standing *standing = standings[first + i];
        size_t count = 0;
        for (uint32_t node = 0; node < node_count; node++) {
            nodes[count] = node;
            gens[count] = standing_gen(standing, node);
            count += gens[count] < INFINITY;
        }
        take_solution(
            wave, i,
            &(struct solution){wave->roots[i], count, nodes, gens, standing_bound(standing), 0});
    }
    free(nodes);
    free(gens);
}

double report_standing(const struct report *report, struct standing *const *standings) {
    return print_waves(report, fill_standing, standings);
}

struct estimating {
    struct circle_finder **finders; /* by worker */
    size_t size;
    struct wave *wave;
};

static void estimate(void *argument, size_t index, size_t worker) {
    const struct estimating *job = argument;
    struct circle circle = circle_find(job->finders[worker], job->wave->report->graph,
                                       job->wave->roots[index], job->size);
    for (size_t i = 0; i < circle.count; i++)
        VEC_PUSH(&job->wave->pages[index].entries,
                 (struct listing_entry){circle.members[i].node, circle.members[i].gen, NAN});
}

static void fill_estimated(struct wave *wave, size_t first, const void *argument) {
    (void)first;
    struct estimating job = *(const struct estimating *)argument;
    job.wave = wave;
    workers_for(wave->report->workers, wave->count, estimate, &job);
}

void report_estimated(const struct report *report, size_t size) {
    struct estimating job = {NEW_ARRAY(struct circle_finder *, report->workers->count), size, NULL};
    for (size_t i = 0; i < report->workers->count; i++) job.finders[i] = circle_finder_open();
    print_waves(report, fill_estimated, &job);
    for (size_t i = 0; i < report->workers->count; i++) circle_finder_close(job.finders[i]);
    free(job.finders);
}
