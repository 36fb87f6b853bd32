#include "inspect/inspect.h"
#include "url/rules.h"

/* An end of the link, in the arena. */
struct end {
    struct bytes host, path, directory;
    char *text;
};

static struct end end_at(struct url url, const struct options *options, struct arena *arena) {
    struct end end = {.host = arena_copy(arena, url.host), .path = arena_copy(arena, url.path)};
    end.directory =
        arena_copy(arena, path_directory(end.path, options_flag(options, "slash-as-file")));
    struct buffer text = {0};
    url_add_text(&text, end.host, end.path);
    end.text = arena_text(arena, buffer_bytes(&text));
    buffer_free(&text);
    return end;
}

static void add_reason(struct buffer *why, enum link_type type, struct tree_route route,
                       struct end from, struct end to) {
    struct bytes fork = from.directory;
    for (uint32_t step = 0; step < route.removed; step++) fork = path_parent(fork);
    const char *source = from.directory.data, *target = to.directory.data;
    if (type == LINK_EXTERNAL)
        buffer_printf(why, "%s and %s are different hosts", from.host.data, to.host.data);
    else if (type == LINK_SELF)
        buffer_printf(why, "both URLs name the same page");
    else if (type == LINK_INTRA_DIRECTORY)
        buffer_printf(why, "both pages lie in %s", source);
    else if (type == LINK_UP)
        buffer_printf(why, "%s is an ancestor of %s", target, source);
    else if (type == LINK_DOWN)
        buffer_printf(why, "%s is a descendant of %s", target, source);
    else
        buffer_printf(why,
                      "neither of %s and %s holds the other: %u removed to reach %.*s, %u appended",
                      source, target, route.removed, BYTES_ARG(fork), route.appended);
}

static void explain_link(struct end from, struct end to, Kith__Explanation *explanation,
                         struct buffer *why) {
    struct tree_route route = path_route(from.directory, to.directory);
    enum link_type type = !bytes_equal(from.host, to.host)  ? LINK_EXTERNAL
                          : bytes_equal(from.path, to.path) ? LINK_SELF
                                                            : route_type(route);
    explanation->target = to.text;
    explanation->target_directory = (char *)to.directory.data;
    explanation->type = (char *)link_type_names[type];
    explanation->is_static = !path_has_query(from.path) && !path_has_query(to.path);
    if (type != LINK_EXTERNAL) {
        explanation->distance_case = KITH__EXPLANATION__DISTANCE_TREE_DISTANCE;
        explanation->tree_distance = route.removed + route.appended;
    }
    add_reason(why, type, route, from, to);
}

bool inspect_explain(const struct options *options, const char *source, const char *target,
                     struct arena *arena, Kith__Explanation *explanation, struct error *error) {
    struct url_parser *parser = url_parser_open(options);
    struct url url;
    enum url_outcome outcome = url_parse_typed(parser, bytes_of(source), &url);
    if (outcome != URL_OK) {
        url_parser_close(parser);
        return FAIL(error, "the source URL %s", url_outcome_text(outcome));
    }
    struct end from = end_at(url, options, arena);
    kith__explanation__init(explanation);
    explanation->source = from.text;
    explanation->source_directory = (char *)from.directory.data;
    struct buffer why = {0};
    outcome = url_resolve(parser, bytes_of(target), &url);
    if (outcome == URL_OK) {
        explain_link(from, end_at(url, options, arena), explanation, &why);
    } else {
        explanation->type = "skipped";
        buffer_printf(&why, "the target URL %s", url_outcome_text(outcome));
    }
    explanation->why = arena_text(arena, buffer_bytes(&why));
    buffer_free(&why);
    url_parser_close(parser);
    return true;
}
