#include "core/report/figures/decision_map.h"

#include "common/numeric/statistics.h"
#include "core/device/device.h"
#include "core/report/figures/outputs.h"
#include "core/search/task/task.h"

enum {
    FINEST_SIDE = 27,
    COARSEST_SIDE = 7,
    POINTS_CHECKED = 16,
    MOST_MARKS = 300, /* of a class; more would hide the map */
    MOST_SECONDS = 10,
    LONGEST_COLUMN = 15,
    ALIGNMENT = 64
};

/* What a backend's rounding and the configured noise may add to a recorded output. */
static const double rounding_share = 1e-3, noise_deviations = 6;

/* A simulated job's model and task, opened again from its config. */
typedef struct replica {
    mv_runtime *runtime; /* its own, which repeats no warning and ignores a request to stop */
    mv_config *config;
    mv_device *device;
    mv_layout layout;
    mv_task *task;
} replica;

static mv_status open_replica(const mv_saved_job *saved, replica *self, mv_error *error) {
    self->runtime = mv_runtime_new(NULL);
    MV_TRY(mv_folder_read_config(self->runtime, saved->folder, NULL, &self->config, error));
    MV_TRY(mv_device_open_for(self->runtime, self->config, MV_DEVICE_MODEL_ONLY, &self->device,
                              error));
    MV_TRY(mv_device_layout(self->device, &self->layout, error));
    if (self->layout.input_count != 2) {
        return mv_fail(error, MV_FAILED, "it takes two inputs, and this task has %zu.",
                       self->layout.input_count);
    }
    const mv_value *task = mv_config_get(self->config, "task");
    const size_t stage = mv_size_at(saved->result, "stage");
    if (!task || stage >= mv_task_stages(task)) {
        return mv_fail(error, MV_FAILED, "the task in config.yaml has changed.");
    }
    return mv_task_new(self->runtime, task, stage, &self->layout,
                       mv_device_describe(self->device)->ranges, &self->task, error);
}

