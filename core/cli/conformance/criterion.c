/* The conformance suite for criteria. */
#include "core/cli/conformance/fenced.h"
#include "core/cli/conformance/numbers.h"
#include <matevo/criterion.h>

enum { CONTROLS = 5, GENOMES = 6, POINTS = 8 };

/* A batch whose arrays the checks may change. The plugin sees sealed copies. */
typedef struct sample {
    mv_plugin_test *test;
    const mv_instance *criterion;
    size_t genomes, points;
    double *outputs, *targets, *controls;
} sample;

static mv_status new_sample(mv_plugin_test *test, size_t genomes, size_t points, sample *made,
                            mv_error *error) {
    *made = (sample){.test = test, .genomes = genomes, .points = points};
    made->outputs = mv_random_array(test, genomes * points, -1, 2);
    made->controls = mv_random_array(test, genomes * CONTROLS, -1, 1);
    made->targets = mv_fenced_new("sample", points * sizeof(double));
    for (size_t point = 0; point < points; point++) {
        made->targets[point] = point % 4 == 1 || point % 4 == 2; /* XOR, over and over */
    }
    return mv_plugin_test_open(test, MV_CRITERION, NULL, &made->criterion, error);
}

static mv_score_batch seal(const sample *data) {
    const size_t row = data->points * sizeof(double);
    const bool blind = mv_criterion_of(data->criterion)->targets == MV_NO_TARGETS;
    return (mv_score_batch){
        .size = sizeof(mv_score_batch),
        .genomes = data->genomes,
        .points = data->points,
        .control_count = CONTROLS,
        .outputs = mv_fenced_seal("outputs", data->outputs, data->genomes * row),
        .targets = blind ? NULL : mv_fenced_seal("targets", data->targets, row),
        .controls =
            mv_fenced_seal("controls", data->controls, data->genomes * CONTROLS * sizeof(double))};
}

static mv_status score(const sample *data, double **scores, mv_error *error) {
    const mv_score_batch batch = seal(data);
    *scores = mv_fenced_new("scores", data->genomes * sizeof(double));
    mv_plugin_test_enter(data->test, "`score` (%zu x %zu outputs%s)", batch.genomes, batch.points,
                         batch.targets ? "" : ", no targets");
    const mv_status status =
        mv_criterion_of(data->criterion)->score(data->criterion->self, &batch, *scores, error);
    return mv_plugin_test_expect_ok(data->test, status, error);
}

static mv_status check_create(mv_plugin_test *test, mv_error *error) {
    sample data;
    return new_sample(test, 1, POINTS, &data, error);
}

static mv_status check_scores(mv_plugin_test *test, mv_error *error) {
    static const size_t shapes[][2] = {{GENOMES, POINTS}, {1, 2}, {26, 4}, {3, 1001}};
    size_t finite = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        sample data;
        double *scores;
        MV_TRY(new_sample(test, shapes[i][0], shapes[i][1], &data, error));
        if (i % 2 && mv_criterion_of(data.criterion)->targets == MV_ANY_TARGETS) {
            data.targets = mv_random_array(test, data.points, 0, 1);
        }
        MV_TRY(score(&data, &scores, error));
        MV_TRY(mv_fenced_check_written("scores", scores, data.genomes, error));
        for (size_t genome = 0; genome < data.genomes; genome++) {
            finite += isfinite(scores[genome]) ? 1 : 0;
        }
    }
    if (!finite) {
        return mv_fail(error, MV_FAILED,
                       "every score of ordinary outputs is NaN or infinite, so no genome could "
                       "ever win; look for 0/0, or the log or root of a negative number");
    }
    return MV_OK;
}

static mv_status check_determinism(mv_plugin_test *test, mv_error *error) {
    sample data, other;
    double *first, *second;
    MV_TRY(new_sample(test, GENOMES, POINTS, &data, error));
    MV_TRY(score(&data, &first, error));
    MV_TRY(score(&data, &second, error));
    MV_TRY(mv_check_agreement("scores", first, second, GENOMES, 0,
                              "for the same outputs. " MV_DETERMINISM_ADVICE, error));
    MV_TRY(new_sample(test, GENOMES, POINTS, &other, error));
    data.criterion = other.criterion;
    MV_TRY(score(&data, &second, error));
    return mv_check_agreement("scores", first, second, GENOMES, 0,
                              "in a new instance. " MV_DETERMINISM_ADVICE, error);
}

static mv_status check_independence(mv_plugin_test *test, mv_error *error) {
    sample data;
    double *together, *single, alone[GENOMES];
    MV_TRY(new_sample(test, GENOMES, POINTS, &data, error));
    MV_TRY(score(&data, &together, error));
    for (size_t genome = 0; genome < GENOMES; genome++) {
        sample one = data;
        one.genomes = 1;
        one.outputs += genome * POINTS;
        one.controls += genome * CONTROLS;
        MV_TRY(score(&one, &single, error));
        alone[genome] = *single;
    }
    return mv_check_agreement("scores", together, alone, GENOMES, mv_batch_tolerance(test),
                              "with that genome alone in the batch. Start each genome afresh, and "
                              "read its outputs from outputs[genome * points]",
                              error);
}

