#include "formats/codecs.h"

#include <brotli/decode.h>
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

enum { XZ_MEMORY_BYTES_MAX = 256 << 20, INPUT_BYTES_MAX = 1 << 30 };

enum step { STEP_GOES_ON, STEP_ENDED, STEP_DAMAGED };

/* A step leaves in the two sizes what it has not used. */
struct flow {
    const char *in;
    size_t in_size;
    char *out;
    size_t out_size;
};

union engine {
    struct {
        struct inflate_state inflate;
        struct isal_gzip_header gzip_header;
    };
    ZSTD_DStream *zstd;
    lzma_stream xz;
    bz_stream bzip2;
    BrotliDecoderState *brotli;
};

struct codec {
    const char *name;
    void (*begin)(union engine *engine, uint32_t variant);
    enum step (*step)(union engine *engine, struct flow *flow);
    void (*end)(union engine *engine);
    uint32_t variant;
};

static void inflate_begin(union engine *engine, uint32_t wrapping) {
    isal_inflate_init(&engine->inflate);
    engine->inflate.crc_flag = wrapping;
    engine->gzip_header = (struct isal_gzip_header){0};
}

static enum step inflate_step(union engine *engine, struct flow *flow) {
    struct inflate_state *state = &engine->inflate;
    state->next_in = (uint8_t *)flow->in;
    state->avail_in = (uint32_t)flow->in_size;
    state->next_out = (uint8_t *)flow->out;
    state->avail_out = (uint32_t)flow->out_size;
    /* Left to itself, isal_inflate() loses its place in a header that comes in pieces. */
    bool in_header = state->crc_flag == ISAL_GZIP && !state->wrapper_flag;
    int result = in_header ? isal_read_gzip_header(state, &engine->gzip_header) : ISAL_DECOMP_OK;
    if (result == ISAL_DECOMP_OK) result = isal_inflate(state);
    flow->in_size = state->avail_in;
    flow->out_size = state->avail_out;
    if (result != ISAL_DECOMP_OK && result != ISAL_END_INPUT) return STEP_DAMAGED;
    return state->block_state == ISAL_BLOCK_FINISH ? STEP_ENDED : STEP_GOES_ON;
}

static void zstd_begin(union engine *engine, uint32_t unused) {
    (void)unused;
    INVARIANT((engine->zstd = ZSTD_createDStream()));
}

static enum step zstd_step(union engine *engine, struct flow *flow) {
    ZSTD_inBuffer in = {flow->in, flow->in_size, 0};
    ZSTD_outBuffer out = {flow->out, flow->out_size, 0};
    size_t result = ZSTD_decompressStream(engine->zstd, &out, &in);
    flow->in_size -= in.pos;
    flow->out_size -= out.pos;
    return ZSTD_isError(result) ? STEP_DAMAGED : result ? STEP_GOES_ON : STEP_ENDED;
}

static void zstd_end(union engine *engine) {
    ZSTD_freeDStream(engine->zstd);
}

static void xz_begin(union engine *engine, uint32_t flags) {
    engine->xz = (lzma_stream)LZMA_STREAM_INIT;
    INVARIANT(lzma_stream_decoder(&engine->xz, XZ_MEMORY_BYTES_MAX, flags) == LZMA_OK);
}

static enum step xz_step(union engine *engine, struct flow *flow) {
    lzma_stream *state = &engine->xz;
    state->next_in = (const uint8_t *)flow->in;
    state->avail_in = flow->in_size;
    state->next_out = (uint8_t *)flow->out;
    state->avail_out = flow->out_size;
    lzma_ret result = lzma_code(state, LZMA_RUN);
    flow->in_size = state->avail_in;
    flow->out_size = state->avail_out;
    if (result == LZMA_STREAM_END) return STEP_ENDED;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? STEP_GOES_ON : STEP_DAMAGED;
}

static void xz_end(union engine *engine) {
    lzma_end(&engine->xz);
}

static void bzip2_begin(union engine *engine, uint32_t unused) {
    (void)unused;
    engine->bzip2 = (bz_stream){0};
    INVARIANT(BZ2_bzDecompressInit(&engine->bzip2, 0, 0) == BZ_OK);
}

static enum step bzip2_step(union engine *engine, struct flow *flow) {
    bz_stream *state = &engine->bzip2;
    state->next_in = (char *)flow->in;
    state->avail_in = (unsigned)flow->in_size;
    state->next_out = flow->out;
    state->avail_out = (unsigned)flow->out_size;
    int result = BZ2_bzDecompress(state);
    flow->in_size = state->avail_in;
    flow->out_size = state->avail_out;
    return result == BZ_STREAM_END ? STEP_ENDED : result == BZ_OK ? STEP_GOES_ON : STEP_DAMAGED;
}

static void bzip2_end(union engine *engine) {
    BZ2_bzDecompressEnd(&engine->bzip2);
}

static void brotli_begin(union engine *engine, uint32_t unused) {
    (void)unused;
    INVARIANT((engine->brotli = BrotliDecoderCreateInstance(NULL, NULL, NULL)));
}

