#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "runtime/settings.h"
#include "store/store.h"
#include "support/test.h"

static size_t count_logs(const char *folder) {
    DIR *listing = opendir(folder);
    REQUIRE(listing, "cannot list %s", folder);
    size_t logs = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        logs += strstr(entry->d_name, ".log") != NULL;
    closedir(listing);
    return logs;
}

static void put(struct store *store, const char *key, struct bytes value) {
    struct error error;
    struct store_batch *batch = store_batch_open();
    store_batch_put(batch, bytes_of(key), bytes_of(""), value);
    REQUIRE(store_write(store, batch, &error), "%s", error.text);
    store_batch_close(batch);
}

static bool has(struct store *store, const char *key) {
    struct error error;
    struct arena arena = {0};
    struct bytes value;
    REQUIRE(store_get(store, bytes_of(key), &arena, &value, &error), "%s", error.text);
    arena_free(&arena);
    return value.data != NULL;
}

TEST(no_log_is_deleted_while_a_reader_opens) {
    char *folder = scratch_create();
    struct error error;
    struct store *store = store_open(folder, STORE_WRITE, 1 << 20, &error);
    REQUIRE(store, "%s", error.text);
    int opening_reader = open(folder, O_RDONLY | O_DIRECTORY);
    assert_int_equal(flock(opening_reader, LOCK_SH), 0);
    put(store, "a", bytes_of("1"));
    assert_true(store_compact(store, &(struct error){0}));
    put(store, "b", bytes_of("2"));
    assert_int_equal(count_logs(folder), 2);

    close(opening_reader);
    put(store, "c", bytes_of("3"));
    assert_int_equal(count_logs(folder), 1);
    store_close(store);
    scratch_remove(folder);
}

TEST(a_frozen_store_does_not_see_later_writes) {
    struct error error;
    struct store *live = store_open(NULL, STORE_TEMPORARY, 1 << 20, &error);
    put(live, "a", bytes_of(""));
    struct store *frozen = store_freeze(live);
    put(live, "a", (struct bytes){0});
    put(live, "b", bytes_of("2"));
    assert_true(has(frozen, "a") && !has(frozen, "b") && !has(live, "a") && has(live, "b"));
    store_close(frozen);
    store_close(live);
}

TEST(a_newer_format_is_refused) {
    Kith__Settings stored = KITH__SETTINGS__INIT;
    stored.format_version = FORMAT_VERSION + 1;
    struct error error;
    assert_null(settings_agree(&stored, &(struct options){0}, &(struct arena){0}, &error));
    assert_non_null(strstr(error.text, "use a newer kith"));
}

RUN_TESTS(CASE(no_log_is_deleted_while_a_reader_opens),
          CASE(a_frozen_store_does_not_see_later_writes), CASE(a_newer_format_is_refused))
