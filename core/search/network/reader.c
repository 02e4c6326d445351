#include "core/search/network/experiment.h"

#include "core/runtime/plugin/runtime.h"

/* A piece takes at most so many device evaluations, so that a request to stop is soon heard. */
enum { MOST_EVALUATIONS = 1 << 19 };

static mv_status read_picks(mv_reader *reader, const mv_points *points, const size_t *picks,
                            size_t count, double *outputs, mv_error *error) {
    mv_network_reader *self = (mv_network_reader *)reader;
    const size_t size = mv_row_size(self->network->layers->in), width = reader->decoder.width;
    const size_t most = MIN(mv_network_piece(self->network),
                            MAX(MOST_EVALUATIONS / MAX(self->network->evaluations, 1), 16));
    const size_t pieces = (count + most - 1) / most;
    mv_pass pass = self->pass;
    for (size_t piece = 0; piece < pieces; piece++) {
        const size_t first = piece * count / pieces;
        pass.rows = (piece + 1) * count / pieces - first;
        pass.noise = mv_random_bits(&reader->random);
        pass.learning = self->pass.learning /
                        (double)(piece + 1); /* so that the statistics are those of all pieces */
        MV_TRY(mv_runtime_check_stop(self->runtime, error));
        MV_TRY(mv_buffer_reserve(&self->inputs, pass.rows, size * sizeof(float), error));
        mv_points_gather(points, size, picks + first, pass.rows, self->inputs.data);
        const float *signals;
        MV_TRY(mv_network_forward(self->network, &pass, self->inputs.data, &signals, error));
        for (size_t i = 0; i < pass.rows * width; i++) {
            outputs[first * width + i] = signals[i];
        }
    }
    return MV_OK;
}

static mv_status score(mv_reader *reader, const mv_points *points, size_t count,
                       const double *outputs, double *scores, mv_error *error) {
    mv_network_experiment *experiment = ((mv_network_reader *)reader)->experiment;
    for (size_t i = 0; i < count; i++) {
        MV_TRY(mv_network_score(experiment, points->count,
                                outputs + i * points->count * reader->decoder.width,
                                points->targets, &scores[i], NULL, NULL, error));
        scores[i] *= experiment->direction;
    }
    return MV_OK;
}

void mv_network_reader_init(mv_network_reader *reader, mv_runtime *runtime, mv_network *network,
                            size_t classes, mv_threshold threshold, mv_random random) {
    const size_t width = mv_network_width(network);
    *reader = (mv_network_reader){.runtime = runtime,
                                  .network = network,
                                  .threshold = threshold,
                                  .pass = {.forward_only = true}};
    reader->base =
        (mv_reader){.decoder = {width, classes, classes && width == 1 ? &reader->threshold : NULL},
                    .noisy = mv_device_is_noisy(network->device),
                    .random = random,
                    .read = read_picks,
                    .score = score};
}

void mv_network_reader_of(mv_network_reader *reader, mv_network_experiment *experiment,
                          mv_threshold threshold, const char *purpose, uint64_t number) {
    mv_random random =
        mv_random_stream(mv_runtime_host(experiment->runtime), experiment->seed, purpose);
    random.purpose += number;
    mv_network_reader_init(reader, experiment->runtime, experiment->network,
                           experiment->task->classes, threshold, random);
    reader->experiment = experiment;
}

void mv_network_reader_clear(mv_network_reader *reader) {
    mv_buffer_clear(&reader->inputs);
}

mv_status mv_network_reader_sample(mv_network_reader *reader, const mv_points *points, size_t count,
                                   double **outputs, double **targets, mv_error *error) {
    const size_t each = reader->experiment->task->target_count;
    g_autofree size_t *picks = g_new(size_t, points->count);
    for (size_t i = 0; i < points->count; i++) {
        picks[i] = i;
    }
    if (count < points->count || reader->pass.learning > 0 ||
        mv_device_is_hardware(reader->network->device)) {
        mv_random_shuffle(&reader->base.random, picks, points->count);
    }
    *outputs = g_new(double, count * reader->base.decoder.width);
    *targets = g_new(double, count *each);
    for (size_t i = 0; i < count; i++) {
        memcpy(*targets + i * each, points->targets + picks[i] * each, each * sizeof(double));
    }
    return read_picks(&reader->base, points, picks, count, *outputs, error);
}
