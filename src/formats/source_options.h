/* The rows that source_options and reader_options share. */
#pragma once

#include "base/options.h"
#include "formats/encoding.h"

#define SOURCE_OPTION_SPECS                                                                        \
    {"encoding",                                                                                   \
     OPTION_TEXT,                                                                                  \
     "NAME",                                                                                       \
     NULL,                                                                                         \
     "The encoding of text that is not UTF-8, such as windows-1252",                               \
     .check = encoding_check},                                                                     \
    {                                                                                              \
        "max-expansion", OPTION_INT, "TIMES", "200",                                               \
            "Refuse compressed input that grows more than this; 0 for no limit", .high = 1e9       \
    }
