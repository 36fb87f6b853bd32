/* The HTML files of a static site, as the pages that a server at --base-url would give. */
#pragma once

#include "formats/reading.h"

/* Checks a value of --base-url. */
MUST_USE bool site_check_url(const char *url, struct error *error);

bool site_has_page_named(const char *name);
/* `name` is the file's path within the site, and `number` its place among the files. */
void site_read_page(struct reading *reading, struct stream *stream, const char *name,
                    uint64_t number);
