/* mpirun -n 2 bench_halo AXIS CELLS...: for each length of edge, prints the median microseconds of
 * a halo update and of an MPI_Sendrecv exchange of the same doubles. The edges are rewritten before
 * each, as a stencil would, so that neither finds them in its cache. */
#include "tests/support/support.h"

#include <matevo/array.h>
#include <mpi.h>

enum { DEPTH = 16, REPEATS = 501 };

/* Two ranks, so each has one neighbour. Positions and strides count doubles. */
typedef struct edges {
    size_t cells, stride, own, halo;
    MPI_Datatype type;
} edges;

static double time_exchange(mv_array *array, double *held, const edges *edge, int other) {
    for (size_t i = 0; i < edge->cells; i++) {
        held[edge->own + i * edge->stride] += 1;
    }
    mv_error error;
    MPI_Barrier(MPI_COMM_WORLD);
    const double began = MPI_Wtime();
    if (array) {
        assert_ok(mv_array_update(array, &error));
    } else {
        MPI_Sendrecv(held + edge->own, 1, edge->type, other, 0, held + edge->halo, 1, edge->type,
                     other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    double seconds = MPI_Wtime() - began;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    assert_true(held[edge->halo] == held[edge->own]);
    return seconds;
}

static int compare(const void *first, const void *second) {
    return (*(const double *)first > *(const double *)second) -
           (*(const double *)first < *(const double *)second);
}

static void time_edge(mv_team *team, size_t axis, size_t cells) {
    mv_partition partition = {.axes = 2, .distribution = MV_SLAB, .axis = axis};
    partition.shape[axis] = 2 * DEPTH;
    partition.shape[1 - axis] = cells;
    partition.halo[axis] = (mv_halo){1, 1};
    mv_array *array;
    mv_error error;
    assert_ok(mv_array_new(team, MV_DTYPE_FLOAT64, &partition, MV_PROCESS_LOCALE, &array, &error));
    const mv_view held = mv_array_view(array, MV_HELD);
    const int other = 1 - (int)mv_team_rank(team);
    const size_t across = held.strides[axis] / sizeof(double);
    edges edge = {.cells = cells,
                  .stride = held.strides[1 - axis] / sizeof(double),
                  .own = across * (other ? DEPTH - 1 : 1),
                  .halo = across * (other ? DEPTH : 0)};
    MPI_Type_vector((int)cells, 1, (int)edge.stride, MPI_DOUBLE, &edge.type);
    MPI_Type_commit(&edge.type);
    double *plain = g_new0(double, mv_view_cells(&held)), update[REPEATS], sendrecv[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        update[i] = time_exchange(array, held.data, &edge, other);
        sendrecv[i] = time_exchange(NULL, plain, &edge, other);
    }
    qsort(update, REPEATS, sizeof *update, compare);
    qsort(sendrecv, REPEATS, sizeof *sendrecv, compare);
    if (other) {
        printf("%zu %g %g\n", cells, update[REPEATS / 2] * 1e6, sendrecv[REPEATS / 2] * 1e6);
    }
    MPI_Type_free(&edge.type);
    g_free(plain);
    mv_array_free(array);
}

int main(int count, char **words) {
    mv_team *team;
    mv_error error;
    assert_ok(mv_team_open(test_runtime(), &team, &error));
    for (int i = 2; i < count; i++) {
        time_edge(team, strtoul(words[1], NULL, 10), strtoul(words[i], NULL, 10));
    }
    mv_team_free(team);
    return 0;
}
