#include "cli/remote.h"

enum exit_code command_on_kafka(const struct invocation *call,
                                enum exit_code (*action)(const struct invocation *call,
                                                         struct deployment *deployment)) {
    if (!options_text(call->options, "brokers"))
        return command_misused(call, "--brokers is missing");
    struct kafka kafka;
    struct deployment deployment = {0};
    struct error error;
    bool opened = kafka_connect(&kafka, call->options, &error) &&
                  deployment_open(&deployment, &kafka, call->topology, &error);
    enum exit_code code = opened ? action(call, &deployment) : command_failed(&error);
    deployment_close(&deployment);
    kafka_close(&kafka);
    return code;
}
