/* A plugin under examination, and what the checks of every kind share. */
#ifndef MV_CONFORMANCE_PLUGIN_TEST_H
#define MV_CONFORMANCE_PLUGIN_TEST_H

#include <glib.h>
#include <matevo/config.h>
#include <stdatomic.h>

/* In memory that the supervisor shares, to be read if the plugin never returns. */
typedef struct mv_last_words {
    char call[160];  /* the plugin's slot that is running */
    char fault[160]; /* what a crash did to one of the test's arrays */
} mv_last_words;

typedef enum mv_check_outcome { MV_PASSED, MV_SKIPPED, MV_DOUBTED, MV_BROKEN } mv_check_outcome;

typedef struct mv_plugin_test {
    mv_runtime *runtime;
    const char *path;
    const char *const *overrides; /* NULL or ends with NULL */
    mv_last_words *last_words;
    const mv_plugin *plugin;
    mv_config *config;
    /* For one check at a time: */
    mv_random random;
    GPtrArray *instances;
    mv_check_outcome outcome; /* of a check that gave MV_OK */
    mv_value options;         /* the plugin's, with a witness of mistakes in reading them */
    atomic_bool misread;
    mv_error misreading;
} mv_plugin_test;

/* A check fails with a message that tells the plugin's author what to mend. */
typedef struct mv_check {
    const char *name;
    const char *promise; /* what passing means */
    mv_status (*run)(mv_plugin_test *test, mv_error *error);
    bool essential; /* the later checks are pointless if it fails */
} mv_check;

/* Suites end with {0}. The general one comes first, and loads the plugin and the config. */
extern const mv_check mv_general_checks[];
extern const mv_check mv_model_checks[], mv_backend_checks[], mv_hardware_checks[];
extern const mv_check mv_criterion_checks[], mv_optimizer_checks[];
extern const mv_check mv_hasher_checks[], mv_loop_checks[];

/* Runs a check, then closes its instances and frees its arrays. */
mv_status mv_plugin_test_run(mv_plugin_test *test, const mv_check *check, mv_error *error);

/* Names the call into the plugin that comes next. */
MV_PRINTF(2, 3) void mv_plugin_test_enter(mv_plugin_test *test, const char *format, ...);
/* Passes on MV_OK from that call, and makes any other status a failure that names it. */
mv_status mv_plugin_test_expect_ok(const mv_plugin_test *test, mv_status status, mv_error *error);

/* Makes an instance of the config's choice for `kind`. `setup` may be NULL. MV_BAD_INPUT if the
 * plugin refuses its options or the setup. */
mv_status mv_plugin_test_open(mv_plugin_test *test, mv_kind kind, const mv_setup *setup,
                              const mv_instance **instance, mv_error *error);

/* A check ends with one of these if it does not apply, or finds what is allowed but suspect. */
#define mv_plugin_test_skip(test, error, ...)                                                      \
    ((test)->outcome = MV_SKIPPED, mv_fail((error), MV_OK, __VA_ARGS__))
#define mv_plugin_test_doubt(test, error, ...)                                                     \
    ((test)->outcome = MV_DOUBTED, mv_fail((error), MV_OK, __VA_ARGS__))

/* Whether the user set `key`, or a key inside it. */
bool mv_plugin_test_overrides(const mv_plugin_test *test, const char *key);

#endif
