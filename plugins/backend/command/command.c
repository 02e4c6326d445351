/* Any program as the instrument. docs/hardware.md describes the lines that it reads and writes. */
#include "common/system/peer.h"
#include "common/system/text.h"
#include "program.h"
#include <matevo/hardware.h>
#include <math.h>

enum { PROTOCOL = 1 };

static const mv_option options[] = {
    {"command", MV_OPTION_TEXT, "The program and its arguments, as a list; there is no shell",
     .required = true, .list_depth = 1},
    {"folder", MV_OPTION_PATH, "Where it runs; by default, beside the file that names it",
     .fallback = ".", .resumable = true},
    {"electrodes", MV_OPTION_INT,
     "How many voltages it takes; by default, as many as device.ranges lists", .min = 1,
     .max = MV_MAX_ELECTRODES},
    {"readouts", MV_OPTION_INT, "How many currents it reads", .fallback = "1", .min = 1,
     .max = MV_MAX_READOUTS},
    {"instrument", MV_OPTION_TEXT,
     "Names for the instruments, which one run at a time may hold; by default, the command",
     .list_depth = 1, .resumable = true},
    {"timeout", MV_OPTION_REAL, "How long it may take to reply", .unit = "s", .fallback = "5",
     .min = 0, .max = 3600, .above_min = true, .resumable = true},
    {"start_timeout", MV_OPTION_REAL, "How long it may take to start and give its first reply",
     .unit = "s", .fallback = "30", .min = 0, .max = 3600, .above_min = true, .resumable = true},
    {0}};

typedef struct backend {
    const mv_host *host;
    const mv_value *options;
    size_t electrodes, readouts;
    double timeout;
    GPtrArray *names;
    command_program *program;
    GString *applied; /* the last `set` that succeeded on this connection */
} backend;

static GPtrArray *lock_names(const mv_value *choice) {
    GPtrArray *names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const mv_value *given = mv_get(choice, "instrument"), *words = mv_get(choice, "command");
    for (size_t i = 0; given && i < given->count; i++) {
        g_ptr_array_add(names, g_strdup(given->items[i]->text));
    }
    if (names->len == 0) {
        GString *name = g_string_new(words->items[0]->text);
        for (size_t i = 1; i < words->count; i++) {
            g_string_append_printf(name, " %s", words->items[i]->text);
        }
        g_ptr_array_add(names, g_string_free(name, FALSE));
    }
    return names;
}

static mv_status create(const mv_setup *setup, void **instance, mv_error *error) {
    const mv_value *words = mv_get(setup->options, "command");
    if (words->count == 0 || !*words->items[0]->text) {
        return mv_fail_at(error, words, "command must name a program");
    }
    backend *self = *instance = g_new(backend, 1);
    *self = (backend){.host = setup->host,
                      .options = setup->options,
                      .electrodes = mv_get_size(setup->options, "electrodes"),
                      .readouts = mv_get_size(setup->options, "readouts"),
                      .timeout = mv_get_real(setup->options, "timeout"),
                      .names = lock_names(setup->options),
                      .applied = g_string_new(NULL)};
    return MV_OK;
}

static void destroy(void *instance) {
    backend *self = instance;
    command_program_stop(self->program, self->timeout);
    g_ptr_array_unref(self->names);
    g_string_free(self->applied, TRUE);
    g_free(self);
}

static void describe(void *instance, mv_device_info *info) {
    const backend *self = instance;
    info->electrodes = self->electrodes;
    info->readouts = self->readouts;
    info->noisy = true;
}

static mv_status identify(void *instance, const char *const **names,
                          G_GNUC_UNUSED mv_error *error) {
    *names = (const char *const *)((backend *)instance)->names->pdata;
    return MV_OK;
}

static mv_status greet(backend *self, double timeout, mv_error *error) {
    g_autofree char *request =
        g_strdup_printf("hello %d %zu %zu", PROTOCOL, self->electrodes, self->readouts);
    char *reply;
    return command_program_ask(self->program, request, timeout, &reply, error);
}

