#include "system/priority.h"

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SHORTEST_SLICE_NS = 100000, BATCH_SLICE_NS = 200000, NICER_BY = 10 };

static atomic_bool has_priorities;

/* glibc 2.36 has no wrapper. Linux takes the slice from 6.12 on. */
static void schedule(unsigned policy, int nicer_by, unsigned slice_ns) {
    struct sched_attr attributes = {.size = sizeof attributes,
                                    .sched_policy = policy,
                                    .sched_nice = getpriority(PRIO_PROCESS, 0) + nicer_by,
                                    .sched_runtime = slice_ns};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void priority_favour_latency(void) {
    schedule(SCHED_NORMAL, 0, SHORTEST_SLICE_NS);
}

void priority_give_way(void) {
    has_priorities = true;
    schedule(SCHED_BATCH, NICER_BY, BATCH_SLICE_NS);
}

/* Reading this clock has Linux check the slice, and unlike sched_yield() forfeits none of it. */
void priority_offer_core(void) {
    if (has_priorities) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &(struct timespec){0});
}
