/* A processor: a surrogate with its electrode effects, or a driver with its waveform. */
#include "core/import/sections.h"

#include "common/system/file.h"
#include "core/config/yaml.h"

const mv_value *mv_import_path(mv_ledger *ledger, const mv_value *path) {
    g_autofree char *given = g_strdelimit(g_strdup(path->text), "\\", '/'); /* from Windows */
    g_autofree char *beside = mv_yaml_path(path->place, given);
    const bool only_beside =
        !g_file_test(given, G_FILE_TEST_EXISTS) && g_file_test(beside, G_FILE_TEST_EXISTS);
    g_autofree char *absolute = mv_file_absolute(only_beside ? beside : given);
    return mv_tree_text(ledger->tree, absolute);
}

/* An effect may also be "default", which leaves it to the model's file. */
static const mv_value *move_effect(mv_ledger *ledger, const mv_value *effects, const char *key,
                                   const char *dotted) {
    if (g_strcmp0(mv_get_text(effects, key), "default") == 0) {
        mv_ledger_take(ledger, effects, key, MV_EXPECT_TEXT);
        return NULL;
    }
    return mv_ledger_move(ledger, effects, key, MV_EXPECT_NUMBERS, dotted);
}

static void import_clipping(mv_ledger *ledger, const mv_value *effects, const char *key) {
    const mv_value *limits = move_effect(ledger, effects, key, "model.clipping");
    if (limits && limits->count == 2 && limits->items[0]->real > limits->items[1]->real) {
        mv_ledger_put(ledger, "model.clipping",
                      mv_tree_range(ledger->tree, limits->items[1]->real, limits->items[0]->real));
    }
    const mv_value *entry = mv_tree_entry(effects, key);
    if (entry && mv_ledger_is_none(entry)) {
        mv_ledger_remark(ledger, entry,
                         "changed: any clipping that the model's file states still holds; widen it "
                         "with model.clipping");
    }
}

static void import_effects(mv_ledger *ledger, const mv_value *effects) {
    move_effect(ledger, effects, "voltage_ranges", "device.ranges");
    move_effect(ledger, effects, "amplification", "model.amplification");
    const mv_value *amplification = mv_tree_entry(effects, "amplification");
    if (amplification && mv_ledger_is_none(amplification)) {
        mv_ledger_put(ledger, "model.amplification", mv_tree_int(ledger->tree, 1));
        mv_ledger_remark(ledger, amplification, "changed: None is now an amplification of 1");
    }
    import_clipping(ledger, effects, "clipping_value");
    import_clipping(ledger, effects, "output_clipping");

    const mv_value *noise = mv_ledger_take(ledger, effects, "noise", MV_EXPECT_MAP);
    if (g_strcmp0(mv_get_text(noise, "type"), "gaussian") == 0) {
        mv_ledger_take(ledger, noise, "type", MV_EXPECT_TEXT);
        mv_ledger_remark(
            ledger, mv_ledger_move(ledger, noise, "variance", MV_EXPECT_NUMBER, "model.noise_std"),
            "changed: now model.noise_std, as brains-py uses it as a standard deviation");
    }
}

static void import_simulation(mv_ledger *ledger, const mv_value *processor) {
    mv_ledger_put_text(ledger, "model.plugin", "mlp");
    const mv_value *file = mv_ledger_take(ledger, processor, "model_dir", MV_EXPECT_TEXT);
    mv_ledger_put(ledger, "model.file", file ? mv_import_path(ledger, file) : NULL);
    import_effects(ledger, mv_ledger_take(ledger, processor, "electrode_effects", MV_EXPECT_MAP));
    const mv_value *waveform = mv_ledger_take(ledger, processor, "waveform", MV_EXPECT_MAP);
    for (size_t i = 0; waveform && i < waveform->count; i++) {
        mv_ledger_remark(ledger, waveform->items[i],
                         "ignored; a simulation has no ramps, and evaluates each point once");
    }
}

static void import_hardware(mv_ledger *ledger, const mv_value *processor, const mv_value *type) {
    const mv_value *driver = mv_ledger_take(ledger, processor, "driver", MV_EXPECT_MAP);
    if (!driver) {
        mv_ledger_refuse(ledger, type, "a processor of the type %s needs a driver", type->text);
        return;
    }
    const double rate = mv_import_driver(
        ledger, driver, mv_ledger_take(ledger, driver, "instruments_setup", MV_EXPECT_MAP));
    mv_ledger_put(ledger, "backend.instrument_type", type); /* it wins over the driver's */

    const mv_value *waveform = mv_ledger_take(ledger, processor, "waveform", MV_EXPECT_MAP);
    mv_ledger_move(ledger, waveform, "plateau_length", MV_EXPECT_NUMBER, "device.plateau_length");
    const mv_value *slope =
        mv_ledger_move(ledger, waveform, "slope_length", MV_EXPECT_NUMBER, "device.slope_length");
    mv_import_ramp(ledger, slope, slope ? slope->real : 0, rate, false);
}

static void import_inputs(mv_ledger *ledger, const mv_value *processor) {
    const mv_value *inputs =
        mv_ledger_move(ledger, processor, "input_indices", MV_EXPECT_NUMBERS, "device.inputs");
    if (inputs && inputs->count > 0 && inputs->items[0]->type == MV_LIST) { /* a list a node */
        mv_ledger_put(ledger, "device.inputs", inputs->items[0]);
        if (inputs->count > 1) {
            mv_ledger_remark(ledger, inputs, "changed: only the first node's inputs are kept");
        }
    }
}

void mv_import_processor(mv_ledger *ledger, const mv_value *processor) {
    if (!processor) {
        return;
    }
    const mv_value *type = mv_ledger_take(ledger, processor, "processor_type", MV_EXPECT_TEXT);
    const char *name = type ? type->text : "";
    if (g_str_equal(name, "simulation") || g_str_equal(name, "simulation_debug")) {
        import_simulation(ledger, processor);
    } else if (type && (g_str_equal(name, "cdaq_to_cdaq") || g_str_equal(name, "cdaq_to_nidaq"))) {
        import_hardware(ledger, processor, type);
    } else {
        mv_ledger_refuse(ledger, type ? type : processor,
                         "processor_type must be simulation, simulation_debug, cdaq_to_cdaq or "
                         "cdaq_to_nidaq");
    }
    import_inputs(ledger, processor);
}
