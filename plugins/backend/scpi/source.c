#include "source.h"

#include "common/system/text.h"
#include <inttypes.h>
#include <math.h>

/* Volts that a read-back may be from 0 V, and from what it was before the set-up. */
static const double zero_tolerance = 0.001, setup_tolerance = 0.005;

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
    source->in_compliance = scpi_unit_template(unit, "in_compliance", unit->preset->in_compliance);
    source->outputs = g_new0(scpi_output, unit->channels->count);
    const mv_value *compliance = mv_get(unit->options, "compliance");
    for (size_t i = 0; i < unit->channels->count; i++) {
        source->outputs[i].compliance = compliance ? compliance->real : INFINITY;
    }
    if (!source->set && !source->of_meter) {
        return mv_fail_at(error, unit->options, "a source needs a `preset` or a `set` command");
    }
    if (!source->output_state != !source->output_on) {
        return mv_fail_at(error, unit->options, "output_state and output_on go together");
    }
    MV_TRY(scpi_unit_check_per_channel(unit, "set", source->set, error));
    MV_TRY(scpi_unit_check_per_channel(unit, "get", source->get, error));
    MV_TRY(scpi_unit_check_per_channel(unit, "output_state", source->output_state, error));
    MV_TRY(scpi_unit_check_per_channel(unit, "output_on", source->output_on, error));
    MV_TRY(scpi_unit_check_per_channel(unit, "in_compliance", source->in_compliance, error));
    MV_TRY(check_limit_is_sent(unit, "slew", error));
    return check_limit_is_sent(unit, "compliance", error);
}

void scpi_source_clear(scpi_source *source) {
    g_free(source->outputs);
    g_free(source->spare_sync);
}

#define fail_at_channel(source, index, error, status, format, ...)                                 \
    mv_fail(error, status, "channel %" PRId64 " of %s " format,                                    \
            (source)->unit.channels->items[index]->integer,                                        \
            scpi_link_address((source)->unit.link), __VA_ARGS__)

/* Leaves `number` as it is if there is no such query. */
static mv_status ask(const scpi_source *source, const char *query, size_t index, double *number,
                     mv_error *error) {
    return query ? scpi_unit_ask_number(&source->unit, query, index, 0, number, error) : MV_OK;
}

static mv_status find_state(scpi_source *source, size_t index, mv_error *error) {
    scpi_output *output = &source->outputs[index];
    double on = 1;
    MV_TRY(ask(source, source->output_state, index, &on, error));
    output->off = on == 0;
    if (output->off && output->was_on && !source->parking) { /* by a person or an interlock */
        return fail_at_channel(source, index, error, MV_BAD_INPUT, "%s", "has been switched off");
    }
    output->was_on = output->was_on || !output->off;
    return MV_OK;
}

static mv_status find_output(scpi_source *source, size_t index, mv_error *error) {
    scpi_output *output = &source->outputs[index];
    output->volts = output->found = NAN;
    MV_TRY(find_state(source, index, error));
    MV_TRY(ask(source, source->get, index, &output->found, error));
    if (source->of_meter && fabs(output->found) > zero_tolerance) {
        return fail_at_channel(source, index, error, MV_BAD_INPUT,
                               "is a meter, but also a source, and is set to %s V; bring it to 0 V",
                               mv_format_real(output->found).text);
    }
    return MV_OK;
}

/* Sets the first channel to where it is. If nothing tells where, the guard will not move it. */
static mv_status try_set(const scpi_source *source, const double *presumed, const char *query,
                         mv_error *error) {
    const scpi_output *output = source->outputs;
    const double volts = output->off ? 0 : source->get ? output->found : *presumed;
    if (isnan(volts)) {
        return MV_OK;
    }
    g_autofree char *set = scpi_unit_expand(&source->unit, source->set, 0, volts);
    g_autofree char *known = query ? scpi_unit_expand(&source->unit, query, 0, 0) : NULL;
    return scpi_link_try_set(source->unit.link, set, known, error);
}

/* Finds out before anything moves whether samples can be confirmed. */
static mv_status try_sync(scpi_source *source, const mv_host *host, const double *presumed,
                          mv_error *error) {
    const scpi_unit *unit = &source->unit;
    mv_error cause;
    if (scpi_unit_await(unit, source->sync, &cause) == MV_OK) {
        source->sync_answered = true;
        return MV_OK;
    }
    if (!source->sync_answered && !mv_get(unit->options, "sync")) {
        MV_TRY(scpi_link_open(unit->link, error));
        MV_TRY(try_set(source, presumed, NULL, error));
        if (scpi_link_acknowledges(unit->link)) {
            source->sync = NULL;
            return MV_OK;
        }
        if (source->spare_sync) {
            mv_log(
                host, MV_WARNING,
                "%s, so each sample is confirmed by a reading; give the source a `get`, `errors` "
                "or `sync` query to avoid that",
                cause.message);
            source->sync = source->spare_sync;
            return MV_OK;
        }
    }
    return mv_fail(error, MV_FAILED,
                   "%s; a source needs a `get`, `errors` or `sync` query that it answers",
                   cause.message);
}

