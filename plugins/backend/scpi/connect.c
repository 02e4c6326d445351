/* Connecting: look at every output, send the set-ups, and see that nothing has moved. */
#include "bench.h"

static mv_status reach_for_parking(const scpi_bench *self, scpi_source *source,
                                   const double *presumed, mv_error *error) {
    g_autofree double *volts = g_new(double, scpi_width(&source->unit));
    MV_TRY(scpi_source_open(source, self->host, presumed, error));
    if (!self->disturbed) { /* an instrument that has restarted may need it */
        MV_TRY(scpi_source_set_up(source, NULL, error));
        MV_TRY(scpi_unit_set_up(&source->unit, NULL, error));
    }
    return scpi_source_read_back(source, volts, error);
}

/* Succeeds if any source answers, so that one dead instrument does not leave the others live. */
static mv_status connect_for_parking(scpi_bench *self, mv_connection *connection, mv_error *error) {
    mv_status status = MV_FAILED;
    for (size_t i = 0, electrode = 0; i < self->source_count; i++) {
        scpi_source *source = &self->sources[i];
        source->lost =
            reach_for_parking(self, source, connection->volts + electrode, error) != MV_OK;
        status = source->lost ? status : MV_OK;
        for (size_t channel = 0; channel < scpi_width(&source->unit); channel++) {
            connection->unreachable[electrode++] = source->lost;
        }
    }
    return status;
}

static mv_status open_all(scpi_bench *self, const double *presumed, mv_error *error) {
    for (size_t i = 0; i < self->all_source_count; i++) {
        scpi_source *source = &self->sources[i];
        MV_TRY(scpi_source_open(source, self->host, source->of_meter ? NULL : presumed, error));
        presumed += source->of_meter ? 0 : scpi_width(&source->unit);
    }
    for (size_t i = 0; i < self->meter_count; i++) {
        const scpi_unit *unit = &self->meters[i].unit;
        MV_TRY(scpi_unit_open(unit, &unit->preset->meter, error));
    }
    return MV_OK;
}

static mv_status set_up_meter(const scpi_bench *self, const scpi_meter *meter,
                              const double *largest, mv_error *error) {
    MV_TRY(scpi_unit_set_up(&meter->unit, &meter->unit.preset->meter, error));
    for (size_t i = 0, unused; i < scpi_width(&meter->unit); i++) {
        const scpi_source *source = scpi_bench_source_of(self, meter, i, &unused);
        if (source && !mv_get(source->unit.options, "compliance")) {
            MV_TRY(scpi_meter_narrow(meter, i, largest[i], error));
        }
    }
    return MV_OK;
}

/* The user's commands come last, so that they hold. */
static mv_status set_up_all(scpi_bench *self, const mv_connection *connection, mv_error *error) {
    for (size_t i = 0, electrode = 0; i < self->all_source_count; i++) {
        scpi_source *source = &self->sources[i];
        MV_TRY(scpi_source_set_up(source, source->of_meter ? NULL : connection->ranges + electrode,
                                  error));
        electrode += scpi_width(&source->unit);
    }
    for (size_t i = 0, readout = 0; i < self->meter_count; i++) {
        MV_TRY(set_up_meter(self, &self->meters[i], connection->largest_readings + readout, error));
        readout += scpi_width(&self->meters[i].unit);
    }
    for (size_t i = 0; i < self->source_count; i++) {
        MV_TRY(scpi_unit_set_up(&self->sources[i].unit, NULL, error));
    }
    for (size_t i = 0; i < self->meter_count; i++) {
        MV_TRY(scpi_unit_set_up(&self->meters[i].unit, NULL, error));
    }
    return MV_OK;
}

/* Also after a set-up that failed halfway: what it has moved is the graver news. */
static mv_status inspect_sources(scpi_bench *self, mv_status status, mv_error *error) {
    for (size_t i = 0; !self->disturbed && i < self->all_source_count; i++) {
        mv_error cause;
        if (scpi_link_is_open(self->sources[i].unit.link) &&
            scpi_source_inspect(&self->sources[i], &self->disturbed, &cause) != MV_OK &&
            (status == MV_OK || self->disturbed)) {
            status =
                mv_fail(error, self->disturbed ? MV_BAD_INPUT : MV_FAILED, "%s", cause.message);
        }
    }
    return status;
}

mv_status scpi_bench_connect(scpi_bench *self, mv_connection *connection, mv_error *error) {
    for (size_t i = 0; i < self->all_source_count; i++) {
        self->sources[i].parking = connection->outputs_only;
        self->sources[i].lost = false;
    }
    if (connection->outputs_only) {
        return connect_for_parking(self, connection, error);
    }
    MV_TRY(open_all(self, connection->volts, error));
    const mv_status status = inspect_sources(self, set_up_all(self, connection, error), error);
    connection->disturbed = self->disturbed;
    MV_TRY(status);
    for (size_t i = 0; i < self->meter_count; i++) {
        MV_TRY(scpi_meter_inspect(&self->meters[i], error));
    }
    for (size_t i = self->source_count; i < self->all_source_count; i++) {
        MV_TRY(scpi_source_switch_on(&self->sources[i], error));
    }
    return MV_OK;
}
