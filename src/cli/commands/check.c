#include <stdio.h>

#include "base/text.h"
#include "cli/remote.h"
#include "kafka/producer.h"

/* Returns `passed`. */
static bool report(bool passed, const char *subject, const char *finding) {
    struct buffer printable = {0};
    text_add_printable(&printable, bytes_of(finding));
    printf("%-4s %-24s %s\n", passed ? "ok" : "FAIL", subject, buffer_text(&printable));
    buffer_free(&printable);
    return passed;
}

static bool check_topic(struct kafka *kafka, const struct remote_topic *remote) {
    const struct topic *topic = remote->topic;
    if (!remote->partitions) {
        struct error refusal;
        bool allowed = admin_may_create(kafka, remote, &refusal);
        return report(allowed, remote->name.text,
                      allowed ? "absent, and may be created" : refusal.text);
    }
    if (!remote->readable && (!topic_is_output(topic) || topic == &status_topic))
        return report(false, remote->name.text, "the right to Read is missing");
    if (!remote->writable && topic->kind != TOPIC_INPUT)
        return report(false, remote->name.text, "the right to Write is missing");
    if (!remote->deletable && topic->kind == TOPIC_ROUTED)
        return report(false, remote->name.text,
                      "the right to Delete is missing, so it grows for ever");
    char finding[32];
    snprintf(finding, sizeof finding, "%u partition%s", remote->partitions,
             remote->partitions == 1 ? "" : "s");
    return report(true, remote->name.text, finding);
}

static bool check_group(struct kafka *kafka) {
    struct group_facts group;
    struct error finding;
    bool ok = admin_describe_group(kafka, &group, &finding) &&
              (group.joinable || FAIL(&finding, "the right to Read is missing"));
    if (ok) error_set(&finding, "%zu running", group.members);
    return report(ok, "consumer group", finding.text);
}

static bool check_transactions(struct kafka *kafka) {
    struct producer producer;
    struct error finding = {"allowed"};
    bool ok = producer_open(&producer, kafka, kafka_name(kafka, "check").text, &finding);
    producer_close(&producer);
    return report(ok, "transactions", ok ? "allowed" : finding.text);
}

static enum exit_code check(const struct invocation *call, struct deployment *deployment) {
    (void)call;
    bool ok = report(true, "cluster", deployment->kafka->cluster_id);
    VEC_EACH (remote, &deployment->topics.all) ok &= check_topic(deployment->kafka, remote);
    struct error finding;
    bool sound = deployment_check(deployment, NULL, &finding);
    ok &= report(sound, "topic settings", sound ? "as they must be" : finding.text);
    ok &= check_group(deployment->kafka);
    ok &= check_transactions(deployment->kafka);
    return ok ? EXIT_OK : EXIT_FAILED;
}

static enum exit_code run(const struct invocation *call) {
    return command_on_kafka(call, check);
}

const struct command check_command = {
    .name = "check",
    .usage = "--brokers LIST",
    .summary = "Check the connection, the topics and the rights that `kith run` needs",
    .options = OPTION_TABLES(kafka_options),
    .run = run,
};
