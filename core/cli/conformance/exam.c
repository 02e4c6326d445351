#include "core/cli/conformance/exam.h"

#include "core/cli/conformance/fenced.h"

static void note_misreading(const mv_value *options, const char *key, const char *mistake) {
    mv_exam *exam = (mv_exam *)((const char *)options - offsetof(mv_exam, options));
    if (!atomic_exchange(&exam->misread, true)) {
        mv_error_set(&exam->misreading, "%s reads the option '%s', which %s, and so gets nothing",
                     exam->last_words->call, key, mistake);
    }
}

mv_status mv_exam_run(mv_exam *exam, const mv_check *check, mv_error *error) {
    exam->random = mv_random_stream(mv_runtime_host(exam->runtime), 1, check->name);
    exam->instances = g_ptr_array_new();
    exam->verdict = MV_PASSED;
    const mv_status status = check->run(exam, error);

    mv_exam_enter(exam, "`destroy`");
    for (guint i = exam->instances->len; i > 0; i--) { /* a backend goes before its model */
        mv_instance_close(exam->instances->pdata[i - 1]);
    }
    g_clear_pointer(&exam->instances, g_ptr_array_unref);
    mv_fenced_free_all();
    return atomic_exchange(&exam->misread, false)
               ? mv_fail(error, MV_FAILED, "%s", exam->misreading.message)
               : status;
}

void mv_exam_enter(mv_exam *exam, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(exam->last_words->call, sizeof exam->last_words->call, format, arguments);
    va_end(arguments);
}

mv_status mv_exam_expect_ok(const mv_exam *exam, mv_status status, mv_error *error) {
    if (status == MV_OK) {
        return MV_OK;
    }
    return mv_fail(error, MV_FAILED, "%s failed: %s", exam->last_words->call,
                   *error->message ? error->message : "it gave no message; use mv_fail");
}

mv_status mv_exam_open(mv_exam *exam, mv_kind kind, const mv_setup *setup,
                       const mv_instance **instance, mv_error *error) {
    const mv_host *host = mv_runtime_host(exam->runtime);
    const mv_value *choice = mv_get(mv_config_root(exam->config), mv_kind_name(kind));
    if (kind == exam->plugin->kind) {
        exam->options = *choice;
        exam->options.misread = note_misreading;
        choice = &exam->options;
    }
    mv_instance *made;
    mv_exam_enter(exam, "the %s's `create`", mv_kind_name(kind));
    const mv_status status = host->open(host->context, kind, choice, setup, &made, error);
    if (status != MV_OK) {
        mv_exam_expect_ok(exam, status, error);
        return status == MV_BAD_INPUT ? MV_BAD_INPUT : MV_FAILED;
    }
    g_ptr_array_add(exam->instances, made);
    *error->message = '\0';
    *instance = made;
    return MV_OK;
}

bool mv_exam_overrides(const mv_exam *exam, const char *key) {
    for (const char *const *entry = exam->overrides; entry && *entry; entry++) {
        if (g_str_has_prefix(*entry, key) && strchr(".=", (*entry)[strlen(key)])) {
            return true;
        }
    }
    return false;
}
