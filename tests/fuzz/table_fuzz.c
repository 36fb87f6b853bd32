/* Tables, their numbers and their dates, behind the layers and the detection that any file meets.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = memfd_create("input", 0);
    INVARIANT(file >= 0 && write(file, data, size) == (ssize_t)size);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct buffer notes = {0};
    struct error error;
    INVARIANT(read_events(path, fuzz_options(), &fuzz_sink, &notes, &error) || *error.text);
    buffer_free(&notes);
    close(file);
    return 0;
}
