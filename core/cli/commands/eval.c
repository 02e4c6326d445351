#include "common/formats/columns.h"
#include "common/system/text.h"
#include "core/cli/command.h"
#include <matevo/device.h>

enum { ROWS_AT_ONCE = 16384 };
/* Models hold their ranges in single precision. */
static const double SIMULATION_SLACK = 1e-6;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(mv_device, mv_device_free)

static mv_status take_voltages(const mv_invocation *call, size_t electrodes, mv_table *points,
                               mv_error *error) {
    g_autoptr(GArray) columns = mv_columns_new();
    g_auto(GStrv) names = g_strsplit(call->flag_values[1] ? call->flag_values[1] : "", ",", -1);
    for (char **name = names; *name; name++) {
        MV_TRY(mv_columns_add(points, g_strstrip(*name), columns, NULL, error));
    }
    MV_TRY(mv_columns_choose(points, electrodes, columns, NULL, "--columns", error));
    if (columns->len != electrodes) {
        return mv_fail(error, MV_BAD_INPUT, "--columns names %u, but the device has %zu electrodes",
                       columns->len, electrodes);
    }
    for (size_t i = 0; i < electrodes; i++) {
        MV_TRY(mv_columns_take(points, mv_columns_at(columns, i), "V", "", error));
    }
    g_autofree char *taken = mv_columns_describe(points, 0, electrodes);
    mv_log(mv_runtime_host(call->runtime), MV_NOTE, "%s: voltages from %s", points->path, taken);
    return MV_OK;
}

/* Hardware refuses a table with a voltage out of range before it sends any; a model only warns. */
static mv_status check_points(const mv_invocation *call, const mv_device *device,
                              const mv_table *points, mv_error *error) {
    const mv_device_info *info = mv_device_describe(device);
    const bool hardware = mv_device_is_hardware(device);
    const double slack = hardware ? 0 : SIMULATION_SLACK;
    for (size_t i = 0; i < points->rows * points->columns; i++) {
        const size_t column = i % points->columns;
        const mv_range range = info->ranges[column];
        if (points->cells[i] < range.low - slack || points->cells[i] > range.high + slack) {
            mv_error_set(
                error, "%s:%u: column %zu: %g V is outside electrode %zu's range, %g to %g V",
                points->path, points->lines[i / points->columns], points->taken[column].column + 1,
                points->cells[i], column, range.low, range.high);
            if (hardware) {
                return MV_BAD_INPUT;
            }
            mv_log(mv_runtime_host(call->runtime), MV_WARNING, "%s", error->message);
            break;
        }
    }
    return MV_OK;
}

static void print_rows(const double *currents, size_t rows, size_t readouts) {
    for (size_t i = 0; i < rows * readouts; i++) {
        fputs(mv_format_real(currents[i]).text, stdout);
        putchar((i + 1) % readouts ? ',' : '\n');
    }
}

static mv_status print_currents(mv_runtime *runtime, mv_device *device, const mv_table *points,
                                mv_error *error) {
    const mv_host *host = mv_runtime_host(runtime);
    const size_t readouts = mv_device_describe(device)->readouts;
    /* A reading of hardware is printed at once, so that a later fault cannot lose it. */
    const size_t at_once = mv_device_is_hardware(device) ? 1 : ROWS_AT_ONCE;
    g_autofree double *currents = g_new(double, at_once *readouts);
    for (size_t first = 0; first < points->rows && !ferror(stdout); first += at_once) {
        if (host->stop_requested(host->context)) {
            return mv_fail(error, MV_STOPPED, "stopped after %zu of %zu points", first,
                           points->rows);
        }
        const size_t rows = MIN(at_once, points->rows - first);
        MV_TRY(mv_device_measure(device, rows, points->cells + first * points->columns, currents,
                                 error));
        for (size_t i = 0; first == 0 && i < readouts; i++) {
            printf("current_%zu%c", i, i + 1 < readouts ? ',' : '\n');
        }
        print_rows(currents, rows, readouts);
        fflush(stdout);
    }
    return mv_device_park(device, error);
}

static mv_status eval(const mv_invocation *call, mv_error *error) {
    g_autoptr(mv_device) device = NULL;
    g_autoptr(mv_table) points = NULL;
    MV_TRY(mv_device_open(call->runtime, call->config, &device, error));
    MV_TRY(mv_table_open(call->flag_values[0], &points, error));
    MV_TRY(take_voltages(call, mv_device_describe(device)->electrodes, points, error));
    MV_TRY(mv_table_read(points, true, NULL, NULL, error));
    MV_TRY(check_points(call, device, points, error));
    return print_currents(call->runtime, device, points, error);
}

const mv_command mv_command_eval = {
    .name = "eval",
    .usage = "CONFIG",
    .help = "Prints the device's currents in nA, as CSV, for a table of voltages.",
    .example = "matevo eval configs/xor.yaml --points volts.csv > currents.csv",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = MV_TAKES_CONFIG | MV_STOPS_SAFELY,
    .flags = {{"points", "FILE", "A table of voltages, with a column for each electrode", true},
              {"columns", "LIST", "Those columns in order, by name or by number from 1: v1,v2,v3",
               false}},
    .run = eval,
};
