#include "cli/remote.h"

#include "kafka/uplink.h"

enum exit_code command_on_kafka(const struct invocation *call,
                                enum exit_code (*action)(const struct invocation *call,
                                                         struct deployment *deployment)) {
    if (!options_text(call->options, "brokers"))
        return command_misused(call, "--brokers is missing");
    struct uplink uplink = {call->topology, .options = call->options};
    struct error error;
    if (!uplink_connect(&uplink, &error)) return command_failed(&error);
    enum exit_code code = action(call, &uplink.deployment);
    uplink_drop(&uplink);
    return code;
}
