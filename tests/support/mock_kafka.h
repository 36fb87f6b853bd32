/* librdkafka's mock cluster, and a connection to it. It can refuse and delay requests, but it does
 * not keep transactions apart. */
#pragma once

#include "kafka/connection.h"
#include "support/test.h"

#include <librdkafka/rdkafka_mock.h>

struct mock_kafka {
    rd_kafka_t *host;
    rd_kafka_mock_cluster_t *cluster;
    struct options options;
    struct kafka kafka;
};

static inline void mock_kafka_open(struct mock_kafka *mock, int brokers) {
    struct error error;
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_log_cb(conf, NULL);
    *mock = (struct mock_kafka){
        .host = rd_kafka_new(RD_KAFKA_PRODUCER, conf, error.text, sizeof error.text)};
    mock->cluster = rd_kafka_mock_cluster_new(mock->host, brokers);
    options_add(&mock->options, kafka_options);
    const char *address = rd_kafka_mock_cluster_bootstraps(mock->cluster);
    REQUIRE(options_set(&mock->options, "brokers", address, &error) &&
                kafka_connect(&mock->kafka, &mock->options, &error),
            "%s", error.text);
}

static inline void mock_kafka_close(struct mock_kafka *mock) {
    kafka_close(&mock->kafka);
    options_free(&mock->options);
    rd_kafka_mock_cluster_destroy(mock->cluster);
    rd_kafka_destroy(mock->host);
}
