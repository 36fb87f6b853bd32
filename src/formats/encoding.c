#include "formats/encoding.h"

#include <errno.h>
#include <iconv.h>

bool encoding_check(const char *name, struct error *error) {
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return FAIL(error, "'%s' is not an encoding that `iconv -l` lists", name);
    iconv_close(converter);
    return true;
}

struct decoding {
    iconv_t converter;
    size_t unit_bytes;
};

static size_t pull_decoded(struct stream *stream, char *out, size_t room) {
    struct decoding *self = stream->state;
    size_t out_left = room;
    for (size_t wanted = 1; out_left == room;) {
        struct bytes in = stream_peek(stream->inner, wanted);
        if (!in.size) break;
        char *next = (char *)in.data;
        size_t in_left = in.size;
        bool stopped = iconv(self->converter, &next, &in_left, &out, &out_left) == (size_t)-1;
        bool broken = stopped && (errno == EILSEQ || (errno == EINVAL && in.size < wanted));
        stream_skip(stream->inner, in.size - in_left);
        wanted = in_left + 1;
        if (!broken || !out_left) continue;
        *out = '\xff';
        out_left--;
        stream_skip(stream->inner, self->unit_bytes);
    }
    return room - out_left;
}

static void close_decoding(void *self) {
    iconv_close(((struct decoding *)self)->converter);
    free(self);
}

void stream_decode(struct stream *stream, const char *encoding) {
    static const struct layer layer = {pull_decoded, close_decoding};
    static const char *const marks[][2] = {
        {"\xef\xbb\xbf", NULL}, {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}};
    struct bytes start = stream_peek_line(stream, 3);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (!bytes_start_with(start, bytes_of(marks[i][0]))) continue;
        stream_skip(stream, strlen(marks[i][0]));
        encoding = marks[i][1];
    }
    if (!encoding) return;
    struct decoding *self = NEW(struct decoding);
    *self =
        (struct decoding){iconv_open("UTF-8", encoding), strcasestr(encoding, "utf-16") ? 2 : 1};
    INVARIANT((intptr_t)self->converter != -1);
    stream_push(stream, &layer, self);
}
