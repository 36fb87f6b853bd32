#include "formats/reader.h"

#include <sys/stat.h>

#include "base/ascii.h"
#include "formats/bundle.h"
#include "formats/codecs.h"
#include "formats/detect.h"
#include "formats/folder.h"
#include "formats/json_file.h"
#include "formats/site.h"
#include "formats/site_root.h"
#include "formats/source_options.h"
#include "formats/table.h"
#include "formats/warc.h"
#include "html/links.h"
#include "system/clock.h"

enum { SAMPLE_BYTES = 64 << 10, MAGIC_BYTES = 16, ARCHIVE_DEPTH_MAX = 2 };

#define NEEDS_BASE_URL "it holds HTML; say with --base-url where that is served"

static bool check_time(const char *text, struct error *error) {
    int64_t time_ms;
    if (time_parse(bytes_of(text), TIME_AUTO, &time_ms, error) != TIME_READ) return false;
    return time_ms <= clock_wall_ms() + TIME_AHEAD_MS_MAX ||
           FAIL(error, "%s is over a day ahead", text);
}

const struct option_spec reader_options[] = {
    {"columns", OPTION_TEXT, "NAME,...", NULL,
     "A table's columns in order, such as item,user,-,rating,time", .check = layout_check_columns},
    {"delimiter", OPTION_CHOICE, "auto|" DELIMITER_NAMES, "auto",
     .help = "What parts a table's columns"},
    {"numbered-row", OPTION_CHOICE, "auto|header|data", "auto",
     .help = "What a table's first row is if it reads 0,1,2"},
    {"time", OPTION_TEXT, "TIME", NULL,
     "The time of rows that state none, instead of the file's modification time",
     .check = check_time},
    {"base-url", OPTION_TEXT, "URL", NULL, "Where a folder of HTML files is served",
     .check = site_check_url},
    {"site-root", OPTION_TEXT, "FOLDER", NULL,
     .help = "The folder in an archive that --base-url serves; . for all of it"},
    SOURCE_OPTION_SPECS,
    {0},
};

/* Among the files of a folder or an archive, one that kith cannot use is only noted. */
static void pass_over(struct reading *reading, const char *reason) {
    if (!reading->member) {
        reading_refuse(reading, "%s", reason);
        return;
    }
    reading_note(reading, "not read: %s", reason);
    if (!*reading->first_trouble.text)
        error_set(&reading->first_trouble, "%s: %s", reading->member, reason);
}

/* Its rows would be missing from the result, so it fails the reading once the other files are read.
 * MovieLens comes with some tables that only look like ratings. */
static void pass_over_ambiguous(struct reading *reading, const char *reason) {
    pass_over(reading, reason);
    if (!reading->member || *reading->ambiguity.text ||
        ascii_is_among(bytes_of(basename(reading->member)),
                       "users.dat links.csv genome-scores.csv"))
        return;
    error_set(&reading->ambiguity, "%s was not read: %s", reading->member, reason);
}

static struct bytes whole_lines(struct bytes text) {
    while (text.size && text.data[text.size - 1] != '\n' && text.data[text.size - 1] != '\r')
        text.size--;
    return text;
}

/* False if the sample leaves the format open, and more of it may come. */
static bool read_by_sample(struct reading *reading, struct stream *stream, struct bytes sample,
                           bool final) {
    enum json_layout json = json_file_detect(sample);
    if (json == JSON_UNDECIDED && !final) return false;
    if (json != JSON_ABSENT) {
        json_file_read(reading, stream, json);
        return true;
    }
    struct layout layout;
    struct error error;
    bool all = stream->ended && !reading->origin.failed && sample.size < SAMPLE_BYTES;
    enum layout_verdict verdict =
        detect_layout(reading, all ? sample : whole_lines(sample), &layout, &error);
    if (verdict == LAYOUT_FOUND)
        table_read(reading, stream, &layout);
    else if (verdict == LAYOUT_UNKNOWN && !final)
        return false;
    else if (!ascii_trim_start(sample).size && all)
        pass_over(reading, "it is empty");
    else if (memchr(sample.data, '\0', sample.size))
        pass_over(reading, "it is not text, or is UTF-16 and needs --encoding");
    else if (sample.size == SAMPLE_BYTES && !whole_lines(sample).size)
        pass_over(reading, "it is no JSON, and its first line is beyond the limit for a table");
    else if (verdict == LAYOUT_AMBIGUOUS)
        pass_over_ambiguous(reading, error.text);
    else
        pass_over(reading, error.text);
    return true;
}

static void read_text(struct reading *reading, struct stream *stream) {
    stream_decode(stream, options_text(reading->options, "encoding"));
    for (size_t wanted = 1;;) {
        stream_peek(stream, wanted);
        struct bytes sample = stream_peek_ready(stream, SAMPLE_BYTES);
        if (sample.size > SAMPLE_BYTES) sample.size = SAMPLE_BYTES;
        if (read_by_sample(reading, stream, sample, stream->ended || sample.size == SAMPLE_BYTES))
            return;
        wanted = sample.size + 1;
    }
}

