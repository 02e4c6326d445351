/* The conformance suite for optimizers. */
#include "common/system/state.h"
#include "core/cli/conformance/numbers.h"
#include "core/cli/conformance/toy_search.h"

enum { CONTROLS = 5, ITERATIONS = 30 };

static const mv_toy_plan ordinary = {.seed = 1, .controls = CONTROLS};

static mv_status run(mv_plugin_test *test, mv_toy_plan plan, mv_toy_search *search,
                     mv_error *error) {
    MV_TRY(mv_toy_search_open(test, plan, search, error));
    return mv_toy_search_advance(search, ITERATIONS, error);
}

static mv_status check_create(mv_plugin_test *test, mv_error *error) {
    mv_toy_search search;
    return mv_toy_search_open(test, ordinary, &search, error);
}

static mv_status check_bounds(mv_plugin_test *test, mv_error *error) {
    static const mv_toy_plan others[] = {
        {.controls = 1}, {.controls = 13}, {.controls = CONTROLS, .without_gradients = true}};
    mv_toy_search search;
    MV_TRY(run(test, ordinary, &search, error));
    if (search.iterations == 0) {
        return mv_fail(error, MV_FAILED, "its first `ask` gives no genomes");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        const mv_status status = run(test, others[i], &search, error);
        MV_TRY(status == MV_BAD_INPUT ? MV_OK : status); /* it may refuse a problem */
    }
    return MV_OK;
}

static mv_status check_determinism(mv_plugin_test *test, mv_error *error) {
    mv_toy_search first, second;
    MV_TRY(run(test, ordinary, &first, error));
    MV_TRY(run(test, ordinary, &second, error));
    if (first.trace != second.trace) {
        return mv_fail(
            error, MV_FAILED,
            "two searches with one seed asked for other genomes. " MV_DETERMINISM_ADVICE);
    }
    MV_TRY(run(test, (mv_toy_plan){.seed = 2, .controls = CONTROLS}, &second, error));
    return first.trace != second.trace
               ? MV_OK
               : mv_plugin_test_doubt(test, error,
                                      "it ignores setup->seed, so all `repeats` would be the same");
}

static mv_status check_unusable(mv_plugin_test *test, mv_error *error) {
    static const double shares[] = {0.4, 1}, rubbish[] = {1e30, NAN};
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        mv_toy_plan plan = {.controls = CONTROLS, .unusable_share = shares[i], .rubbish = -1e30};
        mv_toy_search first, second;
        MV_TRY(run(test, plan, &first, error));
        for (size_t j = 0; j < G_N_ELEMENTS(rubbish); j++) {
            plan.rubbish = rubbish[j];
            MV_TRY(run(test, plan, &second, error));
            if (first.trace != second.trace) {
                return mv_fail(error, MV_FAILED,
                               "the search changed when the rows of unusable genomes held %g; read "
                               "`usable` before a genome's score, outputs or gradient",
                               rubbish[j]);
            }
        }
    }
    return MV_OK;
}

static mv_status check_direction(mv_plugin_test *test, mv_error *error) {
    static const double by_chance = 1.5; /* scores are negative, and best at 0 */
    mv_toy_search search;
    MV_TRY(mv_toy_search_open(test, (mv_toy_plan){.seed = 1, .controls = 13}, &search, error));
    MV_TRY(mv_toy_search_advance(&search, 1, error));
    const double first = search.mean_score;
    MV_TRY(mv_toy_search_advance(&search, ITERATIONS, error));
    return search.mean_score >= by_chance * first
               ? MV_OK
               : mv_plugin_test_doubt(
                     test, error, "its mean score fell from %.3g to %.3g; higher is always better",
                     first, search.mean_score);
}

static mv_status check_cut_state(mv_plugin_test *test, const mv_state_extension *extension,
                                 mv_toy_plan plan, GBytes *saved, mv_error *error) {
    const size_t size = g_bytes_get_size(saved);
    for (size_t quarter = 0; quarter < 4; quarter++) {
        mv_toy_search search;
        MV_TRY(mv_toy_search_open(test, plan, &search, error));
        g_autoptr(GBytes) part = g_bytes_new_from_bytes(saved, 0, size * quarter / 4);
        mv_plugin_test_enter(test, "`transfer` (loading a state that is cut short)");
        mv_state_load(part, extension->transfer, search.optimizer->self);
    }
    return MV_OK;
}

