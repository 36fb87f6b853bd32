#include "base/names.h"

#include "base/check.h"

/* Names whose hashes collide take the following keys. *key ends at the match or the first gap. */
static uint32_t search(const struct names *names, struct bytes name, uint64_t *key) {
    for (*key = hash_bytes(name, names->seed);; ++*key) {
        const union map_value *found = map_find(&names->number_by_hash, *key);
        if (!found) return NAME_NONE;
        const char *text = names->texts.items[found->number];
        if (text && bytes_equal(bytes_of(text), name)) return (uint32_t)found->number;
    }
}

uint32_t names_find(const struct names *names, struct bytes name) {
    uint64_t key;
    return search(names, name, &key);
}

uint32_t names_add(struct names *names, struct bytes name) {
    uint64_t key;
    uint32_t number = search(names, name, &key);
    if (number != NAME_NONE) return number;
    number = names_count(names);
    INVARIANT(number != NAME_NONE);
    VEC_PUSH(&names->texts, memory_text(name));
    map_put(&names->number_by_hash, key)->number = number;
    return number;
}

void names_forget(struct names *names, uint32_t number) {
    char **text = &names->texts.items[number];
    uint64_t key;
    if (!*text || search(names, bytes_of(*text), &key) != number) return;
    if (!map_find(&names->number_by_hash, key + 1)) map_remove(&names->number_by_hash, key);
    explicit_bzero(*text, strlen(*text));
    free(*text);
    *text = NULL;
}

void names_free(struct names *names) {
    VEC_EACH (text, &names->texts) free(*text);
    VEC_FREE(&names->texts);
    map_free(&names->number_by_hash);
}
