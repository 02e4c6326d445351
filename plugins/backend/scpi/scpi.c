/* Sources and meters that speak SCPI, over TCP or serial ports. */
#include "bench.h"
#include "serial.h"
#include <math.h>

/* clang-format off */
#define UNIT_OPTIONS                                                                               \
    {"address", MV_OPTION_TEXT, "HOST:PORT, HOST for port 5025, or the path of a serial port",     \
     .required = true, .resumable = true},                                                         \
    {"baud", MV_OPTION_CHOICE, "The speed of a serial port; the preset's, or 9600",                \
     .choices = SCPI_BAUD_RATES, .resumable = true},                                               \
    {"channels", MV_OPTION_INT, "The channels in use, in order; they fill in {channel}",           \
     .fallback = "[1]", .min = 0, .max = 1e9, .list_depth = 1},                                    \
    {"setup", MV_OPTION_TEXT, "Commands to follow the preset's, at the start and after faults",    \
     .list_depth = 1},                                                                             \
    {"compliance", MV_OPTION_REAL, "The instrument's own current limit; fills in {compliance}",    \
     .unit = "A", .min = 0, .max = INFINITY, .above_min = true, .resumable = true},                \
    {"in_compliance", MV_OPTION_TEXT, "The query that gives 1 if {channel} limits its current",    \
     .resumable = true},                                                                           \
    {"errors", MV_OPTION_TEXT, "The query of the error queue, such as SYST:ERR?", .resumable = true}
/* clang-format on */

static const mv_option source_options[] = {
    {"preset", MV_OPTION_CHOICE, "Takes the commands of a known instrument",
     .choices = SCPI_SOURCE_PRESETS},
    UNIT_OPTIONS,
    {"set", MV_OPTION_TEXT, .help = "The command that sets {channel} to {volts}"},
    {"get", MV_OPTION_TEXT, "The query of the voltage of {channel}", .resumable = true},
    {"tolerance", MV_OPTION_REAL, "Without `errors`: how far `get` may be from what was just set",
     .unit = "V", .fallback = "0.001", .min = 0, .max = INFINITY, .resumable = true},
    {"sync", MV_OPTION_TEXT,
     "Without `errors` and `get`: a query that is answered once a voltage is set (*OPC?)",
     .resumable = true},
    {"output_state", MV_OPTION_TEXT, .help = "The query that gives 0 if {channel} is switched off"},
    {"output_on", MV_OPTION_TEXT, .help = "The command that switches {channel} on"},
    {"slew", MV_OPTION_REAL, "The instrument's own slew limit; fills in {slew}", .unit = "V/s",
     .min = 0, .max = INFINITY, .above_min = true, .resumable = true},
    {0}};

static const mv_option meter_options[] = {
    {"preset", MV_OPTION_CHOICE, "Takes the commands of a known instrument",
     .choices = SCPI_METER_PRESETS},
    UNIT_OPTIONS,
    {"read", MV_OPTION_TEXT, .help = "The query that takes a reading of {channel}"},
    {"get", MV_OPTION_TEXT, "If it is a source too: the query of its voltage, which must be 0",
     .resumable = true},
    {"field", MV_OPTION_INT, "Which of a reply's comma-separated fields is the reading, from 1",
     .min = 1, .max = 1000},
    {"scale", MV_OPTION_REAL, "The reply times this is nA; the default suits amperes",
     .fallback = "1e9"},
    {0}};

static const mv_option options[] = {
    {"source", MV_OPTION_GROUP, "The voltage sources; their channels, in order, are the electrodes",
     .fields = source_options, .required = true, .list_depth = 1},
    {"meter", MV_OPTION_GROUP, "The meters; their channels, in order, are the read-outs",
     .fields = meter_options, .required = true, .list_depth = 1},
    {"timeout", MV_OPTION_REAL, "How long an instrument may take to reply", .unit = "s",
     .fallback = "2", .min = 0, .max = 3600, .above_min = true, .resumable = true},
    {0}};

static mv_status create(const mv_setup *setup, void **instance, mv_error *error) {
    return scpi_bench_init(*instance = g_new0(scpi_bench, 1), setup, error);
}

