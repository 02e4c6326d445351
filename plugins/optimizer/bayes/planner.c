#include "planner.h"

#include "common/plugin_support/genomes.h"

enum { ROUNDS = 4 };
#define LONGEST_STEP 0.6 /* in lengths of the model */

void planner_init(bayes_planner *planner, bayes_model *model, bayes_merit *merit, mv_random *random,
                  size_t candidates) {
    const bayes_memory *memory = model->memory;
    const size_t unit = (size_t)2 * ROUNDS * MV_GP_LANES;
    candidates = (candidates + unit - 1) / unit * unit;
    *planner = (bayes_planner){.model = model,
                               .merit = merit,
                               .random = random,
                               .candidates = candidates,
                               .positions = g_new(double, (candidates * memory->controls)),
                               .ranking = g_new(mv_keyed, candidates),
                               .values = g_new(double, (MV_GP_LANES * model->gp.channels)),
                               .outputs = g_new(double, (model->draws * memory->width)),
                               .merits = g_new(double, model->draws)};
}

void planner_clear(bayes_planner *planner) {
    g_free(planner->positions);
    g_free(planner->ranking);
    g_free(planner->values);
    g_free(planner->outputs);
    g_free(planner->merits);
}

static double *candidate_at(const bayes_planner *planner, size_t index) {
    return planner->positions + index * planner->model->memory->controls;
}

/* Where no draw passes the bar, those that come near it count, by how much there is to learn. */
static mv_status expected_gain(bayes_planner *planner, const bayes_brief *brief,
                               const double *position, const double *values, double variance,
                               double robust_gap, double *gain, mv_error *error) {
    const bayes_model *model = planner->model;
    for (size_t draw = 0; draw < model->draws; draw++) {
        model_outputs(model, values, sqrt(variance), draw,
                      planner->outputs + draw * model->memory->width);
    }
    MV_TRY(merit_rate(planner->merit, position, robust_gap, model->draws, planner->outputs,
                      planner->merits, error));
    *gain = 0.0;
    for (size_t draw = 0; draw < model->draws; draw++) {
        const double merit = planner->merits[draw];
        const double excess =
            ((merit > brief->ceiling ? brief->ceiling : merit) - brief->bar) / brief->softness;
        const double soft = 1.0 / (1.0 - MIN(excess, 0.0) / 2);
        *gain += !isfinite(excess) ? 0.0 : MAX(excess, 0.0) + soft * soft * sqrt(variance);
    }
    return MV_OK;
}

/* Rates the next MV_GP_LANES candidates. Without noise, one that is known is worth nothing. */
static mv_status rate_lanes(bayes_planner *planner, const bayes_brief *brief, mv_error *error) {
    bayes_model *model = planner->model;
    double variances[MV_GP_LANES], gaps[MV_GP_LANES];
    mv_gp_predict_many(&model->gp, candidate_at(planner, planner->count), planner->values,
                       variances);
    model_robust_gaps(model, candidate_at(planner, planner->count), gaps);
    for (size_t lane = 0; lane < MV_GP_LANES; lane++, planner->count++) {
        const double *position = candidate_at(planner, planner->count);
        const bool known = !planner->merit->problem.noisy &&
                           variances[lane] < 2.0 * model->nugget &&
                           memory_find(model->memory, position) < memory_count(model->memory);
        double gain = -1.0;
        MV_TRY(known ? MV_OK
                     : expected_gain(planner, brief, position,
                                     planner->values + lane * model->gp.channels, variances[lane],
                                     gaps[lane], &gain, error));
        planner->ranking[planner->count] = (mv_keyed){-gain, planner->count};
    }
    return MV_OK;
}

/* An index below `count`, the first ones far more often. */
static size_t pick_early(mv_random *random, size_t count) {
    return (size_t)pow((double)count + 1.0, mv_random_uniform(random) * 0.999) - 1;
}

/* The first round looks anywhere and near the leaders, and each later one closer to the best
 * candidates so far. */
static void propose(bayes_planner *planner, const bayes_brief *brief, size_t round, size_t ranked,
                    double *position) {
    const bayes_memory *memory = planner->model->memory;
    mv_random *random = planner->random;
    if (round == 0 && mv_random_bits(random) & 1) {
        region_draw(brief->region, random, position);
        return;
    }
    const double *origin =
        round > 0
            ? candidate_at(
                  planner,
                  planner->ranking[pick_early(random, MIN(ranked, (size_t)1 << (ROUNDS - round)))]
                      .index)
            : memory_at(memory, brief->leaders[pick_early(random, brief->leader_count)].index)
                  ->position;
    const double size = LONGEST_STEP * exp(-3 * mv_random_uniform(random) - 0.4 * (double)round);
    for (size_t i = 0; i < memory->controls; i++) {
        const mv_range side = brief->region->box[i];
        const double length = fmin(2.0 / planner->model->scales[i], 3.0 * (side.high - side.low));
        position[i] = mv_clamp(origin[i] + size * length * mv_random_between(random, -1.0, 1.0),
                               side.low, side.high);
    }
}

mv_status planner_plan(bayes_planner *planner, const bayes_brief *brief, double *position,
                       mv_error *error) {
    model_draw(planner->model, planner->random, brief->boldness);
    planner->count = 0;
    for (size_t round = 0; round <= ROUNDS; round++) {
        const size_t ranked = planner->count,
                     end = planner->candidates * (ROUNDS + round) / (2 * ROUNDS);
        for (size_t i = ranked; i < end; i++) {
            propose(planner, brief, round, ranked, candidate_at(planner, i));
            mv_genomes_snap(&planner->merit->problem, candidate_at(planner, i));
        }
        while (planner->count < end) {
            MV_TRY(rate_lanes(planner, brief, error));
        }
        mv_sort_keyed(planner->ranking, end);
    }
    memcpy(position, candidate_at(planner, planner->ranking->index),
           planner->model->memory->controls * sizeof *position);
    return MV_OK;
}
