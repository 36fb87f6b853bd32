#pragma once

#include "dataflow/operator.h"

/* The descriptor that ends each *_operator.c file, in the order of their names, then NULL. */
extern const struct operator_type *const all_operators[];
