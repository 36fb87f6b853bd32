/* A job for testing the runtime. Unlike kith's own, it counts a repeated input twice, so that any
 * slip shows. Each of its records is a Gauge: a name and a number.
 *
 *     words ── route ── count ─┬─▶ echoes   each input, once
 *                              ├─▶ totals   the sum over all partitions, as each of them sees it
 *                              ├── counts   a table: how often each word came, dropped at 3
 *                              └══ sums     a shared table: the words of each partition
 */
#pragma once

#include "dataflow/operator.h"

enum { COUNT_WRAPS_AT = 3 };

extern const struct topic words_topic, echoes_topic, totals_topic, counts_table, sums_table;
extern const struct operator_type *const counting_job[];
