#include "plugins/backend/mpi/workers.h"

#include "common/plugin_support/jacobian.h"
#include <matevo/batch_plan.h>

enum {
    /* A worker polls this long for the next batch, and then naps between polls. */
    EAGER_MICROSECONDS = 5000,
    NAP_MICROSECONDS = 200
};

/* Announces a batch, whose arrays follow. One with no genomes dismisses the workers. */
typedef struct order {
    size_t genomes, points, input_count, control_count;
    uint64_t first_evaluation, wants_slopes;
} order;

/* Where some rows' results belong. */
typedef struct results {
    double *currents;
    float *slopes; /* NULL if they are not wanted */
} results;

static results skip_rows(const mv_workers *workers, results all, size_t rows) {
    const size_t outputs = rows * workers->readouts;
    return (results){all.currents + outputs,
                     all.slopes ? all.slopes + outputs * workers->electrodes : NULL};
}

static mv_status announce(const mv_workers *workers, order *next, mv_error *error) {
    const mv_group *group = workers->group;
    MPI_Request request;
    MV_MPI_TRY(group, MPI_Ibcast(next, sizeof *next, MPI_BYTE, 0, group->comm, &request));
    const int64_t began = g_get_monotonic_time();
    for (int arrived = 0; !arrived;) {
        if (g_get_monotonic_time() - began > EAGER_MICROSECONDS) {
            g_usleep(NAP_MICROSECONDS);
        }
        MV_MPI_TRY(group, MPI_Test(&request, &arrived, MPI_STATUS_IGNORE));
    }
    return MV_OK;
}

/* Only a worker's arrays are written, and those are its own. */
static mv_status broadcast_arrays(const mv_workers *workers, const mv_batch *batch,
                                  mv_error *error) {
    const mv_layout *layout = &batch->layout;
    const struct {
        const void *data;
        size_t size;
    } arrays[] = {{layout->inputs, layout->input_count * sizeof(size_t)},
                  {layout->controls, layout->control_count * sizeof(size_t)},
                  {batch->inputs, batch->points * layout->input_count * sizeof(double)},
                  {batch->controls, batch->genomes * layout->control_count * sizeof(double)}};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        MV_TRY(
            mv_group_broadcast(workers->group, 0, (void *)arrays[i].data, arrays[i].size, error));
    }
    return MV_OK;
}

/* The rows of one rank. The local backend cuts them into batches of the size that suits it. */
static mv_row_span share_of(const mv_workers *workers, const mv_batch *batch, int rank) {
    const size_t unit = workers->whole_genomes ? batch->points : 1;
    const size_t units = mv_batch_rows(batch) / unit, ranks = (size_t)workers->group->size;
    const size_t most = workers->whole_genomes ? mv_divide_up(units, ranks) : units;
    mv_batch_plan plan;
    mv_error unused;
    if (mv_batch_plan_make(units, most, ranks, &plan, &unused) != MV_OK) {
        return (mv_row_span){0};
    }
    const mv_row_span share = mv_batch_plan_share(&plan, (size_t)rank);
    return (mv_row_span){share.first * unit, share.count * unit};
}

/* As many of `rows` as make a batch of their own: whole genomes, or some points of one. */
static mv_batch leading_batch(const mv_batch *batch, mv_row_span rows) {
    const size_t genome = rows.first / batch->points, point = rows.first % batch->points;
    mv_batch part = *batch;
    part.points = MIN(rows.count, batch->points - point);
    part.genomes = part.points == batch->points ? rows.count / batch->points : 1;
    part.first_evaluation += genome;
    if (batch->layout.control_count > 0) {
        part.controls += genome * batch->layout.control_count;
    }
    if (batch->layout.input_count > 0) {
        part.inputs += point * batch->layout.input_count;
    }
    return part;
}

static mv_status evaluate_rows(const mv_workers *workers, const mv_batch *batch, mv_row_span rows,
                               results out, mv_error *error) {
    /* Rank 0 attends to its own signals. A worker's reach it as the outcome of a batch. */
    if (workers->group->rank > 0 && workers->host->stop_requested(workers->host->context)) {
        return mv_fail(error, MV_STOPPED, "stopped on request");
    }
    while (rows.count > 0) {
        const mv_batch part = leading_batch(batch, rows);
        const mv_instance *local = workers->local;
        MV_TRY(out.slopes
                   ? mv_backend_differentiate(local, workers->model, &part, out.currents,
                                              out.slopes, error)
                   : mv_backend_of(local)->evaluate(local->self, &part, out.currents, error));
        const size_t done = mv_batch_rows(&part);
        rows = (mv_row_span){rows.first + done, rows.count - done};
        out = skip_rows(workers, out, done);
    }
    return MV_OK;
}

/* What a rank tells rank 0 after its rows. */
typedef struct reply {
    mv_status status;
    mv_error error;
} reply;

enum { CURRENTS_TAG, SLOPES_TAG, FAILURE_TAG };

