/* Tells which kind of config a file is, and has its parts imported. */
#include <matevo/import.h>

#include "common/formats/surrogate.h"
#include "core/runtime/config/check.h"
#include "core/runtime/config/override.h"
#include "core/runtime/config/python_yaml.h"
#include "core/tools/import/sections.h"

/* brainspy-smg's validation of a surrogate names its task and its algorithm in a word each. */
static void import_validation(mv_conversion *conversion, const mv_value *old) {
    const mv_value *algorithm = mv_get(old, "algorithm");
    const bool descent = g_str_equal(algorithm->text, "gradient_descent");
    if (descent || g_str_equal(algorithm->text, "genetic")) {
        mv_conversion_take(conversion, old, "algorithm", MV_EXPECT_TEXT);
        mv_conversion_put_text(conversion, "optimizer.plugin", descent ? "adam" : "genetic");
        mv_conversion_put_text(conversion, "criterion", descent ? "corrsig" : "corrsig_fit");
    }
    if (g_strcmp0(mv_get_text(old, "task"), "boolean") == 0) {
        mv_conversion_put_text(conversion, "task.kind", "boolean");
        mv_conversion_put_text(conversion, "task.gate", "all");
        mv_conversion_remark(conversion, mv_get(old, "task"),
                             "changed: every gate is sought; name one with task.gate");
    }
    mv_conversion_move(conversion, old, "experiment_name", MV_EXPECT_TEXT, "name");
    mv_conversion_move(conversion,
                       mv_conversion_take(conversion, old, "hyperparameters", MV_EXPECT_MAP),
                       "nr_epochs", MV_EXPECT_NUMBER, "loop.max_iterations");
}

static void import_experiment(mv_conversion *conversion, const mv_value *old) {
    mv_import_processor(conversion,
                        mv_conversion_take(conversion, old, "processor", MV_EXPECT_MAP));
    mv_import_activation(conversion, old);
    if (mv_get(old, "algorithm") && mv_get(old, "algorithm")->type == MV_TEXT) {
        import_validation(conversion, old);
        return;
    }
    if (mv_get(old, "data") || mv_get(old, "start_gap")) {
        mv_import_ring(conversion, old);
    } else if (mv_get(old, "gate") || mv_get(old, "from_dimension")) {
        mv_import_boolean(conversion, old);
    }
    mv_import_algorithm(conversion, mv_conversion_take(conversion, old, "algorithm", MV_EXPECT_MAP),
                        mv_get(old, "data"));
}

static void import_algorithm(mv_conversion *conversion, const mv_value *old) {
    mv_import_algorithm(conversion, old, NULL);
}

static void import_driver_holder(mv_conversion *conversion, const mv_value *old) {
    const mv_value *driver = mv_get(old, "driver") ? mv_get(old, "driver") : old;
    mv_import_driver(conversion, driver,
                     mv_conversion_take(conversion, driver, "instruments_setup", MV_EXPECT_MAP));
}

static void import_instruments(mv_conversion *conversion, const mv_value *old) {
    mv_import_driver(conversion, NULL, old);
}

/* The first key that a file has at its top tells its kind. */
static const struct kind {
    const char *key;
    void (*import)(mv_conversion *conversion, const mv_value *old);
} KINDS[] = {{"processor", import_experiment},
             {"algorithm", import_experiment},
             {"processor_type", mv_import_processor},
             {"input_data", mv_import_sampling},
             {"model_structure", mv_import_training},
             {"driver", import_driver_holder},
             {"instruments_setup", import_driver_holder},
             {"activation_channels", import_instruments},
             {"trigger_source", import_instruments},
             {"criterion", import_algorithm}};

static mv_status convert(mv_conversion *conversion, const char *path, const mv_value *old,
                         mv_error *error) {
    if (!mv_get(old, "processor") && !mv_get(old, "algorithm") &&
        (mv_get(old, "task") || mv_get(old, "backend") || mv_tree_find(old, "model.plugin"))) {
        return mv_fail(error, MV_BAD_INPUT, "%s: this is a matevo config already", path);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        if (mv_get(old, KINDS[i].key)) {
            KINDS[i].import(conversion, old);
            return conversion->status;
        }
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "%s: not a brains-py config of an experiment, a processor, an algorithm, a "
                   "sampling or a training",
                   path);
}

static void note_duplicate(void *conversion, const mv_value *earlier, const mv_value *later) {
    mv_conversion_note(
        conversion, "%s: duplicate key in %s, on lines %u and %u; the last one holds%s%s",
        later->key, later->key_place.file, earlier->key_place.line, later->key_place.line,
        later->text ? ": " : "", later->text ? later->text : "");
}

/* A part of a config cannot be complete, so what is missing is a note and not a failure. */
static void note_what_is_missing(mv_runtime *runtime, mv_conversion *conversion,
                                 const mv_value *made) {
    mv_error cause;
    mv_value *checked = mv_tree_value(conversion->tree, MV_MAP);
    mv_checker checker = {
        .runtime = runtime, .tree = conversion->tree, .root = checked, .error = &cause};
    if (mv_check_fields(&checker, mv_config_options(), "", made, checked) != MV_OK) {
        mv_conversion_note(conversion, "to do: %s", cause.message);
    }
    const mv_value *model = mv_tree_find(checked, "model.file");
    if (model && !g_file_test(model->text, G_FILE_TEST_EXISTS)) {
        mv_conversion_note(conversion,
                           "to do: there is no %s; name the model with --set model.file=FILE",
                           model->text);
    }
    g_autoptr(mv_surrogate) surrogate = NULL;
    if (model && !mv_tree_find(checked, "model.activation") &&
        g_file_test(model->text, G_FILE_TEST_IS_REGULAR) &&
        mv_surrogate_load(model->text, &surrogate, &cause) == MV_OK &&
        surrogate->activation_unknown) {
        mv_conversion_note(
            conversion, "to do: %s names no activation; give it with --set model.activation=NAME",
            model->text);
    }
}

mv_status mv_import_config(mv_runtime *runtime, const char *path, const char *const *overrides,
                           char **yaml, char **notes, mv_error *error) {
    g_autoptr(mv_tree) tree = mv_tree_new();
    g_autoptr(GHashTable) remarks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GString) lines = g_string_new(NULL);
    mv_conversion conversion = {.tree = tree,
                                .made = mv_tree_value(tree, MV_MAP),
                                .remarks = remarks,
                                .notes = lines,
                                .error = error};
    if (g_str_has_suffix(path, ".pt") || g_str_has_suffix(path, ".pickle")) {
        return mv_fail(
            error, MV_BAD_INPUT,
            "%s: a checkpoint needs no import; name it as model: {plugin: mlp, file: FILE}", path);
    }
    const mv_value *old;
    MV_TRY(mv_python_yaml_load(
        tree, path, &(mv_yaml_dialect){.duplicate = note_duplicate, .context = &conversion}, &old,
        error));
    MV_TRY(convert(&conversion, path, old, error));
    const mv_value *made = conversion.made;
    for (; overrides && *overrides; overrides++) {
        MV_TRY(mv_override(tree, *overrides, &made, error));
    }
    const mv_value *model = mv_tree_find(made, "model.file");
    if (model && model->text) { /* one from --set, too, must be found from the config's folder */
        ((mv_value *)model)->text = mv_import_path(&conversion, model)->text;
    }
    mv_conversion_close(&conversion, old);
    note_what_is_missing(runtime, &conversion, made);
    *yaml = mv_yaml_emit(made);
    *notes = g_string_free(g_steal_pointer(&lines), FALSE);
    return MV_OK;
}
