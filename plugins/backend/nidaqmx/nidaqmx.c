/* National Instruments modules, in the two set-ups of brains-py and with its names for things. */
#include "burst.h"

static const mv_option device_options[] = {
    {"activation_instrument", MV_OPTION_TEXT, "The module whose outputs drive the electrodes",
     .required = true},
    {"activation_channels", MV_OPTION_INT, "Its ao channels, in order", .min = 0, .max = 1023,
     .required = true, .list_depth = 1},
    {"activation_channel_mask", MV_OPTION_INT,
     "0 for each channel to leave alone and 1 for the others; all 0 leaves the device out",
     .min = 0, .max = 1, .list_depth = 1},
    {"readout_instrument", MV_OPTION_TEXT, "The module that reads the amplifiers",
     .required = true},
    {"readout_channels", MV_OPTION_INT, "Its ai channels, in order", .min = 0, .max = 1023,
     .required = true, .list_depth = 1},
    {0}};

static const mv_option options[] = {
    {"instrument_type", MV_OPTION_CHOICE,
     "Whether outputs and inputs share a start trigger, or are lined up by a spike on a wire",
     .choices = "cdaq_to_cdaq|cdaq_to_nidaq", .fallback = "cdaq_to_cdaq"},
    {"devices", MV_OPTION_GROUP,
     "The chips; their unmasked activation channels, in order, are the electrodes",
     .fields = device_options, .required = true, .list_depth = 1},
    {"activation_sampling_frequency", MV_OPTION_REAL, "The rate of the outputs", .unit = "Hz",
     .fallback = "1000", .min = 1, .max = 1e7},
    {"readout_sampling_frequency", MV_OPTION_REAL,
     "The rate of the inputs: a whole multiple of the outputs' rate; such readings are averaged",
     .unit = "Hz", .fallback = "1000", .min = 1, .max = 1e7},
    {"trigger_source", MV_OPTION_TEXT,
     "brains-py's key, of no effect: the driver is asked for the inputs' start trigger",
     .resumable = true},
    {"lag", MV_OPTION_INT,
     "cdaq_to_cdaq: the input samples that pass before an output is seen; raised to cover an "
     "input's filter delay",
     .fallback = "1", .min = 0, .max = 100000},
    {"sync_output_channel", MV_OPTION_INT,
     "cdaq_to_nidaq: the first device's ao channel that gives the 1 V spike", .fallback = "7",
     .min = 0, .max = 1023},
    {"sync_input_channel", MV_OPTION_INT, "cdaq_to_nidaq: the ai channel that it is wired to",
     .fallback = "7", .min = 0, .max = 1023},
    {"terminal", MV_OPTION_CHOICE, "How the inputs are referenced",
     .choices = "default|rse|nrse|differential", .fallback = "default"},
    {"readout_range", MV_OPTION_RANGE,
     "The voltages that the inputs expect; past them they count as saturated", .unit = "V",
     .fallback = "[-5, 5]"},
    {"timeout", MV_OPTION_REAL, "How long a burst of samples may overrun", .unit = "s",
     .fallback = "5", .min = 0, .max = 3600, .above_min = true, .resumable = true},
    {"library", MV_OPTION_PATH, "NI's library; by default, the system's libnidaqmx.so.1",
     .resumable = true},
    {0}};

typedef struct backend {
    const mv_host *host;
    ni_bench bench;
    bool introduced; /* what is remarkable about the instruments has been said */
} backend;

/* Gives 0 unless the ratio is whole, to within what cannot slip a sample in one burst. */
static size_t whole_ratio(double input_rate, double output_rate) {
    const double ratio = input_rate / output_rate, whole = round(ratio);
    return whole >= 1 && fabs(ratio - whole) <= 1e-7 * whole ? (size_t)whole : 0;
}

static double asked_output_rate(const ni_bench *bench) {
    return mv_get_real(bench->options, "activation_sampling_frequency");
}

static mv_status create(const mv_setup *setup, void **instance, mv_error *error) {
    backend *self = *instance = g_new0(backend, 1);
    self->host = setup->host;
    self->bench.options = setup->options;
    MV_TRY(ni_wiring_read(setup->options, &self->bench.wiring, error));
    const mv_value *input_rate = mv_get(setup->options, "readout_sampling_frequency");
    if (!whole_ratio(input_rate->real, asked_output_rate(&self->bench))) {
        return mv_fail_at(error, input_rate,
                          "readout_sampling_frequency must be a whole multiple of "
                          "activation_sampling_frequency");
    }
    return MV_OK;
}

static void destroy(void *instance) {
    ni_wiring_clear(&((backend *)instance)->bench.wiring);
    g_free(instance);
}

static void describe(void *instance, mv_device_info *info) {
    const ni_wiring *wiring = &((backend *)instance)->bench.wiring;
    info->electrodes = wiring->outputs->len;
    info->readouts = wiring->inputs->len;
    info->noisy = true;
}

static double period(void *instance) {
    return 1 / asked_output_rate(&((backend *)instance)->bench);
}

