#include "core/search/task/kinds.h"

const char *const mv_share_names[MV_SHARES] = {"training", "validation", "test"};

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

/* Deals out the points of one class, or all the points if `class` is NaN, at random. */
static mv_status deal(const mv_points *all, double class, const double shares[MV_SHARES],
                      mv_random *random, uint8_t *parts, size_t counts[MV_SHARES],
                      mv_error *error) {
    g_autofree size_t *members = g_new(size_t, all->count);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (isnan(class) || all->targets[i] == class) {
            members[count++] = i;
        }
    }
    mv_random_shuffle(random, members, count);
    double reached = 0;
    for (size_t part = 0, first = 0; part < MV_SHARES; part++) {
        reached += shares[part];
        const size_t end =
            part + 1 < MV_SHARES ? MIN((size_t)round(reached * (double)count), count) : count;
        if (shares[part] > 0 && end - first < (isnan(class) ? 2U : 1U)) {
            return mv_fail(error, MV_BAD_INPUT, "task.split leaves %s for %s",
                           isnan(class) ? "fewer than two points" : "a class with no point",
                           mv_share_names[part]);
        }
        counts[part] += end - first;
        for (; first < end; first++) {
            parts[members[first]] = (uint8_t)part;
        }
    }
    return MV_OK;
}

/* Each class is split in the given shares, and each part keeps the points' order. */
mv_status mv_task_split(const mv_task_source *source, mv_task *task, mv_error *error) {
    const mv_value *split = mv_get(source->section, "split");
    if (!split) {
        return MV_OK;
    }
    double shares[MV_SHARES];
    MV_TRY(read_shares(split, shares, error));
    mv_random random = mv_random_stream(mv_runtime_host(source->runtime),
                                        (uint64_t)mv_get_int(source->section, "seed"), "split");
    mv_points all = task->train;
    g_autofree uint8_t *parts = g_new0(uint8_t, all.count);
    size_t counts[MV_SHARES] = {0};
    for (size_t i = 0; i < (task->two_classes ? 2U : 1U); i++) {
        const double class = task->two_classes ? (double)i : NAN;
        if (deal(&all, class, shares, &random, parts, counts, error) != MV_OK) {
            return mv_fail_at(error, split, "%s", error->message);
        }
    }
    mv_points *sets[MV_SHARES] = {&task->train, &task->validation, &task->test};
    const size_t width = task->input_count;
    for (size_t part = 0; part < MV_SHARES; part++) {
        mv_points_allocate(sets[part], counts[part], width, true);
        sets[part]->count = 0;
    }
    for (size_t i = 0; i < all.count; i++) {
        mv_points *set = sets[parts[i]];
        memcpy(set->inputs + set->count * width, all.inputs + i * width, width * sizeof(double));
        set->rows[set->count] = i;
        set->targets[set->count++] = all.targets[i];
    }
    mv_points_clear(&all);
    return MV_OK;
}
