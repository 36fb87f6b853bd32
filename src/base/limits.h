/* The most that kith accepts. Input beyond a limit is rejected, with the limit in the reason. */
#pragma once

enum {
    RECORD_BYTES_MAX = 16 << 20, /* an event, a line, or a fetched page once decompressed */
    URL_BYTES_MAX = 8 << 10,
    PAGE_LINKS_MAX = 250000,
    DIRECTORY_DEPTH_MAX = 250,
    JSON_DEPTH_MAX = 64,
    ID_BYTES_MAX = 1 << 10,
    REQUEST_ITEMS_MAX = 10000,
    TIME_AHEAD_MS_MAX = 24 * 60 * 60 * 1000,
};
