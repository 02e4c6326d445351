#include "bench.h"

#include "harmless.h"
#include <inttypes.h>

/* Two electrodes on one output would make it jump between their voltages. */
static mv_status check_distinct_outputs(const scpi_bench *self, mv_error *error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const scpi_source *source = self->sources; source < self->sources + self->source_count;
         source++) {
        for (size_t i = 0; i < scpi_width(&source->unit); i++) {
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

static void offer_as_sync(const scpi_bench *self, const scpi_meter *meter) {
    for (size_t i = 0; i < self->source_count; i++) {
        scpi_source *source = &self->sources[i];
        if (source->unit.link == meter->unit.link && !source->spare_sync) {
            source->spare_sync = scpi_unit_expand(&meter->unit, meter->read, 0, 0);
        }
    }
}

const scpi_source *scpi_bench_source_of(const scpi_bench *self, const scpi_meter *meter,
                                        size_t index, size_t *source_index) {
    const int64_t channel = meter->unit.channels->items[index]->integer;
    for (const scpi_source *source = self->sources; source < self->sources + self->all_source_count;
         source++) {
        for (size_t i = 0; source->unit.link == meter->unit.link && i < scpi_width(&source->unit);
             i++) {
            if (source->unit.channels->items[i]->integer == channel) {
                *source_index = i;
                return source;
            }
        }
    }
    return NULL;
}

/* A meter that can source does so on each channel, also on those that are no electrode. */
static mv_status add_inner_source(scpi_bench *self, const scpi_meter *meter, mv_error *error) {
    const scpi_unit *unit = &meter->unit;
    const mv_value **items = g_new(const mv_value *, scpi_width(unit));
    mv_value *channels = g_memdup2(unit->channels, sizeof *channels);
    g_ptr_array_add(self->channel_lists, items);
    g_ptr_array_add(self->channel_lists, channels);
    channels->items = items;
    channels->count = 0;
    for (size_t i = 0, unused;
         scpi_unit_template(unit, "get", unit->preset->get) && i < scpi_width(unit); i++) {
        if (!scpi_bench_source_of(self, meter, i, &unused)) {
            items[channels->count++] = unit->channels->items[i];
        }
    }
    if (channels->count == 0) {
        const mv_value *idle = mv_get(unit->options, "compliance");
        idle = idle ? idle : mv_get(unit->options, "in_compliance");
        return idle ? mv_fail_at(error, idle,
                                 "%s would have no effect: a meter takes it only if it is a source "
                                 "that is not listed as one",
                                 idle->key)
                    : MV_OK;
    }
    scpi_source *source = &self->sources[self->all_source_count++];
    *source = (scpi_source){.unit = *unit, .of_meter = true};
    source->unit.channels = channels;
    return scpi_source_init(source, error);
}

static mv_status check_harmless(const scpi_bench *self, const scpi_unit *unit, mv_error *error) {
    MV_TRY(scpi_check_harmless(unit, NULL, error));
    for (size_t i = 0; i < self->all_source_count; i++) {
        const scpi_source *source = &self->sources[i];
        MV_TRY(source->unit.link == unit->link ? scpi_check_harmless(unit, source, error) : MV_OK);
    }
    return MV_OK;
}

mv_status scpi_bench_init(scpi_bench *self, const mv_setup *setup, mv_error *error) {
    const mv_value *sources = mv_get(setup->options, "source");
    const mv_value *meters = mv_get(setup->options, "meter");
    const double timeout = mv_get_real(setup->options, "timeout");
    *self = (scpi_bench){.host = setup->host,
                         .links = g_ptr_array_new_with_free_func((GDestroyNotify)scpi_link_free),
                         .names = g_ptr_array_new_null_terminated(1, g_free, TRUE),
                         .source_count = sources->count,
                         .all_source_count = sources->count,
                         .meter_count = meters->count,
                         .sources = g_new0(scpi_source, sources->count + meters->count),
                         .meters = g_new0(scpi_meter, meters->count),
                         .channel_lists = g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < sources->count; i++) {
        scpi_source *source = &self->sources[i];
        MV_TRY(scpi_unit_init(&source->unit, sources->items[i], timeout, self->links, error));
        MV_TRY(scpi_source_init(source, error));
        self->electrodes += scpi_width(&source->unit);
    }
    for (size_t i = 0; i < meters->count; i++) {
        scpi_meter *meter = &self->meters[i];
        MV_TRY(scpi_unit_init(&meter->unit, meters->items[i], timeout, self->links, error));
        MV_TRY(scpi_meter_init(meter, error));
        MV_TRY(add_inner_source(self, meter, error));
        self->readouts += scpi_width(&meter->unit);
        offer_as_sync(self, meter);
    }
    for (size_t i = 0; i < sources->count; i++) {
        MV_TRY(check_harmless(self, &self->sources[i].unit, error));
    }
    for (size_t i = 0; i < meters->count; i++) {
        MV_TRY(check_harmless(self, &self->meters[i].unit, error));
    }
    return check_distinct_outputs(self, error);
}

void scpi_bench_clear(scpi_bench *self) {
    for (size_t i = 0; i < self->all_source_count; i++) {
        scpi_source_clear(&self->sources[i]);
    }
    for (size_t i = 0; i < self->meter_count; i++) {
        scpi_meter_clear(&self->meters[i]);
    }
    g_ptr_array_unref(self->links);
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->channel_lists);
    g_free(self->sources);
    g_free(self->meters);
}
