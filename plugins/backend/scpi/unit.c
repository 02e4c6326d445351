#include "unit.h"

#include "common/system/peer.h"
#include "common/system/text.h"
#include <inttypes.h>
#include <math.h>

enum { MOST_QUEUED_ERRORS = 200 };

/* SCPI reports an overload as 9.9E37 of either sign, and no result as 9.91E37. */
static const double overload = 9.9e37, not_a_number = 9.91e37;
static const double precision = 1e-6; /* some send them as single-precision numbers */

char *scpi_unit_expand(const scpi_unit *unit, const char *template, size_t index, double volts) {
    g_autoptr(GString) text = g_string_new(template);
    char channel[24];
    snprintf(channel, sizeof channel, "%" PRId64, unit->channels->items[index]->integer);
    g_string_replace(text, "{channel}", channel, 0);
    g_string_replace(text, "{volts}", mv_format_real(volts + 0.0).text, 0);
    static const char *const options[][2] = {{"slew", "{slew}"}, {"compliance", "{compliance}"}};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const mv_value *value = mv_get(unit->options, options[i][0]);
        if (value) {
            g_string_replace(text, options[i][1], mv_format_real(value->real).text, 0);
        }
    }
    return strpbrk(text->str, "{}") ? NULL : g_string_free(g_steal_pointer(&text), FALSE);
}

static mv_status check_command(const scpi_unit *unit, const char *key, const mv_value *command,
                               bool query, mv_error *error) {
    if (!command || !*command->text) {
        return MV_OK;
    }
    g_autofree char *upper = g_ascii_strup(command->text, -1);
    g_autofree char *expanded = scpi_unit_expand(unit, command->text, 0, 0);
    const char *fault = NULL;
    if (strpbrk(upper, "\r\n")) {
        fault = "must be one line";
    } else if (!expanded) {
        fault =
            "may hold only {channel}, {volts} and, where those are set, {slew} and {compliance}";
    } else if ((strstr(command->text, "{volts}") != NULL) != (strcmp(key, "set") == 0)) {
        fault = strcmp(key, "set") == 0 ? "must hold {volts}" : "cannot hold {volts}";
    } else if (!query && strchr(upper, '?')) {
        fault = "cannot be a query, whose reply would be taken for a reading";
    } else if (strstr(upper, "*RST") || strstr(upper, "*RCL")) {
        fault = "cannot reset the instrument, which would make its outputs jump";
    }
    return fault ? mv_fail_at(error, command, "%s %s", key, fault) : MV_OK;
}

static mv_status check_commands(const scpi_unit *unit, mv_error *error) {
    static const struct {
        const char *key;
        bool query;
    } commands[] = {{"set", false},         {"output_on", false},   {"get", true},
                    {"read", true},         {"sync", true},         {"errors", true},
                    {"output_state", true}, {"in_compliance", true}};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        MV_TRY(check_command(unit, commands[i].key, mv_get(unit->options, commands[i].key),
                             commands[i].query, error));
    }
    const mv_value *setup = mv_get(unit->options, "setup");
    for (size_t i = 0; setup && i < setup->count; i++) {
        MV_TRY(check_command(unit, "setup", setup->items[i], false, error));
    }
    return MV_OK;
}

static mv_status find_link(scpi_unit *unit, double timeout, GPtrArray *links, mv_error *error) {
    const mv_value *address = mv_get(unit->options, "address");
    for (guint i = 0; i < links->len; i++) {
        if (strcmp(scpi_link_address(links->pdata[i]), address->text) == 0) {
            unit->link = links->pdata[i];
            return MV_OK;
        }
    }
    const char *baud = mv_get_text(unit->options, "baud");
    MV_TRY(scpi_link_new(address, baud ? g_ascii_strtoll(baud, NULL, 10) : unit->preset->baud,
                         timeout, &unit->link, error));
    g_ptr_array_add(links, unit->link);
    return MV_OK;
}

mv_status scpi_unit_init(scpi_unit *unit, const mv_value *options, double timeout, GPtrArray *links,
                         mv_error *error) {
    *unit = (scpi_unit){.options = options,
                        .channels = mv_get(options, "channels"),
                        .preset = scpi_preset_find(mv_get_text(options, "preset"))};
    unit->errors = scpi_unit_template(unit, "errors", unit->preset->errors);
    if (unit->channels->count == 0) {
        return mv_fail_at(error, unit->channels, "channels cannot be empty");
    }
    for (size_t i = 0; unit->preset->name && i < unit->channels->count; i++) {
        const mv_value *channel = unit->channels->items[i];
        if (channel->integer < 1 || channel->integer > unit->preset->channels) {
            return mv_fail_at(error, channel, "the channels of a %s are 1 to %" PRId64,
                              unit->preset->name, unit->preset->channels);
        }
    }
    MV_TRY(check_commands(unit, error));
    return find_link(unit, timeout, links, error);
}

