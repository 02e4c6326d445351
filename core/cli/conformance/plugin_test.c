#include "core/cli/conformance/plugin_test.h"

#include "core/cli/conformance/fenced.h"

static void note_misreading(const mv_value *options, const char *key, const char *mistake) {
    mv_plugin_test *test =
        (mv_plugin_test *)((const char *)options - offsetof(mv_plugin_test, options));
    if (!atomic_exchange(&test->misread, true)) {
        mv_error_set(&test->misreading, "%s reads the option '%s', which %s, and so gets nothing",
                     test->last_words->call, key, mistake);
    }
}

mv_status mv_plugin_test_run(mv_plugin_test *test, const mv_check *check, mv_error *error) {
    test->random = mv_random_stream(mv_runtime_host(test->runtime), 1, check->name);
    test->instances = g_ptr_array_new();
    test->outcome = MV_PASSED;
    const mv_status status = check->run(test, error);

    mv_plugin_test_enter(test, "`destroy`");
    for (guint i = test->instances->len; i > 0; i--) { /* a backend goes before its model */
        mv_instance_close(test->instances->pdata[i - 1]);
    }
    g_clear_pointer(&test->instances, g_ptr_array_unref);
    mv_fenced_free_all();
    return atomic_exchange(&test->misread, false)
               ? mv_fail(error, MV_FAILED, "%s", test->misreading.message)
               : status;
}

void mv_plugin_test_enter(mv_plugin_test *test, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(test->last_words->call, sizeof test->last_words->call, format, arguments);
    va_end(arguments);
}

mv_status mv_plugin_test_expect_ok(const mv_plugin_test *test, mv_status status, mv_error *error) {
    if (status == MV_OK) {
        return MV_OK;
    }
    return mv_fail(error, MV_FAILED, "%s failed: %s", test->last_words->call,
                   *error->message ? error->message : "it gave no message; use mv_fail");
}

mv_status mv_plugin_test_open(mv_plugin_test *test, mv_kind kind, const mv_setup *setup,
                              const mv_instance **instance, mv_error *error) {
    const mv_host *host = mv_runtime_host(test->runtime);
    const mv_value *choice = mv_get(mv_config_root(test->config), mv_kind_name(kind));
    if (kind == test->plugin->kind) {
        test->options = *choice;
        test->options.misread = note_misreading;
        choice = &test->options;
    }
    mv_instance *made;
    mv_plugin_test_enter(test, "the %s's `create`", mv_kind_name(kind));
    const mv_status status = host->open(host->context, kind, choice, setup, &made, error);
    if (status != MV_OK) {
        mv_plugin_test_expect_ok(test, status, error);
        return status == MV_BAD_INPUT ? MV_BAD_INPUT : MV_FAILED;
    }
    g_ptr_array_add(test->instances, made);
    *error->message = '\0';
    *instance = made;
    return MV_OK;
}

bool mv_plugin_test_overrides(const mv_plugin_test *test, const char *key) {
    for (const char *const *entry = test->overrides; entry && *entry; entry++) {
        if (g_str_has_prefix(*entry, key) && strchr(".=", (*entry)[strlen(key)])) {
            return true;
        }
    }
    return false;
}
