/* The input topics. */
#pragma once

#include "dataflow/topic.h"
#include "proto/events.pb-c.h"

extern const struct topic crawl_topic, ratings_topic, requests_topic, seeds_topic;
