/* The experiments of brainspy-tasks, and their algorithm. */
#include "core/import/sections.h"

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

static const mv_value *list_dimensions(mv_ledger *ledger, const mv_value *experiment) {
    const mv_value *from = mv_ledger_take(ledger, experiment, "from_dimension", MV_EXPECT_NUMBER);
    const mv_value *to = mv_ledger_take(ledger, experiment, "to_dimension", MV_EXPECT_NUMBER);
    if (!from || !to) {
        return from ? from : to;
    }
    if (from->integer < 2 || to->integer < from->integer || to->integer > MOST_POINTS) {
        mv_ledger_refuse(ledger, from,
                         "from_dimension and to_dimension must be whole numbers that rise from at "
                         "least 2 to at most %d",
                         MOST_POINTS);
        return NULL;
    }
    mv_value *counts = mv_tree_value(ledger->tree, MV_LIST);
    for (int64_t count = from->integer; count <= to->integer; count++) {
        mv_tree_append(ledger->tree, counts, mv_tree_int(ledger->tree, count));
    }
    return counts;
}

void mv_import_boolean(mv_ledger *ledger, const mv_value *experiment) {
    const mv_value *labels = mv_ledger_take(ledger, experiment, "gate", MV_EXPECT_NUMBERS);
    const char *gate = labels ? gate_named_by(labels) : NULL;
    mv_ledger_put_text(ledger, "task.kind", gate ? "boolean" : "capacity");
    if (gate) {
        mv_ledger_put_text(ledger, "task.gate", gate);
        mv_ledger_remark(ledger, labels,
                         "changed: the inputs of %s lie at the ends of their electrodes' ranges",
                         gate);
        mv_ledger_remark(
            ledger, mv_ledger_move(ledger, experiment, "max_attempts", MV_EXPECT_NUMBER, "repeats"),
            "changed: now repeats, which all run; the best is kept");
        return;
    }
    mv_ledger_put(ledger, "task.points",
                  labels ? mv_tree_int(ledger->tree, (int64_t)labels->count)
                         : list_dimensions(ledger, experiment));
    mv_ledger_remark(ledger, labels,
                     "changed: every labelling of these points is sought; find yours in atlas.csv");
    mv_ledger_move(ledger, experiment, "max_attempts", MV_EXPECT_NUMBER, "task.attempts");
}

/* The gaps from start_gap down to stop_gap, each half of the one before. */
static void import_gaps(mv_ledger *ledger, const mv_value *experiment, bool has_gap) {
    const mv_value *start = mv_ledger_take(ledger, experiment, "start_gap", MV_EXPECT_NUMBER);
    const mv_value *stop =
        start ? mv_ledger_take(ledger, experiment, "stop_gap", MV_EXPECT_NUMBER) : NULL;
    if (!start) {
        return;
    }
    mv_value *gaps = mv_tree_value(ledger->tree, MV_LIST);
    g_autoptr(GString) text = g_string_new(NULL);
    double gap = start->real;
    do {
        g_string_append_printf(text, "%s%s", gaps->count ? ", " : "", mv_format_real(gap).text);
        mv_tree_append(ledger->tree, gaps, mv_tree_real(ledger->tree, gap));
        gap /= 2;
    } while (stop && gap >= stop->real && gaps->count < MOST_GAPS);
    if (has_gap) {
        mv_ledger_remark(ledger, start,
                         "ignored in favour of data.gap; to try ever narrower gaps, set task.gap "
                         "to [%s]",
                         text->str);
        mv_ledger_remark(ledger, stop, "ignored, like start_gap");
    } else {
        mv_ledger_put(ledger, "task.gap", gaps);
        mv_ledger_remark(ledger, start, "changed: task.gap lists the gaps, halving to stop_gap");
    }
}

