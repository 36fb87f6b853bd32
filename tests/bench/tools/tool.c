#include "tool.h"

#include <stdio.h>

#include "cli/arguments.h"

int tool_main(int argc, char **argv, const struct option_spec *specs, bool (*run)(struct tool *)) {
    struct tool tool = {.arguments = argv + 1};
    options_add(&tool.options, kafka_options);
    options_add(&tool.options, specs);
    bool ok =
        arguments_parse(&tool.options, tool.arguments, (size_t)argc - 1, &tool.count,
                        &tool.error) &&
        (options_given(&tool.options, "brokers") || FAIL(&tool.error, "--brokers is missing")) &&
        kafka_connect(&tool.kafka, &tool.options, &tool.error) && run(&tool);
    if (!ok) fprintf(stderr, "%s: %s\n", argv[0], tool.error.text);
    kafka_close(&tool.kafka);
    options_free(&tool.options);
    return !ok;
}

bool tool_find_places(struct tool *tool, const struct topic *topic, struct places *places) {
    struct remote_topics topics = {0};
    admin_add_topic(&tool->kafka, &topics, topic);
    const struct remote_topic *remote = topics.all.items;
    bool ok = admin_describe(&tool->kafka, &topics, &tool->error) &&
              (remote->partitions || FAIL(&tool->error, "there is no topic %s", remote->name.text));
    if (ok) places_add(places, remote);
    VEC_FREE(&topics.all);
    return ok;
}