mv_status scpi_source_open(scpi_source *source, const mv_host *host, const double *presumed,
                           mv_error *error) {
    const scpi_unit *unit = &source->unit;
    if (source->unconfirmed && source->breaks != scpi_link_breaks(unit->link)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "with sync: \"\" nothing tells which voltages reached %s before the link "
                       "failed, so no move is safe",
                       scpi_link_address(unit->link));
    }
    MV_TRY(scpi_unit_open(unit, &unit->preset->source, error));
    for (size_t i = 0; i < unit->channels->count; i++) {
        MV_TRY(find_output(source, i, error));
    }
    if (source->of_meter) {
        return MV_OK;
    }
    if (source->sync && source->sync != source->spare_sync) {
        MV_TRY(try_sync(source, host, presumed, error));
    }
    return try_set(source, presumed,
                   source->get    ? source->get
                   : unit->errors ? unit->errors
                                  : source->sync,
                   error);
}

/* An instrument with two named ranges scales its output when it changes between them. */
static mv_status fix_range(const scpi_source *source, size_t index, mv_range range,
                           mv_error *error) {
    const scpi_unit *unit = &source->unit;
    const scpi_range *volts = &unit->preset->volts;
    const double level = fabs(source->outputs[index].found);
    const double size = fmax(fmax(fabs(range.low), fabs(range.high)), level);
    if (volts->low == 0 || level <= zero_tolerance) {
        return scpi_unit_set_range(unit, volts, index, size, error);
    }
    double present;
    MV_TRY(scpi_unit_ask_range(unit, volts, index, &present, error));
    if (size > present) {
        return fail_at_channel(source, index, error, MV_BAD_INPUT,
                               "is on its %g V range, which device.ranges exceeds; that can be "
                               "changed safely only at 0 V, so bring it there",
                               present);
    }
    return MV_OK;
}

/* An output that is off is set to 0 V first, as its level may not fit the range. */
mv_status scpi_source_set_up(scpi_source *source, const mv_range *ranges, mv_error *error) {
    const scpi_unit *unit = &source->unit;
    MV_TRY(scpi_unit_set_up(unit, &unit->preset->source, error));
    for (size_t i = 0; ranges && unit->preset->volts.set && i < unit->channels->count; i++) {
        if (source->outputs[i].off) {
            source->outputs[i].found = 0;
            MV_TRY(scpi_unit_send(unit, source->set, i, 0, error));
        }
        MV_TRY(fix_range(source, i, ranges[i], error));
    }
    return MV_OK;
}

mv_status scpi_source_inspect(scpi_source *source, bool *moved, mv_error *error) {
    const scpi_unit *unit = &source->unit;
    const double tolerance = source->of_meter
                                 ? zero_tolerance
                                 : fmax(setup_tolerance, mv_get_real(unit->options, "tolerance"));
    for (size_t i = 0; i < unit->channels->count; i++) {
        scpi_output *output = &source->outputs[i];
        double on = 1, volts = NAN;
        MV_TRY(ask(source, source->output_state, i, &on, error));
        MV_TRY(ask(source, source->get, i, &volts, error));
        const bool switched = (on == 0) != output->off;
        if (switched ||
            (fabs(volts - output->found) > tolerance && (on != 0 || source->of_meter))) {
            *moved = true;
            return switched
                       ? fail_at_channel(
                             source, i, error, MV_BAD_INPUT,
                             "was switched %s during the set-up, which must not move an output",
                             on == 0 ? "off" : "on")
                       : fail_at_channel(source, i, error, MV_BAD_INPUT,
                                         "went from %s V to %s V during the set-up, which must not "
                                         "move an output",
                                         mv_format_real(output->found).text,
                                         mv_format_real(volts).text);
        }
        MV_TRY(ask(source, unit->preset->compliance, i, &output->compliance, error));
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
    source->unconfirmed = !source->get && !unit->errors && !scpi_link_acknowledges(unit->link);
    source->breaks = scpi_link_breaks(unit->link);
    return scpi_unit_check_errors(unit, error);
}

static mv_status set_levels(scpi_source *source, const double *volts, mv_error *error) {
    bool changed = false;
    for (size_t i = 0; i < source->unit.channels->count; i++) {
        if (source->outputs[i].volts == volts[i]) {
            continue;
        }
        MV_TRY(scpi_unit_send(&source->unit, source->set, i, volts[i], error));
        if (source->get && !source->unit.errors) {
            MV_TRY(confirm_by_reading(source, i, volts[i], error));
        }
        source->outputs[i].volts = volts[i];
        changed = true;
    }
    return changed ? confirm(source, error) : MV_OK;
}

mv_status scpi_source_switch_on(scpi_source *source, mv_error *error) {
    for (size_t i = 0; !source->parking && i < source->unit.channels->count; i++) {
        if (source->outputs[i].off) {
            MV_TRY(scpi_unit_send(&source->unit, source->output_on, i, 0, error));
            MV_TRY(find_state(source, i, error));
        }
        if (source->outputs[i].off) {
            return mv_fail(error, MV_FAILED, "%s did not switch its output on",
                           scpi_link_address(source->unit.link));
        }
    }
    return MV_OK;
}

/* The level is set first, so that an output comes on one step from 0 V. */
mv_status scpi_source_apply(scpi_source *source, const double *volts, mv_error *error) {
    MV_TRY(set_levels(source, volts, error));
    return scpi_source_switch_on(source, error);
}

mv_status scpi_source_vouch(scpi_source *source, bool *in_compliance, mv_error *error) {
    for (size_t i = 0; i < source->unit.channels->count; i++) {
        double limited = 0;
        MV_TRY(ask(source, source->in_compliance, i, &limited, error));
        if (limited != 0) {
            *in_compliance = true;
            return fail_at_channel(source, i, error, MV_FAILED, "%s",
                                   "is in compliance, which is too much current (if the chip can "
                                   "take more, raise its `compliance`)");
        }
        MV_TRY(find_state(source, i, error));
    }
    return MV_OK;
}
