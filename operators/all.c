#include "operators/all.h"

#define ENTRY(name) extern const struct operator_type name;
#include "operators.inc"
#undef ENTRY

#define ENTRY(name) &(name),
const struct operator_type *const all_operators[] = {
#include "operators.inc"
    NULL,
};
