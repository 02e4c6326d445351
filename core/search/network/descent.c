#include "core/search/network/descent.h"

#include "common/numeric/matrix.h"
#include "common/numeric/moments.h"
#include "core/runtime/plugin/runtime.h"

enum { ARRAYS = 4, MOST_ROWS_JUDGED = 5000, VALUES_SHARED = 1 << 15 };

static const double WARM_UP = 0.03, RATE_FLOOR = 0.01, LEAST_LEARNING = 0.1;

/* After these shares of the schedule, only so many starts go on. */
static const struct {
    double share;
    size_t kept;
} CUTS[] = {{0.1, 8}, {0.2, 4}, {0.45, 2}, {1, 1}};

static mv_spread *spreads_of_targets(const mv_task *task) {
    mv_spread *spreads = task->classes ? NULL : g_new(mv_spread, task->target_count);
    for (size_t k = 0; spreads && k < task->target_count; k++) {
        mv_moments targets = {0};
        for (size_t i = 0; i < task->train.count; i++) {
            mv_moments_add(&targets, task->train.targets[i * task->target_count + k]);
        }
        spreads[k] = (mv_spread){targets.mean, sqrt(mv_moments_variance(&targets))};
    }
    return spreads;
}

mv_status mv_descent_open(mv_descent *self, mv_network_experiment *experiment, mv_descent_plan plan,
                          uint64_t seed, mv_error *error) {
    const size_t count = experiment->network->count;
    *self = (mv_descent){.experiment = experiment,
                         .plan = plan,
                         .seed = seed,
                         .spreads = spreads_of_targets(experiment->task),
                         .starts = g_new0(mv_descent_start, plan.starts),
                         .best = g_try_new0(float, count *(1 + ARRAYS * plan.starts) + 1),
                         .order = g_new(size_t, experiment->task->train.count)};
    self->at.best_merit = -INFINITY;
    for (size_t i = 0; self->best && i < plan.starts; i++) {
        self->starts[i].values = self->best + count * (1 + ARRAYS * i);
    }
    return self->best ? MV_OK : mv_fail_memory(error);
}

static void point_at(mv_network *network, float *values) {
    network->values = values;
    network->units = values + network->count;
}

void mv_descent_close(mv_descent *self) {
    if (self->experiment) {
        point_at(self->experiment->network, self->experiment->network->storage);
    }
    g_free(self->starts);
    g_free(self->best);
    g_free(self->order);
    g_free(self->spreads);
    mv_buffer_clear(&self->inputs);
    mv_buffer_clear(&self->numbers);
    mv_buffer_clear(&self->slopes);
}

static mv_random stream_of(const mv_descent *self, const char *purpose, uint64_t number) {
    mv_random random =
        mv_random_stream(mv_runtime_host(self->experiment->runtime), self->seed, purpose);
    random.purpose += number;
    return random;
}

/* The order depends only on the seed and the epoch, so a checkpoint need not hold it. */
static void shuffle(mv_descent *self) {
    mv_random random = stream_of(self, "descent order", self->at.epochs);
    for (size_t i = 0; i < self->experiment->task->train.count; i++) {
        self->order[i] = i;
    }
    mv_random_shuffle(&random, self->order, self->experiment->task->train.count);
    self->shuffled = true;
}

/* The batches of an epoch are of nearly one size, so that none is too small for its statistics. */
static size_t batch_at(const mv_descent *self, size_t position) {
    const size_t left = self->experiment->task->train.count - position;
    return left / ((left + self->plan.batch_size - 1) / self->plan.batch_size);
}

static mv_status gather(mv_descent *self, size_t position, size_t rows, mv_error *error) {
    const mv_task *task = self->experiment->task;
    if (!self->shuffled) {
        shuffle(self);
    }
    MV_TRY(mv_buffer_reserve(&self->inputs, rows, task->input_count * sizeof(float), error));
    mv_points_gather(&task->train, task->input_count, self->order + position, rows,
                     self->inputs.data);
    return MV_OK;
}

mv_status mv_descent_begin(mv_descent *self, mv_error *error) {
    mv_network *network = self->experiment->network;
    mv_pass pass = {.rows = batch_at(self, 0), .learning = 1, .forward_only = true};
    MV_TRY(gather(self, 0, pass.rows, error));
    for (size_t i = 0; self->at.steps == 0 && i < self->plan.starts; i++) {
        mv_random random = stream_of(self, "descent start", i);
        pass.noise = mv_random_bits(&random);
        point_at(network, self->starts[i].values);
        MV_TRY(mv_network_initialise(network, &pass, self->inputs.data, self->spreads, &random,
                                     error));
        self->starts[i].alive = true;
    }
    return MV_OK;
}

