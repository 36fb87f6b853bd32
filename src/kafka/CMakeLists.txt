pkg_check_modules(rdkafka REQUIRED rdkafka>=2.10.1)
kith_library(kafka kith_cluster kith_events kith_url ${rdkafka_STATIC_LDFLAGS})
target_include_directories(kith_kafka SYSTEM PUBLIC ${rdkafka_INCLUDE_DIRS})
