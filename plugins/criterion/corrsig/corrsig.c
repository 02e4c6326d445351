#include "common/plugin_support/formula.h"

/* Past this exponent the sigmoid's inverse goes on along its tangent, so that classes that overlap
 * by hundreds of nA still get finite scores, in the right order. */
#define LARGEST_EXPONENT 300.0

static const mv_option options[] = {
    {"center", MV_OPTION_REAL, "gap at which the sigmoid is one half", .unit = "nA",
     .fallback = "0"},
    {"scale", MV_OPTION_REAL, "width of the sigmoid", .unit = "nA", .fallback = "1",
     .max = INFINITY, .above_min = true},
    {"shift", MV_OPTION_REAL, "the correlation is subtracted from this", .fallback = "1.1"},
    {0},
};

static double corrsig(const mv_formula_input *input, double *slope) {
    const double center = mv_get_real(input->options, "center");
    const double scale = mv_get_real(input->options, "scale");
    const double shortfall =
        mv_get_real(input->options, "shift") -
        mv_correlation_with_slope(input->outputs, input->targets, input->points, slope);
    const double exponent =
        (center - mv_gap(input->outputs, input->targets, input->points)) / scale;
    const double growth = exp(fmin(exponent, LARGEST_EXPONENT));
    const double inverse_sigmoid = 1.0 + growth * (1.0 + fmax(exponent - LARGEST_EXPONENT, 0.0));
    if (slope) {
        for (size_t i = 0; i < input->points; i++) {
            slope[i] *= -inverse_sigmoid;
        }
        mv_gap_with_slope(input->outputs, input->targets, input->points,
                          -shortfall * growth / scale, slope);
    }
    return shortfall * inverse_sigmoid;
}

MV_FORMULA_PLUGIN(corrsig, MV_LOWER_IS_BETTER, MV_TWO_CLASSES, .name = "corrsig",
                  .help = "shortfall in correlation over a sigmoid of the gap", .options = options,
                  .extensions = mv_formula_gradient);