void mv_descent_restart(mv_descent *self, const float *from, uint64_t epochs, double rate) {
    const size_t count = self->experiment->network->count;
    const uint64_t steps = self->at.steps;
    memset(&self->at, 0, sizeof self->at);
    self->at.steps = steps;
    self->at.best_merit = -INFINITY;
    self->plan.epochs = epochs;
    self->plan.rate = rate;
    self->shuffled = false;
    for (size_t i = 0; i < self->plan.starts; i++) {
        self->starts[i] = (mv_descent_start){.values = self->starts[i].values, .alive = i == 0};
    }
    memcpy(self->starts->values, from, count * sizeof *from);
    memset(self->starts->values + 2 * count, 0, 2 * count * sizeof *from);
}

double mv_descent_epochs(const mv_descent *self) {
    return (double)self->at.epochs +
           (double)self->at.position / (double)self->experiment->task->train.count;
}

double mv_descent_rate(const mv_descent *self) {
    const double share = fmin(mv_descent_epochs(self) / (double)self->plan.epochs, 1);
    return self->plan.rate * fmin(share / WARM_UP, 1) *
           (RATE_FLOOR + (1 - RATE_FLOOR) * (1 + cos(G_PI * share)) / 2);
}

/* With one output for two classes, by the best threshold for these very rows. */
static double accuracy_of(const mv_descent *self, size_t rows, const double *outputs,
                          const double *targets) {
    const mv_decoder decoder = {mv_network_width(self->experiment->network),
                                self->experiment->task->classes, NULL};
    if (decoder.classes && decoder.width == 1) {
        g_autofree double *scratch = g_new(double, 2 * rows);
        return mv_threshold_fit(outputs, targets, rows, scratch).accuracy;
    }
    double right = decoder.classes ? 0 : NAN;
    for (size_t i = 0; decoder.classes && i < rows; i++) {
        right += mv_decoder_rightness(&decoder, outputs + i * decoder.width, targets[i]);
    }
    return right / (double)rows;
}

static mv_status end_turn(mv_descent *self, mv_descent_start *start, mv_error *error) {
    mv_network_experiment *experiment = self->experiment;
    const bool validated = experiment->task->validation.count > 0;
    const mv_points *points = &experiment->task->shares[mv_task_judged_share(experiment->task)];
    const size_t rows = MIN(points->count, MOST_ROWS_JUDGED);
    g_auto(mv_network_reader) reader;
    mv_network_reader_of(&reader, experiment, (mv_threshold){0}, "epoch", 0);
    g_autofree double *outputs = NULL, *targets = NULL;
    double fitness;
    MV_TRY(mv_network_reader_sample(&reader, points, rows, &outputs, &targets, error));
    MV_TRY(mv_network_score(experiment, rows, outputs, targets, &fitness, NULL, NULL, error));
    start->figures = (mv_epoch_figures){
        self->at.fitness / self->at.rows, self->at.right / self->at.rows, validated ? fitness : NAN,
        validated && isfinite(fitness) ? accuracy_of(self, rows, outputs, targets) : NAN};
    start->merit = isfinite(fitness) ? experiment->direction * fitness : -INFINITY;
    if (start->merit > self->at.best_merit) {
        self->at.best_merit = start->merit;
        self->at.best_epoch = self->at.epochs + 1;
        self->at.best_start = self->at.start;
        memcpy(self->best, start->values, experiment->network->count * sizeof(float));
    }
    self->at.position = 0;
    self->at.fitness = self->at.right = self->at.rows = 0;
    return MV_OK;
}

static void drop_starts(mv_descent *self) {
    size_t kept = SIZE_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(CUTS); i++) {
        kept = (double)self->at.epochs >= CUTS[i].share * (double)self->plan.epochs ? CUTS[i].kept
                                                                                    : kept;
    }
    for (mv_descent_start *start = self->starts; start < self->starts + self->plan.starts;
         start++) {
        size_t better = 0;
        for (const mv_descent_start *other = self->starts; other < self->starts + self->plan.starts;
             other++) {
            better += other->alive && (other->merit > start->merit ||
                                       (other->merit == start->merit && other < start));
        }
        start->alive = start->alive && better < kept;
    }
}

static void next_turn(mv_descent *self) {
    do {
        if (++self->at.start == self->plan.starts) {
            self->at.start = 0;
            self->at.epochs++;
            self->shuffled = false;
            drop_starts(self);
        }
    } while (!self->starts[self->at.start].alive);
}

static void move_values(void *context, size_t first, size_t count) {
    const mv_descent *self = context;
    const mv_network *network = self->experiment->network;
    float *units = network->units + first;
    mv_adam_step(count, self->starts[self->at.start].steps, mv_descent_rate(self), units,
                 network->gradient + first, units + network->count, units + 2 * network->count,
                 network->values + first);
}

/* Gives every value to fit the same pull, in its own deviations. Otherwise the one with the largest
 * numbers would be learnt alone, and tiny numbers not at all. */
static void balance(const mv_descent *self, size_t rows, double *by_outputs) {
    const size_t width = mv_network_width(self->experiment->network);
    for (size_t k = 0; k < width; k++) {
        double squares = 0;
        for (size_t i = 0; i < rows; i++) {
            squares += by_outputs[i * width + k] * by_outputs[i * width + k];
        }
        const double pull = sqrt(squares * (double)rows) * self->spreads[k].deviation;
        for (size_t i = 0; pull > 0 && i < rows; i++) {
            by_outputs[i * width + k] /= pull;
        }
    }
}

