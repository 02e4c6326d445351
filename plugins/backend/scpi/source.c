#include "source.h"

#include "common/system/text.h"
#include <inttypes.h>
#include <math.h>

static bool setup_uses(const scpi_unit *unit, const char *placeholder) {
    bool used = false;
    for (const char *const *command = unit->preset->source.setup; *command; command++) {
        used = used || strstr(*command, placeholder);
    }
    const mv_value *setup = mv_get(unit->options, "setup");
    for (size_t i = 0; setup && i < setup->count; i++) {
        used = used || strstr(setup->items[i]->text, placeholder);
    }
    return used;
}

/* A limit that the user believes in must not go unsent. */
static mv_status check_limit_is_sent(const scpi_unit *unit, const char *key, mv_error *error) {
    const mv_value *limit = mv_get(unit->options, key);
    g_autofree char *placeholder = g_strconcat("{", key, "}", NULL);
    if (limit && !setup_uses(unit, placeholder)) {
        return mv_fail_at(error, limit, "%s would have no effect: no set-up command holds %s", key,
                          placeholder);
    }
    return MV_OK;
}

mv_status scpi_source_init(scpi_source *source, mv_error *error) {
    const scpi_unit *unit = &source->unit;
    source->set = scpi_unit_template(unit, "set", unit->preset->set);
    source->get = scpi_unit_template(unit, "get", unit->preset->get);
    source->sync = source->get || unit->errors ? NULL : scpi_unit_template(unit, "sync", "*OPC?");
    source->output_state = scpi_unit_template(unit, "output_state", unit->preset->output_state);
    source->output_on = scpi_unit_template(unit, "output_on", unit->preset->output_on);
    source->outputs = g_new0(scpi_output, unit->channels->count);
    if (!source->set) {
        return mv_fail_at(error, unit->options, "a source needs a `preset` or a `set` command");
    }
    if (!source->output_state != !source->output_on) {
        return mv_fail_at(error, unit->options, "output_state and output_on go together");
    }
    MV_TRY(scpi_unit_check_per_channel(unit, "set", source->set, error));
    MV_TRY(scpi_unit_check_per_channel(unit, "get", source->get, error));
    MV_TRY(scpi_unit_check_per_channel(unit, "output_state", source->output_state, error));
    MV_TRY(scpi_unit_check_per_channel(unit, "output_on", source->output_on, error));
    MV_TRY(check_limit_is_sent(unit, "slew", error));
    return check_limit_is_sent(unit, "compliance", error);
}

void scpi_source_clear(scpi_source *source) {
    g_free(source->outputs);
    g_free(source->spare_sync);
}

static mv_status find_output(scpi_source *source, size_t index, mv_error *error) {
    const scpi_unit *unit = &source->unit;
    scpi_output *output = &source->outputs[index];
    double on = 1;
    if (source->output_state) {
        MV_TRY(scpi_unit_ask_number(unit, source->output_state, index, 0, &on, error));
    }
    output->volts = NAN;
    output->off = on == 0;
    if (output->off && output->was_on && !source->parking) { /* by a person or an interlock */
        return mv_fail(error, MV_BAD_INPUT, "channel %" PRId64 " of %s has been switched off",
                       unit->channels->items[index]->integer, scpi_link_address(unit->link));
    }
    output->was_on = output->was_on || !output->off;
    return MV_OK;
}

/* Finds out before anything moves whether samples can be confirmed. */
static mv_status try_sync(scpi_source *source, const mv_host *host, mv_error *error) {
    const scpi_unit *unit = &source->unit;
    if (scpi_unit_await(unit, source->sync, error) == MV_OK) {
        source->sync_answered = true;
        return MV_OK;
    }
    if (source->sync_answered || !source->spare_sync || mv_get(unit->options, "sync")) {
        return mv_fail(error, MV_FAILED,
                       "%s; a source needs a `get`, `errors` or `sync` query that it answers",
                       error->message);
    }
    mv_log(host, MV_WARNING,
           "%s, so each sample is confirmed by a reading; give the source a `get`, `errors` or "
           "`sync` query to avoid that",
           error->message);
    source->sync = source->spare_sync;
    return scpi_link_open(unit->link, error);
}

