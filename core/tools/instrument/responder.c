#include "core/tools/instrument/responder.h"

#include "common/system/text.h"
#include "core/tools/instrument/command.h"
#include <math.h>

enum { MOST_ERRORS = 32 };
static const double surge_amperes = 1e-3, usual_compliance = 1e-7;

void mv_responder_init(mv_responder *responder, mv_chip *chip, const mv_value *faults) {
    *responder =
        (mv_responder){.chip = chip,
                       .faults = faults,
                       .compliance = INFINITY,
                       .settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void mv_responder_clear(mv_responder *responder) {
    g_queue_clear(&responder->errors);
    g_hash_table_unref(responder->settings);
}

static void push_error(mv_responder *responder, const char *text) {
    if (responder->errors.length < MOST_ERRORS) {
        g_queue_push_tail(&responder->errors, (char *)text);
    }
}

static bool is_kind(const mv_value *fault, const char *kind) {
    return g_strcmp0(mv_get_text(fault, "kind"), kind) == 0;
}

/* The fault that strikes the reading, or the voltage, with this number; or NULL. */
static const mv_value *strike(mv_responder *responder, bool voltage, uint64_t number) {
    for (size_t i = 0; responder->faults && i < responder->faults->count; i++) {
        const mv_value *fault = responder->faults->items[i];
        const uint64_t at = mv_get_size(fault, "at"), every = mv_get_size(fault, "every");
        const bool due = number == at || (number > at && every && (number - at) % every == 0);
        if (due && !is_kind(fault, "acknowledge") &&
            voltage == (is_kind(fault, "refuse") || is_kind(fault, "cut"))) {
            mv_chip_note(responder->chip, mv_get_text(fault, "kind"));
            return fault;
        }
    }
    return NULL;
}

static bool acknowledges(const mv_responder *responder) {
    bool found = false;
    for (size_t i = 0; responder->faults && i < responder->faults->count; i++) {
        found = found || is_kind(responder->faults->items[i], "acknowledge");
    }
    return found;
}

static void reply(mv_response *response, const char *text) {
    g_string_append(g_string_append(response->text, response->text->len ? ";" : ""), text);
}

/* The place of the command's channel among the `count` channels from `first`. */
static bool find_channel(mv_responder *responder, const mv_scpi_command *command, size_t first,
                         size_t count, size_t *index) {
    *index = command->channel < 0 ? 0 : (size_t)command->channel - first;
    if (*index >= count) {
        push_error(responder, "-114,\"Header suffix out of range\"");
    }
    return *index < count;
}

static void set(mv_responder *responder, size_t electrode, double volts, mv_response *response) {
    const mv_value *fault = strike(responder, true, ++responder->voltages);
    if (is_kind(fault, "refuse")) {
        push_error(responder, "-222,\"Data out of range\"");
    } else if (fault) {
        response->hang_up = true;
    } else {
        mv_chip_set(responder->chip, electrode, volts);
    }
    if (acknowledges(responder)) {
        reply(response, fault ? "ERROR" : "OK");
    }
}

static void take_reading(mv_responder *responder, size_t readout, mv_response *response) {
    const mv_value *fault = strike(responder, false, ++responder->readings);
    response->vanish = is_kind(fault, "vanish");
    response->hang_up = response->vanish || is_kind(fault, "drop");
    if (response->hang_up || is_kind(fault, "silence")) {
        return;
    }
    if (is_kind(fault, "overload") || is_kind(fault, "garbage")) {
        reply(response, is_kind(fault, "overload") ? "+9.90000000E+37" : "#%&!");
        return;
    }
    if (is_kind(fault, "switch_off")) {
        mv_chip_switch(responder->chip,
                       MIN(mv_get_size(fault, "channel"), mv_chip_electrodes(responder->chip)) - 1,
                       false);
    }
    const double limit = responder->compliance;
    const double amperes = is_kind(fault, "surge") ? surge_amperes
                           : is_kind(fault, "nan") ? NAN
                           : is_kind(fault, "compliance")
                               ? (isinf(limit) ? usual_compliance : limit)
                               : mv_chip_read(responder->chip, readout, limit * 1e9) / 1e9;
    responder->limited = is_kind(fault, "compliance") || fabs(amperes) >= limit * (1 - 1e-12);
    reply(response, isfinite(amperes) ? mv_format_real(amperes).text : "+9.91000000E+37");
    response->in_pieces = is_kind(fault, "split");
    response->delay += is_kind(fault, "late") ? mv_get_real(fault, "seconds") : 0;
}

static void handle_setting(mv_responder *responder, const mv_scpi_command *command,
                           mv_response *response) {
    size_t index;
    if (!find_channel(responder, command, 1,
                      mv_chip_electrodes(responder->chip) + mv_chip_readouts(responder->chip),
                      &index)) {
        return;
    }
    g_autofree char *key = g_strdup_printf("%s %zu", command->setting, index);
    const char *value = g_hash_table_lookup(responder->settings, key);
    if (command->verb == MV_SCPI_ASK_SETTING) {
        reply(response, value ? value : command->usual);
    } else {
        g_hash_table_insert(responder->settings, g_steal_pointer(&key),
                            g_strdup(command->argument));
    }
}

/* The commands that concern one output. That of a read-out is always at 0 V. */
static void handle_output(mv_responder *responder, const mv_scpi_command *command,
                          mv_response *response) {
    const size_t electrodes = mv_chip_electrodes(responder->chip);
    const size_t readouts = command->verb == MV_SCPI_GET ? mv_chip_readouts(responder->chip) : 0;
    size_t index;
    if (!find_channel(responder, command, 1, electrodes + readouts, &index)) {
        return;
    }
    if (command->verb == MV_SCPI_GET) {
        reply(response,
              mv_format_real(index < electrodes ? mv_chip_get(responder->chip, index) : 0).text);
    } else if (command->verb == MV_SCPI_IS_ON) {
        reply(response, mv_chip_is_on(responder->chip, index) ? "1" : "0");
    } else if (isnan(command->number)) {
        push_error(responder, "-104,\"Data type error\"");
    } else if (command->verb == MV_SCPI_SET) {
        set(responder, index, command->number, response);
    } else if (command->verb == MV_SCPI_SWITCH) {
        mv_chip_switch(responder->chip, index, command->number != 0);
    } else {
        responder->compliance = fabs(command->number);
    }
}

static void execute(mv_responder *responder, const mv_scpi_command *command,
                    mv_response *response) {
    const size_t electrodes = mv_chip_electrodes(responder->chip);
    size_t index;
    switch (command->verb) {
    case MV_SCPI_SET:
    case MV_SCPI_GET:
    case MV_SCPI_SWITCH:
    case MV_SCPI_IS_ON:
    case MV_SCPI_LIMIT:
        handle_output(responder, command, response);
        break;
    case MV_SCPI_IS_LIMITED:
        reply(response, responder->limited ? "1" : "0");
        break;
    case MV_SCPI_READ:
        if (find_channel(responder, command, electrodes + 1, mv_chip_readouts(responder->chip),
                         &index)) {
            take_reading(responder, index, response);
        }
        break;
    case MV_SCPI_IDENTIFY:
        reply(response, "matevo,virtual instrument,0," MV_VERSION);
        break;
    case MV_SCPI_COMPLETE:
        reply(response, "1");
        break;
    case MV_SCPI_NEXT_ERROR:
        reply(response,
              responder->errors.length ? g_queue_pop_head(&responder->errors) : "0,\"No error\"");
        break;
    case MV_SCPI_CLEAR:
        g_queue_clear(&responder->errors);
        break;
    case MV_SCPI_RESET:
        for (size_t i = 0; i < electrodes; i++) {
            mv_chip_set(responder->chip, i, 0);
        }
        break;
    case MV_SCPI_SETTING:
    case MV_SCPI_ASK_SETTING:
        handle_setting(responder, command, response);
        break;
    case MV_SCPI_UNKNOWN:
        mv_chip_note(responder->chip, "unknown");
        push_error(responder, "-113,\"Undefined header\"");
        break;
    }
}

void mv_respond(mv_responder *responder, const char *line, mv_response *response) {
    g_auto(GStrv) texts = g_strsplit(line, ";", -1);
    for (char **text = texts; *text && !response->hang_up; text++) {
        if (*g_strstrip(*text)) {
            const mv_scpi_command command = mv_scpi_parse(*text);
            execute(responder, &command, response);
        }
    }
}