const char *scpi_unit_template(const scpi_unit *unit, const char *key, const char *preset) {
    const char *given = mv_get_text(unit->options, key);
    return !given ? preset : *given ? given : NULL;
}

mv_status scpi_unit_check_per_channel(const scpi_unit *unit, const char *key, const char *template,
                                      mv_error *error) {
    if (template && unit->channels->count > 1 && !strstr(template, "{channel}")) {
        const mv_value *given = mv_get(unit->options, key);
        return mv_fail_at(error, given ? given : unit->channels,
                          "with several channels, %s must hold {channel}", key);
    }
    return MV_OK;
}

mv_status scpi_unit_send(const scpi_unit *unit, const char *template, size_t index, double volts,
                         mv_error *error) {
    g_autofree char *command = scpi_unit_expand(unit, template, index, volts);
    return command ? scpi_link_send(unit->link, command, strstr(template, "{volts}") != NULL, error)
                   : MV_OK;
}

/* A reply of the wrong form may belong to another command, and the right one be still to come. */
static mv_status fail_reply(const scpi_unit *unit, const char *query, const char *reply,
                            const char *fault, mv_error *error) {
    g_autofree char *shown = mv_line_excerpt(reply);
    scpi_link_abort(unit->link);
    return mv_fail(error, MV_FAILED, "%s replied '%s' to '%s': %s", scpi_link_address(unit->link),
                   shown, query, fault);
}

/* Returns what is wrong with the reply, or NULL. */
static const char *parse_number(const char *reply, size_t field, double *number) {
    static const char *const units[] = {"", "A", "V", "ADC", "VDC", NULL};
    g_auto(GStrv) fields = g_strsplit(reply, ",", -1);
    if (strchr(reply, '"')) {
        return "an error, not a number";
    }
    if (field == 0 ? fields[1] != NULL : field > g_strv_length(fields)) {
        return field ? "too few fields" : "several fields; a meter's `field` picks one";
    }
    char *text = fields[field ? field - 1 : 0], *end;
    *number = g_ascii_strtod(text, &end);
    if (end == text || !g_strv_contains(units, g_strstrip(end)) || isnan(*number)) {
        return "not a number";
    }
    return NULL;
}

static mv_status ask(const scpi_unit *unit, const char *query, size_t field, double *number,
                     mv_error *error) {
    const char *reply;
    MV_TRY(scpi_link_query(unit->link, query, &reply, error));
    const char *fault = parse_number(reply, field, number);
    return fault ? fail_reply(unit, query, reply, fault, error) : MV_OK;
}

static mv_status fail_number(const scpi_unit *unit, const char *template, size_t index,
                             const char *fault, mv_error *error) {
    g_autofree char *query = scpi_unit_expand(unit, template, index, 0);
    return mv_fail(error, MV_FAILED, "%s replied to '%s' with %s", scpi_link_address(unit->link),
                   query, fault);
}

mv_status scpi_unit_ask_reading(const scpi_unit *unit, const char *template, size_t index,
                                size_t field, double *number, mv_error *error) {
    g_autofree char *query = scpi_unit_expand(unit, template, index, 0);
    double reply;
    MV_TRY(ask(unit, query, field, &reply, error));
    if (fabs(reply / not_a_number - 1) < precision) {
        return fail_number(unit, template, index, "no result", error);
    }
    *number = fabs(reply) >= overload * (1 - precision) ? copysign(INFINITY, reply) : reply;
    return MV_OK;
}

mv_status scpi_unit_ask_number(const scpi_unit *unit, const char *template, size_t index,
                               size_t field, double *number, mv_error *error) {
    MV_TRY(scpi_unit_ask_reading(unit, template, index, field, number, error));
    return isinf(*number) ? fail_number(unit, template, index, "an overload", error) : MV_OK;
}

