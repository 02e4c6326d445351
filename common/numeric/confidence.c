#include "common/numeric/confidence.h"

#include <math.h>

enum { BISECTIONS = 50 };

static double log_factorial(uint64_t number) {
    int sign;
    return lgamma_r((double)number + 1, &sign);
}

/* The chance of at most `most` successes, where `share` is at least most / count. */
static double binomial_tail(uint64_t most, uint64_t count, double share) {
    double term = exp(log_factorial(count) - log_factorial(most) - log_factorial(count - most) +
                      (double)most * log(share) + (double)(count - most) * log1p(-share));
    double sum = term;
    for (uint64_t k = most; k > 0 && term > 1e-12 * sum; k--) {
        term *= (double)k / (double)(count - k + 1) * (1 - share) / share;
        sum += term;
    }
    return sum;
}

static double highest_share(uint64_t right, uint64_t count) {
    double low = (double)right / (double)count, high = 1;
    for (size_t i = 0; right < count && i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(binomial_tail(right, count, middle) > 0.025 ? &low : &high) = middle;
    }
    return high;
}

mv_range mv_share_interval(uint64_t right, uint64_t count) {
    return (mv_range){1 - highest_share(count - right, count), highest_share(right, count)};
}

double mv_sure_errors(double freedom, double count, double risk) {
    const double spread = 1 + 8 * count; /* the mixture's, tuned to effects of a few deviations */
    const double factor = pow(sqrt(spread) / (2 * risk), 2 / (freedom + 1));
    return freedom > 0 && factor < spread ? sqrt(freedom * (factor - 1) / (1 - factor / spread))
                                          : INFINITY;
}

bool mv_share_exceeds(double right, double count, double goal, double risk) {
    static const double stakes[] = {0.03, 0.1, 0.25, 0.5, 0.75, 0.97};
    const size_t bets = sizeof stakes / sizeof *stakes;
    double wealth = 0;
    for (size_t i = 0; i < bets; i++) {
        wealth +=
            exp(right * log1p(stakes[i] * (1 - goal) / goal) + (count - right) * log1p(-stakes[i]));
    }
    return wealth * risk >= (double)bets;
}
