/* Gives strings dense numbers, 0 upwards, in order of first sight. Zeroed, it is empty; set `seed`
 * first where the strings come from outside. */
#pragma once

#include "base/map.h"
#include "base/vec.h"

#define NAME_NONE UINT32_MAX

struct names {
    uint64_t seed;
    struct map number_by_hash;
    VEC(char *) texts;
};

/* NAME_NONE if the name is unknown. A name holds no NUL. */
uint32_t names_find(const struct names *names, struct bytes name);
uint32_t names_add(struct names *names, struct bytes name);
/* Drops the text. The number is never given out again, and its text becomes NULL. */
void names_forget(struct names *names, uint32_t number);
void names_free(struct names *names);

static inline uint32_t names_count(const struct names *names) {
    return (uint32_t)names->texts.count;
}

static inline char *names_text(const struct names *names, uint32_t number) {
    return names->texts.items[number];
}
