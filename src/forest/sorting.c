/* Inboxes lie all over memory, so letters are sorted into them many at a time. Each pass asks ahead
 * for what the next one reads, and the waits overlap. */
#include "forest/context.h"

enum { LETTERS_AT_ONCE = 32, INBOX_BYTES_FIRST = 2 << 10 };

struct parcel {
    struct bytes bytes;
    enum shelf_name shelf;
    struct shard *shard;
};

static void post(struct forest *forest, const struct parcel *parcel) {
    struct shard *shard = parcel->shard;
    if (!shard->ready) {
        shard->ready = true;
        VEC_PUSH(&forest->ready[parcel->shelf], shard);
    }
    /* Doubling leaves the allocator a few sizes, which it reuses quickly. */
    struct buffer *inbox = &shard->inbox;
    if (inbox->capacity - inbox->size < parcel->bytes.size)
        buffer_reserve(inbox,
                       inbox->capacity ? 2 * inbox->capacity - inbox->size : INBOX_BYTES_FIRST);
    buffer_add(inbox, parcel->bytes);
}

void sort_letters(struct forest *forest, struct bytes letters) {
    while (letters.size) {
        struct parcel parcels[LETTERS_AT_ONCE], *end = parcels;
        for (; letters.size && end < parcels + LETTERS_AT_ONCE; end++) {
            const char *start = letters.data;
            struct letter letter = letter_take(&letters);
            enum shelf_name shelf = letter_shelf(letter.kind);
            INVARIANT(shelf < SHELVES);
            *end = (struct parcel){bytes_at(start, (size_t)(letters.data - start)), shelf,
                                   shelf_shard(&forest->shelves[shelf], letter.to)};
            __builtin_prefetch(&end->shard->inbox);
        }
        for (const struct parcel *parcel = parcels; parcel < end; parcel++) {
            const struct buffer *inbox = &parcel->shard->inbox;
            if (inbox->data) prefetch_bytes(inbox->data + inbox->size, CACHE_LINE_BYTES + 1);
        }
        for (const struct parcel *parcel = parcels; parcel < end; parcel++) post(forest, parcel);
    }
}

void sort_own_letters(struct forest *forest) {
    sort_letters(forest, buffer_bytes(&forest->unsorted));
    forest->unsorted.size = 0;
}
