#include <stdio.h>

#include "cli/crawl_query.h"
#include "inspect/fields.h"
#include "proto/host_graph.pb-c.h"
#include "json/writer.h"

static const struct option_spec export_options[] = {
    {"format", OPTION_CHOICE, "csv|jsonl", "csv", .help = "CSV with a header, or JSON lines"},
    {0},
};

static const struct subject {
    const char *name;
    enum crawl_needs needs;
    inspect_listing *list;
    const ProtobufCMessageDescriptor *row;
} subjects[] = {
    {"hosts", NEEDS_SCOPE, inspect_hosts, &kith__locality__descriptor},
    {"host-graph", NEEDS_SCOPE, inspect_host_edges, &kith__host_edge__descriptor},
    {"links", NEEDS_ALL, inspect_links, &kith__link__descriptor},
};

static const struct subject *subject_of(const struct invocation *call) {
    for (const struct subject *subject = subjects; subject < subjects + COUNT_OF(subjects);
         subject++)
        if (strcmp(subject->name, call->arguments[0]) == 0) return subject;
    return NULL;
}

struct export {
    bool as_csv;
    flat_fields fields;
    struct buffer text;
};

static void write_out(struct buffer *text) {
    fwrite(buffer_bytes(text).data, 1, text->size, stdout);
    text->size = 0;
}

static void add_row(void *argument, const ProtobufCMessage *row) {
    struct export *export = argument;
    if (export->as_csv) {
        flat_add_csv_row(&export->text, &export->fields, row);
    } else {
        json_add_message(&export->text, row);
        buffer_add_char(&export->text, '\n');
    }
    if (export->text.size >= 1 << 16) write_out(&export->text);
}

static bool answer(struct crawl_query *query, struct error *error) {
    (void)error;
    const struct subject *subject = subject_of(query->call);
    const struct options *options = query->call->options;
    struct export export = {.as_csv = options_is(options, "format", "csv") &&
                                      !options_flag(options, "json"),
                            .fields = flat_fields_of(subject->row, not_of_a_host)};
    if (export.as_csv) flat_add_csv_header(&export.text, &export.fields);
    subject->list(query->state, query->host, add_row, &export);
    write_out(&export.text);
    buffer_free(&export.text);
    VEC_FREE(&export.fields);
    return true;
}

static enum exit_code run(const struct invocation *call) {
    const struct subject *subject = subject_of(call);
    if (!subject) return command_misused(call, "name hosts, host-graph or links");
    return crawl_query_run(call, options_text(call->options, "host"), subject->needs, answer);
}

const struct command export_command = {
    .name = "export",
    .usage = "hosts|host-graph|links --state DIR [--host HOST] [--format csv|jsonl]",
    .summary = "Write the host table, the host graph or the links",
    .details = "Rows come in no particular order. With --host, only those of that source.",
    .options = OPTION_TABLES(state_options, host_options, export_options, json_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
