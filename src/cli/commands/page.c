#include <inttypes.h>
#include <stdio.h>

#include "cli/crawl_query.h"

static void print_links(const char *title, Kith__Link *const *links, size_t count, bool outgoing) {
    if (count == 0) return;
    struct columns table = {.alignment = "lll"};
    columns_add(&table, "%s\ttype%s\n", title, outgoing ? "\tstatus" : "");
    for (size_t i = 0; i < count; i++) {
        if (outgoing)
            columns_add(&table, "%s\t%s\t%s\n", links[i]->target, links[i]->type,
                        links[i]->target_status);
        else
            columns_add(&table, "%s\t%s\n", links[i]->source, links[i]->type);
    }
    putchar('\n');
    columns_print(&table);
}

static bool answer(struct crawl_query *query, struct error *error) {
    const Kith__Page *page =
        inspect_page(query->state, query->url, crawl_query_limit(query), &query->arena);
    if (!page)
        return FAIL(error, "%.*s%.*s is not known", BYTES_ARG(query->url.host),
                    BYTES_ARG(query->url.path));
    if (crawl_query_print_json(query, &page->base)) return true;
    printf("%s: %s", page->url, page->status);
    if (page->crawl_case) printf(" %s UTC", time_text_of(page->crawled_ms).text);
    if (*page->redirects_to) printf(" to %s", page->redirects_to);
    printf(", %" PRIu64 " outlinks, %" PRIu64 " inlinks\n", page->outdegree, page->indegree);
    print_links("Links to", page->outlinks, page->n_outlinks, true);
    print_links("Linked from", page->inlinks, page->n_inlinks, false);
    return true;
}

static enum exit_code run(const struct invocation *call) {
    return crawl_query_run(call, call->arguments[0], NEEDS_ALL, answer);
}

const struct command page_command = {
    .name = "page",
    .usage = "--state DIR URL [-n 20]",
    .summary = "Show one page's status, outlinks and inlinks",
    .options = OPTION_TABLES(state_options, limit_options, json_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
