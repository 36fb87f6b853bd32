/* Records of the input topics: framing, protobuf, JSON and tombstones. */
#include "checks.h"
#include "events/decoder.h"

static void on_event(void *count, const void *event, const struct record *record) {
    (void)record;
    ++*(size_t *)count;
    fuzz_check_event(event);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct topic *inputs[] = {&crawl_topic, &ratings_topic, &requests_topic, &seeds_topic};
    struct state state = {.options = fuzz_options()};
    struct record records[] = {{.value = bytes_at(data, size)}, {.key = bytes_at(data, size)}};
    for (size_t i = 0; i < COUNT_OF(inputs) * COUNT_OF(records); i++) {
        struct task task = {.input = inputs[i / 2], .state = &state, .now_ms = 1800000000000};
        size_t events = 0;
        struct decoder *decoder = decoder_open(&task, on_event, &events);
        decoder_run(decoder, &records[i % 2]);
        decoder_close(decoder);
        INVARIANT(!events || !task.staged.count); /* never both used and rejected */
        arena_free(&task.arena);
        VEC_FREE(&task.staged);
        VEC_FREE(&task.gauges);
    }
    return 0;
}
