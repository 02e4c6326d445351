#include "burst.h"

/* With no trigger, the input has this long to start before the spike. */
static const double lead_seconds = 0.04;
static const double weakest_spike = 0.25 * NI_SPIKE_VOLTS;
enum { MOST_VALUES = 1 << 26 };

typedef struct burst {
    ni_bench *bench;
    mv_samples *samples;
    size_t lead; /* output samples before the guard's; they hold its first, and end in the spike */
    size_t output_count, input_count, output_width, input_width;
    double *output, *input; /* count x width */
    double timeout;
} burst;

double ni_saturation(const ni_bench *bench) {
    const mv_value *const *ends = mv_get(bench->options, "readout_range")->items;
    return fmax(fabs(ends[0]->real), fabs(ends[1]->real));
}

/* With a shared trigger. A `lag` that was measured with a wire includes the filter's delay. */
static size_t lag_of(const ni_bench *bench, size_t delay) {
    return MAX(mv_get_size(bench->options, "lag"), delay ? delay + 1 : 0);
}

static burst plan(ni_bench *bench, mv_samples *samples) {
    bool reading = false;
    for (size_t i = 0; i < samples->count; i++) {
        reading = reading || samples->read[i];
    }
    const bool spike = reading && bench->wiring.sync_output;
    burst made = {.bench = bench,
                  .samples = samples,
                  .lead = spike ? (size_t)ceil(lead_seconds / bench->period) + 1 : 0,
                  .output_width = bench->wiring.outputs->len + spike,
                  .input_width = bench->wiring.inputs->len + spike};
    made.output_count = MAX(made.lead + samples->count, NI_FEWEST_SAMPLES);
    if (reading) {
        made.input_count = (made.output_count + made.lead) * bench->oversampling +
                           (spike ? 2 * bench->longest_delay : lag_of(bench, bench->longest_delay));
    }
    made.timeout = fmax((double)made.output_count,
                        (double)made.input_count / (double)MAX(bench->oversampling, 1)) *
                       bench->period +
                   mv_get_real(bench->options, "timeout");
    return made;
}

static void fill_output(const burst *self) {
    const size_t electrodes = self->bench->wiring.outputs->len;
    for (size_t row = 0; row < self->output_count; row++) {
        const size_t sample = MIN(row - MIN(row, self->lead), self->samples->count - 1);
        for (size_t i = 0; i < electrodes; i++) {
            const double volts = self->samples->volts[sample * electrodes + i];
            mv_range *span = &self->bench->spans[i]; /* a ramp may come from outside the range */
            *span = (mv_range){fmin(span->low, volts), fmax(span->high, volts)};
            self->output[row * self->output_width + i] = volts;
        }
    }
    if (self->lead) {
        self->output[self->lead * self->output_width - 1] = NI_SPIKE_VOLTS;
    }
}

static mv_status write_output(const burst *self, const ni_tasks *tasks, mv_error *error) {
    int32_t written = 0;
    MV_TRY(NI_CALL(tasks->ni, error, WriteAnalogF64, tasks->output, (int32_t)self->output_count,
                   false, self->timeout, NI_BY_SCAN, self->output, &written, NULL));
    return (size_t)written == self->output_count
               ? MV_OK
               : mv_fail(error, MV_FAILED, "DAQmx took only %d of %zu samples", (int)written,
                         self->output_count);
}

static mv_status acquire(const burst *self, const ni_tasks *tasks, mv_error *error) {
    int32_t read = 0;
    MV_TRY(NI_CALL(tasks->ni, error, StartTask, tasks->input));
    MV_TRY(NI_CALL(tasks->ni, error, ReadAnalogF64, tasks->input, (int32_t)self->input_count,
                   self->timeout, NI_BY_SCAN, self->input,
                   (uint32_t)(self->input_count * self->input_width), &read, NULL));
    return (size_t)read == self->input_count
               ? MV_OK
               : mv_fail(error, MV_FAILED, "DAQmx gave only %d of %zu samples", (int)read,
                         self->input_count);
}

