/* A device of four electrodes that computes no gate, but misbehaves in ways that can pass for one.
 * It takes the rows in the order given, a tick each, so nothing shuffles them for a search. */
#include <matevo/backend.h>
#include <stdlib.h>

static const mv_option options[] = {
    {"fault", MV_OPTION_CHOICE, "What the readings are made of", .required = true,
     .choices = "noise|heavy_tails|stuck|linear_drift|sine_drift|random_walk|echo|memory|lag"},
    {0}};

typedef struct device {
    const char *fault;
    mv_random random;
    double tick, kept;
} device;

static mv_status create(const mv_setup *setup, void **self, mv_error *error) {
    device *made = *self = calloc(1, sizeof *made);
    made->fault = mv_get_text(setup->options, "fault");
    made->random = mv_random_stream(setup->host, setup->seed, "unruly");
    return MV_OK;
}

static void describe(void *self, mv_device_info *info) {
    static const mv_range ranges[] = {{-1, 1}, {-1, 1}, {-1, 1}, {-1, 1}};
    *info = (mv_device_info){
        .size = info->size, .electrodes = 4, .readouts = 1, .ranges = ranges, .noisy = true};
}

static bool is(const device *self, const char *fault) {
    return strcmp(self->fault, fault) == 0;
}

static double next_reading(device *self, const double *volts) {
    const double noise = mv_random_normal(&self->random), last = self->kept;
    const double linear = 10 * (volts[0] * volts[1] + volts[3] * volts[2]);
    self->tick++;
    if (is(self, "stuck")) {
        return self->kept = mv_random_uniform(&self->random) < 0.7 ? last : 2 * noise;
    }
    if (is(self, "random_walk")) {
        return self->kept += noise;
    }
    if (is(self, "lag")) {
        return self->kept = 0.4 * linear + 0.6 * last + 0.02 * noise;
    }
    self->kept = linear;
    return is(self, "heavy_tails")    ? noise / mv_random_normal(&self->random)
           : is(self, "linear_drift") ? 0.8 * self->tick + 0.02 * noise
           : is(self, "sine_drift")   ? 10 * sin(self->tick * 1.5) + 0.02 * noise
           : is(self, "echo")         ? last + 0.02 * noise
           : is(self, "memory")       ? linear + 0.8 * last + 0.02 * noise
                                      : 2 * noise;
}

static mv_status evaluate(void *self, const mv_batch *batch, double *currents, mv_error *error) {
    for (size_t row = 0; row < mv_batch_rows(batch); row++) {
        double volts[4] = {0};
        mv_batch_row(batch, row, volts);
        currents[row] = next_reading(self, volts);
    }
    return MV_OK;
}

static const mv_backend_ops ops = {sizeof ops, describe, evaluate};

MV_PLUGIN(.kind = MV_BACKEND, .name = "unruly", .help = "For tests", .options = options,
          .create = create, .destroy = free, .ops = &ops);
