#include "formats/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "base/ascii.h"

enum { TAR_MAGIC_AT = 257, TAR_MAGIC_BYTES = 5 };

struct bundle {
    struct archive *archive;
    struct stream *stream;
    size_t lent_bytes;
    uint64_t unpacked_bytes;
    bool begun, in_member;
    char *first_folder;
    struct bytes block; /* unpacked, and not yet pulled */
    locale_t utf8;      /* libarchive gives names in the locale's encoding, or not at all */
};

static la_ssize_t lend_bytes(struct archive *archive, void *argument, const void **data) {
    (void)archive;
    struct bundle *bundle = argument;
    stream_skip(bundle->stream, bundle->lent_bytes);
    struct bytes next = stream_peek(bundle->stream, 1);
    *data = next.data;
    return (la_ssize_t)(bundle->lent_bytes = next.size);
}

static void report_damage(struct bundle *bundle) {
    const char *cause = archive_error_string(bundle->archive);
    origin_fail(bundle->stream->origin, "the archive is cut short or cannot be read (%s)",
                cause ? cause : "it ends early");
}

struct bundle *bundle_open(struct stream *stream) {
    struct bytes start = stream_peek_line(stream, TAR_MAGIC_AT + TAR_MAGIC_BYTES);
    bool zip = bytes_start_with(start, bytes_of("PK\3\4"));
    bool tar = start.size > TAR_MAGIC_AT && memchr(start.data, '\0', TAR_MAGIC_AT) &&
               bytes_start_with(bytes_after(start, TAR_MAGIC_AT), bytes_of("ustar"));
    if (!zip && !tar) return NULL;
    struct bundle *bundle = NEW(struct bundle);
    bundle->stream = stream;
    bundle->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    INVARIANT((bundle->archive = archive_read_new()));
    if (zip) archive_read_support_format_zip_streamable(bundle->archive);
    if (tar) archive_read_support_format_tar(bundle->archive);
    if (archive_read_open(bundle->archive, bundle, NULL, lend_bytes, NULL) != ARCHIVE_OK)
        report_damage(bundle);
    return bundle;
}

/* Block by block: archive_read_data() would drop what it had copied on meeting an error. */
static bool unpack_block(struct bundle *bundle) {
    const void *data = NULL;
    size_t size = 0;
    la_int64_t offset;
    int result = archive_read_data_block(bundle->archive, &data, &size, &offset);
    if (result < ARCHIVE_OK) report_damage(bundle);
    bundle->block = bytes_at(data, result == ARCHIVE_OK ? size : 0);
    bundle->unpacked_bytes += bundle->block.size;
    bundle->in_member =
        result == ARCHIVE_OK &&
        origin_allows(bundle->stream->origin, bundle->unpacked_bytes, FREE_EXPANSION_BYTES);
    return bundle->in_member;
}

static size_t pull_member(struct stream *member, char *out, size_t room) {
    struct bundle *bundle = member->state;
    while (!bundle->block.size)
        if (!bundle->in_member || !unpack_block(bundle)) return 0;
    size_t size = bundle->block.size < room ? bundle->block.size : room;
    memcpy(out, bundle->block.data, size);
    bundle->block = bytes_after(bundle->block, size);
    return size;
}

static bool is_hidden(const char *name) {
    return *basename(name) == '.' || ascii_starts_with(bytes_of(name), "__MACOSX/");
}

const char *bundle_next(struct bundle *bundle, struct stream *member) {
    static const struct layer layer = {.pull = pull_member};
    struct origin *origin = bundle->stream->origin;
    while (!origin->failed) {
        /* What is left of the last member is read here, where the limit on expansion holds. */
        while (bundle->in_member) unpack_block(bundle);
        if (origin->failed) break;
        struct archive_entry *entry;
        locale_t usual = uselocale(bundle->utf8);
        int result = archive_read_next_header(bundle->archive, &entry);
        const char *name =
            result < ARCHIVE_WARN || result == ARCHIVE_EOF ? NULL : archive_entry_pathname(entry);
        uselocale(usual);
        if (result < ARCHIVE_WARN) report_damage(bundle);
        if (result < ARCHIVE_WARN || result == ARCHIVE_EOF) break;
        if (!name) name = "(unnamed)";
        if (!bundle->begun && archive_entry_filetype(entry) == AE_IFDIR)
            bundle->first_folder = memory_text(bytes_of(name));
        bundle->begun = bundle->in_member = true;
        bundle->block.size = 0;
        if (archive_entry_filetype(entry) != AE_IFREG || is_hidden(name)) continue;
        *member = (struct stream){.origin = origin, .layer = &layer, .state = bundle};
        return name;
    }
    return NULL;
}

const char *bundle_first_folder(const struct bundle *bundle) {
    return bundle->first_folder;
}

void bundle_close(struct bundle *bundle) {
    free(bundle->first_folder);
    archive_read_free(bundle->archive);
    if (bundle->utf8) freelocale(bundle->utf8);
    free(bundle);
}
