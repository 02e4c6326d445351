#include "common/plugin_support/formula.h"

static double bce(const mv_formula_input *input, double *slope) {
    double sum = 0.0;
    for (size_t i = 0; i < input->points; i++) {
        const double logit = input->outputs[i], target = input->targets[i];
        /* log(1 + exp(logit)) - logit * target, in a form that cannot overflow */
        sum += fmax(logit, 0.0) - logit * target + log1p(exp(-fabs(logit)));
        if (slope) {
            slope[i] = (mv_logistic(logit) - target) / (double)input->points;
        }
    }
    return sum / (double)input->points;
}

MV_FORMULA_PLUGIN(bce, MV_LOWER_IS_BETTER, MV_TWO_CLASSES, .name = "bce",
                  .help = "mean binary cross-entropy, with the outputs as logits",
                  .extensions = mv_formula_gradient);
