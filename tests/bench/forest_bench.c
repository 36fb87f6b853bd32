/* Generated crawls through the crawl operators and a real store, on one thread, as protobuf.
 *
 *     forest_bench                          three kinds of stream, 5 million links each
 *     forest_bench scale [SMALL LARGE]      10 and 100 million links, against the targets
 *     forest_bench extremes                 a huge host, a huge page and a huge hub
 *     forest_bench links=N events=pages ... one stream, with options of `kith generate web`
 *
 * A first argument such as --memory=256M is passed on to kith. Each stream is written to a file
 * first, and each run is a process of its own. */
#include <ftw.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "events/topics.h"
#include "support/crawl.h"
#include "support/test.h"
#include "system/clock.h"

extern const struct operator_type crawl_router_operator, forest_operator, totals_operator;

static const char *memory = "2G";

struct result {
    double wall_s, cpu_s;
    double thread_s; /* without the store's background threads */
    double slowest_commit_s, peak_bytes, disk_bytes;
};

static bool write_event(void *file, ProtobufCMessage *event) {
    static struct buffer wire;
    wire.size = 0;
    message_pack(&wire, event);
    uint32_t size = (uint32_t)wire.size;
    return fwrite(&size, sizeof size, 1, file) == 1 && fwrite(wire.data, size, 1, file) == 1;
}

static void write_generated(FILE *file, const char *settings) {
    crawl_generate_into(write_event, file, settings);
}

/* Returns false at the end of the file. */
static bool add_batch(struct embedded *bus, FILE *file, struct arena *arena) {
    size_t batch_bytes = budget_batch_bytes(&bus->engine);
    arena_reset(arena);
    for (size_t bytes = 0; bytes < batch_bytes;) {
        uint32_t size;
        if (fread(&size, sizeof size, 1, file) != 1) return false;
        char *wire = arena_alloc(arena, size);
        REQUIRE(fread(wire, size, 1, file) == 1, "the stream ends early");
        embedded_add(bus, &crawl_topic, (struct record){.value = bytes_at(wire, size)});
        bytes += size;
    }
    return true;
}

static void ignore_output(void *argument, const struct outgoing *record) {
    (void)argument;
    REQUIRE(record->topic != &rejected_topic, "an event was rejected");
}

static double thread_cpu_s(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static double bytes_found;

static int add_file_size(const char *path, const struct stat *status, int kind) {
    (void)path;
    if (kind == FTW_F) bytes_found += (double)status->st_size;
    return 0;
}

static struct result ingest(FILE *file) {
    const struct operator_type *operators[] = {&crawl_router_operator, &forest_operator,
                                               &totals_operator, NULL};
    struct topology topology = topology_of(operators);
    struct options options = {0};
    topology_add_options(&topology, &options);
    char *folder = scratch_create();
    struct embedded_config config = {&topology,
                                     &options,
                                     folder,
                                     .workers = &workers_alone,
                                     .outputs = TOPICS(&rejected_topic),
                                     .on_output = ignore_output};
    struct error error;
    REQUIRE(options_set(&options, "memory", memory, &error), "%s", error.text);
    struct embedded *bus = embedded_open(&config, &error);
    REQUIRE(bus, "%s", error.text);
    bus->engine.now_ms = DRIVER_NOW_MS;
    bus->engine.catching_up = bus->engine.can_replay = true;

    struct result result = {0};
    struct arena arena = {0};
    double started_s = clock_steady_s();
    for (bool more = true; more;) {
        double batch_started_s = thread_cpu_s();
        more = add_batch(bus, file, &arena);
        REQUIRE(embedded_commit(bus, &error), "%s", error.text);
        result.slowest_commit_s = fmax(result.slowest_commit_s, thread_cpu_s() - batch_started_s);
    }
    REQUIRE(embedded_settle(bus, &error), "%s", error.text);
    result.wall_s = clock_steady_s() - started_s;
    result.cpu_s = clock_cpu_s();
    result.thread_s = thread_cpu_s();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    result.peak_bytes = (double)usage.ru_maxrss * 1024;
    REQUIRE(store_compact(bus->engine.tables->store, &error), "%s", error.text);
    embedded_close(bus);
    REQUIRE(ftw(folder, add_file_size, 8) == 0, "cannot measure %s", folder);
    result.disk_bytes = bytes_found;
    scratch_remove(folder);
    return result;
}

static void wait_for(pid_t child) {
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a run failed");
}

static struct result measure(void (*write_stream)(FILE *, const char *), const char *settings,
                             double links) {
    FILE *file = tmpfile();
    int channel[2];
    REQUIRE(file && pipe(channel) == 0, "cannot make scratch files");
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        write_stream(file, settings);
        _exit(fflush(file) != 0 || fsync(fileno(file)) != 0);
    }
    wait_for(child);
    rewind(file);
    struct result result;
    if ((child = fork()) == 0) {
        result = ingest(file);
        _exit(write(channel[1], &result, sizeof result) != sizeof result);
    }
    wait_for(child);
    REQUIRE(read(channel[0], &result, sizeof result) == sizeof result, "no result");
    fclose(file);
    close(channel[0]);
    close(channel[1]);
    printf("%9.2f %10.2f %13.2f %8.0f %7.1f %13.2f  %s\n", links / result.wall_s / 1e6,
           links / result.cpu_s / 1e6, links / result.thread_s / 1e6, result.peak_bytes / 0x1p20,
           result.disk_bytes / links, result.slowest_commit_s, settings);
    return result;
}

