/* With an output for each class, the outputs are the logits. One output for two classes is a
 * current of any size and polarity, so it is standardised and gets the gain and offset that fit it
 * best. */
#include "common/numeric/moments.h"
#include "common/plugin_support/formula.h"

enum { NEWTON_STEPS = 60, HALVINGS = 30 };

static const mv_option options[] = {
    {"penalty", MV_OPTION_REAL,
     "With one output, the cost of half the squared gain; less lets the boundary be sharper",
     .fallback = "0.0003", .min = 1e-9, .max = 1},
    {0}};

typedef struct fit {
    const mv_formula_input *input;
    const double *standard;
    double penalty;
} fit;

static double loss_at(const fit *self, double gain, double offset) {
    double sum = 0;
    for (size_t i = 0; i < self->input->points; i++) {
        const double logit = gain * self->standard[i] + offset;
        sum += fmax(logit, 0) - logit * self->input->targets[i] + log1p(exp(-fabs(logit)));
    }
    return sum / (double)self->input->points +
           self->penalty * (gain * gain + 1e-3 * offset * offset) / 2;
}

/* Newton's method, with its step halved until it helps. */
static double minimise(const fit *self, double *gain, double *offset) {
    const double count = (double)self->input->points;
    double loss = loss_at(self, *gain = 0, *offset = 0);
    for (size_t step = 0; step < NEWTON_STEPS; step++) {
        double by[2] = {self->penalty * *gain, 1e-3 * self->penalty * *offset},
               curve[3] = {self->penalty, 0, 1e-3 * self->penalty};
        for (size_t i = 0; i < self->input->points; i++) {
            const double z = self->standard[i], chance = mv_logistic(*gain * z + *offset);
            const double miss = (chance - self->input->targets[i]) / count,
                         weight = chance * (1 - chance) / count;
            by[0] += miss * z;
            by[1] += miss;
            curve[0] += weight * z * z;
            curve[1] += weight * z;
            curve[2] += weight;
        }
        const double determinant = curve[0] * curve[2] - curve[1] * curve[1];
        double move[2] = {(curve[2] * by[0] - curve[1] * by[1]) / determinant,
                          (curve[0] * by[1] - curve[1] * by[0]) / determinant};
        if (!(move[0] * by[0] + move[1] * by[1] > 1e-18)) {
            break;
        }
        double next = loss_at(self, *gain - move[0], *offset - move[1]);
        for (size_t i = 0; i < HALVINGS && next > loss + 1e-14; i++) {
            next = loss_at(self, *gain - (move[0] /= 2), *offset - (move[1] /= 2));
        }
        *gain -= move[0];
        *offset -= move[1];
        loss = next;
    }
    return loss;
}

/* At the best gain and offset, their own changes do not move the loss. */
static double of_one_output(const mv_formula_input *input, double *slope) {
    const double count = (double)input->points;
    mv_moments outputs = {0};
    for (size_t i = 0; i < input->points; i++) {
        mv_moments_add(&outputs, input->outputs[i]);
    }
    const double deviation = sqrt(mv_moments_variance(&outputs)) + 1e-300;
    double *standard = input->scratch, gain, offset, shift = 0, tilt = 0;
    for (size_t i = 0; i < input->points; i++) {
        standard[i] = (input->outputs[i] - outputs.mean) / deviation;
    }
    const double loss =
        minimise(&(fit){input, standard, mv_get_real(input->options, "penalty")}, &gain, &offset);
    for (size_t i = 0; slope && i < input->points; i++) {
        slope[i] = gain * (mv_logistic(gain * standard[i] + offset) - input->targets[i]) / count;
        shift += slope[i] / count;
        tilt += slope[i] * standard[i] / count;
    }
    for (size_t i = 0; slope && i < input->points; i++) {
        slope[i] = (slope[i] - shift - standard[i] * tilt) / deviation;
    }
    return loss;
}

static mv_status score_jointly(void *self, const mv_joint_batch *batch, double *score,
                               double *by_outputs, mv_error *error) {
    if (batch->width == 1) {
        const mv_score_batch one = {sizeof one,     1,   batch->points, 0, batch->outputs,
                                    batch->targets, NULL};
        MV_TRY(mv_formula_slopes(self, &one, by_outputs, NULL, error));
        return mv_formula_score(self, &one, score, error);
    }
    *score = 0;
    for (size_t point = 0; point < batch->points; point++) {
        const double *logits = batch->outputs + point * batch->width;
        double *slopes = by_outputs + point * batch->width, top = -INFINITY, sum = 0;
        const size_t class = (size_t)batch->targets[point];
        for (size_t i = 0; i < batch->width; i++) {
            top = fmax(top, logits[i]);
        }
        for (size_t i = 0; i < batch->width; i++) {
            sum += slopes[i] = exp(logits[i] - top);
        }
        for (size_t i = 0; i < batch->width; i++) {
            slopes[i] = (slopes[i] / sum - (i == class)) / (double)batch->points;
        }
        *score += (log(sum) + top - logits[class]) / (double)batch->points;
    }
    return MV_OK;
}

static const mv_criterion_gradient_extension gradient = {mv_formula_slopes};
static const mv_joint_criterion_extension joint = {score_jointly};
static const mv_extension extensions[] = {MV_FORMULA_IN_PARALLEL,
                                          {MV_CRITERION_GRADIENT_EXTENSION, &gradient},
                                          {MV_JOINT_CRITERION_EXTENSION, &joint},
                                          {0}};

MV_FORMULA_PLUGIN(
    of_one_output, MV_LOWER_IS_BETTER, MV_TWO_CLASSES, .name = "cross_entropy",
    .help =
        "cross-entropy of many classes, or of two at the gain and offset that fit one output best",
    .options = options, .extensions = extensions);