static void clear_replica(replica *self) {
    mv_task_free(self->task);
    mv_device_free(self->device);
    mv_config_free(self->config);
    mv_runtime_free(self->runtime);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(replica, clear_replica)

/* The first read-out, clipped but without noise, which would only blur the map. */
static mv_status simulate(const replica *self, const json_t *best, size_t points,
                          const double *volts, double *outputs, mv_error *error) {
    const mv_device_info *info = mv_device_describe(self->device);
    const mv_instance *model = mv_device_model(self->device);
    const mv_model_ops *ops = mv_model_of(model);
    double controls[MV_MAX_ELECTRODES];
    for (size_t i = 0; i < self->layout.control_count; i++) {
        controls[i] = mv_real_in(mv_json_at(best, "controls"), i);
        const mv_range range = info->ranges[self->layout.controls[i]];
        if (!(controls[i] >= range.low && controls[i] <= range.high)) {
            return mv_fail(error, MV_FAILED, "the device's ranges have changed since the run.");
        }
    }
    const mv_batch batch = {sizeof batch, self->layout, 1, points, controls, volts, 0};
    g_autofree double *currents = g_new(double, points * info->readouts);
    const size_t workspace_size = ops->workspace_size ? ops->workspace_size(model->self) : 0;
    void *workspace = g_aligned_alloc0(1, workspace_size + ALIGNMENT, ALIGNMENT);
    const mv_status status =
        ops->evaluate(model->self, &batch, 0, points, workspace, currents, error);
    g_aligned_free(workspace);
    for (size_t i = 0; i < points && status == MV_OK; i++) {
        const double current = currents[i * info->readouts];
        outputs[i] =
            info->clipping ? CLAMP(current, info->clipping->low, info->clipping->high) : current;
    }
    return status;
}

/* A changed model, plugin or table would give a map of something else. */
static mv_status check_unchanged(const mv_saved_job *saved, const replica *self, mv_error *error) {
    const json_t *best = mv_json_at(saved->result, "best");
    const mv_outputs recorded = mv_outputs_of(mv_json_at(saved->result, "targets"), best);
    const mv_device_info *info = mv_device_describe(self->device);
    const mv_points *train = &self->task->train;
    const size_t count = MIN(train->count, POINTS_CHECKED);
    double outputs[POINTS_CHECKED], size = 0;
    MV_TRY(simulate(self, best, count, train->volts, outputs, error));
    for (size_t i = 0; i < count; i++) {
        size = MAX(size, fabs(outputs[i]));
    }
    const double tolerance =
        info->noisy ? INFINITY : rounding_share * size + noise_deviations * info->noise_std;
    bool same = train->count == recorded.points && train->targets;
    for (size_t i = 0; i < count && same; i++) {
        same = fabs(outputs[i] - mv_output(&recorded, i)) <= tolerance;
    }
    for (size_t i = 0; i < train->count && same; i++) {
        same = train->targets[i] == mv_real_in(recorded.targets, i);
    }
    return same ? MV_OK
                : mv_fail(error, MV_FAILED,
                          "the model or the task has changed, and no longer gives the recorded "
                          "outputs.");
}

/* A slow model gets a coarser map. The run itself tells how slow it is. */
static size_t affordable_side(const json_t *result) {
    const double rate = mv_real_at(result, "measurements") / mv_real_at(result, "seconds");
    return rate >= 0 ? (size_t)fmin(sqrt(rate * MOST_SECONDS), FINEST_SIDE) : FINEST_SIDE;
}

static mv_status fill_field(const replica *self, const json_t *best, mv_field *field,
                            mv_error *error) {
    const size_t count = field->columns * field->rows;
    g_autofree double *volts = g_new(double, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const mv_xy at = mv_field_position(field, i % field->columns, i / field->columns);
        volts[2 * i] = at.x;
        volts[2 * i + 1] = at.y;
    }
    return simulate(self, best, count, volts, field->values, error);
}

static void add_task_points(mv_chart *chart, const mv_saved_job *saved, const mv_task *task) {
    mv_series *classes[2];
    mv_add_classes(chart, saved, task->two_classes, classes);
    classes[0]->sample_size = classes[1]->sample_size = MOST_MARKS;
    for (size_t i = 0; i < task->train.count; i++) {
        const double *volts = task->train.volts + 2 * i;
        mv_series_add(classes[mv_class(task->train.targets[i])], volts[0], volts[1]);
    }
}

/* A table's input has the name of its column. */
static mv_phrase input_title(const replica *self, size_t input) {
    const mv_value *columns = mv_config_get(self->config, "task.inputs");
    const char *name = columns && input < columns->count ? columns->items[input]->text : "Input";
    return mv_say("%s on electrode %zu (V)", mv_say_shortened(name, LONGEST_COLUMN).text,
                  self->layout.inputs[input]);
}

static mv_status draw(const mv_saved_job *saved, const replica *self, size_t side, mv_page *page,
                      mv_error *error) {
    const json_t *best = mv_json_at(saved->result, "best");
    const mv_device_info *info = mv_device_describe(self->device);
    const size_t *inputs = self->layout.inputs;
    const bool classes = self->task->two_classes;
    g_autoptr(mv_chart) chart = mv_chart_new(input_title(self, 0).text, input_title(self, 1).text);
    chart->field = mv_field_new(side, side, info->ranges[inputs[0]], info->ranges[inputs[1]],
                                "Output current (nA)");
    chart->field->smooth = true;
    chart->field->threshold = classes ? mv_real_at(best, "threshold") : NAN;
    chart->field->reversed = classes && json_is_true(mv_json_at(best, "inverted"));
    MV_TRY(fill_field(self, best, chart->field, error));
    add_task_points(chart, saved, self->task);
    mv_page_figure(page, chart, "decision-map", "Decision map",
                   "The model's %s at the best control voltages, without noise.%s",
                   info->readouts > 1 ? "read-out 0" : "output",
                   classes ? " The black line is the threshold." : "");
    return MV_OK;
}

static mv_status try_to_draw(const mv_saved_job *saved, mv_page *page, mv_error *error) {
    const size_t side = affordable_side(saved->result);
    if (!json_is_false(mv_json_at(saved->result, "device.hardware"))) {
        return mv_fail(error, MV_FAILED, "a report never measures hardware.");
    }
    if (side < COARSEST_SIDE) {
        return mv_fail(error, MV_FAILED, "this model would take over %d s to draw one.",
                       MOST_SECONDS);
    }
    g_auto(replica) self = {0};
    MV_TRY(open_replica(saved, &self, error));
    MV_TRY(check_unchanged(saved, &self, error));
    return draw(saved, &self, side, page, error);
}

void mv_draw_decision_map(const mv_saved_job *saved, mv_page *page) {
    mv_error why_not;
    if (try_to_draw(saved, page, &why_not) != MV_OK) {
        mv_page_footnote(page, "There is no decision map: %s", why_not.message);
    }
}
