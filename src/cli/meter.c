#include "cli/meter.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "system/clock.h"

static const double redraw_s = 0.25;

struct meter meter_start(void) {
    double now_s = clock_steady_s();
    return (struct meter){now_s, now_s, .on_terminal = isatty(STDERR_FILENO)};
}

void meter_show(struct meter *meter, uint64_t events, uint64_t done, uint64_t total) {
    double now_s = clock_steady_s(), elapsed_s = now_s - meter->started_s;
    if (!meter->on_terminal || now_s - meter->shown_s < redraw_s) return;
    meter->shown_s = now_s;
    meter->shown = true;
    fprintf(stderr, "\r%" PRIu64 " read, %.0f a second", events, (double)events / elapsed_s);
    if (done && done <= total) {
        double share = (double)done / (double)total;
        int left_s = (int)(elapsed_s / share - elapsed_s + 0.5);
        fprintf(stderr, ", %.0f%%, %d:%02d left", 100 * share, left_s / 60, left_s % 60);
    }
    fputs("\033[K", stderr);
}

void meter_clear(struct meter *meter) {
    if (meter->shown) fputs("\r\033[K", stderr);
    meter->shown = false;
}
