#include "meter.h"

#include <math.h>

static const double line_seconds = 0.02; /* a cycle of the slowest mains */
static const double headroom = 1.04;     /* a range reaches 5% past its name */

static double scale_of(const scpi_meter *meter) {
    return fabs(mv_get_real(meter->unit.options, "scale"));
}

mv_status scpi_meter_init(scpi_meter *meter, mv_error *error) {
    const scpi_unit *unit = &meter->unit;
    meter->read = scpi_unit_template(unit, "read", unit->preset->read);
    meter->field =
        mv_get(unit->options, "field") ? mv_get_size(unit->options, "field") : unit->preset->field;
    const double low = mv_get(unit->options, "setup") ? 0 : unit->preset->amperes.low;
    meter->ranges = g_new(double, unit->channels->count);
    for (size_t i = 0; i < unit->channels->count; i++) {
        meter->ranges[i] = low > 0 ? low * scale_of(meter) : INFINITY;
    }
    if (!meter->read) {
        return mv_fail_at(error, unit->options, "a meter needs a `preset` or a `read` command");
    }
    if (mv_get_real(unit->options, "scale") == 0) {
        return mv_fail_at(error, mv_get(unit->options, "scale"), "scale cannot be 0");
    }
    return scpi_unit_check_per_channel(unit, "read", meter->read, error);
}

void scpi_meter_clear(scpi_meter *meter) {
    g_free(meter->ranges);
}

mv_status scpi_meter_narrow(const scpi_meter *meter, size_t index, double largest,
                            mv_error *error) {
    const scpi_unit *unit = &meter->unit;
    const double wanted = headroom * largest / scale_of(meter);
    double present = 0;
    if (unit->preset->amperes.set) {
        MV_TRY(scpi_unit_ask_number(unit, unit->preset->compliance, index, 0, &present, error));
    }
    return present > wanted
               ? scpi_unit_set_range(unit, &unit->preset->amperes, index, wanted, error)
               : MV_OK;
}

mv_status scpi_meter_inspect(scpi_meter *meter, mv_error *error) {
    const scpi_unit *unit = &meter->unit;
    meter->wait = 0;
    for (size_t i = 0; i < unit->channels->count; i++) {
        MV_TRY(scpi_unit_ask_range(unit, &unit->preset->amperes, i, &meter->ranges[i], error));
        meter->ranges[i] *= scale_of(meter);
        if (unit->preset->aperture) {
            double seconds, cycles;
            MV_TRY(scpi_unit_ask_number(unit, unit->preset->aperture, i, 0, &seconds, error));
            MV_TRY(scpi_unit_ask_number(unit, unit->preset->line_cycles, i, 0, &cycles, error));
            meter->wait = fmax(meter->wait, fmax(seconds, cycles * line_seconds) + line_seconds);
        }
    }
    return MV_OK;
}

mv_status scpi_meter_read(const scpi_meter *meter, double *readings, mv_error *error) {
    const scpi_unit *unit = &meter->unit;
    for (size_t i = 0; i < unit->channels->count; i++) {
        MV_TRY(scpi_unit_ask_reading(unit, meter->read, i, meter->field, &readings[i], error));
        readings[i] *= mv_get_real(unit->options, "scale");
    }
    return scpi_unit_check_errors(unit, error);
}