static struct result measure_generated(const char *settings) {
    const char *links = strstr(settings, "links=");
    REQUIRE(links, "give links=N");
    return measure(write_generated, settings, strtod(links + strlen("links="), NULL));
}

static bool meets(const char *what, double value, const char *relation, double target) {
    bool met = *relation == '<' ? value <= target : value >= target;
    printf("%-44s %8.2f, target %s %g: %s\n", what, value, relation, target,
           met ? "met" : "MISSED");
    return met;
}

static bool scale(const char *small_links, const char *large_links) {
    char small_settings[64], large_settings[64];
    snprintf(small_settings, sizeof small_settings, "links=%s", small_links);
    snprintf(large_settings, sizeof large_settings, "links=%s", large_links);
    struct result small = measure_generated(small_settings),
                  large = measure_generated(large_settings);
    double links = strtod(large_links, NULL), growth = links / strtod(small_links, NULL);
    bool met = meets("rate of the large run over the small one's",
                     growth * small.wall_s / large.wall_s, ">=", 0.7);
    printf("%-44s %8.2f\n", "the same by processor time", growth * small.cpu_s / large.cpu_s);
    met &= meets("peak memory, GiB", large.peak_bytes / 0x1p30, "<=", 2);
    return meets("bytes of disk per link", large.disk_bytes / links, "<=", 24) && met;
}

enum { HUGE_HOST_PAGES = 5000000, HUGE_PAGE_LINKS = 100000, HUGE_HUB_INLINKS = 1000000 };

static void write_page(FILE *file, char *url, char **links, size_t count, int64_t time_ms) {
    Kith__Outlinks outlinks = KITH__OUTLINKS__INIT;
    outlinks.links = links;
    outlinks.n_links = count;
    Kith__CrawlEvent event = KITH__CRAWL_EVENT__INIT;
    event.url = url;
    event.outlinks = &outlinks;
    event.time_case = KITH__CRAWL_EVENT__TIME_TIME_MS;
    event.time_ms = time_ms;
    REQUIRE(write_event(file, &event.base), "cannot write the stream");
}

/* Each page links to the next. The first million also link to the hub, which is crawled again and
 * again with a changing list. */
static void write_extremes(FILE *file, const char *settings) {
    (void)settings;
    static char texts[2 * HUGE_PAGE_LINKS][32];
    static char *listed[2 * HUGE_PAGE_LINKS];
    for (int i = 0; i < 2 * HUGE_PAGE_LINKS; i++)
        snprintf(listed[i] = texts[i], sizeof texts[i], "/%d/%d", i % 1000, i);
    for (int page = 0; page < HUGE_HOST_PAGES; page++) {
        char url[64], next[32];
        snprintf(url, sizeof url, "https://huge.example/%d/%d", page % 1000, page);
        snprintf(next, sizeof next, "/%d/%d", (page + 1) % 1000, page + 1);
        write_page(file, url, (char *[]){next, "/"}, page < HUGE_HUB_INLINKS ? 2 : 1, page);
        if (page % (HUGE_HOST_PAGES / 10) == 0)
            write_page(file, "https://huge.example/", listed + page / 50, HUGE_PAGE_LINKS, page);
    }
}

int main(int count, char **arguments) {
    if (count > 1 && bytes_start_with(bytes_of(arguments[1]), bytes_of("--memory="))) {
        memory = strchr(*++arguments, '=') + 1;
        count--;
    }
    printf("M links/s  per CPU-s  per thread-s  peak MB  B/link  batch CPU-s   stream\n");
    if (count == 1) {
        measure_generated("links=5000000");
        measure_generated("links=5000000 events=pages first-hosts=16");
        measure_generated("links=5000000 events=links first-hosts=16");
    } else if (strcmp(arguments[1], "scale") == 0) {
        return !(count == 4 ? scale(arguments[2], arguments[3]) : scale("10000000", "100000000"));
    } else if (strcmp(arguments[1], "extremes") == 0) {
        measure(write_extremes, "extremes", HUGE_HOST_PAGES + HUGE_HUB_INLINKS + HUGE_PAGE_LINKS);
    } else {
        struct buffer settings = {0};
        for (int i = 1; i < count; i++) buffer_printf(&settings, "%s ", arguments[i]);
        measure_generated(buffer_text(&settings));
        buffer_free(&settings);
    }
    return 0;
}
