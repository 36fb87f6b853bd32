#pragma once

#include <stdint.h>

/* A number that nobody can foresee. */
uint64_t entropy_draw(void);
