#include "synthetic/stream.h"

const struct option_spec stream_options[] = {
    {"seed", OPTION_INT, "N", "1", .help = "Chooses the stream"},
    {0},
};
