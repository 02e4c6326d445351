/* Starting and ending MPI, and groups of ranks. */
#include "plugins/backend/mpi/transport.h"

#include <stdlib.h>

mv_status mv_mpi_explain(int code, mv_error *error) {
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return mv_fail(error, MV_FAILED, "%s", text);
}

mv_status mv_group_break(const mv_group *group, int code, mv_error *error) {
    if (*group->broken) {
        return mv_fail(error, MV_FAILED, "the ranks are out of step after an MPI error");
    }
    *group->broken = true;
    return mv_mpi_explain(code, error);
}

/* MPI_Finalize waits for every rank. One that failed skips it, so the launcher ends the others. */
static void finish(int exit_status, void *unused) {
    (void)unused;
    int finished;
    if (exit_status == EXIT_SUCCESS && MPI_Finalized(&finished) == MPI_SUCCESS && !finished) {
        MPI_Finalize();
    }
}

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION == 4 && OMPI_MINOR_VERSION == 1
/* The environment outranks the user's file of parameters, so it must not name what that does. */
static void set_default(const char *parameter, const char *value) {
    g_autofree char *path = g_build_filename(g_get_home_dir(), ".openmpi", "mca-params.conf", NULL);
    g_autofree char *pattern = g_strconcat("^\\s*", parameter, "\\s*=", NULL);
    g_autofree char *variable = g_strconcat("OMPI_MCA_", parameter, NULL), *own = NULL;
    if (!g_file_get_contents(path, &own, NULL, NULL) ||
        !g_regex_match_simple(pattern, own, G_REGEX_MULTILINE | G_REGEX_RAW, 0)) {
        g_setenv(variable, value, FALSE);
    }
}

static void choose_components(void) {
    /* Debian disables pt2pt, without which there is no window over TCP. */
    set_default("osc", "sm,pt2pt");
    /* Shared file pointers are not used, and these two keep locks that outlive a killed job. */
    set_default("sharedfp", "^lockedfile,sm");
}
#else
static void choose_components(void) {}
#endif

static mv_status start(mv_error *error) {
    int started, threading;
    MPI_Initialized(&started);
    if (started) {
        return MV_OK;
    }
    choose_components();
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS) {
        return mv_fail(error, MV_FAILED, "cannot start MPI");
    }
    on_exit(finish, NULL);
    return MV_OK;
}

static mv_group *adopt(MPI_Comm comm, bool *broken) {
    mv_group *group = g_new(mv_group, 1);
    *group = (mv_group){.comm = comm, .node = group, .broken = g_rc_box_acquire(broken)};
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(comm, &group->rank);
    MPI_Comm_size(comm, &group->size);
    return group;
}

mv_status mv_group_split(void *group, uint16_t colour, size_t max_node_size, void **part,
                         mv_error *error) {
    const mv_group *whole = group;
    MPI_Comm all, machine, node;
    MV_MPI_TRY(whole, MPI_Comm_split(whole->comm, colour, 0, &all));
    MV_MPI_TRY(whole, MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
    node = machine;
    if (max_node_size > 0) {
        int rank;
        MPI_Comm_rank(machine, &rank);
        MV_MPI_TRY(whole, MPI_Comm_split(machine, (int)((size_t)rank / max_node_size), 0, &node));
        MPI_Comm_free(&machine);
    }
    mv_group *made = *part = adopt(all, whole->broken);
    made->node = adopt(node, whole->broken);
    return MV_OK;
}

mv_status mv_group_open(void **group, mv_error *error) {
    MV_TRY(start(error));
    mv_group world = {.comm = MPI_COMM_WORLD, .broken = g_rc_box_new0(bool)};
    const mv_status status = mv_group_split(&world, 0, 0, group, error);
    g_rc_box_release(world.broken);
    return status;
}

void mv_group_close(void *group) {
    mv_group *self = group;
    if (self->node != self) {
        mv_group_close(self->node);
    }
    if (!*self->broken) {
        MPI_Comm_free(&self->comm);
    }
    g_rc_box_release(self->broken);
    g_free(self);
}

mv_group_info mv_group_describe(void *group) {
    const mv_group *self = group;
    return (mv_group_info){
        .rank = (size_t)self->rank, .size = (size_t)self->size, .node = self->node};
}

mv_status mv_group_barrier(void *group, mv_error *error) {
    const mv_group *self = group;
    MV_MPI_TRY(self, MPI_Barrier(self->comm));
    return MV_OK;
}

mv_status mv_group_broadcast(void *group, size_t root, void *data, size_t size, mv_error *error) {
    const mv_group *self = group;
    for (size_t sent = 0; sent < size; sent += MV_MAX_MESSAGE_BYTES) {
        const int bytes = (int)MIN(size - sent, MV_MAX_MESSAGE_BYTES);
        MV_MPI_TRY(self, MPI_Bcast((char *)data + sent, bytes, MPI_BYTE, (int)root, self->comm));
    }
    return MV_OK;
}

mv_status mv_group_gather(void *group, const void *mine, size_t size, void *all, mv_error *error) {
    const mv_group *self = group;
    MV_MPI_TRY(self,
               MPI_Allgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, self->comm));
    return MV_OK;
}
