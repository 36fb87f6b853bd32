#include "dashboard/roster.h"

#include "base/ascii.h"

void measure_set(measure *values, uint32_t number, double value) {
    if (number >= values->count && isnan(value)) return;
    while (values->count <= number) VEC_PUSH(values, MEASURE_ABSENT);
    values->items[number] = value;
}

double measure_get(const measure *values, uint32_t number) {
    return number < values->count ? values->items[number] : MEASURE_ABSENT;
}

uint32_t roster_number(struct roster *roster, struct bytes name) {
    uint32_t number = names_add(&roster->names, name);
    if (number < roster->records.count) return number;
    char initials[8] = {0};
    memcpy(initials, name.data, name.size < sizeof initials ? name.size : sizeof initials);
    VEC_PUSH(&roster->initials, load_be64(initials));
    VEC_PUSH(&roster->records, (struct bytes){0});
    return number;
}

uint32_t roster_put(struct roster *roster, struct bytes name, struct bytes record,
                    const double *values, size_t count) {
    uint32_t number = roster_number(roster, name);
    struct bytes *kept = &roster->records.items[number];
    free((char *)kept->data);
    *kept = bytes_at(record.data ? memory_text(record) : NULL, record.size);
    for (size_t i = 0; i < ROSTER_MEASURES_MAX; i++)
        measure_set(&roster->measures[i], number,
                    record.data && i < count ? values[i] : MEASURE_ABSENT);
    return number;
}

void roster_erase(struct roster *roster, struct bytes name) {
    if (names_find(&roster->names, name) == NAME_NONE) return;
    uint32_t number = roster_put(roster, name, (struct bytes){0}, NULL, 0);
    roster->initials.items[number] = 0;
    names_forget(&roster->names, number);
}

void *roster_get(const struct roster *roster, uint32_t number,
                 const ProtobufCMessageDescriptor *type, struct arena *arena) {
    if (number >= roster->records.count || !roster->records.items[number].data) return NULL;
    return message_unpack(arena, type, roster->records.items[number]);
}

void roster_free(struct roster *roster) {
    names_free(&roster->names);
    VEC_EACH (record, &roster->records) free((char *)record->data);
    VEC_FREE(&roster->records);
    VEC_FREE(&roster->initials);
    for (size_t i = 0; i < ROSTER_MEASURES_MAX; i++) VEC_FREE(&roster->measures[i]);
}

struct candidate {
    double key; /* lowest first */
    uint64_t initials;
    uint32_t number;
};

struct order {
    const struct names *names;
    int name_sign;
};

static int compare(const void *left, const void *right, void *argument) {
    const struct candidate *a = left, *b = right;
    const struct order *order = argument;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    if (a->initials != b->initials)
        return a->initials < b->initials ? -order->name_sign : order->name_sign;
    int by_name = strcmp(names_text(order->names, a->number), names_text(order->names, b->number));
    return order->name_sign * by_name;
}

static bool holds(const char *name, const char *part) {
    char firsts[3] = {*part, (char)(ascii_is_letter(*part) ? *part ^ 0x20 : 0)};
    for (; (name = strpbrk(name, firsts)); name++) {
        size_t same = 1;
        while (part[same] && ascii_lower(name[same]) == ascii_lower(part[same])) same++;
        if (!part[same]) return true;
    }
    return false;
}

/* Candidates gather until there are twice as many as wanted. They are then cut back to the best,
 * and the last of those turns most later rows away with one comparison. */
struct selection {
    struct order order;
    struct candidate *best;
    size_t count, wanted;
    bool is_cut;
};

static void cut(struct selection *selection) {
    qsort_r(selection->best, selection->count, sizeof *selection->best, compare, &selection->order);
    selection->is_cut = selection->count >= selection->wanted;
    if (selection->is_cut) selection->count = selection->wanted;
}

static void offer(struct selection *selection, struct candidate row) {
    if (selection->is_cut &&
        compare(&row, &selection->best[selection->wanted - 1], &selection->order) > 0)
        return;
    selection->best[selection->count++] = row;
    if (selection->count == 2 * selection->wanted) cut(selection);
}

enum { BLOCK_ROWS = 512, PREFETCH_ROWS = 16 };

/* The next of a full cycle through the numbers up to `mask`, which is a power of two less one. */
static size_t next_block(size_t block, size_t mask) {
    return (block * 1664525 + 1013904223) & mask;
}

struct page_rows roster_page(const struct roster *roster, const measure *values,
                             struct page_query query, struct arena *arena) {
    Kith__Paging *paging = query.paging;
    int sign = paging->descending ? -1 : 1;
    struct selection selection = {{&roster->names, query.by_name ? sign : 1},
                                  .wanted = paging->offset + paging->limit};
    selection.best = ARENA_ARRAY(arena, struct candidate, 2 * selection.wanted);

    /* Blocks are taken out of order, or rows that arrived worst first would all be candidates. */
    size_t mask = 0, matches = 0;
    while ((mask + 1) * BLOCK_ROWS < values->count) mask = 2 * mask + 1;
    for (size_t turn = 0, block = 0; turn <= mask; turn++, block = next_block(block, mask)) {
        for (size_t at = block * BLOCK_ROWS; at < (block + 1) * BLOCK_ROWS && at < values->count;
             at++) {
            double value = values->items[at];
            if (*query.search && at + PREFETCH_ROWS < values->count)
                __builtin_prefetch(roster->names.texts.items[at + PREFETCH_ROWS]);
            if (isnan(value)) continue;
            if (*query.search && !holds(names_text(&roster->names, (uint32_t)at), query.search))
                continue;
            matches++;
            double key = query.by_name ? 0 : isinf(value) ? INFINITY : sign * value;
            offer(&selection, (struct candidate){key, roster->initials.items[at], (uint32_t)at});
        }
    }
    cut(&selection);

    paging->matches = matches;
    if (paging->offset >= matches)
        paging->offset = matches ? (uint32_t)((matches - 1) / paging->limit * paging->limit) : 0;
    struct page_rows rows = {ARENA_ARRAY(arena, uint32_t, paging->limit), 0};
    for (size_t i = paging->offset; i < selection.count && rows.count < paging->limit; i++)
        rows.numbers[rows.count++] = selection.best[i].number;
    return rows;
}