static mv_status send_outcome(const mv_workers *workers, const reply *outcome, results out,
                              size_t count, mv_error *error) {
    const mv_group *group = workers->group;
    MV_MPI_TRY(group,
               outcome->status == MV_OK
                   ? MPI_Send(out.currents, (int)count, MPI_DOUBLE, 0, CURRENTS_TAG, group->comm)
                   : MPI_Send(outcome, sizeof *outcome, MPI_BYTE, 0, FAILURE_TAG, group->comm));
    if (outcome->status == MV_OK && out.slopes) {
        MV_MPI_TRY(group, MPI_Send(out.slopes, (int)(count * workers->electrodes), MPI_FLOAT, 0,
                                   SLOPES_TAG, group->comm));
    }
    return MV_OK;
}

/* Keeps the first failure in `outcome`, which is that of the lowest rows. */
static mv_status receive_outcome(const mv_workers *workers, int rank, results out, size_t count,
                                 reply *outcome, mv_error *error) {
    const mv_group *group = workers->group;
    MPI_Status next;
    MV_MPI_TRY(group, MPI_Probe(rank, MPI_ANY_TAG, group->comm, &next));
    if (next.MPI_TAG == CURRENTS_TAG) {
        MV_MPI_TRY(group, MPI_Recv(out.currents, (int)count, MPI_DOUBLE, rank, CURRENTS_TAG,
                                   group->comm, &next));
        if (out.slopes) {
            MV_MPI_TRY(group, MPI_Recv(out.slopes, (int)(count * workers->electrodes), MPI_FLOAT,
                                       rank, SLOPES_TAG, group->comm, &next));
        }
        return MV_OK;
    }
    reply failure;
    MV_MPI_TRY(group,
               MPI_Recv(&failure, sizeof failure, MPI_BYTE, rank, FAILURE_TAG, group->comm, &next));
    if (outcome->status == MV_OK) {
        outcome->status =
            mv_fail(&outcome->error, failure.status, "rank %d: %s", rank, failure.error.message);
    }
    return MV_OK;
}

mv_status mv_workers_evaluate(const mv_workers *workers, const mv_batch *batch, double *currents,
                              float *slopes, mv_error *error) {
    const results out = {currents, slopes};
    const mv_row_span mine = share_of(workers, batch, 0);
    if (mine.count == mv_batch_rows(batch)) {
        return evaluate_rows(workers, batch, mine, out, error);
    }
    if (mine.count > G_MAXINT / workers->readouts / (slopes ? workers->electrodes : 1)) {
        return mv_fail(error, MV_BAD_INPUT,
                       "a batch gives a rank more than 2^31 currents or slopes");
    }
    order next = {batch->genomes,
                  batch->points,
                  batch->layout.input_count,
                  batch->layout.control_count,
                  batch->first_evaluation,
                  slopes != NULL};
    MV_TRY(announce(workers, &next, error));
    MV_TRY(broadcast_arrays(workers, batch, error));
    reply outcome;
    outcome.status = evaluate_rows(workers, batch, mine, out, &outcome.error);
    for (int rank = 1; rank < workers->group->size; rank++) {
        const mv_row_span rows = share_of(workers, batch, rank);
        if (rows.count > 0) {
            MV_TRY(receive_outcome(workers, rank, skip_rows(workers, out, rows.first),
                                   rows.count * workers->readouts, &outcome, error));
        }
    }
    if (outcome.status != MV_OK) {
        *error = outcome.error;
    }
    return outcome.status;
}

void mv_workers_dismiss(const mv_workers *workers) {
    mv_error ignored;
    announce(workers, &(order){0}, &ignored);
}

static mv_status obey(const mv_workers *workers, const order *next, mv_error *error) {
    g_autofree size_t *input_electrodes = g_new(size_t, next->input_count);
    g_autofree size_t *control_electrodes = g_new(size_t, next->control_count);
    g_autofree double *inputs = g_new(double, next->points * next->input_count);
    g_autofree double *controls = g_new(double, next->genomes * next->control_count);
    const mv_batch batch = {
        .size = sizeof batch,
        .layout = {next->input_count, next->control_count, input_electrodes, control_electrodes},
        .genomes = next->genomes,
        .points = next->points,
        .controls = controls,
        .inputs = inputs,
        .first_evaluation = next->first_evaluation};
    MV_TRY(broadcast_arrays(workers, &batch, error));
    const mv_row_span rows = share_of(workers, &batch, workers->group->rank);
    if (rows.count == 0) {
        return MV_OK;
    }
    const size_t count = rows.count * workers->readouts;
    g_autofree double *currents = g_try_new(double, count);
    g_autofree float *slopes =
        next->wants_slopes ? g_try_new(float, count * workers->electrodes) : NULL;
    const results out = {currents, slopes};
    reply outcome = {0};
    outcome.status = currents && (slopes || !next->wants_slopes)
                         ? evaluate_rows(workers, &batch, rows, out, &outcome.error)
                         : mv_fail_memory(&outcome.error);
    return send_outcome(workers, &outcome, out, count, error);
}

mv_status mv_workers_serve(const mv_workers *workers, mv_error *error) {
    for (;;) {
        order next = {0};
        MV_TRY(announce(workers, &next, error));
        if (next.genomes == 0) {
            return MV_SERVED;
        }
        MV_TRY(obey(workers, &next, error));
    }
}
