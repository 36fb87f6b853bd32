/* The start tags of an HTML page, as the HTML standard's tokenizer finds them with scripting off.
 * It builds no tree. The page is in any encoding that leaves ASCII's punctuation as it is. */
#pragma once

#include "base/bytes.h"

/* Start with `struct html_scanner scanner = {.rest = page};`. */
struct html_scanner {
    struct bytes rest;
    unsigned foreign_depth; /* open svg and math elements */
};

struct html_tag {
    struct bytes name, attributes;
};

/* False at the end of the page. */
bool html_next_tag(struct html_scanner *scanner, struct html_tag *tag);
/* The first attribute of that name, with its character references still in it. */
bool html_attribute(const struct html_tag *tag, const char *name, struct bytes *value);