static mv_status check_unusable(mv_plugin_test *test, mv_error *error) {
    sample data;
    double *before, *after;
    MV_TRY(new_sample(test, GENOMES, POINTS, &data, error));
    MV_TRY(score(&data, &before, error));
    const size_t spoilt[] = {0, 1, 3, 4};
    data.outputs[spoilt[0] * POINTS + 1] = NAN;
    data.outputs[spoilt[1] * POINTS + 2] = INFINITY;
    for (size_t point = 0; point < POINTS; point++) {
        data.outputs[spoilt[2] * POINTS + point] = NAN;
        data.outputs[spoilt[3] * POINTS + point] = 1;
    }
    if (score(&data, &after, error) != MV_OK) {
        return mv_fail(error, MV_FAILED,
                       "%s. Outputs may be constant or not finite: give such a genome any score, "
                       "and return MV_OK",
                       error->message);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(spoilt); i++) {
        after[spoilt[i]] = before[spoilt[i]];
    }
    return mv_check_agreement("scores", before, after, GENOMES, 0,
                              "once other genomes had NaN, infinite or constant outputs", error);
}

/* A criterion may want something else than its targets, so this only warns. */
static mv_status check_direction(mv_plugin_test *test, mv_error *error) {
    sample data;
    double *scores;
    MV_TRY(new_sample(test, 2, POINTS, &data, error));
    const mv_criterion_ops *ops = mv_criterion_of(data.criterion);
    if (ops->targets == MV_NO_TARGETS) {
        return mv_plugin_test_skip(test, error, "it reads no targets");
    }
    memcpy(data.controls + CONTROLS, data.controls, CONTROLS * sizeof(double));
    for (size_t point = 0; point < POINTS; point++) {
        const double jitter = 0.01 * data.outputs[point];
        data.outputs[point] = data.targets[point] + jitter;
        data.outputs[POINTS + point] = (double)(point % 2) + jitter;
    }
    MV_TRY(score(&data, &scores, error));
    if ((scores[0] - scores[1]) * ops->direction < 0) {
        return mv_plugin_test_doubt(
            test, error,
            "it prefers unrelated outputs (%.6g) to ones that match the targets "
            "(%.6g); is `.direction` right?",
            scores[1], scores[0]);
    }
    return MV_OK;
}

static mv_status total_score(void *data, double *total, mv_error *error) {
    double *scores;
    MV_TRY(score(data, &scores, error));
    *total = 0;
    for (size_t genome = 0; genome < ((const sample *)data)->genomes; genome++) {
        *total += isfinite(scores[genome]) ? scores[genome] : 0;
    }
    return MV_OK;
}

static double *zeroed_array(const char *name, size_t count) {
    return memset(mv_fenced_new(name, count * sizeof(double)), 0, count * sizeof(double));
}

static mv_status check_gradient(mv_plugin_test *test, mv_error *error) {
    const mv_criterion_gradient_extension *extension =
        mv_plugin_extension(test->plugin, MV_CRITERION_GRADIENT_EXTENSION);
    if (!extension) {
        return mv_plugin_test_skip(test, error, "it offers none");
    }
    sample data;
    MV_TRY(new_sample(test, 2, POINTS, &data, error));
    const size_t outputs = data.genomes * POINTS, controls = data.genomes * CONTROLS;
    double *by_outputs = zeroed_array("by_outputs", outputs);
    double *by_controls = zeroed_array("by_controls", controls);
    const mv_score_batch batch = seal(&data);
    mv_plugin_test_enter(test, "`gradient`");
    const mv_status status =
        extension->gradient(data.criterion->self, &batch, by_outputs, by_controls, error);
    MV_TRY(mv_plugin_test_expect_ok(test, status, error));
    MV_TRY(mv_check_slopes(
        &(mv_slope_test){"outputs", data.outputs, by_outputs, outputs, total_score, &data}, error));
    return mv_check_slopes(
        &(mv_slope_test){"controls", data.controls, by_controls, controls, total_score, &data},
        error);
}

const mv_check mv_criterion_checks[] = {
    {"create", "an instance can be made and closed", check_create, true},
    {"bounds", "it scores every genome, and stays within its arrays", check_scores, true},
    {"determinism", "the same outputs get the same score", check_determinism, false},
    {"independence", "a score does not depend on the rest of the batch", check_independence, false},
    {"NaN", "NaN, infinite or constant outputs harm no other genome", check_unusable, false},
    {"direction", "outputs that match the targets do not score worse", check_direction, false},
    {"gradient", "it agrees with finite differences", check_gradient, false},
    {0}};