static mv_status identify(void *instance, const char *const **names,
                          G_GNUC_UNUSED mv_error *error) {
    *names = (const char *const *)((backend *)instance)->bench.wiring.instruments->pdata;
    return MV_OK;
}

static void reach(void *instance, G_GNUC_UNUSED size_t readout, double *reading,
                  G_GNUC_UNUSED double *current) {
    *reading = ni_saturation(&((backend *)instance)->bench);
}

/* Only delta-sigma inputs have the property. */
static mv_status learn_delays(ni_bench *bench, const ni_tasks *tasks, double rate,
                              mv_error *error) {
    const ni_wiring *wiring = &bench->wiring;
    bench->longest_delay = 0;
    for (guint i = 0; i < wiring->inputs->len + tasks->spike; i++) {
        const char *channel =
            i < wiring->inputs->len ? wiring->inputs->pdata[i] : wiring->sync_input;
        double delay = 0;
        int32_t units = NI_SECONDS;
        const int32_t result = tasks->ni->GetAIFilterDelay(tasks->input, channel, &delay);
        if (result != NI_UNSUPPORTED && result != NI_UNSUPPORTED_IN_TASK) {
            MV_TRY(ni_check(tasks->ni, result, "GetAIFilterDelay", error));
            MV_TRY(NI_CALL(tasks->ni, error, GetAIFilterDelayUnits, tasks->input, channel, &units));
        }
        delay *= units == NI_SECONDS ? rate : 1; /* otherwise it is in periods of the clock */
        bench->delays[i] = (size_t)fmin(fmax(ceil(delay - 1e-6), 0), 1e9);
        bench->longest_delay = MAX(bench->longest_delay, bench->delays[i]);
    }
    return MV_OK;
}

/* The driver rounds each rate to one that its clock can divide down to. */
static mv_status learn_rates(ni_bench *bench, bool outputs_only, mv_error *error) {
    g_auto(ni_tasks) tasks = {0};
    double output_rate, input_rate;
    MV_TRY(ni_tasks_make(bench, NI_FEWEST_SAMPLES, outputs_only ? 0 : NI_FEWEST_SAMPLES, &tasks,
                         error));
    MV_TRY(NI_CALL(tasks.ni, error, GetSampClkRate, tasks.output, &output_rate));
    bench->period = 1 / output_rate;
    if (outputs_only) {
        return MV_OK;
    }
    MV_TRY(NI_CALL(tasks.ni, error, GetSampClkRate, tasks.input, &input_rate));
    bench->oversampling = whole_ratio(input_rate, output_rate);
    if (!bench->oversampling) {
        return mv_fail(error, MV_BAD_INPUT,
                       "the driver coerced the sampling frequencies to %.9g Hz out and %.9g Hz in, "
                       "which is no whole multiple; choose rates that the modules have",
                       output_rate, input_rate);
    }
    return learn_delays(bench, &tasks, input_rate, error);
}

static void introduce(const backend *self) {
    const ni_bench *bench = &self->bench;
    if (fabs(bench->period * asked_output_rate(bench) - 1) > 1e-9) {
        mv_log(self->host, MV_NOTE, "the driver coerced the outputs' rate to %.9g Hz",
               1 / bench->period);
    }
    for (guint i = 0; i < bench->wiring.instruments->len; i++) {
        const char *name = bench->wiring.instruments->pdata[i];
        uint32_t simulated = 0;
        if (bench->ni.GetDevIsSimulated(name, &simulated) >= 0 && simulated) {
            mv_log(self->host, MV_WARNING, "%s is simulated by NI's driver: it measures nothing",
                   name);
        }
    }
}

static mv_status connect_modules(void *instance, mv_connection *connection, mv_error *error) {
    backend *self = instance;
    ni_bench *bench = &self->bench;
    MV_TRY(ni_library_load(mv_get_text(bench->options, "library"), &bench->ni, error));
    memcpy(bench->spans, connection->ranges, connection->electrodes * sizeof *bench->spans);
    MV_TRY(learn_rates(bench, connection->outputs_only, error));
    connection->period = bench->period;
    if (!self->introduced) {
        introduce(self);
        self->introduced = true;
    }
    return MV_OK;
}

static mv_status play(void *instance, mv_samples *samples, mv_error *error) {
    return ni_burst_play(&((backend *)instance)->bench, samples, error);
}

static const mv_backend_ops ops = {.size = sizeof ops, .describe = describe};
static const mv_hardware_extension hardware = {
    .period = period, .identify = identify, .connect = connect_modules, .play = play};
static const mv_reach_extension ranges = {reach};
static const mv_extension extensions[] = {
    {MV_HARDWARE_EXTENSION, &hardware}, {MV_REACH_EXTENSION, &ranges}, {0}};

MV_PLUGIN(.kind = MV_BACKEND, .name = "nidaqmx",
          .help = "Drives National Instruments modules through NI-DAQmx, as brains-py does",
          .options = options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);
