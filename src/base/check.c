#include "base/check.h"

#include <stdio.h>
#include <stdlib.h>

void invariant_broken(const char *condition, const char *file, int line) {
    fprintf(stderr, "kith: internal error at %s:%d: %s does not hold\n", file, line, condition);
    abort();
}
