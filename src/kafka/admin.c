#include "kafka/admin.h"

#include <stdio.h>
#include <unistd.h>

#include "kafka/policy.h"
#include "system/clock.h"

struct request {
    struct kafka *kafka;
    rd_kafka_AdminOptions_t *options;
    rd_kafka_queue_t *queue;
    rd_kafka_event_t *answer;
    int wait_ms;
};

static struct request request_open(struct kafka *kafka, rd_kafka_admin_op_t operation) {
    struct request request = {kafka, rd_kafka_AdminOptions_new(kafka->asker, operation),
                              .queue = rd_kafka_queue_new(kafka->asker),
                              .wait_ms = kafka->timeout_ms + 1000};
    rd_kafka_AdminOptions_set_request_timeout(request.options, kafka->timeout_ms, NULL, 0);
    return request;
}

static bool request_answered(struct request *request, struct error *error) {
    request->answer = rd_kafka_queue_poll(request->queue, request->wait_ms);
    if (!request->answer)
        return kafka_fail(request->kafka, RD_KAFKA_RESP_ERR__TIMED_OUT, NULL, error);
    rd_kafka_resp_err_t code = rd_kafka_event_error(request->answer);
    return !code ||
           kafka_fail(request->kafka, code, rd_kafka_event_error_string(request->answer), error);
}

/* Passes `ok` through, naming what was asked if it is false. */
static bool request_close(struct request *request, bool ok, const char *asked,
                          struct error *error) {
    rd_kafka_event_destroy(request->answer);
    rd_kafka_queue_destroy(request->queue);
    rd_kafka_AdminOptions_destroy(request->options);
    return ok || FAIL_WITHIN(error, "cannot %s", asked);
}

/* Sends a request about the group, and takes in its answer. */
typedef bool group_question(struct request *request, const char *group, void *argument,
                            struct error *error);

/* If a request times out while librdkafka 2.15 looks for the coordinator, it frees the request but
 * goes on looking, and aborts the process once it succeeds. So the request gets the longest timeout
 * there is, and a client of its own, which is closed long before that. */
static bool ask_coordinator_once(struct kafka *kafka, int wait_ms, group_question *ask,
                                 void *argument, struct error *error) {
    enum { LONGEST_TIMEOUT_MS = 3600 * 1000 };
    struct kafka own;
    bool ok = kafka_connect(&own, kafka->options, error);
    if (ok) {
        struct request request = request_open(&own, RD_KAFKA_ADMIN_OP_ANY);
        rd_kafka_AdminOptions_set_request_timeout(request.options, LONGEST_TIMEOUT_MS, NULL, 0);
        request.wait_ms = wait_ms < LONGEST_TIMEOUT_MS / 2 ? wait_ms : LONGEST_TIMEOUT_MS / 2;
        ok = ask(&request, options_text(kafka->options, "prefix"), argument, error);
    }
    if (!ok) kafka->failure = own.failure;
    kafka_close(&own);
    return ok;
}

/* A new cluster has no coordinator until it is first asked for one, and librdkafka asks once. */
static bool ask_coordinator(struct kafka *kafka, group_question *ask, void *argument,
                            struct error *error) {
    double deadline_s = clock_steady_s() + kafka->timeout_ms / 1e3;
    for (int wait_ms = 500;; wait_ms *= 2) {
        if (ask_coordinator_once(kafka, wait_ms, ask, argument, error)) return true;
        if (kafka->failure == OUTCOME_FATAL || 2 * wait_ms > kafka->timeout_ms ||
            clock_steady_s() > deadline_s)
            return false;
    }
}

static bool fail_on_topic(struct kafka *kafka, const char *name, rd_kafka_resp_err_t code,
                          const char *detail, struct error *error) {
    kafka_fail(kafka, code, detail, error);
    return FAIL_WITHIN(error, "%s", name);
}

void admin_add_topic(const struct kafka *kafka, struct remote_topics *topics,
                     const struct topic *topic) {
    VEC_PUSH(&topics->all, (struct remote_topic){topic, .name = kafka_name(kafka, topic->name)});
}

struct remote_topic *admin_find_topic(const struct remote_topics *topics,
                                      const struct topic *topic) {
    VEC_EACH (remote, &topics->all)
        if (remote->topic == topic) return remote;
    return NULL;
}

static bool allows(const rd_kafka_AclOperation_t *allowed, size_t count,
                   rd_kafka_AclOperation_t wanted) {
    for (size_t i = 0; i < count; i++)
        if (allowed[i] == wanted) return true;
    return false;
}

