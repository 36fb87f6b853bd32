#include "cli/evaluation/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void print_row(const Kith__Baseline *row) {
    const double figures[] = {row->rmse, row->mae, row->ndcg_at_10, row->recall_at_10,
                              row->coverage};
    printf("%-13s", row->name);
    for (size_t k = 0; k < sizeof figures / sizeof *figures; k++)
        isnan(figures[k]) ? printf("%11s", "-") : printf("%11.4f", figures[k]);
    putchar('\n');
}

void report_evaluation(const Kith__Evaluation *evaluation, const Kith__Baseline *model) {
    printf("%s: %" PRIu64 " ratings on %s, and lists for %" PRIu64 " users, by --model %s\n\n",
           evaluation->protocol, evaluation->ratings, evaluation->scale, evaluation->ranked_users,
           evaluation->model);
    printf("%-13s%11s%11s%11s%11s%11s\n", "", "RMSE", "MAE", "nDCG@10", "recall@10", "coverage");
    print_row(model);
    for (size_t k = 0; k < evaluation->n_baselines; k++) print_row(evaluation->baselines[k]);
}

void report_paper_evaluation(const Kith__PaperEvaluation *evaluation) {
    printf("leave one out: %" PRIu64 " ratings by %u of %u users, alpha %g, RMSE %.4f, MAE %.4f\n",
           evaluation->ratings, evaluation->tested_users, evaluation->users, evaluation->alpha,
           evaluation->rmse, evaluation->mae);
    if (!evaluation->n_points) return;
    Kith__PaperPoint *const *points = evaluation->points;
    printf("\n%6s%7s%8s   kappa at beta\n%21s", "n_min", "users", "rho(0)", "");
    for (size_t k = 1; k < evaluation->n_points && points[k]->beta > 0; k++)
        printf("%9g", points[k]->beta);
    for (size_t k = 0; k < evaluation->n_points; k++) {
        if (points[k]->beta == 0)
            printf("\n%6u%7u%8.4f", points[k]->n_min, points[k]->users, points[k]->rho);
        else
            printf("%8.2f%%", 100 * points[k]->kappa);
    }
    putchar('\n');
}
