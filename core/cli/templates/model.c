/* A matevo model: a toy device whose current is a sum of interfering paths. */
#include <matevo/model.h>
#include <stdlib.h>

enum { ELECTRODES = 7, PATHS = 8 };

static const mv_option options[] = {
    {.name = "seed", .type = MV_OPTION_SEED, .fallback = "1", .help = "Picks one such device"},
    {.name = "amplitude",
     .type = MV_OPTION_REAL,
     .unit = "nA",
     .fallback = "10",
     .min = 0,
     .max = INFINITY,
     .above_min = true,
     .help = "The most current that one path carries"},
    {0}};

typedef struct device {
    double amplitude;
    double coupling[PATHS][ELECTRODES];
    mv_range ranges[ELECTRODES];
} device;

/* The options arrive checked against the table above, with defaults filled in. */
static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    device *chip = *self = calloc(1, sizeof *chip);
    if (!chip) {
        return mv_fail_memory(error);
    }
    chip->amplitude = mv_get_real(setup->options, "amplitude");
    const uint64_t seed = (uint64_t)mv_get_int(setup->options, "seed");
    mv_random random = mv_random_stream(setup->host, seed, "coupling");
    for (size_t electrode = 0; electrode < ELECTRODES; electrode++) {
        chip->ranges[electrode] = (mv_range){-1, 1};
        for (size_t path = 0; path < PATHS; path++) {
            chip->coupling[path][electrode] = mv_random_normal(&random);
        }
    }
    return MV_OK;
}

/* Set `clipping` and `noise_std` here too if the device has them: the core applies both. */
static void describe(void *self, mv_device_info *info) {
    const device *chip = self;
    info->electrodes = ELECTRODES;
    info->readouts = 1;
    info->ranges = chip->ranges;
}

/* The physics: volts in, nA out. */
static double current(const device *chip, const double *volts) {
    double total = 0;
    for (size_t path = 0; path < PATHS; path++) {
        double phase = 0;
        for (size_t electrode = 0; electrode < ELECTRODES; electrode++) {
            phase += chip->coupling[path][electrode] * volts[electrode];
        }
        total += chip->amplitude * sin(phase);
    }
    return total;
}

/* Many threads call this at once, so it must not change `self`. For scratch memory, add
 * `workspace_size` to the ops; for the optimizer `adam`, add MV_MODEL_GRADIENT_EXTENSION. */
static mv_status evaluate(void *self, const mv_batch *batch, size_t first, size_t count,
                          void *workspace, double *currents, mv_error *error) {
    (void)workspace;
    (void)error; /* to give up: return mv_fail(error, MV_FAILED, "why"); */
    for (size_t i = 0; i < count; i++) {
        double volts[ELECTRODES] = {0};
        mv_batch_row(batch, first + i, volts);
        currents[i] = current(self, volts);
    }
    return MV_OK;
}

static const mv_model_ops ops = {.size = sizeof ops, .describe = describe, .evaluate = evaluate};

MV_PLUGIN(.kind = MV_MODEL, .name = "@NAME@", .help = "A toy device of interfering paths",
          .options = options, .create = create, .destroy = free, .ops = &ops);
