#include "events/topics.h"

const struct topic crawl_topic = {
    .name = "crawl", .kind = TOPIC_INPUT, .message = &kith__crawl_event__descriptor};

/* Decoding these is cheap, and one partition keeps an erasure in order with the ratings. */
const struct topic ratings_topic = {.name = "ratings",
                                    .kind = TOPIC_INPUT,
                                    .message = &kith__rating_event__descriptor,
                                    .single = true,
                                    .needs_option = "scale"};
const struct topic requests_topic = {.name = "requests",
                                     .kind = TOPIC_INPUT,
                                     .message = &kith__request__descriptor,
                                     .single = true,
                                     .needs_option = "scale"};
const struct topic seeds_topic = {
    .name = "seeds", .kind = TOPIC_INPUT, .message = &kith__seed_event__descriptor, .single = true};