/* A batch whose score or gradient is not finite, such as one of a single class, teaches nothing. */
static mv_status learn(mv_descent *self, mv_descent_start *start, size_t rows, mv_error *error) {
    mv_network_experiment *experiment = self->experiment;
    mv_network *network = experiment->network;
    const mv_task *task = experiment->task;
    const size_t size = rows * mv_network_width(network), each = task->target_count;
    const size_t direct = mv_network_score_reads_controls(experiment) ? network->count : 0;
    mv_random random = stream_of(self, "descent noise", self->at.steps++);
    const mv_pass pass = {.rows = rows,
                          .noise = mv_random_bits(&random),
                          .learning =
                              fmax((double)rows / (double)task->train.count, LEAST_LEARNING)};
    MV_TRY(gather(self, self->at.position, rows, error));
    MV_TRY(mv_buffer_reserve(&self->numbers, 2 * size + rows * each, sizeof(double), error));
    MV_TRY(mv_buffer_reserve(&self->slopes, size + direct, sizeof(float), error));
    double *outputs = self->numbers.data, *by_outputs = outputs + size,
           *targets = by_outputs + size, fitness, sum = 0;
    float *slopes = self->slopes.data,
          *by_controls = memset(slopes + size, 0, direct * sizeof(float));
    for (size_t i = 0; i < rows; i++) {
        memcpy(targets + i * each, task->train.targets + self->order[self->at.position + i] * each,
               each * sizeof(double));
    }
    self->at.position += rows;
    const float *signals;
    MV_TRY(mv_network_forward(network, &pass, self->inputs.data, &signals, error));
    for (size_t i = 0; i < size; i++) {
        outputs[i] = signals[i];
    }
    MV_TRY(mv_network_score(experiment, rows, outputs, targets, &fitness, by_outputs, by_controls,
                            error));
    bool weighs_controls = false; /* against the outputs, whose pull must then stay as it is */
    for (size_t i = 0; i < direct; i++) {
        weighs_controls = weighs_controls || by_controls[i] != 0;
    }
    if (self->spreads && !weighs_controls) {
        balance(self, rows, by_outputs);
    }
    for (size_t i = 0; i < size; i++) {
        sum += outputs[i] + (slopes[i] = (float)(-experiment->direction * by_outputs[i]));
    }
    if (!isfinite(fitness + sum)) {
        return MV_OK;
    }
    self->at.fitness += fitness * (double)rows;
    self->at.right += accuracy_of(self, rows, outputs, targets) * (double)rows;
    self->at.rows += (double)rows;
    MV_TRY(mv_network_backward(network, &pass, self->inputs.data, slopes, error));
    for (size_t i = 0; i < direct; i++) {
        network->gradient[i] =
            network->units[i] > 0
                ? network->gradient[i] - (float)experiment->direction * by_controls[i]
                : 0;
    }
    start->steps++;
    mv_device_share(network->device, network->count, VALUES_SHARED, move_values, self);
    mv_network_confine(network, 0); /* steps smaller than the resolution must add up */
    return MV_OK;
}

mv_status mv_descent_step(mv_descent *self, mv_error *error) {
    mv_descent_start *start = &self->starts[self->at.start];
    point_at(self->experiment->network, start->values);
    MV_TRY(learn(self, start, batch_at(self, self->at.position), error));
    if (self->at.position == self->experiment->task->train.count) {
        MV_TRY(end_turn(self, start, error));
        next_turn(self);
    }
    return MV_OK;
}

const mv_descent_start *mv_descent_leader(const mv_descent *self) {
    const mv_descent_start *leader = &self->starts[self->at.start];
    for (const mv_descent_start *start = self->starts; start < self->starts + self->plan.starts;
         start++) {
        leader = start->alive && start->merit > leader->merit ? start : leader;
    }
    return leader;
}

void mv_descent_take_best(const mv_descent *self) {
    mv_network *network = self->experiment->network;
    point_at(network, network->storage);
    memcpy(network->values, self->at.best_epoch > 0 ? self->best : self->starts->values,
           network->count * sizeof(float));
    mv_network_confine(network, network->resolution);
}

void mv_descent_transfer(mv_descent *self, mv_state *state) {
    const size_t count = self->experiment->network->count;
    MV_STATE_FIELD(state, self->at);
    MV_STATE_ARRAY(state, self->best, count * (1 + ARRAYS * self->plan.starts));
    for (mv_descent_start *start = self->starts; start < self->starts + self->plan.starts;
         start++) {
        MV_STATE_FIELD(state, start->alive);
        MV_STATE_FIELD(state, start->steps);
        MV_STATE_FIELD(state, start->merit);
        MV_STATE_FIELD(state, start->figures);
    }
    state->failed = state->failed || self->at.start >= self->plan.starts ||
                    self->at.position >= self->experiment->task->train.count;
    self->shuffled &= !state->loading;
}