void mv_import_ring(mv_ledger *ledger, const mv_value *experiment) {
    const mv_value *data = mv_ledger_take(ledger, experiment, "data", MV_EXPECT_MAP);
    mv_ledger_put_text(ledger, "task.kind", "ring");
    import_gaps(ledger, experiment,
                mv_ledger_move(ledger, data, "gap", MV_EXPECT_NUMBER, "task.gap") != NULL);
    mv_ledger_move(ledger, data, "sample_no", MV_EXPECT_NUMBER, "task.samples");
    mv_ledger_move(ledger, data, "split_percentages", MV_EXPECT_NUMBERS, "task.split");
    const mv_value *load = mv_ledger_take(ledger, data, "load", MV_EXPECT_TEXT);
    if (load && load->type != MV_BOOL) {
        mv_ledger_remark(ledger, load,
                         "ignored; new points are drawn, and the task `table` takes your own");
    }
    mv_ledger_remark(ledger,
                     mv_ledger_move(ledger, experiment, "runs", MV_EXPECT_NUMBER, "repeats"),
                     "changed: now repeats; the best is chosen on the validation points, not on "
                     "the test points");
}

static void import_stop(mv_ledger *ledger, const mv_value *algorithm) {
    const mv_value *level = mv_ledger_take(ledger, algorithm, "stop_threshold", MV_EXPECT_NUMBER);
    if (g_strcmp0(mv_get_text(mv_get(ledger->made, "task"), "kind"), "capacity") == 0) {
        mv_ledger_remark(ledger, level, "ignored; a search ends when its gap reaches task.gap");
    } else if (level && level->real >= 1) {
        mv_ledger_remark(ledger, level, "ignored; at 1 it never stops a search");
    } else {
        mv_ledger_put(ledger, "stop.correlation", level);
    }
}

static void import_adam(mv_ledger *ledger, const mv_value *algorithm, const mv_value *data) {
    mv_ledger_put_text(ledger, "optimizer.plugin", "adam");
    mv_ledger_remark(ledger,
                     mv_ledger_move(ledger, algorithm, "learning_rate", MV_EXPECT_NUMBER,
                                    "optimizer.learning_rate"),
                     "changed: now a share of each range, not volts; leave it out for a default "
                     "that needs far fewer steps");
    mv_ledger_remark(
        ledger,
        mv_ledger_move(ledger, data, "batch_size", MV_EXPECT_NUMBER, "optimizer.batch_size"),
        "changed: an iteration is one batch, where an epoch went through them all");
    mv_ledger_remark(ledger, mv_tree_entry(algorithm, "constraint_control_voltages"),
                     "changed: the controls never leave their ranges, and there is no penalty");
}

/* Any other name could be the path of a plugin, and importing must run nobody's code. */
static void import_criterion(mv_ledger *ledger, const mv_value *algorithm) {
    static const char *const known[] = {
        "accuracy_fit",        "bce", "corr_fit", "corrsig", "corrsig_fit", "fisher", "fisher_fit",
        "sigmoid_nn_distance", NULL};
    const mv_value *name =
        mv_ledger_move(ledger, algorithm, "criterion", MV_EXPECT_TEXT, "criterion");
    if (name && !g_strv_contains(known, name->text)) {
        g_autofree char *hint = mv_suggest(name->text, known);
        mv_ledger_refuse(ledger, name, "brains-py has no criterion '%s'%s", name->text, hint);
    } else if (name && g_str_equal(name->text, "fisher_fit")) {
        mv_ledger_remark(ledger, name,
                         "changed: its sign is turned, so that the search parts the classes");
    }
}

void mv_import_algorithm(mv_ledger *ledger, const mv_value *algorithm, const mv_value *data) {
    if (!algorithm) {
        return;
    }
    import_criterion(ledger, algorithm);
    const mv_value *type = mv_ledger_take(ledger, algorithm, "type", MV_EXPECT_TEXT);
    const mv_value *name = mv_ledger_take(ledger, algorithm, "optimizer", MV_EXPECT_TEXT);
    name = name ? name : type;
    if (!name || g_str_equal(name->text, "genetic")) {
        mv_ledger_put_text(ledger, "optimizer.plugin", "genetic");
        mv_ledger_move(ledger, algorithm, "partition", MV_EXPECT_NUMBERS, "optimizer.partition");
    } else if (g_str_equal(name->text, "adam") || g_str_equal(name->text, "gradient")) {
        import_adam(ledger, algorithm, data);
    } else {
        mv_ledger_refuse(ledger, name, "the optimizer must be genetic or adam, not '%s'",
                         name->text);
    }
    mv_ledger_move(ledger, algorithm, "epochs", MV_EXPECT_NUMBER, "loop.max_iterations");
    import_stop(ledger, algorithm);
}
