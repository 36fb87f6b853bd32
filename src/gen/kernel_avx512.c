/* CMakeLists.txt gives this file its instruction set. */
#ifdef __x86_64__
#define KERNEL avx512_kernel
#define KERNEL_NAME "AVX-512"
#define LANES 16
#include "gen/kernel_body.h"
#endif