/* The count of an output that did not finish is believed only if it has stopped changing. */
static size_t count_played(const burst *self, const ni_tasks *tasks) {
    ni_count before = 0, after = 0;
    bool known = tasks->ni->GetWriteTotalSampPerChanGenerated(tasks->output, &before) >= 0;
    g_usleep((gulong)((2 * self->bench->period + 0.01) * G_USEC_PER_SEC));
    known = known && tasks->ni->GetWriteTotalSampPerChanGenerated(tasks->output, &after) >= 0;
    if (!known || before != after) {
        return MV_PLAYED_UNKNOWN;
    }
    const size_t own = after > self->lead ? (size_t)after - self->lead : after > 0;
    return MIN(own, self->samples->count);
}

static mv_status run(const burst *self, mv_error *error) {
    g_auto(ni_tasks) tasks = {0};
    MV_TRY(ni_tasks_make(self->bench, self->output_count, self->input_count, &tasks, error));
    MV_TRY(write_output(self, &tasks, error));
    MV_TRY(NI_CALL(tasks.ni, error, StartTask, tasks.output));
    const mv_status acquired = tasks.input ? acquire(self, &tasks, error) : MV_OK;
    /* Even after a failed read the output runs to its end, so that its voltages are known. */
    const mv_status finished = NI_CALL(tasks.ni, acquired == MV_OK ? error : &(mv_error){0},
                                       WaitUntilTaskDone, tasks.output, self->timeout);
    self->samples->played = finished == MV_OK ? self->samples->count : count_played(self, &tasks);
    return acquired != MV_OK ? acquired : finished;
}

/* The input sample that follows the spike, which is as long as one output sample. */
static mv_status find_spike_end(const burst *self, size_t *first, mv_error *error) {
    const size_t oversampling = self->bench->oversampling;
    const size_t searched = self->input_count - self->bench->longest_delay -
                            (self->samples->count + 1) * oversampling + 1;
    const double *wire = self->input + self->input_width - 1;
    double peak = 0;
    for (size_t i = 0; i < searched; i++) {
        peak = fmax(peak, wire[i * self->input_width]);
    }
    size_t edge = 0;
    while (peak >= weakest_spike && wire[edge * self->input_width] < peak / 2) {
        edge++;
    }
    if (edge == 0) { /* no spike, or one that had begun before the input started */
        return mv_fail(error, MV_FAILED, "the spike was not seen on %s; is %s wired to it?",
                       self->bench->wiring.sync_input, self->bench->wiring.sync_output);
    }
    *first = edge + oversampling;
    return MV_OK;
}

/* The mean of one output sample's scans; but one that is saturated must not be averaged away. */
static double reading_from(const burst *self, size_t first, size_t readout, double saturation) {
    double sum = 0;
    for (size_t scan = first; scan < first + self->bench->oversampling; scan++) {
        const double volts = self->input[scan * self->input_width + readout];
        if (fabs(volts) >= saturation) {
            return volts;
        }
        sum += volts;
    }
    return sum / (double)self->bench->oversampling;
}

static mv_status take_readings(const burst *self, mv_error *error) {
    const ni_bench *bench = self->bench;
    const size_t readouts = bench->wiring.inputs->len;
    const double saturation = ni_saturation(bench);
    size_t start = 0;
    if (self->lead) {
        MV_TRY(find_spike_end(self, &start, error));
        start -= MIN(start, bench->delays[readouts]);
    }
    for (size_t i = 0; i < readouts; i++) {
        const size_t first =
            self->lead ? start + bench->delays[i] : lag_of(bench, bench->delays[i]);
        for (size_t sample = 0, row = 0; sample < self->samples->count; sample++) {
            if (self->samples->read[sample]) {
                self->samples->readings[row++ * readouts + i] =
                    reading_from(self, first + sample * bench->oversampling, i, saturation);
            }
        }
    }
    return MV_OK;
}

mv_status ni_burst_play(ni_bench *bench, mv_samples *samples, mv_error *error) {
    samples->played = 0;
    burst self = plan(bench, samples);
    if (MAX(self.input_count * self.input_width, self.output_count * self.output_width) >
        MOST_VALUES) {
        return mv_fail(error, MV_BAD_INPUT, "the sampling frequencies need too large a buffer");
    }
    g_autofree double *output = self.output = g_new0(double, self.output_count *self.output_width);
    g_autofree double *input = self.input = g_new0(double, self.input_count *self.input_width);
    fill_output(&self);
    MV_TRY(run(&self, error));
    return input ? take_readings(&self, error) : MV_OK;
}
