/* Questions about a stored crawl. Where `host` is a pointer, NULL means all hosts. Results live in
 * the arena; those handed to a visitor last until it returns. */
#pragma once

#include "dataflow/state.h"
#include "proto/inspect.pb-c.h"
#include "url/path.h"
#include "url/url.h"

typedef void message_visitor(void *argument, const ProtobufCMessage *message);

/* All zeros for a host that is not known. */
Kith__Locality *inspect_locality(struct state *state, const struct bytes *host,
                                 struct arena *arena);
/* Hours, or for all hosts minutes if asked; newest first. */
Kith__Locality *inspect_activity(struct state *state, const struct bytes *host, bool minutes,
                                 struct arena *arena);

/* Sets record->graph and static_graph. For one host, they cover the links within it. */
void inspect_graph(struct state *state, const struct bytes *host, size_t samples,
                   Kith__Locality *record, struct arena *arena);

/* NULL if nothing is known of it. No list in the result is longer than `most`. */
Kith__Page *inspect_page(struct state *state, struct url url, size_t most, struct arena *arena);
/* With LINK_TYPES for `type`, it gives a few examples of each. */
Kith__DirectoryListing *inspect_directory(struct state *state, struct bytes host, struct bytes path,
                                          enum link_type type, size_t most, struct arena *arena);
/* The same without URLs and examples, which take a pass over the host's pages. */
Kith__DirectoryListing *inspect_subdirectories(struct state *state, struct bytes host,
                                               struct bytes path, size_t most, struct arena *arena);

/* Each visits messages of one type: Locality, HostEdge, Link, Page, Link and Alert. */
typedef void inspect_listing(struct state *state, const struct bytes *host, message_visitor *visit,
                             void *argument);
inspect_listing inspect_hosts, inspect_host_edges, inspect_links, inspect_orphans,
    inspect_broken_links, inspect_traps;

/* False if the source is of no use. It may be typed without a scheme. */
MUST_USE bool inspect_explain(const struct options *options, const char *source, const char *target,
                              struct arena *arena, Kith__Explanation *explanation,
                              struct error *error);
