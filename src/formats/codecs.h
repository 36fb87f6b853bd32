/* Decompression, as a layer on a stream. It gives out bytes as soon as it has them, checks the
 * format's checksums, and reads on through joined parts. libarchive's filters hold back output in
 * blocks, which would stall a pipe and lose the end of a file that was cut short. */
#pragma once

#include "formats/stream.h"

struct codec;

extern const struct codec gzip_codec, zlib_codec, deflate_codec, zstd_codec, brotli_codec;

/* The codec whose files begin like this, or NULL. It needs CODEC_MAGIC_BYTES, if there are any. */
const struct codec *codec_detect(struct bytes start);

enum { CODEC_MAGIC_BYTES = 10 };

void stream_push_codec(struct stream *stream, const struct codec *codec);
/* Undoes the compression, if any, that the stream begins with. */
void stream_decompress(struct stream *stream);
