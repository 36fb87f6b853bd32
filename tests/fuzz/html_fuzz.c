/* The HTML tokenizer, character references and charsets. */
#include "base/text.h"
#include "checks.h"
#include "html/links.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct html_links found = html_links(&arena, bytes_at(data, size), bytes_of(""));
    INVARIANT(found.count <= size / strlen("<a href>"));
    /* A page that is UTF-8 throughout gives UTF-8, whatever its references and its `meta` say. */
    for (size_t i = 0; text_is_utf8(bytes_at(data, size)) && i < found.count; i++)
        INVARIANT(text_is_utf8(bytes_of(found.links[i])));
    html_is_likely(bytes_at(data, size));
    arena_free(&arena);
    return 0;
}
