/* Opens a shared object, and says why if it cannot. */
#ifndef MV_PLUGIN_LIBRARY_H
#define MV_PLUGIN_LIBRARY_H

#include <matevo/status.h>

/* The file stays mapped: libraries such as GLib, MPI and OpenCL cannot be unloaded safely. The
 * message does not name the file. */
mv_status mv_library_open(const char *path, void **library, mv_error *error);

/* A shipped plugin whose library may be absent, with the Debian packages that it needs. */
typedef struct mv_optional_backend {
    const char *name;
    const char *to_build, *to_run;
} mv_optional_backend;

/* NULL for any other name. */
const mv_optional_backend *mv_optional_backend_of(const char *name);

#endif
