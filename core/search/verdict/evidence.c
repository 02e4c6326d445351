#include "core/search/verdict/evidence.h"

#include "common/numeric/confidence.h"
#include "common/numeric/sort.h"

enum { BORROWED_READINGS = 4, PERTURBATIONS = 32 };

/* The share of each bet that is spread evenly, so that one wrong guess does not lose all. */
static const double HEDGE = 0.1;

void mv_evidence_init(mv_evidence *evidence, const mv_points *points, size_t width) {
    const size_t count = points->count;
    *evidence = (mv_evidence){.points = points,
                              .width = width,
                              .unseen = count,
                              .outputs = g_new0(mv_moments, count * width),
                              .times = g_new0(mv_moments, count),
                              .groups = MIN(count, MV_MOST_GROUPS),
                              .group_of = g_new(uint8_t, count),
                              .means = g_new(double, count *width),
                              .variances = g_new(double, count *width)};
    g_autofree mv_keyed *sorted = g_new(mv_keyed, count);
    mv_sort_values(points->targets, count, sorted);
    for (size_t rank = 0; rank < count; rank++) {
        const size_t group = rank * evidence->groups / count;
        evidence->group_of[sorted[rank].index] = (uint8_t)group;
        evidence->priors[group] += 1 / (double)count;
    }
}

void mv_evidence_clear(mv_evidence *evidence) {
    g_free(evidence->outputs);
    g_free(evidence->times);
    g_free(evidence->group_of);
    g_free(evidence->means);
    g_free(evidence->variances);
}

/* The stakes follow the chance of each group, given the reading and those before it. */
static double bet(const mv_evidence *evidence, size_t drawn, double output) {
    const mv_moments *groups = evidence->group_outputs;
    double squares = 0, freedom = 0, seen = 0, scale = 0;
    for (size_t i = 0; i < evidence->groups; i++) {
        squares += groups[i].squares;
        freedom += fmax(groups[i].count - 1, 0);
        seen += groups[i].count > 0 ? evidence->priors[i] : 0;
        scale = fmax(scale, fabs(groups[i].mean - output));
    }
    if (freedom == 0 || groups[drawn].count == 0 || !(scale > 0)) {
        return 1;
    }
    const double variance = fmax(squares / freedom, 1e-12 * scale * scale);
    double logs[MV_MOST_GROUPS], top = -INFINITY, sum = 0;
    for (size_t i = 0; i < evidence->groups; i++) {
        const double own = variance * (1 + 1 / groups[i].count), miss = output - groups[i].mean;
        logs[i] = groups[i].count == 0
                      ? -INFINITY
                      : -(log(own) + (freedom + 1) * log1p(miss * miss / (own * freedom))) / 2;
        top = fmax(top, logs[i]);
    }
    for (size_t i = 0; i < evidence->groups; i++) {
        sum += evidence->priors[i] * exp(logs[i] - top);
    }
    return HEDGE + (1 - HEDGE) * seen * exp(logs[drawn] - top) / sum;
}

void mv_evidence_add(mv_evidence *evidence, size_t point, const double *outputs) {
    const size_t group = evidence->group_of[point];
    evidence->log_wealth += log(bet(evidence, group, *outputs));
    evidence->highest_log_wealth = fmax(evidence->highest_log_wealth, evidence->log_wealth);
    mv_moments_add(&evidence->group_outputs[group], *outputs);

    mv_moments *own = evidence->outputs + point * evidence->width;
    evidence->unseen -= own->count == 0;
    const double time = (double)evidence->count++, late = time - evidence->times[point].mean;
    mv_moments_add(&evidence->times[point], time);
    for (size_t i = 0; i < evidence->width; i++) {
        mv_moments_add(&own[i], outputs[i]);
    }
    evidence->comoment += late * (*outputs - own->mean);
}

static double squares_of(const mv_evidence *evidence, size_t output) {
    double squares = 0;
    for (size_t i = 0; i < evidence->points->count; i++) {
        squares += evidence->outputs[i * evidence->width + output].squares;
    }
    return squares;
}

/* A point is taken to be as noisy as the points on the whole, or more if its own readings say so.
 */
double mv_evidence_weigh(mv_evidence *evidence) {
    const size_t width = evidence->width;
    double sum = 0;
    for (size_t output = 0; output < width; output++) {
        const double pooled = squares_of(evidence, output) / mv_evidence_freedom(evidence);
        for (size_t i = output; i < evidence->points->count * width; i += width) {
            const mv_moments *own = &evidence->outputs[i];
            evidence->means[i] = own->mean;
            evidence->variances[i] = fmax(pooled, (own->squares + BORROWED_READINGS * pooled) /
                                                      (own->count - 1 + BORROWED_READINGS));
        }
        sum += pooled;
    }
    return sqrt(sum / (double)width);
}

static double squared_error(const mv_evidence *evidence, size_t index) {
    return evidence->variances[index] / evidence->outputs[index].count;
}

