#include "core/search/verdict/figures.h"

#include "common/numeric/confidence.h"

enum { FEWEST_NOISY_READINGS = 32 };

static const char *const prefixes[MV_SHARES] = {"", "validation_", "test_"};

uint64_t mv_figures_cost(const mv_task *task, mv_share share, bool noisy) {
    const size_t count = task->shares[share].count;
    return noisy && count > 0 ? count * ((FEWEST_NOISY_READINGS + count - 1) / count) : count;
}

static mv_range interval_of(double accuracy, size_t trials) {
    return mv_share_interval((uint64_t)round(accuracy * (double)trials), trials);
}

mv_figures mv_figures_of(const mv_decoder *decoder, size_t count, const double *outputs,
                         const double *targets, size_t target_count) {
    double right = 0, squares = 0;
    for (size_t i = 0; i < count; i++, outputs += decoder->width, targets += target_count) {
        right += decoder->classes ? mv_decoder_rightness(decoder, outputs, *targets) : 0;
        for (size_t k = 0; !decoder->classes && k < decoder->width; k++) {
            squares += pow(outputs[k] - targets[k % target_count], 2);
        }
    }
    mv_figures figures = MV_NO_FIGURES;
    if (count > 0 && decoder->classes) {
        figures.accuracy = right / (double)count;
        figures.interval = interval_of(figures.accuracy, count);
    } else if (count > 0) {
        figures.rmse = sqrt(squares / (double)(count * decoder->width));
    }
    return figures;
}

/* Held-out points stand for others like them, so reading them again does not narrow the interval.
 */
static mv_figures tally(const mv_decoder *decoder, const mv_task *task, mv_share share,
                        const size_t *picks, size_t count, const double *readings,
                        double *outputs) {
    const mv_points *points = &task->shares[share];
    const size_t width = decoder->width, each = task->target_count;
    g_autofree double *targets = g_new(double, count *each);
    for (size_t i = 0; i < count; i++) {
        const size_t point = picks ? picks[i] : i;
        memcpy(outputs + points->rows[point] * width, readings + i * width,
               width * sizeof *outputs);
        memcpy(targets + i * each, points->targets + point * each, each * sizeof *targets);
    }
    mv_figures figures = mv_figures_of(decoder, count, readings, targets, each);
    if (share != MV_TRAINING && !isnan(figures.accuracy)) {
        figures.interval = interval_of(figures.accuracy, points->count);
    }
    return figures;
}

mv_figures mv_figures_take(const mv_decoder *decoder, const mv_task *task, mv_share share,
                           const double *known, double *outputs) {
    mv_figures figures =
        tally(decoder, task, share, NULL, task->shares[share].count, known, outputs);
    if (mv_task_rows(task) == task->train.count) { /* neither noise nor a sample leaves a doubt */
        figures.interval = MV_NO_FIGURES.interval;
    }
    return figures;
}

mv_status mv_figures_measure(mv_reader *reader, const mv_task *task, mv_share share,
                             double *outputs, mv_figures *figures, mv_error *error) {
    const mv_points *points = &task->shares[share];
    const size_t count = mv_figures_cost(task, share, reader->noisy);
    g_autofree size_t *picks = g_new(size_t, count);
    g_autofree double *readings = g_new(double, count * reader->decoder.width);
    for (size_t i = 0; i < count; i++) {
        picks[i] = i % points->count;
    }
    mv_random_shuffle(&reader->random, picks, reader->noisy ? count : 0);
    MV_TRY(count > 0 ? reader->read(reader, points, picks, count, readings, error) : MV_OK);
    *figures = reader->noisy ? tally(&reader->decoder, task, share, picks, count, readings, outputs)
                             : mv_figures_take(&reader->decoder, task, share, readings, outputs);
    return MV_OK;
}

typedef struct key {
    char text[40];
} key;

static key key_of(size_t share, const char *name) {
    key made;
    g_snprintf(made.text, sizeof made.text, "%s%s", prefixes[share], name);
    return made;
}

void mv_figures_describe(const mv_task *task, const mv_figures figures[MV_SHARES], json_t *object) {
    for (size_t share = 0; share < MV_SHARES; share++) {
        const mv_figures *own = &figures[share];
        if (task->shares[share].count > 0) {
            json_object_set_new(object, key_of(share, "accuracy").text,
                                mv_json_real(own->accuracy));
        }
        if (!isnan(own->interval.low)) {
            json_object_set_new(object, key_of(share, "accuracy_interval").text,
                                json_pack("[ff]", own->interval.low, own->interval.high));
        }
        if (!isnan(own->rmse)) {
            json_object_set_new(object, key_of(share, "rmse").text, mv_json_real(own->rmse));
        }
    }
}

void mv_figures_read(const json_t *object, mv_figures figures[MV_SHARES]) {
    for (size_t share = 0; share < MV_SHARES; share++) {
        const json_t *interval = json_object_get(object, key_of(share, "accuracy_interval").text);
        figures[share] = (mv_figures){mv_real_at(object, key_of(share, "accuracy").text),
                                      {mv_real_in(interval, 0), mv_real_in(interval, 1)},
                                      mv_real_at(object, key_of(share, "rmse").text)};
    }
}

void mv_figures_summarise(const mv_figures figures[MV_SHARES], const char *unit, GString *text) {
    for (size_t share = 0; share < MV_SHARES; share++) {
        const mv_figures *own = &figures[share];
        if (!isnan(own->accuracy)) {
            g_string_append_printf(text, "  accuracy %.4g%% on the %s points", 100 * own->accuracy,
                                   mv_share_names[share]);
            g_string_append_printf(
                text, isnan(own->interval.low) ? "\n" : " (95%% interval: %.1f to %.1f%%)\n",
                100 * own->interval.low, 100 * own->interval.high);
        } else if (!isnan(own->rmse)) {
            g_string_append_printf(text, "  RMSE %.4g%s on the %s points\n", own->rmse, unit,
                                   mv_share_names[share]);
        }
    }
}
