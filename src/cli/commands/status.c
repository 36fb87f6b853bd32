#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/remote.h"
#include "kafka/progress.h"
#include "system/clock.h"
#include "system/log.h"

enum { POLL_MS = 50, IDLE_NOTE_S = 10 };

static const struct option_spec status_options[] = {
    {"wait", OPTION_FLAG, .help = "First wait until all is processed and no backlog remains"},
    {"timeout", OPTION_REAL, "SECONDS", .help = "Fail if the wait takes longer", .high = 1e9},
    {0},
};

static void print_table(const Kith__Summary *summary) {
    printf("%-22s %10s %12s %12s %12s\n", "topic", "partitions", "lag", "backlog", "restoring");
    for (size_t i = 0; i < summary->n_topics; i++) {
        const Kith__TopicSummary *topic = summary->topics[i];
        printf("%-22s %10u %12" PRIu64 " %12" PRIu64 " %12" PRIu64 "\n", topic->topic,
               topic->partitions, topic->lag, topic->backlog, topic->restoring);
    }
    puts(summary->settled ? "settled" : "not settled");
}

static bool can_settle(const Kith__Summary *summary, struct error *error) {
    for (size_t i = 0; i < summary->n_topics; i++) {
        const Kith__TopicSummary *topic = summary->topics[i];
        if (*topic->needs_option)
            return FAIL(error, "the topic %s is left unread until `kith run` is started with --%s",
                        topic->topic, topic->needs_option);
    }
    return true;
}

static void note_if_unattended(struct kafka *kafka) {
    struct group_facts group;
    struct error ignored;
    if (admin_describe_group(kafka, &group, &ignored) && group.members == 0)
        log_info("still waiting: no `kith run` is in the group %s",
                 options_text(kafka->options, "prefix"));
}

/* *summary is the last one, also when the wait fails. */
static bool await_settled(const struct options *options, struct progress *progress,
                          Kith__Summary **summary, struct error *error) {
    double started_s = clock_steady_s();
    for (bool noted = false; !(*summary)->settled;) {
        double waited_s = clock_steady_s() - started_s;
        if (!can_settle(*summary, error)) return false;
        if (options_given(options, "timeout") && waited_s > options_real(options, "timeout"))
            return FAIL(error, "not settled after %s seconds", options_text(options, "timeout"));
        if (!noted && waited_s > IDLE_NOTE_S) {
            note_if_unattended(progress->deployment->kafka);
            noted = true;
        }
        usleep(POLL_MS * 1000);
        Kith__Summary *newer = deployment_refresh(progress->deployment, error)
                                   ? progress_summarise(progress, error)
                                   : NULL;
        if (newer)
            *summary = newer;
        else if (progress->deployment->kafka->failure == OUTCOME_FATAL)
            return false;
    }
    return true;
}

static enum exit_code show_status(const struct invocation *call, struct deployment *deployment) {
    struct progress progress = {.deployment = deployment};
    struct error error;
    Kith__Summary *summary = progress_summarise(&progress, &error);
    bool ok = summary && (!options_flag(call->options, "wait") ||
                          await_settled(call->options, &progress, &summary, &error));
    if (summary && options_flag(call->options, "json"))
        command_print_json(&summary->base);
    else if (summary)
        print_table(summary);
    if (ok && !can_settle(summary, &error)) log_warning("%s", error.text);
    progress_close(&progress);
    return ok ? EXIT_OK : command_failed(&error);
}

static enum exit_code run(const struct invocation *call) {
    return command_on_kafka(call, show_status);
}

const struct command status_command = {
    .name = "status",
    .usage = "--brokers LIST [--wait]",
    .summary = "Show lag, backlog and restores, or wait until the job has settled",
    .options = OPTION_TABLES(kafka_options, status_options, json_options),
    .run = run,
};
