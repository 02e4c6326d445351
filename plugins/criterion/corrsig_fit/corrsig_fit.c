#include "common/plugin_support/formula.h"

static const mv_option options[] = {
    {"center", MV_OPTION_REAL, "distance between the class means that halves the score",
     .unit = "nA", .fallback = "0"},
    {"scale", MV_OPTION_REAL, "steepness of the sigmoid", .unit = "1/nA", .fallback = "1",
     .max = INFINITY, .above_min = true},
    {0},
};

static double corrsig_fit(const mv_formula_input *input, double *slope) {
    const double center = mv_get_real(input->options, "center");
    const double scale = mv_get_real(input->options, "scale");
    const double correlation =
        mv_correlation_with_slope(input->outputs, input->targets, input->points, slope);
    const mv_classes classes = mv_classes_of(input->outputs, input->targets, input->points);
    const double sigmoid = mv_logistic(scale * (classes.mean[1] - classes.mean[0] - center));
    const double by_distance = correlation * scale * sigmoid * (1.0 - sigmoid);
    for (size_t i = 0; slope && i < input->points; i++) {
        slope[i] =
            sigmoid * slope[i] + by_distance * mv_distance_slope(&classes, input->targets[i]);
    }
    return correlation * sigmoid;
}

MV_FORMULA_PLUGIN(corrsig_fit, MV_HIGHER_IS_BETTER, MV_TWO_CLASSES, .name = "corrsig_fit",
                  .help = "correlation times a sigmoid of the distance between the class means",
                  .options = options, .extensions = mv_formula_gradient);
