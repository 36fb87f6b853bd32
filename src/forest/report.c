#include "forest/report.h"

#include "forest/directory.h"
#include "url/url.h"

void *report_new(struct arena *arena, const ProtobufCMessageDescriptor *type) {
    void *message = arena_alloc(arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

/* Letters from different senders can overtake each other, so a sum may dip below zero briefly. */
static uint64_t natural(int64_t count) {
    return count > 0 ? (uint64_t)count : 0;
}

static double share(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

Kith__LinkCounts *report_links(struct arena *arena, const int64_t *by_type) {
    Kith__LinkCounts *links = REPORT_NEW(arena, Kith__LinkCounts, link_counts);
    links->external = natural(by_type[LINK_EXTERNAL]);
    links->self = natural(by_type[LINK_SELF]);
    links->intra_directory = natural(by_type[LINK_INTRA_DIRECTORY]);
    links->up = natural(by_type[LINK_UP]);
    links->down = natural(by_type[LINK_DOWN]);
    links->across = natural(by_type[LINK_ACROSS]);
    return links;
}

uint64_t report_links_of(const Kith__LinkCounts *links, enum link_type type) {
    return (uint64_t[]){links->external, links->self, links->intra_directory,
                        links->up,       links->down, links->across}[type];
}

uint64_t report_links_sum(const Kith__LinkCounts *links) {
    uint64_t sum = 0;
    for (enum link_type type = 0; type < LINK_TYPES; type++) sum += report_links_of(links, type);
    return sum;
}

static Kith__LinkShares *report_shares(struct arena *arena, const double by_type[LINK_TYPES]) {
    double whole = 0;
    for (size_t type = LINK_INTRA_DIRECTORY; type < LINK_TYPES; type++) whole += by_type[type];
    Kith__LinkShares *shares = REPORT_NEW(arena, Kith__LinkShares, link_shares);
    shares->intra_directory = share(by_type[LINK_INTRA_DIRECTORY], whole);
    shares->up = share(by_type[LINK_UP], whole);
    shares->down = share(by_type[LINK_DOWN], whole);
    shares->across = share(by_type[LINK_ACROSS], whole);
    return shares;
}

static double expected(int64_t measure) {
    return (double)natural(measure) / EXPECTED_ONE;
}

static Kith__Distances *report_distances(struct arena *arena, const int64_t *values, size_t variant,
                                         enum link_type type, double *expected_sum) {
    const int64_t *observed = values + by_distance(COUNT_DISTANCES, variant, type, 1);
    const int64_t *random = values + by_distance(COUNT_RANDOM, variant, type, 1);
    size_t count = DISTANCES - 1;
    while (count && !observed[count - 1] && !random[count - 1]) count--;
    Kith__Distances *distances = REPORT_NEW(arena, Kith__Distances, distances);
    distances->n_observed = distances->n_random = count;
    distances->observed = ARENA_ARRAY(arena, uint64_t, count);
    distances->random = ARENA_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++) {
        distances->observed[i] = natural(observed[i]);
        *expected_sum += distances->random[i] = expected(random[i]);
    }
    return distances;
}

static Kith__LinkSpread *report_spread(struct arena *arena, const int64_t *values, size_t variant) {
    double observed[LINK_TYPES], random[LINK_TYPES] = {0};
    for (size_t type = 0; type < LINK_TYPES; type++)
        observed[type] = (double)natural(values[by_type(COUNT_LINKS, variant, type)]);
    random[LINK_INTRA_DIRECTORY] =
        expected(values[by_distance(COUNT_RANDOM, variant, LINK_INTRA_DIRECTORY, 0)]);
    Kith__LinkSpread *spread = REPORT_NEW(arena, Kith__LinkSpread, link_spread);
    spread->up = report_distances(arena, values, variant, LINK_UP, &random[LINK_UP]);
    spread->down = report_distances(arena, values, variant, LINK_DOWN, &random[LINK_DOWN]);
    spread->across = report_distances(arena, values, variant, LINK_ACROSS, &random[LINK_ACROSS]);
    spread->observed = report_shares(arena, observed);
    spread->random = report_shares(arena, random);
    spread->indegree = report_distribution(arena, values + in_bin(COUNT_INDEGREES, variant, 0));
    spread->outdegree = report_distribution(arena, values + in_bin(COUNT_OUTDEGREES, variant, 0));
    return spread;
}

static Kith__Fanout *report_fanout(struct arena *arena, const int64_t *urls,
                                   const int64_t *subdirectories) {
    Kith__Fanout *fanout = REPORT_NEW(arena, Kith__Fanout, fanout);
    fanout->urls = report_distribution(arena, urls);
    fanout->subdirectories = report_distribution(arena, subdirectories);
    return fanout;
}

static Kith__ForestShape *report_shape(struct arena *arena, const int64_t *values) {
    Kith__ForestShape *shape = REPORT_NEW(arena, Kith__ForestShape, forest_shape);
    shape->query_urls = natural(values[COUNT_URLS] - values[COUNT_URLS + VARIANT_STATIC]);
    shape->leaf_urls = natural(values[COUNT_LEAF_URLS]);
    shape->query_share = share((double)shape->query_urls, (double)values[COUNT_URLS]);
    shape->leaf_share = share((double)shape->leaf_urls, (double)values[COUNT_URLS]);
    shape->by_depth = ARENA_ARRAY(arena, Kith__Fanout *, DEPTH_CLASSES);
    int64_t all_urls[BINS] = {0}, all_subdirectories[BINS] = {0};
    for (size_t depth = 0; depth < DEPTH_CLASSES; depth++) {
        const int64_t *urls = values + in_bin(COUNT_DIRECTORY_URLS, depth, 0);
        const int64_t *subdirectories = values + in_bin(COUNT_SUBDIRECTORIES, depth, 0);
        int64_t any = 0;
        for (size_t bin = 0; bin < BINS; bin++) {
            any |= urls[bin];
            all_urls[bin] += urls[bin];
            all_subdirectories[bin] += subdirectories[bin];
        }
        if (!any) break;
        shape->by_depth[shape->n_by_depth++] = report_fanout(arena, urls, subdirectories);
    }
    shape->directories = report_fanout(arena, all_urls, all_subdirectories);
    return shape;
}

static Kith__Health *report_health(struct arena *arena, const int64_t *values) {
    Kith__Health *health = REPORT_NEW(arena, Kith__Health, health);
    health->inbound_links = natural(values[COUNT_INBOUND_LINKS]);
    health->orphans = natural(values[COUNT_ORPHANS]);
    health->links_to_gone = natural(values[COUNT_LINKS_TO_GONE]);
    health->links_to_redirects = natural(values[COUNT_LINKS_TO_REDIRECTS]);
    health->slash_pages = natural(values[COUNT_SLASH_PAGES]);
    return health;
}

Kith__Locality *report_host(struct arena *arena, const struct counts *measures) {
    const int64_t *values = measures->values;
    const int64_t *statics = values + by_type(0, VARIANT_STATIC, 0);
    Kith__Locality *record = REPORT_NEW(arena, Kith__Locality, locality);
    record->pages = natural(values[COUNT_PAGES]);
    record->urls = natural(values[COUNT_URLS]);
    record->directories = natural(values[COUNT_DIRECTORIES]);
    record->hosts = natural(values[COUNT_HOSTS]);
    record->links = report_links(arena, values + COUNT_LINKS);
    record->both_crawled = report_links(arena, values + COUNT_BOTH_CRAWLED);
    record->bidirectional = report_links(arena, values + COUNT_BIDIRECTIONAL);
    record->static_links = report_links(arena, statics + COUNT_LINKS);
    record->static_both_crawled = report_links(arena, statics + COUNT_BOTH_CRAWLED);
    record->static_bidirectional = report_links(arena, statics + COUNT_BIDIRECTIONAL);
    record->spread = report_spread(arena, values, VARIANT_ALL);
    record->static_spread = report_spread(arena, values, VARIANT_STATIC);
    record->shape = report_shape(arena, values);
    record->health = report_health(arena, values);
    return record;
}

Kith__Locality *report_total(struct arena *arena, const struct counts *measures) {
    const int64_t *values = measures->values;
    Kith__Locality *record = report_host(arena, measures);
    record->shape->pages_per_host = report_distribution(arena, values + COUNT_HOST_PAGES);
    record->shape->directories_per_host =
        report_distribution(arena, values + COUNT_HOST_DIRECTORIES);
    Kith__Skipped *skipped = record->skipped = REPORT_NEW(arena, Kith__Skipped, skipped);
    skipped->other_scheme = natural(values[COUNT_SKIPPED + URL_OTHER_SCHEME]);
    skipped->invalid = natural(values[COUNT_SKIPPED + URL_INVALID]);
    skipped->too_long = natural(values[COUNT_SKIPPED + URL_TOO_LONG]);
    skipped->too_deep = natural(values[COUNT_SKIPPED + URL_TOO_DEEP]);
    skipped->self_redirects = natural(values[COUNT_SELF_REDIRECTS]);
    return record;
}

Kith__Directory *report_directory(struct arena *arena, struct bytes path,
                                  const struct counts *counts) {
    Kith__Directory *directory = REPORT_NEW(arena, Kith__Directory, directory);
    directory->path = arena_text(arena, path);
    directory->urls = natural(counts->values[level_urls(0, VARIANT_ALL)]);
    directory->subdirectories = natural(counts->values[DIRECTORY_SUBDIRECTORIES]);
    for (COUNTS_IN_USE(index, counts))
        if (index >= DIRECTORY_LEVELS && (index - DIRECTORY_LEVELS) % DIRECTORY_LEVEL_STEP == 0)
            directory->subtree_urls += natural(counts->values[index]);
    directory->subtree_pages = natural(counts->values[DIRECTORY_PAGES]);
    directory->subtree_links = report_links(arena, counts->values + DIRECTORY_LINKS);
    return directory;
}

void report_activity(struct arena *arena, Kith__Locality *record, const struct window *windows,
                     size_t count, int64_t length_ms) {
    record->n_activity = count;
    record->activity = ARENA_ARRAY(arena, Kith__Activity *, count);
    for (size_t i = 0; i < count; i++) {
        const int64_t *counts = windows[i].counts,
                      *statics = counts + by_type(0, VARIANT_STATIC, 0);
        Kith__Activity *activity = record->activity[i] =
            REPORT_NEW(arena, Kith__Activity, activity);
        activity->start_ms = windows[i].start_ms;
        activity->length_ms = length_ms;
        activity->fetches = natural(counts[ACTIVITY_FETCHES]);
        activity->pages_added = natural(counts[ACTIVITY_PAGES_ADDED]);
        activity->pages_removed = natural(counts[ACTIVITY_PAGES_REMOVED]);
        activity->links_added = report_links(arena, counts + ACTIVITY_LINKS_ADDED);
        activity->links_removed = report_links(arena, counts + ACTIVITY_LINKS_REMOVED);
        activity->static_links_added = report_links(arena, statics + ACTIVITY_LINKS_ADDED);
        activity->static_links_removed = report_links(arena, statics + ACTIVITY_LINKS_REMOVED);
    }
}