static bool take_description(struct kafka *kafka, struct remote_topic *remote,
                             const rd_kafka_TopicDescription_t *description, struct error *error) {
    const rd_kafka_error_t *failure = rd_kafka_TopicDescription_error(description);
    rd_kafka_resp_err_t code = rd_kafka_error_code(failure);
    remote->partitions = 0;
    if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return true;
    if (code) return fail_on_topic(kafka, remote->name.text, code, NULL, error);
    size_t count;
    rd_kafka_TopicDescription_partitions(description, &count);
    remote->partitions = (uint32_t)count;
    snprintf(remote->id, sizeof remote->id, "%s",
             rd_kafka_Uuid_base64str(rd_kafka_TopicDescription_topic_id(description)));
    const rd_kafka_AclOperation_t *allowed =
        rd_kafka_TopicDescription_authorized_operations(description, &count);
    remote->readable = allows(allowed, count, RD_KAFKA_ACL_OPERATION_READ);
    remote->writable = allows(allowed, count, RD_KAFKA_ACL_OPERATION_WRITE);
    remote->deletable = allows(allowed, count, RD_KAFKA_ACL_OPERATION_DELETE);
    return true;
}

bool admin_describe(struct kafka *kafka, struct remote_topics *topics, struct error *error) {
    size_t count = topics->all.count;
    const char **names = NEW_ARRAY(const char *, count);
    for (size_t i = 0; i < count; i++) names[i] = topics->all.items[i].name.text;
    rd_kafka_TopicCollection_t *collection = rd_kafka_TopicCollection_of_topic_names(names, count);
    struct request request = request_open(kafka, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS);
    rd_kafka_AdminOptions_set_include_authorized_operations(request.options, true);
    rd_kafka_DescribeTopics(kafka->asker, collection, request.options, request.queue);
    bool ok = request_answered(&request, error);
    const rd_kafka_TopicDescription_t **descriptions =
        ok ? rd_kafka_DescribeTopics_result_topics(request.answer, &count) : NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = take_description(kafka, &topics->all.items[i], descriptions[i], error);
    rd_kafka_TopicCollection_destroy(collection);
    free(names);
    return request_close(&request, ok, "look up the topics", error);
}

static bool all_succeeded(struct kafka *kafka, const rd_kafka_topic_result_t **results,
                          size_t count, rd_kafka_resp_err_t harmless, struct error *error) {
    for (size_t i = 0; i < count; i++) {
        rd_kafka_resp_err_t code = rd_kafka_topic_result_error(results[i]);
        if (code && code != harmless)
            return fail_on_topic(kafka, rd_kafka_topic_result_name(results[i]), code,
                                 rd_kafka_topic_result_error_string(results[i]), error);
    }
    return true;
}

static rd_kafka_NewTopic_t *new_topic(const struct remote_topic *remote, uint32_t partitions) {
    rd_kafka_NewTopic_t *topic =
        rd_kafka_NewTopic_new(remote->name.text, (int)partitions, -1, NULL, 0);
    for (const struct kafka_property *rule = policy_of(remote->topic); rule->name; rule++)
        rd_kafka_NewTopic_set_config(topic, rule->name, rule->value);
    return topic;
}

/* Takes the topics. */
static bool create_topics(struct kafka *kafka, rd_kafka_NewTopic_t **wanted, size_t count,
                          bool only_ask, struct error *error) {
    struct request request = request_open(kafka, RD_KAFKA_ADMIN_OP_CREATETOPICS);
    rd_kafka_AdminOptions_set_validate_only(request.options, only_ask, NULL, 0);
    rd_kafka_CreateTopics(kafka->asker, wanted, count, request.options, request.queue);
    rd_kafka_NewTopic_destroy_array(wanted, count);
    bool ok = request_answered(&request, error);
    if (ok) {
        const rd_kafka_topic_result_t **results =
            rd_kafka_CreateTopics_result_topics(request.answer, &count);
        ok = all_succeeded(kafka, results, count, RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS, error);
    }
    return request_close(&request, ok, "create a topic", error);
}

bool admin_may_create(struct kafka *kafka, const struct remote_topic *remote, struct error *error) {
    rd_kafka_NewTopic_t *topic = new_topic(remote, 1);
    return create_topics(kafka, &topic, 1, true, error);
}

/* Brokers learn of a new topic a moment after the controller has made it. */
static bool await_topics(struct kafka *kafka, struct remote_topics *topics, struct error *error) {
    for (double deadline_s = clock_steady_s() + kafka->timeout_ms / 1e3;; usleep(20000)) {
        if (!admin_describe(kafka, topics, error)) return false;
        const struct remote_topic *absent = NULL;
        VEC_EACH (remote, &topics->all)
            if (!remote->partitions) absent = remote;
        if (!absent) return true;
        if (clock_steady_s() > deadline_s)
            return fail_on_topic(kafka, absent->name.text, RD_KAFKA_RESP_ERR__TIMED_OUT,
                                 "it was created, but does not appear", error);
    }
}

