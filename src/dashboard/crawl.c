#include "dashboard/crawl.h"

#include "base/ascii.h"
#include "base/sort.h"
#include "forest/report.h"

enum { WINDOWS_SHOWN = 120, DIRECTORIES_SHOWN = 500 };

const char *const host_measures[] = {"pages",    "urls",     "directories", "links", "inbound",
                                     "locality", "external", "returned",    NULL};

static double share(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : MEASURE_UNDEFINED;
}

static void take_host(struct crawl *crawl, struct bytes host, const Kith__Locality *record,
                      struct bytes wire) {
    /* Anything may be on a topic, and the page counts on these. */
    if (!record || !record->links || !record->both_crawled || !record->bidirectional ||
        !record->health) {
        roster_put(&crawl->hosts, host, (struct bytes){0}, NULL, 0);
        return;
    }
    const Kith__LinkCounts *links = record->links, *both = record->both_crawled;
    uint64_t all = report_links_sum(links);
    double values[] = {
        (double)record->pages,
        (double)record->urls,
        (double)record->directories,
        (double)all,
        (double)record->health->inbound_links,
        share(links->intra_directory + links->up + links->down, all - links->self),
        share(links->external, all - links->self),
        share(report_links_sum(record->bidirectional), report_links_sum(both) - both->self),
    };
    _Static_assert(COUNT_OF(values) == COUNT_OF(host_measures) - 1, "one for each measure");
    roster_put(&crawl->hosts, host, wire, values, COUNT_OF(values));
}

static void take_directory(struct crawl *crawl, struct bytes name, const Kith__Locality *record,
                           struct bytes wire) {
    const Kith__Directory *directory = record ? record->directory : NULL;
    double urls = directory ? (double)directory->subtree_urls : 0;
    uint32_t number =
        roster_put(&crawl->directories, name, directory ? wire : (struct bytes){0}, &urls, 1);
    if (number < crawl->next_directory.count) return;
    uint32_t host = roster_number(&crawl->hosts, ascii_take_until(&name, '/'));
    while (crawl->first_of_host.count <= host) VEC_PUSH(&crawl->first_of_host, 0);
    VEC_PUSH(&crawl->next_directory, crawl->first_of_host.items[host]);
    crawl->first_of_host.items[host] = number + 1;
}

static void take_window(struct roster *windows, struct bytes name, const Kith__Locality *record,
                        struct bytes wire) {
    if (record && record->n_activity)
        roster_put(windows, name, wire, &(double){(double)record->activity[0]->start_ms}, 1);
    else
        roster_erase(windows, name);
}

void crawl_take_locality(struct crawl *crawl, struct bytes key, const Kith__Locality *record,
                         struct bytes wire) {
    struct bytes kind = ascii_take_until(&key, '/');
    if (ascii_is(kind, "host")) take_host(crawl, key, record, wire);
    if (ascii_is(kind, "directory")) take_directory(crawl, key, record, wire);
    if (ascii_is(kind, "minute")) take_window(&crawl->minutes, key, record, wire);
    if (ascii_is(kind, "hour")) take_window(&crawl->hours, key, record, wire);
    if (ascii_is(kind, "total")) {
        crawl->total.size = 0;
        buffer_add(&crawl->total, wire);
    }
}

static void free_ranking(struct seed_ranking *ranking) {
    free(ranking->seed);
    VEC_FREE(&ranking->gens);
    VEC_FREE(&ranking->uncrawled_gens);
}

void crawl_take_closeness(struct crawl *crawl, struct bytes seed, struct bytes host, double gen,
                          bool crawled) {
    size_t at = 0;
    while (at < crawl->seeds.count &&
           bytes_compare(bytes_of(crawl->seeds.items[at].seed), seed) < 0)
        at++;
    size_t after = crawl->seeds.count - at;
    if (!after || !bytes_equal(bytes_of(crawl->seeds.items[at].seed), seed)) {
        if (isnan(gen)) return;
        VEC_PUSH(&crawl->seeds, (struct seed_ranking){0});
        struct seed_ranking *place = crawl->seeds.items + at;
        memmove(place + 1, place, after++ * sizeof *place);
        *place = (struct seed_ranking){.seed = memory_text(seed)};
    }
    struct seed_ranking *ranking = crawl->seeds.items + at;
    uint32_t number = roster_number(&crawl->hosts, host);
    if (!isnan(gen)) ranking->count++;
    if (!isnan(measure_get(&ranking->gens, number))) ranking->count--;
    measure_set(&ranking->gens, number, gen);
    measure_set(&ranking->uncrawled_gens, number, crawled ? MEASURE_ABSENT : gen);
    if (ranking->count) return;
    free_ranking(ranking);
    memmove(ranking, ranking + 1, (after - 1) * sizeof *ranking);
    crawl->seeds.count--;
}

void crawl_free(struct crawl *crawl) {
    buffer_free(&crawl->total);
    roster_free(&crawl->hosts);
    roster_free(&crawl->directories);
    roster_free(&crawl->minutes);
    roster_free(&crawl->hours);
    VEC_FREE(&crawl->first_of_host);
    VEC_FREE(&crawl->next_directory);
    VEC_EACH (ranking, &crawl->seeds) free_ranking(ranking);
    VEC_FREE(&crawl->seeds);
}

static Kith__Locality *record_of(const struct roster *roster, uint32_t number,
                                 struct arena *arena) {
    return roster_get(roster, number, &kith__locality__descriptor, arena);
}

