#include "planner.h"

#include "common/numeric/cholesky.h"
#include "common/plugin_support/genomes.h"
#include "outputs.h"
#include <float.h>
#include <glib.h>

#define REGION_SIZE 0.5 /* in radii of the model */
#define JITTER 0.05     /* in region sizes: the uncertainty has no slope at a sample itself */
/* Deviations are divided by this. Taken at face value, they send too many genomes far afield. */
#define CONFIDENCE 3.2
#define ENOUGH_PROGRESS 0.98
enum { MAX_STEPS = 8, MAX_DIRECTIONS = 6 };

void planner_init(atlas_planner *planner, const mv_problem *problem) {
    const size_t controls = problem->control_count;
    const size_t most_pairs =
        (problem->points * problem->points / 4 + problem->points) * problem->readouts;
    *planner = (atlas_planner){.pairs = g_new(planner_pair, most_pairs),
                               .region = g_new(mv_range, controls),
                               .rows = g_new(double, (most_pairs * controls)),
                               .gradient = g_new(double, controls),
                               .trial = g_new(double, controls),
                               .scratch = g_new(double, (4 * controls))};
    local_model_init(&planner->model, problem);
}

void planner_clear(atlas_planner *planner) {
    local_model_clear(&planner->model);
    g_free(planner->pairs);
    g_free(planner->region);
    g_free(planner->gradient);
    g_free(planner->rows);
    g_free(planner->trial);
    g_free(planner->scratch);
}

static void add_pairs(atlas_planner *planner, size_t high_point, size_t low_point) {
    const size_t readouts = planner->model.problem->readouts;
    for (size_t readout = 0; readout < readouts; readout++) {
        const size_t high = high_point * readouts + readout, low = low_point * readouts + readout;
        planner->pairs[planner->pair_count++] = (planner_pair){
            high, low, CONFIDENCE / local_model_deviation(&planner->model, high, low)};
    }
}

static void list_pairs(atlas_planner *planner, uint64_t labelling) {
    const mv_problem *problem = planner->model.problem;
    const size_t floor = problem->points, ceiling = floor + 1;
    planner->pair_count = 0;
    for (size_t point = 0; point < problem->points; point++) {
        const bool high = labelling & labelling_bit(problem, point);
        for (size_t other = 0; high && other < problem->points; other++) {
            if (!(labelling & labelling_bit(problem, other))) {
                add_pairs(planner, point, other);
            }
        }
        if (planner->model.clipped) {
            add_pairs(planner, high ? ceiling : point, high ? point : floor);
        }
    }
}

/* A pair's margin in standard deviations. */
static double pair_score(const local_model *model, const planner_pair *pair) {
    const double *values = model->values;
    return (values[pair->high] - values[pair->low] - values[model->channels - 1]) *
           pair->precision / model->uncertainty;
}

/* A smooth hinge close to sqrt(-2 log Phi(score)), which makes the doubt a sum of squares. */
static double residual_of(double score, double *slope) {
    const double shifted = score - 0.7, length = sqrt(shifted * shifted + 2.0);
    const double residual = (length - shifted) / 2.0;
    *slope = -residual / length;
    return residual;
}

static double sum_doubt(const atlas_planner *planner) {
    double doubt = 0.0, slope;
    for (size_t i = 0; i < planner->pair_count; i++) {
        const double residual =
            residual_of(pair_score(&planner->model, &planner->pairs[i]), &slope);
        doubt += residual * residual;
    }
    return isnan(doubt) ? INFINITY : doubt;
}

double planner_doubt(atlas_planner *planner, uint64_t labelling) {
    list_pairs(planner, labelling);
    return sum_doubt(planner);
}

/* The Gauss-Newton terms at the position last predicted. */
static void linearise(atlas_planner *planner) {
    const local_model *model = &planner->model;
    const size_t controls = model->problem->control_count;
    const double *gap = model->slopes + (model->channels - 1) * controls;
    double *row = planner->rows, *squares = memset(planner->scratch, 0, controls * sizeof *squares);
    memset(planner->gradient, 0, controls * sizeof *planner->gradient);
    for (const planner_pair *pair = planner->pairs; pair < planner->pairs + planner->pair_count;
         pair++, row += controls) {
        const double *high = model->slopes + pair->high * controls;
        const double *low = model->slopes + pair->low * controls;
        const double score = pair_score(model, pair), weight = pair->precision / model->uncertainty;
        double slope;
        const double residual = residual_of(score, &slope);
        for (size_t i = 0; i < controls; i++) {
            row[i] = slope *
                     ((high[i] - low[i] - gap[i]) * weight - score * model->uncertainty_slope[i]);
            planner->gradient[i] += residual * row[i];
            squares[i] += row[i] * row[i];
        }
    }
    planner->typical = DBL_MIN;
    for (size_t i = 0; i < controls; i++) {
        planner->typical += squares[i] / (model->stretch[i] * model->stretch[i] * (double)controls);
    }
}

