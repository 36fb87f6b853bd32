/* The topics and options of the crawl operators. */
#pragma once

#include "base/options.h"
#include "dataflow/topic.h"

extern const struct topic letters_topic, totals_topic;
extern const struct topic forest_table, mail_table, totals_table;
extern const struct topic locality_topic, alerts_topic;

extern const struct option_spec forest_options[];
