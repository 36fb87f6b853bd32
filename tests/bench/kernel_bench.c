/* The GEN sweep in arcs a second, for each kernel beside the scalar reference, and its share of
 * what the processor can do. Every arc of every root needs one division, and 4 or 8 bytes of the
 * graph, which the roots in a block share. */
#include <stdio.h>

#include "gen/sweeps.h"
#include "reference/gens.h"
#include "support/graphs.h"
#include "system/clock.h"

#define SECONDS_EACH 0.2

/* Keeps the compiler from dropping work whose result is not used. */
static volatile double sink;

/* Calls the step again and again, and returns the calls a second. */
static double rate_of(void (*step)(void *argument), void *argument) {
    step(argument);
    double start = clock_cpu_s(), calls = 0, seconds;
    do {
        step(argument);
        calls++;
    } while ((seconds = clock_cpu_s() - start) < SECONDS_EACH);
    return calls / seconds;
}

enum { DIVISIONS = 1 << 24 };

static void divide(void *kernel) {
    sink = ((const struct kernel *)kernel)->divide(DIVISIONS);
}

/* The C library's search reads memory as fast as the processor can. */
static void read_bytes(void *argument) {
    const struct bytes *block = argument;
    sink = memchr(block->data, 2, block->size) != NULL;
}

static double bytes_per_second(size_t size) {
    char *data = memset(memory_aligned(size, 1), 1, size);
    double rate = rate_of(read_bytes, &(struct bytes){data, size}) * (double)size;
    free(data);
    return rate;
}

static void sweep_scalar(void *jacobi) {
    jacobi_sweep(jacobi, 0);
}

static void sweep_block(void *argument) {
    struct sweeps *sweeps = argument;
    sweeps->kernel->sweep(&sweeps->block, &(struct sweep_sums){0});
}

static void report_kernel(const struct kernel *kernel, const struct rows *rows, size_t lanes,
                          double scalar_rate, double bandwidth) {
    struct sweeps *sweeps = sweeps_open(kernel, rows, lanes);
    for (size_t lane = 0; lane < lanes; lane++)
        sweeps_aim(sweeps, lane, (uint32_t)(rows->count / LANES_MAX * lane), NULL, 1e-4);
    double arcs = rate_of(sweep_block, sweeps) * (double)rows->arcs, rate = arcs * (double)lanes;
    double of_divider = rate / (rate_of(divide, (void *)kernel) * DIVISIONS);
    double of_memory = arcs * (sizeof(float) + sizeof(uint32_t)) / bandwidth;
    printf("  %-9s %2zu %-5s %7.2f G arcs/s %6.1f times  %3.0f%% of %s\n", kernel->name, lanes,
           lanes == 1 ? "root" : "roots", rate / 1e9, rate / scalar_rate,
           100 * fmax(of_divider, of_memory),
           of_divider > of_memory ? "peak division rate" : "read bandwidth");
    sweeps_close(sweeps);
}

static void report(uint32_t nodes, uint32_t links) {
    struct random random = {1};
    struct graph graph = make_preferential(&random, nodes, links, (struct weight_range){1, 4});
    uint32_t *row_of = rows_new_index(&graph);
    struct rows *rows = rows_open(&graph, 0, row_of);
    struct jacobi jacobi = jacobi_open(&graph);
    jacobi_start(&jacobi, 0);
    double scalar_rate = rate_of(sweep_scalar, &jacobi) * (double)graph.arcs;
    double bandwidth = bytes_per_second(graph.arcs * (sizeof(float) + sizeof(uint32_t)));
    printf("%u nodes, %zu arcs; as many bytes are read at %.0f GB/s\n", nodes, graph.arcs,
           bandwidth / 1e9);
    printf("  %-18s %7.2f G arcs/s\n", "scalar reference", scalar_rate / 1e9);
    for (size_t rank = 0; kernel_available(rank); rank++) {
        const struct kernel *kernel = kernel_available(rank);
        report_kernel(kernel, rows, kernel->lanes, scalar_rate, bandwidth);
        report_kernel(kernel, rows, 1, scalar_rate, bandwidth);
    }
    jacobi_close(&jacobi);
    rows_close(rows);
    free(row_of);
    graph_free(&graph);
}

int main(void) {
    report(6000, 40);
    report(500000, 5);
    return 0;
}