Kith__Locality *crawl_locality(const struct crawl *crawl, const char *host, struct arena *arena) {
    Kith__Locality *record =
        *host ? record_of(&crawl->hosts, names_find(&crawl->hosts.names, bytes_of(host)), arena)
              : message_unpack(arena, &kith__locality__descriptor, buffer_bytes(&crawl->total));
    return record ? record : REPORT_NEW(arena, Kith__Locality, locality);
}

Kith__Locality *crawl_activity(const struct crawl *crawl, bool hours, struct arena *arena) {
    const struct roster *windows = hours ? &crawl->hours : &crawl->minutes;
    Kith__Paging newest = {.descending = true, .limit = WINDOWS_SHOWN};
    struct page_rows rows =
        roster_page(windows, windows->measures, (struct page_query){"", .paging = &newest}, arena);
    Kith__Locality *answer = REPORT_NEW(arena, Kith__Locality, locality);
    answer->activity = ARENA_ARRAY(arena, Kith__Activity *, rows.count);
    for (size_t i = rows.count; i-- > 0;)
        answer->activity[answer->n_activity++] =
            record_of(windows, rows.numbers[i], arena)->activity[0];
    return answer;
}

Kith__DirectoryListing *crawl_tree(const struct crawl *crawl, const char *host, const char *path,
                                   struct arena *arena) {
    const struct roster *directories = &crawl->directories;
    Kith__DirectoryListing *tree = REPORT_NEW(arena, Kith__DirectoryListing, directory_listing);
    tree->host = arena_text(arena, bytes_of(host));
    uint32_t number = names_find(&crawl->hosts.names, bytes_of(host));
    uint32_t link = number < crawl->first_of_host.count ? crawl->first_of_host.items[number] : 0;
    keyed_list below = {0};
    for (size_t skipped = strlen(host), size = strlen(path); link;
         link = crawl->next_directory.items[link - 1]) {
        const char *other = names_text(&directories->names, link - 1) + skipped;
        double urls = measure_get(directories->measures, link - 1);
        if (isnan(urls) || strncmp(other, path, size) != 0) continue;
        if (other[size])
            VEC_PUSH(&below, (struct keyed){~(uint64_t)fmin(urls, 0x1p63), link - 1});
        else
            tree->directory = record_of(directories, link - 1, arena)->directory;
    }
    keyed_sort(&below);
    tree->subdirectories = ARENA_ARRAY(arena, Kith__Directory *, DIRECTORIES_SHOWN);
    for (size_t i = 0; i < below.count && i < DIRECTORIES_SHOWN; i++)
        tree->subdirectories[tree->n_subdirectories++] =
            record_of(directories, (uint32_t)below.items[i].value, arena)->directory;
    VEC_FREE(&below);
    return tree;
}

Kith__HostTable *crawl_hosts(const struct crawl *crawl, size_t sort, struct page_query query,
                             struct arena *arena) {
    struct page_rows rows = roster_page(&crawl->hosts, &crawl->hosts.measures[sort], query, arena);
    Kith__HostTable *table = REPORT_NEW(arena, Kith__HostTable, host_table);
    table->paging = query.paging;
    table->hosts = ARENA_ARRAY(arena, Kith__Locality *, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        Kith__Locality *host = record_of(&crawl->hosts, rows.numbers[i], arena);
        host->spread = host->static_spread = NULL;
        host->shape = NULL;
        table->hosts[table->n_hosts++] = host;
    }
    return table;
}

static Kith__ClosenessRow *closeness_row(const struct crawl *crawl,
                                         const struct seed_ranking *ranking, uint32_t number,
                                         struct arena *arena) {
    Kith__ClosenessRow *row = REPORT_NEW(arena, Kith__ClosenessRow, closeness_row);
    row->host = arena_text(arena, bytes_of(names_text(&crawl->hosts.names, number)));
    row->gen = measure_get(&ranking->gens, number);
    row->crawled = isnan(measure_get(&ranking->uncrawled_gens, number));
    const Kith__Locality *host = record_of(&crawl->hosts, number, arena);
    row->pages = host ? host->pages : 0;
    row->inbound_links = host ? host->health->inbound_links : 0;
    return row;
}

Kith__ClosenessTable *crawl_closeness(const struct crawl *crawl, const char *seed,
                                      bool uncrawled_only, struct page_query query,
                                      struct arena *arena) {
    Kith__ClosenessTable *table = REPORT_NEW(arena, Kith__ClosenessTable, closeness_table);
    table->paging = query.paging;
    table->seeds = ARENA_ARRAY(arena, char *, crawl->seeds.count);
    const struct seed_ranking *chosen = NULL;
    VEC_EACH (ranking, &crawl->seeds) {
        char *name = table->seeds[table->n_seeds++] = arena_text(arena, bytes_of(ranking->seed));
        if (chosen || (*seed && strcmp(seed, name) != 0)) continue;
        chosen = ranking;
        table->seed = name;
    }
    if (!chosen) return table;
    const measure *gens = uncrawled_only ? &chosen->uncrawled_gens : &chosen->gens;
    struct page_rows rows = roster_page(&crawl->hosts, gens, query, arena);
    table->hosts = ARENA_ARRAY(arena, Kith__ClosenessRow *, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        table->hosts[table->n_hosts++] = closeness_row(crawl, chosen, rows.numbers[i], arena);
    return table;
}
