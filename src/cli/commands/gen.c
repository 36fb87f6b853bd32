#include <math.h>

#include "cli/command.h"
#include "cli/gen/report.h"
#include "cli/gen/updates.h"
#include "dataflow/operator.h"
#include "formats/source.h"
#include "system/clock.h"
#include "system/log.h"
#include "system/pool.h"

static const struct option_spec gen_options[] = {
    {"root", OPTION_LIST, "NAME", .help = "The node that closeness is felt towards"},
    {"all", OPTION_FLAG, .help = "Take every node as a root"},
    {"tolerance", OPTION_REAL, "ERROR", "1e-4", "The largest relative error", .low = 1e-15,
     .high = 0.5},
    {"node", OPTION_LIST, "NAME", .help = "List only this node"},
    {"closest", OPTION_INT, "K", .help = "List only the K closest nodes, without the root",
     .low = 1, .high = UINT32_MAX, .letter = 'k'},
    {"both", OPTION_FLAG, .help = "Add the closeness that the root feels towards each node"},
    {"estimate", OPTION_FLAG, .help = "With --closest, give quick local estimates with no bound"},
    {"updates", OPTION_TEXT, "FILE", .help = "Set these edges one by one; a weight of 0 deletes"},
    {"work", OPTION_FLAG, .help = "With --updates, list the work of each change, not the GENs"},
    {0},
};

struct job {
    const struct options *options;
    struct network network;
    update_list updates;
    VEC(uint32_t) roots;
    bool *wanted;
};

static const char *misuse(const struct options *options) {
    bool all = options_flag(options, "all"), updates = options_given(options, "updates");
    if (!all && !options_given(options, "root")) return "name a --root, or ask for --all";
    if (all && options_given(options, "root")) return "--all and --root exclude each other";
    if (all && updates) return "--updates needs the roots to be named with --root";
    if (options_flag(options, "work") && !updates) return "--work needs --updates";
    if (!options_flag(options, "estimate")) return NULL;
    if (!options_given(options, "closest")) return "--estimate needs --closest";
    if (updates || options_given(options, "node") || options_flag(options, "both"))
        return "--estimate cannot go with --updates, --node or --both";
    return NULL;
}

static bool read_file(struct job *job, const char *path, bool as_updates, struct error *error) {
    struct buffer text = {0};
    struct source *source = source_open(path, job->options);
    for (struct bytes line; source_line(source, &line); buffer_add_char(&text, '\n'))
        buffer_add(&text, line);
    bool read = source_close(source, error) &&
                (as_updates ? updates_read(buffer_bytes(&text), &job->network, &job->updates, error)
                            : network_read(&job->network, buffer_bytes(&text), error));
    buffer_free(&text);
    return read || FAIL_WITHIN(error, "%s", path);
}

static bool find_node(const struct job *job, const char *name, uint32_t *node,
                      struct error *error) {
    const struct names *names = &job->network.names;
    *node = names_find(names, bytes_of(name));
    if (*node != NAME_NONE) return true;
    if (names_count(names) == 0)
        return FAIL(error, "no node is named \"%s\": there are no edges", name);
    uint32_t example = 0;
    while (example < names_count(names) && !strcasestr(names_text(names, example), name)) example++;
    if (example < names_count(names))
        return FAIL(error, "no node is named \"%s\"; did you mean \"%s\"?", name,
                    names_text(names, example));
    return FAIL(error, "no node is named \"%s\"; the first is \"%s\"", name, names_text(names, 0));
}

static bool find_nodes(struct job *job, struct error *error) {
    uint32_t node_count = names_count(&job->network.names), node;
    size_t count;
    char *const *names = options_list(job->options, "root", &count);
    for (size_t i = 0; i < count; i++) {
        if (!find_node(job, names[i], &node, error)) return false;
        VEC_PUSH(&job->roots, node);
    }
    for (node = 0; count == 0 && node < node_count; node++) VEC_PUSH(&job->roots, node);
    names = options_list(job->options, "node", &count);
    if (count > 0) job->wanted = NEW_ARRAY(bool, node_count);
    for (size_t i = 0; i < count; i++) {
        if (!find_node(job, names[i], &node, error)) return false;
        job->wanted[node] = true;
    }
    return true;
}

static void note_reading(const struct network *network) {
    log_info("%u nodes, %zu edges", graph_node_count(&network->graph), network->graph.arcs / 2);
    if (network->header_line) log_info("line %zu was read as column names", network->header_line);
    if (network->repeats)
        log_info("repeated edges, whose weights were added up: %zu", network->repeats);
    if (network->self_loops) log_info("self-loops, which were ignored: %zu", network->self_loops);
}

