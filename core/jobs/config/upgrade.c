/* Manifest format 1 is from before units were converted, a time series was split in blocks, and an
 * activation had to be named. Such a folder gets the keys that say how it was read then. */
#include "core/jobs/config/load.h"

#include "common/formats/columns.h"
#include "common/formats/surrogate.h"
#include "common/formats/table/cell.h"
#include "core/jobs/train/source.h"
#include "core/runtime/folder/folder.h"

/* Its manifest does not know these keys, so it cannot refuse a change to them. */
static mv_status pin(mv_config *config, const char *key, const mv_value *value, mv_error *error) {
    const mv_value *given = mv_config_get(config, key);
    if (given && strcmp(given->text, value->text) != 0) {
        return mv_fail_at(error, given,
                          "%s was %s and is now %s; that is another experiment, so start a new run "
                          "for it",
                          key, value->text, given->text);
    }
    mv_config_set(config, key, value);
    return MV_OK;
}

static bool starts_with(const mv_column *column, const char *const *words) {
    g_autofree char *key = mv_cell_key(column->heading);
    while (*words && !g_str_has_prefix(key, *words)) {
        words++;
    }
    return *words != NULL;
}

static const char *const VOLTAGES[] = {"volt", "input", NULL};
static const char *const CURRENTS[] = {"current", "output", NULL};
static const char *const DECIDED[] = {"time", "date",    "index",  "unnamed",
                                      "temp", "current", "output", NULL};

/* Fills an empty list, from `first` on, with the headings that start with one of `words`. */
static void fill(const mv_table *table, size_t first, const char *const *words, GArray *columns,
                 const GArray *others) {
    for (size_t i = columns->len ? table->width : first; i < table->width; i++) {
        if (*table->all[i].heading && starts_with(&table->all[i], words) != (words == DECIDED) &&
            !mv_columns_have(others, i)) {
            g_array_append_val(columns, i);
        }
    }
}

static guint64 number_of(const mv_table *table, size_t column, size_t *stem) {
    const char *heading = table->all[column].heading;
    *stem = strcspn(heading, "0123456789");
    return heading[*stem] ? g_ascii_strtoull(heading + *stem, NULL, 10) : G_MAXUINT64;
}

static gint by_number(gconstpointer a, gconstpointer b, gpointer table) {
    size_t stem;
    const guint64 left = number_of(table, *(const size_t *)a, &stem);
    const guint64 right = number_of(table, *(const size_t *)b, &stem);
    return (left > right) - (left < right);
}

static void sort_if_numbered(mv_table *table, GArray *columns) {
    for (size_t i = 0, stem; i < columns->len; i++) {
        const char *first = table->all[mv_columns_at(columns, 0)].heading;
        if (number_of(table, mv_columns_at(columns, i), &stem) == G_MAXUINT64 ||
            stem != strcspn(first, "0123456789") ||
            g_ascii_strncasecmp(table->all[mv_columns_at(columns, i)].heading, first, stem) != 0) {
            return;
        }
    }
    g_array_sort_with_data(columns, by_number, table);
}

/* Where the result has other counts, the header was not seen, and the columns went by position. */
static void choose_as_then(mv_table *table, const json_t *result, GArray *lists[2]) {
    const bool voltages_given = lists[0]->len > 0, currents_given = lists[1]->len > 0;
    fill(table, 0, CURRENTS, lists[1], lists[0]);
    fill(table, 0, VOLTAGES, lists[0], lists[1]);
    fill(table, table->width - 1, DECIDED, lists[1], lists[0]);
    fill(table, 0, DECIDED, lists[0], lists[1]);
    if (!voltages_given) {
        sort_if_numbered(table, lists[0]);
    }
    if (!currents_given) {
        sort_if_numbered(table, lists[1]);
    }
    const size_t electrodes = mv_size_at(result, "network.electrodes");
    if (electrodes + mv_size_at(result, "network.readouts") == table->width &&
        (lists[0]->len != electrodes || lists[0]->len + lists[1]->len != table->width)) {
        g_array_set_size(lists[0], 0);
        g_array_set_size(lists[1], 0);
        for (size_t i = 0; i < table->width; i++) {
            g_array_append_val(lists[i >= electrodes], i);
        }
    }
}

