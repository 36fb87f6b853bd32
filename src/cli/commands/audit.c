#include "cli/crawl_query.h"

struct findings {
    const struct crawl_query *query;
    struct columns table;
};

static void add_orphan(struct columns *table, const void *message) {
    const Kith__Page *page = message;
    columns_add(table, "%s\t%s\n", page->url, time_text_of(page->crawled_ms).text);
}

static void add_broken_link(struct columns *table, const void *message) {
    const Kith__Link *link = message;
    columns_add(table, "%s\t%s\t%s%s%s\n", link->source, link->target, link->target_status,
                *link->redirects_to ? " to " : "", link->redirects_to);
}

static void add_trap(struct columns *table, const void *message) {
    const Kith__Alert *alert = message;
    columns_add(table, "%s%s\t%s\t%s\n", alert->host, alert->directory, alert->reason,
                alert->n_sample_urls ? alert->sample_urls[0] : "");
}

static const struct audit {
    const char *name, *header;
    enum crawl_needs needs;
    inspect_listing *list;
    void (*add_row)(struct columns *table, const void *message);
} audits[] = {
    {"orphans", "page\tcrawled (UTC)", NEEDS_SCOPE, inspect_orphans, add_orphan},
    {"broken", "source\ttarget\tstatus", NEEDS_ALL, inspect_broken_links, add_broken_link},
    {"traps", "directory\tsign\tsample", NEEDS_SCOPE, inspect_traps, add_trap},
};

static const struct audit *audit_of(const struct invocation *call) {
    for (const struct audit *audit = audits; audit < audits + COUNT_OF(audits); audit++)
        if (strcmp(audit->name, call->arguments[0]) == 0) return audit;
    return NULL;
}

static void add_finding(void *argument, const ProtobufCMessage *message) {
    struct findings *findings = argument;
    if (crawl_query_print_json(findings->query, message)) return;
    audit_of(findings->query->call)->add_row(&findings->table, message);
}

static bool answer(struct crawl_query *query, struct error *error) {
    (void)error;
    const struct audit *audit = audit_of(query->call);
    struct findings findings = {query, {.alignment = "lll"}};
    if (!options_flag(query->call->options, "json"))
        columns_add(&findings.table, "%s\n", audit->header);
    audit->list(query->state, query->host, add_finding, &findings);
    columns_print(&findings.table);
    return true;
}

static enum exit_code run(const struct invocation *call) {
    const struct audit *audit = audit_of(call);
    if (!audit) return command_misused(call, "name orphans, broken or traps");
    return crawl_query_run(call, options_text(call->options, "host"), audit->needs, answer);
}

const struct command audit_command = {
    .name = "audit",
    .usage = "orphans|broken|traps --state DIR [--host HOST]",
    .summary = "List orphan pages, broken links or crawler traps",
    .details = "orphans  crawled pages that no other page links to\n"
               "broken   links to pages that are gone or redirect; --host is the target's\n"
               "traps    directories that show a sign of a crawler trap now",
    .options = OPTION_TABLES(state_options, host_options, json_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