/* Starting a program again may upset its instruments, so one that still replies is kept. */
static mv_status connect_program(void *instance, mv_connection *connection, mv_error *error) {
    backend *self = instance;
    self->electrodes = connection->electrodes;
    g_string_truncate(self->applied, 0);
    if (self->program) {
        const mv_status status = greet(self, self->timeout, error);
        if (command_program_replied(self->program)) {
            return status;
        }
        command_program_stop(g_steal_pointer(&self->program), 0);
    }
    MV_TRY(command_program_start(self->host, mv_get(self->options, "command"),
                                 mv_get_text(self->options, "folder"), &self->program, error));
    return greet(self, mv_get_real(self->options, "start_timeout"), error);
}

static bool parse_numbers(const char *text, size_t count, double *numbers) {
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = g_ascii_strtod(text, &end);
        if (end == text || (*end && !g_ascii_isspace(*end))) {
            return false;
        }
        text = end;
    }
    return !*text;
}

static mv_status ask_numbers(backend *self, const char *request, bool optional, size_t count,
                             double *numbers, mv_error *error) {
    char *reply;
    MV_TRY(command_program_ask(self->program, request, self->timeout, &reply, error));
    if ((optional && !*reply) || parse_numbers(reply, count, numbers)) {
        return MV_OK;
    }
    g_autofree char *shown = mv_line_excerpt(reply);
    return mv_fail(error, MV_FAILED, "the reply to '%s' must be %zu number%s, not '%s'", request,
                   count, count == 1 ? "" : "s with spaces between", shown);
}

static mv_status read_back(void *instance, double *volts, mv_error *error) {
    backend *self = instance;
    return ask_numbers(self, "get", true, self->electrodes, volts, error);
}

/* A reading counts only if no output has dropped to 0 V, as one that is switched off does. */
static mv_status check_still_on(backend *self, const double *volts, mv_error *error) {
    static const double resolution = 0.001, clearly_live = 0.02;
    double reported[MV_MAX_ELECTRODES];
    memcpy(reported, volts, self->electrodes * sizeof *volts);
    MV_TRY(read_back(self, reported, error));
    for (size_t i = 0; i < self->electrodes; i++) {
        if (fabs(reported[i]) < resolution && fabs(volts[i]) > clearly_live) {
            return mv_fail(error, MV_BAD_INPUT,
                           "electrode %zu has been switched off: it was set to %s V, but is at 0 V",
                           i, mv_format_real(volts[i]).text);
        }
    }
    return MV_OK;
}

static mv_status play(void *instance, mv_samples *samples, mv_error *error) {
    backend *self = instance;
    g_autoptr(GString) request = g_string_new("set");
    for (size_t i = 0; i < self->electrodes; i++) {
        g_string_append_printf(request, " %s", mv_format_real(samples->volts[i]).text);
    }
    if (!g_string_equal(request, self->applied)) {
        char *reply;
        MV_TRY(command_program_ask(self->program, request->str, self->timeout, &reply, error));
        g_string_assign(self->applied, request->str);
    }
    samples->played = 1;
    if (!samples->read[0]) {
        return MV_OK;
    }
    MV_TRY(ask_numbers(self, "read", false, self->readouts, samples->readings, error));
    return check_still_on(self, samples->volts, error);
}

static const mv_backend_ops ops = {.size = sizeof ops, .describe = describe};
static const mv_hardware_extension hardware = {
    .identify = identify, .connect = connect_program, .read_back = read_back, .play = play};
static const mv_extension extensions[] = {{MV_HARDWARE_EXTENSION, &hardware}, {0}};

MV_PLUGIN(.kind = MV_BACKEND, .name = "command",
          .help = "Uses any program as the instrument, over lines of text", .options = options,
          .create = create, .destroy = destroy, .ops = &ops, .extensions = extensions);
