#include "tests/support/support.h"

#include <ftw.h>

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) {
        print_error("\"%s\" lacks \"%s\"\n", text, part);
        _fail(file, line);
    }
}

void check_close(double actual, double expected, double tolerance, const char *file, int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
        _fail(file, line);
    }
}

mv_runtime *test_runtime(void) {
    static mv_runtime *runtime;
    if (!runtime) {
        runtime = mv_runtime_new(NULL);
    }
    return runtime;
}

mv_random test_random(const char *purpose) {
    return mv_random_stream(mv_runtime_host(test_runtime()), 1, purpose);
}

json_t *test_vectors(const char *name) {
    g_autofree char *path = g_strdup_printf(SOURCE_DIR "/tests/vectors/%s.json", name);
    json_error_t error;
    json_t *vectors = json_load_file(path, 0, &error);
    if (!vectors) {
        fail_msg("%s: %s", path, error.text);
    }
    return vectors;
}

char *test_reference(const char *name) {
    const char *folder = g_getenv("MATEVO_REFERENCE_DATA");
    if (!folder || !*folder) {
        skip();
    }
    return g_build_filename(folder, name, NULL);
}

static char *scratch;

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_file(const char *name, const void *contents, gssize size) {
    if (!scratch) {
        scratch = g_dir_make_tmp("matevo-test-XXXXXX", NULL);
        atexit(remove_scratch);
    }
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    remove(path); /* replacing a file would sync it */
    assert_true(g_file_set_contents(path, contents, size, NULL));
    return g_intern_string(path);
}
