/* Sources and meters that speak SCPI, over TCP or serial ports. */
#include "meter.h"
#include "serial.h"
#include "source.h"
#include <inttypes.h>
#include <matevo/hardware.h>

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
    {"compliance", MV_OPTION_REAL, "The instrument's own current limit; fills in {compliance}",
     .unit = "A", .min = 0, .max = INFINITY, .above_min = true, .resumable = true},
    {0}};

static const mv_option meter_options[] = {
    {"preset", MV_OPTION_CHOICE, "Takes the commands of a known instrument",
     .choices = SCPI_METER_PRESETS},
    UNIT_OPTIONS,
    {"read", MV_OPTION_TEXT, .help = "The query that takes a reading of {channel}"},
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

/* A link stays open until it fails, since an instrument may be slow to take a new connection. */
typedef struct bench {
    const mv_host *host;
    GPtrArray *links, *names;
    size_t source_count, meter_count, electrodes, readouts;
    scpi_source *sources;
    scpi_meter *meters;
    bool *lost; /* one a source: left out of parking, since it cannot be reached */
} bench;

static size_t width(const scpi_unit *unit) {
    return unit->channels->count;
}

/* Two electrodes on one output would make it jump between their voltages. */
static mv_status check_distinct_outputs(const bench *self, mv_error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const scpi_source *source = self->sources; source < self->sources + self->source_count;
         source++) {
        for (size_t i = 0; i < width(&source->unit); i++) {
            const mv_value *channel = source->unit.channels->items[i];
            g_autofree char *command = scpi_unit_expand(&source->unit, source->set, i, 0);
            const char *address = scpi_link_address(source->unit.link);
            if (!g_hash_table_add(seen, g_strconcat(address, " ", command, NULL))) {
                return mv_fail_at(error, channel, "channel %" PRId64 " of %s is listed twice",
                                  channel->integer, address);
            }
        }
    }
    return MV_OK;
}

static void offer_as_sync(const bench *self, const scpi_meter *meter) {
    for (size_t i = 0; i < self->source_count; i++) {
        scpi_source *source = &self->sources[i];
        if (source->unit.link == meter->unit.link && !source->spare_sync) {
            source->spare_sync = scpi_unit_expand(&meter->unit, meter->read, 0, 0);
        }
    }
}

static mv_status create(const mv_setup *setup, void **instance, mv_error *error) {
    const mv_value *sources = mv_get(setup->options, "source");
    const mv_value *meters = mv_get(setup->options, "meter");
    const double timeout = mv_get_real(setup->options, "timeout");
    bench *self = *instance = g_new(bench, 1);
    *self = (bench){.host = setup->host,
                    .links = g_ptr_array_new_with_free_func((GDestroyNotify)scpi_link_free),
                    .names = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                    .source_count = sources->count,
                    .meter_count = meters->count,
                    .sources = g_new0(scpi_source, sources->count),
                    .meters = g_new0(scpi_meter, meters->count),
                    .lost = g_new0(bool, sources->count)};
    for (size_t i = 0; i < sources->count; i++) {
        scpi_source *source = &self->sources[i];
        MV_TRY(scpi_unit_init(&source->unit, sources->items[i], timeout, self->links, error));
        MV_TRY(scpi_source_init(source, error));
        self->electrodes += width(&source->unit);
    }
    for (size_t i = 0; i < meters->count; i++) {
        scpi_meter *meter = &self->meters[i];
        MV_TRY(scpi_unit_init(&meter->unit, meters->items[i], timeout, self->links, error));
        MV_TRY(scpi_meter_init(meter, error));
        self->readouts += width(&meter->unit);
        offer_as_sync(self, meter);
    }
    return check_distinct_outputs(self, error);
}

static void destroy(void *instance) {
    bench *self = instance;
    for (size_t i = 0; i < self->source_count; i++) {
        scpi_source_clear(&self->sources[i]);
    }
    g_ptr_array_unref(self->links);
    g_ptr_array_unref(self->names);
    g_free(self->sources);
    g_free(self->meters);
    g_free(self->lost);
    g_free(self);
}

static void describe(void *instance, mv_device_info *info) {
    const bench *self = instance;
    info->electrodes = self->electrodes;
    info->readouts = self->readouts;
    info->noisy = true;
}

static mv_status identify(void *instance, const char *const **names, mv_error *error) {
    bench *self = instance;
    g_ptr_array_set_size(self->names, 0);
    for (guint i = 0; i < self->links->len; i++) {
        MV_TRY(scpi_link_identify(self->links->pdata[i], self->names, error));
    }
    *names = (const char *const *)self->names->pdata;
    return MV_OK;
}

/* Succeeds if any source answers, so that one dead instrument does not leave the others live. */
static mv_status connect_for_parking(bench *self, bool *unreachable, mv_error *error) {
    mv_status status = MV_FAILED;
    for (size_t i = 0; i < self->source_count; i++) {
        scpi_source *source = &self->sources[i];
        g_autofree double *volts = g_new(double, width(&source->unit));
        self->lost[i] = scpi_source_connect(source, self->host, true, error) != MV_OK ||
                        scpi_source_read_back(source, volts, error) != MV_OK;
        status = self->lost[i] ? status : MV_OK;
        for (size_t channel = 0; channel < width(&source->unit); channel++) {
            *unreachable++ = self->lost[i];
        }
    }
    return status;
}

static mv_status connect_all(void *instance, mv_connection *connection, mv_error *error) {
    bench *self = instance;
    if (connection->outputs_only) {
        return connect_for_parking(self, connection->unreachable, error);
    }
    for (size_t i = 0; i < self->source_count; i++) {
        self->lost[i] = false;
        MV_TRY(scpi_source_connect(&self->sources[i], self->host, false, error));
    }
    for (size_t i = 0; i < self->meter_count; i++) {
        const scpi_unit *unit = &self->meters[i].unit;
        MV_TRY(scpi_unit_prepare(unit, &unit->preset->meter, error));
    }
    return MV_OK;
}

static mv_status read_back(void *instance, double *volts, mv_error *error) {
    const bench *self = instance;
    for (size_t i = 0; i < self->source_count; i++) {
        MV_TRY(self->lost[i] ? MV_OK : scpi_source_read_back(&self->sources[i], volts, error));
        volts += width(&self->sources[i].unit);
    }
    return MV_OK;
}

static mv_status play(void *instance, mv_samples *samples, mv_error *error) {
    bench *self = instance;
    const double *volts = samples->volts;
    for (size_t i = 0; i < self->source_count; i++) {
        MV_TRY(self->lost[i] ? MV_OK : scpi_source_apply(&self->sources[i], volts, error));
        volts += width(&self->sources[i].unit);
    }
    samples->played = 1;
    double *readings = samples->readings;
    for (size_t i = 0; samples->read[0] && i < self->meter_count; i++) {
        MV_TRY(scpi_meter_read(&self->meters[i], readings, error));
        readings += width(&self->meters[i].unit);
    }
    return MV_OK;
}

static const mv_backend_ops ops = {.size = sizeof ops, .describe = describe};
static const mv_hardware_extension hardware = {
    .identify = identify, .connect = connect_all, .read_back = read_back, .play = play};
static const mv_extension extensions[] = {{MV_HARDWARE_EXTENSION, &hardware}, {0}};

MV_PLUGIN(.kind = MV_BACKEND, .name = "scpi",
          .help = "Drives sources and meters that speak SCPI, over TCP or serial ports",
          .options = options, .create = create, .destroy = destroy, .ops = &ops,
          .extensions = extensions);
