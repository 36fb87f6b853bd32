/* What the API's handlers share. */
#pragma once

#include <microhttpd.h>

#include "api/api.h"
#include "api/lane.h"

struct api {
    struct http_server *server;
    const struct topology *topology;
    struct options options;
    struct observer observer;

    struct vitals *vitals;
    struct stored *stored;
    struct models *models;
    struct lists *lists;
    struct rankings_kept *rankings;
    /* For reading through a large host, and for solving the host graph. */
    struct lane scans, solves;
    struct postbox *postbox;
    /* NULL without a broker. */
    struct relay *relay;
    struct peers *peers;

    /* These belong to the thread that commits. */
    struct tables *tables;
    bool loading, holds_models;
};

enum { ANSWER_ROWS_MAX = 10000 };

/* The argument of each is the API. */
typedef void api_handler(void *argument, struct http_request *request);

api_handler api_post_events, api_erase_user;
api_handler api_predict, api_recommend, api_closest_users, api_similar_items;
api_handler api_locality, api_directories, api_closeness;
api_handler api_healthz, api_readyz, api_metrics;
