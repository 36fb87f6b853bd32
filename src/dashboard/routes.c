/* The page's files, and the answers to its requests. */
#include "dashboard/assets.h"
#include "dashboard/contents.h"
#include "forest/report.h"
#include "http/server.h"
#include "proto/recommendations.pb-c.h"
#include "system/clock.h"

/* A page costs more the further in it lies. Searching and sorting reach the rest. */
enum { PAGE_ROWS = 25, OFFSET_MAX = 10000 };

static const char *text_of(const struct http_request *request, const char *name) {
    const char *value = http_query(request, name);
    return value ? value : "";
}

static bool says(const struct http_request *request, const char *name, const char *word) {
    return strcmp(text_of(request, name), word) == 0;
}

/* Reads search, offset, sort and order. A table starts with the most of its first measure. */
static bool read_page_query(struct http_request *request, const char *const *measures, size_t *sort,
                            struct page_query *query) {
    int64_t offset = 0;
    if (!http_query_int(request, "offset", 0, OFFSET_MAX, &offset)) return false;
    const char *name = *text_of(request, "sort") ? text_of(request, "sort") : measures[0];
    bool by_name = strcmp(name, "name") == 0;
    for (*sort = 0; !by_name && measures[*sort] && strcmp(measures[*sort], name) != 0;) ++*sort;
    if (!measures[*sort]) {
        http_reply_error(request, 400, "this table has no such column to sort by");
        return false;
    }
    Kith__Paging *paging = REPORT_NEW(&request->arena, Kith__Paging, paging);
    paging->sort = (char *)name;
    paging->descending =
        by_name ? says(request, "order", "descending") : !says(request, "order", "ascending");
    paging->offset = (uint32_t)offset;
    paging->limit = PAGE_ROWS;
    paging->offset_max = OFFSET_MAX;
    *query = (struct page_query){text_of(request, "search"), by_name, paging};
    return true;
}

/* Each of these runs inside the lock, and returns a message, or NULL once it has refused. */

static void *state(struct board *board, struct http_request *request) {
    board->was_asked = true;
    monitor_wake(&board->monitor);
    return board_state(board, &request->arena);
}

static void *locality(struct board *board, struct http_request *request) {
    return crawl_locality(&board->crawl, text_of(request, "host"), &request->arena);
}

static void *activity(struct board *board, struct http_request *request) {
    return crawl_activity(&board->crawl, says(request, "window", "hour"), &request->arena);
}

static void *tree(struct board *board, struct http_request *request) {
    return crawl_tree(&board->crawl, text_of(request, "host"), text_of(request, "path"),
                      &request->arena);
}

static void *hosts(struct board *board, struct http_request *request) {
    size_t sort;
    struct page_query query;
    if (!read_page_query(request, host_measures, &sort, &query)) return NULL;
    return crawl_hosts(&board->crawl, sort, query, &request->arena);
}

static void *closeness(struct board *board, struct http_request *request) {
    size_t sort;
    struct page_query query;
    if (!read_page_query(request, (const char *[]){"gen", NULL}, &sort, &query)) return NULL;
    query.paging->descending = false;
    return crawl_closeness(&board->crawl, text_of(request, "seed"),
                           says(request, "only", "uncrawled"), query, &request->arena);
}

static Kith__Recommendations *list_of(struct board *board, uint32_t user, struct arena *arena) {
    Kith__Recommendations *list =
        roster_get(&board->users, user, &kith__recommendations__descriptor, arena);
    if (!list) list = REPORT_NEW(arena, Kith__Recommendations, recommendations);
    if (!list->support) list->support = REPORT_NEW(arena, Kith__Support, support);
    return list;
}

static void *users(struct board *board, struct http_request *request) {
    struct arena *arena = &request->arena;
    size_t sort;
    struct page_query query;
    if (!read_page_query(request, user_measures, &sort, &query)) return NULL;
    struct page_rows rows = roster_page(&board->users, &board->users.measures[sort], query, arena);
    Kith__UserTable *table = REPORT_NEW(arena, Kith__UserTable, user_table);
    table->paging = query.paging;
    table->users = ARENA_ARRAY(arena, Kith__UserRow *, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const Kith__Recommendations *list = list_of(board, rows.numbers[i], arena);
        Kith__UserRow *row = table->users[table->n_users++] =
            REPORT_NEW(arena, Kith__UserRow, user_row);
        row->user = arena_text(arena, bytes_of(names_text(&board->users.names, rows.numbers[i])));
        row->ratings = list->support->user_ratings;
        row->neighbours = list->support->neighbours;
        row->time_ms = list->time_ms;
        if (list->n_items)
            row->first_item = *list->items[0]->title ? list->items[0]->title : list->items[0]->item;
    }
    return table;
}

static void *user(struct board *board, struct http_request *request) {
    struct bytes name = bytes_of(text_of(request, "user"));
    return list_of(board, names_find(&board->users.names, name), &request->arena);
}

static void *alerts(struct board *board, struct http_request *request) {
    Kith__Recent *recent = REPORT_NEW(&request->arena, Kith__Recent, recent);
    recent->n_alerts = board->alerts.count;
    recent->alerts = recent_list(&board->alerts, &kith__alert__descriptor, &request->arena);
    return recent;
}

static void *rejected(struct board *board, struct http_request *request) {
    Kith__Recent *recent = REPORT_NEW(&request->arena, Kith__Recent, recent);
    recent->n_rejected = board->rejected.count;
    recent->rejected = recent_list(&board->rejected, &kith__rejected__descriptor, &request->arena);
    return recent;
}

static void *history(struct board *board, struct http_request *request) {
    trends_advance(&board->trends, clock_wall_ms());
    return trends_describe(&board->trends, &request->arena);
}

static void *instances(struct board *board, struct http_request *request) {
    return message_unpack(&request->arena, &kith__instance_table__descriptor,
                          buffer_bytes(&board->instances));
}

static const struct question {
    const char *path;
    void *(*answer)(struct board *board, struct http_request *request);
} questions[] = {
    {"/dashboard/state", state},       {"/dashboard/locality", locality},
    {"/dashboard/activity", activity}, {"/dashboard/tree", tree},
    {"/dashboard/hosts", hosts},       {"/dashboard/closeness", closeness},
    {"/dashboard/users", users},       {"/dashboard/user", user},
    {"/dashboard/alerts", alerts},     {"/dashboard/rejected", rejected},
    {"/dashboard/history", history},   {"/dashboard/instances", instances},
};

static void answer(void *argument, struct http_request *request) {
    struct board *board = argument;
    const struct question *question = questions;
    while (strcmp(question->path, request->path) != 0) question++;
    monitor_enter(&board->monitor);
    const ProtobufCMessage *message = question->answer(board, request);
    monitor_leave(&board->monitor);
    if (message) http_reply_json(request, 200, message);
}

static void give_asset(void *argument, struct http_request *request) {
    const struct asset *asset = argument;
    http_reply_static(request, asset->content_type, asset->body);
}

void board_serve(struct board *board, struct http_server *server, bool has_api) {
    board->has_api = has_api;
    for (const struct asset *asset = page_assets; asset->path; asset++)
        http_add_route(
            server, (struct http_route){"GET", asset->path, give_asset, .argument = (void *)asset});
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        http_add_route(server,
                       (struct http_route){"GET", questions[i].path, answer, .argument = board});
}
