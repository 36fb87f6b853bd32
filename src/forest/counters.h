/* What each counter of a host, or of the total, counts. The numbers are stored: add, never move. */
#pragma once

#include "forest/counts.h"
#include "url/path.h"

/* Most measures are kept twice: for all links and URLs, and for those without a '?'. */
enum variant { VARIANT_ALL, VARIANT_STATIC, VARIANTS };

enum { BINS = 64, DISTANCES = 64, DEPTH_CLASSES = 6 };

enum counter {
    COUNT_PAGES = 0,
    COUNT_URLS = 1, /* + variant */
    COUNT_DIRECTORIES = 3,
    COUNT_HOSTS = 4,
    COUNT_LEAF_URLS = 5,
    COUNT_INBOUND_LINKS = 6,
    COUNT_ORPHANS = 7,
    COUNT_LINKS_TO_GONE = 8,
    COUNT_LINKS_TO_REDIRECTS = 9,
    COUNT_SLASH_PAGES = 10,
    COUNT_SELF_REDIRECTS = 11,
    COUNT_SKIPPED = 12, /* + enum url_outcome */

    /* See by_type(). */
    COUNT_LINKS = 28,
    COUNT_BOTH_CRAWLED = 40,
    COUNT_BIDIRECTIONAL = 52,
    COUNT_PLAIN_END = 64,

    /* See by_distance(). A host stores pairs of a link and another URL that it might have chosen.
     * Its measures, and the total, hold expected links instead, in units of 1 / EXPECTED_ONE. */
    COUNT_DISTANCES = 64,
    COUNT_RANDOM = 448,
    COUNT_RANDOM_END = 832,

    /* Histograms, see in_bin(): one for each variant, */
    COUNT_INDEGREES = 832,
    COUNT_OUTDEGREES = 960,
    /* one for each depth class, */
    COUNT_DIRECTORY_URLS = 1088,
    COUNT_SUBDIRECTORIES = 1472,
    /* and single ones. */
    COUNT_HOST_PAGES = 1856,
    COUNT_HOST_DIRECTORIES = 1920,
};

enum { EXPECTED_ONE = 1 << 24 };

static inline size_t by_type(size_t first, size_t variant, size_t type) {
    return first + variant * LINK_TYPES + type;
}

/* A row each for up, down and across. Intra-directory links take the unused 0 of the first. */
static inline size_t by_distance(size_t first, size_t variant, size_t type, size_t distance) {
    size_t row = variant * 3 + (type > LINK_UP ? type - LINK_UP : 0);
    return first + row * DISTANCES + (distance < DISTANCES ? distance : DISTANCES - 1);
}

/* Two bins for each doubling: 0, 1, 2, 3, 4-5, 6-7, 8-11, 12-15 and so on. */
static inline size_t in_bin(size_t first, size_t histogram, uint64_t value) {
    size_t bin = value;
    if (value >= 4) {
        size_t top = 63 - (size_t)__builtin_clzll(value);
        bin = top < BINS / 2 ? 2 * top + (value >> (top - 1) & 1) : BINS - 1;
    }
    return first + histogram * BINS + bin;
}

static inline uint64_t bin_low(size_t bin) {
    return bin < 4 ? bin : (uint64_t)(2 + bin % 2) << (bin / 2 - 1);
}
