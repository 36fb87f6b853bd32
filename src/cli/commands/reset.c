#include <stdio.h>

#include "cli/remote.h"
#include "system/log.h"

static const struct option_spec reset_options[] = {
    {"inputs", OPTION_FLAG, .help = "Delete the input topics too"},
    {"yes", OPTION_FLAG, .help = "Do not ask"},
    {0},
};

static bool confirmed(const struct invocation *call, struct error *error) {
    if (options_flag(call->options, "yes")) return true;
    fputs("This cannot be undone. Type yes to go on: ", stderr);
    char answer[8] = "";
    if (fgets(answer, sizeof answer, stdin)) answer[strcspn(answer, "\r\n")] = '\0';
    return strcmp(answer, "yes") == 0 || FAIL(error, "nothing was deleted");
}

/* With `deployment` NULL, only the directory goes. */
static bool reset(const struct invocation *call, struct deployment *deployment,
                  const struct remote_topics *doomed, struct error *error) {
    const char *path = options_text(call->options, "state");
    struct state_folder folder = {0};
    bool ok = !path || state_folder_open(&folder, path, FOLDER_CHANGE, error) ||
              FAIL_WITHIN(error, "state directory %s", path);
    if (ok && path) log_warning("the state in %s will be deleted", path);
    VEC_EACH (remote, &doomed->all)
        if (ok) log_warning("the topic %s will be deleted", remote->name.text);
    ok = ok && confirmed(call, error) &&
         (!deployment || admin_delete(deployment->kafka, doomed, error)) &&
         (!path || state_folder_remove(&folder, error));
    state_folder_close(&folder);
    return ok;
}

static enum exit_code reset_on_kafka(const struct invocation *call, struct deployment *deployment) {
    struct remote_topics doomed = {0};
    VEC_EACH (remote, &deployment->topics.all)
        if (remote->partitions &&
            (remote->topic->kind != TOPIC_INPUT || options_flag(call->options, "inputs")))
            VEC_PUSH(&doomed.all, *remote);
    struct group_facts group;
    struct error error;
    bool ok = admin_describe_group(deployment->kafka, &group, &error) &&
              (group.members == 0 ||
               FAIL(&error,
                    "the group %s has %zu members; stop them first. One that was killed "
                    "counts until its session.timeout.ms has passed",
                    options_text(call->options, "prefix"), group.members)) &&
              reset(call, deployment, &doomed, &error);
    VEC_FREE(&doomed.all);
    return ok ? EXIT_OK : command_failed(&error);
}

static enum exit_code run(const struct invocation *call) {
    if (options_given(call->options, "brokers")) return command_on_kafka(call, reset_on_kafka);
    if (!options_given(call->options, "state"))
        return command_misused(call, "name --state, --brokers or both");
    struct error error;
    return reset(call, NULL, &(struct remote_topics){0}, &error) ? EXIT_OK : command_failed(&error);
}

const struct command reset_command = {
    .name = "reset",
    .usage = "[--state DIR] [--brokers LIST]",
    .summary = "Delete the state and the outputs, to start again",
    .details = "With --brokers, it deletes the prefix's consumer group and all its topics but the\n"
               "inputs, which the next `kith run` reads from their start. It asks first.",
    .options = OPTION_TABLES(state_options, reset_options, kafka_options),
    .run = run,
};