mv_status scpi_source_connect(scpi_source *source, const mv_host *host, bool parking,
                              mv_error *error) {
    const scpi_unit *unit = &source->unit;
    if (source->unconfirmed && source->breaks != scpi_link_breaks(unit->link)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "with sync: \"\" nothing tells which voltages reached %s before the link "
                       "failed, so no move is safe",
                       scpi_link_address(unit->link));
    }
    source->parking = parking;
    MV_TRY(scpi_unit_prepare(unit, &unit->preset->source, error));
    if (source->sync && source->sync != source->spare_sync) {
        MV_TRY(try_sync(source, host, error));
    }
    for (size_t i = 0; i < source->unit.channels->count; i++) {
        MV_TRY(find_output(source, i, error));
    }
    return MV_OK;
}

/* An output that is off is at 0 V, whatever level it is programmed to. */
mv_status scpi_source_read_back(const scpi_source *source, double *volts, mv_error *error) {
    for (size_t i = 0; i < source->unit.channels->count; i++) {
        if (source->outputs[i].off) {
            volts[i] = 0;
        } else if (source->get) {
            MV_TRY(scpi_unit_ask_number(&source->unit, source->get, i, 0, &volts[i], error));
        }
    }
    return MV_OK;
}

static mv_status confirm_by_reading(const scpi_source *source, size_t index, double volts,
                                    mv_error *error) {
    const scpi_unit *unit = &source->unit;
    double reported;
    MV_TRY(scpi_unit_ask_number(unit, source->get, index, 0, &reported, error));
    if (fabs(reported - volts) > mv_get_real(unit->options, "tolerance")) {
        scpi_link_abort(unit->link);
        return mv_fail(error, MV_FAILED,
                       "%s reports %s V on channel %" PRId64 ", which was set to %s V; if it "
                       "rounds so coarsely, raise the source's `tolerance`",
                       scpi_link_address(unit->link), mv_format_real(reported).text,
                       unit->channels->items[index]->integer, mv_format_real(volts).text);
    }
    return MV_OK;
}

/* Commands that piled up in a buffer would be applied too fast, and one that was refused would
 * double the next step. So each sample waits for a reply, and the most telling one there is. */
static mv_status confirm(scpi_source *source, mv_error *error) {
    const scpi_unit *unit = &source->unit;
    if (source->sync) {
        return scpi_unit_await(unit, source->sync, error);
    }
    source->unconfirmed = !source->get && !unit->errors;
    source->breaks = scpi_link_breaks(unit->link);
    return scpi_unit_check_errors(unit, error);
}

static mv_status set_levels(scpi_source *source, const double *volts, mv_error *error) {
    bool changed = false;
    for (size_t i = 0; i < source->unit.channels->count; i++) {
        if (source->outputs[i].volts == volts[i]) {
            continue;
        }
        scpi_unit_queue(&source->unit, source->set, i, volts[i]);
        if (source->get && !source->unit.errors) {
            MV_TRY(confirm_by_reading(source, i, volts[i], error));
        }
        source->outputs[i].volts = volts[i];
        changed = true;
    }
    return changed ? confirm(source, error) : MV_OK;
}

/* The level is set first, so that an output comes on one step from 0 V. */
mv_status scpi_source_apply(scpi_source *source, const double *volts, mv_error *error) {
    MV_TRY(set_levels(source, volts, error));
    for (size_t i = 0; !source->parking && i < source->unit.channels->count; i++) {
        scpi_output *output = &source->outputs[i];
        if (output->off) {
            double on;
            scpi_unit_queue(&source->unit, source->output_on, i, 0);
            MV_TRY(scpi_unit_ask_number(&source->unit, source->output_state, i, 0, &on, error));
            if (on == 0) {
                return mv_fail(error, MV_FAILED, "%s did not switch its output on",
                               scpi_link_address(source->unit.link));
            }
            output->off = false;
            output->was_on = true;
        }
    }
    return MV_OK;
}