/* The outputs that correlate well enough fill a cone around the targets, and the means must lie so
 * many errors inside its wall. A hopeful bound first takes off the angle that noise itself adds. */
static double correlation_of(const mv_evidence *evidence, size_t output, double errors) {
    const size_t count = evidence->points->count;
    g_autofree double *column = g_new(double, count);
    mv_moments means = {0}, noise = {0};
    for (size_t i = 0; i < count; i++) {
        column[i] = evidence->means[i * evidence->width + output];
        mv_moments_add(&means, column[i]);
        mv_moments_add(&noise, squared_error(evidence, i * evidence->width + output));
    }
    const double correlation = mv_correlation(column, evidence->points->targets, count);
    const double reach = errors * sqrt(noise.max / means.squares);
    if (!(fabs(reach) < 1)) {
        return reach < 0 ? 1 : -1;
    }
    const double added = errors < 0 ? (double)(count - 2) * noise.mean / means.squares : 0;
    const double angle = atan2(sqrt(fmax(1 - correlation * correlation - added, 0)), correlation);
    return cos(CLAMP(angle + asin(reach), 0, G_PI));
}

double mv_evidence_correlation(const mv_evidence *evidence, double errors) {
    double sum = 0;
    for (size_t output = 0; output < evidence->width; output++) {
        sum += correlation_of(evidence, output, errors);
    }
    return sum / (double)evidence->width;
}

/* The error of a difference, sqrt(a + b), is at most (a + b) / 2c + c / 2 for any c, which gives
 * each point a share of its own and spares a walk over all pairs. */
static double gap_of(const mv_evidence *evidence, size_t output, bool inverted, double errors) {
    const size_t count = evidence->points->count;
    double typical = 0, lowest[2] = {INFINITY, INFINITY};
    for (size_t i = 0; i < count; i++) {
        typical += 2 * squared_error(evidence, i * evidence->width + output) / (double)count;
    }
    typical = sqrt(typical);
    for (size_t i = 0; i < count; i++) {
        const size_t index = i * evidence->width + output;
        const size_t side = mv_class(evidence->points->targets[i]) != inverted;
        const double share =
            typical > 0 ? squared_error(evidence, index) / (2 * typical) + typical / 4 : 0;
        lowest[side] =
            fmin(lowest[side], (side ? 1 : -1) * evidence->means[index] - errors * share);
    }
    return lowest[0] + lowest[1];
}

double mv_evidence_gap(const mv_evidence *evidence, bool inverted, double errors) {
    double gap = INFINITY;
    for (size_t output = 0; output < evidence->width; output++) {
        gap = fmin(gap, gap_of(evidence, output, inverted, errors));
    }
    return gap;
}

double mv_evidence_clearance(const mv_evidence *evidence, const mv_threshold *thresholds,
                             double deviations, double errors) {
    const double doubt_of_noise = deviations * deviations / (2 * mv_evidence_freedom(evidence));
    double least = INFINITY;
    for (size_t i = 0; i < evidence->points->count * evidence->width; i++) {
        const mv_threshold *threshold = &thresholds[i % evidence->width];
        const bool above =
            mv_class(evidence->points->targets[i / evidence->width]) != threshold->inverted;
        const double doubt = sqrt(1 / evidence->outputs[i].count + doubt_of_noise);
        least = fmin(least, (above ? 1 : -1) * (evidence->means[i] - threshold->level) -
                                sqrt(evidence->variances[i]) * (deviations + errors * doubt));
    }
    return least;
}

mv_status mv_evidence_score(const mv_evidence *evidence, mv_reader *reader, double *score,
                            double *standard_error, mv_error *error) {
    const size_t size = evidence->points->count * evidence->width;
    MV_TRY(reader->score(reader, evidence->points, 1, evidence->means, score, error));
    g_autofree double *outputs = g_new(double, size);
    mv_moments scores = {0};
    for (size_t k = 0; k < PERTURBATIONS; k++) {
        for (size_t i = 0; i < size; i++) {
            outputs[i] = evidence->means[i] +
                         sqrt(squared_error(evidence, i)) * mv_random_normal(&reader->random);
        }
        double perturbed;
        MV_TRY(reader->score(reader, evidence->points, 1, outputs, &perturbed, error));
        mv_moments_add(&scores, perturbed);
    }
    *score -= fmax(scores.mean - *score, 0);
    *standard_error = mv_moments_sample_std(&scores);
    return MV_OK;
}

double mv_evidence_drift(const mv_evidence *evidence, double risk) {
    double spread = 0;
    for (size_t i = 0; i < evidence->points->count; i++) {
        spread += evidence->times[i].squares;
    }
    const double freedom = mv_evidence_freedom(evidence) - 1, slope = evidence->comoment / spread;
    const double left = fmax(squares_of(evidence, 0) - slope * evidence->comoment, 0);
    const double doubt = mv_sure_errors(freedom, freedom, risk / 2) * sqrt(left / freedom / spread);
    return fabs(slope) > doubt ? slope * (double)(evidence->count - 1) : 0;
}
