/* The experiments of brainspy-tasks, and their algorithm. */
#include "core/tools/import/sections.h"

#include "common/system/text.h"

enum { MOST_POINTS = 10, MOST_GAPS = 32 };

static const char *const GATES[][2] = {{"0001", "and"}, {"0111", "or"},  {"1110", "nand"},
                                       {"1000", "nor"}, {"0110", "xor"}, {"1001", "xnor"}};

static const char *gate_named_by(const mv_value *labels) {
    g_autoptr(GString) bits = g_string_new(NULL);
    for (size_t i = 0; i < labels->count; i++) {
        g_string_append_c(bits, labels->items[i]->real > 0 ? '1' : '0');
    }
    for (size_t i = 0; i < G_N_ELEMENTS(GATES); i++) {
        if (g_str_equal(bits->str, GATES[i][0])) {
            return GATES[i][1];
        }
    }
    return NULL;
}

static const mv_value *list_dimensions(mv_conversion *conversion, const mv_value *experiment) {
    const mv_value *from =
        mv_conversion_take(conversion, experiment, "from_dimension", MV_EXPECT_NUMBER);
    const mv_value *to =
        mv_conversion_take(conversion, experiment, "to_dimension", MV_EXPECT_NUMBER);
    if (!from || !to) {
        return from ? from : to;
    }
    if (from->integer < 2 || to->integer < from->integer || to->integer > MOST_POINTS) {
        mv_conversion_refuse(
            conversion, from,
            "from_dimension and to_dimension must be whole numbers that rise from at "
            "least 2 to at most %d",
            MOST_POINTS);
        return NULL;
    }
    mv_value *counts = mv_tree_value(conversion->tree, MV_LIST);
    for (int64_t count = from->integer; count <= to->integer; count++) {
        mv_tree_append(conversion->tree, counts, mv_tree_int(conversion->tree, count));
    }
    return counts;
}

void mv_import_boolean(mv_conversion *conversion, const mv_value *experiment) {
    const mv_value *labels = mv_conversion_take(conversion, experiment, "gate", MV_EXPECT_NUMBERS);
    const char *gate = labels ? gate_named_by(labels) : NULL;
    mv_conversion_put_text(conversion, "task.kind", gate ? "boolean" : "capacity");
    if (gate) {
        mv_conversion_put_text(conversion, "task.gate", gate);
        mv_conversion_remark(
            conversion, labels,
            "changed: the inputs of %s lie at the ends of their electrodes' ranges", gate);
        mv_conversion_remark(
            conversion,
            mv_conversion_move(conversion, experiment, "max_attempts", MV_EXPECT_NUMBER, "repeats"),
            "changed: now repeats, which all run; the best is kept");
        return;
    }
    mv_conversion_put(conversion, "task.points",
                      labels ? mv_tree_int(conversion->tree, (int64_t)labels->count)
                             : list_dimensions(conversion, experiment));
    mv_conversion_remark(
        conversion, labels,
        "changed: every labelling of these points is sought; find yours in atlas.csv");
    mv_conversion_move(conversion, experiment, "max_attempts", MV_EXPECT_NUMBER, "task.attempts");
}

/* The gaps from start_gap down to stop_gap, each half of the one before. */
static void import_gaps(mv_conversion *conversion, const mv_value *experiment, bool has_gap) {
    const mv_value *start =
        mv_conversion_take(conversion, experiment, "start_gap", MV_EXPECT_NUMBER);
    const mv_value *stop =
        start ? mv_conversion_take(conversion, experiment, "stop_gap", MV_EXPECT_NUMBER) : NULL;
    if (!start) {
        return;
    }
    mv_value *gaps = mv_tree_value(conversion->tree, MV_LIST);
    g_autoptr(GString) text = g_string_new(NULL);
    double gap = start->real;
    do {
        g_string_append_printf(text, "%s%s", gaps->count ? ", " : "", mv_format_real(gap).text);
        mv_tree_append(conversion->tree, gaps, mv_tree_real(conversion->tree, gap));
        gap /= 2;
    } while (stop && gap >= stop->real && gaps->count < MOST_GAPS);
    if (has_gap) {
        mv_conversion_remark(
            conversion, start,
            "ignored in favour of data.gap; to try ever narrower gaps, set task.gap "
            "to [%s]",
            text->str);
        mv_conversion_remark(conversion, stop, "ignored, like start_gap");
    } else {
        mv_conversion_put(conversion, "task.gap", gaps);
        mv_conversion_remark(conversion, start,
                             "changed: task.gap lists the gaps, halving to stop_gap");
    }
}

