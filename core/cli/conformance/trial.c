#include "core/cli/conformance/trial.h"

#include "core/cli/conformance/arrays.h"

mv_status mv_trial_run(mv_trial *trial, const mv_check *check, mv_error *error) {
    trial->random = mv_random_stream(mv_runtime_host(trial->runtime), 1, check->name);
    trial->instances = g_ptr_array_new();
    trial->verdict = MV_PASSED;
    const mv_status status = check->run(trial, error);

    mv_trial_enter(trial, "`destroy`");
    for (guint i = trial->instances->len; i > 0; i--) { /* a backend goes before its model */
        mv_instance_close(trial->instances->pdata[i - 1]);
    }
    g_clear_pointer(&trial->instances, g_ptr_array_unref);
    mv_arrays_free();
    return status;
}

void mv_trial_enter(mv_trial *trial, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->last_words->call, sizeof trial->last_words->call, format, arguments);
    va_end(arguments);
}

mv_status mv_trial_expect_ok(const mv_trial *trial, mv_status status, mv_error *error) {
    if (status == MV_OK) {
        return MV_OK;
    }
    return mv_fail(error, MV_FAILED, "%s failed: %s", trial->last_words->call,
                   *error->message ? error->message : "it gave no message; use mv_fail");
}

mv_status mv_trial_open(mv_trial *trial, mv_kind kind, const mv_setup *setup,
                        const mv_instance **instance, mv_error *error) {
    const mv_host *host = mv_runtime_host(trial->runtime);
    const mv_value *choice = mv_get(mv_config_root(trial->config), mv_kind_name(kind));
    mv_instance *made;
    mv_trial_enter(trial, "the %s's `create`", mv_kind_name(kind));
    const mv_status status = host->open(host->context, kind, choice, setup, &made, error);
    if (status != MV_OK) {
        mv_trial_expect_ok(trial, status, error);
        return status == MV_BAD_INPUT ? MV_BAD_INPUT : MV_FAILED;
    }
    g_ptr_array_add(trial->instances, made);
    *error->message = '\0';
    *instance = made;
    return MV_OK;
}

bool mv_trial_overrides(const mv_trial *trial, const char *key) {
    for (const char *const *entry = trial->overrides; entry && *entry; entry++) {
        if (g_str_has_prefix(*entry, key) && strchr(".=", (*entry)[strlen(key)])) {
            return true;
        }
    }
    return false;
}
