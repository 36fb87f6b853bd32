#include "verify_forest/verify.h"

#include <inttypes.h>
#include <math.h>

#include "forest/directory.h"
#include "forest/edges.h"
#include "forest/host.h"
#include "forest/reader.h"
#include "forest/totals.h"
#include "hosts/table.h"
#include "verify_forest/facts.h"

enum { DIFFERENCES_SHOWN = 20 };

/* Things that a host has many of are compared as order-free sums of their hashes. */
struct digests {
    uint64_t directories, edges, graph_rows;
    bool checked;
};

struct check {
    struct state *state;
    struct buffer *report;
    size_t differences;
    struct facts facts;
    struct map stored;      /* struct digests, by host */
    struct map first_place; /* of each host's URLs */
    struct arena arena, row_arena;
    struct counts counts;
    struct recount total;
};

PRINTF_LIKE(2, 3) static void differ(struct check *check, const char *format, ...) {
    if (check->differences++ >= DIFFERENCES_SHOWN) return;
    struct error line;
    ERROR_SET_VARIADIC(&line, format);
    buffer_printf(check->report, "forests: %s\n", line.text);
}

static struct digests *digests_of(struct check *check, uint64_t host) {
    union map_value *slot = map_put(&check->stored, host);
    if (!slot->pointer) {
        slot->pointer = ARENA_ARRAY(&check->arena, struct digests, 1);
        *(struct digests *)slot->pointer = (struct digests){0};
    }
    return slot->pointer;
}

/* 0 for a count of 0, so that a counter that is absent weighs the same as one that is zero. */
static uint64_t digest(uint64_t subject, uint64_t counter, int64_t count) {
    return count ? hash_number(hash_number(subject + hash_number(counter)) + (uint64_t)count) : 0;
}

static bool digest_stored_directory(void *argument, const struct node *node) {
    struct check *check = argument;
    struct bytes value = tally_value(node);
    counts_take(&check->counts, &value);
    uint64_t path = hash_bytes(node_text(node), 0);
    for (COUNTS_IN_USE(index, &check->counts)) {
        /* Links from lower levels show in the host's random targets, and are checked there. */
        if (index >= level_urls(1, 0) &&
            (index - DIRECTORY_LEVELS) % DIRECTORY_LEVEL_STEP >= VARIANTS)
            continue;
        digests_of(check, node->key.host)->directories +=
            digest(path, index, check->counts.values[index]);
    }
    counts_clear(&check->counts);
    return true;
}

static uint64_t digest_plain_directory(uint64_t path, const struct plain_directory *directory) {
    uint64_t sum = digest(path, DIRECTORY_SUBDIRECTORIES, directory->subdirectories) +
                   digest(path, DIRECTORY_PAGES, directory->subtree_pages);
    for (size_t type = 0; type < LINK_TYPES; type++)
        sum += digest(path, DIRECTORY_LINKS + type, directory->subtree_links[type]);
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        sum += digest(path, level_links(0, variant), directory->own_links[variant]);
        for (size_t level = 0; level <= directory->height; level++)
            sum += digest(path, level_urls(level, variant), directory->urls_below[level][variant]);
    }
    return sum;
}

static bool digest_stored_edges(void *argument, const struct node *node) {
    for (struct bytes run = edges_of(node); run.size;) {
        struct edge edge = edge_take(&run);
        digests_of(argument, node->key.host)->edges += digest(edge.target, 0, edge.links);
    }
    return true;
}

static bool digest_graph_row(void *argument, struct bytes key, struct bytes value) {
    struct check *check = argument;
    uint64_t host = load_be64(key.data), *sum = &digests_of(check, host)->graph_rows;
    if (key.size == HOST_FACTS_KEY_BYTES) {
        const Kith__HostFacts *facts =
            state_unpack(check->state, &kith__host_facts__descriptor, value, &check->row_arena);
        if (facts && state_hash(check->state, bytes_of(facts->host)) == host)
            *sum += facts->crawled ? 2 : 1;
    } else {
        const Kith__EdgeBlock *block =
            state_unpack(check->state, &kith__edge_block__descriptor, value, &check->row_arena);
        for (size_t i = 0; block && i < block->n_targets && i < block->n_links; i++)
            *sum += digest(block->targets[i], 0, (int64_t)block->links[i]);
    }
    arena_reset(&check->row_arena);
    return true;
}

