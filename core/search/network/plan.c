#include "core/search/network/descent.h"

/* Small tasks are learnt whole, in each step: a batch's own statistics would blur a sharp boundary.
 */
enum {
    USUAL_BATCH = 128,
    SMALLEST_BATCH = 32,
    WHOLE_ROWS = 1000,
    WHOLE_EVALUATIONS = 8000,
    USUAL_STEPS = 1000,
    FEWEST_EPOCHS = 5,
    MOST_STARTS = 16
};

/* In device evaluations: what all starts may cost if none is dropped, and what a digital parameter
 * does. */
static const double AFFORDABLE = 5e7, PARAMETER_COST = 1e-4;

static const double USUAL_RATE = 0.05;

const mv_option mv_descent_options[] = {
    {"epochs", MV_OPTION_INT,
     "The passes over which the rate falls; by default stop.epochs, or enough for 1,000 steps and "
     "at least 5",
     .min = 1, .max = 1e9},
    {"batch_size", MV_OPTION_INT,
     "The rows of one step; by default all of a small task, or else 128, or down to 32 if few "
     "epochs would give less than 1,000 steps",
     .min = 2, .max = 1e6},
    {"learning_rate", MV_OPTION_REAL, "Adam's highest rate, in halves of a control's range",
     .above_min = true, .max = 10},
    {"starts", MV_OPTION_INT, "The random starts; by default up to 16, as far as they are cheap",
     .min = 1, .max = 1000},
    {0}};

static uint64_t given_or(const mv_value *section, const char *key, double otherwise) {
    return mv_get(section, key) ? mv_get_size(section, key) : (uint64_t)otherwise;
}

mv_descent_plan mv_descent_plan_read(const mv_network_experiment *experiment) {
    const mv_value *given = mv_config_get(experiment->config, "descent"),
                   *budget = mv_config_get(experiment->config, "stop.epochs");
    const mv_network *network = experiment->network;
    const size_t rows = experiment->task->train.count;
    const bool whole = rows <= WHOLE_ROWS && rows * network->evaluations <= WHOLE_EVALUATIONS;
    const mv_value *epochs = mv_get(given, "epochs") ? mv_get(given, "epochs") : budget;
    const double batch =
        epochs ? CLAMP(epochs->real * (double)rows / USUAL_STEPS, SMALLEST_BATCH, USUAL_BATCH)
               : USUAL_BATCH;
    mv_descent_plan plan = {
        .batch_size = given_or(given, "batch_size", whole ? (double)rows : batch),
        .rate = mv_get(given, "learning_rate") ? mv_get_real(given, "learning_rate") : USUAL_RATE};
    const double steps = ceil((double)rows / (double)plan.batch_size);
    plan.epochs =
        (uint64_t)(epochs ? epochs->real : fmax(ceil(USUAL_STEPS / steps), FEWEST_EPOCHS));
    const double cost = (double)plan.epochs * (double)rows *
                        ((double)network->evaluations + PARAMETER_COST * (double)network->count);
    plan.starts = given_or(
        given, "starts",
        plan.epochs < 2 * FEWEST_EPOCHS ? 1 : CLAMP(floor(AFFORDABLE / cost), 1, MOST_STARTS));
    return plan;
}
