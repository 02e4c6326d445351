#include "common/system/launch.h"

#include <glib.h>

/* Slurm's own rank is no sign of a launch: batch scripts and interactive shells have one too. */
static const struct {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, /* Open MPI's mpirun */
    {"PMI_RANK", "PMI_SIZE"},                         /* MPICH's mpiexec; srun --mpi=pmi2 */
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},            /* srun --mpi=pmix */
};

static bool read_number(const char *variable, guint64 *number) {
    const char *text = g_getenv(variable);
    return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, number, NULL);
}

mv_launch mv_launch_read(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        guint64 rank, size;
        if (read_number(launchers[i].rank, &rank) && read_number(launchers[i].size, &size)) {
            return (mv_launch){.launched = true, .rank = rank, .size = size};
        }
    }
    return (mv_launch){.size = 1};
}
