/* A line on the terminal that shows how a long run is going. Elsewhere it shows nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct meter {
    double started_s, shown_s;
    bool on_terminal, shown;
};

struct meter meter_start(void);
/* `done` of `total` bytes; `total` is 0 if unknown. */
void meter_show(struct meter *meter, uint64_t events, uint64_t done, uint64_t total);
/* Call before printing anything else. */
void meter_clear(struct meter *meter);
