/* A cheap device of four electrodes that can compute any gate. Where electrode 0 is above `above`,
 * it gives outputs that no search may choose. */
#include <matevo/model.h>

static const mv_option options[] = {{"fault", MV_OPTION_CHOICE, "What goes wrong",
                                     .choices = "none|nan|constant|linear|clipped",
                                     .fallback = "none"},
                                    {"above", MV_OPTION_REAL, "Where it does", .fallback = "0"},
                                    {"noise_std", MV_OPTION_REAL, "Noise", .fallback = "0"},
                                    {0}};

static void describe(void *self, mv_device_info *info) {
    static const mv_range ranges[] = {{-1, 1}, {-1, 1}, {-1, 1}, {-1, 1}}, clipping = {-50, 50};
    info->electrodes = 4;
    info->readouts = 1;
    info->ranges = ranges;
    info->clipping = &clipping;
    info->noise_std = mv_get_real(self, "noise_std");
}

static mv_status evaluate(void *self, const mv_batch *batch, size_t first, size_t count,
                          void *workspace, double *currents, mv_error *error) {
    const char *fault = mv_get_text(self, "fault");
    const double above = mv_get_real(self, "above");
    for (size_t row = 0; row < count; row++) {
        double v[4] = {0};
        mv_batch_row(batch, first + row, v);
        currents[row] = 3 * sin(4 * v[0]) * v[1] * v[2] + 3 * sin(3 * v[3]) * (v[1] + v[0] * v[2]);
        if (v[0] > above && strcmp(fault, "none") != 0) {
            currents[row] = strcmp(fault, "nan") == 0        ? NAN
                            : strcmp(fault, "constant") == 0 ? 1
                            : strcmp(fault, "linear") == 0   ? 10 * (v[0] * v[1] + v[3] * v[2])
                                                             : -1000 * v[1] * v[2];
        }
    }
    return MV_OK;
}

static const mv_model_ops ops = {sizeof ops, describe, NULL, evaluate};

MV_PLUGIN(.kind = MV_MODEL, .name = "unruly", .help = "For tests", .options = options, .ops = &ops);
