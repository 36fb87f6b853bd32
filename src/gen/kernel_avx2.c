/* CMakeLists.txt gives this file its instruction set. */
#ifdef __x86_64__
#define KERNEL avx2_kernel
#define KERNEL_NAME "AVX2"
#define LANES 8
#include "gen/kernel_body.h"
#endif
