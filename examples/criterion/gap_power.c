/* A criterion that trades the gap between the classes against the power that the controls draw. */
#include <matevo/criterion.h>

static const mv_option options[] = {{.name = "price",
                                     .type = MV_OPTION_REAL,
                                     .unit = "nA/nW",
                                     .fallback = "0.1",
                                     .max = INFINITY,
                                     .help = "The gap that one nanowatt is worth"},
                                    {.name = "conductance",
                                     .type = MV_OPTION_REAL,
                                     .unit = "nS",
                                     .fallback = "10",
                                     .max = INFINITY,
                                     .help = "From each control electrode to ground"},
                                    {0}};

static double gap_of(const double *outputs, const double *targets, size_t points) {
    double lowest_one = INFINITY, highest_zero = -INFINITY;
    for (size_t point = 0; point < points; point++) {
        if (targets[point] == 1) {
            lowest_one = fmin(lowest_one, outputs[point]);
        } else {
            highest_zero = fmax(highest_zero, outputs[point]);
        }
    }
    return lowest_one - highest_zero;
}

/* nS x V^2 = nW. */
static double power_of(const double *volts, size_t count, double conductance) {
    double power = 0;
    for (size_t i = 0; i < count; i++) {
        power += conductance * volts[i] * volts[i];
    }
    return power;
}

static mv_status score(void *self, const mv_score_batch *batch, double *scores, mv_error *error) {
    (void)error;
    const double price = mv_get_real(self, "price"), conductance = mv_get_real(self, "conductance");
    const size_t points = batch->points, controls = batch->control_count;
    for (size_t genome = 0; genome < batch->genomes; genome++) {
        scores[genome] =
            gap_of(batch->outputs + genome * points, batch->targets, points) -
            price * power_of(batch->controls + genome * controls, controls, conductance);
    }
    return MV_OK;
}

static const mv_criterion_ops ops = {.size = sizeof ops,
                                     .direction = MV_HIGHER_IS_BETTER,
                                     .targets = MV_TWO_CLASSES,
                                     .score = score};

MV_PLUGIN(.kind = MV_CRITERION, .name = "gap_power", .help = "The gap, less a price for power",
          .options = options, .ops = &ops);
