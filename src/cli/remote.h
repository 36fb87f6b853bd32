/* For commands that work on a deployment in Kafka. */
#pragma once

#include "cli/command.h"
#include "kafka/deployment.h"

/* Connects to --brokers, runs the action and disconnects. */
enum exit_code command_on_kafka(const struct invocation *call,
                                enum exit_code (*action)(const struct invocation *call,
                                                         struct deployment *deployment));
