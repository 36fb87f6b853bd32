/* Stands in for libFuzzer: runs the target once on each file of a folder. */
#include "checks.h"
#include "formats/folder.h"

int main(int count, char **arguments) {
    struct folder folder;
    struct error error;
    INVARIANT(count == 2 && folder_list(arguments[1], &folder, &error) && folder.paths.count);
    VEC_EACH (path, &folder.paths) {
        struct origin origin = {0};
        struct stream stream;
        stream_open_file(&stream, &origin, *path);
        struct bytes input = stream_peek(&stream, SIZE_MAX);
        INVARIANT(!origin.failed);
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        stream_close(&stream);
    }
    folder_free(&folder);
    return 0;
}