bool admin_create(struct kafka *kafka, struct remote_topics *topics,
                  uint32_t (*partitions_of)(void *argument, const struct topic *topic),
                  void *argument, struct error *error) {
    VEC(rd_kafka_NewTopic_t *) wanted = {0};
    VEC_EACH (remote, &topics->all)
        if (!remote->partitions)
            VEC_PUSH(&wanted, new_topic(remote, partitions_of(argument, remote->topic)));
    if (wanted.count == 0) return true;
    bool ok = create_topics(kafka, wanted.items, wanted.count, false, error);
    VEC_FREE(&wanted);
    return ok && await_topics(kafka, topics, error);
}

static bool check_policy(struct kafka *kafka, const struct remote_topic *remote,
                         const rd_kafka_ConfigResource_t *resource, struct error *error) {
    rd_kafka_resp_err_t code = rd_kafka_ConfigResource_error(resource);
    if (code) return fail_on_topic(kafka, remote->name.text, code, NULL, error);
    size_t count;
    const rd_kafka_ConfigEntry_t **entries = rd_kafka_ConfigResource_configs(resource, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = rd_kafka_ConfigEntry_name(entries[i]);
        const char *value = rd_kafka_ConfigEntry_value(entries[i]);
        for (const struct kafka_property *rule = policy_of(remote->topic); rule->name; rule++) {
            if (!rule->fixed || strcmp(rule->name, name) != 0 || !value ||
                !strcmp(rule->value, value))
                continue;
            kafka->failure = OUTCOME_FATAL;
            return FAIL(error, "%s has %s=%s, which can lose records; set it to %s",
                        remote->name.text, name, value, rule->value);
        }
    }
    return true;
}

bool admin_check_policies(struct kafka *kafka, const struct remote_topics *topics,
                          struct error *error) {
    VEC(const struct remote_topic *) checked = {0};
    VEC(rd_kafka_ConfigResource_t *) resources = {0};
    VEC_EACH (remote, &topics->all) {
        if (!remote->partitions || !policy_is_binding(remote->topic)) continue;
        VEC_PUSH(&checked, remote);
        VEC_PUSH(&resources,
                 rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, remote->name.text));
    }
    size_t count = resources.count;
    if (count == 0) return true;
    struct request request = request_open(kafka, RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS);
    rd_kafka_DescribeConfigs(kafka->asker, resources.items, count, request.options, request.queue);
    bool ok = request_answered(&request, error);
    const rd_kafka_ConfigResource_t **answers =
        ok ? rd_kafka_DescribeConfigs_result_resources(request.answer, &count) : NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = check_policy(kafka, checked.items[i], answers[i], error);
    rd_kafka_ConfigResource_destroy_array(resources.items, resources.count);
    VEC_FREE(&resources);
    VEC_FREE(&checked);
    return request_close(&request, ok, "use the topics", error);
}

static bool delete_group(struct request *request, const char *name, void *unused,
                         struct error *error) {
    (void)unused;
    rd_kafka_DeleteGroup_t *group = rd_kafka_DeleteGroup_new(name);
    rd_kafka_DeleteGroups(request->kafka->asker, &group, 1, request->options, request->queue);
    bool ok = request_answered(request, error);
    if (ok) {
        size_t count;
        rd_kafka_resp_err_t code = rd_kafka_error_code(rd_kafka_group_result_error(
            rd_kafka_DeleteGroups_result_groups(request->answer, &count)[0]));
        if (code && code != RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND)
            ok = kafka_fail(request->kafka, code, NULL, error);
    }
    rd_kafka_DeleteGroup_destroy(group);
    return request_close(request, ok, "delete the consumer group", error);
}

bool admin_delete(struct kafka *kafka, const struct remote_topics *topics, struct error *error) {
    if (!ask_coordinator(kafka, delete_group, NULL, error)) return false;
    VEC(rd_kafka_DeleteTopic_t *) doomed = {0};
    VEC_EACH (remote, &topics->all)
        if (remote->partitions) VEC_PUSH(&doomed, rd_kafka_DeleteTopic_new(remote->name.text));
    size_t count = doomed.count;
    if (count == 0) return true;
    struct request request = request_open(kafka, RD_KAFKA_ADMIN_OP_DELETETOPICS);
    rd_kafka_DeleteTopics(kafka->asker, doomed.items, count, request.options, request.queue);
    bool ok = request_answered(&request, error);
    if (ok) {
        const rd_kafka_topic_result_t **results =
            rd_kafka_DeleteTopics_result_topics(request.answer, &count);
        ok = all_succeeded(kafka, results, count, RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, error);
    }
    rd_kafka_DeleteTopic_destroy_array(doomed.items, doomed.count);
    VEC_FREE(&doomed);
    return request_close(&request, ok, "delete a topic", error);
}