static double follow_updates(struct job *job, const struct report *report) {
    struct standing **standings = NEW_ARRAY(struct standing *, report->count);
    for (size_t i = 0; i < report->count; i++)
        standings[i] = standing_open(report->graph, report->roots[i], report->tolerance);
    bool each = options_flag(job->options, "work");
    updates_apply(&job->updates, &job->network.graph, standings, report->count,
                  each ? report->listing : NULL);
    double bound = each ? 0 : report_standing(report, standings);
    for (size_t i = 0; i < report->count; i++) {
        bound = fmax(bound, standing_bound(standings[i]));
        standing_close(standings[i]);
    }
    free(standings);
    return bound;
}

static bool print_bounded(struct job *job, const struct report *report, double rounding,
                          struct error *error) {
    double start_s = clock_steady_s();
    double bound = options_given(job->options, "updates") ? follow_updates(job, report)
                                                          : report_solved(report);
    double shown = (bound + rounding) * 1.005; /* so that three digits never round it down */
    if (bound == INFINITY)
        return FAIL(error, "the solve did not converge, so do not use these values");
    if (bound > report->tolerance)
        return FAIL(error, "the tolerance was not met: values are within %.3g only", shown);
    log_info("every value is proven to be within a relative %.3g (%.3g s)", shown,
             clock_steady_s() - start_s);
    return true;
}

static bool print(struct job *job, struct error *error) {
    const struct options *options = job->options;
    double tolerance = options_real(options, "tolerance");
    /* Printing rounds too, by at most a thousandth of the tolerance, which the solve makes up for.
     */
    int digits = (int)fmin(fmax(ceil(-log10(tolerance)) + 4, 8), 17);
    double rounding = 6 * pow(10, -digits);
    size_t closest =
        options_given(options, "closest") ? (size_t)options_int(options, "closest") : 0;
    bool with_root = job->roots.count > 1 || options_flag(options, "all");
    struct listing *listing = listing_open(
        &job->network, (struct listing_config){with_root, job->wanted, closest, digits});
    struct report report = {.graph = &job->network.graph,
                            .listing = listing,
                            .workers = pool_open((size_t)options_int(options, "threads")),
                            .roots = job->roots.items,
                            .count = job->roots.count,
                            .tolerance = tolerance - 2 * rounding,
                            .both = options_flag(options, "both")};
    bool met = true;
    if (options_flag(options, "estimate")) {
        report_estimated(&report, closest);
        log_info("these values are local estimates, with no bound on their error");
    } else {
        met = print_bounded(job, &report, rounding, error);
    }
    pool_close(report.workers);
    listing_close(listing);
    return met;
}

static enum exit_code run(const struct invocation *call) {
    const char *complaint = misuse(call->options),
               *updates = options_text(call->options, "updates");
    if (complaint) return command_misused(call, "%s", complaint);
    if (updates && strcmp(updates, "-") == 0 && strcmp(call->arguments[0], "-") == 0)
        return command_misused(call, "EDGES and --updates cannot both be standard input");
    struct job job = {.options = call->options, .network.names.seed = (uint64_t)clock_wall_ms()};
    struct error error;
    bool done = read_file(&job, call->arguments[0], false, &error) &&
                (!updates || read_file(&job, updates, true, &error)) && find_nodes(&job, &error);
    if (done) note_reading(&job.network);
    done = done && print(&job, &error);
    network_free(&job.network);
    VEC_FREE(&job.updates);
    VEC_FREE(&job.roots);
    free(job.wanted);
    return done ? EXIT_OK : command_failed(&error);
}

const struct command gen_command = {
    .name = "gen",
    .usage = "EDGES --root NAME [--root NAME...]\nEDGES --all",
    .summary = "Generalized Erdős Numbers of any graph, to a proven tolerance",
    .details =
        "EDGES has lines `a TAB b [TAB weight]`, or is CSV or GML; `-` is standard input. Edges\n"
        "are undirected. The weights of a repeated edge add up, and self-loops are ignored.\n"
        "\n"
        "Prints `node TAB gen` for each node that can reach the root, closest first. With several\n"
        "roots, each line starts with the root. With --work, a line has the change, its arc "
        "visits,\n"
        "the values that it moved, and its fall-backs to a full solve.",
    .options = OPTION_TABLES(gen_options, pool_options, source_options),
    .arguments_min = 1,
    .arguments_max = 1,
    .run = run,
};
