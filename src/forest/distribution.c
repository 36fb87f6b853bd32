/* Histograms, and the laws fitted to them. A whole number x stands for the stretch from x - 1/2 to
 * x + 1/2 of a continuous law. */
#include <math.h>

#include "forest/report.h"

enum { FIT_VALUES_MIN = 50, FIT_BINS_MIN = 3, NEWTON_STEPS_MAX = 20 };

/* The bins from 1 to `end` - 1, with the logarithm of each one's lower edge. */
struct sample {
    double counts[BINS], from[BINS + 1], edges[BINS + 1]; /* from[b] sums the counts from b on */
    size_t end;
};

/* Maximum likelihood for the bins from `first` on. In logarithms a power law is exponential, with
 * a rate that is its exponent less one. Newton's method starts from the estimate for midpoints. */
static double fit_rate(const struct sample *sample, size_t first) {
    double passed = 0, widths = 0;
    for (size_t bin = first; bin < sample->end; bin++) {
        passed += sample->counts[bin] * (sample->edges[bin] - sample->edges[first]);
        widths += sample->counts[bin] * (sample->edges[bin + 1] - sample->edges[bin]);
    }
    double rate = sample->from[first] / (passed + widths / 2), step = rate;
    for (int steps = 0; steps < NEWTON_STEPS_MAX && step > 1e-3 * rate; steps++) {
        double slope = -passed, curvature = 0;
        for (size_t bin = first; bin < sample->end; bin++) {
            double width = sample->edges[bin + 1] - sample->edges[bin];
            double term = width / (exp(rate * width) - 1);
            slope += sample->counts[bin] * term;
            curvature += sample->counts[bin] * term * (term + width);
        }
        rate += step = slope / curvature;
    }
    return rate;
}

/* Tries each bin as the start of the tail, and keeps the closest fit (Clauset, Shalizi and Newman).
 */
static Kith__PowerLaw *fit_power_law(struct arena *arena, const struct sample *sample) {
    Kith__PowerLaw *best = REPORT_NEW(arena, Kith__PowerLaw, power_law);
    best->distance = INFINITY;
    for (size_t first = 1;
         first + FIT_BINS_MIN <= sample->end && sample->from[first] >= FIT_VALUES_MIN; first++) {
        if (sample->counts[first] == 0) continue;
        double rate = fit_rate(sample, first), distance = 0;
        for (size_t bin = first + 1; bin <= sample->end && distance < best->distance; bin++) {
            double law = exp(-rate * (sample->edges[bin] - sample->edges[first]));
            distance = fmax(distance, fabs(sample->from[bin] / sample->from[first] - law));
        }
        if (distance >= best->distance) continue;
        best->exponent = rate + 1;
        best->minimum = bin_low(first);
        best->distance = distance;
    }
    return best;
}

static Kith__Lognormal *fit_lognormal(struct arena *arena, const struct sample *sample) {
    double sum = 0, squares = 0, count = sample->from[1];
    for (size_t bin = 1; bin < sample->end; bin++) {
        double middle = log((double)bin_low(bin) * (double)(bin_low(bin + 1) - 1)) / 2;
        sum += sample->counts[bin] * middle;
        squares += sample->counts[bin] * middle * middle;
    }
    Kith__Lognormal *law = REPORT_NEW(arena, Kith__Lognormal, lognormal);
    law->mu = sum / count;
    law->sigma = sqrt(squares / count - law->mu * law->mu);
    for (size_t bin = 2; bin <= sample->end; bin++) {
        double above = erfc((sample->edges[bin] - law->mu) / (law->sigma * M_SQRT2)) / 2;
        law->distance = fmax(law->distance, fabs(sample->from[bin] / count - above));
    }
    return law;
}

static void add_fits(struct arena *arena, Kith__Distribution *distribution, const int64_t *bins,
                     size_t end) {
    struct sample sample = {.end = end};
    for (size_t bin = end; bin > 0; bin--) {
        sample.edges[bin] = log((double)bin_low(bin) - 0.5);
        if (bin == end) continue;
        sample.counts[bin] = bins[bin] > 0 ? (double)bins[bin] : 0;
        sample.from[bin] = sample.from[bin + 1] + sample.counts[bin];
    }
    distribution->power_law = fit_power_law(arena, &sample);
    distribution->lognormal = fit_lognormal(arena, &sample);
}

Kith__Distribution *report_distribution(struct arena *arena, const int64_t *bins) {
    size_t used = 0, end = 0;
    for (size_t bin = 0; bin < BINS; bin++) used += bins[bin] > 0;
    Kith__Distribution *distribution = REPORT_NEW(arena, Kith__Distribution, distribution);
    distribution->n_low = distribution->n_high = distribution->n_count = used;
    distribution->low = ARENA_ARRAY(arena, uint64_t, 3 * used);
    distribution->high = distribution->low + used;
    distribution->count = distribution->high + used;
    int64_t positive = 0;
    for (size_t filled = 0; filled < used; end++) {
        if (bins[end] <= 0) continue;
        distribution->low[filled] = bin_low(end);
        distribution->high[filled] = bin_low(end + 1) - 1;
        distribution->count[filled++] = (uint64_t)bins[end];
        if (end) positive += bins[end];
    }
    if (positive >= FIT_VALUES_MIN && used - (bins[0] > 0) >= FIT_BINS_MIN)
        add_fits(arena, distribution, bins, end);
    return distribution;
}
