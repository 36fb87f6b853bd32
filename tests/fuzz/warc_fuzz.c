/* WARC framing, HTTP responses with their chunks and compression, and WAT. */
#include "checks.h"
#include "formats/warc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_read(bytes_at(data, size), warc_read);
    return 0;
}
