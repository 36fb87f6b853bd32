/* The measures that need the whole link graph at once: sections 3.1 and 3.3 of the paper. */
#include <math.h>

#include "base/random.h"
#include "forest/report.h"
#include "inspect/inspect.h"
#include "inspect/scope.h"

/* URLs are numbered in lexicographic order. Each one's list is sorted, and has no repeats. */
struct adjacency {
    size_t urls, *starts;
    uint32_t *peers;
};

static size_t degree(const struct adjacency *graph, size_t url) {
    return graph->starts[url + 1] - graph->starts[url];
}

static const uint32_t *peers_of(const struct adjacency *graph, size_t url) {
    return graph->peers + graph->starts[url];
}

static int ascending(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool are_peers(const struct adjacency *graph, size_t url, uint32_t other) {
    return bsearch(&other, peers_of(graph, url), degree(graph, url), sizeof other, ascending);
}

/* On entry, starts[url] is where the URL's unsorted list ends. */
static void sort_lists(struct adjacency *graph) {
    size_t from = 0, kept = 0;
    for (size_t url = 0; url < graph->urls; url++) {
        size_t end = graph->starts[url];
        qsort(graph->peers + from, end - from, sizeof *graph->peers, ascending);
        for (graph->starts[url] = kept; from < end; from++)
            if (kept == graph->starts[url] || graph->peers[kept - 1] != graph->peers[from])
                graph->peers[kept++] = graph->peers[from];
    }
    graph->starts[graph->urls] = kept;
}

/* An undirected graph has each link at both ends, and no self links. */
static struct adjacency adjacency_of(const book_links *links, size_t urls, bool undirected) {
    struct adjacency graph = {urls, NEW_ARRAY(size_t, urls + 1),
                              NEW_ARRAY(uint32_t, (links->count << undirected) + 1)};
    VEC_EACH (link, links) {
        if (undirected && link->source == link->target) continue;
        graph.starts[link->source + 1]++;
        graph.starts[link->target + 1] += undirected;
    }
    for (size_t url = 0; url < urls; url++) graph.starts[url + 1] += graph.starts[url];
    VEC_EACH (link, links) {
        if (undirected && link->source == link->target) continue;
        graph.peers[graph.starts[link->source]++] = link->target;
        if (undirected) graph.peers[graph.starts[link->target]++] = link->source;
    }
    sort_lists(&graph);
    return graph;
}

static void adjacency_free(struct adjacency *graph) {
    free(graph->starts);
    free(graph->peers);
}

/* The size of a number from 1 up in Elias's delta code. */
static size_t delta_code_bits(uint64_t number) {
    size_t length = 64 - (size_t)__builtin_clzll(number);
    return length + 2 * (63 - (size_t)__builtin_clzll(length));
}

/* The first target is coded by its signed distance from the source, the others by their gaps. */
static size_t coded_bits(const struct adjacency *graph) {
    size_t bits = 0;
    for (size_t url = 0; url < graph->urls; url++) {
        const uint32_t *peers = peers_of(graph, url);
        if (degree(graph, url))
            bits +=
                delta_code_bits(peers[0] >= url ? 2 * (peers[0] - url) + 1 : 2 * (url - peers[0]));
        for (size_t i = 1; i < degree(graph, url); i++)
            bits += delta_code_bits(peers[i] - peers[i - 1]);
    }
    return bits;
}

struct mean {
    double count, sum, squares;
};

static void mean_add(struct mean *mean, double value) {
    *mean = (struct mean){mean->count + 1, mean->sum + value, mean->squares + value * value};
}

static Kith__Estimate *estimate_of(struct mean mean, struct arena *arena) {
    if (mean.count < 2) return NULL;
    Kith__Estimate *estimate = REPORT_NEW(arena, Kith__Estimate, estimate);
    estimate->samples = (uint64_t)mean.count;
    estimate->value = mean.sum / mean.count;
    double variance = (mean.squares - mean.sum * estimate->value) / (mean.count - 1);
    estimate->standard_error = sqrt(fmax(variance, 0) / mean.count);
    return estimate;
}

/* Draws a URL by the running sums of the URLs' weights, and then two of its neighbours. */
static void draw_pair(const struct adjacency *graph, const double *sums, struct random *random,
                      uint32_t pair[2]) {
    double drawn = random_unit(random) * sums[graph->urls - 1];
    size_t low = 0, high = graph->urls - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sums[middle] > drawn)
            high = middle;
        else
            low = middle + 1;
    }
    uint32_t count = (uint32_t)degree(graph, low), first = random_below(random, count);
    pair[0] = peers_of(graph, low)[first];
    pair[1] = peers_of(graph, low)[(first + 1 + random_below(random, count - 1)) % count];
}