static size_t count_assigned(const rd_kafka_ConsumerGroupDescription_t *group, size_t member) {
    const rd_kafka_topic_partition_list_t *assigned =
        rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(
            rd_kafka_ConsumerGroupDescription_member(group, member)));
    return assigned ? (size_t)assigned->cnt : 0;
}

static bool describe_group(struct request *request, const char *name, void *argument,
                           struct error *error) {
    struct kafka *kafka = request->kafka;
    struct group_facts *facts = argument;
    rd_kafka_AdminOptions_set_include_authorized_operations(request->options, true);
    rd_kafka_DescribeConsumerGroups(kafka->asker, &name, 1, request->options, request->queue);
    bool ok = request_answered(request, error);
    if (ok) {
        size_t count;
        const rd_kafka_ConsumerGroupDescription_t *group =
            rd_kafka_DescribeConsumerGroups_result_groups(request->answer, &count)[0];
        rd_kafka_resp_err_t code =
            rd_kafka_error_code(rd_kafka_ConsumerGroupDescription_error(group));
        if (code && code != RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND)
            ok = kafka_fail(kafka, code, NULL, error);
        const rd_kafka_AclOperation_t *allowed =
            rd_kafka_ConsumerGroupDescription_authorized_operations(group, &count);
        /* Kafka lists no rights for a group that does not exist yet. */
        *facts = (struct group_facts){
            .members = rd_kafka_ConsumerGroupDescription_member_count(group),
            .joinable = !count || allows(allowed, count, RD_KAFKA_ACL_OPERATION_READ),
            .stable = rd_kafka_ConsumerGroupDescription_state(group) ==
                      RD_KAFKA_CONSUMER_GROUP_STATE_STABLE};
        for (size_t i = 0; i < facts->members; i++) facts->assigned += count_assigned(group, i);
    }
    return request_close(request, ok, "look up the consumer group", error);
}

bool admin_describe_live_group(struct kafka *kafka, struct group_facts *facts,
                               struct error *error) {
    return ask_coordinator_once(kafka, kafka->timeout_ms, describe_group, facts, error);
}

bool admin_describe_group(struct kafka *kafka, struct group_facts *facts, struct error *error) {
    return ask_coordinator(kafka, describe_group, facts, error);
}

rd_kafka_topic_partition_list_t *kafka_partition_list(const struct kafka *kafka,
                                                      const struct place *places, size_t count) {
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)count);
    for (size_t i = 0; i < count; i++)
        rd_kafka_topic_partition_list_add(list, kafka_name(kafka, places[i].topic->name).text,
                                          (int32_t)places[i].partition)
            ->offset = places[i].offset;
    return list;
}

static bool list_offsets(struct kafka *kafka, enum partition_edge edge, struct place *places,
                         size_t count, struct error *error) {
    rd_kafka_topic_partition_list_t *list = kafka_partition_list(kafka, places, count);
    for (int i = 0; i < list->cnt; i++)
        list->elems[i].offset =
            edge == EDGE_FIRST ? RD_KAFKA_OFFSET_SPEC_EARLIEST : RD_KAFKA_OFFSET_SPEC_LATEST;
    struct request request = request_open(kafka, RD_KAFKA_ADMIN_OP_LISTOFFSETS);
    rd_kafka_AdminOptions_set_isolation_level(
        request.options, edge == EDGE_STABLE ? RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED
                                             : RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED);
    rd_kafka_ListOffsets(kafka->asker, list, request.options, request.queue);
    bool ok = request_answered(&request, error);
    const rd_kafka_ListOffsetsResultInfo_t **answers =
        ok ? rd_kafka_ListOffsets_result_infos(request.answer, &count) : NULL;
    for (size_t i = 0; ok && i < count; i++) {
        const rd_kafka_topic_partition_t *found =
            rd_kafka_ListOffsetsResultInfo_topic_partition(answers[i]);
        if (found->err || found->offset < 0)
            ok = fail_on_topic(kafka, found->topic, found->err,
                               found->err ? NULL : "it has no leader yet", error);
        else
            places[rd_kafka_topic_partition_list_find(list, found->topic, found->partition) -
                   list->elems]
                .offset = found->offset;
    }
    rd_kafka_topic_partition_list_destroy(list);
    return request_close(&request, ok, "look up offsets", error);
}

bool admin_find_edges(struct kafka *kafka, enum partition_edge edge, struct place *places,
                      size_t count, struct error *error) {
    if (count == 0) return true;
    /* A partition that is new, or between leaders, answers a moment later. */
    for (double deadline_s = clock_steady_s() + kafka->timeout_ms / 1e3;; usleep(50000)) {
        if (list_offsets(kafka, edge, places, count, error)) return true;
        if (kafka->failure == OUTCOME_FATAL || clock_steady_s() > deadline_s) return false;
    }
}