mv_status scpi_unit_ask_range(const scpi_unit *unit, const scpi_range *range, size_t index,
                              double *size, mv_error *error) {
    double automatic = 0;
    *size = INFINITY;
    MV_TRY(range->automatic
               ? scpi_unit_ask_number(unit, range->automatic, index, 0, &automatic, error)
               : MV_OK);
    if (!range->query || automatic != 0) {
        return MV_OK;
    }
    if (range->low == 0) {
        return scpi_unit_ask_number(unit, range->query, index, 0, size, error);
    }
    g_autofree char *query = scpi_unit_expand(unit, range->query, index, 0);
    const char *reply;
    MV_TRY(scpi_link_query(unit->link, query, &reply, error));
    const bool low = g_ascii_strcasecmp(reply, "low") == 0;
    *size = low ? range->low : range->high;
    return low || g_ascii_strcasecmp(reply, "high") == 0
               ? MV_OK
               : fail_reply(unit, query, reply, "not a range", error);
}

mv_status scpi_unit_set_range(const scpi_unit *unit, const scpi_range *range, size_t index,
                              double size, mv_error *error) {
    g_autoptr(GString) template = g_string_new(range->set);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(number, sizeof number, "%.6g", size);
    g_string_replace(template, "{range}",
                     range->low == 0      ? number
                     : size <= range->low ? "low"
                                          : "high",
                     0);
    MV_TRY(scpi_unit_send(unit, template->str, index, 0, error));
    return scpi_unit_check_errors(unit, error);
}

mv_status scpi_unit_await(const scpi_unit *unit, const char *template, mv_error *error) {
    g_autofree char *query = scpi_unit_expand(unit, template, 0, 0);
    double ignored;
    return ask(unit, query, 1, &ignored, error);
}

/* Empties the error queue, and gives its first entry or NULL. */
static mv_status drain_errors(const scpi_unit *unit, char **first, mv_error *error) {
    g_autofree char *query = scpi_unit_expand(unit, unit->errors, 0, 0);
    for (size_t i = 0; i < MOST_QUEUED_ERRORS; i++) {
        const char *reply;
        char *end;
        MV_TRY(scpi_link_query(unit->link, query, &reply, error));
        const double code = g_ascii_strtod(reply, &end);
        if (end == reply || !strchr(",; \t", *end) || code != trunc(code)) {
            return fail_reply(unit, query, reply, "not an error code", error);
        }
        if (code == 0) {
            break;
        }
        *first = *first ? *first : mv_line_excerpt(reply);
    }
    return MV_OK;
}

mv_status scpi_unit_check_errors(const scpi_unit *unit, mv_error *error) {
    g_autofree char *first = NULL;
    MV_TRY(unit->errors ? drain_errors(unit, &first, error) : scpi_link_flush(unit->link, error));
    return first ? mv_fail(error, MV_FAILED, "%s reports the error %s",
                           scpi_link_address(unit->link), first)
                 : MV_OK;
}

static size_t repeats_of(const scpi_unit *unit, const char *template) {
    return strstr(template, "{channel}") ? unit->channels->count : 1;
}

static mv_status require(const scpi_unit *unit, const scpi_requirement *wanted, mv_error *error) {
    for (size_t i = 0; i < repeats_of(unit, wanted->query); i++) {
        g_autofree char *query = scpi_unit_expand(unit, wanted->query, i, 0);
        const char *reply;
        MV_TRY(scpi_link_query(unit->link, query, &reply, error));
        if (g_ascii_strcasecmp(reply, wanted->reply) != 0) {
            return fail_reply(unit, query, reply, wanted->remedy, error);
        }
    }
    return MV_OK;
}

static mv_status send_setup(const scpi_unit *unit, const char *template, mv_error *error) {
    for (size_t i = 0; i < repeats_of(unit, template); i++) {
        MV_TRY(scpi_unit_send(unit, template, i, 0, error));
    }
    if (scpi_unit_check_errors(unit, error) != MV_OK) {
        return mv_fail(error, MV_FAILED, "%s, after the set-up command '%s'", error->message,
                       template);
    }
    return MV_OK;
}

mv_status scpi_unit_open(const scpi_unit *unit, const scpi_role *role, mv_error *error) {
    MV_TRY(scpi_link_open(unit->link, error));
    for (const scpi_requirement *wanted = role->requirements; wanted->query; wanted++) {
        MV_TRY(require(unit, wanted, error));
    }
    g_autofree char *old_error = NULL;
    return unit->errors ? drain_errors(unit, &old_error, error) : MV_OK;
}

mv_status scpi_unit_set_up(const scpi_unit *unit, const scpi_role *role, mv_error *error) {
    for (size_t i = 0; role && role->setup[i]; i++) {
        MV_TRY(send_setup(unit, role->setup[i], error));
    }
    const mv_value *setup = role ? NULL : mv_get(unit->options, "setup");
    for (size_t i = 0; setup && i < setup->count; i++) {
        MV_TRY(send_setup(unit, setup->items[i]->text, error));
    }
    return MV_OK;
}