/* Multiplies a direction by the Gauss-Newton matrix. */
static void apply_curvature(const atlas_planner *planner, const double *direction,
                            double *product) {
    const size_t controls = planner->model.problem->control_count;
    memset(product, 0, controls * sizeof *product);
    for (const double *row = planner->rows; row < planner->rows + planner->pair_count * controls;
         row += controls) {
        const double along = mv_dot(row, direction, controls);
        for (size_t i = 0; i < controls; i++) {
            product[i] += along * row[i];
        }
    }
}

/* Writes a Levenberg-Marquardt step to `trial`. A few conjugate directions solve for it, so the
 * work grows only linearly with the controls. Those that press on an edge stay there. */
static void propose_step(atlas_planner *planner, const double *position, double damping) {
    const size_t controls = planner->model.problem->control_count;
    const double *stretch = planner->model.stretch;
    double *step = planner->trial, *freedom = planner->scratch, *residual = freedom + controls;
    double *direction = residual + controls, *product = direction + controls, norm = 0.0;
    for (size_t i = 0; i < controls; i++) {
        const bool held = planner->gradient[i] > 0.0 ? position[i] <= planner->region[i].low
                                                     : position[i] >= planner->region[i].high;
        freedom[i] = held ? 0.0 : 1.0 / (stretch[i] * stretch[i]);
        residual[i] = -planner->gradient[i];
        direction[i] = freedom[i] * residual[i];
        norm += direction[i] * residual[i];
        step[i] = 0.0;
    }
    const double enough = 1e-6 * norm;
    for (size_t round = 0; round < MAX_DIRECTIONS && norm > enough; round++) {
        apply_curvature(planner, direction, product);
        for (size_t i = 0; i < controls; i++) {
            product[i] += planner->typical * damping * stretch[i] * stretch[i] * direction[i];
        }
        const double length = norm / mv_dot(direction, product, controls), before = norm;
        norm = 0.0;
        for (size_t i = 0; i < controls; i++) {
            step[i] += length * direction[i];
            residual[i] -= length * product[i];
            norm += freedom[i] * residual[i] * residual[i];
        }
        for (size_t i = 0; i < controls; i++) {
            direction[i] = freedom[i] * residual[i] + norm / before * direction[i];
        }
    }
    for (size_t i = 0; i < controls; i++) {
        step[i] = mv_clamp(position[i] + step[i], planner->region[i].low, planner->region[i].high);
    }
}

static void enter_region(atlas_planner *planner, mv_random *random, double *position) {
    const local_model *model = &planner->model;
    for (size_t i = 0; i < model->problem->control_count; i++) {
        const double size = REGION_SIZE * model->radius / model->stretch[i];
        const mv_range region = {fmax(position[i] - size, 0.0), fmin(position[i] + size, 1.0)};
        const double moved = position[i] + JITTER * size * mv_random_normal(random);
        position[i] = mv_clamp(moved, region.low, region.high);
        planner->region[i] = region;
    }
}

double planner_improve(atlas_planner *planner, uint64_t labelling, mv_random *random,
                       double *position) {
    local_model *model = &planner->model;
    enter_region(planner, random, position);
    local_model_predict(model, position);
    local_model_learn(model);
    double doubt = planner_doubt(planner, labelling), damping = 0.1;
    linearise(planner);
    for (size_t step = 0; step < MAX_STEPS; step++) {
        propose_step(planner, position, damping);
        local_model_predict(model, planner->trial);
        const double before = doubt, after = sum_doubt(planner);
        if (after >= before) {
            damping *= 8.0;
            continue;
        }
        doubt = after;
        memcpy(position, planner->trial, model->problem->control_count * sizeof *position);
        if (after > ENOUGH_PROGRESS * before) {
            break;
        }
        damping /= 4.0;
        linearise(planner);
    }
    return doubt;
}
