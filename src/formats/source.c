#include "formats/source.h"

#include <inttypes.h>

#include "formats/bundle.h"
#include "formats/codecs.h"
#include "formats/encoding.h"
#include "formats/source_options.h"

const struct option_spec source_options[] = {SOURCE_OPTION_SPECS, {0}};

struct source {
    struct origin origin;
    struct stream file, member, *text;
    struct bundle *bundle;
    const char *encoding;
};

struct source *source_open(const char *path, const struct options *options) {
    struct source *source = NEW(struct source);
    source->origin.expansion_max = (uint64_t)options_int(options, "max-expansion");
    source->encoding = options_text(options, "encoding");
    stream_open_file(&source->file, &source->origin, path);
    return source;
}

void source_on_waiting(struct source *source, void (*waiting)(void *argument), void *argument) {
    source->origin.waiting = waiting;
    source->origin.argument = argument;
}

/* This reads, and so may block: it is left until the first line is wanted. */
static void find_text(struct source *source) {
    source->text = &source->file;
    stream_decompress(&source->file);
    if ((source->bundle = bundle_open(&source->file))) {
        source->text = &source->member;
        if (!bundle_next(source->bundle, &source->member))
            stream_open_memory(&source->member, &source->origin, bytes_of(""));
    }
    stream_decode(source->text, source->encoding);
}

bool source_line(struct source *source, struct bytes *line) {
    if (!source->text) find_text(source);
    if (stream_line(source->text, line)) {
        if (line->size <= RECORD_BYTES_MAX) return true;
        origin_fail(&source->origin, "line %" PRIu64 " is longer than the limit of %d bytes",
                    source_line_number(source), RECORD_BYTES_MAX);
    }
    struct stream second;
    if (source->bundle && bundle_next(source->bundle, &second))
        origin_fail(&source->origin, "the archive holds more than one file; unpack it first");
    return false;
}

uint64_t source_line_number(const struct source *source) {
    return source->text ? source->text->line.number : 0;
}

bool source_close(struct source *source, struct error *error) {
    bool whole = !source->origin.failed || FAIL(error, "%s", source->origin.error.text);
    stream_close(&source->member);
    if (source->bundle) bundle_close(source->bundle);
    stream_close(&source->file);
    free(source);
    return whole;
}
