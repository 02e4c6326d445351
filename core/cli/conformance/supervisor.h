/* Runs a plugin's conformance suite in a child process, so that a crash or a hang is a finding. */
#ifndef MV_CONFORMANCE_SUPERVISOR_H
#define MV_CONFORMANCE_SUPERVISOR_H

#include <matevo/runtime.h>

/* Prints a line a check. `path` is absolute, `overrides` are config keys, and `timeout` is the
 * seconds that one check may take. MV_FAILED if a check fails; MV_BAD_INPUT if the file or the
 * overrides are refused. */
mv_status mv_supervise_checks(mv_runtime *runtime, const char *path, const char *const *overrides,
                              double timeout, mv_error *error);

#endif
