/* Evaluations as tables on standard output. */
#pragma once

#include "proto/evaluation.pb-c.h"

/* `model` repeats the evaluation's own figures. */
void report_evaluation(const Kith__Evaluation *evaluation, const Kith__Baseline *model);
void report_paper_evaluation(const Kith__PaperEvaluation *evaluation);
