/* WAT: a WARC file whose records describe those of another in JSON, links included. */
#pragma once

#include "events/fetch.h"
#include "json/reader.h"

/* What the record says was fetched. False if it describes no HTTP response. */
bool wat_fetch(const struct json *record, struct fetch *fetch, struct bytes *date);
/* NULL if the writer did not parse the page. */
Kith__Outlinks *wat_outlinks(struct arena *arena, const struct json *record);
