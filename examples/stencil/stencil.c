/* The potential on a square plate whose top edge is held at 1 V and whose other edges are grounded,
 * by Jacobi iteration on matevo's distributed array. Any number of ranks writes the same file.
 *
 *     cc stencil.c -o stencil $(pkg-config --cflags --libs matevo)
 *     mpirun -n 4 ./stencil potential.npy
 */
#include <matevo/array.h>
#include <stdlib.h>

enum { SIDE = 33, MOST_STEPS = 20000, STEPS_BETWEEN_CHECKS = 100 };
static const double SETTLED_VOLTS = 1e-6;

static double *cell_of(const mv_view *held, const mv_box *box, uint64_t row, uint64_t column) {
    const uint64_t index[MV_MAX_AXES] = {row - box->start[0], column - box->start[1]};
    return mv_view_at(held, index);
}

/* Each rank computes its own part. The neighbours that others own are in its halo. */
static mv_status relax(mv_array *next, mv_array *last, mv_error *error) {
    MV_TRY(mv_array_update(last, error));
    const mv_box part = mv_array_box(last, MV_PART), held = mv_array_box(last, MV_HELD);
    const mv_view from = mv_array_view(last, MV_HELD), to = mv_array_view(next, MV_HELD);
    for (uint64_t row = part.start[0]; row < part.stop[0]; row++) {
        for (uint64_t column = part.start[1]; column < part.stop[1]; column++) {
            const bool edge = row == 0 || row == SIDE - 1 || column == 0 || column == SIDE - 1;
            *cell_of(&to, &held, row, column) = edge ? (double)(row == 0)
                                                     : (*cell_of(&from, &held, row - 1, column) +
                                                        *cell_of(&from, &held, row + 1, column) +
                                                        *cell_of(&from, &held, row, column - 1) +
                                                        *cell_of(&from, &held, row, column + 1)) /
                                                           4;
        }
    }
    return MV_OK;
}

static void subtract(void *context, const uint64_t *index, size_t count, void *out,
                     const void *const *in) {
    (void)context, (void)index;
    const double *first = in[0], *second = in[1];
    for (size_t i = 0; i < count; i++) {
        ((double *)out)[i] = first[i] - second[i];
    }
}

/* The potential only rises, so the largest difference is the largest change. */
static mv_status settle(mv_array *plate, mv_array *spare, size_t *steps, mv_error *error) {
    double change = 1;
    for (*steps = 0; change > SETTLED_VOLTS && *steps < MOST_STEPS;) {
        for (size_t i = 0; i < STEPS_BETWEEN_CHECKS; i += 2, *steps += 2) {
            MV_TRY(relax(spare, plate, error));
            MV_TRY(relax(plate, spare, error));
        }
        MV_TRY(mv_array_map(spare, (mv_array *[]){plate, spare}, 2, subtract, NULL, error));
        MV_TRY(mv_array_reduce(spare, MV_MAX, MV_DTYPE_FLOAT64, &change, error));
    }
    return MV_OK;
}

/* After a failure nothing is freed: freeing is collective, and the other ranks may not follow. */
static mv_status solve(mv_runtime *runtime, const char *path, mv_error *error) {
    const mv_partition partition = {.axes = 2, .shape = {SIDE, SIDE}, .halo = {{1, 1}, {1, 1}}};
    mv_team *team;
    mv_array *plate, *spare;
    MV_TRY(mv_team_open(runtime, &team, error));
    MV_TRY(mv_array_new(team, MV_DTYPE_FLOAT64, &partition, MV_PROCESS_LOCALE, &plate, error));
    MV_TRY(mv_array_copy(plate, &spare, error));

    size_t steps;
    MV_TRY(settle(plate, spare, &steps, error));
    if (mv_team_rank(team) == 0) {
        double centre;
        MV_TRY(mv_array_get(plate, (uint64_t[]){SIDE / 2, SIDE / 2}, &centre, error));
        printf("after %zu steps the centre is at %.3f V\n", steps, centre);
    }
    MV_TRY(mv_array_save(plate, path, error));

    mv_array_free(spare);
    mv_array_free(plate);
    mv_team_free(team);
    return MV_OK;
}

int main(int count, char **words) {
    mv_runtime *runtime = mv_runtime_new(NULL);
    mv_error error;
    if (solve(runtime, count > 1 ? words[1] : "potential.npy", &error) != MV_OK) {
        fprintf(stderr, "stencil: %s\n", error.message);
        return EXIT_FAILURE;
    }
    mv_runtime_free(runtime);
    return EXIT_SUCCESS;
}