static void read_stream(struct reading *reading, struct stream *stream, const char *name,
                        int depth);

/* The path of an archive's page within the site, or NULL. The first page settles `root`. */
static const char *place_page(struct reading *reading, const struct bundle *bundle, char **root) {
    const char *name = reading->member;
    if (!*root) {
        reading->member = NULL; /* what is said here is about the whole archive */
        if (!(*root = site_root_find(reading, bundle, name))) return NULL;
        if (**root) reading_note(reading, "the site is its folder %s", *root);
        reading->member = name;
    }
    name = site_root_strip(*root, name);
    if (!name) reading_skip(reading, "pages that are hidden or outside the site's folder");
    return name;
}

static void read_bundle(struct reading *reading, struct bundle *bundle, int depth) {
    const char *outer = reading->member;
    bool is_site = !outer && options_given(reading->options, "base-url");
    char *root = NULL;
    struct stream member;
    while (!reading->stopped && (reading->member = bundle_next(bundle, &member))) {
        const char *name = reading->member;
        if (ascii_is_among(bytes_of(name), "[content_types].xml mimetype")) {
            reading->member = outer;
            pass_over(reading, "it is a spreadsheet or a document; save it as CSV");
            break;
        }
        if (is_site && site_has_page_named(name)) name = place_page(reading, bundle, &root);
        if (name) read_stream(reading, &member, name, depth + 1);
        stream_close(&member);
    }
    free(root);
    reading->member = outer;
}

static void read_html(struct reading *reading, struct stream *stream, const char *name) {
    if (!options_given(reading->options, "base-url")) {
        pass_over(reading, NEEDS_BASE_URL);
        return;
    }
    site_read_page(reading, stream, name, ++reading->pages);
}

static void read_stream(struct reading *reading, struct stream *stream, const char *name,
                        int depth) {
    /* A site's other files are what its pages link to, not data to load. */
    bool in_site = reading->member && options_given(reading->options, "base-url");
    if (in_site && !site_has_page_named(name)) {
        reading_skip(reading, "files that are not HTML");
        return;
    }
    stream_decompress(stream);
    struct bundle *bundle = depth < ARCHIVE_DEPTH_MAX ? bundle_open(stream) : NULL;
    if (bundle) {
        read_bundle(reading, bundle, depth);
        bundle_close(bundle);
    } else if (warc_detect(stream_peek_line(stream, MAGIC_BYTES))) {
        warc_read(reading, stream);
    } else if (site_has_page_named(name) || html_is_likely(stream_peek_line(stream, MAGIC_BYTES))) {
        read_html(reading, stream, name);
    } else {
        read_text(reading, stream);
    }
}

static void read_file(struct reading *reading, const char *path, const char *name) {
    struct stream stream;
    stream_open_file(&stream, &reading->origin, path);
    if (!reading->origin.failed) read_stream(reading, &stream, name, 0);
    stream_close(&stream);
}

static void read_folder(struct reading *reading, const char *path) {
    struct folder folder;
    struct error error;
    if (!folder_list(path, &folder, &error)) reading_refuse(reading, "%s", error.text);
    reading->origin.total_bytes = folder.total_bytes;
    /* Without its URL, a site's scripts and samples would be tried as data. */
    VEC_EACH (file, &folder.paths)
        if (site_has_page_named(*file) && !options_given(reading->options, "base-url"))
            reading_refuse(reading, NEEDS_BASE_URL);
    for (size_t i = 0; i < folder.paths.count && !reading->stopped; i++) {
        const char *name = reading->member = folder.paths.items[i] + folder.prefix_bytes;
        read_file(reading, folder.paths.items[i], name);
        if (!reading->origin.failed) continue;
        if (!ascii_starts_with(bytes_of(reading->origin.error.text), name))
            error_prefix(&reading->origin.error, "%s", name);
        break;
    }
    reading->member = NULL;
    folder_free(&folder);
}

bool read_events(const char *path, const struct options *options, const struct event_sink *sink,
                 struct buffer *notes, struct error *error) {
    struct reading reading;
    reading_open(&reading, options, sink, notes);
    reading.path = path;
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        read_folder(&reading, path);
    else
        read_file(&reading, path, strcmp(path, "-") == 0 ? "" : basename(path));
    if (reading.pages)
        reading_note(&reading, "read as HTML under %s", options_text(options, "base-url"));
    return reading_close(&reading, error);
}

int64_t reader_default_time_ms(const char *path, const struct options *options, int64_t now_ms) {
    const char *given = options_text(options, "time");
    int64_t time_ms = now_ms;
    struct error error;
    if (given && time_parse(bytes_of(given), TIME_AUTO, &time_ms, &error) == TIME_READ)
        return time_ms;
    /* A file counts as a folder of one. A pipe has no files, and a wrong clock no say. */
    struct folder folder = {0};
    if (strcmp(path, "-") != 0 && folder_list(path, &folder, &error) && folder.paths.count &&
        folder.newest_ms <= clock_wall_ms() + TIME_AHEAD_MS_MAX)
        time_ms = folder.newest_ms;
    folder_free(&folder);
    return time_ms;
}
