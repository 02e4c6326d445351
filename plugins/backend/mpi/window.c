/* Windows. The ranks of a node reach each other's parts as shared memory; other nodes reach the
 * same memory through a second, one-sided window. */
#include "plugins/backend/mpi/transport.h"

#include <stdatomic.h>
#include <sys/statvfs.h>

#define SHARED_MEMORY_FOLDER "/dev/shm"

typedef struct shared_window {
    const mv_group *group;
    void *private_memory; /* for a rank that is alone on its node */
    MPI_Win node, remote; /* each is MPI_WIN_NULL where it would reach no one */
    bool between_fences;
    void *addresses[]; /* one a rank */
} shared_window;

typedef enum shortage { NO_SHORTAGE, OF_MEMORY, OF_SHARED_MEMORY } shortage;

static bool fits_shared_memory(uint64_t bytes) {
    struct statvfs disk;
    return statvfs(SHARED_MEMORY_FOLDER, &disk) != 0 ||
           bytes + bytes / 16 <= (uint64_t)disk.f_bavail * disk.f_frsize;
}

/* MPI finds a shortage on one rank and leaves the others waiting, so all ranks look first. */
static mv_status reserve(shared_window *self, size_t size, mv_error *error) {
    const mv_group *group = self->group, *node = group->node;
    int lack = NO_SHORTAGE;
    if (node->size == 1) {
        self->private_memory = self->addresses[group->rank] = g_try_malloc0(MAX(size, 1));
        lack = self->private_memory ? NO_SHORTAGE : OF_MEMORY;
    } else {
        uint64_t total = size;
        MV_MPI_TRY(node, MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, node->comm));
        lack = fits_shared_memory(total) ? NO_SHORTAGE : OF_SHARED_MEMORY;
    }
    MV_MPI_TRY(group, MPI_Allreduce(MPI_IN_PLACE, &lack, 1, MPI_INT, MPI_MAX, group->comm));
    if (lack == OF_SHARED_MEMORY) {
        return mv_fail(error, MV_FAILED, "a node has too little room in " SHARED_MEMORY_FOLDER);
    }
    return lack == OF_MEMORY ? mv_fail_memory(error) : MV_OK;
}

static mv_status find_addresses(shared_window *self, mv_error *error) {
    mv_group *node = self->group->node;
    g_autofree int *ranks = g_new(int, (size_t)node->size);
    MV_TRY(mv_group_gather(node, &self->group->rank, sizeof *ranks, ranks, error));
    for (int peer = 0; peer < node->size; peer++) {
        MPI_Aint size;
        int unit;
        MV_MPI_TRY(node, MPI_Win_shared_query(self->node, peer, &size, &unit,
                                              &self->addresses[ranks[peer]]));
    }
    return MV_OK;
}

static mv_status share_in_node(shared_window *self, size_t size, mv_error *error) {
    const mv_group *node = self->group->node;
    /* Never empty, so that every rank has an address; whole cache lines, so that all are aligned.
     */
    const size_t padded = (size / 64 + 1) * 64;
    void *mine;
    MV_MPI_TRY(node, MPI_Win_allocate_shared((MPI_Aint)padded, 1, MPI_INFO_NULL, node->comm, &mine,
                                             &self->node));
    memset(mine, 0, size);
    return find_addresses(self, error);
}

static mv_status expose(shared_window *self, size_t size, mv_error *error) {
    const mv_group *group = self->group;
    MV_TRY(reserve(self, size, error));
    if (group->node->size > 1) {
        MV_TRY(share_in_node(self, size, error));
    }
    if (group->node->size < group->size) {
        MV_MPI_TRY(group, MPI_Win_create(self->addresses[group->rank], (MPI_Aint)size, 1,
                                         MPI_INFO_NULL, group->comm, &self->remote));
        MPI_Win_set_errhandler(self->remote, MPI_ERRORS_RETURN);
    }
    return MV_OK;
}

