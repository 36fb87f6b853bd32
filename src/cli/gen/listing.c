#include "cli/gen/listing.h"

#include <math.h>

#include "base/text.h"

/* Up to here, a number's digits are exact in a double. */
enum { QUICK_DIGITS_MAX = 12, POWERS = 23 };

struct listing {
    struct listing_config config;
    struct buffer names;
    size_t *name_starts;
    double powers_of_ten[POWERS];
};

struct listing *listing_open(const struct network *network, struct listing_config config) {
    struct listing *listing = NEW(struct listing);
    uint32_t count = names_count(&network->names);
    listing->config = config;
    listing->name_starts = NEW_ARRAY(size_t, (size_t)count + 1);
    for (uint32_t node = 0; node < count; node++) {
        text_add_printable(&listing->names, bytes_of(names_text(&network->names, node)));
        listing->name_starts[node + 1] = listing->names.size;
    }
    for (int i = 0; i < POWERS; i++) listing->powers_of_ten[i] = pow(10, i);
    return listing;
}

void listing_close(struct listing *listing) {
    buffer_free(&listing->names);
    free(listing->name_starts);
    free(listing);
}

struct bytes listing_name(const struct listing *listing, uint32_t node) {
    size_t start = listing->name_starts[node];
    return bytes_at(listing->names.data + start, listing->name_starts[node + 1] - start);
}

listing_entries listing_select(const struct listing *listing, const struct solution *solution) {
    const struct listing_config *config = &listing->config;
    keyed_list order =
        solution_order(solution, config->wanted, config->closest > 0, config->closest);
    listing_entries entries = {0};
    VEC_RESERVE(&entries, order.count);
    VEC_EACH (item, &order)
        entries.items[entries.count++] =
            (struct listing_entry){solution->nodes[item->value], solution->gens[item->value], NAN};
    VEC_FREE(&order);
    return entries;
}

/* As "%.*g" does, up to a tie in the last digit. printf() would take longer than the solve. */
static void add_number(const struct listing *listing, double value, struct buffer *out) {
    const double *powers = listing->powers_of_ten;
    int digits = listing->config.digits, decimals = 0;
    if (digits > QUICK_DIGITS_MAX || !(value >= 1e-4 && value < powers[digits - 1])) {
        buffer_printf(out, "%.*g", digits, value);
        return;
    }
    while (value * powers[decimals] < powers[digits - 1]) decimals++;
    uint64_t scaled = (uint64_t)llrint(value * powers[decimals]);
    for (; decimals > 0 && scaled % 10 == 0; decimals--) scaled /= 10;
    char text[POWERS], *end = text + sizeof text, *start = end;
    for (int place = 0; scaled > 0 || place <= decimals; place++, scaled /= 10) {
        if (place == decimals && decimals > 0) *--start = '.';
        *--start = (char)('0' + scaled % 10);
    }
    buffer_add(out, bytes_at(start, (size_t)(end - start)));
}

void listing_format(const struct listing *listing, uint32_t root, const listing_entries *entries,
                    struct buffer *out) {
    VEC_EACH (entry, entries) {
        if (listing->config.with_root) {
            buffer_add(out, listing_name(listing, root));
            buffer_add_char(out, '\t');
        }
        buffer_add(out, listing_name(listing, entry->node));
        buffer_add_char(out, '\t');
        add_number(listing, entry->gen, out);
        if (!isnan(entry->reverse)) {
            buffer_add_char(out, '\t');
            add_number(listing, entry->reverse, out);
        }
        buffer_add_char(out, '\n');
    }
}