static enum step brotli_step(union engine *engine, struct flow *flow) {
    const uint8_t *in = (const uint8_t *)flow->in;
    uint8_t *out = (uint8_t *)flow->out;
    BrotliDecoderResult result = BrotliDecoderDecompressStream(engine->brotli, &flow->in_size, &in,
                                                               &flow->out_size, &out, NULL);
    if (result == BROTLI_DECODER_RESULT_SUCCESS) return STEP_ENDED;
    return result == BROTLI_DECODER_RESULT_ERROR ? STEP_DAMAGED : STEP_GOES_ON;
}

static void brotli_end(union engine *engine) {
    BrotliDecoderDestroyInstance(engine->brotli);
}

const struct codec gzip_codec = {"gzip", inflate_begin, inflate_step, NULL, ISAL_GZIP};
const struct codec zlib_codec = {"zlib", inflate_begin, inflate_step, NULL, ISAL_ZLIB};
const struct codec deflate_codec = {"deflate", inflate_begin, inflate_step, NULL, ISAL_DEFLATE};
const struct codec zstd_codec = {"zstd", zstd_begin, zstd_step, zstd_end, 0};
const struct codec brotli_codec = {"brotli", brotli_begin, brotli_step, brotli_end, 0};
static const struct codec xz_codec = {"xz", xz_begin, xz_step, xz_end, 0};
static const struct codec bzip2_codec = {"bzip2", bzip2_begin, bzip2_step, bzip2_end, 0};

const struct codec *codec_detect(struct bytes start) {
    if (bytes_start_with(start, bytes_of("\x1f\x8b"))) return &gzip_codec;
    if (bytes_start_with(start, bytes_of("\x28\xb5\x2f\xfd"))) return &zstd_codec;
    if (bytes_start_with(start, bytes_of("\x50\x2a\x4d\x18"))) return &zstd_codec; /* pzstd */
    if (bytes_start_with(start, bytes_of("\3757zXZ"))) return &xz_codec;
    bool bzip2 = start.size >= CODEC_MAGIC_BYTES && bytes_start_with(start, bytes_of("BZh")) &&
                 bytes_start_with(bytes_after(start, 4), bytes_of("1AY&SY"));
    return bzip2 ? &bzip2_codec : NULL;
}

struct inflation {
    const struct codec *codec;
    enum { BETWEEN_PARTS, IN_PART, STOPPED } phase;
    bool may_have_more; /* output that needs no further input */
    union engine engine;
};

static void end_part(struct inflation *self) {
    if (self->phase == IN_PART && self->codec->end) self->codec->end(&self->engine);
    self->phase = BETWEEN_PARTS;
    self->may_have_more = false;
}

/* Tapes and some writers pad the parts with zeros. */
static bool begin_part(struct stream *stream, struct inflation *self) {
    struct bytes in;
    while ((in = stream_peek(stream->inner, 1)).size && !in.data[0] && stream->pulled_bytes)
        stream_skip(stream->inner, 1);
    if (!in.size) return false;
    self->codec->begin(&self->engine, self->codec->variant);
    self->phase = IN_PART;
    return true;
}

static size_t pull_inflated(struct stream *stream, char *out, size_t room) {
    struct inflation *self = stream->state;
    size_t made = 0;
    while (!made && self->phase != STOPPED) {
        if (self->phase == BETWEEN_PARTS && !begin_part(stream, self)) break;
        struct bytes in = stream_peek(stream->inner, !self->may_have_more);
        if (in.size > INPUT_BYTES_MAX) in.size = INPUT_BYTES_MAX;
        struct flow flow = {.in = in.data, .in_size = in.size, .out_size = room};
        flow.out = out;
        enum step step = self->codec->step(&self->engine, &flow);
        stream_skip(stream->inner, in.size - flow.in_size);
        made = room - flow.out_size;
        bool stuck = step == STEP_GOES_ON && !made && flow.in_size == in.size;
        bool broken = step == STEP_DAMAGED || (stuck && !self->may_have_more);
        self->may_have_more = !flow.out_size;
        if (step == STEP_ENDED || broken) end_part(self);
        if (!broken) continue;
        origin_fail(stream->origin, "the %s data is %s", self->codec->name,
                    in.size ? "damaged, or needs more memory than the limit" : "cut short");
        self->phase = STOPPED;
    }
    return made;
}

static void close_inflation(void *self) {
    end_part(self);
    free(self);
}

void stream_push_codec(struct stream *stream, const struct codec *codec) {
    static const struct layer layer = {pull_inflated, close_inflation};
    struct inflation *self = memory_resize(NULL, 1, sizeof *self);
    self->codec = codec;
    self->phase = BETWEEN_PARTS;
    self->may_have_more = false;
    stream_push(stream, &layer, self);
}

void stream_decompress(struct stream *stream) {
    /* Twice, as a download may have been compressed again on its way. */
    for (int layers = 0; layers < 2; layers++) {
        const struct codec *codec = codec_detect(stream_peek_line(stream, CODEC_MAGIC_BYTES));
        if (codec) stream_push_codec(stream, codec);
    }
}
