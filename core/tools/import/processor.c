/* A processor: a surrogate with its electrode effects, or a driver with its waveform. */
#include "core/tools/import/sections.h"

#include "common/formats/surrogate.h"
#include "common/system/file.h"
#include "core/runtime/config/yaml.h"

const mv_value *mv_import_path(mv_conversion *conversion, const mv_value *path) {
    g_autofree char *given = g_strdelimit(g_strdup(path->text), "\\", '/'); /* from Windows */
    g_autofree char *beside = mv_yaml_path(path->place, given);
    const bool only_beside =
        !g_file_test(given, G_FILE_TEST_EXISTS) && g_file_test(beside, G_FILE_TEST_EXISTS);
    g_autofree char *absolute = mv_file_absolute(only_beside ? beside : given);
    return mv_tree_text(conversion->tree, absolute);
}

/* An effect may also be "default", which leaves it to the model's file. */
static const mv_value *move_effect(mv_conversion *conversion, const mv_value *effects,
                                   const char *key, const char *dotted) {
    if (g_strcmp0(mv_get_text(effects, key), "default") == 0) {
        mv_conversion_take(conversion, effects, key, MV_EXPECT_TEXT);
        return NULL;
    }
    return mv_conversion_move(conversion, effects, key, MV_EXPECT_NUMBERS, dotted);
}

static void import_clipping(mv_conversion *conversion, const mv_value *effects, const char *key) {
    const mv_value *limits = move_effect(conversion, effects, key, "model.clipping");
    if (limits && limits->count == 2 && limits->items[0]->real > limits->items[1]->real) {
        mv_conversion_put(
            conversion, "model.clipping",
            mv_tree_range(conversion->tree, limits->items[1]->real, limits->items[0]->real));
    }
    const mv_value *entry = mv_tree_entry(effects, key);
    if (entry && mv_conversion_is_none(entry)) {
        mv_conversion_remark(
            conversion, entry,
            "changed: any clipping that the model's file states still holds; widen it "
            "with model.clipping");
    }
}

static void import_effects(mv_conversion *conversion, const mv_value *effects) {
    move_effect(conversion, effects, "voltage_ranges", "device.ranges");
    move_effect(conversion, effects, "amplification", "model.amplification");
    const mv_value *amplification = mv_tree_entry(effects, "amplification");
    if (amplification && mv_conversion_is_none(amplification)) {
        mv_conversion_put(conversion, "model.amplification", mv_tree_int(conversion->tree, 1));
        mv_conversion_remark(conversion, amplification,
                             "changed: None is now an amplification of 1");
    }
    import_clipping(conversion, effects, "clipping_value");
    import_clipping(conversion, effects, "output_clipping");

    const mv_value *noise = mv_conversion_take(conversion, effects, "noise", MV_EXPECT_MAP);
    if (g_strcmp0(mv_get_text(noise, "type"), "gaussian") == 0) {
        mv_conversion_take(conversion, noise, "type", MV_EXPECT_TEXT);
        mv_conversion_remark(
            conversion,
            mv_conversion_move(conversion, noise, "variance", MV_EXPECT_NUMBER, "model.noise_std"),
            "changed: now model.noise_std, as brains-py uses it as a standard deviation");
    }
}

void mv_import_activation(mv_conversion *conversion, const mv_value *map) {
    static const char *const holders[] = {"model_structure", "torch_model_dict"};
    if (!mv_tree_find(conversion->made, "model.plugin")) {
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(holders); i++) {
        if (mv_get(mv_get(map, holders[i]), "activation")) {
            map = mv_conversion_take(conversion, map, holders[i], MV_EXPECT_MAP);
        }
    }
    const mv_value *name = mv_conversion_take(conversion, map, "activation", MV_EXPECT_TEXT);
    mv_activation activation;
    mv_error cause;
    if (name && mv_activation_parse(name->text, &activation, &cause) != MV_OK) {
        mv_conversion_refuse(conversion, name, "%s", cause.message);
    } else if (name) {
        mv_conversion_put_text(conversion, "model.activation", mv_activation_name(activation));
    }
}

static void import_simulation(mv_conversion *conversion, const mv_value *processor) {
    mv_conversion_put_text(conversion, "model.plugin", "mlp");
    const char *key = mv_get_text(processor, "torch_model_dict") ? "torch_model_dict" : "model_dir";
    const mv_value *file = mv_conversion_take(conversion, processor, key, MV_EXPECT_TEXT);
    mv_conversion_put(conversion, "model.file", file ? mv_import_path(conversion, file) : NULL);
    mv_import_activation(conversion, processor);
    import_effects(conversion,
                   mv_conversion_take(conversion, processor, "electrode_effects", MV_EXPECT_MAP));
    const mv_value *waveform = mv_conversion_take(conversion, processor, "waveform", MV_EXPECT_MAP);
    for (size_t i = 0; waveform && i < waveform->count; i++) {
        mv_conversion_remark(conversion, waveform->items[i],
                             "ignored; a simulation has no ramps, and evaluates each point once");
    }
}

static void import_hardware(mv_conversion *conversion, const mv_value *processor,
                            const mv_value *type) {
    const mv_value *driver = mv_conversion_take(conversion, processor, "driver", MV_EXPECT_MAP);
    if (!driver) {
        mv_conversion_refuse(conversion, type, "a processor of the type %s needs a driver",
                             type->text);
        return;
    }
    const double rate = mv_import_driver(
        conversion, driver,
        mv_conversion_take(conversion, driver, "instruments_setup", MV_EXPECT_MAP));
    mv_conversion_put(conversion, "backend.instrument_type", type); /* it wins over the driver's */

    const mv_value *waveform = mv_conversion_take(conversion, processor, "waveform", MV_EXPECT_MAP);
    mv_conversion_move(conversion, waveform, "plateau_length", MV_EXPECT_NUMBER,
                       "device.plateau_length");
    const mv_value *slope = mv_conversion_move(conversion, waveform, "slope_length",
                                               MV_EXPECT_NUMBER, "device.slope_length");
    mv_import_ramp(conversion, slope, slope ? slope->real : 0, rate, false);
}

static void import_inputs(mv_conversion *conversion, const mv_value *processor) {
    const mv_value *inputs = mv_conversion_move(conversion, processor, "input_indices",
                                                MV_EXPECT_NUMBERS, "device.inputs");
    if (inputs && inputs->count > 0 && inputs->items[0]->type == MV_LIST) { /* a list a node */
        mv_conversion_put(conversion, "device.inputs", inputs->items[0]);
        if (inputs->count > 1) {
            mv_conversion_remark(conversion, inputs,
                                 "changed: only the first node's inputs are kept");
        }
    }
}

void mv_import_processor(mv_conversion *conversion, const mv_value *processor) {
    if (!processor) {
        return;
    }
    /* Older releases called it the platform. */
    const mv_value *type = mv_conversion_take(
        conversion, processor, mv_get(processor, "processor_type") ? "processor_type" : "platform",
        MV_EXPECT_TEXT);
    const char *name = type ? type->text : "";
    if (g_str_equal(name, "simulation") || g_str_equal(name, "simulation_debug")) {
        import_simulation(conversion, processor);
    } else if (type && (g_str_equal(name, "cdaq_to_cdaq") || g_str_equal(name, "cdaq_to_nidaq"))) {
        import_hardware(conversion, processor, type);
    } else {
        mv_conversion_refuse(conversion, type ? type : processor,
                             "processor_type must be simulation, simulation_debug, cdaq_to_cdaq or "
                             "cdaq_to_nidaq");
    }
    import_inputs(conversion, processor);
}
