#include "system/entropy.h"

#include <sys/random.h>

#include "base/check.h"

uint64_t entropy_draw(void) {
    uint64_t number;
    int failure = getentropy(&number, sizeof number);
    INVARIANT(!failure);
    return number;
}
