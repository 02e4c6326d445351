/* The hopping model as a plugin: its options, and matevo's electrodes mapped onto the rim. */
#include "solver.h"

#include "common/system/text.h"
#include <matevo/model.h>

#define COUNT(key, low, high, value, text)                                                         \
    {                                                                                              \
        .name = (key), .type = MV_OPTION_INT, .min = (low), .max = (high), .fallback = (value),    \
        .help = (text)                                                                             \
    }
#define POSITIVE(key, value, units, text)                                                          \
    {                                                                                              \
        .name = (key), .type = MV_OPTION_REAL, .max = INFINITY, .above_min = true,                 \
        .fallback = (value), .unit = (units), .help = (text)                                       \
    }

static const mv_option options[] = {
    {.name = "seed",
     .type = MV_OPTION_SEED,
     .fallback = "318",
     .help = "Picks the chip: where its dopants lie, and their disorder"},
    COUNT("electrodes", 2, HOPPING_MAX_ELECTRODES, "8",
          "Electrodes around the rim, read-outs included"),
    {.name = "readouts",
     .type = MV_OPTION_INT,
     .max = HOPPING_MAX_ELECTRODES - 1,
     .list_depth = 1,
     .fallback = "[0]",
     .help = "Places on the rim that are held at 0 V and read; the others, in order, are the "
             "device's electrodes"},
    COUNT("acceptors", 1, 500, "30", "Sites between which holes hop"),
    COUNT("donors", 0, 500, "3", "Fixed positive charges"),
    POSITIVE("radius", "150", "nm", "Radius of the disc"),
    POSITIVE("min_separation", "3", "nm",
             "Least distance from a dopant to another or to an electrode"),
    POSITIVE("hopping_distance", "12", "nm", "The a in the tunnelling factor exp(-2r/a)"),
    POSITIVE("temperature", "77", "K", "Temperature of the chip"),
    POSITIVE("permittivity", "10", NULL, "Relative permittivity"),
    {.name = "disorder",
     .type = MV_OPTION_REAL,
     .max = INFINITY,
     .fallback = "0.1",
     .unit = "eV",
     .help = "Standard deviation of the acceptors' energies"},
    POSITIVE("attempt_frequency", "1e14", "1/s",
             "A calibration: it scales every current and changes nothing else"),
    {.name = "range",
     .type = MV_OPTION_RANGE,
     .fallback = "[-1, 1]",
     .unit = "V",
     .help = "Voltage range of every electrode"},
    {.name = "noise_std",
     .type = MV_OPTION_REAL,
     .max = INFINITY,
     .fallback = "0",
     .unit = "nA",
     .help = "Standard deviation of Gaussian noise on each reading"},
    {.name = "clipping",
     .type = MV_OPTION_RANGE,
     .unit = "nA",
     .help = "Limits at which readings saturate"},
    COUNT("sweeps", 0, 1000, "3", "Site-by-site sweeps that prepare Newton's method"),
    COUNT("max_iterations", 1, 10000, "50", "Newton steps after which a point is an error"),
    {.name = "tolerance",
     .type = MV_OPTION_REAL,
     .min = 1e-12,
     .max = 1e-3,
     .fallback = "1e-6",
     .help = "Relative change of every occupation at which a point is solved"},
    {.name = "kernel",
     .type = MV_OPTION_CHOICE,
     .choices = "auto|avx512|avx2|portable",
     .fallback = "auto",
     .resumable = true,
     .help = "Instruction set of the solver; all give the same bits"},
    {0}};

/* Rows times the cube of the acceptors: a few seconds of work. */
#define LONG_BATCH 5e9

typedef struct model {
    const mv_host *host;
    hopping_chip chip;
    hopping_method method;
    hopping_kernel kernel;
    size_t driven_count, readout_count;
    size_t driven[HOPPING_MAX_ELECTRODES], readouts[HOPPING_MAX_ELECTRODES]; /* rim places */
    mv_range ranges[HOPPING_MAX_ELECTRODES], clipping;
    bool clips;
    double noise_std;
} model;

static mv_range read_range(const mv_value *range) {
    return (mv_range){range->items[0]->real, range->items[1]->real};
}

static mv_status wire_electrodes(model *self, const mv_value *given, mv_error *error) {
    const size_t electrodes = mv_get_size(given, "electrodes");
    const mv_value *readouts = mv_get(given, "readouts");
    if (readouts->count == 0 || readouts->count >= electrodes) {
        return mv_fail_at(error, readouts, "%zu electrodes allow 1 to %zu readouts, not %zu",
                          electrodes, electrodes - 1, readouts->count);
    }
    bool is_read[HOPPING_MAX_ELECTRODES] = {0};
    for (size_t i = 0; i < readouts->count; i++) {
        const size_t place = (size_t)readouts->items[i]->integer;
        if (place >= electrodes || is_read[place]) {
            return mv_fail_at(error, readouts->items[i],
                              "readouts must be different places from 0 to %zu", electrodes - 1);
        }
        is_read[place] = true;
        self->readouts[self->readout_count++] = place;
    }
    for (size_t place = 0; place < electrodes; place++) {
        if (!is_read[place]) {
            self->ranges[self->driven_count] = read_range(mv_get(given, "range"));
            self->driven[self->driven_count++] = place;
        }
    }
    return MV_OK;
}

