#include "forest/counts.h"

void counts_clear(struct counts *counts) {
    for (; counts->words_in_use; counts->words_in_use &= counts->words_in_use - 1) {
        size_t word = (size_t)__builtin_ctzll(counts->words_in_use);
        for (uint64_t bits = counts->in_use[word]; bits; bits &= bits - 1)
            counts->values[word * 64 + (size_t)__builtin_ctzll(bits)] = 0;
        counts->in_use[word] = 0;
    }
}

void counts_pack(const struct counts *counts, struct buffer *out) {
    size_t next = 0;
    for (COUNTS_IN_USE(index, counts)) counts_pack_one(out, &next, index, counts->values[index]);
    counts_pack_end(out);
}

void counts_take(struct counts *counts, struct bytes *in) {
    int64_t value;
    for (size_t next = 0; counts_take_one(in, &next, &value);) {
        INVARIANT(next <= COUNTS_MAX);
        counts_add(counts, next - 1, value);
    }
}
