#include "verify_forest/facts.h"

static size_t size_up_to_slash(const char *path, size_t size) {
    while (path[size - 1] != '/') size--;
    return size;
}

static struct plain_directory *directory_at(struct recount *recount, const char *path,
                                            size_t size) {
    uint64_t hash = hash_bytes(bytes_at(path, size), 0);
    const union map_value *known = map_find(&recount->directories, hash);
    if (known) return known->pointer;
    struct plain_directory *directory = ARENA_ARRAY(&recount->arena, struct plain_directory, 1);
    *directory =
        (struct plain_directory){.path = arena_text(&recount->arena, bytes_at(path, size)),
                                 .urls_below = memory_zeroed(1, sizeof(int64_t[VARIANTS]))};
    if (size > 1) {
        directory->parent = directory_at(recount, path, size_up_to_slash(path, size - 1));
        directory->parent->subdirectories++;
        directory->depth = directory->parent->depth + 1;
    }
    map_put(&recount->directories, hash)->pointer = directory;
    return directory;
}

static struct plain_directory *directory_of(struct recount *recount, const struct facts *facts,
                                            const char *path) {
    size_t size = strcspn(path, "?");
    bool is_top = size == 1 || path[size - 2] == '>';
    if (facts->slash_as_file && !is_top && path[size - 1] == '/') size--;
    return directory_at(recount, path, size_up_to_slash(path, size));
}

static void add_to_bin(struct recount *recount, size_t first, size_t histogram, int64_t value) {
    size_t bin = 0;
    while (bin + 1 < BINS && bin_low(bin + 1) <= (uint64_t)value) bin++;
    recount->counters[first + histogram * BINS + bin]++;
}

static enum link_type type_of_steps(size_t ups, size_t downs) {
    if (ups == 0 && downs == 0) return LINK_INTRA_DIRECTORY;
    if (downs == 0) return LINK_UP;
    return ups == 0 ? LINK_DOWN : LINK_ACROSS;
}

static enum link_type type_within_host(const struct plain_directory *from,
                                       const struct plain_directory *to, size_t *distance) {
    size_t ups = 0, downs = 0;
    while (from != to) {
        INVARIANT(from && to);
        if (from->depth >= to->depth)
            from = from->parent, ups++;
        else
            to = to->parent, downs++;
    }
    *distance = ups + downs;
    return type_of_steps(ups, downs);
}

