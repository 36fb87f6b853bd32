/* The board's copy of the locality and closeness topics. Zeroed, it is empty. Answers live in the
 * arena, and borrow nothing from it. */
#pragma once

#include "dashboard/roster.h"
#include "proto/inspect.pb-c.h"

struct seed_ranking {
    char *seed;
    /* By the numbers of `hosts`. */
    measure gens, uncrawled_gens;
    size_t count;
};

struct crawl {
    struct buffer total;
    struct roster hosts, directories, minutes, hours;
    /* Each host's directories are a chain. These hold a directory's number plus 1, or 0. */
    VEC(uint32_t) first_of_host, next_directory;
    VEC(struct seed_ranking) seeds; /* by name */
};

/* `record` is NULL for a tombstone, and `wire` is the same record in protobuf. */
void crawl_take_locality(struct crawl *crawl, struct bytes key, const Kith__Locality *record,
                         struct bytes wire);
/* MEASURE_ABSENT takes the host out of the seed's ranking. */
void crawl_take_closeness(struct crawl *crawl, struct bytes seed, struct bytes host, double gen,
                          bool crawled);
void crawl_free(struct crawl *crawl);

/* An empty `host` means all. All zeros if nothing is known of it. */
Kith__Locality *crawl_locality(const struct crawl *crawl, const char *host, struct arena *arena);
/* The newest windows, oldest first. */
Kith__Locality *crawl_activity(const struct crawl *crawl, bool hours, struct arena *arena);
/* Its `subdirectories` are the largest at any depth below `path`. */
Kith__DirectoryListing *crawl_tree(const struct crawl *crawl, const char *host, const char *path,
                                   struct arena *arena);

/* What hosts can be sorted by, NULL-terminated. */
extern const char *const host_measures[];

Kith__HostTable *crawl_hosts(const struct crawl *crawl, size_t sort, struct page_query query,
                             struct arena *arena);
/* An empty `seed` means the first. */
Kith__ClosenessTable *crawl_closeness(const struct crawl *crawl, const char *seed,
                                      bool uncrawled_only, struct page_query query,
                                      struct arena *arena);
