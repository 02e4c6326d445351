/* Divides a task's points among training, validation and test. */
#include "core/search/task/kinds.h"

#include "core/runtime/plugin/runtime.h"

const char *const mv_share_names[MV_SHARES] = {"training", "validation", "test"};

/* A block spans this many of the runs in which inputs stay alike, so that few rows lie near its
 * ends; but there are enough blocks for every share to get several. */
enum { RUNS_IN_A_BLOCK = 20, FEWEST_BLOCKS = 50 };

/* Neighbours count as alike below this roughness. */
static const double SMOOTH = 0.75;

size_t mv_split_block(double roughness, size_t rows) {
    const double longest = floor((double)rows / FEWEST_BLOCKS);
    return roughness < SMOOTH ? (size_t)fmax(1, fmin(RUNS_IN_A_BLOCK / sqrt(roughness), longest))
                              : 1;
}

/* Values to fit count as one class. */
static size_t class_of(const mv_task *task, size_t row) {
    return task->classes ? (size_t)task->train.targets[row] : 0;
}

/* Measured within the classes, since rows that are merely sorted by class are no time series. */
static double roughness(const mv_task *task, const size_t *sizes) {
    const size_t width = task->input_count;
    g_autofree double *means = g_new0(double, MAX(task->classes, 1) * width);
    g_autofree double *steps = g_new0(double, width), *squares = g_new0(double, width);
    const double *inputs = task->train.inputs;
    for (size_t i = 0; i < task->train.count * width; i++) {
        const size_t class = class_of(task, i / width);
        means[class * width + i % width] += inputs[i] / (double)sizes[class];
    }
    for (size_t row = 1; row < task->train.count; row++) {
        const size_t class = class_of(task, row);
        for (size_t i = 0; class == class_of(task, row - 1) && i < width; i++) {
            const double now = inputs[row * width + i] - means[class * width + i];
            const double before = inputs[(row - 1) * width + i] - means[class * width + i];
            steps[i] += (now - before) * (now - before);
            squares[i] += now * now + before * before;
        }
    }
    double sum = 0, varying = 0;
    for (size_t i = 0; i < width; i++) {
        sum += steps[i] > 0 ? steps[i] / squares[i] : 0;
        varying += steps[i] > 0;
    }
    return varying > 0 ? sum / varying : 1;
}

static mv_status read_shares(const mv_value *split, double shares[MV_SHARES], mv_error *error) {
    double sum = 0;
    for (size_t i = 0; i < MV_SHARES; i++) {
        sum += shares[i] = i < split->count ? split->items[i]->real : 0;
    }
    if (split->count > MV_SHARES || fabs(sum - 1) > 1e-6 || shares[0] == 0) {
        return mv_fail_at(error, split,
                          "task.split must be the shares for training, validation and test, which "
                          "add up to 1, such as [0.6, 0.2, 0.2]");
    }
    return MV_OK;
}

/* Deals out at random the blocks whose rarest class this is. `members` is room for their numbers.
 */
static void deal(const mv_task *task, const size_t *sizes, size_t class,
                 const double shares[MV_SHARES], mv_random *random, size_t *members,
                 uint8_t *parts) {
    size_t count = 0;
    for (size_t first = 0; first < task->train.count; first += task->block) {
        size_t rarest = class_of(task, first);
        for (size_t row = first + 1; row < MIN(first + task->block, task->train.count); row++) {
            rarest = sizes[class_of(task, row)] < sizes[rarest] ? class_of(task, row) : rarest;
        }
        if (rarest == class) {
            members[count++] = first / task->block;
        }
    }
    mv_random_shuffle(random, members, count);
    double reached = 0;
    for (size_t part = 0, first = 0; part < MV_SHARES; part++) {
        reached += shares[part];
        const size_t end =
            part + 1 < MV_SHARES ? MIN((size_t)round(reached * (double)count), count) : count;
        for (; first < end; first++) {
            parts[members[first]] = (uint8_t)part;
        }
    }
}

static mv_status count_shares(const mv_task *task, const mv_value *split, const uint8_t *parts,
                              size_t counts[MV_SHARES], mv_error *error) {
    const size_t classes = MAX(task->classes, 1);
    g_autofree size_t *dealt = g_new0(size_t, classes * MV_SHARES);
    for (size_t row = 0; row < task->train.count; row++) {
        counts[parts[row / task->block]]++;
        dealt[parts[row / task->block] * classes + class_of(task, row)]++;
    }
    for (size_t i = 0; i < split->count * classes; i++) {
        /* Of many classes, a rare one need only be learned. */
        const bool needed = split->items[i / classes]->real > 0 &&
                            (classes <= 2 || i < classes || counts[i / classes] == 0);
        if (needed && dealt[i] < (task->classes ? 1U : 2U)) {
            return mv_fail_at(error, split, "task.split leaves %s for %s%s",
                              task->classes ? "a class with no point" : "fewer than two points",
                              mv_share_names[i / classes],
                              task->block > 1 ? "; a smaller task.block may help" : "");
        }
    }
    return MV_OK;
}

/* The training points stay in their memory, and each share keeps the points' order. */
static mv_status move_points(mv_task *task, const uint8_t *parts, const size_t counts[MV_SHARES],
                             mv_error *error) {
    const size_t width = task->input_count, targets = task->target_count;
    const mv_points all = task->train;
    for (size_t part = MV_VALIDATION; part < MV_SHARES; part++) {
        MV_TRY(mv_points_allocate(&task->shares[part], counts[part], width, targets, error));
        task->shares[part].count = 0;
    }
    task->train.count = 0;
    for (size_t row = 0; row < all.count; row++) {
        mv_points *set = &task->shares[parts[row / task->block]];
        memmove(set->inputs + set->count * width, all.inputs + row * width, width * sizeof(double));
        memmove(set->targets + set->count * targets, all.targets + row * targets,
                targets * sizeof(double));
        set->rows[set->count++] = row;
    }
    task->train.inputs = g_renew(double, all.inputs, task->train.count *width);
    return MV_OK;
}

mv_status mv_task_split(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *split = mv_get(source->section, "split");
    if (!split) {
        return MV_OK;
    }
    double shares[MV_SHARES];
    MV_TRY(read_shares(split, shares, error));
    const size_t rows = task->train.count;
    g_autofree size_t *sizes = g_new0(size_t, MAX(task->classes, 1));
    for (size_t row = 0; row < rows; row++) {
        sizes[class_of(task, row)]++;
    }
    if (task->block == 0) {
        task->block = mv_split_block(roughness(task, sizes), rows);
        if (task->block > 1) {
            mv_note(source->runtime,
                    "neighbouring rows are alike, so they are split in blocks of %zu (task.block)",
                    task->block);
        }
    }
    g_autofree uint8_t *parts = g_try_malloc0(rows);
    g_autofree size_t *members = g_try_new(size_t, rows);
    if (!parts || !members) {
        return mv_fail_memory(error);
    }
    mv_random random = mv_random_stream(mv_runtime_host(source->runtime),
                                        (uint64_t)mv_get_int(source->section, "seed"), "split");
    for (size_t class = 0; class < MAX(task->classes, 1); class ++) {
        deal(task, sizes, class, shares, &random, members, parts);
    }
    size_t counts[MV_SHARES] = {0};
    MV_TRY(count_shares(task, split, parts, counts, error));
    return move_points(task, parts, counts, error);
}
