#include "gen/kernel.h"

extern const struct kernel avx512_kernel, avx2_kernel, portable_kernel;

const struct kernel *kernel_available(size_t rank) {
    const struct kernel *usable[3];
    size_t count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        usable[count++] = &avx512_kernel;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        usable[count++] = &avx2_kernel;
#endif
    usable[count++] = &portable_kernel;
    return rank < count ? usable[rank] : NULL;
}
