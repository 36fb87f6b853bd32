#include "support/ratings.h"

#include <stdio.h>

#include "support/test.h"
#include "synthetic/ratings.h"
#include "verify_ratings/verify.h"

extern const struct operator_type neighbours_operator, rating_router_operator, ratings_operator,
    recommendations_operator, request_router_operator;

struct driver *ratings_open(const char *settings) {
    static const struct operator_type *const operators[] = {
        &neighbours_operator,      &rating_router_operator,  &ratings_operator,
        &recommendations_operator, &request_router_operator, NULL};
    char all[256];
    snprintf(all, sizeof all, "scale=1:5 %s", settings);
    return driver_open(operators, all);
}

struct recommender *ratings_view(struct driver *driver) {
    return driver->bus->engine.views.items[0].view;
}

static Kith__RatingEvent event_of(int64_t time_ms, const char *user, const char *item) {
    Kith__RatingEvent event = KITH__RATING_EVENT__INIT;
    event.user = (char *)user;
    event.item = (char *)item;
    event.time_case = KITH__RATING_EVENT__TIME_TIME_MS;
    event.time_ms = time_ms;
    return event;
}

void ratings_rate(struct driver *driver, int64_t time_ms, const char *user, const char *item,
                  double rating) {
    Kith__RatingEvent event = event_of(time_ms, user, item);
    event.value_case = KITH__RATING_EVENT__VALUE_RATING;
    event.rating = rating;
    driver_send(driver, &event.base);
}

void ratings_tell(struct driver *driver, int64_t time_ms, const char *user, const char *item,
                  const char *what) {
    Kith__RatingEvent event = event_of(time_ms, user, item);
    event.deleted = !strcmp(what, "delete") || !strcmp(what, "unhide");
    event.hidden = !strcmp(what, "hide") || !strcmp(what, "unhide");
    if (!event.deleted && !event.hidden) event.title = (char *)what;
    driver_send(driver, &event.base);
}

static bool send_generated(void *driver, ProtobufCMessage *event) {
    driver_send(driver, event);
    return true;
}

static void set_number(struct options *options, const char *name, int number) {
    char text[16];
    struct error error;
    snprintf(text, sizeof text, "%d", number);
    REQUIRE(options_set(options, name, text, &error), "%s", error.text);
}

void ratings_backfill(struct driver *driver, int ratings, int users, int items) {
    struct options options = {0};
    options_add(&options, rating_model_options);
    options_add(&options, stream_options);
    set_number(&options, "ratings", ratings);
    set_number(&options, "users", users);
    set_number(&options, "items", items);
    struct error error;
    REQUIRE(ratings_generate(&options, send_generated, driver, &error), "%s", error.text);
    options_free(&options);
    driver->bus->engine.catching_up = true;
    driver_commit(driver);
    driver->bus->engine.catching_up = false;
}

double ratings_stored(struct driver *driver, const char *user, const char *item) {
    const struct matrix *matrix = &ratings_view(driver)->model.matrix;
    struct cells cells = matrix_cells(matrix, USERS, matrix_find(matrix, USERS, bytes_of(user)));
    uint32_t at = index_of(cells.others, cells.count, matrix_find(matrix, ITEMS, bytes_of(item)));
    return at < cells.count ? matrix_rating(matrix, cells.values[at]) : NAN;
}

Kith__Recommendations *ratings_list(struct driver *driver, const char *user) {
    return driver_latest(driver, &recommendations_topic, bytes_of(user));
}

void ratings_check(struct driver *driver) {
    driver_settle(driver);
    struct buffer report = {0};
    REQUIRE(ratings_verify(driver->state, &report), "%s", buffer_text(&report));
    buffer_free(&report);
}
