/* What the cmocka suites share. */
#ifndef MV_TESTS_SUPPORT_SUPPORT_H
#define MV_TESTS_SUPPORT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/runtime/plugin/runtime.h"
#include <jansson.h>
#include <math.h>

/* Both expect an `mv_error error` in scope. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != MV_OK) {                                                                     \
            fail_msg("%s", error.message);                                                         \
            abort();                                                                               \
        }                                                                                          \
    } while (0)
#define assert_refused(call, part)                                                                 \
    do {                                                                                           \
        assert_int_equal((call), MV_BAD_INPUT);                                                    \
        assert_contains(error.message, (part));                                                    \
    } while (0)

#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
#define assert_close(actual, expected, tolerance)                                                  \
    check_close((actual), (expected), (tolerance), __FILE__, __LINE__)

void check_contains(const char *text, const char *part, const char *file, int line);
void check_close(double actual, double expected, double tolerance, const char *file, int line);

/* One runtime for the whole program. */
mv_runtime *test_runtime(void);
/* A stream that is the same in every run. */
mv_random test_random(const char *purpose);

/* tests/vectors/NAME.json. */
json_t *test_vectors(const char *name);
/* A file of MATEVO_REFERENCE_DATA; without that variable, skips the test. Free the result. */
char *test_reference(const char *name);
/* Writes a file in a folder that is removed at exit; size -1 means text. The path lasts till then.
 */
const char *test_file(const char *name, const void *contents, gssize size);

#endif
