#include <unistd.h>

#include "kafka/admin.h"
#include "support/test.h"

#include <librdkafka/rdkafka_mock.h>

enum { COORDINATOR = 2, RECONNECT_US = 1500 * 1000 };

/* librdkafka aborts the process when the coordinator returns, if a request has timed out on it. */
TEST(questions_about_the_group_outlast_its_coordinator) {
    struct error error;
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_log_cb(conf, NULL);
    rd_kafka_t *host = rd_kafka_new(RD_KAFKA_PRODUCER, conf, error.text, sizeof error.text);
    rd_kafka_mock_cluster_t *cluster = rd_kafka_mock_cluster_new(host, COORDINATOR);
    rd_kafka_mock_coordinator_set(cluster, "group", "kith", COORDINATOR);
    struct options options = {0};
    options_add(&options, kafka_options);
    struct kafka kafka;
    REQUIRE(options_set(&options, "brokers", rd_kafka_mock_cluster_bootstraps(cluster), &error) &&
                kafka_connect(&kafka, &options, &error),
            "%s", error.text);
    kafka.timeout_ms = 500;

    rd_kafka_mock_broker_set_down(cluster, COORDINATOR);
    struct group_facts facts;
    assert_false(admin_describe_group(&kafka, &facts, &error));
    assert_non_null(strstr(error.text, "Timed out"));
    assert_false(admin_delete(&kafka, &(struct remote_topics){0}, &error));
    assert_int_equal(kafka.failure, OUTCOME_RESTART);

    rd_kafka_mock_broker_set_up(cluster, COORDINATOR);
    usleep(RECONNECT_US);
    /* The mock knows no such request, which only its coordinator can show. */
    assert_false(admin_describe_group(&kafka, &facts, &error));
    assert_non_null(strstr(error.text, "not supported"));

    kafka_close(&kafka);
    options_free(&options);
    rd_kafka_mock_cluster_destroy(cluster);
    rd_kafka_destroy(host);
}

RUN_TESTS(CASE(questions_about_the_group_outlast_its_coordinator))
