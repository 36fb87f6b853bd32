#include "forest/directory.h"

#include "forest/context.h"
#include "forest/host.h"
#include "forest/report.h"
#include "forest/topics.h"
#include "forest/traps.h"

enum {
    /* In a backfill, a directory reports once this part of its counts is news. */
    NEWS_DIVISOR = 4,
    /* And smaller ones than this are not published until the end. */
    SHOWN_WEIGHT_MIN = 1024,
};

static uint32_t depth_of(const struct node *directory) {
    return 255 - (uint32_t)(directory->key.id >> 56);
}

uint64_t directory_id(uint64_t host, struct bytes path) {
    return (uint64_t)(255 - path_depth(path)) << 56 | hash_bytes(path, host) >> 8;
}

/* `sample` is a path that starts with the directory's. */
static struct draft draft_to(struct forest *forest, uint64_t host, struct bytes directory,
                             struct bytes sample) {
    struct node_key key = {host, directory_id(host, directory)};
    struct draft draft = draft_begin(forest, LETTER_DIRECTORY, key, directory);
    wire_add_text(draft.out, bytes_after(sample, directory.size));
    return draft;
}

void directory_tell(struct forest *forest, const struct node *page,
                    const int64_t changes[DIRECTORY_PAGE_COUNTERS]) {
    int64_t any = 0;
    for (size_t i = 0; i < DIRECTORY_PAGE_COUNTERS; i++) any |= changes[i];
    if (!any) return;
    struct bytes path = node_text(page), directory = path_directory(path, forest->slash_as_file);
    bool new_url = changes[level_urls(0, VARIANT_ALL)] > 0;
    struct draft draft = draft_to(forest, page->key.host, directory, new_url ? path : directory);
    size_t next = 0;
    for (size_t i = 0; i < DIRECTORY_PAGE_COUNTERS; i++)
        counts_pack_one(draft.out, &next, i, changes[i]);
    counts_pack_end(draft.out);
    draft_end(draft);
}

static bool exists(const struct counts *all) {
    return all->values[level_urls(0, VARIANT_ALL)] || all->values[DIRECTORY_SUBDIRECTORIES];
}

static size_t levels_in(const struct counts *counts) {
    if (!counts->words_in_use) return 0;
    size_t word = 63 - (size_t)__builtin_clzll(counts->words_in_use);
    size_t last = word * 64 + 63 - (size_t)__builtin_clzll(counts->in_use[word]);
    return last < DIRECTORY_LEVELS ? 0 : (last - DIRECTORY_LEVELS) / DIRECTORY_LEVEL_STEP + 1;
}

static size_t pair_counter(size_t variant, size_t up, size_t down) {
    enum link_type type = route_type((struct tree_route){(uint32_t)up, (uint32_t)down});
    return by_distance(COUNT_RANDOM, variant, type, up + down);
}

/* Table 2 needs, for each link, how many URLs lie at each type and distance from its source. Each
 * directory counts all pairs of a link and a URL in its subtree as if their way turned in it. Its
 * parent counts the same pairs again, a step longer at both ends, so it takes those back. What
 * remains of a pair is its count in the deepest directory above both. */
static void count_pairs(struct counts *host, const int64_t *all, const int64_t *news, size_t levels,
                        bool has_parent, int sign) {
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        /* No link chooses its own page. */
        counts_add(host, pair_counter(variant, 0, 0), -sign * all[level_links(0, variant)]);
        for (size_t up = 0; up < levels; up++) {
            int64_t links = sign * all[level_links(up, variant)];
            int64_t told = has_parent ? links - sign * news[level_links(up, variant)] : 0;
            for (size_t down = 0; (links || told) && down < levels; down++) {
                size_t urls = level_urls(down, variant);
                counts_add(host, pair_counter(variant, up, down), links * all[urls]);
                counts_add(host, pair_counter(variant, up + 1, down + 1),
                           -told * (all[urls] - news[urls]));
            }
        }
    }
}

/* Adds to its host, or takes back, all that the directory counts for. */
static void count_directory(struct counts *host, uint32_t depth, const struct counts *all,
                            const struct counts *news, int sign) {
    if (!exists(all)) return;
    int64_t urls = all->values[level_urls(0, VARIANT_ALL)];
    int64_t subdirectories = all->values[DIRECTORY_SUBDIRECTORIES];
    size_t depth_class = depth < DEPTH_CLASSES ? depth : DEPTH_CLASSES - 1;
    counts_add(host, COUNT_DIRECTORIES, sign);
    counts_add(host, in_bin(COUNT_DIRECTORY_URLS, depth_class, (uint64_t)urls), sign);
    counts_add(host, in_bin(COUNT_SUBDIRECTORIES, depth_class, (uint64_t)subdirectories), sign);
    if (subdirectories == 0) counts_add(host, COUNT_LEAF_URLS, sign * urls);
    size_t levels = levels_in(all) > levels_in(news) ? levels_in(all) : levels_in(news);
    count_pairs(host, all->values, news->values, levels, depth > 0, sign);
}

static int64_t weight_of(const struct counts *counts) {
    int64_t weight = 0;
    for (COUNTS_IN_USE(index, counts)) weight += llabs(counts->values[index]);
    return weight;
}

