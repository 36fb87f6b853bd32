/* The framing of JSON files, and the way from objects to events. */
#include "checks.h"
#include "formats/json_file.h"

static void read_json(struct reading *reading, struct stream *stream) {
    json_file_read(reading, stream, json_file_detect(stream_peek(stream, 1)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read(bytes_at(data, size), read_json);
    return 0;
}
