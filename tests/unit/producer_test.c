/* A broker that turns a partition's first batch away, and would take the second. */
#include <unistd.h>

#include "events/topics.h"
#include "kafka/admin.h"
#include "kafka/producer.h"
#include "support/mock_kafka.h"

enum { BROKER = 1, REFUSAL_DELAY_MS = 300, PRODUCE_REQUEST = 0 };

/* Sends a record that gets this answer and is not stored, and outside a transaction a second one
 * behind it. Returns whether the producer calls them delivered. */
static bool send_against(struct mock_kafka *mock, const char *transactional_id,
                         rd_kafka_resp_err_t answer) {
    rd_kafka_mock_topic_create(mock->cluster, "kith.crawl", 1, 1);
    rd_kafka_mock_broker_push_request_error_rtts(mock->cluster, BROKER, PRODUCE_REQUEST, 1, answer,
                                                 REFUSAL_DELAY_MS);
    struct error error;
    struct producer producer;
    REQUIRE(producer_open(&producer, &mock->kafka, transactional_id, &error) &&
                (!transactional_id || producer_begin(&producer, &error)),
            "%s", error.text);
    struct outgoing record = {&crawl_topic, .key = bytes_of("key"), .value = bytes_of("value")};
    REQUIRE(producer_send(&producer, &record, NULL, &error), "%s", error.text);
    for (size_t refusals_left = 1; refusals_left; usleep(1000))
        rd_kafka_mock_broker_error_stack_cnt(mock->cluster, BROKER, PRODUCE_REQUEST,
                                             &refusals_left);
    bool delivered = (transactional_id || producer_send(&producer, &record, NULL, &error)) &&
                     producer_flush(&producer, &error);
    producer_close(&producer);
    return delivered;
}

static int64_t records_stored(struct mock_kafka *mock) {
    struct error error;
    struct place end = {&crawl_topic, 0, 0};
    REQUIRE(admin_find_edges(&mock->kafka, EDGE_END, &end, 1, &error), "%s", error.text);
    return end.offset;
}

TEST(a_refused_first_batch_is_sent_again) {
    struct mock_kafka mock;
    mock_kafka_open(&mock, 1);
    assert_true(send_against(&mock, NULL, RD_KAFKA_RESP_ERR_NOT_LEADER_OR_FOLLOWER));
    assert_int_equal(records_stored(&mock), 2);
    mock_kafka_close(&mock);
}

/* Unlike Kafka, the mock lets no batch of a transaction overtake. This answer has the same effect
 * on librdkafka, which reports success with no offset. */
TEST(a_transaction_that_lost_its_first_batch_is_given_up) {
    struct mock_kafka mock;
    mock_kafka_open(&mock, 1);
    assert_false(send_against(&mock, "instance", RD_KAFKA_RESP_ERR_DUPLICATE_SEQUENCE_NUMBER));
    assert_int_equal(mock.kafka.failure, OUTCOME_RESTART);
    mock_kafka_close(&mock);
}

RUN_TESTS(CASE(a_refused_first_batch_is_sent_again),
          CASE(a_transaction_that_lost_its_first_batch_is_given_up))
