/* Readings from a table, such as samples.csv or brainspy-smg's IO.dat, by choice of its columns. */
#include "core/jobs/train/source.h"

#include "common/formats/columns.h"
#include "common/formats/unit.h"
#include "core/runtime/plugin/runtime.h"

/* The key lists the columns of every file, or of each in turn. */
const mv_value *mv_source_listed(const mv_value *options, const char *key, size_t index) {
    const mv_value *lists = mv_get(options, key);
    return lists && lists->count > 0 ? lists->items[index % lists->count] : NULL;
}

static mv_status add_listed(const mv_source *source, const mv_table *table, const char *key,
                            GArray *columns, const GArray *others, mv_error *error) {
    const mv_value *lists = mv_get(source->options, key), *data = mv_get(source->options, "data");
    if (lists && lists->count > 1 && lists->count != data->count) {
        return mv_fail_at(error, lists, "train.%s has %zu lists of columns for %zu files", key,
                          lists->count, data->count);
    }
    const mv_value *names = mv_source_listed(source->options, key, source->index);
    /* Names are for the tables among the files. */
    const bool ignored =
        table->gaps && names && names->count > 0 && !g_ascii_isdigit(*names->items[0]->text);
    return mv_columns_add_listed(table, ignored ? NULL : names, columns, others, error);
}

/* An amplification that is the unit's own factor converts it, and must not be applied on top. And
 * an amplifier's output is in volts. */
static mv_status take_current(const mv_source *source, mv_table *table, size_t column,
                              mv_error *error) {
    const mv_value *given = mv_get(source->options, "amplification");
    const double amplification = given ? fabs(given->real) : 1;
    const mv_column *it = &table->all[column];
    const mv_unit unit = mv_unit_parse(it->unit);
    const bool stated = mv_get(source->options, "current_unit") != NULL;
    const double factor = pow(10, unit.power - mv_unit_parse("nA").power);
    if (!stated && amplification != 1 && unit.symbol == 'A' && factor != 1 &&
        fabs(amplification / factor - 1) > 1e-9) {
        return mv_fail_at(error, given,
                          "%s: '%s' is in %s, so train.amplification may or may not be meant to "
                          "convert it; set train.current_unit to nA if it is, and else to %s",
                          table->path, it->name, it->unit, it->unit);
    }
    return mv_columns_take(table, column, stated || amplification != 1 ? "" : "nA",
                           "; set train.current_unit, or train.amplification for an amplifier",
                           error);
}

static mv_status add_row(void *source, const mv_table *row, mv_error *error) {
    float *cells;
    MV_TRY(mv_source_extend(source, 1, &cells, error));
    for (size_t i = 0; i < row->columns; i++) {
        cells[i] = (float)row->cells[i];
    }
    return MV_OK;
}

mv_status mv_source_read_table(mv_source *source, mv_error *error) {
    g_autoptr(mv_table) table = NULL;
    g_autoptr(GArray) voltages = mv_columns_new(), currents = mv_columns_new();
    MV_TRY(mv_table_open(source->path, &table, error));
    table->gaps = !mv_source_is_text(source->path);
    MV_TRY(add_listed(source, table, "inputs", voltages, currents, error));
    MV_TRY(add_listed(source, table, "outputs", currents, voltages, error));
    const size_t electrodes = mv_source_electrodes(source);
    const bool guessed = !table->named && voltages->len + currents->len + electrodes == 0;
    MV_TRY(mv_columns_choose(table, electrodes, voltages, currents,
                             "train.inputs and train.outputs", error));
    MV_TRY(guessed ? mv_source_shape_unnamed(source, voltages->len + 1, error)
                   : mv_source_shape(source, voltages->len, currents->len, error));
    for (size_t i = 0; i < voltages->len; i++) {
        MV_TRY(mv_columns_take(table, mv_columns_at(voltages, i),
                               mv_get(source->options, "voltage_unit") ? "" : "V",
                               "; if it is a voltage, set train.voltage_unit", error));
    }
    for (size_t i = 0; i < currents->len; i++) {
        MV_TRY(take_current(source, table, mv_columns_at(currents, i), error));
    }
    g_autofree char *inputs = mv_columns_describe(table, 0, voltages->len);
    g_autofree char *outputs = mv_columns_describe(table, voltages->len, currents->len);
    mv_note(source->runtime, "%s: currents from %s; voltages from %s", source->path, outputs,
            inputs);
    return mv_table_read(table, false, add_row, source, error);
}