static void destroy(void *instance) {
    scpi_bench_clear(instance);
    g_free(instance);
}

static void describe(void *instance, mv_device_info *info) {
    const scpi_bench *self = instance;
    info->electrodes = self->electrodes;
    info->readouts = self->readouts;
    info->noisy = true;
}

static mv_status identify(void *instance, const char *const **names, mv_error *error) {
    scpi_bench *self = instance;
    g_ptr_array_set_size(self->names, 0);
    for (guint i = 0; i < self->links->len; i++) {
        MV_TRY(scpi_link_identify(self->links->pdata[i], self->names, error));
    }
    *names = (const char *const *)self->names->pdata;
    return MV_OK;
}

/* The current comes through a source, and through the meter's own if it is one. */
static void reach(void *instance, size_t readout, double *reading, double *current) {
    const scpi_bench *self = instance;
    const scpi_meter *meter = self->meters;
    for (; readout >= scpi_width(&meter->unit); meter++) {
        readout -= scpi_width(&meter->unit);
    }
    double amperes = 0;
    for (size_t i = 0; i < self->source_count; i++) {
        for (size_t channel = 0; channel < scpi_width(&self->sources[i].unit); channel++) {
            amperes = fmax(amperes, self->sources[i].outputs[channel].compliance);
        }
    }
    size_t index;
    const scpi_source *own = scpi_bench_source_of(self, meter, readout, &index);
    *reading = meter->ranges[readout];
    *current = 1e9 * (own ? fmin(amperes, own->outputs[index].compliance) : amperes);
}

static mv_status connect_all(void *instance, mv_connection *connection, mv_error *error) {
    return scpi_bench_connect(instance, connection, error);
}

static mv_status read_back(void *instance, double *volts, mv_error *error) {
    const scpi_bench *self = instance;
    for (const scpi_source *source = self->sources; source < self->sources + self->source_count;
         source++) {
        MV_TRY(source->lost ? MV_OK : scpi_source_read_back(source, volts, error));
        volts += scpi_width(&source->unit);
    }
    return MV_OK;
}

static mv_status read_meters(const scpi_bench *self, double *readings, mv_error *error) {
    double wait = 0;
    for (size_t i = 0; i < self->meter_count; i++) {
        wait = fmax(wait, self->meters[i].wait);
    }
    if (wait > 0) {
        g_usleep((gulong)(fmin(wait, 3600) * G_USEC_PER_SEC));
    }
    for (size_t i = 0; i < self->meter_count; i++) {
        MV_TRY(scpi_meter_read(&self->meters[i], readings, error));
        readings += scpi_width(&self->meters[i].unit);
    }
    return MV_OK;
}

static mv_status play(void *instance, mv_samples *samples, mv_error *error) {
    scpi_bench *self = instance;
    const double *volts = samples->volts;
    for (scpi_source *source = self->sources; source < self->sources + self->source_count;
         source++) {
        MV_TRY(source->lost ? MV_OK : scpi_source_apply(source, volts, error));
        volts += scpi_width(&source->unit);
    }
    samples->played = 1;
    if (!samples->read[0]) {
        return MV_OK;
    }
    MV_TRY(read_meters(self, samples->readings, error));
    for (size_t i = 0; i < self->all_source_count; i++) {
        MV_TRY(scpi_source_vouch(&self->sources[i], &samples->in_compliance, error));
    }
    return MV_OK;
}

static const mv_backend_ops ops = {.size = sizeof ops, .describe = describe};
static const mv_hardware_extension hardware = {
    .identify = identify, .connect = connect_all, .read_back = read_back, .play = play};
static const mv_reach_extension ranges = {reach};
static const mv_extension extensions[] = {
    {MV_HARDWARE_EXTENSION, &hardware}, {MV_REACH_EXTENSION, &ranges}, {0}};

MV_PLUGIN(.kind = MV_BACKEND, .name = "scpi",
          .help = "Drives sources and meters that speak SCPI, over TCP or serial ports",
          .options = options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);
