#include "core/search/genome_reader.h"

#include "core/runtime/plugin/runtime.h"

/* What a backend's rounding and the configured noise may add to the model's output. */
static const double ROUNDING_SHARE = 1e-3, NOISE_DEVIATIONS = 6;

static mv_status evaluate(mv_genome_reader *self, const mv_points *points, const double *controls,
                          uint32_t kind, double *outputs, mv_error *error) {
    mv_random *random = &self->base.random;
    MV_TRY(kind & MV_REQUEST_ASIDE ? MV_OK
                                   : mv_runtime_check_stop(self->experiment->runtime, error));
    MV_TRY(mv_trial_prepare(&self->trial, self->experiment, points, 1, controls,
                            mv_random_bits(random) >> 1, error));
    self->trial.request.kind = kind;
    self->trial.request.seed = random->seed;
    MV_TRY(mv_device_evaluate(self->experiment->device, &self->trial.request, 1, error));
    memcpy(outputs, self->trial.outputs,
           points->count * self->base.decoder.width * sizeof *outputs);
    for (size_t i = 0; controls == self->controls && i < points->count * self->base.decoder.width;
         i++) {
        self->barred = self->barred || isnan(outputs[i]);
    }
    return MV_OK;
}

static mv_status read_picks(mv_reader *reader, const mv_points *points, const size_t *picks,
                            size_t count, double *outputs, mv_error *error) {
    mv_genome_reader *self = (mv_genome_reader *)reader;
    const size_t width = points->layout->input_count;
    g_autofree double *volts = g_new(double, count *width);
    for (size_t i = 0; i < count; i++) {
        memcpy(volts + i * width, points->volts + picks[i] * width, width * sizeof *volts);
    }
    const mv_points picked = {.count = count, .layout = points->layout, .volts = volts};
    return evaluate(self, &picked, self->controls, self->kind | MV_REQUEST_IN_ORDER, outputs,
                    error);
}

static mv_status score(mv_reader *reader, const mv_points *points, size_t count,
                       const double *outputs, double *scores, mv_error *error) {
    mv_genome_reader *self = (mv_genome_reader *)reader;
    for (size_t i = 0; i < count; i++) {
        MV_TRY(mv_trial_imagine(&self->trial, self->experiment, points, 1, self->controls,
                                outputs + i * points->count * reader->decoder.width, &scores[i],
                                error));
    }
    return MV_OK;
}

static double shift(const mv_experiment *experiment, size_t electrode, double volts,
                    double offset) {
    const mv_range range = experiment->info->ranges[electrode];
    return mv_device_is_hardware(experiment->device) ? CLAMP(volts + offset, range.low, range.high)
                                                     : volts + offset;
}

mv_status mv_genome_reader_shifted(mv_genome_reader *reader, const mv_points *points,
                                   const double *offsets, double *outputs, mv_error *error) {
    const mv_layout *layout = points->layout;
    const size_t width = layout->input_count;
    g_autofree double *volts = g_new(double, points->count *width + layout->control_count);
    double *controls = volts + points->count * width;
    for (size_t i = 0; i < points->count * width; i++) {
        volts[i] = shift(reader->experiment, layout->inputs[i % width], points->volts[i],
                         offsets[i % width]);
    }
    for (size_t i = 0; i < layout->control_count; i++) {
        controls[i] =
            shift(reader->experiment, layout->controls[i], reader->controls[i], offsets[width + i]);
    }
    const mv_points shifted = {.count = points->count, .layout = layout, .volts = volts};
    return evaluate(reader, &shifted, controls, reader->kind, outputs, error);
}

static mv_status read_astray(mv_reader *reader, const mv_points *points, double volts,
                             double *outputs, mv_error *error) {
    mv_genome_reader *self = (mv_genome_reader *)reader;
    double offsets[MV_MAX_ELECTRODES] = {0};
    for (size_t i = 0; i < self->experiment->info->electrodes; i++) {
        offsets[i] = volts * mv_random_normal(&reader->random);
    }
    return mv_genome_reader_shifted(self, points, offsets, outputs, error);
}

void mv_genome_reader_init(mv_genome_reader *reader, mv_experiment *experiment,
                           const double *controls, const mv_points *points, const double *outputs,
                           uint64_t seed, const char *purpose, uint64_t number) {
    const size_t width = experiment->info->readouts;
    const bool classes = experiment->task->two_classes;
    *reader = (mv_genome_reader){
        .experiment = experiment, .controls = controls, .kind = MV_REQUEST_PATIENT};
    reader->thresholds = classes && outputs ? g_new(mv_threshold, width) : NULL;
    for (size_t i = 0; reader->thresholds && i < width; i++) {
        reader->thresholds[i] =
            mv_experiment_threshold(experiment, points->count, points->targets, outputs, i);
    }
    mv_random random = mv_random_stream(mv_runtime_host(experiment->runtime), seed, purpose);
    random.purpose += number;
    reader->base = (mv_reader){.decoder = {width, classes ? 2 : 0, reader->thresholds},
                               .noisy = mv_device_is_noisy(experiment->device),
                               .random = random,
                               .read = read_picks,
                               .score = score,
                               .read_astray = read_astray};
}

bool mv_genome_reader_step_aside(mv_genome_reader *reader, const mv_points *points,
                                 const double *known) {
    const mv_device_info *info = reader->experiment->info;
    const size_t count = points->count * info->readouts;
    g_autofree double *outputs = g_new(double, count);
    reader->kind = MV_REQUEST_ASIDE;
    bool alike = !mv_device_is_hardware(reader->experiment->device) &&
                 read_astray(&reader->base, points, 0, outputs, &(mv_error){0}) == MV_OK;
    double size = 0;
    for (size_t i = 0; alike && i < count; i++) {
        size = fmax(size, fabs(outputs[i]));
    }
    for (size_t i = 0; alike && i < count; i++) {
        alike = fabs(outputs[i] - known[i]) <=
                ROUNDING_SHARE * size + NOISE_DEVIATIONS * info->noise_std;
    }
    reader->kind = alike ? MV_REQUEST_ASIDE : MV_REQUEST_PATIENT;
    return alike;
}

void mv_genome_reader_clear(mv_genome_reader *reader) {
    mv_trial_clear(&reader->trial);
    g_free(reader->thresholds);
}
