#include "forest/topics.h"

#include "proto/locality.pb-c.h"

const struct topic letters_topic = {.name = "forest-letters", .kind = TOPIC_ROUTED};
const struct topic totals_topic = {.name = "forest-totals", .kind = TOPIC_ROUTED, .single = true};

const struct topic forest_table = {.name = "forest", .kind = TOPIC_STATE, .dense = true};
const struct topic mail_table = {.name = "forest-mail", .kind = TOPIC_STATE, .dense = true};
const struct topic totals_table = {.name = "totals", .kind = TOPIC_STATE};

const struct topic locality_topic = {
    .name = "locality", .kind = TOPIC_LATEST, .message = &kith__locality__descriptor};
const struct topic alerts_topic = {
    .name = "alerts", .kind = TOPIC_LOG, .message = &kith__alert__descriptor};

const struct option_spec forest_options[] = {
    {"directory-levels", OPTION_INT, "N", "3",
     "Levels of each host's directory tree to publish, counting the root", .high = 252,
     .stored = true},
    {"shard-size", OPTION_SIZE, "SIZE", "128K", "The piece in which forests are read and cached",
     .low = 64, .high = 0x1p24},
    {0},
};
