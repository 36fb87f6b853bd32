#include "cli/stop.h"

#include <signal.h>
#include <stdbool.h>

static atomic_bool asked_to_stop;

static void on_signal(int number) {
    (void)number;
    asked_to_stop = true;
}

const atomic_bool *stop_on_signal(void) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, 0);
    sigaction(SIGTERM, &action, 0);
    return &asked_to_stop;
}
