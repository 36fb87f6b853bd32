/* What a caller asks of the recommender, from the query of a GET or the JSON body of a POST. */
#pragma once

#include "events/event.h"
#include "http/request.h"

enum { REASONS_MAX = 20 };

struct question {
    /* It has passed event_check(). Its user is empty for someone anonymous. */
    Kith__Request request;
    size_t reasons;
    /* What someone anonymous has rated. A like has the rating NaN. */
    char **rated;
    double *ratings;
    size_t rated_count;
};

/* `usual_top` is 0 where there is no list to ask for. It answers 400 when it fails. The question
 * lives in the request's arena. */
MUST_USE bool question_read(struct http_request *request, uint32_t usual_top,
                            struct question *question);