static bool links_to(const struct facts *facts, const struct url_fact *source, size_t target) {
    size_t low = source->first_link, high = source[1].first_link;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (facts->targets.items[middle] == target) return true;
        if (facts->targets.items[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* `homes` has the directory of each of the host's URLs, the first of which is at `first`. */
static void count_links(struct recount *recount, const struct facts *facts, size_t place,
                        struct plain_directory **homes, size_t first) {
    const struct url_fact *source = &facts->urls.items[place];
    struct plain_directory *home = homes[place - first];
    int64_t *counters = recount->counters, outdegree[VARIANTS] = {0};
    for (size_t i = source->first_link; i < source[1].first_link; i++) {
        size_t to = facts->targets.items[i], distance = 0;
        const struct url_fact *target = &facts->urls.items[to];
        enum link_type type = target->key.host != source->key.host ? LINK_EXTERNAL
                              : target == source
                                  ? LINK_SELF
                                  : type_within_host(home, homes[to - first], &distance);
        bool is_static = !strchr(source->path, '?') && !strchr(target->path, '?');
        bool has_reverse = type != LINK_SELF && links_to(facts, target, place);
        for (size_t variant = 0; variant <= is_static; variant++) {
            counters[by_type(COUNT_LINKS, variant, type)]++;
            counters[by_type(COUNT_BOTH_CRAWLED, variant, type)] += target->status == PAGE_CRAWLED;
            counters[by_type(COUNT_BIDIRECTIONAL, variant, type)] += has_reverse;
            if (distance) counters[by_distance(COUNT_DISTANCES, variant, type, distance)]++;
            outdegree[variant] += type != LINK_SELF;
            home->own_links[variant] += type != LINK_SELF && type != LINK_EXTERNAL;
        }
        if (type == LINK_EXTERNAL) map_put(&recount->links_by_host, target->key.host)->number++;
        /* Each internal link was taken for an inbound one, with its target's indegree. */
        counters[COUNT_INBOUND_LINKS] -= type != LINK_EXTERNAL && type != LINK_SELF;
        for (struct plain_directory *above = home; above; above = above->parent)
            above->subtree_links[type]++;
    }
    if (source->status != PAGE_CRAWLED) return;
    for (size_t variant = 0; variant <= !strchr(source->path, '?'); variant++)
        add_to_bin(recount, COUNT_OUTDEGREES, variant, outdegree[variant]);
}

static void count_url(struct recount *recount, const struct url_fact *url,
                      struct plain_directory *home) {
    int64_t *counters = recount->counters, inlinks = url->indegree[VARIANT_ALL];
    bool crawled = url->status == PAGE_CRAWLED, is_static = !strchr(url->path, '?');
    for (size_t variant = 0; variant <= is_static; variant++) {
        counters[COUNT_URLS + variant]++;
        add_to_bin(recount, COUNT_INDEGREES, variant, url->indegree[variant]);
    }
    counters[COUNT_PAGES] += crawled;
    counters[COUNT_ORPHANS] += crawled && inlinks == 0;
    counters[COUNT_SLASH_PAGES] += crawled && is_static && url->path[strlen(url->path) - 1] == '/';
    counters[COUNT_INBOUND_LINKS] += inlinks;
    counters[COUNT_LINKS_TO_GONE] += url->status == PAGE_GONE ? inlinks : 0;
    counters[COUNT_LINKS_TO_REDIRECTS] += url->status == PAGE_REDIRECTED ? inlinks : 0;
    for (struct plain_directory *above = home; above; above = above->parent) {
        size_t level = home->depth - above->depth;
        if (level > above->height) {
            above->urls_below =
                memory_resize(above->urls_below, level + 1, sizeof *above->urls_below);
            memset(above->urls_below + above->height + 1, 0,
                   (level - above->height) * sizeof *above->urls_below);
            above->height = level;
        }
        above->urls_below[level][VARIANT_ALL]++;
        above->urls_below[level][VARIANT_STATIC] += is_static;
        above->subtree_pages += crawled;
    }
}

/* Climbs from the directory to the root, and at each step looks down all the other branches. */
static void count_random_targets(struct recount *recount, const struct plain_directory *home,
                                 size_t variant) {
    double others = (double)recount->counters[COUNT_URLS + variant] - 1;
    if (home->own_links[variant] == 0) return;
    const struct plain_directory *came_from = NULL;
    for (const struct plain_directory *turn = home; turn; came_from = turn, turn = turn->parent) {
        size_t ups = home->depth - turn->depth;
        for (size_t downs = 0; downs <= turn->height; downs++) {
            int64_t urls = turn->urls_below[downs][variant] - (ups == 0 && downs == 0);
            if (came_from && downs >= 1 && downs - 1 <= came_from->height)
                urls -= came_from->urls_below[downs - 1][variant];
            size_t counter =
                by_distance(COUNT_RANDOM, variant, type_of_steps(ups, downs), ups + downs);
            recount->expected[counter] += (double)home->own_links[variant] * (double)urls / others;
        }
    }
}

static void count_directory(struct recount *recount, const struct plain_directory *directory) {
    int64_t urls = directory->urls_below[0][VARIANT_ALL];
    size_t depth_class = directory->depth < DEPTH_CLASSES ? directory->depth : DEPTH_CLASSES - 1;
    recount->counters[COUNT_DIRECTORIES]++;
    recount->counters[COUNT_LEAF_URLS] += directory->subdirectories ? 0 : urls;
    add_to_bin(recount, COUNT_DIRECTORY_URLS, depth_class, urls);
    add_to_bin(recount, COUNT_SUBDIRECTORIES, depth_class, directory->subdirectories);
    for (size_t variant = 0; variant < VARIANTS; variant++)
        count_random_targets(recount, directory, variant);
}

struct recount *recount_host(const struct facts *facts, size_t first, size_t end) {
    struct recount *recount = NEW(struct recount);
    struct plain_directory **homes = NEW_ARRAY(struct plain_directory *, end - first);
    for (size_t place = first; place < end; place++) {
        const struct url_fact *url = &facts->urls.items[place];
        bool has_links = url[1].first_link > url->first_link;
        if (url->status != PAGE_CRAWLED && !url->indegree[VARIANT_ALL] && !has_links) continue;
        homes[place - first] = directory_of(recount, facts, url->path);
        count_url(recount, url, homes[place - first]);
    }
    for (size_t place = first; place < end; place++)
        if (homes[place - first]) count_links(recount, facts, place, homes, first);
    MAP_EACH (slot, &recount->directories) count_directory(recount, slot->value.pointer);
    if (recount->counters[COUNT_URLS]) {
        recount->counters[COUNT_HOSTS] = 1;
        add_to_bin(recount, COUNT_HOST_PAGES, 0, recount->counters[COUNT_PAGES]);
        add_to_bin(recount, COUNT_HOST_DIRECTORIES, 0, recount->counters[COUNT_DIRECTORIES]);
    }
    free(homes);
    return recount;
}

void recount_free(struct recount *recount) {
    MAP_EACH (slot, &recount->directories)
        free(((struct plain_directory *)slot->value.pointer)->urls_below);
    map_free(&recount->directories);
    map_free(&recount->links_by_host);
    arena_free(&recount->arena);
    free(recount);
}
