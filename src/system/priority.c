#include "system/priority.h"

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHORTEST_SLICE_NS = 100000, NICER_BY = 10 };

/* glibc 2.36 has no wrapper. Linux takes the slice from 6.12 on, and 0 is the usual one. */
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
    schedule(SCHED_BATCH, NICER_BY, 0);
}
