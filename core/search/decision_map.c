#include "core/search/surroundings.h"

enum { FORMAT = 1, MOST_POINTS = 600 /* of a share; more would hide the map */ };

static double along(mv_range range, double input) {
    return range.low + (input + 1) / 2 * (range.high - range.low);
}

static json_t *describe_points(const mv_points *points, const mv_range ranges[2]) {
    json_t *list = json_array();
    const size_t count = MIN(points->count, MOST_POINTS);
    for (size_t k = 0; k < count; k++) {
        const size_t i = count < points->count
                             ? (size_t)(fmod((double)k * (G_SQRT2 - 1), 1) * (double)points->count)
                             : k;
        json_array_append_new(list, json_pack("[fff]", along(ranges[0], points->inputs[2 * i]),
                                              along(ranges[1], points->inputs[2 * i + 1]),
                                              points->targets[i]));
    }
    return list;
}

mv_status mv_decision_map_write(mv_reader *reader, const mv_task *task, size_t side, json_t *axes,
                                const mv_range ranges[2], mv_folder *folder, mv_error *error) {
    const size_t count = side * side, width = reader->decoder.width;
    g_autofree double *numbers = g_new(double, count *(4 + width));
    g_autofree size_t *picks = g_new(size_t, count);
    const mv_points grid = {
        .count = count, .layout = &task->layout, .inputs = numbers, .volts = numbers + 2 * count};
    double *outputs = numbers + 4 * count;
    for (size_t i = 0; i < 2 * count; i++) {
        const size_t step = i % 2 ? i / 2 / side : i / 2 % side;
        grid.inputs[i] = 2 * (double)step / (double)(side - 1) - 1;
        grid.volts[i] =
            CLAMP(along(ranges[i % 2], grid.inputs[i]), ranges[i % 2].low, ranges[i % 2].high);
        picks[i / 2] = i / 2;
    }
    MV_TRY(reader->read(reader, &grid, picks, count, outputs, error));
    for (size_t i = 0; i < count; i++) {
        outputs[i] = outputs[i * width];
    }
    g_autoptr(json_t) map =
        json_pack("{si sO so sI so so so}", "format", FORMAT, "axes", axes, "ranges",
                  mv_json_ranges(ranges, 2), "side", (json_int_t)side, "outputs",
                  mv_json_reals(outputs, count), "training", describe_points(&task->train, ranges),
                  "test", describe_points(&task->test, ranges));
    g_autofree char *path = mv_folder_file(folder, "decision-map.json");
    return mv_json_write(path, map, error);
}
