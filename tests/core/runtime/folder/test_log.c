#include "tests/support/support.h"

#include "common/system/state.h"
#include "core/runtime/folder/log.h"

static mv_error error;

static void transfer_log(void *log, mv_state *state) {
    mv_log_file_transfer(log, state);
}

static void append_random(mv_log_file *log, GString *expected, mv_random *random) {
    const size_t size = mv_random_below(random, 50000);
    g_autofree char *text = g_strnfill(size, (char)('a' + mv_random_below(random, 26)));
    g_string_append(expected, text);
    assert_ok(mv_log_file_append(log, text, size, &error));
}

static void what_follows_a_checkpoint_is_cut_off_on_resuming(void **state) {
    const char *path = test_file("log", "", 0);
    mv_random random = test_random("log");
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autoptr(GString) lost = g_string_new(NULL);
    mv_log_file *log = mv_log_file_new(path);
    for (int sitting = 0; sitting < 30; sitting++) {
        append_random(log, expected, &random);
        assert_ok(mv_log_file_flush(log, false, &error));
        g_autoptr(GBytes) saved = mv_state_save(transfer_log, log);
        for (size_t more = mv_random_below(&random, 5); more > 0; more--) {
            append_random(log, lost, &random);
        }
        mv_log_file_free(log);
        log = mv_log_file_new(path);
        assert_true(mv_state_load(saved, transfer_log, log));
    }
    assert_ok(mv_log_file_flush(log, true, &error));
    mv_log_file_free(log);
    g_autofree char *contents = NULL;
    assert_true(g_file_get_contents(path, &contents, NULL, NULL));
    assert_true(strcmp(contents, expected->str) == 0);
}

static void a_file_that_was_cut_or_edited_is_not_built_on(void **state) {
    static const char *const edits[] = {"one\n", "one\r\ntwo\r\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(mv_log_file) log = mv_log_file_new(test_file("edited", "", 0));
        assert_ok(mv_log_file_append(log, "one\ntwo\n", 8, &error));
        assert_ok(mv_log_file_flush(log, false, &error));
        test_file("edited", edits[i], -1);
        assert_refused(mv_log_file_flush(log, false, &error), "has lost data or been edited");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_follows_a_checkpoint_is_cut_off_on_resuming),
        cmocka_unit_test(a_file_that_was_cut_or_edited_is_not_built_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