static mv_status resume_after(mv_plugin_test *test, const mv_state_extension *extension,
                              mv_toy_plan plan, size_t iterations, mv_error *error) {
    mv_toy_search unbroken, fresh;
    MV_TRY(mv_toy_search_open(test, plan, &unbroken, error));
    MV_TRY(mv_toy_search_advance(&unbroken, iterations, error));
    mv_plugin_test_enter(test, "`transfer` (saving)");
    g_autoptr(GBytes) saved = mv_state_save(extension->transfer, unbroken.optimizer->self);

    MV_TRY(mv_toy_search_open(test, plan, &fresh, error));
    mv_plugin_test_enter(test, "`transfer` (loading)");
    if (!mv_state_load(saved, extension->transfer, fresh.optimizer->self)) {
        return mv_fail(error, MV_FAILED,
                       "it cannot load what it saved; name the same fields, in the same order");
    }
    mv_toy_search resumed = unbroken;
    resumed.optimizer = fresh.optimizer;
    MV_TRY(mv_toy_search_advance(&unbroken, ITERATIONS / 2, error));
    MV_TRY(mv_toy_search_advance(&resumed, ITERATIONS / 2, error));
    if (unbroken.trace != resumed.trace) {
        return mv_fail(error, MV_FAILED,
                       "saved after %zu iterations and loaded, it asks for other genomes; "
                       "`transfer` must name all that changes, a random stream's position too",
                       iterations);
    }
    return check_cut_state(test, extension, plan, saved, error);
}

static mv_status check_saved_state(mv_plugin_test *test, mv_error *error) {
    static const size_t moments[] = {0, 1, 12};
    const mv_state_extension *extension = mv_plugin_extension(test->plugin, MV_STATE_EXTENSION);
    if (!extension) {
        return mv_plugin_test_skip(test, error,
                                   "it saves none, so `resume` replays from the start");
    }
    mv_toy_plan plan = ordinary;
    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++) {
        MV_TRY(resume_after(test, extension, plan, moments[i], error));
    }
    plan.labellings = mv_plugin_extension(test->plugin, MV_ARCHIVE_EXTENSION) != NULL;
    plan.unusable_share = 0.4;
    return resume_after(test, extension, plan, 2, error);
}

static mv_status check_archive(mv_plugin_test *test, mv_error *error) {
    const mv_archive_extension *archive = mv_plugin_extension(test->plugin, MV_ARCHIVE_EXTENSION);
    if (!archive) {
        return mv_plugin_test_skip(test, error, "it keeps none");
    }
    mv_toy_search search;
    MV_TRY(run(test, (mv_toy_plan){.controls = CONTROLS, .labellings = true}, &search, error));
    mv_plugin_test_enter(test, "the archive's `count`, `solved` or `entry`");
    void *self = search.optimizer->self;
    size_t solved = 0;
    for (size_t i = 0; i < archive->count(self); i++) {
        mv_archive_entry entry = {0};
        archive->entry(self, i, &entry);
        if (entry.key >> search.problem->points) {
            return mv_fail(error, MV_FAILED, "the key of entry %zu is no labelling", i);
        }
        if (entry.solved) {
            MV_TRY(mv_toy_check_genome(&search, entry.controls, error));
            solved++;
        }
    }
    return solved == archive->solved(self)
               ? MV_OK
               : mv_fail(error, MV_FAILED, "%zu entries are solved, but `solved` gives %zu", solved,
                         archive->solved(self));
}

const mv_check mv_optimizer_checks[] = {
    {"create", "an instance can be made and closed", check_create, true},
    {"bounds", "every voltage is within its range", check_bounds, true},
    {"determinism", "the same seed gives the same search", check_determinism, false},
    {"NaN", "it reads nothing of an unusable genome", check_unusable, false},
    {"direction", "it does not seek low scores", check_direction, false},
    {"saved state", "a loaded search goes on as an unbroken one", check_saved_state, false},
    {"archive", "its entries are labellings, and add up", check_archive, false},
    {0}};