static const char *const COLUMN_KEYS[] = {"train.inputs", "train.outputs"};

/* Any other file than a table gets empty lists, and one that is faulty is refused later. */
static void name_columns(mv_config *config, size_t index, const json_t *result,
                         mv_value *names[2]) {
    const char *path = mv_config_get(config, "train.data")->items[index]->text;
    g_autoptr(GArray) voltages = mv_columns_new(), currents = mv_columns_new();
    GArray *lists[] = {voltages, currents};
    g_autoptr(mv_table) table = NULL;
    mv_error ignored;
    if (mv_source_is_table(path) && mv_table_open(path, &table, &ignored) == MV_OK) {
        for (size_t k = 0; k < 2; k++) {
            const mv_value *given = mv_source_listed(mv_config_get(config, "train"),
                                                     COLUMN_KEYS[k] + strlen("train."), index);
            mv_columns_add_listed(table, given, lists[k], NULL, &ignored);
        }
        choose_as_then(table, result, lists);
    }
    mv_tree *tree = mv_config_tree(config);
    for (size_t k = 0; k < 2; k++) {
        mv_value *list = mv_tree_value(tree, MV_LIST);
        for (size_t i = 0, found; table && i < lists[k]->len; i++) {
            const char *heading = table->all[mv_columns_at(lists[k], i)].heading;
            g_autofree char *number = g_strdup_printf("%zu", mv_columns_at(lists[k], i) + 1);
            const bool unique = mv_columns_count_named(table, heading, &found) == 1;
            mv_tree_append(tree, list, mv_tree_text(tree, unique ? heading : number));
        }
        mv_tree_append(tree, names[k], list);
    }
}

/* The checkpoint's hash of the readings stands in for the manifest's record of these keys. */
static void leave_to_checkpoint(mv_config *config, const char *key, const mv_value *value) {
    mv_value *marked = mv_tree_copy(mv_config_tree(config), value);
    mv_tree_mark(marked, MV_MARK_RESUMABLE);
    mv_config_set(config, key, marked);
}

static mv_status upgrade_training(mv_config *config, const char *folder, mv_error *error) {
    mv_tree *tree = mv_config_tree(config);
    const mv_value *data = mv_config_get(config, "train.data");
    mv_value *names[] = {mv_tree_value(tree, MV_LIST), mv_tree_value(tree, MV_LIST)};
    g_autoptr(json_t) result = NULL;
    mv_error ignored;
    mv_folder_read_result(folder, &result, &ignored);
    for (size_t i = 0; i < data->count; i++) {
        name_columns(config, i, result, names);
    }
    for (size_t k = 0; k < 2; k++) {
        leave_to_checkpoint(config, COLUMN_KEYS[k], names[k]);
    }
    leave_to_checkpoint(config, "train.data", data);
    MV_TRY(pin(config, "train.voltage_unit", mv_tree_text(tree, "V"), error));
    return pin(config, "train.current_unit", mv_tree_text(tree, "nA"), error);
}

static bool lacks_activation(const mv_value *model) {
    g_autoptr(mv_surrogate) surrogate = NULL;
    mv_error ignored;
    return g_strcmp0(mv_get_text(model, "plugin"), "mlp") == 0 &&
           mv_surrogate_load(mv_get_text(model, "file"), &surrogate, &ignored) == MV_OK &&
           surrogate->activation_unknown;
}

mv_status mv_config_upgrade(mv_config *config, const char *folder, mv_error *error) {
    mv_tree *tree = mv_config_tree(config);
    if (lacks_activation(mv_config_get(config, "model"))) {
        MV_TRY(pin(config, "model.activation", mv_tree_text(tree, "relu"), error));
    }
    if (g_strcmp0(mv_get_text(mv_config_get(config, "task"), "kind"), "table") == 0) {
        MV_TRY(pin(config, "task.block", mv_tree_int(tree, 1), error));
        MV_TRY(pin(config, "task.target_unit", mv_tree_text(tree, "nA"), error));
    }
    return mv_config_get(config, "train") ? upgrade_training(config, folder, error) : MV_OK;
}