static void compare_counters(struct check *check, struct bytes name, const struct counts *stored,
                             const struct recount *plain) {
    /* Each host's expectations are rounded to a unit, and doubles lose a little on the way. */
    double rounding = (double)plain->counters[COUNT_HOSTS] / EXPECTED_ONE;
    for (size_t index = 0; index < COUNTS_MAX; index++) {
        int64_t value = stored->values[index];
        if (index >= COUNT_RANDOM && index < COUNT_RANDOM_END) {
            double links = (double)value / EXPECTED_ONE, expected = plain->expected[index];
            if (fabs(links - expected) > rounding + 1e-9 * expected)
                differ(check, "%.*s: counter %zu is %.9g, and should be %.9g", BYTES_ARG(name),
                       index, links, expected);
        } else if (value != plain->counters[index] &&
                   (index < COUNT_SELF_REDIRECTS || index >= COUNT_LINKS)) {
            differ(check, "%.*s: counter %zu is %" PRId64 ", and should be %" PRId64,
                   BYTES_ARG(name), index, value, plain->counters[index]);
        }
    }
}

static void compare_digests(struct check *check, struct bytes name, struct digests *stored,
                            const struct recount *plain) {
    uint64_t directories = 0, edges = 0;
    MAP_EACH (slot, &plain->directories)
        directories += digest_plain_directory(slot->key, slot->value.pointer);
    MAP_EACH (slot, &plain->links_by_host) edges += digest(slot->key, 0, slot->value.delta);
    if (stored->directories != directories)
        differ(check, "%.*s: its directories differ from its URLs and links", BYTES_ARG(name));
    uint64_t facts = plain->counters[COUNT_PAGES] ? 2 : plain->counters[COUNT_URLS] ? 1 : 0;
    if (stored->edges != edges || stored->graph_rows != edges + facts)
        differ(check, "%.*s: its rows of the host graph differ from its links", BYTES_ARG(name));
    stored->checked = true;
}

static bool check_host(void *argument, const struct node *node) {
    struct check *check = argument;
    if (node->key.id != ID_HOST) return true;
    const union map_value *place = map_find(&check->first_place, node->key.host);
    size_t first = place ? place->number : check->facts.urls.count, end = first;
    while (end < check->facts.urls.count && check->facts.urls.items[end].key.host == node->key.host)
        end++;
    struct recount *plain = recount_host(&check->facts, first, end);
    if (state_hash(check->state, node_text(node)) != node->key.host)
        differ(check, "host %016" PRIx64 " has the wrong name", node->key.host);
    host_add_measures(node, &check->counts, 1);
    compare_counters(check, node_text(node), &check->counts, plain);
    counts_clear(&check->counts);
    compare_digests(check, node_text(node), digests_of(check, node->key.host), plain);
    for (size_t index = 0; index < COUNTS_MAX; index++) {
        check->total.counters[index] += plain->counters[index];
        check->total.expected[index] += plain->expected[index];
    }
    recount_free(plain);
    return true;
}

static void check_urls(struct check *check) {
    if (check->facts.missing_targets)
        differ(check, "%zu links have no stored target", check->facts.missing_targets);
    for (size_t place = check->facts.urls.count; place-- > 0;) {
        const struct url_fact *url = &check->facts.urls.items[place];
        map_put(&check->first_place, url->key.host)->number = place;
        if (url->status == PAGE_CRAWLED || url->indegree[VARIANT_ALL])
            digests_of(check, url->key.host);
        if (url->stored_inlinks != url->implied_inlinks)
            differ(check, "the inlinks of %.200s differ from the links to it", url->path);
    }
}

static void check_all(struct check *check) {
    struct state *state = check->state;
    check->facts = facts_load(state);
    check_urls(check);
    forest_scan(state, SHELF_DIRECTORIES, NULL, digest_stored_directory, check);
    forest_scan(state, SHELF_EDGES, NULL, digest_stored_edges, check);
    for (uint32_t partition = 0; partition < state->partitions; partition++)
        state_scan(state, &host_graph_table, partition, bytes_of(""), digest_graph_row, check);
    forest_scan(state, SHELF_HOSTS, NULL, check_host, check);
    MAP_EACH (slot, &check->stored)
        if (!((struct digests *)slot->value.pointer)->checked)
            differ(check, "host %016" PRIx64 " has no counters", slot->key);
    struct totals *totals = totals_load(state);
    compare_counters(check, bytes_of("the total"), &totals->counts, &check->total);
    totals_free(totals);
}

bool forest_verify(struct state *state, struct buffer *report) {
    if (forest_unfinished(state, NULL)) {
        buffer_printf(report, "forests: not settled, so they cannot be checked; let kith run on\n");
        return false;
    }
    struct check *check = NEW(struct check);
    check->state = state;
    check->report = report;
    check_all(check);
    size_t differences = check->differences;
    buffer_printf(report,
                  "forests: %" PRId64 " hosts, %" PRId64 " URLs, %zu links, %zu differences\n",
                  check->total.counters[COUNT_HOSTS], check->total.counters[COUNT_URLS],
                  check->facts.targets.count, differences);
    facts_free(&check->facts);
    map_free(&check->stored);
    map_free(&check->first_place);
    arena_free(&check->arena);
    arena_free(&check->row_arena);
    free(check);
    return differences == 0;
}