void mv_import_ring(mv_conversion *conversion, const mv_value *experiment) {
    const mv_value *data = mv_conversion_take(conversion, experiment, "data", MV_EXPECT_MAP);
    mv_conversion_put_text(conversion, "task.kind", "ring");
    import_gaps(conversion, experiment,
                mv_conversion_move(conversion, data, "gap", MV_EXPECT_NUMBER, "task.gap") != NULL);
    mv_conversion_move(conversion, data, "sample_no", MV_EXPECT_NUMBER, "task.samples");
    mv_conversion_move(conversion, data, "split_percentages", MV_EXPECT_NUMBERS, "task.split");
    const mv_value *load = mv_conversion_take(conversion, data, "load", MV_EXPECT_TEXT);
    if (load && load->type != MV_BOOL) {
        mv_conversion_remark(conversion, load,
                             "ignored; new points are drawn, and the task `table` takes your own");
    }
    mv_conversion_remark(
        conversion, mv_conversion_move(conversion, experiment, "runs", MV_EXPECT_NUMBER, "repeats"),
        "changed: now repeats; the best is chosen on the validation points, not on "
        "the test points");
}

static void import_stop(mv_conversion *conversion, const mv_value *algorithm) {
    const mv_value *level =
        mv_conversion_take(conversion, algorithm, "stop_threshold", MV_EXPECT_NUMBER);
    if (g_strcmp0(mv_get_text(mv_get(conversion->made, "task"), "kind"), "capacity") == 0) {
        mv_conversion_remark(conversion, level,
                             "ignored; a search ends when its gap reaches task.gap");
    } else if (level && level->real >= 1) {
        mv_conversion_remark(conversion, level, "ignored; at 1 it never stops a search");
    } else {
        mv_conversion_put(conversion, "stop.correlation", level);
    }
}

static void import_adam(mv_conversion *conversion, const mv_value *algorithm,
                        const mv_value *data) {
    mv_conversion_put_text(conversion, "optimizer.plugin", "adam");
    mv_conversion_remark(
        conversion,
        mv_conversion_move(conversion, algorithm, "learning_rate", MV_EXPECT_NUMBER,
                           "optimizer.learning_rate"),
        "changed: now a share of each range, not volts; leave it out for a default "
        "that needs far fewer steps");
    mv_conversion_remark(
        conversion,
        mv_conversion_move(conversion, data, "batch_size", MV_EXPECT_NUMBER,
                           "optimizer.batch_size"),
        "changed: an iteration is one batch, where an epoch went through them all");
    mv_conversion_remark(conversion, mv_tree_entry(algorithm, "constraint_control_voltages"),
                         "changed: the controls never leave their ranges, and there is no penalty");
}

/* Any other name could be the path of a plugin, and importing must run nobody's code. */
static void import_criterion(mv_conversion *conversion, const mv_value *algorithm) {
    static const char *const known[] = {
        "accuracy_fit",        "bce", "corr_fit", "corrsig", "corrsig_fit", "fisher", "fisher_fit",
        "sigmoid_nn_distance", NULL};
    const mv_value *name =
        mv_conversion_move(conversion, algorithm, "criterion", MV_EXPECT_TEXT, "criterion");
    if (name && !g_strv_contains(known, name->text)) {
        g_autofree char *hint = mv_suggest(name->text, known);
        mv_conversion_refuse(conversion, name, "brains-py has no criterion '%s'%s", name->text,
                             hint);
    } else if (name && g_str_equal(name->text, "fisher_fit")) {
        mv_conversion_remark(conversion, name,
                             "changed: its sign is turned, so that the search parts the classes");
    }
}

void mv_import_algorithm(mv_conversion *conversion, const mv_value *algorithm,
                         const mv_value *data) {
    if (!algorithm) {
        return;
    }
    import_criterion(conversion, algorithm);
    const mv_value *type = mv_conversion_take(conversion, algorithm, "type", MV_EXPECT_TEXT);
    const mv_value *name = mv_conversion_take(conversion, algorithm, "optimizer", MV_EXPECT_TEXT);
    name = name ? name : type;
    if (!name || g_str_equal(name->text, "genetic")) {
        mv_conversion_put_text(conversion, "optimizer.plugin", "genetic");
        mv_conversion_move(conversion, algorithm, "partition", MV_EXPECT_NUMBERS,
                           "optimizer.partition");
    } else if (g_str_equal(name->text, "adam") || g_str_equal(name->text, "gradient")) {
        import_adam(conversion, algorithm, data);
    } else {
        mv_conversion_refuse(conversion, name, "the optimizer must be genetic or adam, not '%s'",
                             name->text);
    }
    mv_conversion_move(conversion, algorithm, "epochs", MV_EXPECT_NUMBER, "loop.max_iterations");
    import_stop(conversion, algorithm);
}
