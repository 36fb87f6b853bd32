#include "store/holding.h"

#include <fcntl.h>
#include <unistd.h>

#include "support/test.h"

static int lowest_free_descriptor(void) {
    int probe = open("/", O_PATH | O_CLOEXEC);
    close(probe);
    return probe;
}

TEST(files_are_held_until_the_end_whether_or_not_they_are_deleted) {
    char *path = scratch_create();
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    close(openat(folder, "1.sst", O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
    int before = lowest_free_descriptor();
    for (int deletes = 0; deletes <= 1; deletes++) {
        struct holding *holding = holding_begin(folder);
        assert_int_not_equal(lowest_free_descriptor(), before);
        if (deletes) assert_int_equal(unlinkat(folder, "1.sst", 0), 0);
        holding_end(holding);
        for (int tries = 0; fcntl(before, F_GETFD) >= 0; tries++) {
            assert_true(tries < 60000);
            usleep(1000);
        }
    }
    holding_end(holding_begin(-1));
    close(folder);
    scratch_remove(path);
}

RUN_TESTS(CASE(files_are_held_until_the_end_whether_or_not_they_are_deleted))
