#include "common/plugin_support/formula.h"

static double accuracy_fit(const mv_formula_input *input, double *slope) {
    (void)slope; /* a count has no useful derivative */
    for (size_t i = 0; i < input->points; i++) {
        if (!isfinite(input->outputs[i])) {
            return NAN;
        }
    }
    return mv_threshold_fit(input->outputs, input->targets, input->points, input->scratch).accuracy;
}

MV_FORMULA_PLUGIN(accuracy_fit, MV_HIGHER_IS_BETTER, MV_TWO_CLASSES, .name = "accuracy_fit",
                  .help = "share of points that the best threshold gets right, in either polarity",
                  .extensions = mv_formula_plain);