static void tell_parent(struct forest *forest, const struct node *node, const struct counts *news,
                        int new_subdirectories, struct bytes sample) {
    struct bytes path = node_text(node);
    struct buffer *whole = &forest->value;
    whole->size = 0;
    buffer_add(whole, path);
    if (new_subdirectories > 0) buffer_add(whole, sample);
    struct draft draft = draft_to(forest, node->key.host, path_parent(path), buffer_bytes(whole));
    size_t next = 0;
    counts_pack_one(draft.out, &next, DIRECTORY_SUBDIRECTORIES, new_subdirectories);
    for (COUNTS_IN_USE(index, news))
        counts_pack_one(draft.out, &next,
                        index + (index < DIRECTORY_LEVELS ? 0 : DIRECTORY_LEVEL_STEP),
                        news->values[index]);
    counts_pack_end(draft.out);
    draft_end(draft);
}

static void tell_host(struct forest *forest, const struct node *node, enum letter_kind kind,
                      const ProtobufCMessage *message) {
    struct node_key host = {node->key.host, ID_HOST};
    struct draft draft = draft_begin(forest, kind, host, bytes_of(""));
    message_pack(draft.out, message);
    draft_end(draft);
    arena_reset(&forest->arena);
}

static void raise_alerts(struct forest *forest, const struct node *node, unsigned traps,
                         const struct counts *all, const struct letter *letters, size_t count) {
    for (Kith__Alert__Kind kind = 1; traps >> kind; kind++) {
        if (!(traps >> kind & 1)) continue;
        Kith__Alert *alert = trap_alert(&forest->arena, kind, node_text(node), all);
        for (size_t i = count; i-- > 0;) {
            struct bytes body = letters[i].body, rest = wire_take_text(&body);
            if (rest.size) trap_add_sample(&forest->arena, alert, node_text(node), rest);
        }
        if (alert->n_sample_urls == 0)
            trap_add_sample(&forest->arena, alert, node_text(node), bytes_of(""));
        tell_host(forest, node, LETTER_ALERT, &alert->base);
    }
}

/* Returns the rest of a new URL's path, if any letter has one. */
static struct bytes add_letters(struct counts *all, struct counts *news,
                                const struct letter *letters, size_t count) {
    struct bytes sample = bytes_of("");
    for (const struct letter *letter = letters; letter < letters + count; letter++) {
        struct bytes body = letter->body, rest = wire_take_text(&body);
        if (rest.size) sample = rest;
        int64_t amount;
        for (size_t next = 0; counts_take_one(&body, &next, &amount);) {
            INVARIANT(next <= COUNTS_MAX);
            counts_add(all, next - 1, amount);
            if (next - 1 != DIRECTORY_SUBDIRECTORIES) counts_add(news, next - 1, amount);
        }
    }
    return sample;
}

/* Tells the parent and the users, or marks the directory for a sweep. */
static void pass_on(struct forest *forest, struct node *node, bool at_once, int appeared,
                    struct bytes sample) {
    struct counts *all = &forest->counts[0], *news = &forest->counts[1];
    int64_t weight = weight_of(all), news_weight = weight_of(news);
    node->unreported = !at_once && !appeared && news_weight * NEWS_DIVISOR < weight;
    if (node->unreported) return;
    if (depth_of(node) && (news_weight || appeared))
        tell_parent(forest, node, news, appeared, sample);
    counts_clear(news);
    if (depth_of(node) >= forest->directory_levels || !task_wants(forest->task, &locality_topic))
        return;
    node->unreported = !at_once && weight < SHOWN_WEIGHT_MIN;
    if (!node->unreported)
        tell_host(forest, node, LETTER_SHOW_DIRECTORY,
                  &report_directory(&forest->arena, node_text(node), all)->base);
}

static void directory_receive(struct forest *forest, struct node *node,
                              const struct letter *letters, size_t count) {
    struct counts *host = &ledger_for(forest, node->key.host)->counts;
    struct counts *all = &forest->counts[0], *news = &forest->counts[1];
    struct bytes stored = tally_value(node);
    counts_take(all, &stored);
    counts_take(news, &stored);
    count_directory(host, depth_of(node), all, news, -1);
    bool existed = exists(all);
    unsigned old_traps = traps_by_size(all);

    struct bytes sample = add_letters(all, news, letters, count);
    int appeared = exists(all) - existed;
    if (task_wants(forest->task, &alerts_topic)) {
        unsigned traps = traps_by_size(all) | (appeared > 0 ? traps_by_path(node_text(node)) : 0);
        raise_alerts(forest, node, traps & ~old_traps, all, letters, count);
    }
    pass_on(forest, node, forest->eager || count == 0, appeared, sample);
    count_directory(host, depth_of(node), all, news, 1);

    forest->value.size = 0;
    if (exists(all)) {
        counts_pack(all, &forest->value);
        counts_pack(news, &forest->value);
    }
    tally_set(&forest->store.log, &directory_type, node, buffer_bytes(&forest->value));
    counts_clear(all);
    counts_clear(news);
}

const struct node_type directory_type = {
    .size = sizeof(struct tally),
    .id_of = directory_id,
    .receive = directory_receive,
    .write = tally_write,
    .prefetch = tally_prefetch,
    .read = tally_read,
};