static size_t shared_peers(const struct adjacency *graph, const uint32_t pair[2]) {
    bool second_is_smaller = degree(graph, pair[1]) < degree(graph, pair[0]);
    size_t smaller = pair[second_is_smaller], shared = 0;
    for (size_t i = 0; i < degree(graph, smaller); i++)
        shared += are_peers(graph, pair[!second_is_smaller], peers_of(graph, smaller)[i]);
    return shared;
}

/* Clustering is the chance that two neighbours of a random URL are neighbours.
 *
 * Mutuality is pairs of URLs two steps apart, over the two-step paths between such pairs. A pair
 * with m paths is met m times among all paths, so that is the mean of 1/m over random paths. */
static struct mean sample_pairs(const struct adjacency *graph, size_t samples, bool mutuality) {
    double *sums = NEW_ARRAY(double, graph->urls + 1), sum = 0;
    for (size_t url = 0; url < graph->urls; url++) {
        double count = (double)degree(graph, url);
        sums[url] = sum += mutuality ? count * (count - 1) : count >= 2;
    }
    struct random random = {1};
    struct mean mean = {0};
    for (size_t i = 0; sum > 0 && i < samples; i++) {
        uint32_t pair[2];
        draw_pair(graph, sums, &random, pair);
        bool linked = are_peers(graph, pair[0], pair[1]);
        if (!mutuality)
            mean_add(&mean, linked);
        else if (!linked)
            mean_add(&mean, 1 / (double)shared_peers(graph, pair));
    }
    free(sums);
    return mean;
}

static Kith__GraphMeasures *measure(const book_links *links, size_t urls, size_t samples,
                                    struct arena *arena) {
    Kith__GraphMeasures *measures = REPORT_NEW(arena, Kith__GraphMeasures, graph_measures);
    measures->urls = urls;
    measures->links = links->count;
    if (links->count == 0) return measures;
    struct adjacency graph = adjacency_of(links, urls, false);
    measures->bits_per_link = (double)coded_bits(&graph) / (double)links->count;
    measures->random_bits_per_link = log2((double)urls);
    adjacency_free(&graph);
    graph = adjacency_of(links, urls, true);
    measures->clustering = estimate_of(sample_pairs(&graph, samples, false), arena);
    measures->mutuality = estimate_of(sample_pairs(&graph, samples, true), arena);
    adjacency_free(&graph);
    return measures;
}

struct numbered_url {
    const char *url;
    uint32_t number;
};

static int by_url(const void *left, const void *right) {
    return strcmp(((const struct numbered_url *)left)->url,
                  ((const struct numbered_url *)right)->url);
}

/* Numbers the URLs as they stand, without those with a query if `only_static`, and drops the links
 * that lose an end. Returns how many URLs are left. */
static size_t renumber(struct numbered_url *urls, size_t count, book_links *links,
                       bool only_static) {
    uint32_t *numbers = NEW_ARRAY(uint32_t, count + 1), kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool dropped = only_static && strchr(urls[i].url, '?');
        numbers[urls[i].number] = dropped ? UINT32_MAX : kept;
        urls[i].number = kept;
        kept += !dropped;
    }
    size_t links_kept = 0;
    VEC_EACH (link, links)
        if (numbers[link->source] != UINT32_MAX && numbers[link->target] != UINT32_MAX)
            links->items[links_kept++] =
                (struct book_link){numbers[link->source], numbers[link->target], link->tag};
    links->count = links_kept;
    free(numbers);
    return kept;
}

void inspect_graph(struct state *state, const struct bytes *host, size_t samples,
                   Kith__Locality *record, struct arena *arena) {
    struct book book = {0};
    book_links links = {0};
    load_links(state, host, host != NULL, &book, &links);
    size_t count = book.entries.count;
    struct numbered_url *urls = NEW_ARRAY(struct numbered_url, count + 1);
    for (uint32_t i = 0; i < count; i++)
        urls[i] = (struct numbered_url){book.entries.items[i].url, i};
    qsort(urls, count, sizeof *urls, by_url);
    record->graph = measure(&links, renumber(urls, count, &links, false), samples, arena);
    record->static_graph = measure(&links, renumber(urls, count, &links, true), samples, arena);
    free(urls);
    VEC_FREE(&links);
    book_free(&book);
}
