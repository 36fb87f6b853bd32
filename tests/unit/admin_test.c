#include <unistd.h>

#include "kafka/admin.h"
#include "support/mock_kafka.h"

enum { COORDINATOR = 2, RECONNECT_US = 1500 * 1000 };

/* librdkafka aborts the process when the coordinator returns, if a request has timed out on it. */
TEST(questions_about_the_group_outlast_its_coordinator) {
    struct error error;
    struct mock_kafka mock;
    mock_kafka_open(&mock, COORDINATOR);
    rd_kafka_mock_coordinator_set(mock.cluster, "group", "kith", COORDINATOR);
    mock.kafka.timeout_ms = 500;

    rd_kafka_mock_broker_set_down(mock.cluster, COORDINATOR);
    struct group_facts facts;
    assert_false(admin_describe_group(&mock.kafka, &facts, &error));
    assert_non_null(strstr(error.text, "Timed out"));
    assert_false(admin_delete(&mock.kafka, &(struct remote_topics){0}, &error));
    assert_int_equal(mock.kafka.failure, OUTCOME_RESTART);

    rd_kafka_mock_broker_set_up(mock.cluster, COORDINATOR);
    usleep(RECONNECT_US);
    /* The mock knows no such request, which only its coordinator can show. */
    assert_false(admin_describe_group(&mock.kafka, &facts, &error));
    assert_non_null(strstr(error.text, "not supported"));

    mock_kafka_close(&mock);
}

RUN_TESTS(CASE(questions_about_the_group_outlast_its_coordinator))
