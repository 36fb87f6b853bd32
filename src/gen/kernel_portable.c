#define KERNEL portable_kernel
#define KERNEL_NAME "portable"
#define LANES 4
#include "gen/kernel_body.h"