static mv_status build_chip(model *self, const mv_setup *setup, mv_error *error) {
    const mv_value *given = setup->options;
    const hopping_design design = {.electrodes = mv_get_size(given, "electrodes"),
                                   .acceptors = mv_get_size(given, "acceptors"),
                                   .donors = mv_get_size(given, "donors"),
                                   .radius = mv_get_real(given, "radius"),
                                   .min_separation = mv_get_real(given, "min_separation"),
                                   .hopping_distance = mv_get_real(given, "hopping_distance"),
                                   .temperature = mv_get_real(given, "temperature"),
                                   .permittivity = mv_get_real(given, "permittivity"),
                                   .disorder = mv_get_real(given, "disorder"),
                                   .attempt_frequency = mv_get_real(given, "attempt_frequency")};
    const uint64_t seed = (uint64_t)mv_get_int(given, "seed");
    const mv_status status = hopping_chip_build(
        &design, mv_random_stream(setup->host, seed, "hopping"), &self->chip, error);
    if (status != MV_OK) {
        mv_error_locate(error, given->place);
    }
    return status;
}

static mv_status create(const mv_setup *setup, void **instance, mv_error *error) {
    const mv_value *given = setup->options;
    model *self = *instance = g_new0(model, 1);
    self->host = setup->host;
    const mv_value *kernel = mv_get(given, "kernel"), *clipping = mv_get(given, "clipping");
    self->kernel = hopping_kernel_named(kernel->text);
    if (!self->kernel.solve) {
        return mv_fail_at(error, kernel, "this processor cannot run the %s kernel", kernel->text);
    }
    self->method = (hopping_method){.sweeps = mv_get_int(given, "sweeps"),
                                    .max_iterations = mv_get_int(given, "max_iterations"),
                                    .tolerance = mv_get_real(given, "tolerance")};
    self->noise_std = mv_get_real(given, "noise_std");
    if (clipping) {
        self->clips = true;
        self->clipping = read_range(clipping);
    }
    MV_TRY(wire_electrodes(self, given, error));
    return build_chip(self, setup, error);
}

static void destroy(void *instance) {
    hopping_chip_clear(&((model *)instance)->chip);
    g_free(instance);
}

static void describe(void *instance, mv_device_info *info) {
    const model *self = instance;
    info->electrodes = self->driven_count;
    info->readouts = self->readout_count;
    info->ranges = self->ranges;
    info->clipping = self->clips ? &self->clipping : NULL;
    info->noise_std = self->noise_std;
}

static size_t workspace_size(void *instance) {
    const model *self = instance;
    return hopping_workspace_size(&self->chip, self->kernel.lanes);
}

static mv_status explain_failure(const model *self, const hopping_point *point, mv_error *error) {
    static const char *const causes[] = {
        [HOPPING_NOT_FINITE] = "its numbers are not finite, as when a site is cut off; raise "
                               "hopping_distance or temperature",
        [HOPPING_NOT_CONVERGED] = "it did not converge; raise hopping_distance if the dopants lie "
                                  "far apart, or else max_iterations",
        [HOPPING_NOT_CONSERVED] = "its currents do not sum to zero; raise hopping_distance or "
                                  "lower tolerance"};
    g_autoptr(GString) volts = g_string_new(NULL);
    for (size_t i = 0; i < self->driven_count; i++) {
        g_string_append_printf(volts, "%s%s", i > 0 ? ", " : "",
                               mv_format_real(point->volts[self->driven[i]]).text);
    }
    return mv_fail(error, MV_FAILED, "the hopping model found no steady state at [%s] V: %s",
                   volts->str, causes[point->outcome]);
}

static void load_point(const model *self, const mv_batch *batch, size_t row, hopping_point *point) {
    double volts[HOPPING_MAX_ELECTRODES] = {0};
    mv_batch_row(batch, row, volts);
    *point = (hopping_point){0};
    for (size_t i = 0; i < self->driven_count; i++) {
        point->volts[self->driven[i]] = volts[i];
    }
}

/* A short batch is finished, since a job that is stopped inside one goes back to its checkpoint. */
static bool should_stop(const model *self, const mv_batch *batch) {
    const double side = (double)self->chip.acceptors;
    return (double)mv_batch_rows(batch) * side * side * side > LONG_BATCH &&
           self->host->stop_requested(self->host->context);
}

static mv_status evaluate(void *instance, const mv_batch *batch, size_t first, size_t count,
                          void *workspace, double *currents, mv_error *error) {
    const model *self = instance;
    for (size_t done = 0; done < count; done += self->kernel.lanes) {
        if (should_stop(self, batch)) {
            return mv_fail(error, MV_STOPPED, "stopped on request");
        }
        const size_t taken = MIN(self->kernel.lanes, count - done);
        hopping_point points[HOPPING_MAX_LANES];
        for (size_t lane = 0; lane < taken; lane++) {
            load_point(self, batch, first + done + lane, &points[lane]);
        }
        self->kernel.solve(&self->chip, &self->method, points, taken, workspace);
        for (size_t lane = 0; lane < taken; lane++) {
            if (points[lane].outcome != HOPPING_SOLVED) {
                return explain_failure(self, &points[lane], error);
            }
            for (size_t i = 0; i < self->readout_count; i++) {
                *currents++ = points[lane].currents[self->readouts[i]];
            }
        }
    }
    return MV_OK;
}

static const mv_model_ops ops = {.size = sizeof ops,
                                 .describe = describe,
                                 .workspace_size = workspace_size,
                                 .evaluate = evaluate};

MV_PLUGIN(.kind = MV_MODEL, .name = "hopping",
          .help = "A generic dopant network: holes hop between acceptors on a disc",
          .options = options, .create = create, .destroy = destroy, .ops = &ops);