mv_status mv_window_open(void *group, size_t size, void **window, mv_error *error) {
    const size_t ranks = mv_group_describe(group).size;
    shared_window *self = g_malloc0(sizeof *self + ranks * sizeof *self->addresses);
    self->group = group;
    self->node = self->remote = MPI_WIN_NULL;
    const mv_status status = expose(self, size, error);
    if (status != MV_OK) {
        mv_window_close(g_steal_pointer(&self));
    }
    *window = self;
    return status;
}

void mv_window_close(void *window) {
    shared_window *self = window;
    if (!*self->group->broken) {
        if (self->remote != MPI_WIN_NULL) {
            MPI_Win_free(&self->remote);
        }
        if (self->node != MPI_WIN_NULL) {
            MPI_Win_free(&self->node);
        }
        g_free(self->private_memory);
    }
    g_free(self);
}

void *mv_window_address(void *window, size_t rank) {
    return ((shared_window *)window)->addresses[rank];
}

/* MPI's fence need not be a barrier, which the ranks that share memory rely on. The barrier also
 * keeps a rank out of the fences until no other holds a lock on it. */
mv_status mv_window_fence(void *window, bool more, mv_error *error) {
    shared_window *self = window;
    const mv_group *group = self->group;
    if (self->between_fences) {
        MV_MPI_TRY(group, MPI_Win_fence(MPI_MODE_NOSUCCEED, self->remote));
    }
    atomic_thread_fence(memory_order_release);
    MV_MPI_TRY(group, MPI_Barrier(group->comm));
    atomic_thread_fence(memory_order_acquire);
    self->between_fences = more && self->remote != MPI_WIN_NULL;
    if (self->between_fences) {
        MV_MPI_TRY(group, MPI_Win_fence(MPI_MODE_NOPRECEDE, self->remote));
    }
    return MV_OK;
}

static MPI_Datatype describe_box(const mv_move *move, const size_t *strides) {
    const uint64_t *shape = move->local.shape;
    size_t axes = move->local.axes, run = move->element_size;
    if (strides[axes - 1] == run) {
        run *= shape[--axes];
    }
    MPI_Datatype box;
    MPI_Type_contiguous((int)run, MPI_BYTE, &box);
    while (axes-- > 0) {
        MPI_Datatype inner = box;
        MPI_Type_create_hvector((int)shape[axes], 1, (MPI_Aint)strides[axes], inner, &box);
        MPI_Type_free(&inner);
    }
    MPI_Type_commit(&box);
    return box;
}

static int issue(const mv_move *move, MPI_Win window) {
    MPI_Datatype here = describe_box(move, move->local.strides);
    MPI_Datatype there = describe_box(move, move->strides);
    const int rank = (int)move->rank;
    const MPI_Aint offset = (MPI_Aint)move->offset;
    const int code = move->put ? MPI_Put(move->local.data, 1, here, rank, offset, 1, there, window)
                               : MPI_Get(move->local.data, 1, here, rank, offset, 1, there, window);
    MPI_Type_free(&here);
    MPI_Type_free(&there);
    return code;
}

/* One lock at a time: Open MPI's pt2pt can hang when a rank holds several. */
mv_status mv_window_move(void *window, const mv_move *moves, size_t count, mv_error *error) {
    const shared_window *self = window;
    const bool locking = !self->between_fences;
    for (size_t i = 0; i < count; i++) {
        const size_t rank = moves[i].rank;
        if (locking && (i == 0 || moves[i - 1].rank != rank)) {
            MV_MPI_TRY(self->group, MPI_Win_lock(MPI_LOCK_SHARED, (int)rank, 0, self->remote));
        }
        MV_MPI_TRY(self->group, issue(&moves[i], self->remote));
        if (locking && (i + 1 == count || moves[i + 1].rank != rank)) {
            MV_MPI_TRY(self->group, MPI_Win_unlock((int)rank, self->remote));
        }
    }
    return MV_OK;
}
