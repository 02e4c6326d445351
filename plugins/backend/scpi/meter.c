#include "meter.h"

mv_status scpi_meter_init(scpi_meter *meter, mv_error *error) {
    const scpi_unit *unit = &meter->unit;
    meter->read = scpi_unit_template(unit, "read", unit->preset->read);
    meter->field =
        mv_get(unit->options, "field") ? mv_get_size(unit->options, "field") : unit->preset->field;
    if (!meter->read) {
        return mv_fail_at(error, unit->options, "a meter needs a `preset` or a `read` command");
    }
    if (mv_get_real(unit->options, "scale") == 0) {
        return mv_fail_at(error, mv_get(unit->options, "scale"), "scale cannot be 0");
    }
    return scpi_unit_check_per_channel(unit, "read", meter->read, error);
}

mv_status scpi_meter_read(const scpi_meter *meter, double *readings, mv_error *error) {
    const scpi_unit *unit = &meter->unit;
    for (size_t i = 0; i < unit->channels->count; i++) {
        MV_TRY(scpi_unit_ask_number(unit, meter->read, i, meter->field, &readings[i], error));
        readings[i] *= mv_get_real(unit->options, "scale");
    }
    return scpi_unit_check_errors(unit, error);
}
